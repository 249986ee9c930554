"""`characteristics.html`. Its charts are inline SVG in the template, which costs next to nothing to draw."""

from collections.abc import Mapping

from scorecard.analysis.analysis import ALIKE, Analysis
from scorecard.model.model import Model
from scorecard.report.render import Site, render
from scorecard.settings.settings import Settings


def characteristics_page(site: Site, analysis: Analysis, models: Mapping[str, Model], settings: Settings) -> str:
    in_tree = [input.name for input in models["tree"].scorer.inputs] if "tree" in models else []
    context = {"card": models["card"], "in_tree": in_tree, "settings": settings, "alike": ALIKE}
    return render("characteristics.html", site, "en", analysis=analysis, **context)
