"""Taking proxies out of the models. Every verdict here is reached on training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from scorecard.audit.cohort import Cohort, check_references
from scorecard.audit.findings import ProxyFinding
from scorecard.audit.proxies import Examination, Examiner
from scorecard.audit.reading import Reading, read
from scorecard.model.model import Model
from scorecard.progress import Progress, silent
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.values.names import key
from scorecard.words.findings import Finding


class Bench:
    """The rows on which verdicts are reached, and the background of SHAP values. No model is examined twice."""

    def __init__(self, whole: Cohort, settings: Settings, *, fitted: bool, group_rows: int | None = None) -> None:
        """`fitted` says whether the models were fitted to these rows."""
        check_references(whole, settings)
        self.whole, self.fitted = whole, fitted
        self.cohort = whole.sampled(group_rows or settings.audit.group_rows, settings.seed)
        self.background = whole.background(settings.seed)
        self.examiner = Examiner(self.cohort, settings)
        self._examined: dict[object, dict[str, Examination]] = {}

    def read(self, model: Model, frame: pd.DataFrame) -> Reading:
        return read(model, frame, self.background)

    def examine(self, model: Model) -> dict[str, Examination]:
        """The findings for each protected column."""
        same = model.scorer, model.policy.knock_outs
        if self.cohort.groups and same not in self._examined:
            reading = self.read(model, self.cohort.frame)
            self._examined[same] = self.examiner.examine(reading if self.fitted else replace(reading, cuts={}))
        return self._examined.get(same, {})

    def proxies(self, model: Model) -> dict[str, ProxyFinding]:
        return {column: f for found in self.examine(model).values() for column, f in found.proxies.items()}

    def reveals(self, column: str) -> bool:
        """Whether a column reveals any group of any protected column."""
        contrasts = (contrast for found in self.examiner.contrasts.values() for contrast in found)
        return any(contrast.revealing.columns(column) >= self.examiner.limits.reveals_auc for contrast in contrasts)


@dataclass(frozen=True)
class Proxy:
    """A column judged `proxy`, with the evidence from the first fit in which that was so."""

    column: str
    fit: int  # from 1
    model: str
    finding: ProxyFinding
    removed: bool  # False if the lender allowed it


@dataclass(frozen=True)
class Removal:
    book: Book  # without the proxies
    models: dict[str, Model]
    first: dict[str, Model]
    proxies: tuple[Proxy, ...]
    bench: Bench

    @property
    def excluded(self) -> dict[str, Finding]:
        removed = (proxy for proxy in self.proxies if proxy.removed)
        return {p.column: Finding("excluded.proxy", protected=p.finding.sides.protected) for p in removed}


def remove_proxies(
    train: Book, settings: Settings, fit: Callable[[Book], dict[str, Model]], progress: Progress = silent
) -> Removal:
    """Fit, test, and refit without any proxy, until none is left: the next fit may turn to another column."""
    bench = Bench(Cohort.of(train, settings), settings, fitted=True)
    allowed = {key(name) for name in settings.allow}
    fits: list[dict[str, Model]] = []
    proxies: dict[str, Proxy] = {}
    while True:
        fits.append(fit(train))
        progress("Testing for proxies")
        for kind, model in fits[-1].items():
            for column, finding in bench.proxies(model).items():
                proxies.setdefault(column, Proxy(column, len(fits), kind, finding, key(column) not in allowed))
        removed = [column for column in train.inputs if column in proxies and proxies[column].removed]
        if not removed:
            return Removal(train, fits[-1], fits[0], tuple(proxies.values()), bench)
        progress(f"Refitting without {', '.join(removed)}")
        train = train.without(removed)
