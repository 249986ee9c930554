"""`index.html`: whether the models can be used, which is the better, and what the audit found."""

import json
from collections.abc import Collection, Sequence

from scorecard.audit.headline import kept_out
from scorecard.audit.record import Review
from scorecard.intake.record import Intake
from scorecard.model.model import Model
from scorecard.report.render import Site, render
from scorecard.report.review import findings_context
from scorecard.settings.settings import Settings
from scorecard.validate.validation import Validation
from scorecard.validate.verdict import dissent
from scorecard.words.findings import paragraph
from scorecard.words.obstacle import Obstacle


def inputs_line(models: Collection[Model], intake: Intake, excluded: Collection[str]) -> str:
    """The line of a settings file that confirms these models' inputs. Empty if they are all confirmed.

    The models' own inputs come first. The columns that were offered and not chosen follow, because a search among
    fewer columns can end in other models, and the lender should get the ones that they have read.
    """
    if not any(model.unconfirmed for model in models):
        return ""
    used = [input.name for model in models for input in model.scorer.inputs]
    offered = [column.name for column in intake.columns if column.role == "candidate" and column.name not in excluded]
    return f"inputs = {json.dumps(list(dict.fromkeys(used + offered)), ensure_ascii=False)}"


def summary_page(
    site: Site,
    models: dict[str, Model],
    intake: Intake,
    validation: Validation,
    review: Review,
    *,
    notices: tuple[str, ...],
    excluded: dict[str, str],
    settings: Settings,
    obstacles: Sequence[Obstacle],
) -> str:
    return render(
        "index.html",
        site,
        models=models,
        intake=intake,
        validation=validation,
        notices=notices,
        excluded=excluded,
        settings=settings,
        inputs_line=inputs_line(models.values(), intake, excluded),
        kept_out=paragraph(kept_out(review.history.guarded, review.history.evidence)),
        dissent=dissent(validation.recommended, validation.models["tree"].holdout),
        **findings_context(review, obstacles),
    )
