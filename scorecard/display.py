"""How a notebook shows a model. The model cannot import the pages, so the package supplies the function as it loads."""

from collections.abc import Callable
from typing import Any

views: dict[str, Callable[[Any], str]] = {}
"""By media type."""
