"""Whether a book is read by this package or worked on where it lies."""

from typing import Any


def lies_elsewhere(data: Any) -> bool:
    """True of a `Table` and a Spark DataFrame. Neither class is imported, which would take time."""
    return hasattr(type(data), "sparkSession") or hasattr(type(data), "failing_clearly")
