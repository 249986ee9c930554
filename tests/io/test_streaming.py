"""However a file is cut into parts, it gives the applicants that it gives when it is read whole."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import scorecard
from scorecard.errors import InputError
from scorecard.io.applicants import applicant_batches
from scorecard.io.read import read
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings
from tests.support.random_models import random_model

ROWS = 300
INCOMES = np.arange(ROWS) * 7 + 1000
BODY = [f"{row:04};{income / 1000:.3f};Müller" for row, income in enumerate(INCOMES)]
TOP = "id;income;home"
TOTAL = f"{INCOMES.sum():,}".replace(",", ".")


class Reader:
    """All that reading asks of a model."""

    id_column, baseline = "id", None
    inputs = (Input("income", "number", "Income"), Input("home", "category", "Home"))


@pytest.fixture(params=[400, 1500, 1 << 20], ids="parts of {} bytes".format)
def cut(request, monkeypatch):
    for name in ("delimited._BLOCK", "delimited.PART_BYTES", "typed.PART_BYTES"):
        monkeypatch.setattr(f"scorecard.io.{name}", request.param)
    monkeypatch.setattr("scorecard.io.applicants.BATCH_ROWS", 70)


def saved(folder, lines, encoding="utf-8"):
    (folder / "new.csv").write_text("\n".join(lines) + "\n", encoding)
    return folder / "new.csv"


LAYOUTS = {
    "title and units": (["Applicants", "", TOP, ";EUR;", *BODY], 2),
    "joined files": ([TOP, *BODY[:100], TOP, *BODY[100:299], TOP, BODY[299]], 1),
    "total and remark": ([TOP, *BODY, ";;", f"Total;{TOTAL};", "Source: core system;;"], 2),
    "total on top": ([TOP, f"Total;{TOTAL};", *BODY], 1),
    "subtotals": ([TOP, *BODY[:200], f"Subtotal;{INCOMES[:200].sum()};", *BODY[200:], "Subtotal;1;"], 1),
    "a short line late": ([TOP, *BODY[:250], "Source: branch two", *BODY[250:]], 1),
    "padding": ([TOP, *BODY[:30], *[";;"] * 200, *BODY[30:], *[";;"] * 200], 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_repair_holds_across_parts(cut, tmp_path, layout):
    lines, notes = LAYOUTS[layout]
    batches = applicant_batches(saved(tmp_path, lines, "utf-16"), [Reader], Settings(decimal=","))
    frame = pd.concat(batches)
    assert frame["income"].tolist() == INCOMES.tolist() and set(frame["home"]) == {"Müller"}
    assert frame["id"].tolist() == [f"{row:04}" for row in frame.index] and batches.rows == ROWS
    assert "read as utf-16" in str(batches.notes[0]).lower() and len(batches.notes) == notes + 1


@pytest.mark.parametrize(("last", "divisor"), [("12,5", 1), ("12.5", 1000)])
def test_the_last_row_settles_the_decimal_mark_of_the_first(cut, tmp_path, last, divisor):
    path = saved(tmp_path, [TOP, *BODY, f"x;{last};own"])
    expected = [*(INCOMES / divisor), 12.5]
    assert applicant_batches(path, [Reader]).whole()["income"].tolist() == expected
    assert read(path, Settings()).numbers("income").tolist() == expected


@pytest.mark.parametrize(
    ("late", "message"),
    [
        ("x;1.200;own", r"Row 301 of 'income' holds '1\.200'"),
        ("x;83%;own", "Row 301 of 'income' holds '83%'"),
        ("x;1;own;more", "Line 302 of new.csv has 4 cells"),
        ("home;id;income", "Row 301 repeats the header in another order"),
    ],
)
def test_a_late_refusal_names_its_row_in_the_file(cut, tmp_path, late, message):
    with pytest.raises(InputError, match=message):
        applicant_batches(saved(tmp_path, [TOP, *["x;1;own"] * ROWS, late]), [Reader])


def test_without_ids_only_the_blank_rows_at_the_end_are_padding(cut, tmp_path):
    batches = applicant_batches(saved(tmp_path, ["income;home", *[";"] * 300, "5;own", *[";"] * 300]), [Reader])
    assert batches.columns == ("income", "home") and batches.whole()["income"].fillna(0).tolist() == [0] * 300 + [5]


def test_parquet_keeps_its_types_and_follows_the_decimal_mark(cut, tmp_path):
    frame = pd.DataFrame(
        {
            "income": [line.split(";")[1] for line in BODY],
            "home": pd.array([True] * (ROWS - 1) + [None]),
            "id": pd.array([None, *range(2**60 + 1, 2**60 + ROWS)]),
            "day": pd.date_range("2024-01-01", periods=ROWS),
        }
    )
    frame.to_parquet(path := tmp_path / "new.parquet")
    found = applicant_batches(path, [Reader], Settings(decimal=","), ["day"]).whole()
    for name, cells in frame.assign(income=INCOMES).items():
        assert found[name].dropna().to_dict() == cells.dropna().to_dict()


def test_a_late_refusal_leaves_no_output_and_an_absent_id_is_said(cut, run, tmp_path):
    model = replace(random_model(3, "card"), id_column="id")
    model.save(tmp_path / "card.json")
    names = [each.name for each in model.inputs]
    lines = [",".join(names), *[",".join("2" * len(names))] * ROWS]
    done = run("score", tmp_path / "card.json", path := saved(tmp_path, lines))
    assert done.stdout.startswith("score,") and "has no id column 'id'" in done.stderr
    assert "id" not in scorecard.score(model, path)
    for out in ([], ["--out", tmp_path / "out.csv"]):
        done = run("score", tmp_path / "card.json", saved(tmp_path, [*lines, "1,2"]), *out)
        assert (done.exit_code, done.stdout) == (2, "")
    assert {each.name for each in tmp_path.iterdir()} == {"card.json", "new.csv"}
