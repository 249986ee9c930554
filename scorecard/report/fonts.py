"""The fonts that Graphviz measures and draws with.

pygraphviz ships none. So its fontconfig is given settings that end with matplotlib's fonts, for a machine that has no
others.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

SYSTEM_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "C:/Windows/Fonts")
FAMILY = "Arial"
STAND_INS = ("Liberation Sans", "Helvetica", "DejaVu Sans")


@contextmanager
def own_fonts() -> Iterator[None]:
    before = os.environ.get("FONTCONFIG_FILE")
    with TemporaryDirectory() as scratch, _quiet():
        settings = Path(scratch, "fonts.conf")
        settings.write_text(_settings(scratch), "utf-8")
        os.environ["FONTCONFIG_FILE"] = str(settings)
        try:
            yield
        finally:
            if before is None:
                del os.environ["FONTCONFIG_FILE"]
            else:
                os.environ["FONTCONFIG_FILE"] = before


@contextmanager
def _quiet() -> Iterator[None]:
    """The wheel's old fontconfig complains of a newer system's files, straight to the process's standard error."""
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)


def _settings(scratch: str) -> str:
    matplotlib = find_spec("matplotlib")  # found, not imported: an export must start quickly
    assert matplotlib and matplotlib.origin
    folders = [*map(Path, SYSTEM_FOLDERS), Path(matplotlib.origin).parent / "mpl-data/fonts/ttf"]
    return f"""<?xml version="1.0"?>
<fontconfig>
  {"".join(f"<dir>{escape(str(folder))}</dir>" for folder in folders if folder.is_dir())}
  <cachedir prefix="xdg">fontconfig</cachedir><cachedir>{escape(scratch)}</cachedir>
  <alias binding="same">
    <family>{FAMILY}</family><accept>{"".join(f"<family>{name}</family>" for name in STAND_INS)}</accept>
  </alias>
  <config><rescan><int>0</int></rescan></config>
</fontconfig>"""
