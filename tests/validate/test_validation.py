import os
import re
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from scorecard.intake.split import Partition
from scorecard.model.policy import Edit
from scorecard.progress import silent
from scorecard.report.figures import to_json
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.settings import Settings
from scorecard.validate import plan
from scorecard.validate.baselines import BASELINES
from scorecard.validate.figures import Lead
from scorecard.validate.plan import Effort, make_plan
from scorecard.validate.stability import rule_recurrence
from scorecard.validate.trials import run_trials
from scorecard.validate.validation import validate
from scorecard.validate.verdict import headline, recommend
from tests.support.books import make_book

QUICK = {"baselines": ("knn", "cart", "boosting")}


def saved(validation):
    return to_json(replace(validation, predictors={}))


@pytest.fixture(scope="module")
def built(loans, validated):
    return validated(loans(600), **QUICK)


def test_holdout_figures_are_those_of_the_printed_models_and_the_predictors(built):
    validation, models, parts = built
    merits = {kind: -model.score(parts.holdout.frame).probability_bad for kind, model in models.items()}
    merits |= {name: predict(parts.holdout.frame) for name, predict in validation.predictors.items()}
    expected = {name: roc_auc_score(parts.holdout.levels, merit) for name, merit in merits.items()}
    assert {name: validation.models[name].holdout.auc for name in ("card", "tree", "knn")} == pytest.approx(expected)


def test_one_seed_gives_the_same_bytes_on_any_number_of_cores(built, loans, validated, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert saved(validated(loans(600), **QUICK)[0]) == saved(built[0])


def test_no_applicants_value_is_saved(built):
    validation, _, parts = built
    text = saved(validation).decode()
    numbers = {float(found.replace(",", "")) for found in re.findall(r"\d+(?:,\d{3}\b)*(?:\.\d+)?", text)}
    incomes = {income for book in (parts.train, parts.holdout) for income in book.frame.income if income % 100}
    assert not incomes & numbers
    assert max(found.count(",") for found in re.findall(r"\[[^][{}]*\]", text)) < len(parts.holdout)


def test_no_outcome_of_a_scored_row_reaches_its_own_forecast(loans):
    settings, learners = Settings(folds=3, max_lines=4, max_rules=2, balance="over"), {"cart": BASELINES["cart"]}
    honest = make_plan(Partition(loans(300), loans(50, seed=1), ""), settings, Effort(1, 2, 1))
    honest, levels = replace(honest, other_folds=[]), honest.book.levels.copy()
    levels[honest.tests[0]] = 1 - levels[honest.tests[0]]
    spoilt_fold = replace(honest, book=replace(honest.book, levels=levels))
    spoilt_holdout = replace(honest, holdout=replace(honest.holdout, levels=1 - honest.holdout.levels))
    first, second, third = (
        run_trials(one, learners, settings, silent) for one in (honest, spoilt_fold, spoilt_holdout)
    )
    for before, after in (first.folds[0], second.folds[0]), (first.final, third.final):
        assert all(np.array_equal(before[key].forecast.shares, after[key].forecast.shares) for key in before)
    assert not np.array_equal(*(one.folds[1]["cart", False].forecast.shares for one in (first, second)))


@pytest.mark.parametrize(("rows", "folds", "fits"), [(200, 5, 15), (200, 2, 6), (1500, 5, 5)])
def test_small_books_repeat_their_folds_and_no_search_sees_a_row_that_it_serves(loans, rows, folds, fits):
    made = make_plan(Partition(loans(rows), loans(50), ""), Settings(folds=folds))
    searched = [rows for rows, count in made.blocks() for _ in range(count)]
    assert len(made.folds) == fits
    assert not any(np.intersect1d(*pair).size for pair in zip(searched, made.tests, strict=True))


def test_a_large_book_is_validated_on_a_stated_sample(loans, validated, monkeypatch):
    monkeypatch.setattr(plan, "MOST_ROWS", 100)
    validation = validated(loans(1000), baselines=("cart",))[0]
    method = validation.method
    assert (method.training_rows, method.validated_rows, method.holdout_rows, method.scored_rows) == (
        800,
        100,
        200,
        100,
    )
    assert (validation.models["card"].rows, validation.models["cart"].rows) == (800, 100)


def test_grades_get_the_jeffreys_test_of_their_predicted_probability(built):
    validation, models, parts = built
    scored = models["card"].score(parts.holdout.frame)
    assert validation.grades["card"]
    for band in validation.grades["card"]:
        bad, chance = parts.holdout.bad[rows := scored.grade == band.name], scored.probability_bad[rows].mean()
        assert band.p_value == pytest.approx(stats.beta.cdf(chance, bad.sum() + 0.5, (~bad).sum() + 0.5))


def test_the_size_curve_ends_at_the_cross_validated_model(built):
    validation = built[0]
    for kind, sizes in validation.sizes.items():
        assert sizes[0].size < sizes[-1].size
        assert sizes[0].auc < sizes[-1].auc == validation.models[kind].cv.auc


def test_a_true_input_recurs_and_a_rule_matches_only_its_own_applicants(built, loans, validated):
    validation, models, parts = built
    assert next(one for one in validation.inputs if one.label.lower() == "income").share == {"card": 1, "tree": 1}
    tree, other = models["tree"].tree, validated(loans(600).without(["income"]))[1]["tree"].tree
    assert {rule.share for rule in rule_recurrence(tree, [tree, other], parts.train)} == {0.5}


def test_folds_are_steadier_in_their_groups_when_stratified_on_them(loans, validated):
    without, used = validated(loans(120), folds=5, stratify_protected=False)[0].stratification
    assert (without.stratified, used.stratified) == (False, True)
    assert used.group_share.deviation < without.group_share.deviation


def test_a_poor_hand_set_cut_is_shown_to_cost_auc(loans, validated, built):
    validation = validated(loans(600), columns={"income": ColumnSettings(cuts=(70_000.0,))})[0]
    assert (validation.hand_cut, built[0].hand_cut_cost) == (("income",), {})
    assert validation.hand_cut_cost["card"].interval[0] > 0.05


def test_upgrades_and_downgrades_are_counted_by_group_and_small_cells_withheld(loans, validated):
    book = loans(300, order=["C", "B", "A"], signal=2)
    validation, models, _ = validated(book)
    predicted = models["card"].score(book.frame).grade.map({"C": 0, "B": 1, "A": 2}).to_numpy()
    for panel, sex in zip(validation.moves.panels, "FM", strict=True):
        moved = (predicted - book.levels)[book.protected.sex == sex]
        assert (panel.group, panel.total.upgrades, panel.total.downgrades) == (
            f"sex: {sex}",
            sum(moved > 0),
            sum(moved < 0),
        )
        assert all(cell.rows >= 5 for line in panel.cells for cell in line if cell)


def test_baselines_can_be_refitted_on_other_inputs(built):
    _, models, parts = built
    settings, offered = Settings(folds=2, baselines=("knn",)), parts.train.without(["income"])
    (predict,) = validate(parts, models, settings, silent, {}, Effort(1, 2, 1), offered).predictors.values()
    assert np.array_equal(predict(parts.holdout.frame), predict(parts.holdout.frame.assign(income=1.0)))


def test_sixty_rows_with_next_to_empty_grades_and_few_borrowers_pass_through_every_default_baseline(validated):
    levels = [0] + [2] * 2 + [3] * 17 + [4] * 40
    frame = pd.DataFrame({"x": np.arange(60.0), "same": "a"})
    book = make_book(frame, levels, order=list("EDCBA"), borrowers=np.arange(60) % 10)
    validation = validated(book, baselines=Settings().baselines)[0]
    assert min(validation.models[name].cv.auc for name in Settings().baselines) > 0.7


@pytest.mark.parametrize(
    ("lead", "words"),
    [
        (Lead(0.02, (0.01, 0.03)), "costs the card 0.020 of AUC and the rulebook 0.020 of AUC."),
        (Lead(0.02, (-0.01, 0.05)), "costs the card 0.020 of AUC, which may be chance, and"),
        (Lead(-0.02, (-0.03, -0.01)), "costs the card nothing and"),
    ],
)
def test_the_headline_prices_simplicity_against_the_best_baseline(built, lead, words):
    card = built[0].models["card"].cv
    said = str(
        headline(
            card,
            card,
            {"weak": replace(card, auc=0.6), "strong": replace(card, auc=card.auc + lead.auc, lead=lead)},
            20,
            6,
        )
    )
    assert words in said
    assert "the best baseline, strong" in said


def test_the_headline_gives_an_overruled_models_own_holdout_auc(built):
    validation, models, parts = built
    policy = msgspec.structs.replace(models["card"].policy, edits=(Edit("10 points more", "Committee", "Policy"),))
    edited = models | {"card": msgspec.structs.replace(models["card"], policy=policy)}
    said = str(validate(parts, edited, Settings(folds=2, baselines=()), silent, {}, Effort(1, 2, 1)).headline)
    assert "overrule" not in str(validation.headline)
    assert said.endswith(f"the edited points card has {validation.models['card'].holdout.auc:.3f}.")


@pytest.mark.parametrize(("lead", "kind"), [(-0.03, "card"), (-0.004, "tree"), (0.02, "tree")])
def test_the_rulebook_is_recommended_unless_the_card_leads_it_materially(built, lead, kind):
    tree = replace(built[0].models["tree"].cv, lead=Lead(lead, (lead - 0.01, lead + 0.01)))
    assert recommend(tree, 20, 6)[0] == kind
