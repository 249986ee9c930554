import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import rankdata

import scorecard
from data.generate import loan_book
from scorecard.pipeline import finished, fit_without_proxies, prepare
from scorecard.policy.overrule import overrule
from scorecard.settings.load import load_settings
from scorecard.settings.syntax import spell
from scorecard.warehouse.loans import read_loans

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"
ROLES = {"target": "outcome", "bad": "defaulted", "id": "loan_id", "ignore": "sex", "approval_rate": 0.7}
SIGNED = {"by": "Committee", "reason": "Agreed"}


def fitted(loans, config=None, **options):
    """The models of a build, without its validation."""
    settings = load_settings(config, **options)
    prepared = prepare(*read_loans(loans, settings))
    removal = fit_without_proxies(prepared.screened, prepared.settings)
    book, settings = removal.book, prepared.settings
    return {kind: finished(overrule(m, book, settings), prepared, book) for kind, m in removal.models.items()}


def conditions(model):
    return [replace(condition, unknown=False) for condition in model.scorer.conditions()]


def points(model):
    return {spell(line.when): line.points for part in model.card.characteristics for line in part.lines}


@pytest.fixture(scope="module")
def loans():
    return loan_book(2500)


@pytest.fixture(scope="module")
def models(loans):
    return fitted(loans, **ROLES)


@pytest.fixture(scope="module")
def worse(loans):
    """A later year, in which a fifth of the loans that would have been repaid were not."""
    later = loan_book(2500, seed=9)
    return later.assign(outcome=later["outcome"].mask(np.arange(len(later)) % 5 == 0, "defaulted"))


@pytest.fixture(scope="module")
def overruled(loans, models):
    card, tree = models["card"].card, models["tree"]
    part = next(part for part in card.characteristics if part.lines[0].when.range and len(part.lines) > 2)
    cut, best = part.lines[0].when.range.high, max(card.characteristics[-1].lines, key=lambda line: line.points)
    rule = next(r for r, ruling in zip(tree.tree.rules, tree.rulings, strict=True) if ruling.decision == "decline")
    when = " and ".join(map(spell, rule.conditions))
    entries = [
        {"model": "card", "threshold": f"{part.column} < {cut}", "move_to": cut - 1, **SIGNED},
        {"model": "card", "line": spell(best.when), "points": 77, **SIGNED},
        {"model": "tree", "rule": rule.number, "when": when, "decision": "approve", **SIGNED},
    ]
    return fitted(loans, **ROLES, overrules=entries) | {"line": spell(best.when), "rule": rule.number}


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_level_only_meets_the_new_bad_rate_and_moves_no_rank(models, worse, kind):
    old = models[kind]
    new = scorecard.refit_model(old, worse, level_only=True).model
    before, after = (model.score(worse)["probability_bad"] for model in (old, new))
    assert (rankdata(before) == rankdata(after)).all()
    assert after.mean() == pytest.approx((worse["outcome"] == "defaulted").mean(), abs=0.01)
    assert before.mean() < after.mean() - 0.1


def test_the_same_loans_give_the_same_card(models, loans):
    refit = scorecard.refit_model(models["card"], loans.rename(columns=str.upper))
    assert points(refit.model) == points(models["card"])
    assert refit.comparison.swapped_in.rows == refit.comparison.swapped_out.rows == 0
    assert not refit.trial.rebuild


def test_a_new_build_is_advised_when_a_new_column_tells_more(models, worse):
    hint = np.random.default_rng(0).normal((worse["outcome"] == "defaulted") * 1.0).round(1)
    refit = scorecard.refit_model(models["card"], worse.assign(searches=hint))
    assert "a new build would be clearly better" in refit.headline
    assert conditions(refit.model) == conditions(models["card"])
    assert refit.candidates.iloc[0][["column", "cause"]].tolist() == ["searches", "refit"]


def test_overrules_last_from_year_to_year(overruled, worse, loans):
    card = scorecard.refit_model(overruled["card"], worse).model
    card = scorecard.refit_model(card, loans).model
    assert points(card)[overruled["line"]] == 77
    assert conditions(card) == conditions(overruled["card"])
    assert len(card.policy.edits) == 2
    tree = scorecard.refit_model(overruled["tree"], worse).model
    assert tree.rulings[overruled["rule"] - 1].decision == "approve"


def test_an_overrule_that_the_settings_drop_is_reported(overruled, worse):
    refit = scorecard.refit_model(overruled["card"], worse, overrules=[])
    assert [fate.kept for fate in refit.overrules] == [True, False]
    assert "is not in the new model" in refit.notices[0]


def test_an_alternative_does_not_take_on_the_main_models_overrules(models, overruled, worse):
    alternative = replace(models["card"], provenance=overruled["card"].provenance)
    assert scorecard.refit_model(alternative, worse).model.policy.edits == ()


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_a_format_1_model_keeps_its_lines_rules_and_words(run, tmp_path, worse, kind):
    old = scorecard.load(shutil.copy(FORMAT_1 / f"binary-{kind}.json", tmp_path / f"{kind}.json"))
    worse.to_csv(tmp_path / "later.csv", index=False)
    assert run("refit", tmp_path / f"{kind}.json", tmp_path / "later.csv", "--out", tmp_path / "new").exit_code == 0
    new = scorecard.load(tmp_path / "new" / f"{kind}.json")
    assert conditions(new) == conditions(old)
    assert [replace(i, changeable=True) for i in new.inputs] == [replace(i, changeable=True) for i in old.inputs]
    assert [(k.when, k.reason) for k in new.policy.knock_outs] == [(k.when, k.reason) for k in old.policy.knock_outs]
    assert (new.policy.edits, new.policy.stand_ins) == (old.policy.edits, old.policy.stand_ins)
    assert new.scorer != old.scorer
    figures = json.loads((tmp_path / "new" / "results.json").read_text())
    assert 0 < figures["audit"]["sex"][kind]["approval_ratio"] <= 1.5
    assert ("characteristics" in figures) == (kind == "card")


def test_it_never_overwrites_the_model_that_it_reads(models, loans, tmp_path):
    models["card"].save(path := tmp_path / "card.json")
    with pytest.raises(scorecard.InputError, match="would overwrite an input"):
        scorecard.refit_model(path, loans, level_only=True).save(tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["card.json"]
    assert path.read_bytes() == models["card"].to_json()


def test_loans_that_the_model_cannot_read_are_refused(models, loans):
    with pytest.raises(scorecard.InputError, match="reads 'annual_income', which"):
        scorecard.refit_model(models["card"], loans.drop(columns="annual_income"))
    with pytest.raises(scorecard.InputError, match="annual_income"):
        scorecard.refit_model(models["card"], loans.assign(annual_income=loans["annual_income"] / 1000))


def test_held_settings_build_the_same_card_with_its_overrules(overruled, loans, run, tmp_path):
    old = overruled["card"]
    old.save(tmp_path / "card.json")
    loans.to_csv(tmp_path / "loans.csv", index=False)
    ran = run("init", tmp_path / "loans.csv", "--from", tmp_path / "card.json", "--out", tmp_path / "held.toml")
    assert "An overrule of the tree is left out" in ran.stderr
    new = fitted(loans, tmp_path / "held.toml")["card"]
    assert (points(new), new.card.base, new.cutoffs) == (points(old), old.card.base, old.cutoffs)
    assert new.policy.edits == old.policy.edits


def test_one_edit_to_held_settings_moves_one_characteristic(models, loans):
    old = models["card"]
    settings = tomllib.loads(scorecard.init_settings(loans, old).text)
    settings["columns"]["annual_income"]["cuts"] = [20_000, 30_000, 45_000, 60_000]
    new = fitted(loans, **settings)["card"]
    assert {when.column for when in set(conditions(old)) ^ set(conditions(new))} == {"annual_income"}


def test_a_fairer_card_keeps_its_gap(loans):
    """The card is made fairer by hand, by taking the points from income, which men have more of."""
    old = fitted(loans, **ROLES | {"ignore": "shopping_category", "protected": "sex"})["card"]
    parts = [
        replace(part, lines=tuple(replace(line, points=line.points // 3) for line in part.lines))
        if part.column == "annual_income"
        else part
        for part in old.card.characteristics
    ]
    fairer = replace(old, card=replace(old.card, characteristics=tuple(parts)))
    marked = replace(fairer, provenance=replace(old.provenance, fairer_by="sex"))

    def gap(model):
        scores = model.score(loans)["score"]
        return scores.groupby(loans["sex"]).mean().diff()["male"] / scores.std()

    new = scorecard.refit_model(marked, loans).model
    assert gap(old) > gap(fairer) + 0.07
    assert gap(new) == pytest.approx(gap(fairer), abs=0.03)
    assert new.provenance.fairer_by == "sex"


def test_estimated_groups_and_rejects_can_take_the_place_of_what_the_file_lacks(worse):
    female = np.where(worse["sex"] == "female", 0.9, 0.1)
    later = worse.drop(columns=["sex", "application_date"]).assign(she=female, he=1 - female)
    later["outcome"] = later["outcome"].mask(later["debt_to_income"] > 40, "no")
    groups = {"sex": {"female": "she", "male": "he"}}
    refit = scorecard.refit_model(FORMAT_1 / "binary-card.json", later, estimated_groups=groups, rejected="no")
    assert refit.figures["audit"]["sex"]["card"]["approval_ratio"] > 0.5
    assert (refit.model.score(later)["decision"] == "approve").mean() == pytest.approx(0.7, abs=0.05)
    assert "no column “application_date”" in refit.notices[0]
    assert not any("not repeated" in notice for notice in refit.notices)
