"""The settings' knock-outs as model data. One that lists several numbers becomes several that cannot overlap."""

import math
from itertools import product

from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.learn.inputs import describe
from scorecard.learn.orderings import reaches_elderly
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.policy import KnockOut
from scorecard.model.scorer import Scorer
from scorecard.policy.changeable import is_changeable
from scorecard.policy.syntax import resolve
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.prohibited import is_age
from scorecard.values.names import find_column, key

MOST_KNOCK_OUTS = 100


def knock_outs(scorer: Scorer, book: Book, settings: Settings) -> tuple[tuple[KnockOut, ...], tuple[Input, ...]]:
    """The knock-outs, and the columns that they read and the scorer does not."""
    inputs = {input.name: input for input in scorer.inputs}

    def find(spelt: str) -> Input:
        name = _column(spelt, book, settings)
        if name not in inputs:
            input = describe(book, name, settings)
            inputs[name] = replace(input, changeable=is_changeable(input, settings))
        # A rare category may be in the lender's file and not in these rows, which is no misspelling.
        in_file = book.frame[name].cat.categories.tolist() if inputs[name].kind == "category" else []
        return replace(inputs[name], levels=tuple({key(v): v for v in (*in_file, *inputs[name].levels)}.values()))

    found: list[KnockOut] = []
    for number, given in enumerate(settings.knock_outs, 1):
        try:
            if given.reason.strip() in {"", *(earlier.reason for earlier in found)}:
                raise InputError("It needs a reason of its own, so that an applicant is told which one applied.")
            tests = resolve(given.when, find)
            for name, conditions in tests.items():
                _check_age(inputs[name], conditions, book, settings)
            if len(found) + math.prod(map(len, tests.values())) > MOST_KNOCK_OUTS:
                raise InputError(f"The limit is {MOST_KNOCK_OUTS} knock-outs, counting each number in a list.")
        except InputError as error:
            raise InputError(f"Knock-out {number}, {listed([given.when])}: {error}") from error
        found += [KnockOut(when, given.reason.strip()) for when in product(*tests.values())]
    return tuple(found), tuple(inputs.values())[len(scorer.inputs) :]


def _column(name: str, book: Book, settings: Settings) -> str:
    if key(name) in map(key, [*settings.protected, *map(str, book.protected.columns)]):
        raise InputError(f"{name!r} is protected, so no decision may rest on it.")
    try:
        return str(find_column(book.frame.columns, name))
    except InputError as error:
        raise InputError(
            f"A knock-out cannot read the outcome, an id, a date or a prohibited column. {error}"
        ) from error


def _check_age(input: Input, conditions: list[Condition], book: Book, settings: Settings) -> None:
    guarded = input.name in book.ages or (settings.jurisdiction == "us" and is_age(input.name))
    if guarded and any(condition.levels for condition in conditions):
        raise InputError(f"{input.name!r} holds categories, so the rule for ages of 62 and over cannot be checked.")
    if guarded and any(reaches_elderly(c) and c.range != Range() for c in conditions):
        raise InputError(f"It declines some ages of 62 and over, so it may not test {input.name!r} in this way.")
