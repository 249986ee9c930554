"""Round thresholds, chosen from a column's values alone, before any outcome is looked at."""

import numpy as np

from scorecard.learn.arrays import Floats

_FINEST = 16  # powers of ten below a number's size that float64 can still tell apart


def roundest(low: Floats, high: Floats) -> Floats:
    """For each pair, the roundest number over `low` and up to `high`; `high` itself if there is none."""
    size = np.floor(np.log10(np.maximum(np.maximum(abs(low), abs(high)), 1e-280)))
    powers = np.repeat(np.minimum(size[:, None] + 1, 307) - np.arange(_FINEST), 2, axis=1)
    fives = np.tile([1.0, 0.5], _FINEST)
    # Dividing by a power of ten is exact where multiplying by its inverse is not: 3 / 10 is 0.3, 3 * 0.1 is more.
    up, down = 10 ** np.maximum(powers, 0), 10 ** np.maximum(-powers, 0)
    multiples = np.floor(high[:, None] * down / (fives * up) + 1e-9) * fives * up / down
    fits = (multiples > low[:, None]) & (multiples <= high[:, None])
    return np.where(fits.any(axis=1), multiples[np.arange(len(low)), fits.argmax(axis=1)], high) + 0.0


def candidate_cuts(values: Floats, rows: Floats, most: int) -> Floats:
    """About `most` thresholds among distinct rising `values`, each held by so many `rows`.

    They lie closer in the tails, where risk often changes fastest. A value that many rows share, such as 0, gets a bin
    to itself and leaves the other thresholds to the rest. Between whole numbers every threshold is whole.
    """
    if len(values) <= most:
        return roundest(values[:-1], values[1:])
    cap = rows.sum() / most
    for _ in range(4):
        cap = np.minimum(rows, cap).sum() / most
    reach = np.minimum(rows, cap).cumsum()
    even = (np.arange(most) + 0.5) / most
    places = (even + np.sin(even * np.pi / 2) ** 2 * 2) / 3 * reach[-1]
    shared = np.flatnonzero(rows >= max(cap, rows.sum() / 10))
    margin = cap / 2 if (values % 1).any() else 1e-6  # the very next fraction may be absurdly close
    under, over = reach[shared] - cap - margin, reach[shared] + margin
    places = places[~((places > under[:, None]) & (places < over[:, None])).any(axis=0)]
    edges = np.unique(np.concatenate([reach.searchsorted(np.concatenate([places, under, over])), shared]))
    edges = values[edges[edges < len(values)]]
    return roundest(edges[:-1], edges[1:])
