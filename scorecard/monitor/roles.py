"""The columns that monitoring and comparison use beside a model's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.intake.estimated import Estimated, available, estimates, source_columns
from scorecard.intake.groups import protected_groups
from scorecard.intake.roles import levels_beside_rejects
from scorecard.io.applicants import ApplicantBatches, applicant_batches
from scorecard.model.inputs import Outcome
from scorecard.model.model import Model
from scorecard.settings.audit import AuditSettings
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Approvals, approvals, named_reference
from scorecard.stats.estimates import Weights
from scorecard.stats.membership import PLACES, Groups, group_keys, tallied_groups
from scorecard.values.categories import to_categories
from scorecard.values.numbers import to_numbers

HEAVIEST = 1e100
RECORDED = ("date", "weight", "protected", "estimated_groups", "sex_from_name", "rejected", "audit")


@dataclass(frozen=True)
class Roles:
    date: str | None
    target: str | None
    weight: str | None
    protected: tuple[str, ...]
    audit: AuditSettings
    estimated: dict[str, Estimated] = field(default_factory=dict)
    rejected: tuple[str, ...] = ()

    @classmethod
    def named(cls, settings: Settings) -> "Roles":
        columns = settings.date, settings.target or None, settings.weight, settings.protected
        return cls(*columns, settings.audit, estimates(settings), settings.rejected)

    @classmethod
    def recorded(cls, model: Model) -> "Roles":
        """The roles that the model was built with."""
        built = model.provenance.settings if model.provenance else {}
        kept = {role: built[role] for role in RECORDED if role in built}
        return cls.named(load_settings(target=model.outcome.column, **kept))

    @property
    def columns(self) -> tuple[str, ...]:
        named = self.date, self.target, self.weight, *self.protected, *source_columns(self.estimated)
        return tuple(name for name in named if name is not None)

    def completed(self, model: Model, present: Callable[[str], bool]) -> "Roles":
        """A role that the user did not name is the model's own, if the data has that column."""
        usual = Roles.recorded(model)

        def role(named: str | None, recorded: str | None) -> str | None:
            return named or (recorded if recorded is not None and present(recorded) else None)

        grouped = bool(self.protected or self.estimated)
        return Roles(
            role(self.date, usual.date),
            role(self.target, usual.target),
            role(self.weight, usual.weight),
            self.protected if grouped else tuple(filter(present, usual.protected)),
            usual.audit if self.audit == AuditSettings() else self.audit,
            self.estimated if grouped else available(usual.estimated, present),
            self.rejected or usual.rejected,
        )

    def levels(self, labels: pd.Series, outcome: Outcome) -> NDArray[np.intp]:
        return levels_beside_rejects(labels, outcome, self.rejected)

    @property
    def group_columns(self) -> dict[str, dict[str, str]]:
        """For each protected column or estimated group, the keys of its tally and the column that each comes from."""
        estimated = {n: {f"source_{at}": c for at, c in enumerate(each.columns)} for n, each in self.estimated.items()}
        return {name: {"group": name} for name in self.protected} | estimated

    def holds_probabilities(self, name: str) -> bool:
        return name in self.estimated and not self.estimated[name].first_names

    def group_keys(self, frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """The raw values by which to tally each of them. Probabilities are rounded, so that like rows are one entry."""

        def raw(name: str, cells: pd.Series) -> Any:
            if self.holds_probabilities(name):
                return np.floor(self.estimated[name].numbers(cells) * 10**PLACES + 0.5) / 10**PLACES
            return to_categories(cells)

        return {n: {key: raw(n, frame[c]) for key, c in keys.items()} for n, keys in self.group_columns.items()}

    def read_groups(self, name: str, counts: pd.DataFrame) -> pd.DataFrame:
        """A whole tally by raw values, as one by groups."""
        keys = self.group_columns[name]
        raw = counts[list(keys)].rename(columns=keys)
        groups = (
            self.estimated[name].probabilities(raw) if name in self.estimated else protected_groups(raw)[name].array
        )
        return counts.drop(columns=list(keys)).assign(**group_keys(cast(Groups, groups)))

    def approvals(self, column: str, counts: pd.DataFrame) -> Approvals:
        """From a tally by group and whether `approved`."""
        limits = self.audit.smallest_cell, named_reference(self.audit.reference, column)
        return approvals(tallied_groups(counts), counts["approved"].to_numpy(), Weights.of(counts), *limits)

    def weights(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        weights = to_numbers(frame[self.weight]) if self.weight else np.ones(len(frame))
        self.check_weights(int((~((weights >= 0) & (weights < HEAVIEST))).sum()))
        return weights

    def check_weights(self, faulty: int) -> None:
        if faulty:
            raise InputError(
                f"The weight {self.weight!r} is not a number of 0 or more in {faulty:,} of the rows. "
                "Correct them, or remove the column to count every row alike."
            )


def read_with_roles(data: Any, models: Sequence[Model], settings: Settings) -> tuple[ApplicantBatches, Roles]:
    """Roles that `settings` leaves open are the last model's."""
    named = Roles.named(settings)
    batches = applicant_batches(data, models, settings, named.columns, Roles.recorded(models[-1]).columns)
    return batches, named.completed(models[-1], batches.columns.__contains__)
