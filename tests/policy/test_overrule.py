import re
import tomllib

import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.model.storage import load
from scorecard.model.tree import Tree
from scorecard.policy.decide import make_model
from scorecard.policy.overrule import overrule
from scorecard.resources import bundled
from scorecard.settings.load import load_settings
from scorecard.settings.syntax import spell
from tests.policy.cases import (
    AGE,
    CARD,
    HOME,
    OUTCOME,
    SEEDS,
    TREE,
    ask,
    between,
    by_home,
    card_of,
    leaf,
    random_case,
    small_book,
)

MIDDLE = "income >= 20000 and income < 40000"
RULE_2 = {"rule": 2, "when": f"home = own and {MIDDLE}"}
YOUNG, OLD = between("age", None, 40.0, unknown=True), between("age", 40.0)


def edited(scorer, *entries, book=None):
    book, kind = book or small_book(ages=("age",)), "tree" if isinstance(scorer, Tree) else "card"
    signed = [{"model": kind, "by": "Credit committee", "reason": "Policy"} | entry for entry in entries]
    settings = load_settings(approval_rate=0.6, overrules=signed)
    return overrule(replace(make_model(scorer, book, settings), id_column="id"), book, settings)


def scored(model, **applicant):
    return model.score(pd.DataFrame([applicant])).iloc[0]


def test_new_points_move_the_score_the_cutoff_and_the_reasons():
    model = edited(CARD, {"line": "home = RENT", "points": 45})
    assert scored(model, income=30_000, home="rent")["score"] == 565
    assert model.cutoffs.approve_from == 560
    assert scored(model, income=30_000, home="own")[["reason_1", "decision"]].tolist() == [
        "Income too low: 20,000 to under 40,000",
        "decline",
    ]
    (edit,) = model.policy.edits
    assert (edit.change, edit.by, edit.reason) == (
        "Home is rent: points changed from 0 to 45",
        "Credit committee",
        "Policy",
    )
    assert model.id_column == "id"
    assert scored(model, income=30_000, home="boat")["score"] == 530


def test_moving_a_threshold_equals_changing_both_its_lines_and_recounts():
    moved = edited(CARD, {"threshold": "income < 20000", "move_to": 35_000})
    both = edited(
        CARD,
        {"line": "income < 20000", "values": "income < 35000"},
        {"line": MIDDLE, "values": "income >= 35000 and income < 40000"},
    )
    assert moved.card == both.card
    assert [line.counts for line in moved.card.characteristics[0].lines[:2]] == [(170, 430), (0, 0)]
    assert moved.policy.edits[0].change == "Income: threshold moved from 20,000 to 35,000"


def test_moving_a_trees_threshold_gives_new_rates():
    model = edited(TREE, {"threshold": "income >= 40000", "move_to": 60_000})
    assert [rule.leaf.counts for rule in model.tree.rules] == [(100, 100), (24, 376), (60, 340), (0, 0)]
    assert scored(model, income=50_000, home="rent")["probability_bad"] == pytest.approx(0.15, abs=0.005)


def test_an_overruled_rule_carries_its_own_reason():
    model = edited(TREE, RULE_2 | {"decision": "refer", "applicant_reason": "Income needs proof"})
    row = scored(model, income=30_000, home="own")
    assert (row["decision"], row["reason_1"], pd.isna(row["reason_2"])) == ("refer", "Income needs proof", True)
    assert model.policy.approval_rate == 0.4
    assert model.policy.edits[0].change == "Rule 2: decision set to “refer”, where the cut-off gives “approve”"


def test_an_overrule_for_the_other_kind_changes_nothing():
    assert edited(CARD, RULE_2 | {"model": "tree", "decision": "approve"}) == edited(CARD)


@pytest.mark.parametrize(
    ("scorer", "entry", "message"),
    [
        (CARD, {"line": "income < 20000", "values": "income < 15000"}, "a gap at values from 15000 to under 20000"),
        (
            CARD,
            {"line": "income < 20000", "values": "income < 25000"},
            "an overlap at values from 20000 to under 25000",
        ),
        (CARD, {"line": "home = own", "values": "home in (own, rent)"}, "an overlap at 'rent'"),
        (CARD, {"line": "home = own", "values": "income < 5"}, "categories of 'home'"),
        (CARD, {"line": "income < 25000", "points": 1}, f"no line 'income < 25000'.*\n  {MIDDLE}\n"),
        (CARD, {"line": "debt < 1", "points": 1}, "does not use 'debt'"),
        (CARD, {"line": "home = own"}, "line, with points, values or both"),
        (CARD, {"line": "home = own", "points": 1, "reason": " "}, "a name in `by` and a `reason`"),
        (CARD, {"threshold": "income < 1", "move_to": 2}, "no threshold.*\n  income < 20000\n  income < 40000"),
        (CARD, {"threshold": "income < 20000", "move_to": 40_000}, "passes the next threshold"),
        (CARD, RULE_2 | {"decision": "approve"}, "For a card, give"),
        (TREE, {"threshold": "income < 20000", "move_to": 45_000}, "No value of 'income' can reach rule 2"),
        (TREE, {"rule": 9, "decision": "approve"}, "no rule 9"),
        (TREE, {"rule": 2, "decision": "approve"}, f'Add the conditions.*when = "{MIDDLE} and home = own"'),
        (TREE, RULE_2 | {"rule": 3, "decision": "approve"}, "now rule 2"),
        (TREE, RULE_2 | {"when": "home = own", "decision": "approve"}, "No rule has those conditions"),
        (TREE, RULE_2 | {"decision": "decline"}, "needs an applicant_reason"),
        (card_of(500, (AGE, [(YOUNG, 0), (OLD, 9)])), {"line": "age < 40", "points": 10}, "62 and over"),
        (
            Tree((AGE, HOME), OUTCOME, ask((YOUNG, by_home(leaf(0.1), leaf(0.3))), (OLD, leaf(0.1)))),
            {"rule": 3, "when": "age >= 40", "decision": "refer", "applicant_reason": "Age"},
            "Rule 3 holds ages of 62 and over.* worse than rule 1",
        ),
    ],
)
def test_an_unsound_edit_is_refused_by_name(scorer, entry, message):
    with pytest.raises(InputError, match=rf"(?s)^Overrule 1 \(by Credit committee\): .*{message}"):
        edited(scorer, entry)


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_any_line_and_any_rule_can_be_named_with_the_text_that_a_refusal_offers(seed):
    model, book, _ = random_case(seed, "card")
    lines = [line for part in model.card.characteristics for line in part.lines]
    model = edited(model.card, *({"line": spell(line.when), "points": n} for n, line in enumerate(lines)), book=book)
    assert [line.points for part in model.card.characteristics for line in part.lines] == list(range(len(lines)))

    model, book, _ = random_case(seed, "tree")
    entries = [{"rule": rule.number, "decision": "approve"} for rule in model.tree.rules if rule.conditions]
    for entry in entries:
        with pytest.raises(InputError) as refusal:
            edited(model.tree, entry, book=book)
        entry |= tomllib.loads(re.search("when = .*", str(refusal.value))[0])
    assert {ruling.decision for ruling in edited(model.tree, *entries, book=book).rulings} == {"approve"}


def test_one_build_applies_the_edits_and_lists_them(demo, run, tmp_path):
    line, rule = demo.card.card.characteristics[0].lines[-1], demo.tree.tree.rules[0]
    (tmp_path / "edits.toml").write_text(f"""folds = 2
{(bundled("data") / "loans.toml").read_text()}
[audit]
alternatives = false

[[overrules]]
model = "card"
line = "{spell(line.when)}"
points = {line.points + 7}
by = "Credit committee"
reason = "Seen in collections"

[[overrules]]
model = "tree"
rule = 1
when = "{" and ".join(map(spell, rule.conditions))}"
decision = "refer"
applicant_reason = "Income needs proof"
by = "Credit committee"
reason = "Too few loans"
""")
    options = ("--config", tmp_path / "edits.toml", "--baselines", "none", "--out", tmp_path)
    assert run("build", bundled("data") / "loans.csv", *options).exit_code == 0
    assert load(tmp_path / "card.json").card.characteristics[0].lines[-1].points == line.points + 7
    assert load(tmp_path / "tree.json").rulings[0].decision == "refer"
    assert "Seen in collections" in (tmp_path / "scorecard.html").read_text()
    assert "Too few loans" in (tmp_path / "rulebook.html").read_text()
