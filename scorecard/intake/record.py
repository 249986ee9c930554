"""The account of every row and column that was read. It holds counts only, never a row."""

from dataclasses import dataclass
from typing import Literal

from scorecard.words.findings import Finding

Role = Literal["target", "protected", "estimated", "id", "date", "weight", "ignored", "candidate"]


@dataclass(frozen=True)
class ColumnRecord:
    """One column, counted over the rows that were kept."""

    name: str
    role: Role  # a candidate is an input unless screening or the review excludes it
    kind: Literal["number", "category", "date"]
    distinct: int
    blank: int
    special: int = 0
    unreadable: int = 0


@dataclass(frozen=True)
class Intake:
    name: str
    sha256: str
    rows_read: int
    rows_kept: int  # the loans with an outcome
    left_out: dict[Finding, int]  # cause -> rows; with `rows_kept` they sum to `rows_read`
    duplicates: int  # rows that repeat an earlier one exactly, dropped or not
    labels: dict[str, int]  # each label of the target -> rows read
    columns: tuple[ColumnRecord, ...]  # in the file's order
    id_column: str | None
    excluded: dict[str, Finding]  # column -> why it is no input; the target is not listed
    notices: tuple[Finding, ...] = ()  # for the first page
    notes: tuple[Finding, ...] = ()  # on how the file was read, for the validation page
    rejected: int = 0  # applicants who were turned down
    applicants: int = 0  # `rows_kept` and, where there are rejects, those and the open loans
