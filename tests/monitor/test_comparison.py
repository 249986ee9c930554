import json

import pytest
from msgspec.structs import replace

import scorecard
from data.generate import loan_book
from scorecard.model.policy import Cutoffs
from scorecard.monitor.changes import changes
from scorecard.policy.overrule import overrule
from scorecard.settings.load import load_settings
from tests.policy.cases import CARD, TREE, small_book, small_model


def test_swap_sets_agree_with_the_scored_rows(demo):
    loans = loan_book(3000, seed=3)
    found = scorecard.compare_models(demo.tree, demo.card, loans).figures
    old, new = (model.score(loans)["decision"] for model in (demo.tree, demo.card))
    for swap, rows in [
        (found.swapped_in, (old != "approve") & (new == "approve")),
        (found.swapped_out, (old == "approve") & (new != "approve")),
    ]:
        assert (swap.rows, swap.bad.value) == (
            rows.sum(),
            pytest.approx((loans["outcome"][rows] == "defaulted").mean()),
        )
        assert swap.groups["sex"] == loans["sex"][rows].value_counts().to_dict()
    assert found.decisions["decline"]["refer"] == ((old == "decline") & (new == "refer")).sum()


def test_the_command_names_what_changed(run, demo, demo_folder, tmp_path):
    loan_book(500).drop(columns="outcome").to_csv(tmp_path / "new.csv", index=False)
    was = demo.card.cutoffs
    replace(demo.card, cutoffs=Cutoffs(was.approve_from + 10, was.refer_from)).save(tmp_path / "strict.json")
    done = run("compare", demo_folder / "card.json", tmp_path / "strict.json", tmp_path / "new.csv", "--out", tmp_path)
    assert f"What changed:\n  Approve from: {was.approve_from} -> {was.approve_from + 10}\n" in done.stdout
    saved = json.loads((tmp_path / "compare.json").read_text())
    assert saved["swapped_in"]["rows"] == 0 < saved["swapped_out"]["rows"]
    assert "same policy" in run("compare", *[demo_folder / "tree.json"] * 2, tmp_path / "new.csv").stdout


def test_a_reworded_reason_is_a_change(demo):
    was = demo.card.ranked_reasons()[0].text
    reason_baselines = tuple(
        replace(y, wording=tuple("New words" if text == was else text for text in y.wording))
        for y in demo.card.reason_baselines
    )
    (change,) = changes(demo.card, replace(demo.card, reason_baselines=reason_baselines))
    assert change.new == "“New words”"


def test_a_moved_threshold_is_shown_as_old_and_new_of_the_same_line_or_rule():
    def moved(scorer, kind):
        edit = {"model": kind, "threshold": "income < 40000", "move_to": 45_000, "by": "Committee", "reason": "Bands"}
        old = small_model(scorer)
        new = overrule(old, small_book(), load_settings(overrules=[edit]))
        return {str(change.subject): (str(change.old), str(change.new)) for change in changes(old, new)}

    assert moved(CARD, "card")["income, line 3"] == ("40,000 or more: 60 points", "45,000 or more: 60 points")
    assert moved(TREE, "tree")["Rule 4, income"] == ("40,000 or more", "45,000 or more")
