"""Scoring a source with the model's exported SQL."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from sqlglot import exp

from scorecard.errors import InputError
from scorecard.export.engines import engine
from scorecard.export.sql import select
from scorecard.model.model import Model
from scorecard.warehouse.sources import ParquetFile, Source, SparkFrame, Table

BATCH_ROWS = 200_000


def score_source(model: Model, source: Source, into: str | None = None) -> Any:
    """A lazy Spark DataFrame for a Spark DataFrame, else a pandas one; or nothing, after creating the table `into`."""
    query = _query(model, source)
    if into is None:
        return source.query(query) if isinstance(source, SparkFrame) else source.fetch(query)
    if not isinstance(source, Table) or isinstance(source, ParquetFile):
        raise InputError("`into` names a new table beside a Table. For other data, save the DataFrame returned.")
    source.execute(exp.Create(this=engine(source.dialect).table(into), kind="TABLE", expression=query))
    return None


def scored_batches(model: Model, source: Table) -> Iterator[pa.RecordBatch]:
    """The scored rows of a DuckDB source, in order, a part at a time."""
    query = _query(model, source).sql(source.dialect)
    with source.failing_clearly():
        yield from source.connection.sql(query).to_arrow_reader(BATCH_ROWS)


def _query(model: Model, source: Source) -> exp.Select:
    return select(model, source.dialect, source.applicants(model))
