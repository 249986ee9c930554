"""A settings file that holds a saved model's inputs and lines, so that one edit changes one thing."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from scorecard.analysis.keeping import column_keys
from scorecard.io.sheet import Sheet
from scorecard.model.model import CardModel, Model
from scorecard.refit.inherit import Plain, inheritance, recorded_by, spelt_as_in
from scorecard.refit.overrules import before_overrules
from scorecard.report.starter import Starter
from scorecard.settings.load import load_settings, recorded
from scorecard.settings.settings import FORMAT, Settings
from scorecard.settings.write import toml_file
from scorecard.values.names import has_column, loose_key
from scorecard.words.findings import Finding

SPARE_LINES = 10  # so that one more cut fits the budget


def held_settings(model: Model, sheet: Sheet, /, **options: Any) -> Starter:
    """`options` win over what the model recorded."""
    sheet = spelt_as_in(model, sheet)
    inherited = inheritance(model, sheet, load_settings(None, recorded_by(model), **options))
    built = load_settings(None, inherited.settings, **options)
    names = [input.name for input in model.scorer.inputs]
    settings = replace(
        built,
        inputs=tuple(names),
        allow=tuple(name for name in built.allow if has_column(names, name)),
        overrules=tuple(entry for entry in built.overrules if entry.model == model.kind),
    )
    if isinstance(model, CardModel):
        settings = replace(settings, max_lines=min(max(built.max_lines, model.card.n_lines + SPARE_LINES), 500))
    defaults = recorded(Settings())
    written = {name: value for name, value in recorded(settings).items() if value != defaults[name]}
    notices = (*inherited.notices, *_notices(model, built))
    head = [Finding(f"held.{model.kind}", version=model.version), Finding("held.usage"), *notices]
    comments = "".join(f"# {' '.join(str(line).split())}\n" for line in head)
    return Starter(comments + toml_file({"format": FORMAT} | written | {"columns": _columns(model, settings)}), notices)


def _columns(model: Model, settings: Settings) -> dict[str, Plain]:
    """The model's inputs in its own order, then what the settings said of any other column."""
    scorer = before_overrules(model.card, settings.overrules) if isinstance(model, CardModel) else model.tree
    sections = column_keys(scorer, settings)
    held = set(map(loose_key, sections))
    for name, column in settings.columns.items():
        if loose_key(name) not in held:
            sections[name] = msgspec.to_builtins(replace(column, use="auto") if column.forced else column)
    return {name: section for name, section in sections.items() if section}


def _notices(model: Model, built: Settings) -> Iterator[Finding]:
    if model.unconfirmed:
        yield Finding("held.confirms")
    if model.kind == "tree":
        yield Finding("held.searched_again")
    if others := [entry for entry in built.overrules if entry.model != model.kind]:
        yield Finding("held.overrules", kind=others[0].model, count=len(others))
