"""What the commands do with a full disk, a closed pipe, a narrow encoding and somebody else's file."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.image import imread
from msgspec.structs import replace

from scorecard.formats import FORMATS, export
from scorecard.model.storage import load
from scorecard.resources import bundled
from tests.policy.cases import CARD, TREE, small_model

BOOK = pd.DataFrame({"id": [f"Łódź−{row}" for row in range(3000)], "income": range(9000, 69000, 20), "home": "rent"})
posix = pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    for name, scorer in {"card": CARD, "tree": TREE}.items():
        replace(small_model(scorer, approval_rate=0.6), id_column="id").save(f"{name}.json")
    BOOK.to_csv("new.csv", index=False)


def started(arguments, stdout, room=None, **environment):
    """The real program, which can write `room` bytes to a file before the disk is full."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}));" if room else ""
    command = [sys.executable, "-B", "-c", f"{limit}from scorecard.cli import main; main()", *arguments.split()]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment, check=False)


@posix
@pytest.mark.parametrize(
    ("arguments", "unbuffered"),
    [
        ("score card.json new.csv", "1"),
        ("score card.json new.csv", ""),
        ("export card.json --to sql", "1"),
        ("explain card.json new.csv --row 1", "1"),
        ("compare card.json tree.json new.csv", "1"),
        ("--help", ""),
    ],
)
def test_a_full_disk_under_standard_output_is_an_error(arguments, unbuffered):
    with Path("log").open("wb") as log:
        done = started(arguments, log, room=50, PYTHONUNBUFFERED=unbuffered)
    assert done.returncode == 2
    assert b"File too large" in done.stderr.splitlines()[-1] and b"Traceback" not in done.stderr


@posix
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk_under_a_file_is_an_error_and_leaves_nothing(name):
    BOOK.head(60).to_csv("few.csv", index=False)
    before = set(Path().iterdir())
    done = started(f"score card.json few.csv --out {name}", None, room=1500)
    assert (done.returncode, done.stderr.decode()) == (2, f"Error: Cannot write to {name}: File too large.\n")
    assert set(Path().iterdir()) == before


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = started("export card.json --to sql", writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_narrow_encoding_stops_no_text_and_changes_no_file():
    BOOK.head(1).assign(home="Łódź−1").to_csv("one.csv", index=False)
    told = started("explain card.json one.csv --row 1", subprocess.PIPE, PYTHONIOENCODING="cp1252")
    assert told.returncode == 0 and r"\u0141ód\u017a-1" in told.stdout.decode("cp1252")
    scored = started("score card.json new.csv", subprocess.PIPE, PYTHONIOENCODING="cp1252")
    assert list(pd.read_csv(io.BytesIO(scored.stdout), encoding="utf-8")["id"]) == list(BOOK["id"])


WRITERS = [
    *((f"score card.json new.csv --out out.{suffix}") for suffix in ("csv", "parquet", "xlsx")),
    "export tree.json --to tests --out out.csv",
    "export tree.json --to xlsx --out out.xlsx",
    "explain card.json new.csv --row 1 --letter out.csv",
]


@pytest.mark.parametrize("arguments", WRITERS)
def test_a_loan_book_is_never_overwritten_but_the_commands_own_output_is(run, arguments):
    out = Path(arguments.split()[-1])
    with_decisions = BOOK.head(5).join(load("card.json").score(BOOK.head(5)).drop(columns="id"))
    for book in (BOOK.head(5), with_decisions):
        {".csv": book.to_csv, ".parquet": book.to_parquet, ".xlsx": book.to_excel}[out.suffix](out, index=False)
        before, refused = out.read_bytes(), run(*arguments.split())
        assert (refused.exit_code, out.read_bytes()) == (2, before) and "left alone" in refused.stderr
    out.write_bytes(b"")  # as `mktemp` leaves it
    assert [run(*arguments.split()).exit_code for _ in range(2)] == [0, 0]


def test_scored_rows_with_terms_and_points_can_be_written_again(run, demo_folder):
    arguments = ("score", demo_folder / "card.json", bundled("data") / "later.csv", "--points", "--out", "out.csv")
    assert [run(*map(str, arguments)).exit_code for _ in range(2)] == [0, 0]
    scored = pd.read_csv("out.csv")
    assert {"offer", "points", "code"} <= {word for name in scored for word in name.split("_")}
    scored.assign(checked_by="branch").to_csv("out.csv", index=False)
    assert run(*map(str, arguments)).exit_code == 2


@pytest.mark.parametrize("to", [*FORMATS, "sql --dialect spark"])
def test_every_export_can_be_written_again_from_another_model(run, to):
    assert run("export", "tree.json", "--to", *to.split(), "--out", "out").exit_code == 0
    assert run("export", "card.json", "--to", "sql", "--out", "out").exit_code == 0
    assert Path("out").read_bytes() == export(load("card.json"), "sql")


def test_the_mark_on_a_picture_changes_no_pixel(run):
    marked, plain = run("export", "tree.json", "--to", "png").stdout_bytes, export(load("tree.json"), "png")
    assert (imread(io.BytesIO(marked)) == imread(io.BytesIO(plain))).all()
