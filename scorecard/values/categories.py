"""Cells to categories: trimmed text, with one level for all spellings of a name.

A blank has no level. No word stands for a blank, so `None` and `NA` are categories like any other.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.values.names import key, loose_key
from scorecard.values.text import distinct, spell

_WHOLE = re.compile(r"(-?)0*(\d+?)(?:[.,]00?)?")
_TRUTH = {"true": "1", "wahr": "1", "false": "0", "falsch": "0"}


def to_categories(cells: pd.Series, same: Callable[[str], str] = key) -> pd.Categorical:
    """Texts on which `same` agrees share a level, under their commonest spelling. Levels are in alphabetical order."""
    codes, values = distinct(cells)
    texts = [spell(value) for value in values.tolist()]
    names = [same(text) for text in texts]
    spelling = dict(zip(names, texts, strict=True))
    if len(spelling) < len(texts):
        rows = np.bincount(codes[codes >= 0], minlength=len(texts)).tolist()
        ranked = sorted(zip(rows, texts, names, strict=True), key=lambda each: (-each[0], each[1]))
        spelling = {name: text for _, text, name in reversed(ranked)}
    position = {name: index for index, name in enumerate(sorted(filter(None, spelling)))}
    lookup = np.array([*(position.get(name, -1) for name in names), -1], np.min_scalar_type(-len(texts) - 1))
    levels = pd.Index([spelling[name] for name in position], dtype="str")
    return pd.Categorical.from_codes(lookup[codes], levels, validate=False)


def match(texts: Iterable[str], levels: Iterable[str]) -> NDArray[np.intp]:
    """The position of each text among the levels, or -1.

    A text that spells no level may still name one that a program has rewritten: `7.0` for `007`, `1` for `True`.
    """
    exact: dict[str, int] = {}
    near: dict[str, int] = {}
    for index, level in enumerate(levels):
        exact[key(level)] = index
        near[plain_key(level)] = -1 if plain_key(level) in near else index
    positions = [exact[k] if (k := key(text)) in exact else near.get(plain_key(text), -1) for text in texts]
    return np.array(positions, np.intp)


@lru_cache(4096)
def plain_key(text: str) -> str:
    """What a label has in common with the ways that programs rewrite it."""
    text = loose_key(text)
    return "".join(whole.groups()) if len(text) < 40 and (whole := _WHOLE.fullmatch(text)) else _TRUTH.get(text, text)


def level_rows(cells: pd.Series) -> dict[str, int]:
    """The rows of each category that has any, the commonest first; nothing for a number column."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return {}
    rows = np.bincount(cells.cat.codes.to_numpy(np.intp) + 1, minlength=len(cells.cat.categories) + 1)[1:]
    order = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
    return dict(zip(cells.cat.categories[order].tolist(), rows[order].tolist(), strict=True))
