"""The search for less discriminatory cards and trees. It sees training rows only.

Candidates are penalised fits and fits without the columns that open the gap most. All are compared on the same folds
at the same approval rate. Their ratio is that of the least to the most approved group, so overshooting gains nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from scorecard.audit.cohort import Cohort
from scorecard.audit.disparity import Queue
from scorecard.audit.estimates import Floats, Mask, deviation, mean_gaps
from scorecard.audit.findings import FEWEST_TO_CLEAR
from scorecard.audit.removal import Bench
from scorecard.learn.fit import fit_both, fit_fairer
from scorecard.metrics import concordance
from scorecard.model.card import Card
from scorecard.model.model import Model
from scorecard.model.tree import Tree
from scorecard.policy.decide import make_model
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.split import folds, sample

Kind = Literal["card", "tree"]
KINDS: tuple[Kind, ...] = ("card", "tree")
STRENGTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 9.0)
DROPS = (1, 3)
FOLDS = 3
ROWS = 24_000
PARITY = 0.99
"""At this ratio there is no gap to close."""

WORTH_CLOSING = 0.15
"""A candidate is kept only if it closes this share of the gap that the last one left."""

RATE_TOLERANCE = 0.05


@dataclass(frozen=True)
class Candidate:
    """Its figures are those of the folds."""

    kind: Kind
    strength: float  # of the penalty on the gap in mean score
    dropped: tuple[str, ...]
    auc: float
    approval_ratio: float
    fate: str = "not chosen"
    file: str | None = None


@dataclass(frozen=True)
class Search:
    skipped: str | None = None  # why there was no search
    protected: str | None = None  # the column with the lowest approval ratio
    rows: int = 0
    folds: int = FOLDS
    barred: tuple[str, ...] = ()  # columns that no alternative may hold
    candidates: tuple[Candidate, ...] = ()  # for each kind, the main model's method first


def sizeable(cohort: Cohort, protected: str) -> dict[str, Mask]:
    return {name: rows for name, rows in cohort.members(protected).items() if rows.sum() >= FEWEST_TO_CLEAR}


def matched_ratio(approved: Floats, weights: Floats, members: Sequence[Mask]) -> float:
    rates = [np.average(approved[rows], weights=weights[rows]) for rows in members if rows.any()]
    return float(min(rates) / max(rates)) if any(rates) else 0.0


def search(
    train: Book,
    models: Mapping[str, Model],
    bench: Bench,
    barred: Sequence[str],
    settings: Settings,
    progress: Progress,
) -> tuple[Search, dict[str, Model]]:
    """The log, and the models kept under their file names."""
    cohort, card = bench.cohort, bench.read(models["card"], bench.cohort.frame)
    members = {name: list(found.values()) for name in cohort.groups if len(found := sizeable(cohort, name)) > 1}
    if not settings.audit.alternatives:
        return Search("the settings turn it off"), {}
    if not members:
        return Search(f"no two groups have {FEWEST_TO_CLEAR} training rows each"), {}
    readings = {"card": card, "tree": bench.read(models["tree"], cohort.frame)}
    ratios = {
        (name, kind): matched_ratio(1.0 * reading.approved, cohort.weights, rows)
        for name, rows in members.items()
        for kind, reading in readings.items()
        if reading.approved.any()
    }
    if not ratios or min(ratios.values()) >= PARITY:
        return Search("the training rows show no gap in approvals to close"), {}
    protected = min(ratios, key=ratios.__getitem__)[0]

    by_approval = sorted(
        members[protected], key=lambda rows: np.average(card.merit[rows], weights=cohort.weights[rows])
    )
    blame = dict.fromkeys(train.inputs, 0.0)
    for reading in readings.values():
        gaps, _ = mean_gaps(reading.shap, cohort.weights, by_approval[-1], by_approval[0])
        for name, gap in zip(reading.scored, gaps / deviation(reading.merit, cohort.weights), strict=True):
            blame[name] += gap
    # A penalised fit would gladly take up an idle column that reveals the group, and use it in reverse.
    used = {name for reading in readings.values() for name in reading.scored}
    idle = [name for name in train.inputs if name not in used and bench.reveals(name)]
    barred = tuple(name for name in train.inputs if name in barred or name in idle)
    blamed = [name for name in sorted(blame, key=lambda name: -blame[name]) if blame[name] > 0 and name not in barred]
    drops = list(dict.fromkeys(tuple(blamed[:count]) for count in DROPS if blamed))

    progress("Searching for alternatives")
    trials = _Trials(train, protected, list(sizeable(cohort, protected)), barred, bool(used & set(barred)), settings)
    book = sample(train, ROWS, settings.seed)
    candidates = trials.cross_validate(book, drops, {kind: models[kind].policy.approval_rate for kind in KINDS})
    kept: dict[str, Model] = {}
    log = [c for kind in KINDS for c in _choose([c for c in candidates if c.kind == kind], trials, models, bench, kept)]
    return Search(None, protected, len(book), FOLDS, barred, tuple(log)), kept


@dataclass(frozen=True)
class _Trials:
    train: Book
    protected: str
    names: list[str]  # the groups to bring together, the largest first
    barred: tuple[str, ...]
    main_holds_barred: bool
    settings: Settings

    def codes(self, book: Book) -> np.ndarray:
        found = Cohort.of(replace(book, weights=np.ones(len(book))), self.settings).groups[self.protected]
        return np.asarray(found.set_categories(self.names).codes, np.intp)

    def fits(
        self, book: Book, drops: list[tuple[str, ...]]
    ) -> Iterator[tuple[Kind, float, tuple[str, ...], Card | Tree]]:
        lawful, codes = book.without(self.barred), self.codes(book)
        if self.main_holds_barred:
            yield from ((kind, 0.0, (), s) for kind, s in zip(KINDS, fit_both(book, self.settings), strict=True))
        dropped, strengths = self.barred * self.main_holds_barred, (0.0, *STRENGTHS)
        for kind in KINDS:
            scorers = fit_fairer(lawful, self.settings, codes, strengths, kind)
            yield from ((kind, strength, dropped, s) for strength, s in zip(strengths, scorers, strict=True))
        for drop in drops:
            both = fit_both(lawful.without(drop), self.settings)
            yield from ((kind, 0.0, dropped + drop, s) for kind, s in zip(KINDS, both, strict=True))

    def cross_validate(self, book: Book, drops: list[tuple[str, ...]], rates: Mapping[Kind, float]) -> list[Candidate]:
        book = book.take(np.flatnonzero(book.weights))
        aucs: dict[tuple[Kind, float, tuple[str, ...]], list[float]] = {}
        approved: dict[tuple[Kind, float, tuple[str, ...]], Floats] = {}
        for fitting, testing in folds(book, structs.replace(self.settings, folds=FOLDS)):
            test = book.take(testing)
            for kind, strength, dropped, scorer in self.fits(book.take(fitting), drops):
                merit, recipe = scorer.merit(scorer.results(test.frame)), (kind, strength, dropped)
                aucs.setdefault(recipe, []).append(concordance(test.levels, merit, test.weights))
                shares = Queue(merit, test.weights).approved(rates[kind])
                approved.setdefault(recipe, np.zeros(len(book)))[testing] = shares
        codes = self.codes(book)
        members = [codes == code for code in range(len(self.names))]
        return [
            Candidate(*recipe, _mean(found), matched_ratio(approved[recipe], book.weights, members))
            for recipe, found in aucs.items()
        ]

    def model(self, candidate: Candidate, main: Model) -> Model:
        """Fitted on all training rows, and cut off to approve as many as the main model."""
        book = self.train.without(self.barred + candidate.dropped)
        (scorer,) = fit_fairer(book, self.settings, self.codes(book), [candidate.strength], candidate.kind)
        rivals = dict.fromkeys(("max_bad_rate", "approve_from", "refer_from"))
        alike = structs.replace(self.settings, approval_rate=main.policy.approval_rate, **rivals)
        model = make_model(scorer, book, alike, trial=True)
        return (
            structs.replace(model, policy=structs.replace(model.policy, basis="default"))
            if main.policy.draft
            else model
        )


def _mean(aucs: list[float]) -> float:
    """A fold that lacks an outcome has no AUC."""
    return float(np.mean([auc for auc in aucs if not np.isnan(auc)] or [0.5]))


def _choose(
    log: list[Candidate], trials: _Trials, models: Mapping[str, Model], bench: Bench, kept: dict[str, Model]
) -> list[Candidate]:
    """For each loss of AUC, keep the candidate with the best ratio that passes its own audit."""
    plain = log[0] = replace(log[0], fate="the main model's method")
    reached, main = plain.approval_ratio, models[plain.kind]
    for loss in sorted(trials.settings.audit.auc_losses) if main.policy.approval_rate else ():
        wanted = reached + max(WORTH_CLOSING * (1 - reached), 1 - PARITY)
        for at in sorted(range(len(log)), key=lambda at: -log[at].approval_ratio):
            if log[at].fate != Candidate.fate or log[at].auc < plain.auc - loss or log[at].approval_ratio < wanted:
                continue
            model = trials.model(log[at], main)
            if fault := _fault(model, main, bench):
                log[at] = replace(log[at], fate=f"rejected: {fault}")
                continue
            file = f"alternatives/{plain.kind}-{1 + sum(c.file is not None for c in log)}.json"
            kept[file], reached, log[at] = model, log[at].approval_ratio, replace(log[at], fate="kept", file=file)
            break
    return log


def _fault(model: Model, main: Model, bench: Bench) -> str | None:
    if abs(model.policy.approval_rate - main.policy.approval_rate) > RATE_TOLERANCE:
        return f"it cannot approve the same share, only {model.policy.approval_rate:.0%}"
    if model.scorer == main.scorer:
        return "on all training rows it is the main model"
    if proxies := bench.proxies(model):
        return f"it uses {', '.join(proxies)} as a proxy"
    for found in bench.examine(model).values():
        for f in found.findings:
            reveals = f.reveals.value >= bench.examiner.limits.reveals_auc
            if f.term.kind in ("input", "blank") and f.verdict == "review" and reveals and f.left is None:
                return f"it uses {f.term.columns[0]} against the evidence, to offset the gap"
    return None
