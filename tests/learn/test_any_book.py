"""What holds for every model, on random books with blanks, special codes, weights, grades and controls."""

import dataclasses
from functools import cache

import msgspec
import numpy as np
import pytest

from scorecard.learn.fit import fit_both, fit_card
from scorecard.learn.pins import pins
from scorecard.learn.refit import recount, reestimate
from tests.learn.cases import SCHOOLING, awkward, controls, lines, printed, sweep
from tests.learn.fairer import fit_fairer


@cache
def fitted(seed):
    book, settings = awkward(seed)
    card, tree = fit_both(book, settings)
    if seed % 3 == 1:
        card, tree = (reestimate(scorer, book, settings) for scorer in (card, tree))
    if seed % 3 == 2:
        groups = np.where(book.frame["arrears"] > 1, 2, book.frame["age"] > 45) - (np.arange(len(book)) % 7 == 0)
        (card,), (tree,) = (fit_fairer(book, settings, groups, [2.0], kind) for kind in ("card", "tree"))
    return book, settings, card, tree


def depth(node):
    return max((1 + depth(branch.then) for branch in getattr(node, "branches", ())), default=0)


pytestmark = pytest.mark.parametrize("seed", range(36))


def test_models_keep_to_their_budgets(seed):
    _, settings, card, tree = fitted(seed)
    assert card.n_lines <= settings.max_lines
    assert len(tree.rules) <= min(settings.max_rules, 2**settings.max_depth)
    assert depth(tree.root) <= settings.max_depth


def test_counts_are_the_rows_that_meet_each_line_and_rule(seed):
    book, settings, card, tree = fitted(seed)

    def counts(scorer, conditions):
        met = scorer.locate(book.frame).meet(conditions)
        return tuple(int((book.levels[met] == level).sum()) for level in range(len(book.outcome.names)))

    assert all(line.counts == counts(card, [line.when]) for part in card.characteristics for line in part.lines)
    assert all(rule.leaf.counts == counts(tree, rule.conditions) for rule in tree.rules)
    assert (recount(card, book, settings), recount(tree, book, settings)) == (card, tree)


def test_unknown_values_take_a_lowest_line_of_zero_points(seed):
    for part in fitted(seed)[2].characteristics:
        assert [line.points for line in part.lines if line.when.unknown] == [0]
        assert min(line.points for line in part.lines) == 0


def test_62_and_over_fares_no_worse_than_any_younger_age(seed):
    book, _, card, tree = fitted(seed)
    for scorer in (card, tree):
        younger, elderly = np.split(sweep(scorer, book.frame[:100], "age", [18, 29, 35, 45, 55, 61, 62, 69, 90]), [6])
        assert (elderly.max(axis=0) <= younger.min(axis=0) + 1e-12).all()


def test_a_shielded_value_fares_no_worse_than_any_other(seed):
    book, _, card, tree = fitted(seed)
    for name, codes in book.shielded.items():
        held = [code for code in codes if book.frame[name].isin([code]).any()]
        others = book.frame[name].drop_duplicates()[:20].tolist()
        for scorer in (card, tree) if held else ():
            shielded, rest = np.split(sweep(scorer, book.frame[:100], name, held + others), [len(held)])
            assert (shielded.max(axis=0) <= rest.min(axis=0) + 1e-12).all()


def test_a_direction_of_risk_holds_for_every_applicant(seed):
    book, settings, card, tree = fitted(seed)
    values = {"income": np.geomspace(5e3, 2e5, 12), "age": [18, 30, 45, 61], "schooling": SCHOOLING[1:]}
    for name, rising in values.items():
        if sign := {"rises": 1, "falls": -1}.get(settings.column(name).risk):
            seen = [value for value in rising if name != "schooling" or value in set(book.frame[name])]
            for scorer in (card, tree):
                assert (sign * np.diff(sweep(scorer, book.frame[:100], name, seen), axis=0) >= -1e-12).all()


def test_hand_set_cuts_and_uses_are_kept(seed):
    _, settings, card, tree = fitted(seed)
    if cuts := settings.column("income").cuts:
        assert tuple(line.when.range.low for line in lines(card, "income") if line.when.range)[1:] == cuts
        assert {c.range.low for c in tree.conditions() if c.column == "income" and c.range} <= {None, *cuts}
    if (use := settings.column("noise").use) != "auto":
        assert ("noise" in {input.name for input in card.inputs}) == (use == "always")
        assert ("noise" in {input.name for input in tree.inputs}) == (use == "always")


def test_a_cards_pins_give_it_back(seed):
    book, settings, card, _ = fitted(seed)
    if seed % 3 == 0:
        pinned = {name: msgspec.to_builtins(settings.column(name)) | keys for name, keys in pins(card).items()}
        again = msgspec.structs.replace(settings, columns=controls(**pinned).columns)
        assert printed(fit_card(dataclasses.replace(book, inputs=tuple(pinned)), again)) == printed(card)


def test_models_are_plain_data(seed):
    for scorer in fitted(seed)[2:]:
        assert msgspec.json.decode(msgspec.json.encode(scorer), type=type(scorer)) == scorer
