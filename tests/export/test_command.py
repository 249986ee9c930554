import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from scorecard.formats import FORMATS, export
from tests.export.models import MODELS

STARTS = {
    "codes": b"code,reason",
    "sql": b"/* Lending",
    "pmml": b"<?xml",
    "dmn": b"<?xml",
    "xlsx": b"PK",
    "tests": b"id,case,",
}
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


@pytest.mark.parametrize("to", ["sql", "pmml", "dmn", "xlsx", "tests"])
def test_a_draft_says_so_and_why(to):
    def text(model):
        content = export(model, to)
        return (ZipFile(BytesIO(content)).read("xl/sharedStrings.xml") if to == "xlsx" else content).decode()

    model = MODELS["valid ranges"]
    inputs = tuple(replace(input, confirmed=False) for input in model.inputs)
    unconfirmed = replace(model, card=replace(model.card, inputs=inputs))
    both = replace(unconfirmed, policy=replace(model.policy, basis="default"))
    assert "draft" not in text(model)
    assert "draft: the lender has yet to confirm its inputs." in text(unconfirmed)
    assert "draft: the lender has yet to choose its cut-off and confirm its inputs." in text(both)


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
        "import sys; from scorecard.model.storage import load; from scorecard.formats import FORMATS, export\n"
        "for to in FORMATS: export(load(sys.argv[1]), to)\n"
        "print(*{'sklearn', 'shap', 'matplotlib', 'scipy'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved / "tree.json"]) == b""
