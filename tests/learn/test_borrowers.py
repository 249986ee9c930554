"""A borrower's repeated loans are not fresh evidence."""

from dataclasses import replace

import numpy as np
import pytest

from scorecard.learn.fit import fit_both, fit_card
from scorecard.settings.settings import Settings
from tests.learn.cases import applicants, lines, loans, merit, outcomes
from tests.support.books import make_book

TEN_EACH = np.repeat(np.arange(300), 10)


@pytest.mark.parametrize("seed", range(3))
def test_ten_copies_of_each_borrower_give_the_models_that_one_would(seed):
    book = loans(300, seed)
    copies = replace(book.take(TEN_EACH), borrowers=TEN_EACH)
    for once, repeated in zip(fit_both(book, Settings()), fit_both(copies, Settings()), strict=True):
        assert once.inputs
        assert list(once.conditions()) == list(repeated.conditions())
        np.testing.assert_allclose(*(own.shares(own.results(book.frame)) for own in (once, repeated)), atol=1e-3)


def test_what_differs_between_one_borrowers_loans_is_still_learnt():
    random = np.random.default_rng(0)
    frame = applicants(300).take(TEN_EACH).reset_index(drop=True).assign(amount=random.uniform(0, 1, 3000))
    truth = merit(frame) + random.normal(size=300)[TEN_EACH] + 1 - 2 * frame["amount"]
    book = make_book(frame, outcomes(truth), borrowers=TEN_EACH)
    card, _ = fit_both(book, Settings())
    points = [line.points for line in lines(card, "amount")]
    assert len(points) > 2 and points == sorted(points, reverse=True) and points[0] > 25


def test_a_weak_effect_of_the_loan_is_found_beside_large_differences_between_borrowers_with_far_less_noise():
    used, unaware = [], []
    for seed in range(10):
        random = np.random.default_rng(seed + 50)
        frame = applicants(300, seed).take(TEN_EACH).reset_index(drop=True).assign(amount=random.uniform(0, 1, 3000))
        truth = merit(frame) + random.normal(0, 3, 300)[TEN_EACH] + 0.7 - 1.4 * frame["amount"]
        for names, borrowers in ((used, TEN_EACH), (unaware, None)):
            card = fit_card(make_book(frame, outcomes(truth, seed), borrowers=borrowers), Settings())
            names += [input.name for input in card.inputs]
    assert used.count("amount") >= 8
    idle = ["noise", "age", "schooling"]
    assert sum(map(used.count, idle)) < sum(map(unaware.count, idle)) / 2


def test_probabilities_average_the_bad_rate_of_loans_though_good_borrowers_come_back_more():
    book = loans(1000)
    rows = np.repeat(np.arange(1000), np.where(book.bad, 1, 4))
    book = replace(book.take(rows), borrowers=rows)
    for scorer in fit_both(book, Settings()):
        assert scorer.probability_bad(scorer.results(book.frame)).mean() == pytest.approx(book.bad.mean(), rel=0.05)
