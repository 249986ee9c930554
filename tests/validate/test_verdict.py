from types import SimpleNamespace

from scorecard.validate.verdict import holdout_notices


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
