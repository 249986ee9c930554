"""What must hold for any model: true and adverse reasons for every refusal, and advice that works."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from scorecard.explanation.examples import made_up
from scorecard.explanation.explain import explain_all
from scorecard.model.policy import DECISIONS
from scorecard.model.storage import from_json
from scorecard.policy.changeable import is_sensible
from tests.policy.cases import SEEDS, random_case
from tests.support.random_models import random_applicants

each_seed = pytest.mark.parametrize("seed", SEEDS)
each_kind = pytest.mark.parametrize("kind", ["card", "tree"])


def scored_applicants(seed, kind):
    model = random_case(seed, kind)[0]
    frame = random_applicants(model, 300, seed + 100)
    scored = model.score(frame, check_units=False)
    reasons = [[text for text in row if isinstance(text, str)] for row in scored.filter(like="reason_").to_numpy()]
    return model, frame, scored, reasons


def told(model, column, frame, row):
    """The reason of a blank, a special code or a category, whichever line it is on."""
    value = frame[column].iloc[row]
    value = value.strip().lower() if isinstance(value, str) else value
    for when, text in ((s.when, s.text) for s in model.policy.stand_ins if s.when.column == column):
        if when.blank if pd.isna(value) else value in (*when.codes, *map(str.lower, when.levels)):
            return text
    return None


def on_merit(model, reasons):
    others = {out.reason for out in model.policy.knock_outs} | set(map(model.unknown_reason, model.inputs))
    return [text for text in reasons if text not in others]


@each_seed
@each_kind
def test_every_decline_and_referral_has_distinct_reasons_and_no_approval_has_any(seed, kind):
    model, _, scored, reasons = scored_applicants(seed, kind)
    assert [bool(own) for own in reasons] == (scored["decision"] != "approve").tolist()
    assert all(len(set(own)) == len(own) for own in reasons)
    assert from_json(model.to_json()) == model


@each_seed
def test_a_cards_reasons_are_the_applicants_own_lines_furthest_below_the_reference_group(seed):
    model, frame, _, reasons = scored_applicants(seed, "card")
    applicants = model.card.locate(frame)
    lines = [part.locate(applicants) for part in model.card.characteristics]
    for row, own in enumerate(reasons):
        shortfalls = {"near_cutoff": {}, "everyone": {}}
        for part, reason_baseline, at in zip(model.card.characteristics, model.reason_baselines, lines, strict=True):
            points = part.lines[at[row]].points
            for method, found in shortfalls.items():
                if points < getattr(reason_baseline, method):
                    assert points < max(line.points for line in part.lines)
                    found[told(model, part.column, frame, row) or reason_baseline.wording[at[row]]] = round(
                        getattr(reason_baseline, method) - points, 6
                    )
        found = shortfalls[model.reason_method] or shortfalls["near_cutoff"]
        given = on_merit(model, own)
        assert given == sorted(found, key=lambda text: -found[text])[: len(given)]
        assert not given or len(own) == 4 or len(given) == len(found)


@each_seed
def test_a_trees_reasons_are_conditions_of_the_rule_that_shut_out_a_better_rule(seed):
    model = random_case(seed, "tree")[0]
    rules, grids = model.tree.rules, model.grids()
    merits = model.tree.merit(np.arange(1, len(rules) + 1))
    risks = model.tree.probability_bad(np.arange(1, len(rules) + 1))
    for rule, ruling, merit, risk in zip(rules, model.rulings, merits, risks, strict=True):
        for reason in ruling.reasons:
            if reason.column is None:
                assert ruling.decision == "refer"
                continue
            (own,) = (c for c in rule.conditions if c.column == reason.column)
            assert model.input(own.column).label in reason.text
            assert any(
                not (grids[own.column].matches(c) & grids[own.column].matches(own)).any()
                for other in rules
                if merits[other.number - 1] > merit or risks[other.number - 1] < risk
                for c in other.conditions
                if c.column == own.column
            )


@each_seed
@each_kind
def test_every_suggested_change_alters_the_decision_and_moves_only_what_may_move(seed, kind):
    model, frame, _, _ = scored_applicants(seed, kind)
    frame = frame[:40]
    advice = [(row, e, change) for row, e in enumerate(explain_all(model, frame)) for change in e.changes]
    changed = frame.iloc[[row for row, _, _ in advice]].reset_index(drop=True)
    for position, (_, explanation, change) in enumerate(advice):
        assert DECISIONS.index(change.decision) < DECISIONS.index(explanation.decision)
        for step in change.steps:
            input = model.input(step.column)
            assert input.changeable and not pd.isna(step.value)
            assert not {step.value, changed.loc[position, step.column]} & {special.code for special in input.specials}
            changed.loc[position, step.column] = step.value
    assert model.score(changed, check_units=False)["decision"].tolist() == [change.decision for _, _, change in advice]


def values_in(grid):
    for cell in grid.cells:
        if cell.state == "range":
            inside = cell.value.low if cell.value.low is not None else min(cell.value.stop, 0) - 1000.5
            yield inside + 0.001 * any(inside == special.code for special in grid.input.specials)
        elif cell.state == "level" and cell.known:
            yield cell.value


@pytest.mark.parametrize("seed", SEEDS[:14])
@each_kind
def test_no_change_of_fewer_inputs_would_do(seed, kind):
    model, frame, scored, _ = scored_applicants(seed, kind)
    frame = frame[(scored["decision"] != "approve") & scored["flags"].isna()][:3]
    for (_, row), explanation in zip(frame.iterrows(), explain_all(model, frame), strict=True):
        options = {
            name: [row[name], *(value for value in values_in(grid) if is_sensible(grid.input, row[name], value))]
            if grid.input.changeable and row[name] not in [special.code for special in grid.input.specials]
            else [row[name]]
            for name, grid in model.grids().items()
        }
        picks = np.array(list(product(*(range(len(own)) for own in options.values()))))
        columns = {name: pd.Series(own).take(picks[:, i]).array for i, (name, own) in enumerate(options.items())}
        decisions = model.decide(pd.DataFrame(columns, index=range(len(picks)))).decisions
        better = (picks > 0).sum(axis=1)[decisions < DECISIONS.index(explanation.decision)]
        assert [len(change.steps) for change in explanation.changes[:1]] == sorted(better)[:1]
        assert (decisions == 0).any() == any(change.decision == "approve" for change in explanation.changes)


@each_seed
@each_kind
def test_the_recorded_figures_are_those_of_the_books_own_rows(seed, kind):
    model, book, _ = random_case(seed, kind)
    scored = model.score(book.frame)
    assert model.policy.approval_rate == pytest.approx(
        np.average(scored["decision"] == "approve", weights=book.weights), abs=1e-6
    )
    for grade in model.policy.grades:
        rows = (scored["grade"] == grade.name).to_numpy()
        assert (grade.count, grade.bads) == (rows.sum(), book.bad[rows].sum())
        assert grade.interval[0] <= grade.probability_bad <= grade.interval[1]
        if rows.any():
            mean = np.average(scored["probability_bad"][rows], weights=book.weights[rows])
            assert grade.probability_bad == pytest.approx(mean, abs=1e-6)
    if model.outcome.graded:
        likeliest = model.scorer.shares(model.scorer.results(book.frame)).argmax(axis=1)
        assert scored["grade"].tolist() == [model.outcome.names[level] for level in likeliest]


@each_seed
@each_kind
def test_made_up_applicants_show_each_decision_once(seed, kind):
    model, _, scored, _ = scored_applicants(seed, kind)
    examples = model.score(made_up(model))
    assert examples["flags"].isna().all()
    assert examples["decision"].tolist() == [d for d in DECISIONS if d in set(examples["decision"])]
    assert set(scored["decision"][scored["flags"].isna()]) <= set(examples["decision"])
