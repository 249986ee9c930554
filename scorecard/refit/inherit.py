"""The settings that a saved model hands on, fitted to the columns and labels of another file."""

from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import Any

import pandas as pd

from scorecard.errors import InputError, listed
from scorecard.intake.kinds import as_categories
from scorecard.intake.outcome import label_counts
from scorecard.io.sheet import Sheet
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model
from scorecard.settings.settings import Settings
from scorecard.values.categories import match
from scorecard.values.names import find_column, has_column, loose_key
from scorecard.warehouse.strata import WEIGHT
from scorecard.words.findings import Finding

Plain = dict[str, Any]
READING = ("sheet", "encoding", "decimal", "date_format")
"""These describe one file, so another file inherits none of them."""


@dataclass(frozen=True)
class Inheritance:
    settings: Plain
    notices: tuple[Finding, ...]  # on each role that the file has no column for


def recorded_by(model: Model) -> Plain:
    """The settings of the model's build. Where the model itself says more, as of its labels, it has the last word."""
    built = dict(model.provenance.settings) if model.provenance else _unrecorded(model)
    outcome = model.outcome
    built |= {"target": outcome.column, "language": model.language, "id": model.id_column}
    if outcome.graded:
        built |= {"order": outcome.names, "bad_up_to": outcome.bad[-1]}
    else:
        built |= {"bad": outcome.bad, "good": outcome.good}
    if not model.policy.edits:  # an alternative records the main model's overrules, and has none itself
        built["overrules"] = [entry for entry in built.get("overrules", ()) if entry["model"] != model.kind]
    if built.get("weight") == WEIGHT:
        del built["weight"]
    return {name: value for name, value in built.items() if name != "format" and value is not None}


def _unrecorded(model: Model) -> Plain:
    if model.policy.knock_outs or model.policy.edits:
        raise InputError("The model holds no record of the settings behind its rules. Use the file that a build wrote.")
    built: Plain = {} if "cutoff" in model.draft else {"approval_rate": model.policy.approval_rate}
    if isinstance(model, CardModel):
        scale = model.card.scale
        built |= {"base_score": scale.score, "base_odds": scale.odds, "points_to_double": scale.points_to_double}
    return built


def raw_inputs(model: Model) -> dict[str, Input]:
    return {source.name: source for input in model.inputs for source in input.sources}


def spelt_as_in(model: Model, sheet: Sheet) -> Sheet:
    """The sheet with the model's spelling of each column that it reads."""
    headers = list(sheet.frame.columns)
    if missing := [name for name in raw_inputs(model) if not has_column(headers, name)]:
        raise InputError(
            f"The model reads {listed(missing)}, which {sheet.name} lacks. Its columns are {listed(headers, 40)}. "
            "Add what is missing, or make a new model with `scorecard build`."
        )
    return changed(sheet, frame=sheet.frame.rename(columns={find_column(headers, n): n for n in raw_inputs(model)}))


def inheritance(model: Model, sheet: Sheet, asked: Settings) -> Inheritance:
    """What the model recorded, less the columns and labels that the sheet lacks. `asked` has the user's changes too."""
    built, headers = recorded_by(model), list(sheet.frame.columns)
    sections = built.get("columns", {})
    known = [*headers, *(name for name, section in sections.items() if section.get("formula"))]
    kept = {name: value for name, value in built.items() if name not in ("id", "date", "weight", "sex_from_name")}
    kept |= {name: built[name] for name in built.keys() - kept.keys() if has_column(headers, built[name])}
    for name in ("protected", "inputs", "ignore", "allow"):
        kept[name] = [column for column in built.get(name, ()) if has_column(known, column)]
    kept["columns"] = {name: section for name, section in sections.items() if has_column(known, name)}
    estimated = built.get("estimated_groups", {})
    kept["estimated_groups"] = {name: groups for name, groups in estimated.items() if _has_all(headers, groups)}
    audited = _audited(asked, known)
    audit = built.get("audit", {})
    kept["audit"] = audit | {
        "reference": {n: g for n, g in audit.get("reference", {}).items() if has_column(audited, n)}
    }
    if has_column(headers, asked.target):
        kept |= _labels_in(sheet.frame[find_column(headers, asked.target)], built)
    return Inheritance(kept, tuple(_lost_roles(built, asked, headers, audited)))


def _audited(asked: Settings, headers: list[str]) -> list[str]:
    """The protected columns and estimated groups that these columns allow an audit against."""
    names = [name for name in asked.protected if has_column(headers, name)]
    names += [name for name, groups in asked.estimated_groups.items() if _has_all(headers, groups)]
    return names + ["sex"] * bool(asked.sex_from_name and has_column(headers, asked.sex_from_name))


def _lost_roles(built: Plain, asked: Settings, headers: list[str], audited: list[str]) -> Iterator[Finding]:
    for role, name in (("date", asked.date), ("weight", asked.weight)):
        if name and name == built.get(role) and not has_column(headers, name):
            yield Finding(f"refit.no_{role}", name=name)
    before = [*built.get("protected", ()), *built.get("estimated_groups", {}), *["sex"] * ("sex_from_name" in built)]
    if lost := [name for name in before if not has_column(audited, name)]:
        yield Finding("refit.no_protected", names=lost)


def _has_all(headers: list[str], groups: dict[str, str]) -> bool:
    return all(has_column(headers, column) for column in groups.values())


def _labels_in(target: pd.Series, built: Plain) -> Plain:
    """If no bad or no good label is left, they all stay, so that the reader's own error names them."""
    present = list(label_counts(pd.Series(as_categories(target))))

    def held(role: str) -> list[str]:
        labels = built.get(role, ())
        return [label for label, place in zip(labels, match(labels, present), strict=True) if place >= 0]

    outcomes = {role: held(role) or built[role] for role in ("bad", "good") if built.get(role)}
    return outcomes | {"rejected": held("rejected")}


def typed_as_in(model: Model, settings: Plain) -> Plain:
    """With each input's kind and special codes stated, so that new loans are read as the model reads them."""
    sections = {loose_key(name): (name, section) for name, section in settings.get("columns", {}).items()}
    for input in raw_inputs(model).values():
        name, section = sections.get(loose_key(input.name), (input.name, {}))
        if input.kind != "date":
            declared = set(map(float, section.get("special", ())))
            codes = {repr(each.code): each.meaning for each in input.specials if each.code not in declared}
            special = {"special": section.get("special", {}) | codes} if codes else {}
            sections[loose_key(name)] = name, {"kind": input.kind} | section | special
    return settings | {"columns": dict(sections.values())}
