import csv
import io
import itertools

import pandas as pd
import pytest

from scorecard.export.cases import cases
from scorecard.formats import export
from scorecard.model.condition import just_over
from tests.export.models import MODELS, card_of, scored_columns
from tests.support.random_models import random_model

every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@every_model
def test_every_value_route_and_knock_out_is_covered(model):
    table = cases(model)
    decided = model.decide(table)
    for name, grid in model.grids().items():
        if grid.input.formula:  # tests/test_formulas.py holds these to their cuts and ties
            continue
        missed = [cell for at, cell in enumerate(grid.cells) if at not in decided.applicants.cells[name]]
        # A range that holds one whole number alone has no fraction.
        assert all(cell.state == "fraction" and cell.value.stop - cell.value.start < 1e-9 for cell in missed), name
        numbers = set(pd.to_numeric(table[name], errors="coerce").dropna())
        for cut in grid.edges:
            written = cut if just_over(cut) is None else just_over(cut)
            beside = [number for number in numbers if (number >= cut) != (written >= cut)]
            assert written in numbers
            assert min(abs(number - written) for number in beside) <= max(2, 1e-9 * written)
    assert all(met.any() and not met.all() for met in decided.knock_outs)


@pytest.mark.parametrize("seed", range(6))
def test_each_rule_is_reached_and_each_cut_changes_the_rule(seed):
    model = random_model(seed, "tree")
    table = cases(model)
    assert set(table["expected_rule"]) == {rule.number for rule in model.tree.rules}
    for rule in model.tree.rules:
        reached = table[table["expected_rule"] == rule.number]
        for condition in rule.conditions:
            if condition.range and condition.range.low is not None:
                assert condition.range.low in set(pd.to_numeric(reached[condition.column], errors="coerce"))


def test_the_scores_on_both_sides_of_each_cut_off_are_there():
    model = card_of(("a", [1.0, 2.0, 3.0]), ("b", ["x", "y"]), ("c", [5.0]))
    known = [[line.points for line in part.lines[1:]] for part in model.card.characteristics]
    possible = {model.card.base + sum(points) for points in itertools.product(*known)}
    table = cases(model)
    shown = set(table.loc[table["expected_flags"].isna(), "expected_score"])
    for floor in (model.cutoffs.approve_from, model.cutoffs.refer_from, model.policy.grades[1].from_score):
        assert {min(s for s in possible if s >= floor), max(s for s in possible if s < floor)} <= shown


@every_model
def test_score_reads_the_file_and_gives_the_expected_answers(model, run, tmp_path):
    model.save(tmp_path / "model.json")
    assert run("export", tmp_path / "model.json", "--to", "tests", "--out", tmp_path / "cases.csv").exit_code == 0
    scored = run("score", tmp_path / "model.json", tmp_path / "cases.csv")
    assert scored.exit_code == 0, scored.stderr

    def answers(text):
        last = len(scored_columns(model, points=False))
        return [[cell.lstrip("' ") for cell in row[-last:]] for row in csv.reader(io.StringIO(text))][1:]

    assert answers(scored.stdout) == answers((tmp_path / "cases.csv").read_text("utf-8"))


def test_no_cell_is_a_formula_and_categories_survive_trimming():
    model = MODELS["awkward card"]
    cells = {cell for row in csv.reader(io.StringIO(export(model, "tests").decode())) for cell in row}
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    assert {"=1+1", "=SUM(A1) & `co`"} <= {cell.strip() for cell in cells}
