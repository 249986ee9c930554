"""Everything a build found, and the files that it becomes."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec

from scorecard.analysis.analysis import Analysis
from scorecard.analysis.frames import Frames
from scorecard.audit.record import Review
from scorecard.errors import InputError, listed
from scorecard.files import PathName, recover, write_folder
from scorecard.intake.record import Intake
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.policy.strategy import Strategy
from scorecard.release import VERSION
from scorecard.report.characteristics import characteristics_page
from scorecard.report.diagram import diagram
from scorecard.report.figures import to_json
from scorecard.report.obstacles import build_obstacles
from scorecard.report.officer import officer_page
from scorecard.report.render import Site, framed
from scorecard.report.review import review_pages
from scorecard.report.summary import summary_page
from scorecard.report.validation import validation_page
from scorecard.screen.screen import Screening
from scorecard.settings.load import recorded
from scorecard.settings.settings import Settings
from scorecard.threads import in_parallel
from scorecard.validate.validation import Validation
from scorecard.words.obstacle import Obstacle


@dataclass(frozen=True, repr=False)
class Result(Frames):
    settings: Settings
    inputs: tuple[Path, ...]  # the files read, which `save` never overwrites
    card: CardModel
    tree: TreeModel
    intake: Intake
    screening: Screening
    excluded: dict[str, str]  # column -> why it is no input
    notices: tuple[str, ...]  # what a reader must know before trusting the figures
    validation: Validation
    strategies: dict[str, Strategy]
    review: Review
    alternatives: dict[str, Model]  # by file name
    analysis: Analysis
    synthetic: bool = False

    @property
    def models(self) -> dict[str, Model]:
        return {"card": self.card, "tree": self.tree}

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """What must be put right or weighed before a model is used, the gravest first."""
        return build_obstacles(self.models, self.review, self.validation, self.screening)

    @property
    def figures(self) -> dict[str, Any]:
        """The content of `results.json`."""
        validation = _fields(self.validation, but=("predictors",))
        figures = {
            "release": VERSION,
            "versions": {kind: model.version for kind, model in self.models.items()},
            "notices": self.notices,
            "obstacles": self.obstacles,
            "excluded": self.excluded,
            "models": validation.pop("models"),
            **self.analysis.figures,
            **review_figures(self.review),
            "intake": self.intake,
            "screening": self.screening,
            "validation": validation,
            "strategies": self.strategies,
            "settings": recorded(self.settings),
        }
        return msgspec.json.decode(to_json(figures))

    def save(self, folder: PathName | None = None) -> Path:
        """Write the pages, models and figures. A failure leaves an earlier build in the folder whole."""
        folder = Path(self.settings.out if folder is None else folder)
        return write_run(folder, self._files(), self.figures, self.inputs)

    def _files(self) -> dict[str, str | bytes]:
        settings, models, validation, screening = self.settings, self.models, self.validation, self.screening
        site = Site(settings.lender, linked=True, synthetic=self.synthetic)
        saved = {f"{kind}.json": model for kind, model in models.items()} | self.alternatives
        writers: list[Callable[[], Mapping[str, str | bytes]]] = [  # the slowest first
            lambda: review_pages(site, self.review, models, self.alternatives, settings, validation, screening),
            lambda: {"rulebook.html": officer_page(site, self.tree), "scorecard.html": officer_page(site, self.card)},
            lambda: {
                "validation.html": validation_page(site, validation, self.intake, screening, models, self.strategies)
            },
            lambda: {f"tree.{kind}": diagram(self.tree, kind) for kind in ("svg", "dot")},
            lambda: {"characteristics.html": characteristics_page(site, self.analysis, models, settings)},
            lambda: {"index.html": self._summary(site)},
        ]
        pages = {name: content for written in in_parallel(writers) for name, content in written.items()}
        return pages | {name: model.to_json() for name, model in saved.items()}

    def _summary(self, site: Site) -> str:
        told: dict[str, Any] = {"notices": self.notices, "excluded": self.excluded, "obstacles": self.obstacles}
        return summary_page(
            site, self.models, self.intake, self.validation, self.review, settings=self.settings, **told
        )

    def __repr__(self) -> str:
        return f"<Result: {self.validation.headline} {self.review.headline}>"

    def _repr_html_(self) -> str:
        return framed(self._summary(Site(self.settings.lender, synthetic=self.synthetic)))


def review_figures(review: Review) -> dict[str, Any]:
    rest = _fields(review, but=("history",)) | vars(review.history)
    return {name: rest.pop(name) for name in ("proxies", "audit", "alternatives")} | {"review": rest}


def write_run(
    folder: Path, texts: Mapping[str, str | bytes], figures: dict[str, Any], inputs: tuple[Path, ...]
) -> Path:
    """Write the files of a build or a refit, with `results.json` as their manifest."""
    files = {name: text.encode() if isinstance(text, str) else text for name, text in texts.items()}
    recover(folder)
    outdated = _outdated(folder, [*files, "results.json"])
    hashes = {name: _hash(content) for name, content in files.items()}
    files["results.json"] = to_json(figures | {"files": hashes})
    files["index.html"] = files.pop("index.html")  # the last to arrive, so that it stands only beside a whole run
    write_folder(folder, files, inputs=inputs, remove=outdated)
    return folder


def _fields(stage: Any, but: tuple[str, ...]) -> dict[str, Any]:
    return {field.name: getattr(stage, field.name) for field in fields(stage) if field.name not in but}


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class _Manifest(msgspec.Struct):
    files: dict[str, str]


def _outdated(folder: Path, names: list[str]) -> list[str]:
    """The last build's alternatives that this one lacks and nobody has touched. Only a build's files are replaced."""
    try:
        hashes = msgspec.json.decode((folder / "results.json").read_bytes(), type=_Manifest).files
    except (OSError, msgspec.DecodeError):
        if theirs := [name for name in names if (folder / name).is_file()]:
            raise InputError(
                f"{folder} holds {listed(theirs)} but no earlier build's results.json, so they are left alone. "
                "Choose another folder with --out, or remove them."
            ) from None
        return []
    for model in ("card.json", "tree.json"):
        if model in hashes and model not in names and (folder / model).is_file():
            raise InputError(f"{folder} holds {model}, which would lose its pages. Choose another folder with --out.")
    present = {f"alternatives/{path.name}": path for path in folder.glob("alternatives/*") if path.is_file()}
    return [
        name for name, path in present.items() if name not in names and _hash(path.read_bytes()) == hashes.get(name)
    ]
