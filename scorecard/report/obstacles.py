"""What stands in the way of using a model: one list for the first page, the review and the terminal.

Each obstacle quotes the figure that the pages print beside it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from scorecard.audit.disparity import Disparity
from scorecard.audit.headline import input_verdicts
from scorecard.audit.record import Review
from scorecard.model.model import Model
from scorecard.screen.screen import Screening
from scorecard.stats.four_fifths import SCREEN, places
from scorecard.validate.validation import Validation
from scorecard.validate.verdict import scarce_outcome
from scorecard.words.findings import Finding
from scorecard.words.obstacle import Obstacle

T = TypeVar("T")
FEW_APPROVED, FEW_DECLINED = 0.1, 0.01
GRAVEST_FIRST = (
    *("no_signal", "proxy", "few_approved", "draft_inputs", "draft_cutoff"),
    *("allowed", "leak", "low_ratio", "intersection", "suspect", "geographic", "age", "justify", "alternative"),
    *("no_groups", "untested", "no_ratio", "inconclusive", "thin_holdout", "later_loans"),
    *("understated", "few_declined"),
)


def build_obstacles(
    models: Mapping[str, Model], review: Review, validation: Validation, screening: Screening
) -> tuple[Obstacle, ...]:
    """Of a build's main models, or of one alternative with its own review."""
    columns = {kind: [input.name for input in model.inputs] for kind, model in models.items()}
    scarce = scarce_outcome(validation.models["card"].holdout)
    obstacles = [
        *_naming("allowed", screening.allowed, columns, review),
        *_naming("leak", screening.suspects, columns, review),
        *([Obstacle.of("thin_holdout", tuple(models), scarce=scarce)] if scarce else []),
        *review_obstacles(review),
    ]
    return _ranked([*obstacles, *(_of_validation(validation) if len(models) > 1 else ())])


def review_obstacles(review: Review) -> tuple[Obstacle, ...]:
    """Those that need no build."""
    columns = {kind: _columns(review, kind) for kind in review.models}
    obstacles = [*_of_drafts(review), *_of_approvals(review), *_of_ages(review)]
    obstacles += _naming("allowed", review.history.allowed, columns, review)
    obstacles += _naming("geographic", review.geographic, columns, review)
    if not review.audit:
        return _ranked([*obstacles, Obstacle.of("no_groups", tuple(review.models))])
    return _ranked([*obstacles, *_of_verdicts(review, columns), *_of_groups(review), *_of_alternatives(review)])


def answer(obstacles: Sequence[Obstacle], kinds: Collection[str]) -> Finding:
    """Whether these models can be used. It never says yes: that is for the person who signs."""
    blocked = [kind for kind in kinds if any(each.blocks and kind in each.models for each in obstacles)]
    mend = sum(each.blocks for each in obstacles)
    weigh = Finding("answer.weigh", count=len(obstacles) - mend) if len(obstacles) > mend else ""
    if blocked:
        subject = Finding(f"subject.{blocked[0]}")
        return Finding("answer.neither" if blocked[1:] else "answer.blocked", subject=subject, count=mend, weigh=weigh)
    return Finding("answer.open" if obstacles else "answer.nothing", count=len(obstacles))


def _ranked(obstacles: Iterable[Obstacle]) -> tuple[Obstacle, ...]:
    """One of each code: a build knows the allowed columns from its screening as well as from its review."""
    return tuple(
        sorted({each.code: each for each in obstacles}.values(), key=lambda each: GRAVEST_FIRST.index(each.code))
    )


def _those(by_kind: Mapping[str, T], test: Callable[[T], object]) -> tuple[str, ...]:
    return tuple(kind for kind, each in by_kind.items() if test(each))


def _columns(review: Review, kind: str) -> list[str]:
    """What a model scores, and what its knock-outs are known to read."""
    scored = {name: [each.column for each in subject.importances] for name, subject in review.models.items()}
    tested = [name for audits in review.audit.values() for name in audits[kind].features]
    return [*scored[kind], *tested, *(n for n in review.geographic if not any(n in read for read in scored.values()))]


def _naming(
    code: str, names: Iterable[str], columns: Mapping[str, Sequence[str]], review: Review, blocks: bool = False
) -> Iterator[Obstacle]:
    """One obstacle for those of the `names` that a model reads."""
    if used := [name for name in dict.fromkeys(names) if any(name in read for read in columns.values())]:
        kinds, labels = _those(columns, set(used).intersection), [review.labels.get(name, name) for name in used]
        yield Obstacle.of(code, kinds, blocks=blocks, count=len(used), inputs=labels, columns=used)


def _of_drafts(review: Review) -> Iterator[Obstacle]:
    if kinds := _those(review.models, lambda model: "inputs" in model.draft):
        yield Obstacle.of("draft_inputs", kinds, blocks=True)
    if kinds := _those(review.models, lambda model: "cutoff" in model.draft):
        yield Obstacle.of("draft_cutoff", kinds, blocks=True)


def _of_approvals(review: Review) -> Iterator[Obstacle]:
    rates = {kind: subject.approval_rate for kind, subject in review.models.items()}
    for code, kinds in (
        ("few_approved", _those(rates, lambda rate: rate < FEW_APPROVED)),
        ("few_declined", _those(rates, lambda rate: rate > 1 - FEW_DECLINED)),
    ):
        if kinds:
            shares = [Finding("share.of", model=Finding(f"the.{kind}"), rate=rates[kind]) for kind in kinds]
            yield Obstacle.of(code, kinds, blocks=all(rates[kind] < FEW_DECLINED for kind in kinds), shares=shares)


def _of_verdicts(review: Review, columns: Mapping[str, Sequence[str]]) -> Iterator[Obstacle]:
    verdicts = input_verdicts(review.audit)
    for code, verdict in (("proxy", "proxy"), ("justify", "review"), ("inconclusive", "inconclusive")):
        names = [name for name, each in verdicts.items() if each.verdict == verdict]
        yield from _naming(code, names, columns, review, blocks=verdict == "proxy")
    yield from _naming("suspect", [name for name, each in verdicts.items() if each.suspect], columns, review)


def _of_groups(review: Review) -> Iterator[Obstacle]:
    audits = [(name, kind, audit) for name, by_kind in review.audit.items() for kind, audit in by_kind.items()]
    ratios = [(audit.approval_ratio, name, kind, audit) for name, kind, audit in audits]
    low = sorted((row for row in ratios if row[0] is not None and row[0] < SCREEN), key=lambda row: row[0] or 0)
    if low:
        lowest, name, kind, audit = low[0]
        kinds = tuple(kind for kind in review.models if kind in {row[2] for row in low})
        protected = list(dict.fromkeys(row[1] for row in low))
        figures = {"lowest": lowest, "places": places(lowest), "worst": _worst(name, kind, audit.disparity)}
        yield Obstacle.of("low_ratio", kinds, blocks=False, protected=protected, screen=SCREEN, **figures)
    else:
        yield from _of_intersections(review)
    if unmeasured := [(name, kind) for ratio, name, kind, _ in ratios if ratio is None]:
        names, models = (tuple(dict.fromkeys(part)) for part in zip(*unmeasured, strict=True))
        yield Obstacle.of("no_ratio", models, protected=names)
    if untested := {(name, group): None for name, _, audit in audits for group in audit.examination.untested}:
        groups = [Finding("group.of", protected=name, group=group) for name, group in untested]
        yield Obstacle.of("untested", tuple(review.models), count=len(groups), groups=groups)


def _of_intersections(review: Review) -> Iterator[Obstacle]:
    """A gap that no single column shows. Crossed groups are many and small, so it must be more than chance."""
    low = [
        (ratio.value, name, kind, disparity)
        for name, by_kind in review.intersections.items()
        for kind, disparity in by_kind.items()
        if disparity.worst and (ratio := disparity.worst.approval_ratio) and ratio.value < SCREEN and ratio.high < 1
    ]
    if low:
        worst = _worst(*min(low, key=lambda row: row[0])[1:])
        yield Obstacle.of("intersection", tuple(dict.fromkeys(row[2] for row in low)), screen=SCREEN, worst=worst)


def _worst(protected: str, kind: str, disparity: Disparity) -> Finding:
    worst = disparity.comparisons[0]
    return Finding(
        "worst.chance" if worst.approval_ratio and worst.approval_ratio.high >= 1 else "worst.real",
        subject=Finding(f"subject.{kind}"),
        group=(protected, worst.group),
        reference=(protected, disparity.reference),
        ratio=worst.approval_ratio,
        places=places(worst.approval_ratio.value if worst.approval_ratio else None),
        estimated="" if disparity.clarity is None else Finding("groups.are_estimated"),
    )


def _of_ages(review: Review) -> Iterator[Obstacle]:
    ratios = [
        (disparity.worst.approval_ratio.value, review.labels.get(column, column), kind, disparity)
        for column, by_kind in review.age_bands.items()
        for kind, disparity in by_kind.items()
        if disparity.worst and disparity.worst.approval_ratio
    ]
    if low := [row for row in ratios if row[0] < SCREEN]:
        worst = _worst(*min(low, key=lambda row: row[0])[1:])
        yield Obstacle.of("age", tuple(dict.fromkeys(row[2] for row in low)), screen=SCREEN, worst=worst)


def _of_alternatives(review: Review) -> Iterator[Obstacle]:
    if offers := review.history.alternatives:
        confirmed = sum(offer.confirmed for offer in offers)
        shown = Finding("gain.confirmed" if confirmed else "gain.unconfirmed", count=confirmed)
        kinds = tuple(dict.fromkeys(offer.kind for offer in offers))
        yield Obstacle.of("alternative", kinds, count=len(offers), shown=shown)


def _of_validation(validation: Validation) -> Iterator[Obstacle]:
    printed = {kind: validation.models[kind] for kind in validation.grades}
    if kinds := _those(printed, lambda model: not model.cv.auc_interval[0] > 0.5):
        yield Obstacle.of("no_signal", kinds, blocks=True)
    if kinds := _those(validation.grades, lambda tests: any(test.understated for test in tests)):
        yield Obstacle.of("understated", kinds)
    for notice in validation.notices:
        if notice.code == "holdout.lower":
            yield Obstacle.of("later_loans", ("card",), **notice.details)
