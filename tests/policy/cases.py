"""Small scorers whose answers can be worked out on paper, and seeded random books with their models."""

from functools import cache

import numpy as np
import pandas as pd

from scorecard.learn.fit import fit_both
from scorecard.model.card import Card, Characteristic, Line
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input, Outcome, Special
from scorecard.model.tree import Branch, Leaf, Split, Tree
from scorecard.policy.decide import make_model
from scorecard.settings.load import load_settings
from tests.support.books import make_book
from tests.support.random_models import random_applicants, random_model

OUTCOME = Outcome("outcome", ("bad",), ("good",))
INCOME = Input(
    "income", "number", "Income", whole=True, specials=(Special(-7.0, "no file"),), blank_seen=True,
    typical=(10_000.0, 30_000.0, 60_000.0),
)  # fmt: skip
HOME = Input("home", "category", "Home", levels=("own", "rent"))
AGE = Input("age", "number", "Age", whole=True, typical=(25.0, 40.0, 65.0))

# Each kind of applicant: income, home, age, loans, bad loans. On CARD they score 560, 550, 530, 520, 500 and 490.
KINDS = [
    (50_000, "own", 65, 200, 4),
    (50_000, "rent", 30, 200, 10),
    (30_000, "own", 30, 200, 20),
    (30_000, "rent", 65, 200, 50),
    (10_000, "own", 65, 100, 40),
    (10_000, "rent", 30, 100, 60),
]


def between(column, low=None, high=None, **rest):
    return Condition(column, Range(low, high), **rest)


def card_of(base, *parts):
    """Each part is an input and its (condition, points) pairs."""
    lines = [Characteristic(i.name, tuple(Line(when, points, (0, 0)) for when, points in own)) for i, own in parts]
    return Card(tuple(input for input, _ in parts), OUTCOME, base, tuple(lines))


def leaf(probability):
    return Leaf((0, 0), (probability, round(1 - probability, 4)))


def ask(*pairs):
    return Split(tuple(Branch(when, then) for when, then in pairs))


def by_home(own, rent):
    return ask((OWNS, own), (RENTS, rent))


def by_income(cut, under, over):
    return ask(
        (between("income", None, cut, codes=(-7.0,), blank=True, unknown=True), under), (between("income", cut), over)
    )


OWNS, RENTS = Condition("home", levels=("own",)), Condition("home", levels=("rent",), unknown=True)
INCOME_LINES = [
    (between("income", None, 20_000.0, unknown=True), 0),
    (between("income", 20_000.0, 40_000.0), 30),
    (between("income", 40_000.0), 60),
    (Condition("income", codes=(-7.0,)), 10),
    (Condition("income", blank=True), 5),
]
CARD = card_of(490, (INCOME, INCOME_LINES), (HOME, [(OWNS, 10), (RENTS, 0)]))
TREE = Tree(
    (INCOME, HOME),
    OUTCOME,
    by_income(20_000.0, leaf(0.5), by_income(40_000.0, by_home(leaf(0.1), leaf(0.25)), leaf(0.035))),
)


def small_book(**rest):
    """1,000 loans. Every tenth of each kind has a bankruptcy."""
    rows = [
        (income, home, age, int(row % 10 == 9), row >= bads)
        for income, home, age, loans, bads in KINDS
        for row in range(loans)
    ]
    frame = pd.DataFrame(rows, columns=["income", "home", "age", "bankruptcies", "good"])
    return make_book(frame.drop(columns="good"), frame["good"], **rest)


def small_model(scorer, book=None, **options):
    return make_model(scorer, small_book() if book is None else book, load_settings(**options))


def knock_out(*conditions):
    return [{"when": when, "reason": f"Knock-out {number}"} for number, when in enumerate(conditions, 1)]


POLICIES = [
    {},
    {"approval_rate": 0.05},
    {"approval_rate": 0.5, "refer_band": 0.2, "reason_method": "everyone"},
    {"approval_rate": 0.9},
    {"max_bad_rate": 0.2, "refer_band": 0.1},
    {"costs": (4, 1), "language": "de"},
    {"approve_from": 580, "refer_from": 520, "reason_method": "everyone"},
]
SEEDS = range(28)


@cache
def random_case(seed, kind):
    """A model with its book and settings. Odd seeds are fitted; even ones have arbitrary points and rates."""
    random, graded = np.random.default_rng(seed), seed % 3 == 2
    truth = random_model(3 * seed + 1, kind, graded)
    frame = random_applicants(truth, [60, 400, 900][seed % 5 % 3], seed).drop(columns="id", errors="ignore")
    frame = frame.replace(np.inf, np.nan).assign(bankruptcies=random.poisson(0.1, len(frame)))
    or_worse = truth.scorer.shares(truth.scorer.results(frame)).cumsum(axis=1)[:, :-1]
    levels = (random.random((len(frame), 1)) > or_worse).sum(axis=1)
    levels[:4] = 0
    weights = random.uniform(0.2, 3, len(frame)) if seed % 4 < 2 else None
    book = make_book(frame, levels, order=truth.outcome.names if graded else None, weights=weights)
    first = truth.scorer.inputs[0].name
    outs = knock_out("bankruptcies > 1", f"bankruptcies = 1 and {first} is not blank")[: seed % 4 % 3]
    settings = load_settings(special=[-9, -7, 98], knock_outs=outs, **POLICIES[seed % len(POLICIES)])
    scorer = fit_both(book.without(["bankruptcies"]), settings)[kind == "tree"] if seed % 2 else truth.scorer
    return make_model(scorer, book, settings, trial=True), book, settings
