"""The validation page's charts. The card is solid blue and the tree dashed orange throughout."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scorecard.report.charts import chart
from scorecard.report.palette import BLUE, FAINT, GREEN, INK, MUTED, ORANGE, RED
from scorecard.validate.curves import Distribution
from scorecard.validate.estimator import Losses
from scorecard.validate.figures import ClassFigures
from scorecard.validate.stability import Size
from scorecard.validate.validation import Validation

STYLES: list[dict[str, Any]] = [
    {"color": BLUE, "linestyle": "-", "marker": "o"},
    {"color": ORANGE, "linestyle": "--", "marker": "s"},
    {"color": GREEN, "linestyle": ":", "marker": "^"},
]
UNITS = {"card": "Lines on the card", "tree": "Rules in the rulebook"}


def strongest(validation: Validation) -> str | None:
    """The baseline that the charts show beside the card and the tree."""
    baselines = [name for name in validation.models if name not in UNITS]
    return max(baselines, key=lambda name: validation.models[name].cv.auc, default=None)


def validation_charts(validation: Validation, bad_levels: int) -> dict[str, Markup]:
    best = strongest(validation)
    shown = dict(zip([*UNITS, *filter(None, [best])], STYLES, strict=False))
    levels = validation.models["card"].holdout.classes
    wide_ticks = partial(chart, left=0.72)
    height = 1.2 + 0.36 * (len(validation.models) - 1)
    charts = {
        "leads": chart(partial(_leads, validation), "Each model's lead in AUC over the card", (5.4, height), 1.5),
        "roc": wide_ticks(partial(_roc, validation, shown), "ROC curves on the holdout"),
        "precision": wide_ticks(partial(_precision, validation, shown), "Precision against recall on the holdout"),
        "calibration": wide_ticks(partial(_calibration, validation, shown), "Real against predicted bad rate"),
    }
    for (kind, unit), style in zip(UNITS.items(), STYLES, strict=False):
        charts[f"{kind} sizes"] = wide_ticks(
            partial(_sizes, validation, kind, best, style), f"AUC against {unit.lower()}"
        )
        draw = partial(_distribution, validation.distributions[kind], kind, levels, bad_levels)
        charts[f"{kind} results"] = wide_ticks(draw, f"How each outcome is spread over the {kind}'s results")
    for name, model in validation.models.items():
        if model.losses:
            charts[f"{name} losses"] = wide_ticks(partial(_losses, model.losses), f"{model.label}: loss in each round")
    return charts


def _legend(axes: Axes, place: str, lines: Sequence[Any] | None = None) -> None:
    # Labels are passed outright, since matplotlib would skip a user's that starts with an underscore.
    lines = lines or [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    axes.legend(lines, [str(line.get_label())[:28] for line in lines], loc=place)  # type: ignore[call-overload]


def _percents(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=PercentFormatter(1), major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]))


def _leads(validation: Validation, axes: Axes) -> None:
    models = [model for name, model in validation.models.items() if name != "card"]
    models.sort(key=lambda model: model.cv.auc)
    axes.axvline(0, color=INK, linewidth=1)
    for label, part, shift, color, fill in ("Folds", "cv", 0.14, BLUE, BLUE), ("Holdout", "holdout", -0.14, MUTED, "w"):
        leads, places = [getattr(model, part).lead for model in models], np.arange(len(models)) + shift
        axes.hlines(places, *np.array([lead.interval for lead in leads]).T, color=color, linewidth=1.4)
        axes.plot([lead.auc for lead in leads], places, "o", color=color, mfc=fill, ms=5, ls="", label=label)
    axes.set_yticks(range(len(models)), [model.label[:22] for model in models], color=INK)
    axes.set(xlabel="Lead in AUC over the card", ylim=(-0.6, len(models) + 0.3))
    axes.grid(axis="y", visible=False)
    axes.legend(loc="upper left", ncols=2, borderaxespad=0, frameon=True, edgecolor="none", framealpha=1)


def _sizes(validation: Validation, kind: str, best: str | None, style: dict[str, Any], axes: Axes) -> None:
    sizes: Sequence[Size] = validation.sizes[kind]
    label = validation.models[kind].label
    axes.plot([one.size for one in sizes], [one.auc for one in sizes], **style, ms=4, label=label)
    if best:
        axes.axhline(validation.models[best].cv.auc, **STYLES[2], ms=0, label=validation.models[best].label)
    axes.set(xlabel=UNITS[kind], ylabel="Cross-validated AUC", xlim=(0, sizes[-1].size * 1.05 + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(9, integer=True, steps=[1, 2, 5, 10]))
    _legend(axes, "best")


def _roc(validation: Validation, shown: dict[str, dict[str, Any]], axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="-")
    for name, style in shown.items():
        curves = validation.curves[name]
        axes.plot(curves.goods_caught, curves.bads_caught, **style, ms=0, label=validation.models[name].label)
    axes.set(xlabel="Good loans called bad", ylabel="Bad loans caught", xlim=(-0.01, 1), ylim=(0, 1.01))
    _percents(axes)
    _legend(axes, "lower right")


def _precision(validation: Validation, shown: dict[str, dict[str, Any]], axes: Axes) -> None:
    axes.plot([0, 1], [validation.models["card"].holdout.bad_rate] * 2, color=FAINT, linestyle="-")
    for name, style in shown.items():
        curves, marks = validation.curves[name], 3 * (name == "tree")
        axes.plot(curves.bads_caught, curves.precision, **style, ms=marks, label=validation.models[name].label)
    axes.set(xlabel="Recall: bad loans caught", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
    _percents(axes)
    _legend(axes, "best")


def _calibration(validation: Validation, shown: dict[str, dict[str, Any]], axes: Axes) -> None:
    top = 0.02
    for name, style in shown.items():
        bands = validation.curves[name].calibration
        stated, ends = [band.expected for band in bands], np.array([(band.bad.low, band.bad.high) for band in bands])
        axes.plot(stated, [band.bad.value for band in bands], **style, ms=4, label=validation.models[name].label)
        if name == "card":
            axes.vlines(stated, *ends.T, color=BLUE, linewidth=0.8)
        top = max(top, *stated, ends.max())
    axes.plot([0, top], [0, top], color=MUTED, linestyle="-", linewidth=0.8, zorder=1)
    axes.set(xlabel="Predicted bad rate", ylabel="Real bad rate")
    _percents(axes)
    _legend(axes, "upper left")


def _distribution(found: Distribution, kind: str, levels: Sequence[ClassFigures], bad_levels: int, axes: Axes) -> None:
    """The four commonest outcomes."""
    present = [level for level, shares in enumerate(found.shares) if any(shares)]
    picked = sorted(sorted(present, key=lambda level: -levels[level].rows)[:4])
    edges, drawn = np.array(found.edges) - 0.5 * (kind == "tree"), []
    goods = iter([(BLUE, "-"), (GREEN, "--"), (MUTED, ":"), (INK, "-.")])
    bads = iter(["////", "\\\\\\\\", "....", "xxxx"])
    for level in picked:
        color, line = (RED, "-") if level < bad_levels else next(goods)
        look = {"hatch": next(bads), "linewidth": 0.8} if level < bad_levels else {"linewidth": 1.8}
        drawn.append(
            axes.stairs(found.shares[level], edges, color=color, linestyle=line, label=levels[level].name, **look)
        )
    axes.set(xlabel="Score" if kind == "card" else "Rule", ylabel="Share of the loans with that outcome")
    axes.set_ylim(0, min(np.max(found.shares) * 1.3, 1.05))
    axes.xaxis.set_major_locator(
        MaxNLocator(7 if kind == "card" else 13, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _legend(axes, "best", drawn)


def _losses(losses: Losses, axes: Axes) -> None:
    rounds = np.arange(1, len(losses.training) + 1)
    axes.plot(rounds, losses.training, label="Training rows")
    axes.plot(rounds, losses.validation, label="Validation rows")
    axes.axvline(losses.kept, color=INK, linestyle=":", linewidth=1.2, label=f"Round {losses.kept}, kept")
    axes.set(xlabel="Round of training", ylabel="Log loss")
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    _legend(axes, "best")
