"""A network with one hidden layer, trained by Adam.

It takes the steps that scikit-learn's MLPClassifier takes, and is tested against it. On a small book that class spends
most of its time checking its arguments, and a search trains dozens of networks.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import expit

from scorecard.validate.encoding import Matrix

PENALTY = 0.2
_ACTIVATIONS: dict[str, tuple[Callable[..., Matrix], Callable[..., Matrix]]] = {
    # each with its derivative, given its value
    "tanh": (np.tanh, lambda hidden: 1 - hidden * hidden),
    "relu": (lambda sums: np.maximum(sums, 0), lambda hidden: hidden > 0),
    "sigmoid": (lambda sums: np.tanh(sums / 2) / 2 + 0.5, lambda hidden: hidden * (1 - hidden)),
}


class Perceptron:
    """All its weights are one vector, so that a step of Adam is a few operations."""

    def __init__(self, sizes: tuple[int, int, int], activation: str, learning_rate: float, seed: int) -> None:
        self.sizes, self.activation, self.learning_rate = sizes, activation, learning_rate
        random, parts = np.random.RandomState(seed), []
        for inputs, outputs in (sizes[:2], sizes[1:]):  # Glorot's start, with the intercepts as a last row
            bound = np.sqrt((2 if activation == "sigmoid" else 6) / (inputs + outputs))
            parts.append(random.uniform(-bound, bound, (inputs + 1) * outputs))
        self.weights = np.concatenate(parts).astype(np.float32)
        self.moments, self.steps = np.zeros((2, len(self.weights)), np.float32), 0

    def train(self, batches: Iterable[tuple[Matrix, Matrix, Matrix]]) -> None:
        """One step for each batch of inputs, targets and row weights."""
        activate, derivative = _ACTIVATIONS[self.activation]
        gradient, penalty = np.empty_like(self.weights), np.full_like(self.weights, PENALTY)
        for layer in self._layers(penalty):
            layer[-1] = 0
        (first, second), (by_first, by_second) = self._layers(self.weights), self._layers(gradient)
        mean, square = self.moments
        for inputs, targets, weights in batches:
            hidden = activate(inputs @ first[:-1] + first[-1])
            errors = (expit(hidden @ second[:-1] + second[-1]) - targets) * weights[:, None]
            passed_back = np.dot(errors, second[:-1].T) * derivative(hidden)
            ones = np.ones(len(inputs), np.float32)
            by_first[:-1], by_first[-1] = inputs.T @ passed_back, ones @ passed_back
            by_second[:-1], by_second[-1] = hidden.T @ errors, ones @ errors
            step = (gradient + penalty * self.weights) / weights.sum()
            self.steps += 1
            mean += 0.1 * (step - mean)
            square += 0.001 * (step * step - square)
            rate = self.learning_rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
            self.weights -= rate * mean / (np.sqrt(square) + 1e-8)

    def above(self, inputs: Matrix) -> Matrix:
        first, second = self._layers(self.weights)
        return expit(_ACTIVATIONS[self.activation][0](inputs @ first[:-1] + first[-1]) @ second[:-1] + second[-1])

    def _layers(self, vector: Matrix) -> tuple[Matrix, Matrix]:
        inputs, width, outputs = self.sizes
        return vector[: (inputs + 1) * width].reshape(-1, width), vector[(inputs + 1) * width :].reshape(-1, outputs)
