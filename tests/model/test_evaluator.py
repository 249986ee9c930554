import math

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard import InputError
from scorecard.model.card import Scale
from scorecard.model.condition import Condition, Range
from scorecard.model.model import CardModel
from scorecard.model.policy import KnockOut
from tests.policy.cases import CARD, HOME, INCOME, small_model
from tests.support.random_models import random_applicants, random_model
from tests.support.random_policy import with_policy

MODELS = [(seed, kind) for seed in range(12) for kind in ("card", "tree")]


def unknown(input, value):
    """The flag for a value, or None, worked out one value at a time."""
    if pd.isna(value):
        return None if input.blank_seen else "blank"
    if input.kind == "category":
        return None if value.strip().lower() in map(str.lower, input.levels) else "unseen"
    if math.isinf(value):
        return "unreadable"
    for special in input.specials:
        if special.code == value:
            return None if special.seen else "special code"
    if not input.numbers_seen:
        return "unexpected amount"
    if input.valid and not input.valid[0] <= value <= input.valid[1]:
        return "out of range"
    return "not whole" if input.is_count and value % 1 else None


def meets(model, condition, row, knock_out=False):
    input, value = model.input(condition.column), row[condition.column]
    if unknown(input, value) and not knock_out:
        return condition.unknown
    if pd.isna(value):
        return condition.blank
    if input.kind == "category":
        return value.strip().lower() in map(str.lower, condition.levels)
    if value in [special.code for special in input.specials]:
        return value in condition.codes
    return (
        math.isfinite(value) and condition.range is not None and condition.range.start <= value < condition.range.stop
    )


def by_card(model, row):
    score, shortfalls = model.card.base, {"near_cutoff": [], "everyone": [], "best": []}
    for part, reason_baseline in zip(model.card.characteristics, model.reason_baselines, strict=True):
        [(line, text)] = [
            (x, t) for x, t in zip(part.lines, reason_baseline.wording, strict=True) if meets(model, x.when, row)
        ]
        score += line.points
        means = reason_baseline.near_cutoff, reason_baseline.everyone, max(x.points for x in part.lines)
        for mean, pairs in zip(means, shortfalls.values(), strict=True):
            if (short := round(mean - line.points, 6)) > 0:
                pairs.append((short, text))
    reserve = "best" if any(k.grades or k.scores for k in model.policy.knock_outs) else "near_cutoff"
    ranked = sorted(shortfalls[model.reason_method] or shortfalls[reserve], key=lambda pair: -pair[0])
    cutoffs = model.cutoffs
    decision = "approve" if score >= cutoffs.approve_from else "refer" if score >= cutoffs.refer_from else "decline"
    grade = next(g.name for g in model.policy.grades if g.from_score is None or score >= g.from_score)
    return score, 1 / (1 + 50 * 2 ** ((score - 600) / 20)), grade, decision, [text for _, text in ranked]


def by_tree(model, row):
    [rule] = [rule for rule in model.tree.rules if all(meets(model, c, row) for c in rule.conditions)]
    ruling = model.rulings[rule.number - 1]
    return rule.number, rule.leaf.shares[0], ruling.grade, ruling.decision, [reason.text for reason in ruling.reasons]


def by_hand(model, row):
    result, chance, grade, decision, reasons = (by_card if isinstance(model, CardModel) else by_tree)(model, row)
    flags = {input: flag for input in model.inputs if (flag := unknown(input, row[input.name]))}
    met = [k for k in model.policy.knock_outs if all(meets(model, c, row, True) for c in k.when)]
    met = [k for k in met if not k.grades or (grade in k.grades and not flags)]
    in_range = (
        (lambda k: k.scores.start <= result < k.scores.stop) if model.kind == "card" else lambda k: result in k.rules
    )
    met = [k for k in met if not k.scores or (in_range(k) and not flags)]
    final = max(["refer" if flags else decision, *(k.action for k in met)], key=["approve", "refer", "decline"].index)
    met = [k for k in met if k.action == final]
    if flags:
        reasons = [f"{input.label} is missing or not recognised" for input in flags if final == "refer"]
    elif decision == "approve" and not any(k.grades or k.scores for k in met):
        reasons = []
    decision, reasons = final, [k.reason for k in met] + reasons
    terms = {} if flags or final == "decline" else next(g.terms for g in model.policy.grades if g.name == grade)
    offers = [terms.get(term.name, "") for term in model.policy.terms]
    words = "; ".join(f"{input.name}: {flag}" for input, flag in flags.items())
    return [result, pytest.approx(chance, abs=1e-12), grade, decision, *[*reasons, "", "", "", ""][:4], words, *offers]


@pytest.mark.parametrize(("seed", "kind"), MODELS)
def test_agrees_with_a_row_by_row_reading_of_the_model(seed, kind):
    model = random_model(seed, kind, graded=seed % 5 == 0, awkward=seed % 7 == 3)
    model = with_policy(model, seed // 2) if seed % 12 > 5 or seed == 3 else model
    applicants = random_applicants(model, 250, seed)
    scored = model.score(applicants).drop(columns="id", errors="ignore").astype(object).fillna("")
    assert scored.to_numpy().tolist() == [by_hand(model, row) for row in applicants.to_dict("records")]


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_a_row_scores_the_same_alone_in_a_batch_and_with_columns_reordered(kind):
    model = random_model(5, kind)
    applicants = random_applicants(model, 30, 0).set_axis(range(100, 70, -1))
    batch = model.score(applicants)
    alone = pd.concat(model.score(applicants.iloc[[row]]) for row in range(30))
    pd.testing.assert_frame_equal(alone, batch)
    pd.testing.assert_frame_equal(model.score(applicants.iloc[:, ::-1].rename(columns=str.upper)), batch)
    assert list(model.score(applicants[:0])) == list(batch)


def test_a_number_outside_the_valid_range_is_referred_unless_a_knock_out_declines_it():
    income = replace(INCOME, valid=(1000.0, 90000.0), is_count=True)
    model = small_model(replace(CARD, inputs=(income, HOME)))
    knock_out = KnockOut((Condition("income", Range(None, 500.0)),), "Too little")
    model = replace(model, policy=replace(model.policy, knock_outs=(knock_out,)))
    scored = model.score(pd.DataFrame({"income": [90000, 90000.01, 999, 499.5, 60000.5, -7, 1000], "home": "own"}))
    assert scored["decision"].tolist()[:5] == ["approve", "refer", "refer", "decline", "refer"]
    words = scored["flags"].fillna("").str.removeprefix("income: ").tolist()
    assert words == ["", "out of range", "out of range", "out of range", "not whole", "", ""]


def test_the_scale_gives_fifty_to_one_at_600_and_doubles_in_20():
    assert Scale().probability_bad(np.array([580, 600, 620])) == pytest.approx([1 / 26, 1 / 51, 1 / 101])


def test_grade_probabilities_sum_to_one_and_agree_with_probability_bad():
    card = random_model(0, "card", graded=True).card
    scores = np.arange(300, 800, 25)
    assert card.shares(scores).sum(axis=1) == pytest.approx(1)
    assert card.shares(scores)[:, 0] == pytest.approx(card.probability_bad(scores))


def test_a_missing_input_is_named_but_a_missing_id_is_left_out():
    model = random_model(1, "card")
    applicants = random_applicants(model, 3, 0)
    assert "id" not in model.score(applicants.drop(columns="id"))
    with pytest.raises(InputError, match="no column 'income'"):
        model.score(applicants.drop(columns="income"))


def test_a_line_that_a_knock_out_covers_is_not_given_as_a_second_reason():
    model = random_model(0, "card")
    worst = model.ranked_reasons()[0]
    knock_out = KnockOut((replace(worst.when, unknown=False),), "Knocked out")
    barred = replace(model, policy=replace(model.policy, knock_outs=(knock_out,)))
    applicants = random_applicants(model, 200, 0)
    rows = model.score(applicants)["reason_1"] == worst.text
    reasons = barred.score(applicants[rows]).filter(like="reason_")
    assert rows.any() and (reasons["reason_1"] == "Knocked out").all()
    assert not (reasons == worst.text).any(axis=None)


def test_an_id_in_the_index_is_passed_through():
    model = replace(small_model(CARD), id_column="id")
    frame = pd.DataFrame({"id": ["a", "b"], "income": 30_000, "home": "own"})
    assert model.score(frame.set_index("id"))["id"].tolist() == ["a", "b"]


@pytest.mark.parametrize(("unit", "typical", "given"), [("", 0.8, "83.7%"), ("%", 80.0, 0.837)])
def test_percentages_and_fractions_are_not_mixed_up_in_a_frame(unit, typical, given):
    model = small_model(replace(CARD, inputs=(replace(INCOME, unit=unit, typical=(typical,)), HOME)))
    with pytest.raises(InputError, match="fraction"):
        model.score(pd.DataFrame({"income": [given] * 20, "home": "own"}))
