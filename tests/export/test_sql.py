import math
import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import partial

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot

from scorecard.errors import InputError
from scorecard.export.program import Program
from scorecard.export.sql import bin_of, select, to_sql
from tests.export import runners
from tests.export.models import MODELS, assert_agrees, card_of, made_up, typed
from tests.support.random_models import random_model

SERVERS = [pytest.param(name, marks=pytest.mark.engines) for name in ("postgres", "spark")]


@pytest.fixture(params=["duckdb", "sqlite", *SERVERS])
def run_sql(request, tmp_path):
    if request.param == "postgres":
        return partial(runners.on_postgres, request.getfixturevalue("postgres"))
    if request.param == "spark":
        return partial(runners.on_spark, request.getfixturevalue("spark"), tmp_path)
    return getattr(runners, f"on_{request.param}")


@pytest.mark.parametrize("name", MODELS)
def test_the_test_applicants_get_their_answers_from_text_columns(run_sql, name):
    model = MODELS[name]
    assert_agrees(run_sql(model, made_up(model)), model, made_up(model))


@pytest.mark.parametrize("name", ["graded card", "awkward tree", "strict knock-outs", "valid ranges"])
def test_values_one_float_from_a_cut_fall_on_the_right_side(run_sql, name):
    model = MODELS[name]
    assert_agrees(run_sql(model, typed(model)), model, typed(model))


@pytest.mark.parametrize("seed", range(20, 26))
@pytest.mark.parametrize("kind", ["card", "tree"])
def test_random_models_agree(kind, seed):
    model = random_model(seed, kind, graded=seed % 3 == 0, awkward=seed % 2 == 0)
    assert_agrees(runners.on_duckdb(model, typed(model)), model, typed(model))


def test_the_demo_holdout_agrees(run_sql, holdout):
    model, frame = holdout
    assert_agrees(run_sql(model, frame), model, frame)


def test_a_column_may_have_any_ordinary_type(run_sql):
    columns = {
        "float": ([0.3], [math.nan, -math.inf, math.inf, 0.3, 0.1 + 0.2, None], pa.float64()),
        "single": ([0.3, 0.7], [0.7, 0.3, None, 0.69999, math.nan, -1.0], pa.float32()),
        "integer": ([2.5], [2, 3, None, 2**62 + 1, -1, 0], pa.int64()),
        "text": ([30.0], [" 30 ", "", "30d", "3e1", "29.99", "\t "], pa.string()),
        "code": (["007", "10"], [7, 10, 1, None, 7, 70], pa.int64()),
        "float code": (["07", "10", "2.5"], [7.0, 10.0, 2.5, math.nan, None, 7.05], pa.float64()),
        "truth": (["True", "False"], [True, False, None, True, False, True], pa.bool_()),
        "word": (["Жильё", "Élan"], ["ЖиЛьЁ\t", "\xa0éLAN", "", "  ", "elan", None], pa.string()),
    }
    if run_sql is runners.on_sqlite:
        columns["single"] = (*columns["single"][:2], pa.float64())  # SQLite has no other float
    model = card_of(*((name, values) for name, (values, _, _) in columns.items()))
    table = pa.table({name: pa.array(cells, type) for name, (_, cells, type) in columns.items()})
    frame = pd.DataFrame({name: pd.Series(cells, dtype=object) for name, (_, cells, _) in columns.items()})
    frame = frame.astype({"float": float, "single": float, "integer": float, "float code": float})
    assert_agrees(run_sql(model, table), model, frame)


@pytest.mark.parametrize("run_sql", ["duckdb", *SERVERS], indirect=True)
@pytest.mark.parametrize("type", [pa.decimal128(9, 2), pa.decimal128(38, 18)], ids=str)
def test_a_decimal_column_on_a_cut_is_in_the_upper_range(run_sql, type):
    texts = ["0.07", "0.29", "0.30", "0.57", "0.72", "1.15", "4.35"]
    model = card_of(("ratio", [0.07, 0.3, 0.57, 0.72, 1.15, 4.35]))
    table = pa.table({"ratio": pa.array(map(Decimal, texts), type)})
    assert_agrees(run_sql(model, table), model, pd.DataFrame({"ratio": map(float, texts)}))


@pytest.mark.parametrize("run_sql", ["duckdb", *SERVERS], indirect=True)
def test_a_category_code_may_be_a_decimal_of_any_scale(run_sql):
    codes = ["0", "7", "10", "100", "2.5", "0.25", "-3", "70", "7.05", None]
    types = {f"scale {scale}": pa.decimal128(digits, scale) for digits, scale in [(5, 2), (9, 4), (38, 18)]}
    model = card_of(*((name, ["0", "007", "10", "100", "2.5", "0.25", "-3"]) for name in types))
    table = pa.table({name: pa.array([c and Decimal(c) for c in codes], type) for name, type in types.items()})
    rows = run_sql(model, table)
    assert_agrees(rows, model, pd.DataFrame(dict.fromkeys(types, codes)))
    assert [row[-1] is not None for row in rows] == [code in ("70", "7.05") for code in codes]


def test_a_code_written_with_empty_decimals_is_that_code(run_sql):
    model = card_of(("code", ["7", "10", "1.50"]))
    frame = pd.DataFrame({"code": ["7.00", "10.0", "10", "1.50", "1.5", "100", "7.000", "x.0"]})
    assert_agrees(run_sql(model, frame), model, frame)


@pytest.mark.engines
def test_postgres_ignores_the_padding_of_a_fixed_width_column(postgres):
    model = MODELS["card"]
    assert_agrees(runners.on_postgres(postgres, model, made_up(model), "char(30)"), model, made_up(model))


def test_a_huge_count_is_whole(run_sql):
    model = MODELS["valid ranges"]
    frame = pd.DataFrame({"age": 30.0, "ratio": 0.5, "loans": [-1e30, 1e300, -2.5, 2.0**53, -0.0]})
    assert_agrees(run_sql(model, frame), model, frame)


def test_a_card_of_many_characteristics_still_runs(run_sql):
    model = card_of(*((f"x{number}", [1.0, 2.0]) for number in range(30)))
    assert_agrees(run_sql(model, typed(model, 20)), model, typed(model, 20))


def test_the_id_comes_back_unchanged_whatever_its_name():
    with duckdb.connect() as link:
        link.execute("CREATE TABLE applicants AS SELECT '007' AS score, 5 AS id")
        [row] = link.execute(to_sql(card_of(("id", [1.0]), id_column="score"))).fetchall()
    assert row[:2] == ("007", 503)


def test_a_missing_column_is_an_error_on_sqlite():
    with closing(sqlite3.connect(":memory:")) as link:
        link.execute("CREATE TABLE applicants (incme)")
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            link.execute(to_sql(card_of(("income", [1.0])), "sqlite"))


@pytest.mark.parametrize(
    ("given", "created"),
    [
        ("typed", "typed"),
        ("order", '"order"'),
        ("new loans", '"new loans"'),
        ("risk.loans", "risk.loans"),
        ('risk."a.b ""c"""', 'risk."a.b ""c"""'),
        ("x; DROP TABLE y", '"x; DROP TABLE y"'),
    ],
)
def test_the_table_is_named_as_a_person_would_type_it(given, created):
    with duckdb.connect() as link:
        link.execute(f"CREATE SCHEMA risk; CREATE TABLE {created} AS SELECT 5 AS income")
        assert link.sql(to_sql(card_of(("income", [1.0])), table=given)).fetchall()[0][0] == 503


@pytest.mark.parametrize("table", ["", "a..b", "a.b.c.d", '"open'])
def test_a_malformed_table_name_is_refused(table):
    with pytest.raises(InputError, match="is not a table name"):
        to_sql(MODELS["card"], table=table)


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite", "postgres", "spark"])
def test_the_export_is_one_select(dialect):
    [statement] = sqlglot.parse(to_sql(MODELS["awkward card"], dialect), dialect)
    assert isinstance(statement, sqlglot.exp.Select)


def test_columns_and_tests_can_be_kept_beside_the_answers():
    model = MODELS["awkward card"]
    frame, parts = typed(model).assign(score=7), model.card.characteristics
    lines = [bin_of([line.when for line in part.lines], Program(model), "duckdb") for part in parts]
    query = select(model, "duckdb", "loans", ["score", *lines], with_id=False)
    with duckdb.connect() as link:
        link.register("loans", frame)
        found = link.sql(query.sql("duckdb")).df()
    assert found.columns[0] == "score"
    assert (found["kept_1"] == 7).all()
    applicants = model.decide(frame).applicants
    for place, part in enumerate(parts, 2):
        assert found[f"kept_{place}"].tolist() == part.locate(applicants).tolist()
