"""Turn past loans into an audited rulebook that a credit officer can apply by hand.

Each public name is imported on first use, so that the command line and scoring start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scorecard.display import views
from scorecard.errors import InputError as InputError
from scorecard.release import VERSION

if TYPE_CHECKING:
    from scorecard.api import audit_model as audit_model
    from scorecard.api import compare_models as compare_models
    from scorecard.api import export_model as export_model
    from scorecard.api import init_settings as init_settings
    from scorecard.api import monitor_model as monitor_model
    from scorecard.api import read as read
    from scorecard.api import refit_model as refit_model
    from scorecard.api import score as score
    from scorecard.estimators.classifiers import RuleTreeClassifier as RuleTreeClassifier
    from scorecard.estimators.classifiers import ScorecardClassifier as ScorecardClassifier
    from scorecard.explanation.explain import explain as explain
    from scorecard.model.storage import load as load
    from scorecard.pipeline import build as build
    from scorecard.report.letter import letter as letter
    from scorecard.warehouse.sources import Table as Table

__version__ = VERSION

_HOMES = {
    "build": "pipeline",
    "load": "model.storage",
    "score": "api",
    "read": "api",
    "explain": "explanation.explain",
    "letter": "report.letter",
    "audit_model": "api",
    "export_model": "api",
    "monitor_model": "api",
    "compare_models": "api",
    "refit_model": "api",
    "init_settings": "api",
    "ScorecardClassifier": "estimators.classifiers",
    "RuleTreeClassifier": "estimators.classifiers",
    "Table": "warehouse.sources",
}
views["text/html"] = lambda model: import_module("scorecard.report.officer").notebook_html(model)
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scorecard' has no attribute {name!r}")
    return getattr(import_module(f"scorecard.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
