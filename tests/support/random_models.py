"""Seeded random models, written straight as data, and applicants who visit all their corners."""

import random
from itertools import pairwise

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.export.cases import cases
from scorecard.model.arithmetic import names as names_in
from scorecard.model.card import Card, Characteristic, Line
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.derive import asked
from scorecard.model.inputs import Formula, Input, Outcome, Special
from scorecard.model.model import CardModel, TreeModel
from scorecard.model.policy import DECISIONS, Cutoffs, Grade, KnockOut, Policy, Reason, ReasonBaseline, Ruling
from scorecard.model.tree import Branch, Leaf, Split, Tree
from scorecard.settings.formula import parse_formula

NAMES = ["income", "debt_ratio", "arrears", "purpose", "housing", "bankruptcies"]
LEVELS = ["car", "None", "NA", "Home repair", "other", "7", "Über"]
AWKWARD_NAMES = ["select", 'it\'s "x" \\ <b>', "=SUM(A1) & `co`", "収入 доход", "a.b:c%s{x}", "order"]
AWKWARD_LEVELS = ["O'Neil", 'say "hi"', "back\\", "</script><25> & up", "=1+1", "Übung Жилье 車", "a, or b*"]
CUTS = [[-500.0, 0.0, 1200.0, 25000.0, 1500000.0], [0.0001, 0.1, 0.3, 0.72, 43.5], [1.0, 2.0, 3.0, 6.0, 12.0]]
VALID = {0: (-1000.0, 2000000.0), 1: (0.0, 99.5), 2: (0.0, 20.0), 5: (0.0, 3.0)}


def random_model(seed, kind, graded=False, awkward=False):
    """A "card" or "tree" model. `awkward` puts quotes, markup, formulas and non-Latin text in every name.

    Number inputs have valid ranges, and two are counts, unless `seed % 5` is 4. When `seed % 6` is 5, training held
    nothing but special codes in one input.
    """
    rng = random.Random(seed)
    *inputs, extra = (_with_domain(input, position, seed) for position, input in enumerate(_inputs(rng, awkward)))
    outcome = Outcome("outcome", ("Low",), ("Average", "High"), True) if graded else Outcome("outcome", ("1",), ("0",))
    names = outcome.names[::-1] if graded else ("A", "B", "C")
    scorer = _card(rng, inputs, outcome) if kind == "card" else _tree(rng, inputs, outcome, 2 + (seed % 4 == 3))
    knock_outs = [KnockOut((Condition(extra.name, Range(1.0)),), f"Knock-out on {extra.label}")]
    for input in scorer.inputs:
        if input.kind == "category":
            when = (
                Condition(input.name, levels=("never booked",)),
                Condition(extra.name, Range(None, 5.0), blank=True),
            )
            knock_outs.append(KnockOut(when, f"Knock-out on {input.label}"))
    knock_outs = tuple(knock_outs[: seed % 3])
    floors = (545, 520, None) if kind == "card" else (None,) * 3
    grades = tuple(
        Grade(n, 100, 10 * i + 5, 0.1 * i + 0.05, (0.1 * i, 0.1 * i + 0.1), floors[i]) for i, n in enumerate(names)
    )
    policy = Policy(
        grades, "scores", 0.5, "{label} is missing or not recognised", knock_outs, (extra,) * bool(knock_outs)
    )
    shared = {"policy": policy, "id_column": "id" if seed % 2 else None}
    if kind == "tree":
        return TreeModel(tree=scorer, rulings=tuple(_ruling(rng, rule, names) for rule in scorer.rules), **shared)
    reason_baselines = tuple(_yardstick(rng, part) for part in scorer.characteristics)
    approve_from = int(scorer.base + sum(reason_baseline.near_cutoff for reason_baseline in reason_baselines))
    cutoffs = Cutoffs(approve_from, approve_from - rng.choice([0, 10]))
    method = "everyone" if seed % 4 > 1 else "near_cutoff"
    return CardModel(card=scorer, cutoffs=cutoffs, reason_baselines=reason_baselines, reason_method=method, **shared)


def random_applicants(model, rows, seed):
    """Values on and beside each cut and each end of the valid range, codes, blanks, other spellings and unknowns."""
    rng = np.random.default_rng(seed)
    if any(input.formula for input in model.inputs):
        return _formula_applicants(model, rows, rng)
    columns = {model.id_column: [f"{row:05}" for row in range(rows)]} if model.id_column else {}
    for name, grid in model.grids().items():
        if grid.input.kind == "number":
            usual = [cut + step for cut in grid.cuts or [0.0] for step in (0, -1, 1, -0.001)]
            usual += [np.nextafter(cut, -np.inf) for cut in grid.cuts if cut]
            rare, dtype = [np.nan, np.inf, *(special.code for special in grid.input.specials)], float
            usual, outside = _by_domain(grid.input, usual)
            rare += outside
        else:
            usual = [*grid.input.levels, f" {grid.input.levels[0].upper()} "]
            rare, dtype = [None, "unheard of", "never booked"], "str"
        values = np.array(usual + rare, object)
        odd = rng.random(rows) < (0.12 if grid.input.valid else 0.08)
        picks = np.where(odd, len(usual) + rng.integers(len(rare), size=rows), rng.integers(len(usual), size=rows))
        columns[name] = pd.Series(values[picks], dtype=dtype)
    return pd.DataFrame(columns, index=range(rows))


def formula_model(kind):
    """A ratio whose divisor is also an input, a margin over a difference, and years between dates.

    A knock-out reads a fourth formula, which no line or rule does.
    """
    rng, plain = random.Random(3), random_model(0, kind)
    codes = (Special(-9.0, seen=False), Special(-7.0, "no record"))
    income = Input(
        "income", "number", "Income", blank_seen=True, specials=codes, typical=(16e3, 40e3, 80e3), valid=(0.0, 2e6)
    )
    parts = {
        "income": income,
        "loan amount": Input(
            "loan amount", "number", "Loan amount", whole=True, typical=(2e3, 8e3, 2e4), valid=(0.0, 5e5)
        ),
        "costs": Input("costs", "number", "Costs", typical=(5e3, 12e3, 3e4), valid=(0.0, 1e6), changeable=False),
        "opened": Input(
            "opened", "date", "Opened", blank_seen=True, typical=(7305.0, 14610.0, 17897.0), changeable=False
        ),
        "applied": Input("applied", "date", "Applied", typical=(19358.0, 19723.0, 19723.0), changeable=False),
    }

    def derived(name, text, decimals, typical, valid, **seen):
        term = parse_formula(text)
        formula = Formula(term, decimals, tuple(parts[part] for part in names_in(term)), **seen)
        label = name.replace("_", " ").capitalize()
        return Input(name, "number", label, blank_seen=True, typical=typical, valid=valid, formula=formula)

    inputs = [
        income,
        derived("loan_to_income", "100 * `loan amount` / income", 2, (5.0, 20.0, 50.0), (0.0, 400.0), zero_seen=True),
        derived(
            "margin",
            "(costs - `loan amount`) / (income - costs) * (1 / 2)",
            1,
            (-1.0, 0.1, 1.0),
            (-50.0, 50.0),
            negative_seen=True,
        ),
        derived("years", "days(opened, applied) / 365.25", 0, (3.0, 14.0, 30.0), (0.0, 90.0)),
    ]
    cuts = [[12e3, 25e3, 50e3, 90e3], [1.01, 8.2, 20.0, 35.13], [-1.1, -0.3, 0.0, 0.4], [2.0, 5.0, 10.0, 25.0]]
    left = derived("left", "(income - costs) / 12", 0, (500.0, 2e3, 5e3), (-1e5, 2e5))
    knock_out = KnockOut((Condition("left", Range(None, -100.0)),), "Too little is left each month")
    policy = replace(plain.policy, knock_outs=(knock_out,), inputs=(left,))
    if kind == "tree":
        trees = (_tree(rng, inputs, plain.outcome, 2, cuts) for _ in range(100))
        tree = next(tree for tree in trees if len(tree.inputs) == 4 and len(tree.rules) < 8)
        return TreeModel(tree=tree, rulings=tuple(_ruling(rng, rule, "ABC") for rule in tree.rules), policy=policy)
    card = _card(rng, inputs, plain.outcome, cuts, fewest=4)
    baselines = tuple(_yardstick(rng, part) for part in card.characteristics)
    approve_from = int(card.base + sum(baseline.near_cutoff for baseline in baselines))
    return CardModel(
        card=card, cutoffs=Cutoffs(approve_from, approve_from - 10), reason_baselines=baselines, policy=policy
    )


def _formula_applicants(model, rows, rng):
    """The test applicants, typed, with a tenth of the cells taken from another of them."""
    table = cases(model)
    base = rng.integers(len(table), size=rows)
    columns = {model.id_column: [f"{row:05}" for row in range(rows)]} if model.id_column else {}
    for input in asked(model.inputs):
        picks = np.where(rng.random(rows) < 0.1, rng.integers(len(table), size=rows), base)
        cells = table[input.name].take(picks).reset_index(drop=True)
        columns[input.name] = cells.replace("unreadable", "inf").astype(float) if input.kind == "number" else cells
    return pd.DataFrame(columns)


def _by_domain(input, numbers):
    """Numbers that are known, and numbers that are not, with both ends of the valid range and their neighbours."""
    low, high = input.valid or (-np.inf, np.inf)
    if input.valid:
        numbers = [*numbers, low, high, low - 1, high + 1, low - 0.001, high + 0.001, np.nextafter(high, np.inf)]
    known = [n for n in numbers if input.numbers_seen and low <= n <= high and not (input.is_count and n % 1)]
    return known or [s.code for s in input.specials if s.seen] or numbers, [n for n in numbers if n not in known]


def _with_domain(input, position, seed):
    if position == 2 and seed % 6 == 5:
        return replace(input, numbers_seen=False, typical=())
    if input.kind == "category" or seed % 5 == 4:
        return input
    return replace(input, valid=VALID[position], is_count=position in (2, 5))


def _inputs(rng, awkward):
    for position, name in enumerate(AWKWARD_NAMES if awkward else NAMES):
        shared = {"label": name.replace("_", " ").capitalize(), "blank_seen": rng.random() < 0.7}
        if position in (3, 4):
            yield Input(name, "category", levels=tuple(rng.sample(AWKWARD_LEVELS if awkward else LEVELS, 6)), **shared)
        else:
            specials = (Special(-9.0, "", seen=False), Special(-7.0, "no record"), Special(98.0)) * (position == 2)
            typical = tuple(CUTS[min(position, 2)][::2])
            yield Input(name, "number", whole=position != 1, specials=specials, typical=typical, **shared)


def _partition(rng, input, position, parts, cuts):
    if not input.numbers_seen:
        blank = Condition(input.name, codes=(98.0,), blank=input.blank_seen, unknown=True)
        return [Condition(input.name, codes=(-7.0,)), blank]
    if input.kind == "category":
        levels = rng.sample(input.levels, len(input.levels))
        conditions = [Condition(input.name, levels=tuple(levels[part::parts])) for part in range(parts)]
    else:
        ends = [None, *sorted(rng.sample(cuts[position], parts - 1)), None]
        conditions = [Condition(input.name, Range(low, high)) for low, high in pairwise(ends)]
    for code in [special.code for special in input.specials if special.seen] + [None] * input.blank_seen:
        if parts > 2 and rng.random() < 0.5:
            conditions.append(Condition(input.name))
            at = -1
        else:
            at = rng.randrange(len(conditions))
        conditions[at] = replace(
            conditions[at], **{"blank": True} if code is None else {"codes": (*conditions[at].codes, code)}
        )
    at = rng.randrange(len(conditions))
    conditions[at] = replace(conditions[at], unknown=True)
    return conditions


def _counts(rng, outcome):
    return tuple(rng.randint(5, 200) for _ in outcome.names)


def _card(rng, inputs, outcome, cuts=CUTS, fewest=2):
    parts = []
    for position, input in enumerate(inputs):
        conditions = _partition(rng, input, position, rng.randint(fewest, 4), cuts)
        lines = (Line(when, 0 if when.unknown else 5 * rng.randint(1, 8), _counts(rng, outcome)) for when in conditions)
        parts.append(Characteristic(input.name, tuple(lines)))
    return Card(tuple(inputs), outcome, 460, tuple(parts), shifts=(0, 40) if outcome.graded else (0,))


def _tree(rng, inputs, outcome, first_answers, cuts=CUTS):
    def grow(path, depth):
        position = rng.randrange(len(inputs))
        input = inputs[position]
        sides = _partition(rng, input, position, 2 if depth else first_answers, cuts)
        merged = [path[input.name] & side if input.name in path else side for side in sides]
        grid = Grid(input, merged)
        if depth == 4 or rng.random() < 0.12 * depth or not all((grid.matches(c) & grid.known).any() for c in merged):
            counts = _counts(rng, outcome)
            shares = [round(count / sum(counts), 4) for count in counts[:-1]]
            return Leaf(counts, (*shares, round(1 - sum(shares), 4)))
        used.add(input.name)
        return Split(
            tuple(Branch(s, grow(path | {input.name: m}, depth + 1)) for s, m in zip(sides, merged, strict=True))
        )

    used = set()
    root = grow({}, 0)
    return Tree(tuple(input for input in inputs if input.name in used), outcome, root)


def _yardstick(rng, part):
    top = max(line.points for line in part.lines)
    wording = tuple(f"{part.column}: line {number}" for number in range(1, len(part.lines) + 1))
    return ReasonBaseline(round(top * rng.uniform(0.4, 0.8), 2), round(top * rng.uniform(0.05, 0.5), 2), wording)


def _ruling(rng, rule, grades):
    decision = rng.choice(DECISIONS)
    reasons = tuple(
        Reason(f"{condition.column}: rule {rule.number}", condition.column) for condition in rule.conditions
    )
    return Ruling(decision, rng.choice(grades), () if decision == "approve" else reasons[: rng.randint(1, 4)])
