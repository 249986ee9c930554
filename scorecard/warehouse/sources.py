"""Books that stay where they lie: a database table or a Spark DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pandas as pd
from sqlglot import exp
from sqlglot.expressions import Expr

from scorecard.errors import InputError
from scorecard.export.engines import engine
from scorecard.model.derive import asked
from scorecard.model.model import Model
from scorecard.values.names import find_column, has_column

_DIALECTS = {
    "_duckdb": "duckdb",
    "duckdb": "duckdb",
    "sqlite3": "sqlite",
    "psycopg": "postgres",
    "psycopg2": "postgres",
}


class Source:
    """Rows that SQL can read."""

    dialect: str
    name: str
    relation: Expr

    def fetch(self, query: Expr) -> pd.DataFrame:
        raise NotImplementedError

    @cached_property
    def columns(self) -> list[str]:
        return list(self.fetch(exp.select("*").from_(self.relation).limit(0)).columns)

    def has(self, name: str) -> bool:
        return has_column(self.columns, name)

    def column(self, name: str) -> Expr:
        return exp.column(str(find_column(self.columns, name)), quoted=True)

    def applicants(self, model: Model, extra: Iterable[str] = ()) -> exp.Subquery:
        """The columns that a model reads, under its own spelling of their names."""
        columns = {name: self.column(name) for name in (*extra, *(input.name for input in asked(model.inputs)))}
        if (name := model.id_column) is not None and self.has(name):
            columns[name] = self.column(name)
        chosen = [column.as_(name, quoted=True) for name, column in columns.items()]
        return exp.select(*chosen or [exp.Star()]).from_(self.relation).subquery()


class Table(Source):
    """A table or view behind an open DuckDB, SQLite or PostgreSQL connection, which stays yours to commit and close."""

    def __init__(self, connection: Any, name: str, dialect: str | None = None) -> None:
        drivers = (kind.__module__.split(".")[0] for kind in type(connection).__mro__)
        dialect = dialect or next((_DIALECTS[driver] for driver in drivers if driver in _DIALECTS), None)
        if dialect is None:
            raise InputError("Give the connection's dialect: duckdb, sqlite, postgres or spark.")
        self.connection, self.name, self.dialect = connection, name, engine(dialect).dialect
        self.relation = engine(dialect).table(name)

    def execute(self, statement: Expr) -> Any:
        # A DuckDB cursor is a new connection, which would not see temporary tables.
        cursor = self.connection if self.dialect == "duckdb" else self.connection.cursor()
        if hasattr(cursor, "row_factory"):  # the connection's own may give dictionaries or objects
            cursor.row_factory = None if self.dialect == "sqlite" else lambda cursor: tuple
        text = statement.sql(self.dialect)
        with self.failing_clearly():
            cursor.execute(text)
        return cursor

    @contextmanager
    def failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each driver has error classes of its own
            raise InputError(f"The query on {self.name} failed: {str(error).strip().splitlines()[0]}") from error

    def fetch(self, query: Expr) -> pd.DataFrame:
        cursor = self.execute(query)
        if self.dialect == "duckdb":
            return cursor.df()
        names = [entry[0] for entry in cursor.description]
        rows = [tuple(map(row.get, names) if isinstance(row, Mapping) else row) for row in cursor.fetchall()]
        return pd.DataFrame(rows, columns=names)


class SparkFrame(Source):
    dialect, name = "spark", "a Spark DataFrame"
    relation = exp.to_table("scorecard_spark_frame")

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def query(self, query: Expr) -> Any:
        """The lazy Spark DataFrame of a query. Spark fills in `{frame}`, so other braces are doubled."""
        text = query.sql("spark").replace("{", "{{").replace("}", "}}")
        return self.frame.sparkSession.sql(text.replace(self.relation.name, "{frame}"), frame=self.frame)

    def fetch(self, query: Expr) -> pd.DataFrame:
        answer = self.query(query)
        return pd.DataFrame(list(map(tuple, answer.collect())), columns=answer.columns)


@contextmanager
def opened(data: Any) -> Iterator[Source]:
    """The source for whatever `lies_elsewhere`."""
    if not isinstance(data, Source) and not hasattr(type(data), "sparkSession"):
        raise InputError(f"The data must be a path, a pandas or Spark DataFrame or a Table, not {type(data).__name__}.")
    yield data if isinstance(data, Source) else SparkFrame(data)
