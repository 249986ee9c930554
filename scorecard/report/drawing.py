"""Drawing with Graphviz, in a process of its own.

pygraphviz ships no fonts. So its fontconfig is given settings that end with matplotlib's fonts, for a machine that has
no others. It reads those from the environment and complains on standard error, and neither is ours to change.
"""

import os
import subprocess
import sys
from html import escape
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

SYSTEM_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "C:/Windows/Fonts")
FAMILY = "Arial"
STAND_INS = ("Liberation Sans", "Helvetica", "DejaVu Sans")
_DRAW = """import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot", args=sys.argv[2]))"""


def draw(source: str, format: str, options: str = "") -> bytes:
    with TemporaryDirectory() as scratch:
        (settings := Path(scratch, "fonts.conf")).write_text(_settings(scratch), "utf-8")
        command, environment = [sys.executable, "-P", "-c", _DRAW, format, options], {"FONTCONFIG_FILE": str(settings)}
        drawn = subprocess.run(command, input=source.encode(), env=os.environ | environment, capture_output=True)
    if drawn.returncode:
        raise RuntimeError(f"Graphviz could not draw the diagram: {drawn.stderr.decode(errors='replace')}")
    return drawn.stdout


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
