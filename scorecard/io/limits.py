"""How much a table may hold. Each limit is far above what lenders bring, and past it the table is refused."""

from scorecard.errors import InputError

MOST_COLUMNS = 5_000
LONGEST_CELL = 32_767  # characters; what a spreadsheet's cell holds
MOST_LEVELS = 1_000  # categories of an input that the lender insists on


def check_width(columns: int, name: str) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, over the limit of {MOST_COLUMNS:,}. Remove some.")


def long_cell(place: str) -> InputError:
    return InputError(
        f"{place} has a cell over the limit of {LONGEST_CELL:,} characters. Shorten it, or close its quotation mark."
    )
