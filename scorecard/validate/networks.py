"""The two neural networks, and the early stopping that they share.

A network has one output for each boundary between outcome levels: the chance of being above that level. It stops on
rows set aside from its own training rows, and keeps the weights of its best round.
"""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from scorecard.validate.encoding import Matrix
from scorecard.validate.learner import Choice, Fitted, Learner, Lesson, Losses, Shares, inner_folds

MOST_ROUNDS = 40
PATIENCE = 4
BATCH = 512
LEAST_STEPS = 10
"""A round is one pass over the rows, or as many passes as give this many steps."""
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
    def train(self, examples: Examples, batch: int) -> None: ...

    def above(self, inputs: Matrix) -> NDArray: ...


class Perceptron:
    def __init__(self, choice: Choice, seed: int) -> None:
        activation = {"sigmoid": "logistic"}.get(choice["activation"], choice["activation"])
        self.model = MLPClassifier(
            (choice["width"],),
            activation,
            learning_rate_init=choice["learning rate"],
            alpha=choice["penalty"],
            shuffle=False,
            random_state=seed,
        )

    def train(self, examples: Examples, batch: int) -> None:
        outputs = examples.above.shape[1]
        self.model.batch_size = batch
        targets = examples.above.astype(np.int8)
        classes = None if hasattr(self.model, "classes_") else np.arange(max(outputs, 2))
        self.model.partial_fit(
            examples.inputs, targets if outputs > 1 else targets[:, 0], sample_weight=examples.weights, classes=classes
        )

    def above(self, inputs: Matrix) -> NDArray:
        return self.model.predict_proba(inputs)[:, -self.model.n_outputs_ :]


def _loss(network: Network, examples: Examples) -> float:
    wrong = np.abs(network.above(examples.inputs) - examples.above).clip(max=1 - 1e-6)
    return float(np.average(-np.log1p(-wrong).mean(axis=1), weights=examples.weights + 1e-12))


def _rounds(examples: Examples, rows: NDArray[np.intp]) -> Callable[[Network], None]:
    """What trains a network for one round on these rows."""
    batch = min(len(rows), BATCH)
    steps = max(LEAST_STEPS, math.ceil(len(rows) / batch))
    served = examples.take(np.resize(rows, steps * batch))
    return lambda network: network.train(served, batch)


def _stop_early(network: Network, examples: Examples, fit: NDArray, check: NDArray) -> tuple[Network, Losses]:
    train, seen, unseen = _rounds(examples, fit), examples.take(fit[:4_000]), examples.take(check)
    best, kept, training, validation = network, 0, [], []
    for round in range(1, MOST_ROUNDS + 1):
        train(network)
        training.append(_loss(network, seen))
        validation.append(_loss(network, unseen))
        if not kept or validation[-1] < validation[kept - 1] - 1e-4:
            best, kept = deepcopy(network), round
        elif round - kept >= PATIENCE:
            break
    return best, Losses(tuple(training), tuple(validation), kept)


def _fit(make: Callable[[], Network], lesson: Lesson, scaling: str) -> Fitted:
    book, random = lesson.book, np.random.default_rng(lesson.settings.seed)
    above = (book.levels[:, None] > np.arange(lesson.width - 1)).astype(np.float32)
    examples = Examples(lesson.coded.matrix(scaling), above, lesson.weights.astype(np.float32))
    fit, check = inner_folds(book, lesson.settings, 6)[-1]
    network, losses = _stop_early(make(), examples, random.permutation(fit), check)
    if len(book) < REFIT_UNDER:
        network, train = make(), _rounds(examples, random.permutation(len(book)))
        for _ in range(losses.kept):
            train(network)
    return Fitted(lambda rows: to_shares(network.above(rows.matrix(scaling))), losses)


def to_shares(above: NDArray) -> Shares:
    """Separate outputs may cross, so they are put in order first."""
    return np.diff(np.sort(1 - above.astype(np.float64)), prepend=0, append=1)


def _network(lesson: Lesson, choice: Choice) -> Fitted:
    return _fit(lambda: Perceptron(choice, lesson.settings.seed), lesson, choice["scaling"])


def _network_options(rows: int) -> dict[str, tuple]:
    return {
        "activation": ("tanh", "relu", "sigmoid"),
        "width": (16, 5, 48),
        "learning rate": (0.01, 0.04),
        "scaling": ("both", "standard"),
        "penalty": (0.1,),
    }


def _deep(lesson: Lesson, choice: Choice) -> Fitted:
    from scorecard.validate.deep import Stack, seeded  # PyTorch is optional and slow to import

    sizes = (lesson.coded.matrix("both").shape[1], *choice["layers"], lesson.width - 1)
    with seeded(lesson.settings.seed):
        return _fit(lambda: Stack(sizes, choice["dropout"]), lesson, "both")


def _deep_options(rows: int) -> dict[str, Any]:
    return {"layers": ((64, 32), (128, 64, 32)), "dropout": (0.2, 0.4)}


NETWORK = Learner("Neural network", _network, _network_options)
DEEP = Learner("Deep network", _deep, _deep_options)
