import csv
import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.io.applicants import read_applicants
from scorecard.io.write import to_csv
from tests.support.random_models import random_applicants, random_model

MODEL = replace(random_model(3, "card"), id_column="id")
MODEL = replace(MODEL, card=replace(MODEL.card, inputs=tuple(replace(each, typical=()) for each in MODEL.card.inputs)))
INPUTS = [input.name for input in MODEL.inputs]
APPLICANTS = random_applicants(MODEL, 60, 0)


@pytest.fixture
def score(run, tmp_path):
    MODEL.save(tmp_path / "card.json")

    def score(content, *options):
        (tmp_path / "new.csv").write_text(content, "utf-8")
        return run("score", tmp_path / "card.json", tmp_path / "new.csv", *options)

    return score


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_the_command_gives_the_evaluators_rows_and_counts_the_flags(score):
    done, expected = score(APPLICANTS.to_csv(index=False)), MODEL.score(APPLICANTS)
    found = pd.read_csv(io.StringIO(done.stdout), dtype=dict(expected.dtypes))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-14)
    assert f"{expected['flags'].count()} of 60 rows flagged" in done.stderr


def test_a_row_scores_the_same_alone_reordered_or_saved_another_way(score):
    batch = rows(score(APPLICANTS.to_csv(index=False)).stdout)
    for position in range(8):
        assert rows(score(APPLICANTS.iloc[[position], ::-1].to_csv(index=False)).stdout)[1] == batch[position + 1]
    german = APPLICANTS.rename(columns=lambda name: f" {name.upper()}").to_csv(index=False, sep=";", decimal=",")
    assert rows(score("Applicants\n\n" + german).stdout) == batch


@pytest.mark.parametrize(
    ("body", "applicants"), [("x_x", 3), ("_x", 2), ("_", 1), ("x_", 2), ("x__", 1), ("x\nx\n", 2), ("", 0)]
)
def test_a_blank_applicant_is_told_from_padding(score, body, applicants):
    lines = {"x": ",".join("1" * len(INPUTS)) + "\n", "_": "," * (len(INPUTS) - 1) + "\n", "\n": "\n"}
    assert len(rows(score(",".join(INPUTS) + "\n" + "".join(map(lines.get, body))).stdout)) == applicants + 1


def test_with_ids_a_blank_applicant_has_one(score):
    gaps = "," * len(INPUTS)
    assert [row[0] for row in rows(score(f"id,{','.join(INPUTS)}\n1{gaps}\n{gaps}\n2{gaps}\n").stdout)] == ["id", *"12"]


def test_ids_stay_text_in_every_format(score, tmp_path):
    ids = ["007", "12345678901234567890", "=1+1", "@x", "NA", "-5"]
    content = APPLICANTS.head(6).assign(id=ids).to_csv(index=False)
    assert [row[0] for row in rows(score(content).stdout)[1:]] == [*ids[:2], "'=1+1", "'@x", *ids[4:]]
    for suffix in ("csv", "parquet", "xlsx"):
        assert score(content, "--out", tmp_path / f"out.{suffix}").stdout == ""
    assert (tmp_path / "out.csv").read_text("utf-8") == score(content).stdout
    assert pd.read_parquet(tmp_path / "out.parquet")["id"].tolist() == ids
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(each, "s") for each in ids]
    assert {cell.data_type for cell in sheet["B"][1:]} == {"n"}


def test_applicants_can_be_edited_without_touching_their_source():
    source = APPLICANTS.copy()
    applicants = read_applicants(source, [MODEL])
    applicants.iloc[0] = applicants.iloc[1]
    pd.testing.assert_frame_equal(source, APPLICANTS)


def test_long_ids_in_parquet_keep_their_digits(tmp_path):
    APPLICANTS.head(2).assign(id=pd.array([2**60 + 1, None])).to_parquet(tmp_path / "new.parquet")
    scored = MODEL.score(read_applicants(tmp_path / "new.parquet", [MODEL]))
    assert [row[0] for row in rows(to_csv(scored).decode())] == ["id", str(2**60 + 1), ""]


def test_csv_keeps_text_from_becoming_a_formula_and_numbers_as_numbers():
    frame = pd.DataFrame({"=a": ["+1", "-x", " =1", 'say "a,\nb"', "x;=1", None], "n": [-1.5, 0, 1, 2, 3, None]})
    assert rows(to_csv(frame).decode()) == [
        ["'=a", "n"], ["'+1", "-1.5"], ["'-x", "0"], ["' =1", "1"], ['say "a,\nb"', "2"], ["x;=1", "3"], ["", ""],
    ]  # fmt: skip
    assert rows(to_csv(frame[["n"]].tail(2)).decode()) == [["n"], ["3"], [""]]


@pytest.mark.parametrize(
    ("columns", "out", "message"),
    [
        (INPUTS[2:], "out.csv", "lacks the columns"),
        (INPUTS, "new.csv", "overwrite an input"),
        (INPUTS, "a.txt", ".csv"),
    ],
)
def test_bad_usage_writes_nothing(score, tmp_path, columns, out, message):
    content = APPLICANTS[columns].to_csv(index=False)
    done = score(content, "--out", tmp_path / out)
    assert done.exit_code == 2 and message in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"card.json", "new.csv"}
    assert (tmp_path / "new.csv").read_text("utf-8") == content


def test_a_closed_pipe_is_no_error_and_scoring_imports_nothing_heavy(tmp_path):
    MODEL.save(tmp_path / "card.json")
    pd.concat([APPLICANTS] * 100).to_csv(tmp_path / "new.csv", index=False)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "scorecard",
        "score",
        tmp_path / "card.json",
        tmp_path / "new.csv",
    ]
    with (tmp_path / "log").open("wb") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
        process.stdout.readline()
        process.stdout.close()
    lines = (tmp_path / "log").read_text().splitlines()
    assert process.returncode == 0 and all(line.startswith("import time:") for line in lines)
    assert not {line.split()[-1] for line in lines} & {"sklearn", "scipy", "shap", "matplotlib", "duckdb"}


@pytest.mark.parametrize(
    "cell", ["1.200", "+1200", " 1200 ", "1.2e3", "01200", "1200.", "", "nan", "NA", "-inf", "1e999", "0x10", "3+"]
)
def test_a_number_reads_the_same_in_a_file_with_quotes_and_without(score, cell):
    frame = APPLICANTS[:5].assign(income=["0.1", "1199.9999999999998", "25000", "", cell])
    bare, quoted = (frame.to_csv(index=False, quoting=quoting) for quoting in (csv.QUOTE_NONE, csv.QUOTE_ALL))
    assert score(bare).stdout == score(quoted).stdout != ""
