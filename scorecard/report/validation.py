"""The validation page."""

from collections.abc import Mapping

from scorecard.intake.record import Intake
from scorecard.model.model import Model
from scorecard.policy.strategy import Strategy
from scorecard.report.render import Site, render
from scorecard.report.strategy import strategy_section
from scorecard.report.validation_charts import curve_charts, strongest, validation_charts
from scorecard.screen.screen import Screening
from scorecard.validate.balance import SET_ASIDE
from scorecard.validate.baselines import REFERENCE_ROWS
from scorecard.validate.figures import mean
from scorecard.validate.stability import SAME_RULE
from scorecard.validate.validation import Validation
from scorecard.validate.verdict import dissent, scarce_outcome

FEWEST_FOR_CURVES = 5
TELLING_GAIN = 0.02
"""In accuracy, over always naming the commonest outcome. With less, the tables of accuracy are folded."""


def validation_page(
    site: Site,
    validation: Validation,
    intake: Intake,
    screening: Screening,
    models: Mapping[str, Model],
    strategies: Mapping[str, Strategy],
) -> str:
    outcome, card, tree = models["card"].outcome, validation.models["card"].holdout, validation.models["tree"].holdout
    return render(
        "validation.html",
        site,
        v=validation,
        intake=intake,
        screening=screening,
        outcome=outcome,
        edits={kind: model.policy.edits for kind, model in models.items() if model.policy.edits},
        versions={kind: model.version for kind, model in models.items()},
        best=strongest(validation),
        charts=validation_charts(validation, outcome.bad_levels),
        curves=curve_charts(validation),
        dissent=dissent(validation.recommended, tree),
        scarce=scarce_outcome(card),
        no_curves=scarce_outcome(card, FEWEST_FOR_CURVES),
        accuracy_tells=max(card.accuracy, tree.accuracy) >= card.majority_accuracy + TELLING_GAIN,
        training_aucs={
            name: mean([fold.training.auc for fold in model.folds if fold.training])
            for name, model in validation.models.items()
        },
        strategy=strategy_section(site, strategies),
        limits={
            "fewest": validation.method.smallest_cell,
            "same_rule": SAME_RULE,
            "set_aside": SET_ASIDE,
            "manhattan": REFERENCE_ROWS[1],
        },
    )
