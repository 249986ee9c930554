import subprocess
import sys

import pytest

from scorecard.report.formats import FORMATS, export
from tests.export.models import MODELS

STARTS = {"sql": b"/* Lending", "pmml": b"<?xml", "dmn": b"<?xml", "xlsx": b"PK", "tests": b"id,case,"}
STARTS |= {"svg": b"<", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph"}


@pytest.fixture
def saved(tmp_path):
    for kind in ("card", "tree"):
        MODELS[kind].save(tmp_path / f"{kind}.json")
    return tmp_path


@pytest.mark.parametrize("to", FORMATS)
def test_a_file_and_standard_output_get_the_same_bytes(run, saved, to):
    printed = run("export", saved / "tree.json", "--to", to)
    written = run("export", saved / "tree.json", "--to", to, "--out", saved / "new" / "file")
    assert (printed.exit_code, written.exit_code, written.stdout) == (0, 0, "")
    assert printed.stdout_bytes.startswith(STARTS[to])
    assert to == "pdf" or printed.stdout_bytes == (saved / "new" / "file").read_bytes()


def test_the_dialect_and_table_reach_the_query(run, saved):
    result = run("export", saved / "card.json", "--to", "SQL", "--dialect", "PostgreSQL", "--table", "risk.loans")
    assert result.stdout_bytes == export(MODELS["card"], "sql", dialect="postgres", table="risk.loans")
    assert 'FROM "risk"."loans"' in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "svg"], "A points card has no diagram"),
        (["--to", "onnx"], "Choose from 'sql', 'pmml'"),
        (["--to", "sql", "--dialect", "oracle"], "Choose from 'duckdb', 'sqlite', 'postgres', 'spark'"),
        (["--to", "pmml", "--table", "loans"], "--table applies only to --to sql"),
    ],
)
def test_a_wrong_request_gets_a_message(run, saved, arguments, message):
    result = run("export", saved / "card.json", *arguments, "--out", saved / "file")
    assert (result.exit_code, message in result.stderr, (saved / "file").exists()) == (2, True, False)


def test_the_model_is_never_overwritten(run, saved):
    result = run("export", saved / "card.json", "--to", "sql", "--out", saved / "card.json")
    assert result.exit_code == 2
    assert (saved / "card.json").read_bytes() == MODELS["card"].to_json()


def test_no_format_loads_the_learning_libraries(saved):
    script = (
        "import sys; from scorecard.model.storage import load; from scorecard.report.formats import FORMATS, export\n"
        "for to in FORMATS: export(load(sys.argv[1]), to)\n"
        "print(*{'sklearn', 'shap', 'matplotlib', 'scipy'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved / "tree.json"]) == b""
