"""A table as frames that follow one another, so that its size does not decide the memory that it takes."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from tempfile import TemporaryFile, gettempdir
from typing import IO, ParamSpec, TypeVar

import pandas as pd
import pyarrow as pa

from scorecard.errors import InputError
from scorecard.words.findings import Finding

PART_BYTES = 8 << 20

Parts = Callable[[], Iterator[pd.DataFrame]]
"""Each call starts at the top again and gives at least one frame, indexed by its rows' positions in the table."""

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Notes(dict[Finding, None]):
    """Notes in the order in which they were first made. Going through a table again adds none twice."""

    def add(self, note: Finding) -> None:
        self[note] = None


def numbered(frames: Callable[_P, Iterator[pd.DataFrame]]) -> Callable[_P, Iterator[pd.DataFrame]]:
    """Index a generator's frames by position, each carrying on from the last."""

    @wraps(frames)
    def renumbered(*args: _P.args, **kwargs: _P.kwargs) -> Iterator[pd.DataFrame]:
        rows = 0
        for frame in frames(*args, **kwargs):
            yield frame.set_axis(pd.RangeIndex(rows, rows + len(frame)))
            rows += len(frame)

    return renumbered


def joined(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    first, *rest = frames
    return pd.concat([first, *rest], ignore_index=True) if rest else first


def head(parts: Parts, rows: int) -> pd.DataFrame:
    frames = []
    for part in parts():
        frames.append(part.iloc[:rows])
        if (rows := rows - len(part)) <= 0:
            break
    return joined(frames)


def in_batches(frames: Iterable[pd.DataFrame], rows: int) -> Iterator[pd.DataFrame]:
    """The same rows, so many at a time."""
    held: list[pd.DataFrame] = []
    for frame in frames:
        held.append(frame)
        if sum(map(len, held)) > rows:
            rest = pd.concat(held)
            while len(rest) > rows:
                yield rest.iloc[:rows]
                rest = rest.iloc[rows:]
            held = [rest]
    yield pd.concat(held)


def ahead(items: Iterator[_T]) -> Iterator[_T]:
    """The same items, each made on a second thread while the one before it is used."""
    with ThreadPoolExecutor(1) as beside:
        coming = beside.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = beside.submit(next, items, None)
            yield item


class Spool:
    """Frames put by for later. All but the first wait in a private temporary file, which goes when the spool does."""

    def __init__(self) -> None:
        self.rows = 0
        self._first: list[pd.DataFrame] = []
        self._file: IO[bytes] | None = None
        self._places: list[tuple[int, int]] = []

    def add(self, frame: pd.DataFrame) -> None:
        self.rows += len(frame)
        if not self._first:
            self._first.append(frame)
            return
        table, buffer = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1), pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, table.schema) as writer:
            writer.write_table(table)
        content = buffer.getvalue()
        try:
            if self._file is None:
                self._file = TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._places.append((self._file.tell(), len(content)))
            rest = memoryview(content)
            while len(rest):
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise no_room(error) from error

    def __iter__(self) -> Iterator[pd.DataFrame]:
        yield from self._first
        for start, size in self._places:
            assert self._file is not None
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file.read(size)).read_pandas(use_threads=False)


def no_room(error: OSError) -> InputError:
    return InputError(
        f"Cannot write a working file in {gettempdir()}: {error.strerror or error}. "
        "Make room there, or name another folder in the environment variable TMPDIR."
    )
