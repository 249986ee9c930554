"""The settings' knock-outs as model data. One that lists several numbers becomes several that cannot overlap."""

import math
from functools import partial
from itertools import product

from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.intake.person import is_persons_age
from scorecard.learn.inputs import describe
from scorecard.learn.orderings import reaches_elderly
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.policy import KnockOut
from scorecard.model.scorer import Scorer
from scorecard.policy.changeable import is_changeable
from scorecard.screen.causes import code_names
from scorecard.settings.settings import Settings
from scorecard.settings.syntax import parse, resolve
from scorecard.values.names import find_column, key

MOST_KNOCK_OUTS = 100
FULL_AGE = 21
"""The highest age of majority in any US state. Only the capacity to contract justifies a minimum age."""


def knock_outs(scorer: Scorer, book: Book, settings: Settings) -> tuple[tuple[KnockOut, ...], tuple[Input, ...]]:
    """The knock-outs, and the columns that they read and the scorer does not."""
    inputs = {input.name: input for input in scorer.inputs}

    def find(spelt: str, named: set[str]) -> Input:
        name = _column(spelt, book, settings)
        if name not in inputs:
            input = describe(book, name, settings)
            inputs[name] = replace(input, changeable=is_changeable(input, settings))
        if inputs[name].kind == "number":
            return inputs[name]
        # A category that the lender names is no misspelling if the file has it, though it be too rare for the model.
        in_file = [level for level in book.frame[name].cat.categories if key(level) in named]
        if all(input.name != name for input in scorer.inputs):
            inputs[name] = _with_levels(inputs[name], [level for level in in_file if (book.frame[name] == level).any()])
        return _with_levels(inputs[name], in_file)

    found: list[KnockOut] = []
    for number, given in enumerate(settings.knock_outs, 1):
        try:
            if given.reason.strip() in {"", *(earlier.reason for earlier in found)}:
                raise InputError("It needs a reason of its own, so that an applicant is told which one applied.")
            named = {key(value.text) for test in parse(given.when) for value in test.values}
            tests = resolve(given.when, partial(find, named=named))
            for name, conditions in tests.items():
                _check_age(inputs[name], conditions, book, settings)
                _check_shielded(name, conditions, book)
            if len(found) + math.prod(map(len, tests.values())) > MOST_KNOCK_OUTS:
                raise InputError(f"The limit is {MOST_KNOCK_OUTS} knock-outs, counting each number in a list.")
        except InputError as error:
            raise InputError(f"Knock-out {number}, {listed([given.when])}: {error}") from error
        found += [KnockOut(when, given.reason.strip()) for when in product(*tests.values())]
    return tuple(found), tuple(inputs.values())[len(scorer.inputs) :]


def _with_levels(input: Input, levels: list[str]) -> Input:
    listed_already = set(map(key, input.levels))
    return replace(input, levels=(*input.levels, *(level for level in levels if key(level) not in listed_already)))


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
    name = input.name
    if name not in book.ages and not (settings.jurisdiction == "us" and is_persons_age(book.frame[name], settings)):
        return
    if any(condition.levels for condition in conditions):
        raise InputError(f"{name!r} holds categories, so the rule for ages of 62 and over cannot be checked.")
    limits = [condition for condition in conditions if condition.range not in (None, Range())]
    if any(map(reaches_elderly, limits)):
        raise InputError(f"It declines some ages of 62 and over, so it may not test {name!r} in this way.")
    if any(condition.range and condition.range.stop > FULL_AGE for condition in limits):
        raise InputError(
            f"It declines applicants of {FULL_AGE} or over for their age. In the US a minimum age may be at most "
            f"{FULL_AGE}, as in {name} < {FULL_AGE}."
        )


def _check_shielded(name: str, conditions: list[Condition], book: Book) -> None:
    codes = book.shielded.get(name, ())
    for condition in conditions:
        hits = [*(code for code in condition.codes if code in codes), *filter(math.isnan, codes * condition.blank)]
        if hits and condition.range != Range():
            raise InputError(
                f"In {name!r}, {code_names(hits)} marks a protected group, so it may not count against an applicant."
            )
