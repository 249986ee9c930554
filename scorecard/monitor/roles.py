"""The columns that monitoring and comparison use beside a model's inputs."""

from collections.abc import Callable
from dataclasses import dataclass

from scorecard.model.model import Model
from scorecard.settings.settings import Settings


@dataclass(frozen=True)
class Roles:
    date: str | None
    target: str | None
    protected: tuple[str, ...]

    @classmethod
    def named(cls, settings: Settings) -> "Roles":
        return cls(settings.date, settings.target or None, settings.protected)

    @classmethod
    def recorded(cls, model: Model) -> "Roles":
        """The roles that the model was built with."""
        built = model.provenance.settings if model.provenance else {}
        date, protected = built.get("date"), built.get("protected")
        names = tuple(map(str, protected)) if isinstance(protected, list) else ()
        return cls(str(date) if date else None, model.outcome.column, names)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.date, self.target, *self.protected) if name is not None)

    def completed(self, model: Model, present: Callable[[str], bool]) -> "Roles":
        """A role that the user did not name is the model's own, if the data has that column."""
        usual = Roles.recorded(model)
        date, target = (name if name is not None and present(name) else None for name in (usual.date, usual.target))
        return Roles(
            self.date or date, self.target or target, self.protected or tuple(filter(present, usual.protected))
        )
