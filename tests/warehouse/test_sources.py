import sqlite3
from contextlib import closing
from dataclasses import astuple

import duckdb
import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import scorecard
from data.generate import loan_book
from scorecard import InputError, Table
from scorecard.report.figures import to_json
from scorecard.settings.load import load_settings
from scorecard.warehouse.loans import read_loans
from scorecard.warehouse.sample import draw_sample
from scorecard.warehouse.strata import WEIGHT
from tests.support.loans import ROLES


@pytest.fixture(scope="module")
def loans():
    frame = loan_book(3000, seed=5)
    frame.loc[:40, "purpose"], frame.loc[50:60, "application_date"], frame.loc[70:90, "outcome"] = "{Boat}", None, None
    numbers = dict.fromkeys(("annual_income", "years_employed"), float)
    return (
        frame.astype(numbers)
        .assign(application_date=pd.to_datetime(frame["application_date"]))
        .rename(columns=str.upper)
    )


def rows_of(frame):
    return [
        tuple(None if pd.isna(value) else value for value in row)
        for row in frame.astype(object).itertuples(index=False)
    ]


@pytest.fixture(
    params=[
        "duckdb",
        "sqlite",
        "sqlite with dictionary rows",
        "parquet",
        *(pytest.param(name, marks=pytest.mark.engines) for name in ("postgres", "spark")),
    ]
)
def source(request, loans, tmp_path, monkeypatch):
    kinds = {
        name: {"M": "timestamp", "f": "float8", "i": "bigint"}.get(cells.dtype.kind, "text")
        for name, cells in loans.items()
    }
    if request.param == "duckdb":
        with duckdb.connect() as connection:
            yield Table(connection.register("loans", loans), "loans")
    elif request.param.startswith("sqlite"):
        with closing(sqlite3.connect(":memory:")) as connection:
            loans.to_sql("loans", connection, index=False)
            if request.param != "sqlite":
                connection.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
            yield Table(connection, "loans")
    elif request.param == "postgres":
        connection = request.getfixturevalue("postgres")
        columns = ", ".join(f'"{name}" {kind}' for name, kind in kinds.items())
        connection.execute(f"DROP TABLE IF EXISTS loans, scored; CREATE TABLE loans ({columns})")
        with connection.cursor().copy("COPY loans FROM STDIN") as copy:
            for row in rows_of(loans):
                copy.write_row(row)
        monkeypatch.setattr(connection, "row_factory", pytest.importorskip("psycopg.rows").dict_row)
        yield Table(connection, "public.loans")
    else:
        path = tmp_path / "loans [1].parquet" if request.param == "parquet" else tmp_path / "loans.parquet"
        loans.to_parquet(path, coerce_timestamps="ms")
        monkeypatch.setattr("scorecard.io.typed.PART_BYTES", 100_000)
        yield path if request.param == "parquet" else request.getfixturevalue("spark").read.parquet(str(path))


def test_scores_equal_those_in_memory(demo, loans, source):
    scored = scorecard.score(demo.card, source)
    if not isinstance(scored, pd.DataFrame):
        scored = pd.DataFrame(scored.collect(), columns=scored.columns)
    assert rows_of(scored.sort_values("loan_id").round(12)) == rows_of(demo.card.score(loans).round(12))


def test_monitoring_equals_that_in_memory(demo, loans, source):
    there, here = (
        msgspec.json.decode(to_json(scorecard.monitor_model(demo.card, data).figures)) for data in (source, loans)
    )
    pd.testing.assert_frame_equal(
        pd.json_normalize(there.pop("periods")).round(9).astype(str).iloc[:, :4],
        pd.json_normalize(here.pop("periods")).round(9).astype(str).iloc[:, :4],
    )
    assert there["unseen"] == {"purpose": {"{Boat}": 41}}
    assert there["undated"] == 11
    tested, expected = there["overall"].pop("performance"), here["overall"].pop("performance")
    assert (tested["rows"], tested["auc"]) == (expected["rows"], pytest.approx(expected["auc"]))
    assert there == here


def test_a_sample_keeps_rare_outcomes_and_its_weights_stand_for_the_book(loans, source):
    sheet, settings = read_loans(source, load_settings(protected="sex", sample_rows=1200, **ROLES))
    sample, strata = sheet.frame, ["OUTCOME", "SEX"]
    assert settings.weight == WEIGHT and "of the 3,000 rows" in str(sheet.notices[0])
    assert len(sample) == pytest.approx(1200, abs=70)
    assert (sample["OUTCOME"] == "defaulted").sum() == (loans["OUTCOME"] == "defaulted").sum()
    assert sample.groupby(strata)[WEIGHT].sum().to_dict() == pytest.approx(loans.groupby(strata).size().to_dict())


def test_a_build_on_a_sample_gives_the_books_bad_rate(loans):
    with duckdb.connect() as connection:
        result = scorecard.build(
            Table(connection.register("loans", loans), "loans"), sample_rows=2000, baselines="none", **ROLES
        )
    assert "of the 3,000 rows" in str(result.notices[0])
    assert result.card.score(loans)["probability_bad"].mean() == pytest.approx(
        (loans["OUTCOME"] == "defaulted").mean(), abs=0.02
    )


def test_scores_can_stay_in_the_database_and_never_replace_a_table(demo, loans):
    with duckdb.connect() as connection:
        table = Table(connection.register("loans", loans), "loans")
        assert scorecard.score(demo.tree, table, into="scored") is None
        assert (
            connection.sql("SELECT rule FROM scored").df()["rule"].tolist() == demo.tree.score(loans)["rule"].tolist()
        )
        with pytest.raises(InputError, match="already exists"):
            scorecard.score(demo.tree, table, into="scored")
        with pytest.raises(InputError, match="absent"):
            scorecard.score(demo.tree, Table(connection, "absent"))


def test_weighted_monitoring_equals_that_in_memory(demo, loans, source):
    there, here = (
        scorecard.monitor_model(demo.tree, data, weight="loan_amount").figures.overall for data in (source, loans)
    )
    assert there.approval_rate == pytest.approx(here.approval_rate)
    assert there.inputs[0].index == pytest.approx(here.inputs[0].index)
    assert astuple(there.performance.auc) == pytest.approx(astuple(here.performance.auc))
    with pytest.raises(InputError, match="in 3,000 of the rows"):
        scorecard.monitor_model(demo.tree, source, weight="purpose")


def test_a_value_that_few_applicants_hold_stays_in_the_database(demo, loans):
    class Watched(Table):
        def fetch(self, query):
            fetched.append(super().fetch(query))
            return fetched[-1]

    fetched, noted = [], loans.assign(PURPOSE=loans["PURPOSE"].mask(loans.index == 99, "A private note"))
    with duckdb.connect() as connection:
        scorecard.monitor_model(demo.card, Watched(connection.register("loans", noted), "loans"))
    values = {value for frame in fetched for value in frame.to_numpy(object).ravel() if isinstance(value, str)}
    assert "{Boat}" in values
    assert not values & {"A private note", *loans["LOAN_ID"]}


@pytest.mark.parametrize("seed", [0, 1])
def test_the_draw_follows_neither_the_order_of_the_rows_nor_any_period(seed):
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE t AS SELECT range AS place, range % 2 AS y FROM range(100000)")
        drawn, other = (
            draw_sample(Table(connection, "t"), load_settings(target="y", sample_rows=10_000, seed=own))[0]["place"]
            for own in (seed, seed + 1)
        )
    for parts in (drawn // 1000, *(drawn % period for period in (7, 12, 100, 377, 610, 987, 1024))):
        assert chisquare(np.bincount(parts)).pvalue > 1e-4
    assert [drawn.isin(other + shift).mean() for shift in (-1, 0, 1)] == pytest.approx([0.1] * 3, abs=0.015)


def test_scores_are_not_put_into_a_database_that_is_thrown_away(demo, loans, tmp_path, monkeypatch):
    loans.to_parquet(tmp_path / "loans.parquet")
    with pytest.raises(InputError, match="save the DataFrame returned"):
        scorecard.score(demo.card, tmp_path / "loans.parquet", into="scored")
