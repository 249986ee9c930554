"""The compliance review's pages."""

from scorecard.audit.review import Review
from scorecard.model.model import Model
from scorecard.report.render import Site, render
from scorecard.settings.settings import Settings


def review_pages(site: Site, review: Review, models: dict[str, Model], settings: Settings) -> dict[str, str]:
    return {"review.html": render("review.html", site, review=review)}
