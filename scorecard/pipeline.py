"""A build: the stages, in order. Whatever shapes a model sees training rows only, unless `refit` is asked for.

How a file is read (types, special codes, the sex column) is settled before the split, and blind to outcomes.
Fitting and validation take the booked loans. Cut-offs, strategies, baselines and approval ratios take all applicants.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path
from typing import Any, cast

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from scorecard.analysis.analysis import analyse
from scorecard.audit.auditor import Auditor
from scorecard.audit.removal import Proxy, Removal
from scorecard.audit.review import Printed, find_alternatives, review
from scorecard.files import PathName
from scorecard.intake.book import Book
from scorecard.intake.intake import take_in, type_columns
from scorecard.intake.record import Intake
from scorecard.intake.rejects import booked_only
from scorecard.intake.split import Partition, split
from scorecard.io.sheet import Sheet
from scorecard.learn.fit import fit_both
from scorecard.learn.formulas import describe_formulas
from scorecard.learn.refit import reestimate
from scorecard.learn.scaling import on_scale
from scorecard.model.card import Card
from scorecard.model.model import CardModel, Model, Provenance, TreeModel
from scorecard.model.tree import Tree
from scorecard.monitor.baseline import baseline
from scorecard.policy.decide import make_model
from scorecard.policy.inference import for_all_applicants
from scorecard.policy.overrule import overrule
from scorecard.policy.strategy import strategy
from scorecard.progress import Progress, silent
from scorecard.release import VERSION
from scorecard.report.render import check_lender
from scorecard.resources import bundled
from scorecard.result import Result
from scorecard.screen.implied import Implied, examine
from scorecard.screen.screen import Screening, screen
from scorecard.settings.load import load_settings, recorded
from scorecard.settings.settings import Settings
from scorecard.threads import one_thread
from scorecard.validate.validation import validate
from scorecard.values.names import has_column
from scorecard.warehouse.loans import read_loans
from scorecard.words.findings import Finding
from scorecard.words.gaps import wording_gaps


@dataclass(frozen=True)
class Prepared:
    """A file that has been read, split and screened. Each book holds all its applicants, rejects included."""

    settings: Settings  # with what the file implies
    intake: Intake
    implied: Implied
    book: Book
    parts: Partition
    screened: Book  # the training rows, with the inputs that passed
    screening: Screening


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
    prepared = prepare(*read_loans(data, settings), progress)
    intake, screening = prepared.intake, prepared.screening

    progress("Fitting the card and the tree")
    removal = fit_without_proxies(prepared.screened, prepared.settings, progress)
    settings = removal.auditor.settings  # on the card's scale
    train, holdout = removal.book, prepared.parts.holdout.screened_like(removal.book)
    validated = {kind: finished(overrule(m, train, settings), prepared, train) for kind, m in removal.models.items()}
    printed = Printed(validated, removal.auditor)
    if settings.refit:
        progress("Re-estimating on all rows")
        printed = _on_all_rows(removal, validated, prepared)

    parts = changed(prepared.parts, train=train, holdout=holdout).booked
    offered = prepared.screened.booked if removal.excluded else None
    validation = validate(parts, validated, settings, progress, dict(classifiers or {}), offered=offered)

    progress("Searching for alternatives")
    log, kept = find_alternatives(removal, validated, screening)
    fairer_by = log.protected if log else UNSET
    alternatives = {file: finished(model, prepared, train, fairer_by=fairer_by) for file, model in kept.items()}

    progress("Auditing the models")
    pairs = {file: (model, validated[model.kind]) for file, model in alternatives.items()}
    reviewed = review(printed, holdout, removal, screening, validation.predictors, log, pairs)

    strategies = {kind: strategy(model, holdout, settings, train) for kind, model in validated.items()}
    blind = [notice for each in strategies.values() if each.past for notice in each.past.notices]
    notices = *_notices(prepared, printed.models), *blind, *validation.notices
    excluded = intake.excluded | screening.excluded | removal.excluded
    return Result(
        settings=prepared.settings,
        inputs=tuple(Path(path).resolve() for path in (data, config) if isinstance(path, str | Path)),
        card=cast(CardModel, printed.models["card"]),
        tree=cast(TreeModel, printed.models["tree"]),
        intake=intake,
        screening=screening,
        excluded={name: str(cause) for name, cause in excluded.items()},
        notices=tuple(map(str, notices)),
        validation=validation,
        strategies=strategies,
        review=reviewed,
        alternatives=alternatives,
        analysis=analyse(printed.models, train, holdout, excluded, screening, settings),
    )


def prepare(sheet: Sheet, settings: Settings, progress: Progress = silent) -> Prepared:
    columns = type_columns(sheet, settings)
    implied = examine(columns, settings)
    settings = implied.amend(settings)
    book, intake = take_in(sheet, settings, columns)

    progress("Screening the columns")
    parts = split(book, settings)
    late = booked_only(parts.train, settings)
    booked, screening = screen(parts.train.without(late).booked, settings)
    screened = describe_formulas(parts.train.screened_like(booked), settings)
    screening = changed(screening, excluded=late | screening.excluded)
    return Prepared(settings, intake, implied, book, parts, screened, screening)


def fit_without_proxies(train: Book, settings: Settings, progress: Progress = silent) -> Removal:
    """Fit, test, and fit again without any proxy, until none is left: the next fit may turn to another column."""
    auditor = Auditor(train, settings, fitted=True)
    fits: list[dict[str, Model]] = []
    proxies: dict[str, Proxy] = {}
    while True:
        models, scaled = _both_with_policy(*fit_both(train.booked, settings), train, settings)
        fits.append(models)
        progress("Testing for proxies")
        for kind, model in models.items():
            for column, finding in auditor.proxies(model).items():
                proxies.setdefault(
                    column, Proxy(column, len(fits), kind, finding, not has_column(settings.allow, column))
                )
        removed = [column for column in train.inputs if column in proxies and proxies[column].removed]
        if not removed:
            auditor = auditor if scaled is settings else Auditor(auditor.whole, scaled, fitted=True)
            return Removal(train, models, fits[0], tuple(proxies.values()), auditor)
        progress(f"Refitting without {', '.join(removed)}")
        train = train.without([*removed, *train.readers(removed)])


def with_policy(scorer: Card | Tree, book: Book, settings: Settings) -> Model:
    """From a card or tree that was fitted to the booked loans, to a model that decides on all applicants."""
    return make_model(for_all_applicants(scorer, book, settings), book, settings)


def finished(
    model: Model,
    prepared: Prepared,
    fitted_on: Book,
    validated: Model | None = None,
    fairer_by: str | UnsetType = UNSET,
) -> Model:
    """With its provenance and its baseline for monitoring. If it has seen the holdout, give the model that had not."""
    provenance = Provenance(VERSION, prepared.intake.sha256, recorded(prepared.settings), fairer_by)
    model = replace(model, id_column=prepared.intake.id_column, provenance=provenance)
    return replace(model, baseline=baseline(model, fitted_on, validated or model, prepared.parts.holdout))


def build_demo(progress: Progress = silent) -> Result:
    """Build on the bundled synthetic book."""
    folder = bundled("data")
    return changed(build(folder / "loans.csv", config=folder / "loans.toml", progress=progress), synthetic=True)


def _both_with_policy(card: Card, tree: Tree, book: Book, settings: Settings) -> tuple[dict[str, Model], Settings]:
    """Also the settings on the card's scale, by which a score means the same risk to the tree."""
    model = cast(CardModel, with_policy(card, book, settings))
    scaled = on_scale(settings, model.card)
    return {"card": model, "tree": with_policy(tree, book, scaled)}, scaled


def _on_all_rows(removal: Removal, validated: Mapping[str, Model], prepared: Prepared) -> Printed:
    book, settings = prepared.book.screened_like(removal.book), prepared.settings
    card = reestimate(cast(Card, removal.models["card"].scorer), book.booked, settings)
    tree = reestimate(cast(Tree, removal.models["tree"].scorer), book.booked, settings)
    refitted, settings = _both_with_policy(card, tree, book, settings)
    models = {
        kind: finished(overrule(m, book, settings), prepared, book, validated[kind]) for kind, m in refitted.items()
    }
    return Printed(models, Auditor(book, settings, fitted=True))


def _notices(prepared: Prepared, models: Mapping[str, Model]) -> tuple[Finding, ...]:
    read = {*prepared.screened.inputs, *(input.name for model in models.values() for input in model.inputs)}
    return (
        *prepared.intake.notices,
        *prepared.implied.notices(read),
        *prepared.parts.notices,
        *prepared.screening.notices,
        *wording_gaps(models.values()),
    )
