"""Cards that a credit committee would not query."""

from dataclasses import replace
from itertools import groupby, permutations

import numpy as np
import pandas as pd
import pytest

from scorecard.learn.fit import fit_card
from scorecard.learn.refit import reestimate
from scorecard.learn.spelled import spelled_order
from scorecard.settings.settings import Settings
from tests.learn.cases import controls, lines, outcomes
from tests.learn.fairer import fit_fairer
from tests.support.books import make_book

ROWS = 6000


def clearly_safer(first, second):
    (rate, rows), (other, others) = ((line.counts[0] / sum(line.counts), sum(line.counts)) for line in (first, second))
    return other - rate > 2.5 * (rate * (1 - rate) / rows + other * (1 - other) / others) ** 0.5


def course(card, column):
    held = lines(card, column) if column in {input.name for input in card.inputs} else ()
    steps = np.diff([line.points for line in held if line.when.range])
    return [int(way) for way, _ in groupby(np.sign(steps[steps != 0]))]


def assert_sense(card):
    for part in card.characteristics:
        assert not [(a, b) for a, b in permutations(part.lines, 2) if clearly_safer(a, b) and a.points < b.points]
        counts, points = np.array([line.counts for line in part.lines]), [line.points for line in part.lines]
        assert np.average(points, weights=counts[:, 1]) >= np.average(points, weights=counts[:, 0]) - 1e-9
        ways = course(card, part.column)
        assert len(ways) <= 2
        if len(ways) == 2:
            ranges = [line for line in part.lines if line.when.range]
            turn = max(line.points * ways[0] for line in ranges) * ways[0]
            beats = [[clearly_safer(*(a, b)[:: ways[0]]) for b in ranges] for a in ranges]
            assert any(any(beats[at][:at]) and any(beats[at][at:]) for at, a in enumerate(ranges) if a.points == turn)


def tangled(seed):
    """Columns that share a cause, so that given the others some effects run against the plain bad rates."""
    random = np.random.default_rng(seed)
    cause = random.normal(size=ROWS)
    frame = pd.DataFrame({name: cause + random.normal(size=ROWS) for name in "abcd"})
    truth = 2.5 * frame["a"] - 0.5 * frame["b"] + 0.6 * np.sin(3 * frame["c"]) + random.normal(0, 0.4) * abs(frame["d"])
    frame["kind"] = np.where(cause > 0.3, "p", np.where(cause > -0.5, "q", "r"))
    frame.loc[(cause > 0.8) & (random.random(ROWS) < 0.5), "d"] = np.nan
    frame.loc[random.random(ROWS) < 0.02, "b"] = np.inf
    return make_book(frame, outcomes(truth - 0.7 * (frame["kind"] == "p") - 0.8 * frame["d"].isna(), seed))


@pytest.mark.parametrize("seed", range(4))
def test_cards_their_refits_and_their_fairer_alternatives_make_sense(seed):
    book, settings = tangled(seed), Settings(points_to_double=[20, 3][seed % 2])
    card, fairer = fit_fairer(book, settings, (book.frame["a"] > 0).to_numpy(int), [0, 1], "card")
    assert course(card, "a") == [1]
    for each in (card, fairer, reestimate(card, tangled(seed + 10), settings)):
        assert_sense(each)


@pytest.mark.parametrize("bankrupt_bads", [86, 79])
def test_a_column_that_only_corrects_another_is_not_rewarded(bankrupt_bads):
    """Bankrupts go bad about as often as others (20%), but less often than their low scores foretell."""
    cells = [(0, 0, 400, 1000), (0, 1, 400, 3000), (1, 0, bankrupt_bads - 4, 300), (1, 1, 4, 100)]
    rows = [(bankrupt, score, at >= bads) for bankrupt, score, bads, loans in cells for at in range(loans)]
    frame = pd.DataFrame(rows, columns=["bankrupt", "score", "good"])
    book = make_book(frame[["bankrupt", "score"]].astype(float), frame["good"])
    assert [input.name for input in fit_card(book, Settings()).inputs] == ["score"]
    assert_sense(fit_card(book, controls(bankrupt={"use": "always"})))
    assert course(fit_card(book, controls(bankrupt={"risk": "falls"})), "bankrupt") == [1]


def test_the_modellers_direction_wins_over_the_bad_rates():
    book = tangled(0)
    assert course(fit_card(book, Settings()), "b") != [-1]
    assert course(fit_card(book, controls(b={"risk": "rises"})), "b") == [-1]


def test_a_plain_turn_is_kept_and_a_second_only_at_the_modellers_word():
    x = np.random.default_rng(0).uniform(0, 3, ROWS)
    hump, wave = (make_book(pd.DataFrame({"x": x}), outcomes(truth)) for truth in (2 * np.sin(x), x // 0.75 % 2 * 1.5))
    assert course(fit_card(hump, Settings()), "x") == [1, -1]
    assert_sense(fit_card(wave, Settings()))
    for word in ({"risk": "free"}, {"cuts": [0.75, 1.5, 2.25]}):
        assert course(fit_card(wave, controls(x=word)), "x") == [1, -1, 1]


def test_like_columns_do_not_pull_opposite_ways():
    first, second = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], ROWS).T
    book = make_book(pd.DataFrame({"may": first, "june": second}), outcomes(2 * first - 1.8 * second))
    forced = controls(may={"cuts": [-1, 0, 1]}, june={"cuts": [-1, 0, 1]})
    for card in (fit_card(book, Settings()), fit_card(book, forced)):
        assert (course(card, "may"), course(card, "june")) in [([1], []), ([1], [1]), ([], [-1]), ([-1], [-1])]
    card = fit_card(book, controls(may={"risk": "falls"}, june={"risk": "rises"}))
    assert (course(card, "may"), course(card, "june")) == ([1], [-1])


def test_inferred_outcomes_have_no_say_in_what_makes_sense():
    book = tangled(1)
    card, both = fit_card(book, Settings()), book.take(np.tile(np.arange(ROWS), 3))
    inferred = np.arange(3 * ROWS) >= ROWS
    contrary = replace(both, levels=np.where(inferred, 1 - both.levels, both.levels))
    assert course(reestimate(card, contrary, Settings()), "a") == [-1]
    assert course(reestimate(card, contrary, Settings(), inferred), "a") == []


@pytest.mark.parametrize(
    "spelling",
    [
        "< 1 year|1 year|2 years|9 years|10+ years",
        "<0|0 to <200|200 to <1000|>=1000",
        "... < 100 DM|100 <= ... < 500 DM|500 <= ... < 1000 DM|.. >= 1000 DM",
        "... < 0 DM|0 <= ... < 200 DM|... >= 200 DM / salary assignments for at least 1 year",
        "<1|1<=X<4|4<=X<7|>=7",
        "Under $9,999|$10,000\N{EN DASH}$24,999|$25,000 - $99,999|$100,000 or more",
        "up to 5k|5-20k|20k-1.5M|over 1.5M",
        "3 weeks|6 months|6 to 18 months|2-3 years|more than ten years",
        "(-inf, -5]|(-5, 0]|(0,100]|(100.0, 250.5]|(250.5, inf)",
        "unter 500 €|500 bis 1.000 €|über 1.000 €",
        "0|1|2|3+",
        "1 child|2 children|3 or more children",
        "<20%|20%-<30%|30%-<36%|36|37|50%-60%|>60%",
        "age 18-25|age 26-64|age 65 and over",
        "a. 0-9|b. 10-99|c. 100 and up",
        "less_than_2|2_to_10|more_than_10",
        "0.5-0.750|0.750-2|2.5+",
    ],
)
def test_categories_that_spell_amounts_take_their_order(spelling):
    rising = tuple(spelling.split("|"))
    assert spelled_order((*sorted(rising, reverse=True), "n/a")) == rising


@pytest.mark.parametrize(
    "spelling",
    [
        "A11|A12|A13",
        "d1|d2|d10",
        "01|02|10",
        "Region 1|Region 2|Region 3",
        "1 - owner|2 - tenant|3 - other",
        "100xx|941xx|331xx",
        "2017-08|2017-09|2018-01",
        "0-10|5-20|8-9",
        "car|home|boat|study|2 years|3 years",
        "12 Main Street|7 High Road|9 Mill Lane",
    ],
)
def test_codes_and_names_have_no_order(spelling):
    assert spelled_order(tuple(spelling.split("|"))) == ()


def test_years_in_work_share_lines_only_with_their_neighbours():
    years = ["< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years"]
    held = np.random.default_rng(0).integers(12, size=ROWS)
    truth = np.where(held == 11, -0.5, held / 5) - 1.0 * (held == 7)
    book = make_book(pd.DataFrame({"work": np.array([*years, "n/a"])[held]}), outcomes(truth))
    for settings in (Settings(), controls(work={"risk": "falls"})):
        printed = [level for line in lines(fit_card(book, settings), "work") for level in line.when.levels]
        assert [level for level in printed if level != "n/a"] == years
