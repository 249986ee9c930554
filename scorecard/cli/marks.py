"""How `export` and `explain` know their own earlier files, which are the only ones that they replace."""

import re
import struct
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

_EXPORT, _LETTER = b"Written by scorecard export", b"<!-- Written by scorecard explain -->\n"
_OPENINGS = (
    rb"/\* Lending policy: (card|tree) ",
    rb'<\?xml[^>]*>\s*<PMML .*<Application name="scorecard"',
    rb'<\?xml[^>]*>\s*<definitions [^>]*exporter="scorecard"',
    rb"<\?xml.*<!-- Title: rules Pages: 1 -->",
    rb'digraph rules \{.*id="leaf-',
    rb"[^\n]*,expected_probability_bad[^\n]*,expected_reason_4[^,\n]*,expected_flags[^\n]*\n",
    rb"code,reason\r?\n[A-Za-z0-9_.-]+,",
)
# A spreadsheet program changes the date when somebody saves their own work in the file.
_WORKBOOK = rb"<dc:title>(card|tree) [0-9a-f]+<.*>2000-01-01T00:00:00Z</dcterms:modified>"
_SEEN = 65_536  # bytes read at either end


def marked_export(content: bytes, to: str) -> bytes:
    """Pictures get an unseen note. The other formats say what they are already."""
    if to == "png":  # a text chunk before the closing one
        text = b"Comment\0" + _EXPORT
        chunk = struct.pack(">I", len(text)) + b"tEXt" + text + struct.pack(">I", zlib.crc32(b"tEXt" + text))
        return content[:-12] + chunk + content[-12:]
    if to == "pdf":  # a comment after the last object moves no offset
        body, keyword, end = content.rpartition(b"startxref")
        return body + b"%" + _EXPORT + b"\n" + keyword + end
    return content


def marked_letter(page: str) -> bytes:
    """The mark is added here because a lender's own template would lack it."""
    return page.encode() + _LETTER


def is_export(path: Path) -> bool:
    start, end = _ends(path)
    if start.startswith(b"PK"):
        try:
            with ZipFile(path) as book:
                return bool(re.search(_WORKBOOK, book.read("docProps/core.xml"), re.DOTALL))
        except (BadZipFile, KeyError, RuntimeError, zlib.error):
            return False
    return _EXPORT in end[-100:] or any(re.match(opening, start, re.DOTALL) for opening in _OPENINGS)


def is_letter(path: Path) -> bool:
    return _ends(path)[1].endswith(_LETTER)


def _ends(path: Path) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        start = file.read(_SEEN)
        file.seek(max(path.stat().st_size - _SEEN, 0))
        return start, file.read()
