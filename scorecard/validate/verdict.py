"""The sentences that answer a committee: what simplicity costs, and which of the two models to use.

They rest on cross-validation, where every model learns from the same rows and far more loans are scored than the
holdout has.
"""

import math
from typing import Literal

from scorecard.validate.figures import Figures, Lead

MATERIAL = 0.01
"""A lead in AUC under this is not worth adding up points for."""


def _interval(lead: Lead, sign: int = 1) -> str:
    low, high = sorted(round(sign * end, 3) + 0.0 for end in lead.interval)
    return f"95% interval of {low:.3f} to {high:.3f}".replace("-", "−")


def headline(card: Figures, tree: Figures, rivals: dict[str, Figures], lines: int, rules: int) -> str:
    """`rivals` are the baselines, by the name to call them."""
    our_card = f"the {lines}-line card" if lines else "the empty card"
    our_tree = f"the {rules} rules" if rules > 1 else "the single rule"
    if math.isnan(card.auc):
        return "There are too few loans of each outcome to say what simplicity costs: no fold holds two outcomes."
    scores = f"{our_card} reaches an AUC of {card.auc:.3f} and {our_tree} {tree.auc:.3f}"
    if all(figures.auc_interval[0] <= 0.5 for figures in (card, tree, *rivals.values())):
        return f"No model ranks clearly better than chance, which gives 0.5. In cross-validation {scores}."
    if not rivals:
        return f"No baseline was run, so what simplicity costs was not measured. In cross-validation {scores}."
    name, best = max(rivals.items(), key=lambda rival: rival[1].auc)
    for_card, for_tree = (
        f"{cost:.3f}" if cost >= 0.0005 else "nothing" for cost in (best.lead.auc, best.auc - tree.auc)
    )
    if for_card != "nothing":
        for_card += " of AUC" if best.lead.interval[0] > 0 else " of AUC, which may be chance,"
    return (
        f"Simplicity costs the card {for_card} and the rulebook {for_tree}. "
        f"In cross-validation {scores}, against {best.auc:.3f} for the best baseline, {name}, "
        f"whose lead over the card has a {_interval(best.lead)}."
    )


def holdout_notices(cv: Figures, holdout: Figures, out_of_time: bool) -> tuple[str, ...]:
    """The headline rests on the folds, so later loans that contradict them must be heard too.

    A random holdout can differ from the folds by chance alone.
    """
    chance = math.hypot(cv.auc - cv.auc_interval[0], holdout.auc_interval[1] - holdout.auc)
    if not (out_of_time and cv.auc - holdout.auc > chance):
        return ()
    return (
        f"The card's AUC on the latest loans, {holdout.auc:.3f}, is further under its cross-validated {cv.auc:.3f} "
        "than chance usually gives. Those loans may behave differently, so plan on the lower figure.",
    )


def after_overrules(edited: dict[str, Figures]) -> str:
    """What to add to the headline, given the holdout figures of each overruled model by its label."""
    scores = [
        f"the edited {label.lower()} has {own.auc:.3f}" for label, own in edited.items() if not math.isnan(own.auc)
    ]
    holdout = f" For AUC on the holdout, {' and '.join(scores)}." if scores else ""
    return f" Those figures are from before the overrules.{holdout}" if edited else ""


def recommend(tree: Figures, lines: int, rules: int) -> tuple[Literal["card", "tree"], str]:
    behind, interval = -tree.lead.auc, _interval(tree.lead, -1)
    if math.isnan(behind):
        return "tree", "Start from the rulebook, which is easier to apply: the loans are too few to compare the two."
    if rules == 1 and not lines:
        return "tree", "Use neither yet: no input tells the loans apart, so both treat every applicant alike."
    if lines and (behind >= MATERIAL or rules == 1):
        doubt = "" if tree.lead.interval[1] < 0 else " That lead may be chance."
        return "card", f"Use the points card: it leads the rulebook by {behind:.3f} of AUC, with a {interval}.{doubt}"
    standing = (
        f"is within {MATERIAL} of the card's AUC" if behind > 0 else "ranks the loans at least as well as the card"
    )
    doubt = f" The card's lead has a {interval}." if behind > 0 else ""
    return "tree", f"Use the rulebook: it needs no adding up, and {standing}.{doubt}"
