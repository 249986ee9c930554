"""Scoring a source with the model's exported SQL."""

from typing import Any

from sqlglot import exp

from scorecard.errors import InputError
from scorecard.export.engines import engine
from scorecard.export.sql import select
from scorecard.model.model import Model
from scorecard.warehouse.sources import Source, SparkFrame, Table


def score_source(model: Model, source: Source, into: str | None = None, points: bool = False) -> Any:
    """A lazy Spark DataFrame for a Spark DataFrame, else a pandas one; or nothing, after creating the table `into`."""
    has_id = model.id_column is not None and source.has(model.id_column)
    query = select(model, source.dialect, source.applicants(model), with_id=has_id, points=points)
    if into is None:
        return source.query(query) if isinstance(source, SparkFrame) else source.fetch(query)
    if not isinstance(source, Table):
        raise InputError("`into` names a new table beside a Table. For other data, save the DataFrame returned.")
    source.execute(exp.Create(this=engine(source.dialect).table(into), kind="TABLE", expression=query))
    return None
