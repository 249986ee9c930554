"""What a model records about a formula's parts: the values that training held, as for any input."""

from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.learn.inputs import describe
from scorecard.model.arithmetic import LEAST_DIVISOR, divisors, evaluate
from scorecard.model.derive import route
from scorecard.model.inputs import Formula, Input
from scorecard.settings.settings import Settings


def describe_formulas(train: Book, settings: Settings) -> Book:
    """The book with its formulas settled, and worked out again under their parts' valid ranges."""
    if not train.formulas:
        return train
    of_parts = changed(train, frame=train.parts, formulas={})
    return train.with_formulas({name: _settled(each, of_parts, settings) for name, each in train.formulas.items()})


def _settled(formula: Formula, of_parts: Book, settings: Settings) -> Formula:
    parts = tuple(_part(part, of_parts, settings) for part in formula.parts)
    columns = {part.name: of_parts.frame[part.name].to_numpy() for part in parts}
    reached = np.logical_and.reduce([route(part, columns[part.name]) == 0 for part in parts])
    zero_seen = negative_seen = False
    for divisor in divisors(formula.term):
        sizes = evaluate(divisor, columns)
        zero_seen |= bool((reached & (np.abs(sizes) < LEAST_DIVISOR)).any())
        negative_seen |= bool((reached & (sizes <= -LEAST_DIVISOR)).any())
        reached &= sizes >= LEAST_DIVISOR
    return Formula(formula.term, formula.decimals, parts, zero_seen, negative_seen)


def _part(part: Input, of_parts: Book, settings: Settings) -> Input:
    described = replace(describe(of_parts, part.name, settings), is_count=False, confirmed=True)
    if part.kind == "number":
        return described
    days = of_parts.frame[part.name].to_numpy()
    days = days[np.isfinite(days)]
    years = (
        np.quantile(days, [0.1, 0.5, 0.9]).astype(int).astype("datetime64[D]").astype("datetime64[Y]")
        if len(days)
        else days
    )
    typical = tuple(years.astype("datetime64[D]").astype(float).tolist())  # New Year's Days, so none is an applicant's
    return replace(part, label=described.label, blank_seen=described.blank_seen, typical=typical, changeable=False)
