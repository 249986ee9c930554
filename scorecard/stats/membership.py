"""Who counts towards which group, whether the groups are known or only estimated.

Weighting rows by their probabilities mixes the groups, and so understates every gap between them. Here each row's
probabilities are unmixed instead, into numbers that average 1 among a group's true members and 0 among everyone else.
A mean weighted by them is the linear estimate: the regression on the probabilities, with no intercept. It is right if
the probabilities are calibrated, and tell nothing about a row beyond its group. The numbers may be negative, and
spread wider as the probabilities blur. Probabilities of 0 and 1 unmix to themselves, which is the case of known groups.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from scorecard.stats.estimates import Floats, Members

Groups = pd.Categorical | pd.DataFrame
"""Each row's group, or its probability of being in each. A row in no group is blank, or holds only zeros."""

MOST_GROUPS = 12
"""Only this many groups of a column are compared, the largest."""
FEWEST_AMONG_MANY = 10
CERTAIN = 0.99
PLACES = 3

_PROBABILITY = "probability of "


def members(
    groups: Groups, fewest: int = 1, rows: NDArray | None = None, weights: Floats | None = None
) -> dict[str, Members]:
    """The members of each group that is worth `fewest` rows or more, the largest first. A tally gives its `rows`."""
    rows = np.ones(len(groups)) if rows is None else rows
    if isinstance(groups, pd.DataFrame):
        probabilities = groups.to_numpy(float)
        unmixed = _unmixed(probabilities, rows if weights is None else weights)
        largest = np.argsort(-rows @ probabilities, kind="stable")[:MOST_GROUPS]
        return {str(groups.columns[at]): unmixed[at] for at in largest if worth(unmixed[at], rows) >= fewest}
    sizes = np.bincount(groups.codes.astype(np.intp) + 1, rows, len(groups.categories) + 1)[1:]
    if np.count_nonzero(sizes) > MOST_GROUPS:  # the rare values of such a column could name people
        fewest = max(fewest, FEWEST_AMONG_MANY)
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    return {str(groups.categories[code]): groups.codes == code for code in largest if sizes[code] >= fewest}


def worth(group: Members, rows: NDArray | None = None) -> int:
    """The rows of known group that would give a mean as precise. For a known group, that is its size."""
    rows = np.ones(len(group)) if rows is None else rows
    return round(max(float(rows @ group), 0) ** 2 / max(float(rows @ group**2), 1e-12))


def size(group: Members) -> int:
    """The rows in a group, or the number to be expected in an estimated one."""
    return round(float(group.sum()))


def present(groups: Groups) -> list[str]:
    """Every group that holds anyone, however few or hard to tell apart."""
    if isinstance(groups, pd.DataFrame):
        return [str(name) for name in groups if groups[name].any()]
    return list(map(str, groups.remove_unused_categories().categories))


def only(groups: Groups, names: Sequence[str]) -> Groups:
    """Just these groups. Estimated ones are unmixed from all the others, which therefore stay."""
    return groups if isinstance(groups, pd.DataFrame) else groups.set_categories(list(names))


def likeliest(groups: Groups, names: Sequence[str]) -> NDArray[np.intp]:
    """The position in `names` of the group that each row points to most, against the groups' shares. -1 for none."""
    if isinstance(groups, pd.DataFrame):
        leaning = (groups / groups.mean().clip(lower=1e-12)).to_numpy()
        return likeliest(_largest(leaning, leaning.any(axis=1), groups.columns), names)
    return groups.set_categories(list(names)).codes.astype(np.intp)


def near_certain(groups: Groups) -> pd.Categorical:
    """The group of each row whose probabilities leave next to no doubt."""
    if not isinstance(groups, pd.DataFrame):
        return groups
    probabilities = groups.to_numpy()
    return _largest(probabilities, probabilities.max(axis=1) >= CERTAIN, groups.columns)


def group_keys(groups: Groups) -> dict[str, Any]:
    """The keys of a tally by group. Probabilities are rounded, so that like rows can be counted together."""
    if isinstance(groups, pd.DataFrame):
        return {f"{_PROBABILITY}{name}": cells.to_numpy().round(PLACES) for name, cells in groups.items()}
    return {"group": groups}


def tallied_groups(tally: pd.DataFrame) -> Groups:
    """The groups of the entries of a tally by `group_keys`."""
    if "group" in tally:
        return pd.Categorical(tally["group"])
    return tally.filter(like=_PROBABILITY).rename(columns=lambda key: key.removeprefix(_PROBABILITY))


def _largest(values: Floats, grouped: ArrayLike, names: pd.Index) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(grouped, values.argmax(axis=1), -1), names)


def _unmixed(probabilities: Floats, weights: Floats) -> Floats:
    """A row for each group. It is all zeros if the probabilities cannot tell that group from the others."""
    mass = weights @ probabilities
    scale = 1 / np.sqrt(np.where(mass > 0, mass, np.inf))
    scaled = probabilities * scale
    overlap = scaled.T * weights @ scaled
    inverse = np.linalg.pinv(overlap, rcond=1e-9, hermitian=True)
    told_apart = np.diag(overlap @ inverse) > 1 - 1e-6
    return (told_apart * np.sqrt(mass))[:, None] * inverse @ scaled.T
