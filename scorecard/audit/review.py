"""The compliance review of a build: verdicts from training rows, disparity from the holdout."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scorecard.audit.assess import Tested, assess
from scorecard.audit.attribution import Predictor
from scorecard.audit.cohort import Cohort
from scorecard.audit.explanation import BlackBox, black_box
from scorecard.audit.headline import headline
from scorecard.audit.profile import profile
from scorecard.audit.record import Alternative, Review
from scorecard.audit.removal import Bench, Removal
from scorecard.audit.search import Search, search
from scorecard.learn.inputs import describe
from scorecard.model.model import Model
from scorecard.progress import Progress, silent
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue, approvals
from scorecard.table.book import Book
from scorecard.table.guard import guard
from scorecard.table.screen import Screening
from scorecard.table.split import Split

BLACK_BOXES = ("knn", "nn")


def review(
    split: Split,
    models: Mapping[str, Model],
    removal: Removal,
    screening: Screening,
    predictors: Mapping[str, Predictor],
    settings: Settings,
    progress: Progress = silent,
    refitted: tuple[Book, Mapping[str, Model]] | None = None,
) -> Review:
    """With `refitted`, the models that are printed are the ones reviewed, and their verdicts rest on all rows."""
    progress("Auditing the models")
    bench, holdout = removal.bench, Cohort.of(split.holdout, settings)
    final = refitted[1] if refitted else models
    final_bench = Bench(Cohort.of(refitted[0], settings), settings, fitted=True) if refitted else bench
    tested = {kind: Tested.of(model, holdout, final_bench) for kind, model in final.items()}
    found = assess(tested, holdout, final_bench, settings)
    columns = [*removal.excluded, *removal.book.inputs]
    no_rows = removal.book.take(np.arange(0))
    labels = {name: describe(no_rows, name, settings).label for name in columns} | found.labels
    found = replace(
        found,
        labels=labels,
        scope=replace(found.scope, refitted=bool(refitted)),
        guarded=dict(screening.guarded),
        allowed=dict(screening.allowed),
        ages=removal.book.ages,
    )
    if not holdout.groups:
        return found

    proxies = tuple(dict.fromkeys([*(proxy.column for proxy in removal.proxies), *found.proxies]))
    first = {
        kind: Tested.of(m, holdout, bench, examples=False) for kind, m in removal.first.items() if removal.excluded
    }
    fewest = settings.audit.smallest_cell
    found = replace(
        found,
        headline=headline(found.audit, removal.proxies, screening.guarded),
        proxies=proxies,
        evidence=removal.proxies,
        first_fit=assess(first, holdout, bench, settings) if first else None,
        profiles={name: profile(bench.whole, bench.examiner, name, labels, fewest) for name in holdout.groups},
    )
    black_boxes = {name: _black_boxes(found, name, holdout, predictors, columns, settings) for name in holdout.groups}
    progress("Searching for alternatives")
    allowed = removal.book.without(set(removal.book.inputs) - set(screening.allowed))
    log, kept = search(removal.book, models, bench, (*proxies, *guard(allowed, settings)), settings)
    alternatives = tuple(
        _confirm(file, model, models[model.kind], log, holdout, bench, settings) for file, model in kept.items()
    )
    return replace(found, black_boxes=black_boxes, search=log, alternatives=alternatives, alternative_models=kept)


def _black_boxes(
    found: Review,
    protected: str,
    holdout: Cohort,
    predictors: Mapping[str, Predictor],
    columns: list[str],
    settings: Settings,
) -> dict[str, BlackBox]:
    """Split among the proxies first, then the inputs that matter most to the card's gap, then the most revealing."""
    card = found.audit[protected]["card"]
    if not (columns and card.disparity.worst and card.disparity.reference):
        return {}
    gaps = {name: abs(feature.shap_gap or 0) for name, feature in card.features.items()}
    revealing = [column.column for column in found.profiles[protected].columns if column.column in columns]
    ranked = sorted(revealing, key=lambda name: (name not in found.proxies, name != revealing[0], -gaps.get(name, 0)))
    members = holdout.members(protected)
    sides = {name: members[name] for name in (card.disparity.worst.group, card.disparity.reference)}
    return {
        name: black_box(predictors[name], holdout, sides, ranked, settings.seed)
        for name in BLACK_BOXES
        if name in predictors
    }


def _confirm(
    file: str, model: Model, main: Model, log: Search, holdout: Cohort, bench: Bench, settings: Settings
) -> Alternative:
    """The one look that the holdout gets. It labels an alternative, and neither chooses nor drops it."""
    own = assess({model.kind: Tested.of(model, holdout, bench)}, holdout, bench, settings)
    compared = holdout.groups[log.protected].set_categories(list(log.groups))
    queues = (Queue(m.scorer.merit(m.scorer.results(holdout.frame)), holdout.weights) for m in (main, model))
    before, after = (
        approvals(compared, q.approved(main.policy.approval_rate), holdout.weights, 1).ratio or 0.0 for q in queues
    )
    subject, ratio = own.models[model.kind], own.audit[log.protected][model.kind].approval_ratio
    auc = subject.auc.value if subject.auc else None
    return Alternative(file, auc, ratio, model.kind, subject.approval_rate, (before, after), after > before, own)
