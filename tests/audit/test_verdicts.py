from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from scorecard.audit import samples
from scorecard.audit.auditor import Auditor
from scorecard.audit.findings import deciding
from scorecard.audit.questions import Predicting, Revealing
from scorecard.words.findings import Finding
from tests.audit.books import book_of, loans, numeric, removal_of
from tests.support.books import make_book


def categorical(random, woman):
    return {"planted": np.where(random.random(len(woman)) < np.where(woman, 0.8, 0.2), "beauty", "motoring")}


def blankness(random, woman):
    blank = random.random(len(woman)) < np.where(woman, 0.7, 0.1)
    return {"planted": np.where(blank, np.nan, random.normal(size=len(woman)).round(2))}


def two_columns(random, woman):
    shared, apart = random.normal(0, 3, len(woman)), random.normal(0.8 * woman, 0.3)
    return {"planted": (shared + apart).round(2), "planted_too": (shared - apart).round(2)}


def verdicts(removal, kind="card"):
    return removal.auditor.examine(removal.models[kind])["sex"].verdicts


@pytest.mark.parametrize("plant", [numeric, categorical, blankness])
def test_a_planted_proxy_is_removed_from_both_models_and_the_honest_input_stays(plant):
    removal, _ = removal_of(book_of(loans(10_000, plant=plant)))
    assert removal.excluded == {"planted": Finding("excluded.proxy", protected="sex")}
    assert "planted" in [input.name for input in removal.first["card"].inputs]
    assert all(input.name != "planted" for model in removal.models.values() for input in model.inputs)
    assert verdicts(removal) == {"income": "review", "debt": "clear"}


def test_two_columns_that_reveal_sex_only_together_are_a_proxy():
    forced = {"planted": {"use": "card", "risk": "rises"}, "planted_too": {"use": "card", "risk": "falls"}}
    removal, _ = removal_of(book_of(loans(5000, plant=two_columns, sex_effect=1.3)), columns=forced)
    assert set(removal.excluded) == {"planted", "planted_too"}
    assert {proxy.finding.term.kind for proxy in removal.proxies} == {"pair"}


def test_a_blank_is_a_proxy_even_where_the_values_are_honest():
    frame = loans(15_000)
    blank = np.random.default_rng(1).random(len(frame)) < np.where(frame.sex == "female", 0.45, 0.03)
    removal, _ = removal_of(book_of(frame.assign(debt=frame.debt.mask(blank))))
    (proxy,) = removal.proxies
    assert (proxy.column, proxy.finding.term.kind) == ("debt", "blank")


def test_removal_repeats_when_the_next_fit_turns_to_another_column():
    def twins(random, woman):
        first = random.normal(2.5 * woman)
        return {"planted": first.round(2), "twin": random.normal(first, 1.2).round(2)}

    removal, _ = removal_of(book_of(loans(10_000, plant=twins)), max_lines=12, max_rules=4)
    assert [(proxy.column, proxy.fit) for proxy in removal.proxies] == [("planted", 1), ("twin", 2)]


def test_an_allowed_proxy_stays_and_is_still_called_one():
    removal, _ = removal_of(book_of(loans(8000, plant=numeric)), allow="Planted")
    assert not removal.excluded
    assert verdicts(removal)["planted"] == "proxy"


@pytest.mark.parametrize(("rows", "seed"), [(rows, seed) for rows in (300, 2000) for seed in range(4)])
def test_an_honest_input_is_no_proxy_at_any_size(rows, seed):
    assert not removal_of(book_of(loans(rows, seed, sex_effect=0.5)))[0].proxies


@pytest.mark.parametrize("rows", [50, 150, 500])
def test_too_few_rows_never_clear_a_strong_input_and_say_how_many_would(rows):
    removal, settings = removal_of(book_of(loans(2000)))
    auditor = Auditor(book_of(loans(rows, seed=3)), settings, fitted=False)
    found = auditor.examine(removal.models["card"])["sex"]
    assert set(found.verdicts) == {"income", "debt"}
    assert "clear" not in found.verdicts.values()
    needed = [f.rows_needed for f in found.findings if f.verdict == "inconclusive"] or [found.rows_needed]
    assert min(needed) > rows


def test_the_rows_asked_for_do_settle_a_neutral_input():
    small, _ = removal_of(book_of(loans(600)))
    findings = small.auditor.examine(small.models["card"])["sex"].findings
    (needed,) = [f.rows_needed for f in findings if f.term.columns == ("debt",)]
    assert verdicts(removal_of(book_of(loans(needed, seed=1)))[0])["debt"] == "clear"


def test_a_few_heavy_weights_count_as_few_rows():
    frame = loans(10_000)
    weights = np.where(np.arange(len(frame)) < 300, 1000.0, 1.0)
    assert verdicts(removal_of(book_of(frame, weights=weights))[0])["debt"] == "inconclusive"


def test_a_proxy_is_found_for_ordered_grades():
    frame = loans(8000, plant=numeric)
    noise = np.random.default_rng(9).logistic(size=len(frame))
    levels = np.digitize(frame.income - frame.debt - (frame.sex == "female") + noise, [-2, 0])
    book = make_book(frame[["income", "debt", "planted"]], levels, order=list("CBA"), protected={"sex": frame.sex})
    assert list(removal_of(book)[0].excluded) == ["planted"]


def test_a_sample_keeps_a_small_group_whole_and_weighs_back_to_the_book():
    frame = loans(20_000).assign(sex=np.where(np.arange(20_000) < 500, "female", "male"))
    sampled = samples.sampled(book_of(frame), 2000, seed=0)
    assert sampled.members("sex")["female"].sum() == 500
    assert len(sampled) < 2700
    assert sampled.weights.sum() == pytest.approx(20_000, rel=0.06)


def test_revealing_agrees_with_the_auc_of_the_column_and_does_not_flatter_many_categories():
    frame = loans(6000, plant=numeric).assign(branch=np.random.default_rng(2).integers(900, size=6000).astype(str))
    woman = (frame.sex == "female").to_numpy()
    revealing = Revealing(book_of(frame), woman, ~woman, seed=0)
    assert revealing.columns("planted") == pytest.approx(roc_auc_score(woman, frame.planted), abs=0.01)
    assert revealing.columns("branch") == pytest.approx(0.5, abs=0.025)
    assert revealing.together(["planted", "income", "branch"]) > revealing.columns("planted") + 0.005


def test_the_effect_left_agrees_with_two_full_logistic_regressions():
    frame = loans(20_000, plant=numeric, sex_effect=0.6)
    woman, terms = (frame.sex == "female").to_numpy(), frame[["income", "debt", "planted"]].to_numpy() * [1, -1, -1]
    plain, held = (LogisticRegression(C=1e6).fit(x, 1 - frame.bad) for x in (terms, np.c_[terms, woman]))
    book = book_of(frame)
    effects = Predicting(book, plain.decision_function(terms), woman, ~woman).effects(terms, [0, 0, 0])
    assert [e.left.value for e in effects] == pytest.approx(held.coef_[0, :3] / plain.coef_[0], abs=0.03)


def test_a_knock_out_on_a_column_that_the_score_ignores_is_tested_too():
    random = np.random.default_rng(0)
    woman = random.random(6000) < 0.5
    frame = pd.DataFrame({"debt": random.normal(size=6000).round(1)})
    frame["part_time"] = 1 * (random.random(6000) < np.where(woman, 0.5, 0.05))
    good = random.random(6000) < expit(1.5 - frame.debt - frame.part_time)
    book = make_book(frame, good, protected={"sex": np.where(woman, "f", "m")}).without(["part_time"])
    removal, _ = removal_of(
        book, knock_outs=[{"when": "part_time >= 1", "reason": "Part-time work"}], approval_rate=0.5
    )
    assert verdicts(removal)["part_time"] == "review"


def test_what_may_be_a_proxy_is_not_hidden_by_another_models_review():
    removal, _ = removal_of(book_of(loans(3000)))
    honest = deciding([], removal.auditor.examine(removal.models["card"])["sex"].findings)["income"]
    unsure = replace(honest, verdict="inconclusive")
    suspect = replace(unsure, suspect=True)
    assert deciding(["income", "debt"], [unsure, honest]) == {"income": honest, "debt": None}
    assert deciding(["income"], [honest, suspect]) == {"income": suspect}


@pytest.mark.parametrize("seed", range(3))
def test_an_honest_input_is_not_blamed_for_those_that_a_short_tree_leaves_out(seed):
    """Sex has no effect. Within a tree that asks about one input, it would stand in for all the others."""
    random = np.random.default_rng(seed)
    woman = random.random(12_000) < 0.5
    frame = pd.DataFrame(random.normal(-1.2 * woman[:, None], size=(len(woman), 6)).round(2)).add_prefix("means_")
    bad = random.random(len(woman)) < expit(-2.5 - 0.4 * frame.sum(axis=1))
    removal, _ = removal_of(book_of(frame.assign(sex=np.where(woman, "female", "male"), bad=1 * bad)), max_rules=2)
    assert removal.proxies == ()
    found = removal.auditor.examine(removal.models["tree"])["sex"].findings
    assert [f.left.value for f in found if f.term.kind == "input"] == [pytest.approx(1, abs=0.3)]


def test_the_chance_in_many_categories_does_not_pass_for_an_effect_of_their_own():
    def shops(random, woman):
        lean = expit(np.linspace(-2, 2, 14))
        picks = [random.choice(14, len(woman), p=p / p.sum()) for p in (lean, 1 - lean)]
        return {"planted": np.char.add("shop ", np.where(woman, *picks).astype(str))}

    shares = []
    for seed in range(12):
        removal, _ = removal_of(book_of(loans(4000, seed, shops)))
        found = removal.auditor.examine(removal.first["card"])["sex"].findings
        shares += [f.left.value for f in found if f.term.columns == ("planted",) and f.left]
    assert np.median(shares) == pytest.approx(0, abs=0.15)


def test_a_proxy_of_twenty_levels_is_found_with_few_bad_loans():
    random = np.random.default_rng(2)
    trade = random.integers(20, size=16_000)
    frame = loans(16_000).assign(planted=np.array(list("ABCDEFGHIJKLMNOPQRST"))[trade])
    woman = random.random(16_000) < 0.1 + 0.8 * trade / 19
    bad = random.random(16_000) < 0.03 * np.exp(0.7 * frame.debt + 0.9 * (woman - 0.5)).clip(0, 20)
    removal, _ = removal_of(book_of(frame.assign(sex=np.where(woman, "female", "male"), bad=bad.astype(int))))
    assert set(removal.excluded) == {"planted"}
