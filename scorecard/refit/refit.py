"""A refit: a build's stages, with a saved model's lines in place of the search."""

from collections.abc import Iterator
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from scorecard.analysis.analysis import analyse
from scorecard.audit.assess import Tested, assess
from scorecard.audit.auditor import Auditor
from scorecard.audit.held_gap import can_hold
from scorecard.audit.record import History, Review
from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.intake.book import Book
from scorecard.io.applicants import applicant_batches
from scorecard.model.model import CardModel, Model
from scorecard.monitor.comparison import ModelComparison, compare
from scorecard.pipeline import Prepared, finished, fit_without_proxies, prepare
from scorecard.policy.strategy import strategy
from scorecard.progress import Progress, silent
from scorecard.refit.carry import carried
from scorecard.refit.inherit import READING, inheritance, recorded_by, spelt_as_in, typed_as_in
from scorecard.refit.result import Refit
from scorecard.refit.trial import trial
from scorecard.report.render import check_lender
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.threads import one_thread
from scorecard.values.names import loose_key
from scorecard.warehouse.loans import read_loans
from scorecard.warehouse.place import lies_elsewhere
from scorecard.words.findings import Finding, paragraph

MANY_UNKNOWN = 0.02  # the share of applicants
WIDER_GAP = 0.02  # a fall in an approval ratio


@one_thread()
def refit(
    old: Model,
    data: Any,
    read: tuple[PathName, ...],
    level_only: bool = False,
    keep_gap: str | None = None,
    config: PathName | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Refit:
    """`read` names the files that saving must not overwrite."""
    progress("Reading the loans")
    prepared, applicants, notices = _read(old, data, config, options, progress)
    settings, built = prepared.settings, load_settings(None, recorded_by(old))
    train = _with_inputs(old, prepared)
    holdout = prepared.parts.holdout.screened_like(train)

    progress("Estimating the model again")
    fitted_on = prepared.book.screened_like(train) if settings.refit else train
    fairer_by = _fairer_by(old, keep_gap, train, level_only)
    validated = carried(old, built, train, settings, level_only, fairer_by)
    printed = carried(old, built, fitted_on, settings, level_only, fairer_by) if settings.refit else validated
    signed = changed(prepared, settings=replace(settings, overrules=printed.entries))
    model = finished(printed.model, signed, fitted_on, validated.model, fairer_by=fairer_by or UNSET)

    progress("Trying a new build")
    removal = fit_without_proxies(prepared.screened, settings)
    tried = trial(old, validated.model, removal.models[old.kind], holdout.booked, settings.audit.smallest_cell)

    progress("Auditing the model")
    auditor = Auditor(fitted_on, settings, fitted=True) if settings.refit else removal.auditor
    causes = prepared.intake.excluded | prepared.screening.excluded | removal.excluded
    inputs = {input.name for input in model.scorer.inputs}
    excluded = {name: cause for name, cause in causes.items() if name not in inputs}
    lost = (Finding("refit.overrule_lost", edit=fate.edit, why=fate.why) for fate in printed.fates if not fate.kept)
    comparison, analysis = compare(old, model, *applicants), None
    fairness = _fairness(comparison, None if level_only or old.kind == "tree" else fairer_by)
    if isinstance(model, CardModel):
        analysis = analyse({"card": model}, train, holdout, excluded, prepared.screening, settings, searched=False)
    return Refit(
        settings=settings,
        inputs=tuple(Path(path).resolve() for path in read),
        old=old,
        model=model,
        level_only=level_only,
        intake=prepared.intake,
        split=prepared.parts.method,
        excluded={name: str(cause) for name, cause in excluded.items()},
        notices=tuple(map(str, (*lost, *fairness, *notices, *_notices(model, built, prepared)))),
        overrules=printed.fates,
        trial=tried,
        strategy=strategy(validated.model, holdout, settings),
        review=_review(model, holdout, auditor, prepared),
        comparison=comparison,
        analysis=analysis,
    )


def _read(
    old: Model, data: Any, config: PathName | None, options: dict[str, Any], progress: Progress
) -> tuple[Prepared, tuple[Any, Settings], tuple[Finding, ...]]:
    """Also the applicants on whom to compare the models, with the settings that read them, and what the file lacks."""
    unread = dict.fromkeys(READING)
    asked = load_settings(config, recorded_by(old) | unread, **options)
    check_lender(asked.lender)
    sheet, sampled = read_loans(data, asked)
    sheet = spelt_as_in(old, sheet)
    inherited = inheritance(old, sheet, asked)
    given = load_settings(config, typed_as_in(old, inherited.settings) | unread, **options)
    settings = given if sampled.weight == asked.weight else replace(given, weight=sampled.weight)
    applicants = (sheet.frame, settings) if lies_elsewhere(data) else (data, given)
    applicant_batches(applicants[0], [old], given).checked()  # old cuts mean nothing in a new unit
    return prepare(sheet, settings, progress), applicants, inherited.notices


def _with_inputs(old: Model, prepared: Prepared) -> Book:
    """The training rows with every input of the model. Screening may object to one, but only the guard can stop it."""
    screened, names = prepared.screened, [input.name for input in old.scorer.inputs]
    for name in (input.name for input in old.inputs):
        if cause := prepared.screening.guarded.get(name):
            raise InputError(
                f"The model reads {name!r}, which the guard keeps out: {cause}. A refit keeps every input, so make a "
                "new model with `scorecard build` or, if the column is lawful, add it with --allow."
            )
        if name not in screened.frame or (name in names and name in prepared.intake.excluded):
            raise InputError(
                f"The model reads {name!r}, which is now {prepared.intake.excluded.get(name, 'the outcome')}. "
                "A refit keeps every input, so undo that setting or make a new model with `scorecard build`."
            )
    formulas = screened.formulas | {input.name: input.formula for input in old.inputs if input.formula}
    return changed(screened, inputs=tuple(dict.fromkeys([*screened.inputs, *names]))).with_formulas(formulas)


def _fairer_by(old: Model, keep_gap: str | None, train: Book, level_only: bool) -> str | None:
    """The protected column whose gap an alternative narrows, or the one that the user names."""
    named = keep_gap or (old.provenance and old.provenance.fairer_by) or None
    if named is None or level_only or old.kind == "tree":
        return named
    name = next((each for each in train.audited if loose_key(each) == loose_key(named)), named)
    if not can_hold(train, name):
        raise InputError(
            f"To keep the card's score gap by {named!r}, a refit needs two sizeable groups of it in these loans. "
            "Add the column and name it with --protected, or use --level-only, which keeps every point."
        )
    return name


def _fairness(comparison: ModelComparison, held: str | None) -> Iterator[Finding]:
    if held:
        yield Finding("refit.gap_held", name=held)
    for name, groups in comparison.new.groups.items():
        before, now = comparison.old.groups[name].ratio, groups.ratio
        if before is not None and now is not None and min(before, 1) - now >= WIDER_GAP:
            advice = Finding("refit.keep_gap", name=name) if comparison.new.kind == "card" and not held else None
            yield paragraph([Finding("refit.gap_wider", name=name, old=before, new=now), advice])


def _review(model: Model, holdout: Book, auditor: Auditor, prepared: Prepared) -> Review:
    screening, refitted = prepared.screening, prepared.settings.refit
    history = History(screening.guarded, screening.allowed, prepared.screened.ages, refitted=refitted)
    return assess({model.kind: Tested.of(model, holdout, auditor)}, holdout, auditor, {}, history)


def _notices(model: Model, built: Settings, prepared: Prepared) -> Iterator[Finding]:
    book, settings, screening = prepared.book, prepared.settings, prepared.screening
    yield from (*prepared.intake.notices, *prepared.implied.notices(set()), *prepared.parts.notices)
    if settings.true_bad_rate and settings.true_bad_rate == built.true_bad_rate:
        yield Finding("refit.true_rate", rate=settings.true_bad_rate, in_file=book.booked.bad.mean())
    for input in model.scorer.inputs:
        if cause := screening.excluded.get(input.name):
            yield Finding("refit.screened", name=input.name, cause=cause)
        before, now = built.column(input.name), settings.column(input.name)
        if any(getattr(before, name) != getattr(now, name) for name in ("cuts", "groups", "joins")):
            yield Finding("refit.lines_kept", name=input.name)
    applicants = model.decide(book.frame).applicants
    for name, grid in applicants.grids.items():
        if (share := np.average(~grid.known[applicants.cells[name]], weights=book.weights)) >= MANY_UNKNOWN:
            yield Finding("refit.unknown", name=name, share=share)
    parts = model.card.characteristics if isinstance(model, CardModel) else ()
    if idle := [part.column for part in parts if len({line.points for line in part.lines}) == 1]:
        yield Finding("refit.idle", names=idle, count=len(idle))
