"""The commands that take a model, as Python functions. A model is one that was built or loaded, or the path of one.

`options` are settings: `sheet`, `encoding`, `decimal` and `date_format` for a file, and where it says so, `date`,
`target` and `protected`. Each function imports its own stage, so that scoring does not wait for plotting.
"""

from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.io.applicants import applicant_batches, read_applicants
from scorecard.io.parts import joined
from scorecard.model.model import Model
from scorecard.model.storage import load
from scorecard.settings.load import load_settings
from scorecard.warehouse.place import lies_elsewhere

if TYPE_CHECKING:
    from scorecard.refit.result import Refit
    from scorecard.report.comparison import ComparisonReport
    from scorecard.report.monitor import MonitorReport
    from scorecard.report.review import AuditReport
    from scorecard.report.starter import Starter


def read(data: PathName, model: Model | PathName, *, check_units: bool = True, **options: Any) -> pd.DataFrame:
    """A file of applicants as the columns that a model reads, typed as the model saved them."""
    return read_applicants(data, [_model(model)], load_settings(**options), check_units)


def score(
    model: Model | PathName,
    data: Any,
    *,
    into: str | None = None,
    points: bool = False,
    check_units: bool = True,
    **options: Any,
) -> Any:
    """Scored rows for a file, a DataFrame or a `Table`. A Spark DataFrame gives a lazy Spark DataFrame.

    A file or DataFrame is refused if an input has plainly changed its unit or gone blank, unless `check_units` is off.
    With a `Table`, `into` creates that table in the same database and brings nothing back.
    `points` adds the reasons' codes and each characteristic's points.
    """
    model = _model(model)
    if not lies_elsewhere(data):
        if into is not None:
            raise InputError("`into` names a new table beside a Table. For other data, save the DataFrame returned.")
        batches = applicant_batches(data, [model], load_settings(**options)).checked(check_units)
        scored = joined(model.score(batch, points=points, check_units=False) for batch in batches)
        return scored.set_axis(data.index) if isinstance(data, pd.DataFrame) else scored
    from scorecard.warehouse.scoring import score_source
    from scorecard.warehouse.sources import opened

    with opened(data) as source:
        return score_source(model, source, into, points)


def audit_model(model: Any, data: Any, **options: Any) -> "AuditReport":
    """Disparity and proxy verdicts on new data, for a model or any fitted classifier. Name `protected`."""
    from scorecard.audit.standalone import audit
    from scorecard.report.review import AuditReport
    from scorecard.threads import one_thread

    with one_thread():
        return AuditReport(audit(model, data, **options), _paths(model, data, options.get("config")))


def export_model(model: Model | PathName, to: str, **options: Any) -> bytes:
    """The content of the file that `scorecard export` writes. SQL takes `dialect` and `table`."""
    from scorecard.formats import export

    return export(_model(model), to, **options)


def monitor_model(model: Model | PathName, data: Any, *, period: str | None = None, **options: Any) -> "MonitorReport":
    """Drift and, with outcomes, performance. `date`, `target` and `protected` default to the model's own columns."""
    from scorecard.monitor.monitoring import monitor
    from scorecard.report.monitor import MonitorReport

    loaded = _model(model)
    return MonitorReport(monitor(loaded, data, load_settings(**options), period), _paths(model, data), model=loaded)


def compare_models(old: Model | PathName, new: Model | PathName, data: Any, **options: Any) -> "ComparisonReport":
    """What changed, and who is swapped in and out. `target` and `protected` default to the new model's columns."""
    from scorecard.monitor.comparison import compare
    from scorecard.report.comparison import ComparisonReport

    return ComparisonReport(compare(_model(old), _model(new), data, load_settings(**options)), _paths(old, new, data))


def refit_model(model: Model | PathName, data: Any, *, level_only: bool = False, **options: Any) -> "Refit":
    """The same inputs, lines and rules, with points or rates from new loans. Nothing is written until `save`.

    Settings default to the model's own. The file `config` wins over those, and keywords win over the file.
    """
    from scorecard.refit.refit import refit

    return refit(_model(model), data, _paths(model, data, options.get("config")), level_only, **options)


def init_settings(data: Any, model: Model | PathName | None = None, **options: Any) -> "Starter":
    """A settings file for the data, as `text`. Given a model, it holds that model's inputs and lines."""
    from scorecard.io.read import read
    from scorecard.refit.held import held_settings
    from scorecard.refit.inherit import READING, recorded_by
    from scorecard.report.starter import starter_settings

    loaded = None if model is None else _model(model)
    reading = {name: value for name, value in recorded_by(loaded).items() if name in READING} if loaded else {}
    settings = load_settings(None, reading, **options)
    sheet = read(data, settings)
    starter = held_settings(loaded, sheet, **options) if loaded else starter_settings(sheet, settings)
    return replace(starter, notices=(*sheet.notices, *starter.notices))


def _model(model: Model | PathName) -> Model:
    return load(model) if isinstance(model, str | PathLike) else model


def _paths(*arguments: Any) -> tuple[PathName, ...]:
    return tuple(argument for argument in arguments if isinstance(argument, str | PathLike))
