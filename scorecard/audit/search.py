"""The search for less discriminatory cards and trees. It sees training rows only."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scorecard.audit.auditor import Auditor
from scorecard.audit.candidates import KINDS, Candidate, SearchPlan
from scorecard.audit.findings import FEWEST_TO_CLEAR
from scorecard.audit.reading import Predictions
from scorecard.intake.book import Book
from scorecard.intake.split import sample
from scorecard.learn.learner import Learner
from scorecard.model.model import Model
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import approvals
from scorecard.stats.estimates import deviation, mean_gaps
from scorecard.threads import one_thread
from scorecard.words.findings import Finding

DROPS = (1, 3)
ROWS = 24_000
TWO_FOLDS_FROM = 5_000
MOST_INPUTS = 40
"""In a wider book, the search keeps to the inputs of the main models."""

PARITY = 0.99
"""At this ratio there is no gap to close."""

WORTH_CLOSING = 0.15
"""A candidate is kept only if it closes this share of the gap that the last one left."""

ASSURANCE = 1.28
"""Standard errors to spare, so that a loss is met nine times in ten."""

MOST_KEPT = 2
RATE_TOLERANCE = 0.05


@dataclass(frozen=True)
class Search:
    skipped: Finding | None = None  # why there was no search
    protected: str = ""  # the column with the lowest approval ratio
    groups: tuple[str, ...] = ()
    rows: int = 0
    folds: int = 0
    barred: tuple[str, ...] = ()  # columns that no alternative may hold
    candidates: tuple[Candidate, ...] = ()  # for each kind, the main model's method first


@one_thread()
def search(
    train: Book, models: Mapping[str, Model], auditor: Auditor, barred: Collection[str], settings: Settings
) -> tuple[Search, dict[str, Model]]:
    """The log, and the models kept under their file names."""
    book = auditor.book
    sizeable = {name: tuple(each) for name in book.audited if len(each := book.members(name, FEWEST_TO_CLEAR)) > 1}
    if not settings.audit.alternatives:
        return Search(Finding("search.off")), {}
    if not sizeable:
        return Search(Finding("search.small_groups", rows=FEWEST_TO_CLEAR)), {}
    readings = [auditor.read(models[kind], book.frame) for kind in KINDS]
    ratios = [
        (approvals(book.audited[name], reading.approved, book.weights, FEWEST_TO_CLEAR).ratio or 0.0, name)
        for name in sizeable
        for reading in readings
        if reading.approved.any()
    ]
    ratio, protected = min(ratios, default=(1.0, ""))
    if ratio >= PARITY:
        return Search(Finding("search.no_gap")), {}

    used = {name for reading in readings for name in reading.scored}
    idle = [name for name in train.inputs if name not in used]
    findings = (f for kind in KINDS for each in auditor.examine(models[kind]).values() for f in each.findings)
    barred = {*barred, *(name for f in findings if f.suspect and f.speaks for name in f.blamed)}
    barred |= set(train.readers(barred))
    # A penalised fit would gladly take up an idle column that reveals the group, and use it in reverse.
    barred = tuple(name for name in train.inputs if name in barred or (name in idle and auditor.reveals(name)))
    train = train.without(idle if len(train.inputs) > MOST_INPUTS else set(idle) & set(barred))
    blamed = [name for name in blamed_inputs(book, readings, protected) if name not in barred]
    drops = tuple(dict.fromkeys(_with_readers(blamed[:count], train) for count in DROPS if blamed))
    plan = SearchPlan(protected, sizeable[protected], tuple(name for name in barred if name in used), drops, settings)

    folded = sample(train, ROWS, settings.seed)
    count = 2 if len(folded) >= TWO_FOLDS_FROM else 4
    candidates = plan.cross_validate(folded, count, {kind: models[kind].policy.approval_rate for kind in KINDS})
    log: list[Candidate] = []
    kept: dict[str, Model] = {}
    learner = cache(lambda dropped: Learner(train.without(dropped).booked, settings))

    def fit(candidate: Candidate) -> Model:
        return plan.model(candidate, learner(candidate.dropped), train, models[candidate.kind])

    for kind in KINDS:
        judged, chosen = _choose([c for c in candidates if c.kind == kind], plan, fit, models[kind], auditor)
        log += judged
        kept |= chosen
    return Search(None, protected, plan.names, len(folded), count, barred, tuple(log)), kept


def _with_readers(columns: list[str], book: Book) -> tuple[str, ...]:
    """A column is not dropped while a formula still reads it."""
    return tuple(dict.fromkeys([*columns, *(name for name in book.readers(columns) if name in book.inputs)]))


def blamed_inputs(book: Book, readings: list[Predictions], protected: str) -> list[str]:
    """The inputs that widen the gap between the best and the worst scored group, most first."""
    blame: dict[str, float] = {}
    for reading in readings:
        members = book.members(protected, FEWEST_TO_CLEAR).values()
        ranked = sorted(members, key=lambda rows: np.average(reading.merit, weights=book.weights * rows))
        gaps, _ = mean_gaps(reading.shap, book.weights, ranked[-1], ranked[0])
        for name, gap in zip(reading.scored, gaps / deviation(reading.merit, book.weights), strict=True):
            blame[name] = blame.get(name, 0) + gap
    return sorted((name for name in blame if blame[name] > 0), key=lambda name: -blame[name])


def expected_losses(candidates: list[Candidate], barred: tuple[str, ...]) -> dict[Candidate, float]:
    """The AUC that each candidate of a kind loses to the first.

    Any one fit is lucky or unlucky by about as much as a mild penalty costs. A card's loss grows with the square of the
    share of the gap that it closes, so the penalised cards are read off one such curve. Trees move in jumps.
    """
    losses = {c: candidates[0].auc - c.auc for c in candidates}
    if path := [c for c in candidates if c.kind == "card" and c.dropped == barred]:
        squares = np.array([c.strength / (1 + c.strength) for c in path]) ** 2
        slope, start = np.polyfit(squares, [losses[c] for c in path], 1)
        losses |= dict(zip(path, (slope * squares + start * bool(barred)).tolist(), strict=True))
    return losses


def _choose(
    candidates: list[Candidate], plan: SearchPlan, fit: Callable[[Candidate], Model], main: Model, auditor: Auditor
) -> tuple[list[Candidate], dict[str, Model]]:
    """For each loss of AUC, keep the candidate with the best ratio that passes its own audit.

    The best of several noisy candidates looks cheaper than it is, so a loss must be met with a margin.
    """
    plain, *others = candidates
    kept: dict[str, Model] = {}
    judged = {plain: replace(plain, fate=Finding("candidate.main"))}
    reached, losses = plain.approval_ratio, expected_losses(candidates, plan.barred)
    for loss in sorted(plan.settings.audit.auc_losses) if main.policy.approval_rate else ():
        if len(kept) == MOST_KEPT:
            break
        wanted = reached + max(WORTH_CLOSING * (1 - reached), 1 - PARITY)
        affordable = [c for c in others if losses[c] + min(ASSURANCE * c.loss_error, loss / 2) <= loss]
        eligible = [c for c in affordable if c not in judged and c.approval_ratio >= wanted]
        for candidate in sorted(eligible, key=lambda c: -c.approval_ratio):
            model = fit(candidate)
            if fault := _fault(model, main, auditor):
                judged[candidate] = replace(candidate, fate=fault)
                continue
            file = f"alternatives/{plain.kind}-{len(kept) + 1}.json"
            judged[candidate] = replace(candidate, fate=Finding("candidate.kept"), file=file)
            kept[file], reached = model, candidate.approval_ratio
            break
    return [judged.get(candidate, candidate) for candidate in candidates], kept


def _fault(model: Model, main: Model, auditor: Auditor) -> Finding | None:
    if abs(model.policy.approval_rate - main.policy.approval_rate) > RATE_TOLERANCE:
        return Finding("candidate.other_rate", rate=model.policy.approval_rate)
    if model.scorer == main.scorer:
        return Finding("candidate.same_model")
    if proxies := auditor.proxies(model):
        return Finding("candidate.proxy", columns=tuple(proxies))
    for examination in auditor.examine(model).values():
        for f in examination.findings:
            reveals = f.reveals.value >= auditor.examiner.limits.reveals_auc
            if f.term.kind in ("input", "blank") and f.verdict == "review" and reveals and f.left is None:
                return Finding("candidate.offsets", column=f.term.columns[0])
    return None
