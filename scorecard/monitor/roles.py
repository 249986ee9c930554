"""The columns that monitoring and comparison use beside a model's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.io.applicants import ApplicantBatches, applicant_batches
from scorecard.model.model import Model
from scorecard.settings.audit import AuditSettings
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Approvals, approvals, named_reference
from scorecard.stats.estimates import Weights
from scorecard.values.numbers import to_numbers

HEAVIEST = 1e100


@dataclass(frozen=True)
class Roles:
    date: str | None
    target: str | None
    weight: str | None
    protected: tuple[str, ...]
    audit: AuditSettings

    @classmethod
    def named(cls, settings: Settings) -> "Roles":
        return cls(settings.date, settings.target or None, settings.weight, settings.protected, settings.audit)

    @classmethod
    def recorded(cls, model: Model) -> "Roles":
        """The roles that the model was built with."""
        built = model.provenance.settings if model.provenance else {}
        kept = {role: built[role] for role in ("date", "weight", "protected", "audit") if role in built}
        return cls.named(load_settings(target=model.outcome.column, **kept))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.date, self.target, self.weight, *self.protected) if name is not None)

    def completed(self, model: Model, present: Callable[[str], bool]) -> "Roles":
        """A role that the user did not name is the model's own, if the data has that column."""
        usual = Roles.recorded(model)

        def role(named: str | None, recorded: str | None) -> str | None:
            return named or (recorded if recorded is not None and present(recorded) else None)

        return Roles(
            role(self.date, usual.date),
            role(self.target, usual.target),
            role(self.weight, usual.weight),
            self.protected or tuple(filter(present, usual.protected)),
            usual.audit if self.audit == AuditSettings() else self.audit,
        )

    def approvals(self, column: str, counts: pd.DataFrame) -> Approvals:
        """From a tally by `group` and whether `approved`."""
        limits = self.audit.smallest_cell, named_reference(self.audit.reference, column)
        return approvals(pd.Categorical(counts["group"]), counts["approved"].to_numpy(), Weights.of(counts), *limits)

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
