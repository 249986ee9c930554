"""The answers for a committee: what simplicity costs, and which of the two models to use.

They rest on cross-validation, where every model learns from the same rows and far more loans are scored than the
holdout has.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

from scorecard.validate.figures import Figures, Lead
from scorecard.words.findings import Finding

MATERIAL = 0.01
"""A lead in AUC under this is not worth adding up points for."""


def _interval(lead: Lead, sign: int = 1) -> Finding:
    low, high = sorted(round(sign * end, 3) + 0.0 for end in lead.interval)
    return Finding("interval", low=low, high=high)


def headline(card: Figures, tree: Figures, rivals: Mapping[str | Finding, Figures], lines: int, rules: int) -> Finding:
    """`rivals` are the baselines, by the name to call them."""
    if math.isnan(card.auc):
        return Finding("simplicity.too_few")
    our_card = Finding("our.card" if lines else "our.empty_card", lines=lines)
    scores = Finding("simplicity.scores", count=rules, card=our_card, card_auc=card.auc, tree_auc=tree.auc)
    if all(figures.auc_interval[0] <= 0.5 for figures in (card, tree, *rivals.values())):
        return Finding("simplicity.chance", scores=scores)
    if not rivals:
        return Finding("simplicity.no_baseline", scores=scores)
    name, best = max(rivals.items(), key=lambda rival: rival[1].auc)
    for_card, for_tree = (
        Finding(code if cost >= 0.0005 else "cost.nothing", cost=cost)
        for code, cost in (
            ("cost.real" if best.lead.interval[0] > 0 else "cost.chance", best.lead.auc),
            ("cost.plain", best.auc - tree.auc),
        )
    )
    rival = {"name": name, "auc": best.auc, "interval": _interval(best.lead)}
    return Finding("simplicity.costs", card=for_card, tree=for_tree, scores=scores, **rival)


def holdout_notices(cv: Figures, holdout: Figures, out_of_time: bool) -> tuple[Finding, ...]:
    """The headline rests on the folds, so later loans that contradict them must be heard too.

    A random holdout can differ from the folds by chance alone.
    """
    chance = math.hypot(cv.auc - cv.auc_interval[0], holdout.auc_interval[1] - holdout.auc)
    return (Finding("holdout.lower", holdout=holdout.auc, cv=cv.auc),) * (out_of_time and cv.auc - holdout.auc > chance)


def after_overrules(edited: dict[str, Figures]) -> Iterator[Finding]:
    """What to add to the headline, given the holdout figures of each overruled model by its kind."""
    if edited:
        yield Finding("overruled")
    if scores := [Finding(f"overruled.{kind}", auc=own.auc) for kind, own in edited.items() if not math.isnan(own.auc)]:
        yield Finding("overruled.holdout", scores=scores)


def recommend(tree: Figures, lines: int, rules: int) -> tuple[Literal["card", "tree"], Finding]:
    behind, interval = -tree.lead.auc, _interval(tree.lead, -1)
    if math.isnan(behind):
        return "tree", Finding("use.too_few")
    if rules == 1 and not lines:
        return "tree", Finding("use.neither")
    if lines and (behind >= MATERIAL or rules == 1):
        return "card", Finding(
            "use.card" if tree.lead.interval[1] < 0 else "use.card_by_chance", lead=behind, interval=interval
        )
    return "tree", Finding("use.tree_within" if behind > 0 else "use.tree", material=MATERIAL, interval=interval)
