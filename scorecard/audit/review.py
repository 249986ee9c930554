"""The compliance review of a build: verdicts from training rows, disparity from the holdout."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scorecard.audit.assess import Tested, assess
from scorecard.audit.attribution import Predictor
from scorecard.audit.auditor import Auditor
from scorecard.audit.explanation import BlackBox, black_box
from scorecard.audit.record import Alternative, History, ModelAudit, Review
from scorecard.audit.removal import Removal
from scorecard.audit.search import Search, search
from scorecard.intake.book import Book
from scorecard.learn.inputs import describe
from scorecard.model.model import Model
from scorecard.screen.guard import guard
from scorecard.screen.screen import Screening
from scorecard.stats.approvals import SIZEABLE, Queue, approvals, ratio_gain
from scorecard.stats.membership import near_certain, only


@dataclass(frozen=True)
class Printed:
    """The models that a build prints, and the auditor of the rows that they were fitted to."""

    models: Mapping[str, Model]
    auditor: Auditor


def find_alternatives(
    removal: Removal, models: Mapping[str, Model], screening: Screening
) -> tuple[Search | None, dict[str, Model]]:
    """The search's log, and the models that it kept under their file names."""
    train, auditor = removal.book, removal.auditor
    if not train.audited:
        return None, {}
    allowed = train.without(set(train.inputs) - set(screening.allowed))
    proxies = [*(proxy.column for proxy in removal.proxies), *(n for m in models.values() for n in auditor.proxies(m))]
    return search(train, models, auditor, (*proxies, *guard(allowed, auditor.settings)), auditor.settings)


def review(
    printed: Printed,
    holdout: Book,
    removal: Removal,
    screening: Screening,
    predictors: Mapping[str, Predictor],
    log: Search | None = None,
    alternatives: Mapping[str, tuple[Model, Model]] | None = None,
) -> Review:
    """`alternatives` holds each kept model, with the main model that it is an alternative to."""
    auditor, columns = removal.auditor, [*removal.excluded, *removal.book.inputs]
    tested = {kind: Tested.of(model, holdout, printed.auditor) for kind, model in printed.models.items()}
    first = {
        kind: Tested.of(m, holdout, auditor, examples=False) for kind, m in removal.first.items() if removal.excluded
    }
    proxies = {proxy.column for proxy in removal.proxies}
    history = History(
        guarded=screening.guarded,
        allowed=screening.allowed,
        ages=removal.book.ages,
        evidence=removal.proxies,
        first_fit=assess(first, holdout, auditor) if first else None,
        black_boxes={
            name: _black_boxes(
                audit, name, holdout, predictors, _by_interest(audit, name, columns, proxies, auditor), auditor
            )
            for name, audit in tested["card"].audits.items()
        },
        search=log,
        alternatives=tuple(
            _confirm(file, *pair, log, holdout, auditor) for file, pair in (alternatives or {}).items() if log
        ),
        refitted=printed.auditor is not auditor,
    )
    no_rows = removal.book.take(np.arange(0))
    labels = {name: describe(no_rows, name, auditor.settings).label for name in columns}
    return assess(tested, holdout, printed.auditor, labels, history)


def _by_interest(
    card: ModelAudit, protected: str, columns: list[str], proxies: set[str], auditor: Auditor
) -> list[str]:
    """The proxies, then the most revealing column, then those that matter most to the card's gap."""
    gaps = {name: abs(feature.shap_gap or 0) for name, feature in card.features.items()}
    revealing = sorted(columns, key=lambda name: -(auditor.examiner.reveals(name, protected) or 0))
    return sorted(revealing, key=lambda name: (name not in proxies, name != revealing[0], -gaps.get(name, 0)))


def _black_boxes(
    card: ModelAudit,
    protected: str,
    holdout: Book,
    predictors: Mapping[str, Predictor],
    columns: list[str],
    auditor: Auditor,
) -> dict[str, BlackBox]:
    if not (columns and card.disparity.worst and card.disparity.reference):
        return {}
    certain = near_certain(holdout.audited[protected])
    sides = {name: np.asarray(certain == name) for name in (card.disparity.worst.group, card.disparity.reference)}
    if protected in holdout.estimated and min(rows.sum() for rows in sides.values()) < SIZEABLE:
        return {}
    return {
        name: black_box(predict, holdout, sides, columns, auditor.settings.seed) for name, predict in predictors.items()
    }


def _confirm(file: str, model: Model, main: Model, log: Search, holdout: Book, auditor: Auditor) -> Alternative:
    """The one look that the holdout gets. It labels an alternative, and neither chooses nor drops it."""
    assessed = assess({model.kind: Tested.of(model, holdout, auditor)}, holdout, auditor)
    compared = only(holdout.audited[log.protected], log.groups)
    queues = (Queue(m.scorer.merit(m.scorer.results(holdout.frame)), holdout.weights) for m in (main, model))
    matched = [queue.approved(main.policy.approval_rate) for queue in queues]
    before, after, printed, offered = (
        approvals(compared, approved, holdout.weights, 1).ratio or 0.0
        for approved in (*matched, *(each.decide(holdout.frame).approved.astype(float) for each in (main, model)))
    )
    gain = ratio_gain(compared, matched[0], matched[1], holdout.weights)
    confirmed = gain is not None and gain.low > 0 and offered > printed
    subject, ratio = assessed.models[model.kind], assessed.audit[log.protected][model.kind].approval_ratio
    auc = subject.auc.value if subject.auc else None
    return Alternative(file, auc, ratio, model.kind, subject.approval_rate, (before, after), gain, confirmed, assessed)
