"""Something that stands between a model and its use, and what to do about it."""

from dataclasses import dataclass
from typing import Any, Self

from scorecard.words.findings import Finding


@dataclass(frozen=True)
class Obstacle:
    code: str
    blocks: bool  # it must be mended; otherwise a person must weigh it
    models: tuple[str, ...]  # the kinds that it concerns
    finding: Finding
    evidence: Finding
    step: Finding

    @classmethod
    def of(cls, code: str, models: tuple[str, ...], *, blocks: bool = False, **figures: Any) -> Self:
        """The three sentences are worded in the catalogue, from the same figures.

        They may start with `{subject}`, which names the models and sets the plural unless a `count` is given.
        """
        subject = Finding(f"subject.{models[0] if len(models) == 1 else 'both'}")
        figures = {"subject": subject, "count": len(models)} | figures
        codes = f"obstacle.{code}", f"evidence.{code}", f"step.{code}"
        return cls(code, blocks, models, *(Finding(each, **figures) for each in codes))
