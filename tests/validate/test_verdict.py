import re
from types import SimpleNamespace

import pytest

from scorecard.validate.figures import Lead
from scorecard.validate.verdict import dissent, holdout_notices, recommend


def figures(auc, margin):
    return SimpleNamespace(auc=auc, auc_interval=(auc - margin, auc + margin))


def test_a_holdout_is_named_only_when_it_falls_short_of_the_folds_beyond_chance():
    assert "0.640, is further under its cross-validated 0.700" in str(
        holdout_notices(figures(0.7, 0.03), figures(0.64, 0.04), True)[0]
    )
    assert holdout_notices(figures(0.7, 0.03), figures(0.66, 0.04), True) == ()
    assert holdout_notices(figures(0.7, 0.03), figures(0.8, 0.04), True) == ()
    assert holdout_notices(figures(0.7, 0.03), figures(float("nan"), 0), True) == ()
    assert holdout_notices(figures(0.7, 0.03), figures(0.64, 0.04), False) == ()


def rulebook(auc, card, margin, bad=50):
    lead = Lead(auc - card, (auc - card - margin, auc - card + margin))
    return SimpleNamespace(auc=auc, lead=lead, bad_loans=bad, classes=[SimpleNamespace(rows=200)])


@pytest.mark.parametrize(("tree", "card", "kind"), [(0.70, 0.75, "card"), (0.737, 0.739, "tree"), (0.75, 0.7, "tree")])
def test_the_recommendation_quotes_both_figures_that_it_rests_on(tree, card, kind):
    chosen, sentence = recommend(rulebook(tree, card, 0.02), 20, 6)
    assert chosen == kind
    assert (
        re.findall(r"0\.\d{3}", str(sentence)) == [f"{auc:.3f}" for auc in (card, tree)][:: 1 if kind == "card" else -1]
    )


def test_a_holdout_that_favours_the_other_model_is_told():
    assert "favours the points card, with an AUC of 0.702 against 0.635" in str(
        dissent("tree", rulebook(0.635, 0.702, 0.1))
    )
    assert dissent("tree", rulebook(0.635, 0.702, 0.1)).code == "dissent.chance"
    assert dissent("card", rulebook(0.75, 0.7, 0.02)).code == "dissent.real"
    assert dissent("card", rulebook(0.75, 0.7, 0.02, bad=1)).code == "dissent.chance"
    assert dissent("card", rulebook(0.635, 0.702, 0.1)) is None
    assert dissent("card", rulebook(float("nan"), 0.7, 0)) is None
