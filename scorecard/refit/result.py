"""Everything a refit found, and the files that it becomes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from scorecard.analysis.analysis import Analysis
from scorecard.analysis.frames import Frames
from scorecard.audit.record import Review
from scorecard.files import PathName, check_target
from scorecard.intake.record import Intake
from scorecard.model.model import Model, TreeModel
from scorecard.monitor.comparison import ModelComparison
from scorecard.policy.strategy import Strategy
from scorecard.refit.overrules import Fate
from scorecard.refit.trial import Trial
from scorecard.release import VERSION
from scorecard.report.characteristics import characteristics_page
from scorecard.report.comparison import swap_sections
from scorecard.report.diagram import diagram
from scorecard.report.figures import to_json
from scorecard.report.obstacles import review_obstacles
from scorecard.report.officer import officer_page
from scorecard.report.render import Site, framed, render
from scorecard.report.review import review_pages
from scorecard.report.strategy import strategy_section
from scorecard.result import review_figures, write_run
from scorecard.settings.load import recorded
from scorecard.settings.settings import Settings
from scorecard.words.findings import Finding, paragraph
from scorecard.words.obstacle import Obstacle

PAGES = {"card": ("scorecard.html", "characteristics.html"), "tree": ("rulebook.html",)}


@dataclass(frozen=True, repr=False)
class Refit(Frames):
    settings: Settings
    inputs: tuple[Path, ...]  # the files read, which `save` never overwrites
    old: Model
    model: Model
    level_only: bool
    intake: Intake
    split: Finding
    excluded: dict[str, str]
    notices: tuple[str, ...]
    overrules: tuple[Fate, ...]
    trial: Trial
    strategy: Strategy
    review: Review
    comparison: ModelComparison
    analysis: Analysis | None  # of a card

    @property
    def headline(self) -> str:
        done = Finding("refit.level" if self.level_only else f"refit.{self.model.kind}", count=self.intake.rows_kept)
        old, new = self.trial.old, self.trial.refitted
        level = Finding("refit.risk", old=old.mean_probability, new=new.mean_probability, bad=new.bad_rate)
        return str(paragraph([done, level, self.trial.advice(self.level_only)]))

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return review_obstacles(self.review)

    @property
    def figures(self) -> dict[str, Any]:
        """The content of `results.json`, under a build's keys wherever the figures are a build's."""
        kind, trial = self.model.kind, self.trial
        figures = {
            "release": VERSION,
            "versions": {kind: self.model.version},
            "headline": self.headline,
            "notices": self.notices,
            "obstacles": self.obstacles,
            "excluded": self.excluded,
            "models": {kind: {"holdout": trial.refitted, "grades": trial.grades}},
            "refit": {
                "from": self.old.version,
                "level_only": self.level_only,
                "rebuild": trial.rebuild,
                "old": trial.old,
                "new_build": trial.new_build,
                "overrules": self.overrules,
                "comparison": self.comparison,
            },
            **(self.analysis.figures if self.analysis else {}),
            **review_figures(self.review),
            "intake": self.intake,
            "strategies": {kind: self.strategy},
            "settings": recorded(self.settings),
        }
        return msgspec.json.decode(to_json(figures))

    def save(self, folder: PathName | None = None) -> Path:
        """Write the model, its pages and the figures, by default to `refit-card` or `refit-tree`."""
        folder = Path(f"refit-{self.model.kind}" if folder is None else folder)
        check_target(folder / f"{self.model.kind}.json", self.inputs)
        return write_run(folder, self._files(), self.figures, self.inputs)

    def _files(self) -> dict[str, str | bytes]:
        model, kind = self.model, self.model.kind
        absent = ("validation.html", *PAGES["tree" if kind == "card" else "card"])
        site, models = Site(self.settings.lender, linked=True, absent=absent), {kind: model}
        files: dict[str, str | bytes] = {
            "index.html": self._summary(site),
            PAGES[kind][0]: officer_page(site, model),
            **review_pages(site, self.review, models, {}, self.settings),
            f"{kind}.json": model.to_json(),
        }
        if self.analysis:
            files["characteristics.html"] = characteristics_page(site, self.analysis, models, self.settings)
        if isinstance(model, TreeModel):
            files |= {f"tree.{form}": diagram(model, form) for form in ("svg", "dot")}
        return files

    def _summary(self, site: Site) -> str:
        strategy = strategy_section(site, {self.model.kind: self.strategy})
        context: dict[str, Any] = {"refit": self, "strategy": strategy, "pages": PAGES[self.model.kind]}
        return render("refit.html", site, **context, **swap_sections(self.comparison))

    def __repr__(self) -> str:
        return f"<Refit: {self.headline} {self.review.headline}>"

    def _repr_html_(self) -> str:
        return framed(self._summary(Site(self.settings.lender)))
