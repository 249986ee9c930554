"""Several layers with dropout, on PyTorch. This is the only module that imports it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from threading import Lock

import torch
from numpy.typing import NDArray
from torch import nn

from scorecard.validate.encoding import Matrix

_RANDOM_STATE = Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Dropout draws on one random state for the whole process, so networks take turns and put it back afterwards."""
    with _RANDOM_STATE, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


class Stack:
    def __init__(self, sizes: Sequence[int], dropout: float) -> None:
        hidden = [(nn.Linear(*pair), nn.ReLU(), nn.Dropout(dropout)) for pair in pairwise(sizes[:-1])]
        self.layers = nn.Sequential(*(part for layer in hidden for part in layer), nn.Linear(sizes[-2], sizes[-1]))
        self.optimiser = torch.optim.AdamW(self.layers.parameters(), lr=0.004)

    def train(self, batches: Iterable[tuple[Matrix, Matrix, Matrix]]) -> None:
        self.layers.train()
        for inputs, above, weights in (map(torch.tensor, batch) for batch in batches):
            self.optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(self.layers(inputs), above, weights[:, None]).backward()
            self.optimiser.step()

    def above(self, inputs: Matrix) -> NDArray:
        self.layers.eval()
        with torch.no_grad():
            return torch.sigmoid(self.layers(torch.tensor(inputs))).numpy()
