"""The rows on which verdicts are reached, and the background of SHAP values."""

from dataclasses import replace

import pandas as pd

from scorecard.audit.findings import ProxyFinding
from scorecard.audit.proxies import Examination, Examiner
from scorecard.audit.reading import Predictions, read
from scorecard.audit.samples import draw, sampled
from scorecard.intake.book import Book
from scorecard.model.model import Model
from scorecard.settings.settings import Settings

BACKGROUND = 1000


class Auditor:
    """Tests any number of models on one book, and none twice."""

    def __init__(self, whole: Book, settings: Settings, *, fitted: bool, group_rows: int | None = None) -> None:
        """`fitted` says whether the models were fitted to these rows."""
        self.whole, self.settings, self.fitted = whole, settings, fitted
        self.book = sampled(whole, group_rows or settings.audit.group_rows, settings.seed)
        self.background = whole.frame.take(draw(whole, min(BACKGROUND, len(whole)), settings.seed))
        self.examiner = Examiner(self.book, settings)
        self._examined: dict[object, dict[str, Examination]] = {}

    def read(self, model: Model, frame: pd.DataFrame) -> Predictions:
        return read(model, frame, self.background)

    def examine(self, model: Model) -> dict[str, Examination]:
        """The findings for each protected column."""
        same = model.scorer, model.policy.knock_outs
        if self.book.audited and same not in self._examined:
            reading = self.read(model, self.book.frame)
            self._examined[same] = self.examiner.examine(reading if self.fitted else replace(reading, cuts={}))
        return self._examined.get(same, {})

    def proxies(self, model: Model) -> dict[str, ProxyFinding]:
        return {column: f for examination in self.examine(model).values() for column, f in examination.proxies.items()}

    def reveals(self, column: str) -> bool:
        """Whether a column reveals any group of any protected column."""
        return any(
            (self.examiner.reveals(column, name) or 0) >= self.settings.audit.reveals_auc for name in self.book.audited
        )
