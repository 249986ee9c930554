"""The validation page."""

from collections.abc import Mapping

from scorecard.model.model import Model
from scorecard.policy.strategy import Strategy
from scorecard.report.render import Site, render
from scorecard.report.strategy import strategy_section
from scorecard.table.record import Intake
from scorecard.table.screen import Screening
from scorecard.validate.validation import Validation


def validation_page(
    site: Site,
    validation: Validation,
    intake: Intake,
    screening: Screening,
    models: Mapping[str, Model],
    strategies: Mapping[str, Strategy],
) -> str:
    return render("validation.html", site, v=validation, strategy=strategy_section(site, strategies))
