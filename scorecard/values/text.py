"""Cells of any type as text, the way a person would type them: the number 12.0 is "12"."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def spell(value: object) -> str:
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    # Bytes, and the lone surrogates that a lenient decoding leaves behind, are no text that a file can hold.
    encoded = value if isinstance(value, bytes) else str(value).encode(errors="backslashreplace")
    return encoded.decode(errors="backslashreplace").strip()


def distinct(cells: pd.Series) -> tuple[NDArray[np.integer], pd.Index]:
    """Each cell's position among the distinct values, or -1 if it is missing."""
    if isinstance(cells.array, pd.Categorical):
        return cells.array.codes, cells.array.categories
    try:
        return pd.factorize(cells)
    except (TypeError, NotImplementedError):  # lists and the like cannot be hashed
        return pd.factorize(cells.astype(object).map(str, na_action="ignore"))


def is_text(cells: pd.Series) -> bool:
    """Whether the column's type guarantees text, so that it can be worked on without a loop."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dtype.pyarrow_dtype in (pa.string(), pa.large_string())
    return isinstance(cells.dtype, pd.StringDtype)


def is_typed(cells: pd.Series) -> bool:
    """Whether the column's type is one of numbers, booleans, dates or durations, so that no cell is text."""
    return cells.dtype.kind in "biufMm"


def to_text(cells: pd.Series) -> pa.ChunkedArray:
    """Trimmed text, empty for a blank. Leading zeros and every digit are kept."""
    if is_text(cells) or pd.api.types.is_integer_dtype(cells.dtype):
        return pc.utf8_trim_whitespace(as_arrow(cells).cast(pa.large_string()).fill_null(""))
    codes, values = distinct(cells)
    texts = pa.array([*map(spell, values.to_numpy(object)), ""], pa.large_string())
    return pa.chunked_array([texts.take(np.where(codes < 0, len(values), codes))])


def as_arrow(cells: pd.Series) -> pa.ChunkedArray:
    if isinstance(cells.array, pd.arrays.ArrowExtensionArray):
        array = pa.array(cells.array)
    else:
        array = pa.array(cells.to_numpy() if isinstance(cells.dtype, pd.SparseDtype) else cells, from_pandas=True)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def contents(text: pa.ChunkedArray) -> Iterator[bytes]:
    """The text of each chunk, end to end, which is far quicker to search than cell by cell."""
    for chunk in text.chunks:
        _, offsets, content = chunk.buffers()
        if content is not None and len(chunk):
            ends = np.frombuffer(offsets, np.int64 if pa.types.is_large_string(chunk.type) else np.int32)
            yield content[ends[chunk.offset] : ends[chunk.offset + len(chunk)]].to_pybytes()


def other_bytes(text: pa.ChunkedArray, but: bytes) -> set[int]:
    rest = b"".join(content.translate(None, but) for content in contents(text))
    return set(np.flatnonzero(np.bincount(np.frombuffer(rest, np.uint8))).tolist())
