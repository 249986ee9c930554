"""The models that every export is checked on, and the check itself."""

import math

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.export.cases import cases
from scorecard.export.program import Program
from scorecard.intake.intake import take_in
from scorecard.intake.split import split
from scorecard.model.card import Card, Characteristic, Line
from scorecard.model.condition import Condition, Range
from scorecard.model.derive import asked
from scorecard.model.inputs import Input, Outcome
from scorecard.model.model import CardModel, TreeModel
from scorecard.model.policy import Cutoffs, KnockOut, Reason, ReasonBaseline, Ruling
from scorecard.model.tree import Leaf, Tree
from scorecard.values.days import iso_date
from scorecard.warehouse.loans import read_loans
from tests.support.random_models import formula_model, random_applicants, random_model
from tests.support.random_policy import with_policy
from tests.support.stand_ins import with_stand_ins

OUTCOME = Outcome("outcome", ("1",), ("0",))


def card_of(*columns, id_column=None, wording="{}: line {}"):
    """A card from (name, levels) for a category or (name, cuts) for a number. No two scores are alike."""
    inputs, parts, reason_baselines = [], [], []
    for position, (name, values) in enumerate(columns):
        if isinstance(values[0], str):
            inputs.append(Input(name, "category", name, levels=tuple(values), blank_seen=True))
            conditions = [Condition(name, levels=(level,)) for level in values]
        else:
            inputs.append(Input(name, "number", name, blank_seen=True))
            conditions = [Condition(name, Range(*ends)) for ends in zip([None, *values], [*values, None], strict=True)]
        conditions = [Condition(name, unknown=True), Condition(name, blank=True), *conditions]
        lines = tuple(Line(when, (position + 1) * at, (1, 1)) for at, when in enumerate(conditions))
        parts.append(Characteristic(name, lines))
        top = lines[-1].points
        reason_baselines.append(ReasonBaseline(top, top, tuple(wording.format(name, at) for at in range(len(lines)))))
    top = 500 + sum(part.lines[-1].points for part in parts)
    return CardModel(
        card=Card(tuple(inputs), OUTCOME, 500, tuple(parts)),
        cutoffs=Cutoffs(top, top - 2),
        reason_baselines=tuple(reason_baselines),
        policy=random_model(0, "card").policy,
        id_column=id_column,
    )


def _one_rule():
    tree = Tree((), OUTCOME, Leaf((30, 70), (0.3, 0.7)))
    ruling = Ruling("refer", "B", (Reason("No rule meets the cut-off"),))
    return TreeModel(tree=tree, rulings=(ruling,), policy=random_model(0, "tree").policy, id_column="id")


def _strict_knock_outs():
    """Over 0, exactly 2.5, and 0.3 or less."""
    model = card_of(("bankruptcies", [3.0]), ("ratio", [0.3, 7.0]))
    over = {end: math.nextafter(end, math.inf) for end in (0.0, 2.5, 0.3)}
    tests = [("bankruptcies", Range(over[0.0])), ("ratio", Range(2.5, over[2.5])), ("ratio", Range(None, over[0.3]))]
    knock_outs = tuple(KnockOut((Condition(*test),), f"Knock-out {at}") for at, test in enumerate(tests))
    return replace(model, policy=replace(model.policy, knock_outs=knock_outs))


def _valid_ranges():
    """Knock-outs that reach past the valid range, on a count and on an amount."""
    model = card_of(("age", [25.0, 40.0]), ("ratio", [0.3]), ("loans", [1.0, 2.0]))
    age, ratio, loans = model.inputs
    inputs = (
        replace(age, valid=(21.0, 90.0), is_count=True, whole=True),
        replace(ratio, valid=(-0.5, 1.1)),
        replace(loans, is_count=True, whole=True),
    )
    tests = [("age", Range(None, 18.0)), ("age", Range(80.0)), ("ratio", Range(2.0)), ("loans", Range(5.0))]
    knock_outs = tuple(KnockOut((Condition(*test),), f"Knock-out {at}") for at, test in enumerate(tests))
    return replace(model, card=replace(model.card, inputs=inputs), policy=replace(model.policy, knock_outs=knock_outs))


def long_knock_outs(values=70):
    """One knock-out for each of many values, and one that lists every third category."""
    branches = [f"branch {number}" for number in range(3 * values)]
    model = card_of(("code", [500.0]))
    knock_outs = [KnockOut((Condition("branch", levels=tuple(branches[::3])),), "Closed branch")]
    for code in map(float, range(values)):
        knock_outs.append(KnockOut((Condition("code", Range(code, math.nextafter(code, math.inf))),), "Barred code"))
    branch = Input("branch", "category", "Branch", levels=tuple(branches))
    return replace(model, policy=replace(model.policy, knock_outs=tuple(knock_outs), inputs=(branch,)))


def _reserve():
    """Most applicants who miss the cut-off are above everyone's mean throughout."""
    model = card_of(("income", [10.0, 20.0]), ("home", ["rent", "own"]))
    reason_baselines = tuple(replace(reason_baseline, everyone=2.5) for reason_baseline in model.reason_baselines)
    return replace(model, reason_baselines=reason_baselines, reason_method="everyone")


PLAIN = {
    "card": with_stand_ins(random_model(1, "card")),
    "graded card": random_model(2, "card", graded=True),
    "tree": with_stand_ins(random_model(5, "tree")),
    "three answers": with_stand_ins(random_model(7, "tree")),
    "graded tree": random_model(4, "tree", graded=True),
    "empty card": card_of(id_column="id"),
    "one rule": _one_rule(),
    "strict knock-outs": _strict_knock_outs(),
    "valid ranges": _valid_ranges(),
    "formula card": formula_model("card"),
    "formula tree": formula_model("tree"),
    "card with terms": with_policy(random_model(3, "card"), 0),
    "tree with terms": with_policy(random_model(5, "tree"), 1),
    "reserve reasons": _reserve(),
    "our own names": card_of(
        ("score", [600.0]),
        ("grade", ["A", "B"]),
        ("flags", ["blank", "an unknown value"]),
        ("score_value", [1e-05, 2.5e16]),
        ("Score Value", [1.0]),
        ("case", [0.0]),
        ("reason_1", ["1", "2"]),
        id_column="loan id",
    ),
}
AWKWARD = {
    "awkward card": random_model(11, "card", awkward=True),
    "awkward tree": with_stand_ins(random_model(5, "tree", graded=True, awkward=True)),
    "awkward text": card_of(
        ("città", ["İstanbul", "ΟΔΟΣ", "Straße", "Москва", "[é]?*", "two  spaces", "two spaces", "line\nbreak"]),
        ("-x -- /* y", ["${spark.master}", "a|b~", "@x", "100%", "//", "{1}", "a]]>b 🏠 c"]),
        wording="={}|'${{spark.master}}\\n\" {}",
    ),
}
MODELS = PLAIN | AWKWARD
_MADE_UP = {}


def made_up(model):
    """The exported test applicants, every cell as text."""
    if (version := model.version) not in _MADE_UP:
        _MADE_UP[version] = cases(model)
    return _MADE_UP[version][[*filter(None, [model.id_column]), *(input.name for input in asked(model.inputs))]]


def typed(model, rows=150):
    return random_applicants(model, rows, seed=0)


def held_out(result, model):
    book, _ = take_in(*read_loans(result.inputs[0], result.settings))
    holdout = split(book, result.settings).holdout.booked
    columns = {
        input.name: holdout.parts[input.name].map(iso_date, na_action="ignore")
        if input.kind == "date"
        else holdout.frame[input.name]
        for input in asked(model.inputs)
    }
    columns |= {name: cells.astype("str") for name, cells in columns.items() if cells.dtype == "category"}
    return pd.DataFrame(columns | ({model.id_column: "none"} if model.id_column else {})).reset_index(drop=True)


def records(model, frame):
    """Each applicant as a program would pass one: numbers as numbers, a blank as None, unreadable text as text."""

    def value(cell, input):
        if pd.isna(cell):
            return None
        if input.kind != "number" or cell == "unreadable":
            return str(cell)
        return float(cell) if math.isfinite(float(cell)) else "unreadable"

    columns = {input.name: [value(cell, input) for cell in frame[input.name]] for input in asked(model.inputs)}
    return [{name: cells[row] for name, cells in columns.items()} for row in range(len(frame))]


def has_points(model):
    """The models with terms are also exported with their reason codes and points."""
    return bool(model.policy.terms)


def scored_columns(model, points=None):
    return list(Program(model, points=has_points(model) if points is None else points).outputs)


def assert_agrees(rows, model, frame, points=None):
    """`rows` holds the scored columns after the id, with None for an absent reason or flag."""
    points = has_points(model) if points is None else points
    expected = replace(model, id_column=None).score(frame, check_units=False, points=points).astype(object)
    expected = expected.where(expected.notna(), None).to_numpy().tolist()
    assert len(rows) == len(expected) > 0
    for at, (got, wanted) in enumerate(zip(rows, expected, strict=True)):
        assert [got[0], *got[2:]] == [wanted[0], *wanted[2:]], frame.iloc[at].to_dict()
    np.testing.assert_allclose([row[1] for row in rows], [row[1] for row in expected], rtol=1e-12)
