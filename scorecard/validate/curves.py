"""What the pictures and threshold tables are drawn from: the holdout in bins and on grids, never row by row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.model import Model
from scorecard.stats.backtest import BandTest, back_test
from scorecard.stats.bins import even_cuts
from scorecard.validate.estimator import Forecast
from scorecard.validate.figures import has_both, ratio, roc_curve

CURVE_POINTS = 80
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
ROWS_A_BIN = 30


@dataclass(frozen=True)
class Threshold:
    """What follows from calling every loan bad whose probability is this or more."""

    probability: float
    called: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Curves:
    """The first three run together, from the riskiest forecast to the safest."""

    goods_caught: tuple[float, ...]
    bads_caught: tuple[float, ...]
    precision: tuple[float, ...]
    calibration: tuple[BandTest, ...]
    thresholds: tuple[Threshold, ...]


@dataclass(frozen=True)
class Distribution:
    """The share of each outcome level in each range of scores, or in each rule."""

    edges: tuple[int, ...]  # a bin holds its own edge and not the next
    shares: tuple[tuple[float, ...], ...]


def curves(book: Book, forecast: Forecast) -> Curves:
    probability = forecast.shares[:, : book.outcome.bad_levels].sum(axis=1)
    bad, weights = book.bad, book.weights
    goods = bads = np.zeros(0)
    if has_both(bad, weights):
        goods, bads = roc_curve(bad, probability, weights)
        kept = np.unique(np.searchsorted(goods + bads, np.linspace(0, 2, CURVE_POINTS)).clip(max=len(bads) - 1))
        goods, bads = goods[kept], bads[kept]
    caught = bads * weights[bad].sum()
    precision = map(ratio, caught, caught + goods * weights[~bad].sum())
    cuts = even_cuts(probability, int(np.clip(len(book) // ROWS_A_BIN, 2, 10)))
    names, bands = [str(place + 1) for place in range(len(cuts) + 1)], np.searchsorted(cuts, probability, "right")
    return Curves(
        tuple(goods.round(4).tolist()),
        tuple(bads.round(4).tolist()),
        tuple(round(value, 4) for value in precision),
        back_test(names, bands, bad, probability, weights, 1),
        tuple(_threshold(book, probability >= threshold, threshold) for threshold in THRESHOLDS),
    )


def _threshold(book: Book, called: NDArray[np.bool_], probability: float) -> Threshold:
    weights, caught = book.weights, book.weights[called & book.bad].sum()
    total = weights[called].sum()
    return Threshold(probability, ratio(total, weights.sum()), ratio(caught, total), ratio(caught, weights @ book.bad))


def grade_tests(model: Model, book: Book, fewest: int) -> tuple[BandTest, ...]:
    results, names = model.scorer.results(book.frame), [grade.name for grade in model.policy.grades]
    chances = model.scorer.probability_bad(results)
    return back_test(names, model.judge(results)[1], book.bad, chances, book.weights, fewest)


def distribution(model: Model, book: Book) -> Distribution:
    results = model.scorer.results(book.frame)
    if model.kind == "tree":
        edges = np.arange(1, len(model.rulings) + 2)  # type: ignore[union-attr]
    else:
        bins = np.clip(len(book) // 10, 4, 24)
        step = next(s for s in np.outer(10 ** np.arange(9), [1, 2, 5]).ravel() if np.ptp(results) < s * bins)
        edges = np.arange(results.min() // step, results.max() // step + 2) * step
    shares = []
    for level in range(len(book.outcome.names)):
        rows = book.levels == level
        mass = np.histogram(results[rows], edges, weights=book.weights[rows])[0]
        shares.append(tuple((mass / (mass.sum() or 1)).round(4).tolist()))
    return Distribution(tuple(edges.tolist()), tuple(shares))
