"""A text file to cells. A cell stays text until its column's type is known, so that nothing is lost."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from scorecard.errors import InputError
from scorecard.table.header import HEAD, count_named, find_header
from scorecard.table.limits import check_width, long_cell
from scorecard.table.margins import is_remark
from scorecard.values.names import has_column

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# What other alphabets look like when read as Windows-1252: nothing but accents, or a sign in the middle of a word.
_GARBLED = re.compile(r"(?:[À-ÿ]{5}|[A-Za-zÀ-ÿ][£¥³¹¼½¾¿ƒˆ‰][a-zà-ÿ])\w{0,20}")
_SAMPLE = 100_000  # bytes shown to the dialect detector
_LONG = re.compile(r'([^,;|"\s]{30})[^,;|"\s]+')  # its time grows with the square of a word's length
_BATCH = 500_000  # cells held as Python strings at one time
_SEPARATORS = (",", ";", "\t", "|")
_NO_SEPARATOR = "\x1f"


def read_delimited(
    content: bytes, name: str, expected: Collection[str], encoding: str | None, amounts: Collection[str] = ()
) -> tuple[pd.DataFrame, str, list[str]]:
    """The cells under the header, the separator, and notes on what was skipped. `amounts` are known number columns."""
    content, notes = _to_utf8(content, name, encoding)
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS and mainframe exports
    separator = _separator(content, name, expected)
    head = list(islice(_records(content, separator, name), HEAD))
    check_width(max(len(row) for _, row in head), name)
    at, names = find_header([row for _, row in head], expected)
    if above := sum(any(map(str.strip, row)) for _, row in head[:at]):
        notes.append(f"The header is on line {head[at][0]}. Lines above it were skipped: {above}.")
    quoted = b'"' in content
    # Between bare commas there can be no decimal comma, so a number that Arrow can read means only one thing.
    plain = [has_column(amounts, header) and separator == "," and not quoted for header in names]
    table = _regular(content, separator, head[at][0], plain) if any(plain) else None
    if table is None:
        table = _regular(content, separator, head[at][0], [False] * len(names))
    if table is None:
        content = content.rstrip(b"\r\n")
        table = _irregular(islice(_records(content, separator, name), at + 1, None), names, name, notes)
    _check_alignment(table, names, separator, name, quoted)
    if quoted and b'="' in content:  # ="007" is how an export keeps a spreadsheet from dropping the zeros
        table = pa.table(
            [pc.replace_substring_regex(cells, '^="([^"]*)"$', r"\1") for cells in table], table.schema.names
        )
    return table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(names, axis=1), separator, notes


def _to_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, list[str]]:
    if encoding is None and content.isascii() and b"\0" not in content:
        return content, []
    import chardet

    named = bool(encoding)
    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a CSV, Parquet or Excel file. If it is text, give its --encoding.")
    try:
        text = content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{name} cannot be read as {encoding} text. Give its encoding with --encoding.") from error
    guessed = not named and encoding == "Windows-1252"
    if guessed and (garbled := _GARBLED.search(text, 0, 10 * _SAMPLE)):
        raise InputError(
            f"{name} is not UTF-8, and as Windows-1252 it holds {garbled[0]!r}. Give its encoding with --encoding, "
            "such as cp1250 for Central European or cp1251 for Cyrillic text."
        )
    return text.removeprefix("\ufeff").encode(), ["The file was read as Windows-1252."] * guessed


def _separator(content: bytes, name: str, expected: Collection[str]) -> str:
    sample = content[:_SAMPLE].decode(errors="ignore").replace("\0", "")
    if not sample.strip():
        raise InputError(f"{name} is empty.")
    lines = sample.strip().splitlines()[:HEAD]
    if has_column(expected, lines[0].strip('"')):
        return _NO_SEPARATOR
    # The header must come out with the expected names, which mostly leaves one choice.
    spaced = [line for line in lines if " " in line and not re.search(r"[,;\t|]", line)]
    rows = {each: csv.reader(lines, delimiter=each) for each in _SEPARATORS}
    rows |= {" ": csv.reader(spaced, delimiter=" ")} if spaced else {}
    named = {each: max(count_named(rows[each], expected)) for each in rows}
    choices = [each for each in named if named[each] == max(named.values())]
    if len(choices) == 1:
        return choices[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(_LONG.sub(r"\1", "\n".join(lines)), delimiters=choices)
    return dialect.delimiter if dialect and dialect.delimiter in choices else choices[0]


def _records(content: bytes, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise long_cell(f"Line {reader.line_num} of {name}") from error


def _regular(content: bytes, separator: str, skipped: int, numeric: list[bool]) -> pa.Table | None:
    """The quick way, where every row has the header's width and no space comes before a quotation mark."""
    if len(numeric) == 1 or separator == " " or (b'"' in content and f'{separator} "'.encode() in content):
        return None
    types = {str(at): pa.float64() if is_number else pa.string() for at, is_number in enumerate(numeric)}
    with suppress(pa.ArrowInvalid):
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(skip_rows=skipped, column_names=list(types), block_size=1 << 21),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in content),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
        )
    return None


def _irregular(records: Iterator[tuple[int, list[str]]], names: list[str], name: str, notes: list[str]) -> pa.Table:
    schema = pa.schema([(str(position), pa.string()) for position in range(len(names))])
    rows, batches = _evened(records, names, name, notes), []
    while batch := list(islice(rows, _BATCH // len(names))):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema)


def _evened(
    records: Iterator[tuple[int, list[str]]], names: list[str], name: str, notes: list[str]
) -> Iterator[list[str]]:
    """Rows of the header's width. Only empty cells past the last name may be added or cut, so none can shift."""
    width, named = len(names), _named_width(names)
    for line, row in records:
        if (len(row) >= named or width == 1) and not "".join(row[width:]).strip():
            yield row if len(row) == width else (row + [""] * width)[:width]
        elif not "".join(row).strip():
            continue
        elif is_remark(row):
            notes.append(f"The remark on line {line} was skipped.")
        else:
            fix = "Put quotes around a cell that holds the separator" if len(row) > width else "Complete or remove it"
            raise InputError(f"Line {line} of {name} has {len(row)} cells, but the header has {named}. {fix}.")


def _named_width(names: list[str]) -> int:
    return max((position for position, name in enumerate(names, 1) if name), default=len(names))


def _check_alignment(table: pa.Table, names: list[str], separator: str, name: str, quoted: bool) -> None:
    """Refuse rows that parse but cannot be what was meant."""
    for column in table.columns[_named_width(names) :]:
        if (row := pc.index(pc.not_equal(pc.utf8_trim_whitespace(column), ""), True).as_py()) >= 0:
            raise InputError(
                f"Row {row + 1} of {name} has a value past the last named column. "
                "Name that column, or put quotes around a cell that holds the separator."
            )
    for header, column in zip(names, table.columns, strict=True) if quoted and len(names) > 1 else ():
        broken = pc.match_substring(column, "\n")
        if pc.any(broken).as_py():
            swallowed = pc.and_(broken, pc.greater_equal(pc.count_substring(column, separator), len(names) - 1))
            if (row := pc.index(swallowed, True).as_py()) >= 0:
                raise InputError(
                    f"In row {row + 1} of {name}, a quotation mark in {header!r} takes in the next lines. Close it."
                )
