"""What a letter says of one applicant beside the decision: whose it is, where it goes, and the bureau's score.

An empty text is printed as a marked gap.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeVar

import pandas as pd

from scorecard.settings.lender import Bureau, Columns, Lender
from scorecard.values.names import find_column, has_column
from scorecard.values.numbers import to_numbers
from scorecard.values.text import to_text

Part = TypeVar("Part")


@dataclass(frozen=True)
class CreditScore:
    value: str
    date: str
    factors: tuple[str, ...]


@dataclass(frozen=True)
class Addressee:
    row: str  # counting from 1, or the label in a frame's own index
    name: str
    address: str
    score: CreditScore | None  # None if no score was used


def letter_columns(lender: Lender) -> list[str]:
    """Every column of the applicants' file that the lender names."""
    bureau = lender.bureau or Bureau()
    lines = [lender.applicant_name, *_listed(lender.applicant_address), bureau.score, bureau.score_date, bureau.factors]
    return list(dict.fromkeys(name for line in lines for name in _listed(line)))


def addressees(frame: pd.DataFrame, lender: Lender) -> Iterator[Addressee]:
    present = [name for name in letter_columns(lender) if has_column(frame.columns, name)]
    texts = {name: _texts(frame[find_column(frame.columns, name)]) for name in present}
    for position, label in enumerate(frame.index):
        cells = {name: column[position] for name, column in texts.items()}
        lines = _listed(lender.applicant_address)
        whole = all(name in cells for line in lines for name in _listed(line))
        address = "\n".join(filter(None, (_line(line, cells) for line in lines))) if whole else ""
        row = str(int(label) + 1 if isinstance(label, Integral) else label)
        yield Addressee(row, _line(lender.applicant_name, cells), address, _score(lender.bureau, cells))


def _listed(given: str | Sequence[Part]) -> Sequence[Part | str]:
    return [given] * bool(given) if isinstance(given, str) else given


def _texts(cells: pd.Series) -> list[str]:
    return to_text(cells.dt.strftime("%Y-%m-%d") if cells.dtype.kind == "M" else cells).to_pylist()


def _line(columns: Columns, cells: Mapping[str, str]) -> str:
    """A line that lacks one of its columns is no line."""
    names = _listed(columns)
    return " ".join(filter(None, map(cells.get, names))) if all(name in cells for name in names) else ""


def _score(bureau: Bureau | None, cells: Mapping[str, str]) -> CreditScore | None:
    """A blank means that the applicant has no score. What is outside the range, such as a special code, is not one."""
    if bureau is None or not bureau.score or cells.get(bureau.score) == "":
        return None
    value = cells.get(bureau.score, "")
    if bureau.score_range and not bureau.score_range[0] <= to_numbers(pd.Series([value]))[0] <= bureau.score_range[1]:
        value = ""
    return CreditScore(value, cells.get(bureau.score_date, ""), tuple(filter(None, map(cells.get, bureau.factors))))
