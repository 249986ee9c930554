"""A stratified, weighted training sample from a book too large to hold.

Each pair of outcome label and protected group gets an equal part of the sample, or all its rows if it has fewer,
so rare outcomes are kept whole. A row's weight is the number of rows that it stands for.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.io.parts import Parts, joined
from scorecard.settings.settings import Settings
from scorecard.stats.sampling import even_rates
from scorecard.values.names import find_column
from scorecard.values.numbers import to_numbers
from scorecard.values.text import to_text

MOST_STRATA = 200
WEIGHT = "scorecard_weight"

Stratum = tuple[str, ...]


def sample_parts(parts: Parts, settings: Settings) -> tuple[pd.DataFrame, Settings]:
    """Go through a file once to count each stratum, and again to take the rows that were drawn from it."""
    keys = [settings.target, *settings.protected[:1]]
    sizes = _count(parts, keys) or _count(parts, keys := keys[:1])
    if not sizes:
        raise no_outcome(settings)
    rng, counts = np.random.default_rng(settings.seed), np.array(list(sizes.values()))
    quotas = np.rint(even_rates(counts, settings.sample_rows) * counts).astype(int).clip(1)
    drawn = {
        stratum: np.sort(rng.choice(size, quota, replace=False, shuffle=False))
        for stratum, size, quota in zip(sizes, counts, quotas, strict=True)
    }
    passed: Counter[Stratum] = Counter()
    frames, weights = [], []
    for part in parts():
        weight = np.zeros(len(part))
        for stratum, rows in _strata(part, keys):
            start, stop = np.searchsorted(drawn[stratum], [passed[stratum], passed[stratum] + len(rows)])
            weight[rows[drawn[stratum][start:stop] - passed[stratum]]] = sizes[stratum] / len(drawn[stratum])
            passed[stratum] += len(rows)
        frames.append(part[weight > 0])
        weights.append(weight[weight > 0])
    return weighted(joined(frames).reset_index(drop=True), np.concatenate(weights), settings)


def weighted(sample: pd.DataFrame, weights: NDArray[np.float64], settings: Settings) -> tuple[pd.DataFrame, Settings]:
    """The sample with its weights, times any that the lender gave, and the settings that name them."""
    name = WEIGHT if settings.weight is None else str(find_column(sample.columns, settings.weight))
    sample[name] = weights if settings.weight is None else weights * to_numbers(sample[name], settings.decimal)
    return sample, replace(settings, weight=name)


def no_outcome(settings: Settings) -> InputError:
    return InputError(f"The target {settings.target!r} has over {MOST_STRATA} labels, so it is no outcome.")


def _count(parts: Parts, keys: Sequence[str]) -> dict[Stratum, int]:
    """The size of each stratum, or nothing if there are too many."""
    sizes: Counter[Stratum] = Counter()
    for part in parts():
        sizes.update({stratum: len(rows) for stratum, rows in _strata(part, keys)})
        if len(sizes) > MOST_STRATA:
            return {}
    return dict(sorted(sizes.items()))


def _strata(part: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Stratum, NDArray[np.intp]]]:
    labels = pd.DataFrame(dict(enumerate(to_text(part[find_column(part.columns, key)]).to_pandas() for key in keys)))
    for stratum, rows in labels.groupby(list(labels.columns)):
        yield tuple(map(str, stratum)), rows.index.to_numpy()
