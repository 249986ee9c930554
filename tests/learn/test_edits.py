"""Where a column is used, the line that a blank or code joins, the range of scores, and edits that stay put."""

from dataclasses import replace

import numpy as np
import pytest

from scorecard.errors import InputError
from scorecard.learn.fit import fit_both, fit_card
from scorecard.learn.pins import pins
from scorecard.learn.refit import reestimate
from scorecard.learn.scaling import on_scale
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from tests.learn.cases import applicants, controls, lines, merit, outcomes, printed
from tests.support.books import make_book

CODES = {"-8": "not asked", "-9": "refused"}


def with_gaps():
    frame = applicants(3000)
    good, rows = outcomes(merit(frame)), np.arange(3000)
    frame["income"] = np.select([rows % 10 == 0, rows % 10 == 1, rows % 10 == 2], [np.nan, -8, -9], frame["income"])
    frame.loc[rows % 7 == 0, "purpose"] = None
    return make_book(frame, good)


BOOK = with_gaps()


def line_of(card, column, value):
    part = next(part for part in card.characteristics if part.column == column)
    return part.lines[part.locate(card.locate(BOOK.frame[:1].assign(**{column: [value]})))[0]].when


@pytest.mark.parametrize("column", ["noise", "arrears"])
def test_a_column_can_be_forced_into_one_model_and_kept_out_of_the_other(column):
    for use, used in (("card", [True, False]), ("tree", [False, True])):
        scorers = fit_both(BOOK, controls(**{column: {"use": use, "cuts": [1]}}))
        assert [column in {input.name for input in scorer.inputs} for scorer in scorers] == used


def test_a_blank_or_code_joins_the_line_that_the_modeller_names():
    income = {"special": CODES, "joins": {"blank": 90_000, "-8": "alone", "-9": -8}}
    card, tree = fit_both(BOOK, controls(income=income, purpose={"joins": {"blank": "Travel"}}))
    assert line_of(card, "income", np.nan) == line_of(card, "income", 90_000)
    assert line_of(card, "purpose", None) == line_of(card, "purpose", "travel")
    assert (line_of(card, "income", -9).codes, line_of(card, "income", -9).range) == ((-9, -8), None)
    assert (tree.results(BOOK.frame.assign(income=np.nan)) == tree.results(BOOK.frame.assign(income=90_000))).all()


def test_lines_set_apart_stay_apart_even_with_equal_points():
    income = {"special": CODES, "one_range": True, "joins": dict.fromkeys(["blank", *CODES], "alone")}
    card = fit_card(BOOK, load_settings(columns={"income": income}, points_to_double=1))
    assert [line.points for line in lines(card, "income")] == [0] * 4


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"income": {"joins": {"-7": 5}}}, "no special code"),
        ({"income": {"joins": {"none": 5}}}, "can join"),
        ({"income": {"joins": {"blank": "lowest"}}}, "Give a number"),
        ({"purpose": {"joins": {"blank": "travl"}}}, "Give one of"),
        ({"income": {"one_range": True, "cuts": [5]}}, "not both"),
    ],
)
def test_joins_that_cannot_be_met_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        fit_card(BOOK, controls(**columns))


def test_changing_one_columns_cuts_moves_no_other_line():
    card = fit_card(BOOK, controls(income={"special": CODES}))
    pinned = pins(card)
    book = replace(BOOK, inputs=tuple(pinned))
    assert printed(fit_card(book, controls(**pinned))) == printed(card)
    edited = fit_card(book, controls(**pinned | {"income": pinned["income"] | {"cuts": [33_333]}}))
    assert [line.when.range.low for line in lines(edited, "income") if line.when.range] == [None, 33_333]
    assert {c for c in edited.conditions() if c.column != "income"} == {
        c for c in card.conditions() if c.column != "income"
    }


@pytest.mark.parametrize("ends", [(300, 850), (0, 100), (-500, 9999)])
def test_the_lowest_and_highest_scores_are_those_of_score_range(ends):
    settings, usual = Settings(score_range=ends), fit_card(BOOK, Settings())
    for card in (fit_card(BOOK, settings), reestimate(usual, BOOK, settings)):
        points = [[line.points for line in part.lines] for part in card.characteristics]
        assert (card.base + sum(map(min, points)), card.base + sum(map(max, points))) == ends
        risks = [each.probability_bad(each.results(BOOK.frame)) for each in (card, usual)]
        np.testing.assert_allclose(*risks, atol=0.04)
        assert on_scale(settings, card).points_to_double == card.scale.points_to_double


def test_a_range_of_too_few_scores_is_refused():
    with pytest.raises(InputError, match="too few whole points"):
        fit_card(BOOK, Settings(score_range=(1, 5)))
