"""Taking proxies out of the models, on training rows."""

from collections.abc import Callable
from dataclasses import dataclass

from scorecard.model.model import Model
from scorecard.progress import Progress, silent
from scorecard.settings.settings import Settings
from scorecard.table.book import Book


@dataclass(frozen=True)
class Removal:
    book: Book
    models: dict[str, Model]
    first: dict[str, Model]
    excluded: dict[str, str]


def remove_proxies(
    train: Book, settings: Settings, fit: Callable[[Book], dict[str, Model]], progress: Progress = silent
) -> Removal:
    models = fit(train)
    return Removal(train, models, models, {})
