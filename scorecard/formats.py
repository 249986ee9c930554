"""Every format that a model can be exported to. Each one's library is imported only when it is asked for."""

import pandas as pd

from scorecard.errors import InputError, listed
from scorecard.model.model import Model, TreeModel

FORMATS = ("sql", "pmml", "dmn", "xlsx", "tests", "codes", "svg", "png", "pdf", "dot")


def export(model: Model, to: str, *, dialect: str = "duckdb", table: str = "applicants", points: bool = False) -> bytes:
    """The content of the exported file; text is UTF-8. `dialect` and `table` apply to SQL.

    With `points`, a format that scores also returns the columns of `score --points`.
    """
    match to:
        case "sql":
            from scorecard.export.sql import to_sql

            return to_sql(model, dialect, table, points=points).encode()
        case "pmml":
            from scorecard.export.pmml import to_pmml

            return to_pmml(model, points=points).encode()
        case "dmn":
            from scorecard.export.dmn import to_dmn

            return to_dmn(model, points=points).encode()
        case "xlsx":
            from scorecard.export.workbook import to_xlsx

            return to_xlsx(model, points=points)
        case "tests":
            from scorecard.export.cases import cases
            from scorecard.io.write import to_csv

            # Other systems load this file as data. They trim a space, but would keep an apostrophe.
            return to_csv(cases(model, points=points), guard=" ")
        case "codes":
            from scorecard.io.write import to_csv

            return to_csv(pd.DataFrame(sorted(set(model.reasons())), columns=["code", "reason"]), guard=" ")
        case "svg" | "png" | "pdf" | "dot":
            if not isinstance(model, TreeModel):
                raise InputError(
                    f"A points card has no diagram. Export tree.json to {to}, or print the card from scorecard.html."
                )
            from scorecard.report.diagram import diagram

            return diagram(model, to)
    raise InputError(f"There is no format {to!r}. Choose from {listed(FORMATS)}.")
