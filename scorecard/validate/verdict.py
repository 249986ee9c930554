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
FEWEST_OUTCOMES = 20
"""With fewer bad or good loans than this, a held-out AUC is uncertain by more than about 0.1."""


def _interval(lead: Lead) -> Finding:
    low, high = (round(end, 3) + 0.0 for end in lead.interval)
    return Finding("interval", low=low, high=high)


def _printed_lead(auc: float, other: float) -> float:
    """The difference that a reader gets from the two AUCs as they are printed."""
    return round(round(auc, 3) - round(other, 3), 3)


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
        Finding(code if cost > 0 else "cost.nothing", cost=cost)
        for code, cost in (
            ("cost.real" if round(best.lead.interval[0], 3) > 0 else "cost.chance", _printed_lead(best.auc, card.auc)),
            ("cost.real", _printed_lead(best.auc, tree.auc)),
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
    aucs = {kind: figures.auc for kind, figures in edited.items() if not math.isnan(figures.auc)}
    if scores := [Finding(f"overruled.{kind}", auc=auc) for kind, auc in aucs.items()]:
        yield Finding("overruled.holdout", scores=scores)


def recommend(tree: Figures, lines: int, rules: int) -> tuple[Literal["card", "tree"], Finding]:
    """From the rulebook's cross-validated figures, which the sentence quotes."""
    behind = -tree.lead.auc
    aucs = {"card": tree.auc + behind, "tree": tree.auc}
    if math.isnan(behind):
        return "tree", Finding("use.too_few")
    if not lines:
        return "tree", Finding("use.neither" if rules == 1 else "use.tree_alone", **aucs)
    if rules == 1:
        return "card", Finding("use.card_alone", **aucs)
    if _printed_lead(aucs["card"], aucs["tree"]) >= MATERIAL:
        return "card", Finding("use.card" if tree.lead.interval[1] < 0 else "use.card_by_chance", **aucs)
    return "tree", Finding("use.tree", material=MATERIAL, **aucs)


def dissent(recommended: str, tree: Figures) -> Finding | None:
    """From the rulebook's holdout figures: what to add if they favour the model that was not recommended."""
    other, sign = ("tree", 1) if recommended == "card" else ("card", -1)
    if not sign * tree.lead.auc >= MATERIAL:
        return None
    low, high = sorted((tree.auc, tree.auc - tree.lead.auc))
    real = all(sign * end > 0 for end in tree.lead.interval) and not scarce_outcome(tree)
    return Finding("dissent.real" if real else "dissent.chance", other=Finding(f"the.{other}"), low=low, high=high)


def scarce_outcome(holdout: Figures, fewest: int = FEWEST_OUTCOMES) -> Finding | None:
    """How few bad or good loans there are, if there are too few."""
    count, outcome = min((holdout.bad_loans, "bad"), (sum(c.rows for c in holdout.classes) - holdout.bad_loans, "good"))
    return Finding(f"scarce.{outcome}" if count else f"scarce.no_{outcome}", count=count) if count < fewest else None
