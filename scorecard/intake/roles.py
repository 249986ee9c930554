"""The part that the settings give each column."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.intake.estimated import estimates, source_columns
from scorecard.intake.outcome import label_counts, rejected_labels, to_levels
from scorecard.intake.record import Role
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.values.names import find_column, loose_key
from scorecard.words.findings import Finding

CAUSES: dict[Role, Finding] = {
    "protected": Finding("role.protected"),
    "estimated": Finding("role.estimated"),
    "id": Finding("role.id"),
    "date": Finding("role.date"),
    "weight": Finding("role.weight"),
    "ignored": Finding("role.ignored"),
}


def find_roles(headers: Sequence[str], settings: Settings) -> dict[str, Role]:
    """Every column's role, after checking each name that the settings mention."""
    if not settings.target:
        raise InputError(f"Name the outcome column with --target. The columns are {listed(headers, 40)}.")
    given: dict[Role, Iterable[str | None]] = {
        "target": [settings.target],
        "protected": settings.protected,
        "id": [settings.id],
        "date": [settings.date],
        "weight": [settings.weight],
    }
    roles: dict[str, Role] = {}
    for role, names in given.items():
        for header in found_columns(headers, names, f"--{role}"):
            if roles.setdefault(header, role) != role:
                raise InputError(f"{header!r} is given to both --{roles[header]} and --{role}. Choose one.")
    for header in found_columns(headers, source_columns(estimates(settings)), "Estimated groups"):
        if roles.setdefault(header, "estimated") != "estimated":
            raise InputError(f"{header!r} is given to --{roles[header]}, and also estimates a group. Choose one.")
    by_header = {found_columns(headers, [n], f"[columns.{n}]")[0]: each for n, each in settings.columns.items()}
    never = [header for header, column in by_header.items() if column.use == "never"]
    for header in found_columns(headers, settings.ignore, "--ignore") + never:
        roles.setdefault(header, "ignored")
    always = [header for header, column in by_header.items() if column.forced]
    wanted = found_columns(headers, settings.allow, "--allow") + always
    for header in wanted:
        if header in roles:
            what = CAUSES.get(roles[header], "the target")
            raise InputError(f'{header!r} cannot be an input: it is {what}. Remove its --allow or use = "always".')
    check_headers(headers)
    if settings.inputs:
        roles |= _unlisted(headers, roles, wanted, settings)
    return {header: roles.get(header, "candidate") for header in headers}


def _unlisted(headers: Sequence[str], roles: dict[str, Role], wanted: list[str], settings: Settings) -> dict[str, Role]:
    """With a list of inputs, every other column that has no role is ignored."""
    inputs = found_columns(headers, settings.inputs, "--input")
    for header in inputs:
        if roles.get(header, "ignored") != "ignored":
            what = CAUSES.get(roles[header], "the target")
            raise InputError(f"{header!r} cannot be an input: it is {what}. Take it off the list of inputs.")
    if missing := [header for header in wanted if header not in inputs]:
        raise InputError(
            f'--allow or use = "always" names {listed(missing)}, but only listed inputs may be used. '
            "Add it with --input, or to `inputs` in the settings."
        )
    return {header: "ignored" for header in headers if header not in roles and header not in inputs}


def levels_beside_rejects(labels: pd.Series, outcome: Outcome, rejected: tuple[str, ...]) -> NDArray[np.intp]:
    """The outcome levels of new data, in which some labels may mean that the applicant was turned down."""
    given = Settings(bad=outcome.bad, good=outcome.good, rejected=rejected)
    return to_levels(labels, outcome, rejected_labels(list(label_counts(labels)), given))


def check_headers(headers: Sequence[str]) -> None:
    for header, count in Counter(map(loose_key, headers)).items():
        if count > 1:
            raise InputError(f"{count} columns are called {header!r}. Rename or remove all but one.")


def found_columns(headers: Sequence[str], names: Iterable[str | None], setting: str) -> list[str]:
    try:
        return [str(find_column(headers, name)) for name in names if name is not None]
    except InputError as error:
        raise InputError(f"{setting}: {error}") from error
