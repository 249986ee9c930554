"""The compliance review's pages: a build's, each alternative's, and a standalone audit's."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from scorecard.audit import findings, proxies
from scorecard.audit.disparity import Group
from scorecard.audit.headline import deciding_findings, input_verdicts
from scorecard.audit.record import Review
from scorecard.audit.standalone import Audited
from scorecard.intake.groups import age_bands
from scorecard.model.model import Model
from scorecard.report import review_charts
from scorecard.report.figures import to_json
from scorecard.report.obstacles import answer, build_obstacles, review_obstacles
from scorecard.report.officer import officer_page
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report
from scorecard.resources import bundled
from scorecard.screen.screen import Screening
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import SIZEABLE
from scorecard.stats.four_fifths import SCREEN
from scorecard.validate.validation import Validation
from scorecard.words.findings import group_name
from scorecard.words.obstacle import Obstacle


def review_pages(
    site: Site,
    review: Review,
    models: Mapping[str, Model],
    alternatives: Mapping[str, Model],
    settings: Settings,
    validation: Validation | None = None,
    screening: Screening | None = None,
) -> dict[str, str]:
    """`review.html`, and beside each alternative's model file its printable page and its own review.

    A build gives its `validation` and `screening`, which can raise obstacles of their own.
    """

    def page(site: Site, review: Review, models: Mapping[str, Model], **context: Any) -> str:
        obstacles = (
            build_obstacles(models, review, validation, screening)
            if validation and screening
            else review_obstacles(review)
        )
        return _page(
            site, review, {kind: model.version for kind, model in models.items()}, settings, obstacles, context
        )

    pages = {"review.html": page(site, review, models, offered={file: m.version for file, m in alternatives.items()})}
    alone = replace(site, linked=False)
    for offer in review.history.alternatives:
        model, stem = alternatives[offer.file], offer.file.removesuffix(".json")
        pages[f"{stem}.html"] = officer_page(alone, model, alternative=True)
        pages[f"{stem}-review.html"] = page(alone, offer.review, {offer.kind: model}, alternative=Path(stem).name)
    return pages


@dataclass(frozen=True, repr=False)
class AuditReport(Report):
    stem = "audit"
    content: Audited

    @property
    def verdicts(self) -> tuple[str, ...]:
        return self.content.review.verdicts

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return review_obstacles(self.content.review)

    @property
    def figures(self) -> dict[str, Any]:
        """The content of `audit.json`."""
        held = {name: value for name, value in vars(self.content.review).items() if value and name != "history"}
        always: dict[str, Any] = {"version": self.content.version, "obstacles": self.obstacles, "proxies": []}
        return msgspec.json.decode(to_json(always | held))

    def page(self) -> str:
        review, settings = self.content.review, self.content.settings
        versions = dict.fromkeys(review.models, self.content.version)
        return _page(Site(settings.lender), review, versions, settings, self.obstacles, {})


def findings_context(review: Review, obstacles: Sequence[Obstacle]) -> dict[str, Any]:
    """What the first page and the review both print, so that the two cannot disagree."""
    return {
        "review": review,
        "obstacles": obstacles,
        "answer": answer(obstacles, review.models),
        "verdicts": input_verdicts(review.audit),
        "inputs": {protected: deciding_findings(audits.values()) for protected, audits in review.audit.items()},
        "screen": SCREEN,
        "names": review_charts.NAMES,
    }


def _source(review: Review, finding: findings.ProxyFinding) -> str:
    """The model that a finding is about. An input's figures differ from one model to the next."""
    audits = review.audit[finding.sides.protected]
    kind = next(kind for kind, audit in audits.items() if finding in audit.examination.findings)
    return review_charts.NAMES[kind].lower()


def _in_order(groups: Sequence[Group]) -> list[Group]:
    """Age bands from the youngest. Other groups stay as they are, the largest first."""
    places = {band: place for place, band in enumerate(age_bands(np.arange(1.0, 100)).categories)}
    return sorted(groups, key=lambda group: places.get(group.name, len(places)))


def _page(
    site: Site,
    review: Review,
    versions: Mapping[str, str | None],
    settings: Settings,
    obstacles: Sequence[Obstacle],
    context: dict[str, Any],
) -> str:
    rules = tomllib.loads((bundled("templates") / "review" / "rules.toml").read_text("utf-8"))
    return render(
        "review.html",
        site,
        "en",
        versions=versions,
        settings=settings,
        rules=rules[settings.jurisdiction] | {"as_of": rules["as_of"]},
        charts=review_charts,
        who=group_name,
        source=partial(_source, review),
        in_order=_in_order,
        floors={"test": SIZEABLE, "clearing": findings.FEWEST_TO_CLEAR, "pair_gain": proxies.PAIR_GAIN},
        **findings_context(review, obstacles),
        **{"alternative": None} | context,
    )
