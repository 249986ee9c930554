"""The three questions, put to each input, its blankness, the strongest pairs, and each rule and knock-out.

Each group is tested against the set reference, or else against the largest group, which gives the most power and
does not depend on the model. Whichever way a gap runs, it counts.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scorecard.audit.findings import FEWEST_TO_CLEAR, Answers, ProxyFinding, Sides, Term, by_gravity, judge, verdicts
from scorecard.audit.questions import Effect, Predicting, Revealing
from scorecard.audit.reading import MetClause, Predictions
from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.settings.audit import AuditSettings
from scorecard.settings.settings import Settings, Verdict
from scorecard.stats.approvals import SIZEABLE, named_reference
from scorecard.stats.estimates import Estimate, Floats, Members, Z, deviation, effective_rows, mean_gaps
from scorecard.stats.membership import MOST_GROUPS, present, size, worth
from scorecard.values.names import key
from scorecard.values.numbers import to_numbers
from scorecard.words.findings import Finding

PAIRED_INPUTS = 16
"""Pairs are formed among this many inputs, those with the most say in the score."""

IDLE_INPUTS = 8

PAIRS = 4
PAIR_GAIN = 0.05
"""A pair is a proxy only if it reveals this much more AUC than its better half."""

FEWEST_OUTCOMES = 10
"""The third question needs this many rows off the commonest outcome."""


@dataclass(frozen=True)
class Examination:
    """One model against one protected column."""

    findings: tuple[ProxyFinding, ...]  # for each term, that of the group where it is gravest; the gravest first
    verdicts: dict[str, Verdict]  # for every input
    together: Estimate | None  # the AUC with which all inputs together reveal the group that they reveal best
    untested: tuple[str, ...]  # groups with too few rows
    rows_needed: int | None  # if no group could be tested for want of rows
    has_groups: bool  # two that could be compared
    has_outcomes: bool  # enough to ask the third question of any group

    @property
    def proxies(self) -> dict[str, ProxyFinding]:
        """The columns that the score uses as proxies, with the evidence."""
        proven = [f for f in self.findings if f.verdict == "proxy" and f.term.kind in ("input", "blank", "pair")]
        return {column: finding for finding in reversed(proven) for column in finding.blamed}


class Examiner:
    """Tests any number of models on one book. How well a column reveals a group is worked out once for all."""

    def __init__(self, book: Book, settings: Settings) -> None:
        check_references(book, settings)
        self.book, self.limits = book, settings.audit
        self.contrasts = {protected: list(_contrasts(book, protected, settings)) for protected in book.audited}

    def examine(self, reading: Predictions) -> dict[str, Examination]:
        return {protected: self._examine(reading, protected) for protected in self.contrasts}

    def reveals(self, column: str, protected: str) -> float | None:
        """The highest AUC with which a column reveals one of the groups tested."""
        return max((contrast.revealing.columns(column) for contrast in self.contrasts[protected]), default=None)

    def _examine(self, reading: Predictions, protected: str) -> Examination:
        trials = [_Trial(self.book, reading, contrast, self.limits) for contrast in self.contrasts[protected]]
        judged = judge([answers for trial in trials for answers in trial.singles()], self.limits)
        judged += judge([answers for trial in trials for answers in trial.pairs(_blamed(judged))], self.limits)
        judged += judge([answers for trial in trials for answers in trial.clauses(_blamed(judged))], self.limits)
        judged.sort(key=by_gravity)
        findings = tuple({finding.term: finding for finding in reversed(judged)}.values())
        together = [t.revealing.estimate(t.revealing.together(list(reading.labels))) for t in trials if reading.labels]
        sizes = {name: worth(rows) for name, rows in self.book.members(protected).items()}
        tested = {name for trial in trials for name in (trial.sides.group, trial.sides.against)}
        held = present(self.book.audited[protected])
        named = [*sizes, *(name for name in held if name not in sizes and len(held) <= MOST_GROUPS)]
        others = (str(Finding("groups.others")),) * (len(held) > len(named))
        second = sorted([*sizes.values(), 0, 0])[-2]
        return Examination(
            tuple(sorted(findings, key=by_gravity)),
            verdicts(reading.labels, findings),
            max(together, key=lambda auc: auc.value, default=None),
            tuple(name for name in named if name not in tested) + others,
            -(-SIZEABLE * len(self.book) // second) if second and not trials else None,
            has_groups=bool(trials),
            has_outcomes=any(trial.predicting for trial in trials),
        )


@dataclass(frozen=True)
class Contrast:
    sides: Sides
    group: Members
    other: Members
    revealing: Revealing


def _contrasts(book: Book, protected: str, settings: Settings) -> Iterator[Contrast]:
    """Beside two groups that can be cleared, one that never could goes untested, lest it blur every verdict."""
    members = book.members(protected, FEWEST_TO_CLEAR)
    members = members if len(members) > 1 else book.members(protected, SIZEABLE)
    against = _set_reference(protected, members, settings) or next(iter(members), "")
    for name, group in members.items():
        if name != against:
            other = members[against]
            smaller = min(round(effective_rows(book.weights * rows)) for rows in (group, other))
            sides = Sides(protected, name, against, size(group) + size(other), smaller)
            yield Contrast(sides, group, other, Revealing(book, group, other, settings.seed))


def _blamed(findings: Sequence[ProxyFinding]) -> set[str]:
    return {column for finding in findings if finding.verdict == "proxy" for column in finding.blamed}


class _Trial:
    """One model, and one group against another."""

    def __init__(self, book: Book, reading: Predictions, contrast: Contrast, limits: AuditSettings) -> None:
        self.book, self.reading, self.contrast, self.limits = book, reading, contrast, limits
        self.sides, self.revealing = contrast.sides, contrast.revealing
        self.unit = deviation(reading.merit, book.weights)
        self.shap = reading.shap / self.unit
        levels = np.bincount(book.levels[book.known], (contrast.group + contrast.other)[book.known], minlength=1)
        answerable = levels.sum() - levels.max() >= FEWEST_OUTCOMES
        self.predicting = Predicting(book, reading.merit, contrast.group, contrast.other) if answerable else None
        self.cuts = [reading.cuts.get(name, 0) for name in reading.scored]
        self.unread = list(self._unread())
        terms = np.column_stack([self._as_if_asked_of_all(), *self.unread])
        if self.predicting and (idle := self._idle()):
            self.predicting.allow_for([self.revealing.leaning(name) for name in idle], terms)
        self.effects = self._effects(terms, self.cuts)

    def _as_if_asked_of_all(self) -> Floats:
        """Each input's values. A tree may ask about one on a single branch, but all rows show whether it predicts."""
        values = self.shap.copy()
        if any(clause.kind == "rule" for clause in self.reading.clauses):
            for at, name in enumerate(self.reading.scored):
                codes = self.book.bins(name).codes
                values[:, at] = (np.bincount(codes, values[:, at]) / np.maximum(np.bincount(codes), 1))[codes]
        return values

    def _idle(self) -> list[str]:
        """The inputs that go with the group most, among those that the model does not use."""
        aucs = {name: self.revealing.columns(name) for name in self.book.inputs if name not in self.reading.scored}
        telling = (name for name, auc in aucs.items() if auc >= 0.5 + Z * self.revealing.error)
        return sorted(telling, key=lambda name: -aucs[name])[:IDLE_INPUTS]

    def _unread(self) -> Iterator[Floats]:
        """What the model's few cuts leave out of each number that reveals the group.

        Without it in the regressions, the group would stand in for the rest of an honest input and take its credit.
        """
        for name, values in zip(self.reading.scored, self.shap.T, strict=True):
            bins = self.book.bins(name)
            if bins.ranges > 2 and self.revealing.columns(name) >= self.limits.reveals_auc:
                amounts = bins.codes < bins.ranges
                rank, read = (np.where(amounts, v - v[amounts].mean(), 0) for v in (bins.codes, values))
                yield rank - read * (rank @ read) / max(read @ read, 1e-12)

    def singles(self) -> Iterator[Answers]:
        for at, name in enumerate(self.reading.scored):
            term = Term("input", self.reading.labels[name], (name,))
            yield self._answers(term, self.revealing.columns(name), self.shap[:, at], self.effects[at])
        yield from self._blanks()

    def _blanks(self) -> Iterator[Answers]:
        """An input's values split into the step between blank and filled in, and the rest."""
        rest, steps, weights = self.shap.copy(), {}, self.book.weights
        for at, name in enumerate(self.reading.scored):
            blank = self.book.bins(name).blank
            if SIZEABLE <= blank.sum() <= len(blank) - SIZEABLE:
                steps[name] = blank * mean_gaps(rest[:, at], weights, blank, ~blank)[0]
                rest[:, at] -= steps[name]
        effects = self._effects(np.column_stack([*steps.values(), rest, *self.unread]), [1] * len(steps))
        for (name, step), effect in zip(steps.items(), effects, strict=True):
            term = Term("blank", Finding("term.blank", label=self.reading.labels[name]), (name,))
            yield self._answers(term, self.revealing.codes(self.book.bins(name).blank), step, effect)

    def pairs(self, proxies: set[str]) -> Iterator[Answers]:
        """The pairs that reveal most beyond their halves."""
        names = self.reading.scored
        leading = np.argsort(-np.abs(self.shap).mean(axis=0), kind="stable")[:PAIRED_INPUTS]
        candidates = list(combinations(sorted(at for at in leading if names[at] not in proxies), 2))
        alone = {pair: max(self.revealing.columns(names[at]) for at in pair) for pair in candidates}
        joint = {pair: self.revealing.columns(*(names[at] for at in pair)) for pair in candidates}
        for pair in sorted(candidates, key=lambda pair: alone[pair] - joint[pair])[:PAIRS]:
            values = self.shap[:, pair].sum(axis=1)
            auc = max(joint[pair], self.revealing.values(values))
            suspects = [at for at in pair if auc >= alone[pair] + PAIR_GAIN and self._hidden(at, pair)]
            columns = tuple(names[at] for at in pair)
            term = Term("pair", Finding("term.pair", labels=[self.reading.labels[name] for name in columns]), columns)
            blamed = tuple(names[at] for at in suspects)
            yield self._answers(
                term, auc, values, self._joint_effect(suspects or list(pair), len(suspects) > 1), blamed
            )

    def _joint_effect(self, tested: list[int], uncut: bool) -> Effect | None:
        """Two amounts that reveal a group only together do so by a fine difference, most of which a model's few cuts
        lose and replace with chance. So they are tested `uncut`."""
        parts, cuts = self.shap[:, tested], [self.cuts[at] for at in tested]
        others = np.column_stack([np.delete(self.shap, tested, axis=1), *self.unread])
        if not (uncut and self.predicting):
            return self._effects(np.column_stack([parts.sum(axis=1), others]), [sum(cuts)])[0]
        for place, name in enumerate(self.reading.scored[at] for at in tested):
            if (bins := self.book.bins(name)).is_measure:
                ranks = pd.Series(to_numbers(self.book.frame[name])).where(bins.codes < bins.ranges).rank()
                parts[:, place], cuts[place] = np.nan_to_num(ndtri(ranks / (ranks.count() + 1))), 1
        return self._effects(np.column_stack([self.predicting.blend(parts, others), others]), [sum(cuts)])[0]

    def clauses(self, proxies: set[str]) -> Iterator[Answers]:
        """A rule mixes its columns' effects, so it is called a proxy only if it holds one."""
        for clause in self.reading.clauses:
            values = self._clause_values(clause)
            blamed = tuple(name for name in clause.columns if name in proxies or clause.kind == "knock-out")
            term = Term(clause.kind, clause.name, clause.columns, clause.text)
            yield self._answers(
                term, self.revealing.codes(clause.met), values, self._effects(values[:, None], [1])[0], blamed
            )

    def _clause_values(self, clause: MetClause) -> Floats:
        """A rule's distance from the mean merit, so that the rules' gaps sum to the score's. A knock-out leaves the
        score alone, so it is measured by the approvals that it can take away."""
        weights, merit = self.book.weights, self.reading.merit
        if clause.kind == "knock-out":
            return -1.0 * clause.met / deviation(self.reading.approved.astype(float), weights)
        return clause.met * (merit - np.average(merit, weights=weights)) / self.unit

    def _hidden(self, at: int, pair: tuple[int, int]) -> bool:
        """Whether only a pair could show an input to be a proxy: alone it neither reveals nor clearly predicts.

        Its partner is left out, since two halves that were fitted together each seem needed to cancel the other.
        """
        if self.revealing.columns(self.reading.scored[at]) >= self.limits.reveals_auc:
            return False
        (effect,) = self._effects(np.column_stack([self.shap[:, at], np.delete(self.shap, pair, 1)]), [self.cuts[at]])
        return not (effect and effect.stands and effect.left and effect.left.value >= self.limits.own_share)

    def _effects(self, terms: Floats, cuts: Sequence[int]) -> Sequence[Effect | None]:
        return self.predicting.effects(terms, cuts) if self.predicting and cuts else [None] * len(cuts)

    def _answers(
        self, term: Term, auc: float, values: Floats, effect: Effect | None, blamed: tuple[str, ...] | None = None
    ) -> Answers:
        gap, error = mean_gaps(values, self.book.weights, self.contrast.group, self.contrast.other)
        reveals = self.revealing.estimate(auc), self.revealing.p_value(auc)
        blamed = term.columns if blamed is None else blamed
        return Answers(term, self.sides, *reveals, float(gap), float(error), effect, blamed)


def _set_reference(protected: str, names: Iterable[str], settings: Settings) -> str | None:
    """The reference group that the settings name for a column, if it is among `names`."""
    given = key(named_reference(settings.audit.reference, protected) or "")
    return next((name for name in names if key(name) == given), None)


def check_references(book: Book, settings: Settings) -> None:
    """Refuse a reference group that the data does not hold, before any work is done."""
    columns = {key(protected): protected for protected in book.audited}
    for column, group in settings.audit.reference.items():
        if key(column) not in columns:
            raise InputError(f"A reference group is set for {column!r}, which is not a protected column.")
        names = present(book.audited[columns[key(column)]])
        if _set_reference(column, names, settings) is None:
            raise InputError(f"{column!r} has no group {group!r} to be the reference. Its groups are {listed(names)}.")
