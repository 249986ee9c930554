"""Cells to categories: trimmed text, with one level for all spellings of a name. A blank has no level."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.values.names import key


def to_categories(cells: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(cells)
    texts = [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v).strip() for v in values]
    spelling = {key(text): text for text in sorted(texts, reverse=True) if text}
    position = {name: index for index, name in enumerate(sorted(spelling))}
    lookup = np.array([*(position.get(key(text), -1) for text in texts), -1])
    return pd.Categorical.from_codes(lookup[codes], pd.Index([spelling[name] for name in position], dtype="str"))


def match(texts: Iterable[str], levels: Iterable[str]) -> NDArray[np.intp]:
    """The position of each text among the levels, or -1."""
    position = {key(level): index for index, level in enumerate(levels)}
    return np.array([position.get(key(text), -1) for text in texts], np.intp)
