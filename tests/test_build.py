import json
import os
import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorecard
from data.generate import applications, later_applications, loan_book
from scorecard.io.read import read
from scorecard.learn.fit import fit_card
from scorecard.pipeline import prepare
from scorecard.resources import bundled
from scorecard.settings.load import load_settings
from tests.intake.loans import loans as made_up_loans
from tests.support.loans import ROLES, quick_build

PAGES = ["index.html", "rulebook.html", "scorecard.html", "validation.html", "review.html"]
FLAGS = ["--target", "outcome", "--bad", "defaulted", "--id", "loan_id", "--baselines", "none"]
QUICK = {"baselines": "none", "folds": 2, "audit": {"alternatives": False}}
LEAST_AUC = {"card": 0.76, "tree": 0.67, "knn": 0.73, "nn": 0.76, "cart": 0.67, "logistic": 0.77, "boosting": 0.75}


@pytest.fixture
def loans(tmp_path):
    loan_book(600).to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path / "loans.csv"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("name", "generate"), [("loans.csv", applications), ("later.csv", later_applications)])
def test_the_bundled_files_are_what_the_generator_makes(name, generate):
    assert generate().to_csv(index=False, lineterminator="\n") == (bundled("data") / name).read_text()


def test_results_hold_the_public_keys(demo_folder):
    results = json.loads((demo_folder / "results.json").read_text(), parse_constant=pytest.fail)
    assert results["proxies"] == ["shopping_category"]
    assert {"sex", "loan_id", "application_date", "shopping_category"} <= set(results["excluded"])
    for name, least in LEAST_AUC.items():
        for figures in (results["models"][name][part] for part in ("cv", "holdout")):
            assert least < figures["auc"] < 0.82, name
            assert figures["accuracy"] > 1 - figures["bad_rate"] - 0.02 and 0.45 < figures["macro_f1"] < 0.75, name
    for kind in ("card", "tree"):
        audit = results["audit"]["sex"][kind]
        assert sum(feature["shap_gap"] for feature in audit["features"].values()) == pytest.approx(
            audit["score_gap"], abs=1e-9
        )
        assert 0 < audit["approval_ratio"] <= 1
        assert not {"sex", "shopping_category"} & {
            input.name for input in scorecard.load(demo_folder / f"{kind}.json").inputs
        }
    for alternative in results["alternatives"]:
        assert scorecard.load(demo_folder / alternative["file"]).id_column == "loan_id"


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_the_printed_figures_are_what_scoring_the_file_gives(demo, kind):
    frame, model = applications(), demo.models[kind]
    scored = scorecard.score(model, frame)
    assert model.policy.approval_rate == pytest.approx((scored["decision"] == "approve").mean(), abs=0.01)
    start = demo.validation.method.split.details["start"]
    held = (frame["application_date"] >= start) & (frame["outcome"] != "declined")
    auc = roc_auc_score(frame["outcome"][held] == "defaulted", scored["probability_bad"][held])
    assert demo.figures["models"][kind]["holdout"]["auc"] == pytest.approx(auc)
    assert sum(grade.count for grade in model.policy.grades) == (frame["outcome"] != "declined").sum() - held.sum()


def test_pages_are_offline_and_their_links_lead_somewhere(demo_folder):
    assert {*PAGES, "tree.svg", "tree.dot", "card.json", "tree.json", "results.json"} <= set(contents(demo_folder))
    for page in demo_folder.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="([^"#]+)', page.read_text()):
            assert link.startswith("data:") or (page.parent / link).is_file(), (page.name, link)


def test_no_file_holds_an_applicants_id_or_a_local_path(demo_folder):
    for name, content in contents(demo_folder).items():
        assert b"SYN-" not in content, name
        assert str(bundled("data")).encode() not in content, name


def test_another_process_with_no_program_on_its_path_writes_the_same_bytes_and_no_complaint(run, tmp_path):
    columns = ["loan_id", "sex", "annual_income", "debt_to_income", "housing", "shopping_category", "outcome"]
    applications(1600)[columns].to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "quick.toml").write_text("folds = 2")
    options = [
        "--protected",
        "sex",
        "--seed",
        "4",
        "--config",
        tmp_path / "quick.toml",
        "--fail-on",
        "review,inconclusive",
        "--out",
    ]
    arguments = ["build", tmp_path / "loans.csv", *FLAGS[:-1], "boosting", *options]
    here = run(*arguments, tmp_path / "first")
    bare = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")} | {"PATH": ""}
    command = [sys.executable, "-m", "scorecard", *arguments, tmp_path / "second"]
    there = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert (here.exit_code, there.returncode) == (3, 3)  # a finding to fail on, and yet everything is written
    assert there.stderr == here.stderr and "Warning" not in there.stderr
    first, second = contents(tmp_path / "first"), contents(tmp_path / "second")
    assert {*PAGES, "results.json"} <= first.keys() and b"<svg" in second["tree.svg"]
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


def test_held_out_rows_shape_nothing_unless_a_refit_is_asked_for():
    """How a file is read (types, special codes, the sex column) is settled on all its rows, blind to outcomes."""
    frame, settings = loan_book(2000), load_settings(**ROLES, ignore="sex")
    numbered = read(frame.assign(row=np.arange(2000) + 0.5), settings)
    held = prepare(numbered, settings).parts.holdout.frame["row"].astype(int)
    for name in ("debt_to_income", "card_utilisation"):
        frame.loc[held, name] = 150 - frame.loc[held, name]
    altered = scorecard.build(frame, approval_rate=0.7, ignore="sex", **ROLES, **QUICK)
    plain, refitted = quick_build(), quick_build(refit=True)
    assert (altered.card.card, altered.card.cutoffs) == (plain.card.card, plain.card.cutoffs)
    assert (altered.tree.tree, altered.tree.rulings) == (plain.tree.tree, plain.tree.rulings)
    assert (
        altered.figures["models"]["card"]["holdout"]["auc"] < plain.figures["models"]["card"]["holdout"]["auc"] - 0.05
    )
    assert sum(sum(rule.leaf.counts) for rule in plain.tree.tree.rules) == 1600
    assert sum(sum(rule.leaf.counts) for rule in refitted.tree.tree.rules) == 2000
    assert [rule.conditions for rule in refitted.tree.tree.rules] == [rule.conditions for rule in plain.tree.tree.rules]
    assert refitted.figures["models"] == plain.figures["models"]


def test_a_chosen_baseline_reaches_the_pages_under_rebalancing(tmp_path):
    baselines = ["cart", "forest"]  # the demo runs the others
    frame = loan_book(1300)[["outcome", "loan_id", "debt_to_income", "housing"]]
    result = scorecard.build(frame, baselines=baselines, balance="under", folds=2, **ROLES)
    page = (result.save(tmp_path) / "validation.html").read_text()
    assert {"card", "tree", *baselines} == set(result.figures["models"])
    assert all(model["label"] in page for model in result.figures["models"].values())


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_building_with_a_strategy_rows_setting_gives_that_row(kind):
    options = quick_build().strategies[kind].options
    row = options[len(options) // 3]
    again = scorecard.build(loan_book(2000), ignore="sex", **ROLES, **QUICK, **tomllib.loads(row.setting))
    chosen = again.strategies[kind].chosen
    assert (chosen.approval_rate, chosen.bad_rate) == pytest.approx((row.approval_rate, row.bad_rate))


def test_a_graded_book_builds_and_scores(tmp_path):
    frame = loan_book(1300)[["sex", "debt_to_income", "card_utilisation", "housing"]]
    frame["outcome"] = pd.qcut(-frame["debt_to_income"] - frame["card_utilisation"] / 3, 3, ["Low", "Average", "High"])
    result = scorecard.build(frame, target="outcome", order="Low,Average,High", protected="sex", **QUICK)
    result.save(tmp_path)
    for kind in ("card", "tree"):
        scored = scorecard.score(tmp_path / f"{kind}.json", frame)
        assert (scored["grade"] == frame["outcome"]).mean() > 0.7


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (None, ["--target", "outcome"], "'repaid', 'defaulted'"),
        (None, ["--target", "outcome", "--bad", "late"], "'repaid', 'defaulted'"),
        (None, ["--target", "result", "--bad", "1"], "no column 'result'"),
        (None, ["--bad", "1"], "--target"),
        (None, [*FLAGS, "--approval-rate", "70"], "approval_rate"),
        (lambda frame: frame[frame["outcome"] == "repaid"], FLAGS, "'repaid'"),
        (lambda frame: frame[["loan_id", "outcome"]], FLAGS, "input"),
        (lambda frame: frame[:0], FLAGS, "no rows"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_last_build(run, loans, tmp_path, change, flags, message):
    if change:
        change(loan_book(600)).to_csv(loans, index=False)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "card.json").write_text("earlier")
    done = run("build", loans, *flags, "--out", tmp_path / "out")
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert contents(tmp_path / "out") == {"card.json": b"earlier"}


def test_a_new_build_removes_only_its_own_outdated_alternatives(demo, tmp_path):
    demo.save(tmp_path)
    (tmp_path / "alternatives").mkdir(exist_ok=True)
    (tmp_path / "alternatives" / "notes.txt").write_text("mine")
    quick_build().save(tmp_path)
    assert [path.name for path in (tmp_path / "alternatives").iterdir()] == ["notes.txt"]


def test_a_build_does_not_replace_a_page_that_no_build_wrote(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(scorecard.InputError, match="left alone"):
        quick_build().save(tmp_path)
    assert contents(tmp_path) == {"index.html": b"my site"}


def test_scored_rows_keep_a_frames_index(demo):
    frame = loan_book(50).query("age > 40")
    pd.testing.assert_frame_equal(scorecard.score(demo.card, frame), demo.card.score(frame))


def test_the_demo_never_overwrites_a_users_book(run, loans, tmp_path):
    before = loans.read_bytes()
    assert run("demo", "--data", tmp_path, "--out", tmp_path / "out").exit_code == 2
    assert loans.read_bytes() == before


def test_results_and_models_render_in_a_notebook(demo):
    assert "shopping_category" in demo._repr_html_()
    assert all("<table" in model._repr_html_() for model in demo.models.values())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pandas", "numpy"}),
        (["score", "{}/card.json", str(bundled("data") / "loans.csv")], {"sklearn", "shap", "matplotlib", "scipy"}),
        (["export", "{}/tree.json", "--to", "sql"], {"sklearn", "shap", "matplotlib"}),
    ],
)
def test_quick_commands_import_nothing_slow(demo_folder, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "scorecard", *(part.format(demo_folder) for part in arguments)]
    imported = set(
        re.findall(r"\| +(\w+)$", subprocess.run(command, check=True, capture_output=True, text=True).stderr, re.M)
    )
    assert "click" in imported
    assert not imported & unwanted


def test_no_output_names_a_rare_category_or_label(tmp_path):
    frame = made_up_loans(400)
    frame["employer"] = np.where(frame["status"] == "bad", "Acme", "Bolt")
    frame.loc[::2, "employer"] = "Crane"
    frame.loc[:19, "employer"] = [f"Quillfeather {number}" for number in range(20)]
    frame.loc[20, "status"] = "ask Quillfeather"
    roles = {"target": "status", "bad": "bad", "good": "good", "allow": "employer"}
    inputs = ["income", "employer"]
    result = scorecard.build(frame, inputs=inputs, approval_rate=0.7, **QUICK, **roles)
    result.save(tmp_path)
    assert "employer" in {each.name for each in result.card.inputs}
    assert [name for name, text in contents(tmp_path).items() if b"quillfeather" in text.lower()] == []


def test_repeat_borrowers_do_not_flatter_a_model_and_what_was_found_is_recorded():
    random = np.random.default_rng(0)
    noise = {name: random.integers(0, 999, 300) for name in "ab"}
    people = made_up_loans(300, customer_id=[f"C{n}" for n in range(300)], sex=["male", "female"] * 150, **noise)
    frame = people.loc[people.index.repeat(10)].assign(late=random.choice([0, 1, 2, 98], 3000))
    result = scorecard.build(frame, target="status", bad="bad", **QUICK)
    assert not {"a", "b", "customer_id"} & {each.name for each in result.card.inputs}
    settings = load_settings(target="status", bad="bad", id="customer_id")
    named = prepare(read(frame, settings), settings)
    assert result.card.card.characteristics == fit_card(named.screened, named.settings).characteristics
    recorded = result.card.provenance.settings
    assert (recorded["protected"], recorded["columns"]["late"]["special"]) == (["sex"], {"98": ""})
    assert all(words in " ".join(result.notices) for words in ("300 borrowers", "98 in late", "sex was recognised"))
