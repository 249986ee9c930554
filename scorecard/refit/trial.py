"""The refitted model on the holdout, beside the old one and a new build."""

import math
from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.model.model import Model
from scorecard.stats.backtest import BandTest
from scorecard.validate.curves import grade_tests
from scorecard.validate.estimator import Forecast
from scorecard.validate.figures import Figures, Scored
from scorecard.words.findings import Finding, paragraph

CLEAR_LEAD = 0.01
"""The gain in AUC that is worth new lines, new pages and a new approval, if it is also beyond chance."""


@dataclass(frozen=True)
class Trial:
    """Each model's `lead` is over the refitted one."""

    rows: int
    old: Figures
    refitted: Figures
    new_build: Figures
    grades: tuple[BandTest, ...]

    @property
    def rebuild(self) -> bool:
        """Whether a new build would be clearly better."""
        return self.new_build.lead.auc >= CLEAR_LEAD and self.new_build.lead.interval[0] > 0

    def advice(self, level_only: bool) -> Finding:
        lead = self.new_build.lead
        if math.isnan(lead.auc):
            return Finding("refit.untested")
        if self.rebuild:
            code = "refit.rebuild_or_refit" if level_only else "refit.rebuild"
        else:
            code = "refit.unproven" if lead.auc >= CLEAR_LEAD else "refit.lines_fit"
        advice = Finding(code, new=self.new_build.auc, kept=self.refitted.auc)
        if self.old.lead.auc < CLEAR_LEAD:
            return advice
        return paragraph([advice, Finding("refit.old_better", old=self.old.auc)])


def trial(old: Model, refitted: Model, new_build: Model, holdout: Book, fewest: int) -> Trial:
    everyone = [np.arange(len(holdout))]
    before, kept, new = (
        Scored(holdout, everyone, [Forecast.of_scorer(model.scorer, holdout.frame)])
        for model in (old, refitted, new_build)
    )
    grades = grade_tests(refitted, holdout, fewest)
    return Trial(len(holdout), before.figures(kept), kept.figures(kept), new.figures(kept), grades)
