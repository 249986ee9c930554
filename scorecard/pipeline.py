"""A build: the stages, in order. Whatever shapes a model sees training rows only, unless `refit` is asked for."""

from collections.abc import Mapping
from dataclasses import replace as changed
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from scorecard.audit.auditor import Auditor
from scorecard.audit.removal import Proxy, Removal
from scorecard.audit.review import Printed, find_alternatives, review
from scorecard.files import PathName
from scorecard.intake.book import Book
from scorecard.intake.intake import take_in, type_columns
from scorecard.intake.record import Intake
from scorecard.intake.split import split
from scorecard.io.sheet import Sheet
from scorecard.learn.fit import fit_both
from scorecard.learn.refit import reestimate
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
from scorecard.screen.implied import Implied, examine
from scorecard.screen.screen import screen
from scorecard.settings.load import load_settings, recorded
from scorecard.settings.settings import Settings
from scorecard.threads import one_thread
from scorecard.validate.validation import validate
from scorecard.values.names import has_column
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
    book, intake, implied = _take_in(*read_loans(data, settings))
    settings = implied.amend(settings)

    progress("Screening the columns")
    parts = split(book, settings)
    screened, screening = screen(parts.train, settings)

    progress("Fitting the card and the tree")
    removal = fit_without_proxies(screened, settings, progress)
    train, holdout = removal.book, parts.holdout.screened_like(removal.book)
    provenance = Provenance(VERSION, intake.sha256, recorded(settings))

    def finished(model: Model, fitted_on: Book, validated: Model) -> Model:
        model = replace(model, id_column=intake.id_column, provenance=provenance)
        return replace(model, baseline=baseline(model, fitted_on, validated, holdout))

    edited = {kind: overrule(model, train, settings) for kind, model in removal.models.items()}
    validated = {kind: finished(model, train, model) for kind, model in edited.items()}
    printed = Printed(validated, removal.auditor)
    if settings.refit:
        progress("Re-estimating on all rows")
        book = book.screened_like(train)
        refitted = {k: finished(_refit(model, book, settings), book, edited[k]) for k, model in removal.models.items()}
        printed = Printed(refitted, Auditor(book, settings, fitted=True))

    parts, offered = changed(parts, train=train, holdout=holdout), screened if removal.excluded else None
    validation = validate(parts, validated, settings, progress, dict(classifiers or {}), offered=offered)

    progress("Searching for alternatives")
    log, kept = find_alternatives(removal, validated, screening)
    alternatives = {file: finished(model, train, model) for file, model in kept.items()}

    progress("Auditing the models")
    pairs = {file: (model, validated[model.kind]) for file, model in alternatives.items()}
    reviewed = review(printed, holdout, removal, screening, validation.predictors, log, pairs)

    read_columns = {*screened.inputs, *(each.name for model in printed.models.values() for each in model.inputs)}
    notices = (*intake.notices, *implied.notices(read_columns), *parts.notices, *screening.notices, *validation.notices)
    return Result(
        settings=settings,
        inputs=tuple(Path(path).resolve() for path in (data, config) if isinstance(path, str | Path)),
        card=cast(CardModel, printed.models["card"]),
        tree=cast(TreeModel, printed.models["tree"]),
        intake=intake,
        screening=screening,
        excluded={
            name: str(cause) for name, cause in (intake.excluded | screening.excluded | removal.excluded).items()
        },
        notices=tuple(map(str, notices)),
        validation=validation,
        strategies={kind: strategy(model, holdout, settings) for kind, model in validated.items()},
        review=reviewed,
        alternatives=alternatives,
    )


def fit_without_proxies(train: Book, settings: Settings, progress: Progress = silent) -> Removal:
    """Fit, test, and fit again without any proxy, until none is left: the next fit may turn to another column."""
    auditor = Auditor(train, settings, fitted=True)
    fits: list[dict[str, Model]] = []
    proxies: dict[str, Proxy] = {}
    while True:
        models = (make_model(scorer, train, settings) for scorer in fit_both(train, settings))
        fits.append({model.kind: model for model in models})
        progress("Testing for proxies")
        for kind, model in fits[-1].items():
            for column, finding in auditor.proxies(model).items():
                proxies.setdefault(
                    column, Proxy(column, len(fits), kind, finding, not has_column(settings.allow, column))
                )
        removed = [column for column in train.inputs if column in proxies and proxies[column].removed]
        if not removed:
            return Removal(train, fits[-1], fits[0], tuple(proxies.values()), auditor)
        progress(f"Refitting without {', '.join(removed)}")
        train = train.without(removed)


def build_demo(progress: Progress = silent) -> Result:
    """Build on the bundled synthetic book."""
    folder = bundled("data")
    return changed(build(folder / "loans.csv", config=folder / "loans.toml", progress=progress), synthetic=True)


def _take_in(sheet: Sheet, settings: Settings) -> tuple[Book, Intake, Implied]:
    columns = type_columns(sheet, settings)
    implied = examine(columns, settings)
    return *take_in(sheet, implied.amend(settings), columns), implied


def _refit(model: Model, book: Book, settings: Settings) -> Model:
    return overrule(make_model(reestimate(model.scorer, book, settings), book, settings), book, settings)
