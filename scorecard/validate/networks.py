"""The two neural networks, and the early stopping that they share.

A network has one output for each boundary between outcome levels: the chance of being above that level. It stops on
rows set aside from its own training rows, never on rows that a reported figure scores.
"""

import math
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from scorecard.validate.encoding import Matrix
from scorecard.validate.estimator import (
    RESCORED_ROWS,
    BaselineEstimator,
    Choice,
    Fitted,
    Losses,
    Shares,
    TrainingSet,
    anchoring,
    inner_folds,
    outcome_shares,
)
from scorecard.validate.perceptron import Perceptron

MOST_ROUNDS = 16
PATIENCE = 3
BATCH = 512
REFIT_UNDER = 1_000
"""With fewer rows than this none can be spared, so the network is trained again on all, for the rounds found."""


@dataclass(frozen=True)
class Examples:
    inputs: Matrix
    above: Matrix
    weights: Matrix

    def take(self, rows: NDArray[np.intp]) -> "Examples":
        return Examples(self.inputs[rows], self.above[rows], self.weights[rows])


class Network(Protocol):
    def train(self, batches: Iterable[tuple[Matrix, Matrix, Matrix]]) -> None: ...

    def above(self, inputs: Matrix) -> NDArray: ...


def _losses(network: Network, examples: Examples) -> NDArray:
    """Each row's log loss, times its share of the weight. They sum to the mean loss."""
    wrong = np.abs(network.above(examples.inputs) - examples.above).clip(max=1 - 1e-6)
    return -np.log1p(-wrong).mean(axis=1) * examples.weights / (examples.weights.sum() or 1)


def _train(network: Network, examples: Examples, round: int) -> None:
    """One pass over the rows at least. Where that is only a few steps, later rounds make more passes.

    A noisy little book is then stopped within its first steps, and a clean one still has time to converge.
    """
    rows = len(examples.inputs)
    batch = min(rows, BATCH)
    steps = max(min(math.ceil(2.5 * 1.25**round), 24), math.ceil(rows / batch))
    starts = (step * batch % rows for step in range(steps))
    spans = (
        slice(start, start + batch) if start + batch <= rows else np.arange(start - rows, start + batch - rows)
        for start in starts
    )
    network.train((examples.inputs[span], examples.above[span], examples.weights[span]) for span in spans)


def _stop_early(network: Network, given: Examples, unseen: Examples, lenient: bool) -> tuple[Network, Losses]:
    """Keep the best round or, if `lenient`, the last within a standard error of it.

    Among a dozen validation rows, one odd loan would otherwise end the training before it has begun.
    """
    seen, best, kept = given.take(np.arange(len(given.inputs))[:RESCORED_ROWS]), network, 0
    lowest, training, validation = np.full(len(unseen.inputs), 1e9), [], []
    for round in range(1, MOST_ROUNDS + 1):
        _train(network, given, round)
        losses = _losses(network, unseen)
        training.append(float(_losses(network, seen).sum()))
        validation.append(float(losses.sum()))
        better, rise = losses.sum() < 0.998 * lowest.sum(), losses - lowest
        if better or (lenient and rise.sum() < rise.std() * math.sqrt(len(rise))):
            best, kept, lowest = deepcopy(network), round, losses if better else lowest
        elif round - kept >= PATIENCE:
            break
    return best, Losses(tuple(training), tuple(validation), kept)


def _fit(make: Callable[[], Network], training_set: TrainingSet, scaling: str) -> Fitted:
    book, random = training_set.book, np.random.default_rng(training_set.settings.seed)
    above = (book.levels[:, None] > np.arange(training_set.width - 1)).astype(np.float32)
    examples = Examples(training_set.coded.matrix(scaling), above, training_set.weights.astype(np.float32))
    fit, check = inner_folds(book, training_set.settings, 6)[-1]
    small = len(book) < REFIT_UNDER
    network, losses = _stop_early(make(), examples.take(random.permutation(fit)), examples.take(check), lenient=small)
    if small:
        network, given = make(), examples.take(random.permutation(len(book)))
        for round in range(1, losses.kept + 1):
            _train(network, given, round)
    # Stopping early can leave the mean forecast off the real rate.
    seen = examples.take(random.permutation(len(book))[:RESCORED_ROWS])
    anchor = anchoring(to_shares(network.above(seen.inputs)), seen.weights, outcome_shares(book))
    return Fitted(lambda rows: anchor(to_shares(network.above(rows.matrix(scaling)))), losses)


def to_shares(above: NDArray) -> Shares:
    """Separate outputs may cross, so they are put in order first."""
    return np.diff(np.sort(1 - above.astype(np.float64)), prepend=0, append=1)


def _network(training_set: TrainingSet, choice: Choice) -> Fitted:
    sizes = training_set.coded.matrix(choice["scaling"]).shape[1], choice["width"], training_set.width - 1
    make = partial(Perceptron, sizes, choice["activation"], choice["learning rate"], training_set.settings.seed)
    return _fit(make, training_set, choice["scaling"])


def _network_options(rows: int) -> dict[str, tuple]:
    return {
        "activation": ("tanh", "relu", "sigmoid"),
        "width": (16, 5, 48),
        "learning rate": (0.02, 0.007) if rows < REFIT_UNDER else (0.007, 0.02),
        "scaling": ("both", "standard"),
    }


def _deep(training_set: TrainingSet, choice: Choice) -> Fitted:
    from scorecard.validate.deep import Stack, seeded  # PyTorch is optional and slow to import

    sizes = (training_set.coded.matrix("both").shape[1], *choice["layers"], training_set.width - 1)
    with seeded(training_set.settings.seed):
        return _fit(lambda: Stack(sizes, choice["dropout"]), training_set, "both")


def _deep_options(rows: int) -> dict[str, Any]:
    return {"layers": ((64, 32), (128, 64, 32)), "dropout": (0.2, 0.4)}


NETWORK = BaselineEstimator("Neural network", _network, _network_options)
DEEP = BaselineEstimator("Deep network", _deep, _deep_options)
