import numpy as np
import pytest

from scorecard.policy.strategy import strategy
from scorecard.report.render import Site
from scorecard.report.strategy import strategy_section
from scorecard.settings.load import load_settings
from tests.policy.cases import CARD, TREE, card_of, knock_out, small_book, small_model

RANDOM = np.random.default_rng(0)
SEX = np.where(RANDOM.random(1000) < np.linspace(0.3, 0.7, 1000), "f", "m")
BOOK = small_book(weights=RANDOM.uniform(0.5, 2, 1000), protected={"<sex>": SEX})
OPTIONS = {"approval_rate": 0.55, "costs": "5:1", "knock_outs": knock_out("bankruptcies > 0")}


@pytest.mark.parametrize(("scorer", "cutoffs"), [(CARD, 6), (TREE, 4)])
def test_each_option_is_what_that_cutoff_does_to_the_rows(scorer, cutoffs):
    model = small_model(scorer, BOOK, **OPTIONS)
    found, risks = strategy(model, BOOK, load_settings(**OPTIONS)), model.score(BOOK.frame)["probability_bad"]
    assert len(found.options) == cutoffs
    for option in (*found.options, found.chosen):
        approved = ((risks <= option.probability_bad) & (BOOK.frame["bankruptcies"] == 0)).to_numpy()
        rates = [np.average(approved[sex == SEX], weights=BOOK.weights[sex == SEX]) for sex in "fm"]
        assert [option.approval_rate, option.bad_rate, option.profit, option.approval_ratios["<sex>"]] == pytest.approx(
            [
                np.average(approved, weights=BOOK.weights),
                np.average(BOOK.bad[approved], weights=BOOK.weights[approved]),
                np.average(approved * np.where(BOOK.bad, -5, 1), weights=BOOK.weights),
                min(rates) / max(rates),
            ]
        )


def test_a_chosen_reference_group_is_the_denominator():
    model = small_model(CARD, BOOK)
    plain, chosen = (
        strategy(model, BOOK, load_settings(audit={"reference": given})).chosen.approval_ratios["<sex>"]
        for given in ({}, {"<sex>": "F"})
    )
    assert plain < 1 and chosen == pytest.approx(1 / plain)


def test_the_section_marks_the_cutoff_in_use_and_escapes_names():
    settings = load_settings(**OPTIONS)
    models = {"card": small_model(CARD, BOOK, **OPTIONS), "tree": small_model(TREE, BOOK, **OPTIONS)}
    section = strategy_section(Site(), {kind: strategy(model, BOOK, settings) for kind, model in models.items()})
    assert section.count("</code> (in use)") == 2 and "approve_from = 530</code> (in use)" in section
    assert section.count("<figure") == 3 and "<sex>" not in section and "&lt;sex&gt;" in section


def test_the_section_holds_when_nothing_is_approved_or_told_apart():
    book = small_book()
    models = {"card": small_model(card_of(530)), "tree": small_model(TREE, max_bad_rate=0.01)}
    section = strategy_section(Site(), {kind: strategy(model, book, load_settings()) for kind, model in models.items()})
    assert "approves 100.0%" in section and "approves 0.0%" in section and "nan" not in section.split("</svg>")[-1]
