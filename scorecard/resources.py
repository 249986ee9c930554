"""Where the bundled folders are: inside the package when installed, beside it in a checkout."""

from pathlib import Path
from typing import Literal


def bundled(folder: Literal["templates", "data"]) -> Path:
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
