"""The part of a review that any model gets, in a build or out of one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from scorecard.audit.auditor import Auditor
from scorecard.audit.disparity import Disparity, disparity
from scorecard.audit.explanation import Waterfall, importances, waterfalls
from scorecard.audit.findings import GRAVITY
from scorecard.audit.headline import headline
from scorecard.audit.profile import profile
from scorecard.audit.proxies import Examination
from scorecard.audit.reading import Predictions
from scorecard.audit.record import Feature, History, ModelAudit, Review, Scope, Subject, thresholds
from scorecard.intake.book import Book
from scorecard.intake.groups import age_bands, groups
from scorecard.intake.person import in_years, is_geographic, is_persons_age
from scorecard.model.model import Model
from scorecard.settings.settings import Settings, Verdict


@dataclass(frozen=True)
class Tested:
    """A model's disparity on one book, and its verdicts, which may come from other rows."""

    reading: Predictions
    audits: dict[str, ModelAudit]  # by protected column
    unit: str
    waterfalls: tuple[Waterfall, ...] = ()
    draft: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Model, book: Book, auditor: Auditor, examples: bool = True) -> "Tested":
        unit = "points" if model.kind == "card" else "grade" if model.outcome.graded else "probability"
        reading, falls = auditor.read(model, book.frame), waterfalls(model, auditor.background) if examples else ()
        audits = model_audits(book, reading, auditor.examine(model), auditor.settings)
        return cls(reading, audits, unit, falls, tuple(model.draft))


def assess(
    models: Mapping[str, Tested],
    book: Book,
    auditor: Auditor,
    labels: Mapping[str, str] | None = None,
    history: History | None = None,
    standalone: bool = False,
) -> Review:
    """Given the `labels` of the columns that were on offer, the groups are profiled on them."""
    settings, history = auditor.settings, history or History()
    audit = {
        protected: {name: tested.audits[protected] for name, tested in models.items()} for protected in book.audited
    }
    examinations = [each.examination for by_model in audit.values() for each in by_model.values()]
    proxies = [*(proxy.column for proxy in history.evidence), *(name for each in examinations for name in each.proxies)]
    sampled_from = len(auditor.whole) if len(auditor.book) < len(auditor.whole) else None
    outcome, profiled = book.outcome, book.audited if labels is not None else ()
    used = {name: label for tested in models.values() for name, label in tested.reading.labels.items()}
    labels = {**(labels or {}), **used}
    return Review(
        headline=headline(audit, history.evidence, history.guarded),
        verdicts=_verdicts(examinations, settings),
        untested=_untested(examinations),
        audit=audit,
        models={name: _subject(book, tested, settings) for name, tested in models.items()},
        labels=labels,
        scope=Scope(
            len(book), int(book.known.sum()), len(auditor.book), sampled_from, outcome.names, outcome.graded, standalone
        ),
        thresholds=thresholds(settings.audit),
        profiles={
            n: profile(auditor.whole, auditor.examiner, n, labels, settings.audit.smallest_cell) for n in profiled
        },
        intersections=_intersections(book, models, settings),
        proxies=tuple(dict.fromkeys(proxies)),
        age_bands=_by_age(book, models, settings),
        geographic=tuple(name for name, label in used.items() if is_geographic(name) or is_geographic(label)),
        history=history,
    )


def model_audits(
    book: Book, reading: Predictions, examinations: Mapping[str, Examination], settings: Settings
) -> dict[str, ModelAudit]:
    return {name: _model_audit(disparity(book, reading, name, settings), examinations[name]) for name in book.audited}


def _model_audit(treated: Disparity, examination: Examination) -> ModelAudit:
    if (worst := treated.worst) is None:
        return ModelAudit(
            None, None, {n: Feature(v, None) for n, v in examination.verdicts.items()}, treated, examination
        )
    gaps = {name: gap.value for name, gap in worst.shap_gaps.items()}
    features = {name: Feature(verdict, gaps.get(name, 0.0)) for name, verdict in examination.verdicts.items()}
    ratio = worst.approval_ratio.value if worst.approval_ratio else None
    return ModelAudit(worst.score_gap.value, ratio, features, treated, examination, worst.weighted_ratio)


def _subject(book: Book, tested: Tested, settings: Settings) -> Subject:
    reading = tested.reading
    return Subject(
        tested.unit,
        book.auc(reading.merit, book.known),
        float(np.average(reading.approved, weights=book.weights)),
        importances(book, reading, settings.audit.smallest_cell),
        tested.waterfalls,
        tested.draft,
    )


def _verdicts(examinations: list[Examination], settings: Settings) -> tuple[Verdict, ...]:
    """Those of the inputs, and of any rule or pair that reveals a group. What went untested is inconclusive."""
    earned = {verdict for examination in examinations for verdict in examination.verdicts.values()}
    earned |= {
        finding.verdict
        for examination in examinations
        for finding in examination.findings
        if finding.reveals.value >= settings.audit.reveals_auc
    }
    if not examinations or any(examination.untested for examination in examinations):
        earned.add("inconclusive")
    return tuple(verdict for verdict in GRAVITY if verdict in earned)


def _untested(examinations: list[Examination]) -> tuple[Verdict, ...]:
    """Any verdict takes two groups of every protected column, and `proxy` takes outcomes too."""
    if not examinations or not all(examination.has_groups for examination in examinations):
        return "proxy", "review"
    return () if all(examination.has_outcomes for examination in examinations) else ("proxy",)


def _intersections(book: Book, models: Mapping[str, Tested], settings: Settings) -> dict[str, dict[str, Disparity]]:
    """Disparity for each two protected columns crossed."""
    crossed = {}
    for (name, one), (other_name, other) in combinations(book.groups.items(), 2):
        cells = one.codes.astype(np.intp) * len(other.categories) + other.codes
        codes, present = pd.factorize(np.where((one.codes < 0) | (other.codes < 0), np.nan, cells), sort=True)
        places = (divmod(int(cell), len(other.categories)) for cell in present)
        names = [f"{one.categories[first]} × {other.categories[second]}" for first, second in places]
        crossed[f"{name} × {other_name}"] = pd.Categorical(np.array([*names, None], object)[codes])
    return _disparities(book, crossed, models, settings)


def _by_age(book: Book, models: Mapping[str, Tested], settings: Settings) -> dict[str, dict[str, Disparity]]:
    """An input that tells age gets no verdict against its own bands, for which it would be the perfect proxy."""
    used = {name for tested in models.values() for name in tested.reading.labels} - set(book.audited)
    banded = {}
    for name in (name for name in book.frame if name in used and is_persons_age(book.frame[name], settings)):
        cells = book.frame[name].mask(book.frame[name].isin(book.specials.get(name, ())))
        in_bands = age_bands(cells.to_numpy()) if in_years(cells, settings) else groups(cells.to_frame())[name]
        banded[name] = pd.Categorical(in_bands)
    return _disparities(book, banded, models, settings)


def _disparities(
    book: Book, grouped: Mapping[str, pd.Categorical], models: Mapping[str, Tested], settings: Settings
) -> dict[str, dict[str, Disparity]]:
    book = replace(book, protected=pd.DataFrame(grouped), estimated={})
    return {
        name: {model: disparity(book, tested.reading, name, settings) for model, tested in models.items()}
        for name in grouped
    }
