"""Rejected applicants, from the fit to the strategy table. Risk rises with debt, and high debts were turned down."""

import tomllib
from dataclasses import replace as changed
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from scorecard.learn.fit import fit_both
from scorecard.pipeline import with_policy
from scorecard.policy.inference import for_all_applicants
from scorecard.policy.strategy import strategy
from scorecard.report.render import _environment
from scorecard.settings.load import load_settings
from tests.support.books import make_book

KINDS = ["card", "tree"]


def applicants(seed, rows=3000):
    """Every bankrupt and every debt of 70 or more was turned down, and others by judgement."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"debt": random.integers(0, 80, rows), "savings": random.integers(0, 50, rows) * 100})
    frame["bankrupt"] = (random.random(rows) < 0.04).astype(int)
    frame.loc[:29, "debt"] = 4000
    good = random.random(rows) > expit(-2.5 + 0.04 * frame["debt"] - frame["savings"] / 4000)
    rejected = (
        (frame["debt"] >= 70) | (frame["bankrupt"] == 1) | (random.random(rows) < frame["debt"] / 150)
    ).to_numpy()
    book = make_book(frame, np.where(rejected, -1, good), protected={"sex": random.choice(["f", "m"], rows)})
    return changed(book, rejected=rejected)


TRAIN, HOLDOUT = applicants(0), applicants(1)


@cache
def scorers():
    return dict(zip(KINDS, fit_both(TRAIN.booked.without(["bankrupt"]), load_settings()), strict=True))


def built(kind, **options):
    return with_policy(scorers()[kind], TRAIN, load_settings(**options))


def approved(model, book):
    return (model.score(book.frame)["decision"] == "approve").to_numpy()


@pytest.mark.parametrize("kind", KINDS)
def test_the_approval_rate_and_the_valid_ranges_are_those_of_all_applicants(kind):
    model = built(kind, approval_rate=0.7)
    assert model.policy.approval_rate == pytest.approx(approved(model, TRAIN).mean(), abs=1e-6)
    assert model.policy.approval_rate == pytest.approx(0.7, abs=0.05 if kind == "card" else 0.1)
    assert scorers()[kind].input("debt").valid[1] < 4000 <= model.input("debt").valid[1]


@pytest.mark.parametrize("kind", KINDS)
def test_swap_sets_and_the_strategy_keep_facts_apart_from_estimates(kind):
    model = built(kind, approval_rate=0.6)
    table, now, rejected = strategy(model, HOLDOUT, load_settings(), TRAIN), approved(model, HOLDOUT), HOLDOUT.rejected
    risks, sets = model.score(HOLDOUT.frame)["probability_bad"], table.past.sets
    assert [each.rows for each in sets.values()] == [(b & a).sum() for a in (now, ~now) for b in (~rejected, rejected)]
    assert sets["swapped_out"].bad.value == pytest.approx(HOLDOUT.bad[~rejected & ~now].mean())
    assert sets["swapped_in"].bad is None and table.estimated
    chosen = table.chosen
    assert [chosen.approval_rate, chosen.bad_rate, chosen.booked_bad_rate, chosen.rejected_share] == pytest.approx(
        [now.mean(), risks[now].mean(), HOLDOUT.bad[now & ~rejected].mean(), rejected[now].mean()]
    )


def test_values_that_were_always_turned_down_are_named_even_if_the_model_cannot_see_them():
    model = built("card", approval_rate=0.6)
    past, bankrupt = strategy(model, HOLDOUT, load_settings(), TRAIN).past, (TRAIN.frame["bankrupt"] == 1).to_numpy()
    assert [(gap.values, gap.rows, gap.booked) for gap in past.gaps] == [
        ("Bankrupt is 1 or more", bankrupt.sum(), 0),
        ("Debt is 70 or more", (TRAIN.frame["debt"] >= 70).sum(), 0),
    ]
    assert past.gaps[0].approval_rate == pytest.approx(approved(model, TRAIN)[bankrupt].mean())
    assert "Bankrupt is 1 or more" in str(past.notices[0])
    outs = [{"when": "bankrupt >= 1", "reason": "A bankruptcy"}]
    assert not strategy(built("card", approval_rate=0.5, knock_outs=outs), TRAIN, load_settings()).past.notices


@pytest.mark.parametrize("kind", KINDS)
def test_inference_moves_the_risk_by_the_assumed_odds_and_leaves_lines_and_counts(kind):
    plain = for_all_applicants(scorers()[kind], TRAIN, load_settings())
    fuzzy = for_all_applicants(scorers()[kind], TRAIN, load_settings(reject_inference="fuzzy", reject_odds=3))
    before, after = (each.probability_bad(each.results(TRAIN.frame)) for each in (plain, fuzzy))
    assumed = np.where(TRAIN.rejected, 3 * before / (3 * before + 1 - before), TRAIN.bad)
    assert after.mean() == pytest.approx(assumed.mean(), abs=0.005) and after.mean() > before.mean() + 0.05
    assert list(fuzzy.conditions()) == list(plain.conditions())
    parts = fuzzy.characteristics[0].lines if kind == "card" else [rule.leaf for rule in fuzzy.rules]
    assert np.sum([part.counts for part in parts], axis=0).tolist() == np.bincount(TRAIN.booked.levels).tolist()


def test_the_sensitivity_table_rises_with_the_assumption_and_reaches_the_page():
    options = {"approval_rate": 0.6, "reject_inference": "fuzzy", "reject_odds": 3}
    table = strategy(built("card", **options), HOLDOUT, load_settings(**options), TRAIN)
    plain, *assumed = table.past.sensitivity
    assert [row.reject_odds for row in assumed] == [1, 2, 3, 4, 8]
    assert plain.bad_rate == pytest.approx(assumed[0].bad_rate, abs=0.005)
    assert (np.diff([row.bad_rate for row in assumed]) > 0).all()
    assert [(row.reject_odds, row.changed) for row in assumed if row.in_use] == [(3, 0)]
    section = _environment("en", None).get_template("rejects.html").module.past_decisions({"card": table})
    assert "3 times worse (in use)" in section and "not known" in section


@pytest.mark.parametrize("kind", KINDS)
def test_each_row_of_the_strategy_is_rebuilt_by_its_setting(kind):
    table = strategy(built(kind), HOLDOUT, load_settings(), TRAIN)
    for option in (*table.options[:: 8 if kind == "card" else 1], table.chosen):
        rebuilt = built(kind, **tomllib.loads(option.setting))
        assert approved(rebuilt, HOLDOUT).mean() == pytest.approx(option.approval_rate)
