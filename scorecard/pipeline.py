"""A build: the stages, in order. Whatever shapes a model sees training rows only, unless `refit` is asked for."""

from collections.abc import Mapping
from dataclasses import replace as changed
from functools import partial
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from scorecard.audit.removal import remove_proxies
from scorecard.audit.review import review
from scorecard.files import PathName
from scorecard.learn.fit import fit_both
from scorecard.learn.refit import reestimate
from scorecard.learn.threads import one_thread
from scorecard.model.model import CardModel, Model, Provenance, TreeModel
from scorecard.monitor.baseline import baseline
from scorecard.policy.decide import make_model
from scorecard.policy.overrule import overrule
from scorecard.policy.strategy import strategy
from scorecard.progress import Progress, silent
from scorecard.release import VERSION
from scorecard.report.render import check_lender
from scorecard.resources import bundled
from scorecard.result import Result
from scorecard.settings.load import load_settings, recorded
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.findings import Findings, examine
from scorecard.table.intake import take_in, type_columns
from scorecard.table.record import Intake
from scorecard.table.screen import screen
from scorecard.table.sheet import Sheet
from scorecard.table.split import split
from scorecard.validate.validation import refit_predictors, validate
from scorecard.warehouse.loans import read_loans


@one_thread()
def build(
    data: Any,
    *,
    config: PathName | None = None,
    classifiers: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Fit, validate and audit a points card and a tree of rules. Nothing is written until `Result.save`.

    `data` is a pandas or Spark DataFrame, a `Table`, or the path of a CSV, Parquet or Excel file. `options` are the
    keys of the settings file, such as `target`, `bad` and `protected`, and win over the file `config`.
    `classifiers` names scikit-learn classifiers of your own to compare with.
    """
    settings = load_settings(config, **options)
    check_lender(settings.lender)
    progress("Reading the loans")
    book, intake, findings = _take_in(*read_loans(data, settings))
    settings = findings.amend(settings)
    stamp = {"id_column": intake.id_column, "provenance": Provenance(VERSION, intake.sha256, recorded(settings))}

    progress("Screening the columns")
    parts = split(book, settings)
    screened, screening = screen(parts.train, settings)
    progress("Fitting the card and the tree")
    removal = remove_proxies(screened, settings, partial(_fit, settings=settings), progress)
    train = removal.book
    book, holdout = (
        changed(rows, inputs=train.inputs, ages=train.ages, shielded=train.shielded) for rows in (book, parts.holdout)
    )
    parts = changed(parts, train=train, holdout=holdout)

    def finish(model: Model, fitted_on: Book, validated: Model) -> Model:
        return replace(model, baseline=baseline(model, fitted_on, validated, holdout), **stamp)

    edited = {kind: overrule(model, train, settings) for kind, model in removal.models.items()}
    validated = models = {kind: finish(model, train, model) for kind, model in edited.items()}
    if settings.refit:
        progress("Re-estimating on all rows")
        models = {
            kind: finish(_refit(model, book, settings), book, edited[kind]) for kind, model in removal.models.items()
        }

    validation = validate(parts, validated, settings, progress, dict(classifiers or {}))
    refitted = (book, models) if settings.refit else None
    # The review asks whether the black boxes would lean on the same proxies, so they must have been offered them.
    predictors = refit_predictors(validation, screened, settings) if removal.excluded else validation.predictors
    audit = review(parts, validated, removal, screening, predictors, settings, progress, refitted)
    alternatives = {file: finish(model, train, model) for file, model in audit.alternative_models.items()}
    read_columns = {*screened.inputs, *(each.name for model in models.values() for each in model.inputs)}
    excluded = intake.excluded | screening.excluded | removal.excluded
    notices = (*intake.notices, *findings.notices(read_columns), *parts.notices, *screening.notices)
    return Result(
        settings=settings,
        inputs=tuple(Path(path).resolve() for path in (data, config) if isinstance(path, str | Path)),
        card=cast(CardModel, models["card"]),
        tree=cast(TreeModel, models["tree"]),
        intake=intake,
        screening=screening,
        excluded={name: str(cause) for name, cause in excluded.items()},
        notices=tuple(map(str, (*notices, *validation.notices))),
        validation=validation,
        strategies={kind: strategy(model, holdout, settings) for kind, model in validated.items()},
        review=changed(audit, alternative_models=alternatives),
    )


def build_demo(progress: Progress = silent) -> Result:
    """Build on the bundled synthetic book."""
    folder = bundled("data")
    return changed(build(folder / "loans.csv", config=folder / "loans.toml", progress=progress), synthetic=True)


def _take_in(sheet: Sheet, settings: Settings) -> tuple[Book, Intake, Findings]:
    columns = type_columns(sheet, settings)
    findings = examine(columns, settings)
    return *take_in(sheet, findings.amend(settings), columns), findings


def _fit(book: Book, settings: Settings) -> dict[str, Model]:
    models = (make_model(scorer, book, settings) for scorer in fit_both(book, settings))
    return {model.kind: model for model in models}


def _refit(model: Model, book: Book, settings: Settings) -> Model:
    return overrule(make_model(reestimate(model.scorer, book, settings), book, settings), book, settings)
