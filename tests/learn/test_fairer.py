import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from scorecard.learn.fit import fit_both
from scorecard.settings.settings import Settings
from tests.learn.cases import loans, outcomes
from tests.learn.fairer import fit_fairer


def book_and_groups(rows):
    """The compared group earns less."""
    book = loans(rows)
    return book, outcomes(-2 * np.log(book.frame["income"] / 36_000), seed=5)


def gap_and_auc(scorer, book, groups, group=1):
    merit = scorer.merit(scorer.results(book.frame))
    return (merit[groups == 0].mean() - merit[groups == group].mean()) / merit.std(), roc_auc_score(book.levels, merit)


@pytest.mark.parametrize("rows", [1000, 12_000])
@pytest.mark.parametrize("kind", ["card", "tree"])
def test_a_strength_of_one_about_halves_the_gap_at_any_size(kind, rows):
    book, groups = book_and_groups(rows)
    plain, *others = fit_fairer(book, Settings(), groups, [0, 1, 9], kind)
    assert plain in fit_both(book, Settings())
    (gap, auc), (halved, halved_auc), (least, _) = (gap_and_auc(each, book, groups) for each in (plain, *others))
    assert halved / gap == pytest.approx(0.5, abs=0.1 if kind == "card" else 0.25)
    assert abs(least) < halved
    assert halved_auc > auc - 0.04


def test_a_fairer_card_stays_calibrated_and_uses_no_column_in_reverse():
    book, groups = book_and_groups(6000)
    (card,) = fit_fairer(book, Settings(), groups, [100], "card")
    risk = card.probability_bad(card.results(book.frame))
    for half in (risk > np.median(risk), risk <= np.median(risk)):
        assert risk[half].mean() == pytest.approx(book.bad[half].mean(), abs=0.02)
    points = [line.points for part in card.characteristics if part.column == "income" for line in part.lines]
    assert points == sorted(points)


def test_each_compared_group_is_brought_closer():
    book, groups = book_and_groups(6000)
    groups[(book.frame["purpose"] == "travel") & (np.arange(6000) % 2 == 0)] = 2
    groups[:500] = -1
    plain, fairer = fit_fairer(book, Settings(), groups, [0, 1], "card")
    for group in (1, 2):
        assert gap_and_auc(fairer, book, groups, group)[0] < 0.7 * gap_and_auc(plain, book, groups, group)[0]


@pytest.mark.parametrize("everyone", [-1, 0, 1])
def test_with_nobody_to_compare_the_plain_model_comes_back(everyone):
    book = loans(500)
    found = [fit_fairer(book, Settings(), np.full(500, everyone), [1], kind)[0] for kind in ("card", "tree")]
    assert tuple(found) == fit_both(book, Settings())
