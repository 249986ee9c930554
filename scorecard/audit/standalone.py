"""Auditing a finished model on new data, with or without outcomes. Nothing is refitted or removed."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from scorecard.audit.assess import Tested, assess, model_audits
from scorecard.audit.auditor import Auditor
from scorecard.audit.classifier import Classifier
from scorecard.audit.record import Review
from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.intake.book import Book
from scorecard.intake.estimated import estimated_groups, estimates, source_columns
from scorecard.intake.groups import protected_groups
from scorecard.intake.roles import levels_beside_rejects
from scorecard.io.applicants import applicant_batches
from scorecard.model.derive import asked, with_formulas
from scorecard.model.inputs import Outcome
from scorecard.model.model import Model
from scorecard.model.storage import load
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.values.names import find_column, key
from scorecard.values.numbers import to_numbers
from scorecard.words.findings import Finding

GROUPS = ("protected", "estimated_groups", "sex_from_name")
INHERITED = (*GROUPS, "rejected", "audit", "columns", "jurisdiction", "lender", "seed")
"""The settings of a model's build that its audit takes over, unless a settings file is given."""


@dataclass(frozen=True)
class Audited:
    review: Review
    settings: Settings
    version: str | None  # of a scorecard model
    notes: tuple[Finding, ...] = ()  # on how the file was read

    @property
    def headline(self) -> Finding:
        return self.review.headline


def audit(model: Any, data: Any, *, config: PathName | None = None, **options: Any) -> Audited:
    """Test a scorecard model, the path of one, or any fitted classifier, against the `protected` columns of `data`.

    `options` are settings. A classifier needs a DataFrame, `bad`, and `target` if the frame holds outcomes.
    """
    model = load(model) if isinstance(model, str | PathLike) else model
    options = {name: value for name, value in options.items() if value is not None}
    built = model.provenance.settings if isinstance(model, Model) and model.provenance and config is None else {}
    replaced = GROUPS if options.keys() & set(GROUPS) else ()
    inherited = {name: built[name] for name in INHERITED if name in built and name not in replaced}
    settings = load_settings(config, **inherited | options)
    if not (grouping := [*settings.protected, *source_columns(estimates(settings))]):
        raise InputError("Name a column to audit against, such as sex, with --protected, or use --sex-from-name.")
    if "audit" not in options:
        settings = _own_references(settings)
    if not isinstance(model, Model):
        return Audited(_classifier(model, data, settings), settings, None)
    # A settings file describes the build's data. New data need not have its outcome or weights.
    named = {"target": settings.target or model.outcome.column, "weight": settings.weight or built.get("weight")}
    required = [str(column) for role, column in named.items() if role in options]
    batches = applicant_batches(data, [model], settings, [*grouping, *required], filter(None, named.values()))
    frame, inputs = with_formulas(batches.checked().whole(), model.inputs), (*model.inputs, *asked(model.inputs))
    numbers = {i.name: tuple(special.code for special in i.specials) for i in inputs if i.kind == "number"}
    target, weight = (frame.get(name) for name in named.values())
    book = _book(frame, target, weight, model.outcome, numbers, settings, frame.get(model.id_column))
    auditor = Auditor(book, settings, fitted=False)
    review = assess({model.kind: Tested.of(model, book, auditor)}, book, auditor, labels={}, standalone=True)
    return Audited(review, settings, model.version, batches.notes)


def _own_references(settings: Settings) -> Settings:
    """Without the reference groups of columns that the build audited and this audit does not."""
    audited = set(map(key, [*settings.protected, *estimates(settings)]))
    reference = {column: group for column, group in settings.audit.reference.items() if key(column) in audited}
    return structs.replace(settings, audit=structs.replace(settings.audit, reference=reference))


def _classifier(fitted: Any, data: Any, settings: Settings) -> Review:
    if not isinstance(data, pd.DataFrame):
        raise InputError("To audit a classifier, give a pandas DataFrame with the column types that it was fitted on.")
    classifier = Classifier.of(fitted, data, settings)
    frame = data.rename(columns=str).reset_index(drop=True)
    target, weight = (frame[find_column(frame.columns, n)] if n else None for n in (settings.target, settings.weight))
    numbers = {str(name): tuple(settings.specials(str(name))) for name in frame.select_dtypes("number")}
    whole = _book(frame, target, weight, classifier.outcome, numbers, settings)
    auditor = Auditor(whole, settings, fitted=False, group_rows=classifier.group_rows)
    reading = classifier.read(auditor.book, settings)
    tested = Tested(
        reading, model_audits(auditor.book, reading, auditor.examiner.examine(reading), settings), classifier.unit
    )
    return assess({"classifier": tested}, auditor.book, auditor, labels={}, standalone=True)


def _book(
    frame: pd.DataFrame,
    target: pd.Series | None,
    weight: pd.Series | None,
    outcome: Outcome,
    numbers: dict[str, tuple[float, ...]],
    settings: Settings,
    ids: pd.Series | None = None,
) -> Book:
    weights = np.ones(len(frame)) if weight is None else to_numbers(weight)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Every weight must be a number, 0 or more.")
    if not weights.any():
        raise InputError("The data has no applicant to audit.")
    levels = np.full(len(frame), -1) if target is None else levels_beside_rejects(target, outcome, settings.rejected)
    headers = dict.fromkeys(find_column(frame.columns, name) for name in settings.protected)
    codes = np.full(len(frame), -1) if ids is None else pd.factorize(ids)[0]
    borrowers = np.where(codes < 0, -1 - np.arange(len(frame)), codes)
    protected, estimated = protected_groups(frame[list(headers)]), estimated_groups(frame, settings)
    whole = Book(frame, (), outcome, levels, weights, protected, borrowers, specials=numbers, estimated=estimated)
    return whole.take(np.flatnonzero(weights))
