"""A path to a plain file of a known format. The format is told by the first bytes, whatever the file's name."""

import codecs
import gzip
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import BadZipFile, ZipFile

from scorecard.errors import InputError, listed
from scorecard.io.parts import no_room
from scorecard.words.findings import Finding

Scratch = Callable[[Iterable[bytes]], Path]
"""Writes a temporary file."""

_BLOCK = 1 << 17
_EVIDENCE = 100_000  # bytes shown to the detector of encodings
_READ = {
    "parquet": rb"PAR1",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
}
_START = rb"(\xef\xbb\xbf)?\s*"
_REFUSED = {
    "a JSON file": _START + rb'(\[\s*)?\{\s*"|\[\s*\[',
    "an HTML page": _START + rb"(?i:<!doctype html|<html|<table)",
    "an XML file": _START + rb"<\?xml",
    "an ARFF file": rb"(\s*%[^\n]*\n)*\s*(?i:@relation)\s",
    "a PDF document": rb"%PDF-",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE) DB",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1",
    "an ORC file": rb"ORC[\0-\x08\n\x11]",
    "an Avro file": rb"Obj\x01",
    "an HDF5 file": rb"\x89HDF",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0",
    "a SAS transport file": rb"HEADER RECORD\*{7}",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a tar archive": rb".{257}ustar[\0 ]",
    "a bzip2 archive": rb"BZh\d1AY",
    "an xz archive": rb"\xfd7zXZ",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a picture": rb"\x89PNG|\xff\xd8\xff",
}
_INSTEAD = "Give a CSV, Excel, Parquet, SAS, Stata or SPSS file, or a zip of one."


def scratch_files(stack: ExitStack) -> Scratch:
    """The files last as long as the stack."""
    folder, numbers = cache(lambda: stack.enter_context(TemporaryDirectory(prefix="scorecard-"))), count()

    def write(content: Iterable[bytes]) -> Path:
        try:
            with (path := Path(folder(), str(next(numbers)))).open("wb") as file:
                file.writelines(content)
        except OSError as error:
            raise no_room(error) from error
        return path

    return write


def blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes, cut at line ends where there are any."""
    try:
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                yield block + file.readline(_BLOCK)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def unpacked(source: Path, scratch: Scratch, hashed: bool) -> tuple[Path, str, str]:
    """The file itself or the one packed in it, its format, and the hash of the file as it was given."""
    path = source if source.is_file() else scratch(blocks(source))  # a pipe can be read only once
    digest = hashlib.sha256()
    for block in blocks(path) if hashed else ():
        digest.update(block)
    kind = _format(path, source.name)
    if kind in ("gzip", "zip"):
        path = scratch(_unpack(path, source.name, kind))
        kind = _format(path, f"The file in {source.name}")
    if kind in ("gzip", "zip"):
        raise InputError(f"{source.name} holds another archive. Unpack it first.")
    return path, kind, digest.hexdigest() if hashed else ""


def _format(path: Path, name: str) -> str:
    start = next(blocks(path), b"")[:20_000]
    for what, signature in _REFUSED.items():
        if re.match(signature, start, re.S):
            raise InputError(f"{name} is {what}, which cannot be read. {_INSTEAD}")
    kind = next((kind for kind, signature in _READ.items() if re.match(signature, start)), "text")
    if kind != "zip":
        return kind
    try:
        with ZipFile(path) as archive:
            members = archive.namelist()
    except (BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise InputError(f"{name} is a damaged workbook or zip file: {error}.") from error
    if "word/document.xml" in members:
        raise InputError(f"{name} is a Word document, which cannot be read. {_INSTEAD}")
    return "workbook" if {"[Content_Types].xml", "mimetype"}.intersection(members) else "zip"


def _unpack(path: Path, name: str, kind: str) -> Iterator[bytes]:
    try:
        with gzip.open(path) if kind == "gzip" else _only_member(path, name) as file:
            yield from iter(partial(file.read, _BLOCK), b"")
    except (OSError, EOFError, zlib.error, BadZipFile) as error:
        raise InputError(f"{name} is a damaged {kind} file: {error}.") from error
    except RuntimeError as error:
        raise InputError(f"{name} has a password, or is packed in an unusual way. Unpack it first.") from error


def _only_member(path: Path, name: str) -> IO[bytes]:
    with ZipFile(path) as archive:
        files = [each for each in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.DS_Store$", each)]
        if len(files) != 1:
            held = f"{len(files):,} files: {listed(files)}. Unpack it and name one" if files else "no file"
            raise InputError(f"{name} holds {held}.")
        return archive.open(files[0])


def as_utf8(path: Path, name: str, encoding: str | None, scratch: Scratch) -> tuple[Path, tuple[Finding, ...]]:
    """The text as a UTF-8 file, and a notice if it was anything else."""
    if encoding is None:
        if not (evidence := _beyond_ascii(path)):
            return path, ()
        import chardet

        if (encoding := chardet.detect(evidence)["encoding"]) is None:
            raise InputError(f"{name} is in no format that can be read. {_INSTEAD} If it is text, give its --encoding.")
    path = scratch(_recoded(path, name, encoding))
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii"):
        return path, ()
    return path, (Finding("read.encoding", name=name, encoding=encoding),)


def _beyond_ascii(path: Path) -> bytes:
    """The first lines that say anything about the encoding. In a long file they may be few, and come late."""

    def is_plain(text: bytes) -> bool:
        return text.isascii() and b"\0" not in text and b"\x1a" not in text

    sample = b""
    for block in blocks(path):
        if not is_plain(block):
            sample += b"".join(line for line in BytesIO(block) if not is_plain(line))
        if len(sample) >= _EVIDENCE:
            break
    return sample


def _recoded(path: Path, name: str, encoding: str) -> Iterator[bytes]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            while text := file.read(_BLOCK):
                yield text.replace("\x1a", "").encode()  # the end-of-file mark of DOS and mainframe exports
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{name} cannot be read as {encoding} text. Give its encoding with --encoding.") from error
