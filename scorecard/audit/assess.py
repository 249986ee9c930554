"""The part of a review that any model gets, in a build or out of one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from scorecard.audit.cohort import Cohort
from scorecard.audit.disparity import Disparity, disparity
from scorecard.audit.explanation import Waterfall, importances, waterfalls
from scorecard.audit.findings import GRAVITY
from scorecard.audit.headline import headline
from scorecard.audit.proxies import Examination
from scorecard.audit.reading import Reading
from scorecard.audit.record import Feature, ModelAudit, Review, Scope, Subject, thresholds
from scorecard.audit.removal import Bench
from scorecard.model.model import Model
from scorecard.settings.settings import Settings, Verdict


@dataclass(frozen=True)
class Tested:
    """A model's reading of the rows for disparity, and its verdicts, which may come from other rows."""

    reading: Reading
    examinations: dict[str, Examination]
    unit: str = "probability"
    waterfalls: tuple[Waterfall, ...] = ()

    @classmethod
    def of(cls, model: Model, cohort: Cohort, bench: Bench, examples: bool = True) -> "Tested":
        unit = "points" if model.kind == "card" else "grade" if model.outcome.graded else "probability"
        falls = waterfalls(model, bench.background) if examples else ()
        return cls(bench.read(model, cohort.frame), bench.examine(model), unit, falls)


def assess(models: Mapping[str, Tested], cohort: Cohort, bench: Bench, settings: Settings) -> Review:
    audit = {
        protected: {name: _model_audit(cohort, tested, protected, settings) for name, tested in models.items()}
        for protected in cohort.groups
    }
    examinations = [found.examination for by_model in audit.values() for found in by_model.values()]
    sampled_from = len(bench.whole) if len(bench.cohort) < len(bench.whole) else None
    names, graded = cohort.outcome.names, cohort.outcome.graded
    return Review(
        headline=headline(audit),
        verdicts=_verdicts(examinations, settings),
        untested=_untested(examinations),
        audit=audit,
        models={name: _subject(cohort, tested, settings) for name, tested in models.items()},
        labels={name: label for tested in models.values() for name, label in tested.reading.labels.items()},
        scope=Scope(len(cohort), int(cohort.known.sum()), len(bench.cohort), sampled_from, names, graded),
        thresholds=thresholds(settings.audit),
        intersections=_intersections(cohort, models, settings),
        proxies=tuple(dict.fromkeys(column for found in examinations for column in found.proxies)),
    )


def _model_audit(cohort: Cohort, tested: Tested, protected: str, settings: Settings) -> ModelAudit:
    found, examination = disparity(cohort, tested.reading, protected, settings), tested.examinations[protected]
    if (worst := found.worst) is None:
        return ModelAudit(
            None, None, {n: Feature(v, None) for n, v in examination.verdicts.items()}, found, examination
        )
    gaps = {name: gap.value for name, gap in worst.shap_gaps.items()}
    features = {name: Feature(verdict, gaps.get(name, 0.0)) for name, verdict in examination.verdicts.items()}
    ratio = worst.approval_ratio.value if worst.approval_ratio else None
    return ModelAudit(worst.score_gap.value, ratio, features, found, examination)


def _subject(cohort: Cohort, tested: Tested, settings: Settings) -> Subject:
    reading = tested.reading
    return Subject(
        tested.unit,
        cohort.auc(reading.merit, cohort.known),
        float(np.average(reading.approved, weights=cohort.weights)),
        importances(cohort, reading, settings.audit.smallest_cell),
        tested.waterfalls,
    )


def _verdicts(examinations: list[Examination], settings: Settings) -> tuple[Verdict, ...]:
    """Those of the inputs, and of any rule or pair that reveals a group. What went untested is inconclusive."""
    found = {verdict for examination in examinations for verdict in examination.verdicts.values()}
    found |= {
        finding.verdict
        for examination in examinations
        for finding in examination.findings
        if finding.reveals.value >= settings.audit.reveals_auc
    }
    if not examinations or any(examination.untested for examination in examinations):
        found.add("inconclusive")
    return tuple(verdict for verdict in GRAVITY if verdict in found)


def _untested(examinations: list[Examination]) -> tuple[Verdict, ...]:
    """Any verdict takes two groups of every protected column, and `proxy` takes outcomes too."""
    if not examinations or not all(examination.has_groups for examination in examinations):
        return "proxy", "review"
    return () if all(examination.has_outcomes for examination in examinations) else ("proxy",)


def _intersections(cohort: Cohort, models: Mapping[str, Tested], settings: Settings) -> dict[str, dict[str, Disparity]]:
    """Disparity for each two protected columns crossed."""
    crossed = {}
    for (name, one), (other_name, other) in combinations(cohort.groups.items(), 2):
        cells = one.codes.astype(np.intp) * len(other.categories) + other.codes
        codes, present = pd.factorize(np.where((one.codes < 0) | (other.codes < 0), np.nan, cells), sort=True)
        places = (divmod(int(cell), len(other.categories)) for cell in present)
        names = [f"{one.categories[first]} × {other.categories[second]}" for first, second in places]
        crossed[f"{name} × {other_name}"] = pd.Categorical(np.array([*names, None], object)[codes])
    cohort = replace(cohort, groups=crossed)
    return {
        name: {model: disparity(cohort, tested.reading, name, settings) for model, tested in models.items()}
        for name in crossed
    }
