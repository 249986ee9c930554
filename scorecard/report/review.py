"""The compliance review's pages: a build's, each alternative's, and a standalone audit's."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import msgspec

from scorecard.audit import findings, proxies
from scorecard.audit.record import ModelAudit, Review
from scorecard.audit.standalone import Audited
from scorecard.model.model import Model
from scorecard.report import review_charts
from scorecard.report.figures import to_json
from scorecard.report.officer import officer_page
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report
from scorecard.resources import bundled
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import SIZEABLE
from scorecard.words.findings import group_name


def review_pages(
    site: Site, review: Review, models: Mapping[str, Model], alternatives: Mapping[str, Model], settings: Settings
) -> dict[str, str]:
    """`review.html`, and beside each alternative's model file its printable page and its own review."""
    pages = {"review.html": _page(site, review, {kind: model.version for kind, model in models.items()}, settings)}
    alone = replace(site, linked=False)
    for alternative in review.history.alternatives:
        model, stem = alternatives[alternative.file], alternative.file.removesuffix(".json")
        pages[f"{stem}.html"] = officer_page(alone, model)
        versions, name = {model.kind: model.version}, PurePosixPath(stem).name
        pages[f"{stem}-review.html"] = _page(alone, alternative.review, versions, settings, alternative=name)
    return pages


@dataclass(frozen=True, repr=False)
class AuditReport(Report):
    stem = "audit"
    found: Audited

    @property
    def verdicts(self) -> tuple[str, ...]:
        return self.found.review.verdicts

    @property
    def figures(self) -> dict[str, Any]:
        """The content of `audit.json`."""
        held = {name: value for name, value in vars(self.found.review).items() if value and name != "history"}
        return msgspec.json.decode(to_json({"version": self.found.version, "proxies": []} | held))

    def page(self) -> str:
        review, settings = self.found.review, self.found.settings
        return _page(Site(settings.lender), review, dict.fromkeys(review.models, self.found.version), settings)


def _page(
    site: Site, review: Review, versions: Mapping[str, str | None], settings: Settings, alternative: str | None = None
) -> str:
    rules = tomllib.loads((bundled("templates") / "review" / "rules.toml").read_text("utf-8"))
    return render(
        "review.html",
        site,
        review=review,
        versions=versions,
        settings=settings,
        alternative=alternative,
        rules=rules[settings.jurisdiction] | {"as_of": rules["as_of"]},
        screen=review_charts.SCREEN,
        names=review_charts.NAMES,
        charts=review_charts,
        who=group_name,
        inputs={protected: _inputs(audits.values()) for protected, audits in review.audit.items()},
        floors={"test": SIZEABLE, "clearing": findings.FEWEST_TO_CLEAR, "pair_gain": proxies.PAIR_GAIN},
    )


def _inputs(audits: Collection[ModelAudit]) -> dict[str, findings.ProxyFinding | None]:
    found = [finding for audit in audits for finding in audit.examination.findings]
    return findings.deciding((name for audit in audits for name in audit.features), found)
