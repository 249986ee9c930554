"""Which columns may be inputs, judged on training rows."""

from dataclasses import dataclass, field, replace

from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.prohibited import is_age


@dataclass(frozen=True)
class Screening:
    excluded: dict[str, str] = field(default_factory=dict)  # column -> cause
    guarded: dict[str, str] = field(default_factory=dict)  # the part of `excluded` that the guard took out
    allowed: dict[str, str] = field(default_factory=dict)  # column -> the cause that the lender overrode
    suspects: dict[str, str] = field(default_factory=dict)  # inputs that may give the outcome away -> why
    notices: tuple[str, ...] = ()


def screen(train: Book, settings: Settings) -> tuple[Book, Screening]:
    counts = {name: train.frame[name].nunique() for name in train.inputs}
    excluded = {
        name: "has too many categories" for name, n in counts.items() if n > 60 and train.frame[name].dtype != float
    }
    book = train.without(excluded)
    ages = tuple(filter(is_age, book.inputs)) if settings.jurisdiction == "us" else ()
    return replace(book, ages=ages), Screening(excluded)
