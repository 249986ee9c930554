"""How a characteristic's lines hold up over time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.analysis.evidence import Codes, Tally
from scorecard.intake.book import Book
from scorecard.stats.estimates import Weights, effective_rows
from scorecard.stats.psi import stability

MOST_PERIODS = 12
FEWEST_ROWS = 50
_USUAL_ROWS = 200


@dataclass(frozen=True)
class Period:
    name: str
    rows: int
    psi: float  # against all training rows
    drift: bool
    information_value: float
    shares: tuple[float, ...]  # by line
    bad_rates: tuple[float | None, ...]


class Calendar:
    """The dated loans of both parts by month, quarter or year: the shortest that gives few and full periods."""

    def __init__(self, train: Book, holdout: Book) -> None:
        self.train, self.periods = train, {}
        if train.dates is None or holdout.dates is None:
            return
        days = pd.Series(np.concatenate([train.dates, holdout.dates]))
        for length in ("M", "Q", "Y"):
            places, names = pd.factorize(days.dt.to_period(length), sort=True)
            sizes = np.bincount(places[places >= 0], minlength=1)
            if len(names) <= MOST_PERIODS and np.median(sizes) >= _USUAL_ROWS:
                break
        levels, weights = (
            np.concatenate([getattr(b, part) for b in (train, holdout)]) for part in ("levels", "weights")
        )
        outcomes = Book(pd.DataFrame(index=days.index), (), train.outcome, levels, weights, days.to_frame()[[]])
        full = np.flatnonzero(sizes >= FEWEST_ROWS)[-MOST_PERIODS:]
        for place in full if len(full) > 1 else ():
            rows = np.flatnonzero(places == place)
            self.periods[str(names[place])] = rows, outcomes.take(rows)

    def follow(self, lines: Codes, training: Tally, tests: int, fewest: int) -> tuple[Period, ...]:
        """`lines` holds the line of each training row, then of each held-out row."""
        size, before, periods = len(training.shares), effective_rows(self.train.weights), []
        for name, (rows, book) in self.periods.items():
            tally, weights = Tally.of(lines[rows], size, book), Weights.of(book.weights)
            shift = stability(name, training.shares.tolist(), before, lines[rows], weights, tests * len(self.periods))
            rates = tuple(
                bad.value if bad and bad.total >= fewest else None for bad in map(tally.bad_rate, range(size))
            )
            periods.append(
                Period(name, len(rows), shift.index, shift.drift, tally.information_value, shift.shares, rates)
            )
        return tuple(periods)
