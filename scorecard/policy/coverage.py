"""Where a model has no booked loans to go on: values whose holders were nearly all turned down.

Every column of the book is looked at. One on which the old policy was absolute is constant among booked loans, so it is
on no card, and the model would approve such applicants without a thought.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.intake.rejects import rejects_lack
from scorecard.intake.unfit import unfit_cause
from scorecard.learn.cuts import roundest
from scorecard.learn.inputs import describe, is_amount
from scorecard.model.condition import Condition, Range
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import Floats, Mask
from scorecard.words.conditions import statement

THIN = 0.1
"""Values are thinly booked if their holders were accepted at under this share of the overall rate."""

FEWEST_EXPECTED = 10  # acceptances at the overall rate, without which their absence may be chance
SMALLEST_SHARE = 0.005


@dataclass(frozen=True)
class Gap:
    column: str
    values: str  # such as "Debt to income is 60 or more"
    rows: int
    booked: int  # those of them with an outcome
    share: float  # of all applicants
    approval_rate: float  # among them, under the model


def coverage_gaps(book: Book, rejected: Mask, approved: Mask, settings: Settings) -> tuple[tuple[Gap, ...], float]:
    """The gaps, those with most approvals first, and the share of all applicants who are approved in any."""
    gaps, anywhere, total = [], np.zeros(len(book), bool), book.weights.sum()
    accepted = np.average(~rejected, weights=book.weights)
    shortfall = book.weights * (THIN * accepted - ~rejected)
    fewest = max(FEWEST_EXPECTED / accepted, settings.audit.smallest_cell)
    for name in map(str, book.frame.columns):
        if unfit_cause(book.frame[name]) or (rejects_lack(book, name) and name not in book.inputs):
            continue
        for condition, rows in _candidates(book, name, shortfall):
            share = float(book.weights[rows].sum() / total)
            if rows.sum() >= fewest and share >= SMALLEST_SHARE and shortfall[rows].sum() > 0:
                words = statement(condition, describe(book, name, settings))
                rate = float(np.average(approved[rows], weights=book.weights[rows]))
                gaps.append(Gap(name, words, int(rows.sum()), int(book.known[rows].sum()), share, rate))
                anywhere |= rows
    gaps.sort(key=lambda gap: (-gap.share * gap.approval_rate, -gap.share))
    return tuple(gaps), float(book.weights @ (anywhere & approved) / total)


def _candidates(book: Book, name: str, shortfall: Floats) -> Iterator[tuple[Condition, Mask]]:
    cells = book.frame[name]
    yield Condition(name, blank=True), cells.isna().to_numpy()
    if isinstance(cells.array, pd.Categorical):
        codes, levels = cells.array.codes, cells.array.categories
        for code in np.flatnonzero(np.bincount(codes.astype(np.intp) + 1, shortfall)[1:] > 0).tolist():
            yield Condition(name, levels=(str(levels[code]),)), codes == code
        return
    numbers, specials = cells.to_numpy(np.float64), list(book.specials.get(name, ()))
    yield from ((Condition(name, codes=(code,)), numbers == code) for code in specials)
    amounts = is_amount(numbers, specials)
    for span in _tails(numbers[amounts], shortfall[amounts]):
        yield Condition(name, span), amounts & (numbers >= span.start) & (numbers < span.stop)


def _tails(amounts: NDArray[np.float64], shortfall: Floats) -> tuple[Range, ...]:
    """The lowest and the highest values, each as far inward as acceptance stays thin. The cuts are round numbers."""
    values, places = np.unique(amounts, return_inverse=True)
    if len(values) < 2:
        return ()
    below = np.bincount(places, shortfall).cumsum()[:-1]
    last_low, before_high = below.argmax(), below.argmin()
    slack = len(values) // 200  # room to find a round cut, on the side where no loan was booked
    starts = np.array([max(last_low - slack, 0), before_high])
    ends = np.array([last_low + 1, min(before_high + 1 + slack, len(values) - 1)])
    low, high = roundest(values[starts], values[ends]).tolist()
    return Range(None, low), Range(high, None)
