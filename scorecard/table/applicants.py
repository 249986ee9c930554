"""New applicants, read by a model's saved column types."""

from collections.abc import Iterable, Sequence

import pandas as pd

from scorecard.files import PathName
from scorecard.model.model import Model
from scorecard.settings.settings import Settings
from scorecard.table.read import read
from scorecard.values.names import find_column, key


def read_applicants(
    source: PathName | pd.DataFrame,
    models: Sequence[Model],
    settings: Settings = Settings(),  # noqa: B008
    extra: Iterable[str] = (),
    optional: Iterable[str] = (),
) -> pd.DataFrame:
    frame = read(source, settings).frame
    present = {key(name) for name in frame}
    names = [input.name for model in models for input in model.inputs] + list(extra)
    names += [name for name in (*optional, *(model.id_column for model in models)) if name and key(name) in present]
    return pd.DataFrame({name: frame[find_column(frame.columns, name)] for name in names}, index=frame.index)
