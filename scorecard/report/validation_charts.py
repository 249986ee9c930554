"""The validation page's charts. The card is solid blue and the rulebook dashed orange throughout."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from scorecard.report.palette import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED
from scorecard.report.plot import GUIDE, LOOKS, Axis, Look, Series, plot, strokes
from scorecard.validate.curves import Distribution
from scorecard.validate.estimator import Losses
from scorecard.validate.figures import ClassFigures
from scorecard.validate.validation import Validation

UNITS = {"card": "Lines on the card", "tree": "Rules in the rulebook"}
BASELINES_A_CHART = 4
Looks = Mapping[str, Look]


def strongest(validation: Validation) -> str | None:
    """The baseline that the first charts show beside the card and the rulebook."""
    baselines = [name for name in validation.models if name not in UNITS]
    return max(baselines, key=lambda name: validation.models[name].cv.auc, default=None)


def validation_charts(validation: Validation, bad_levels: int) -> dict[str, Markup]:
    best, levels = strongest(validation), validation.models["card"].holdout.classes
    charts = {"leads": _leads(validation)}
    for kind, look in zip(UNITS, LOOKS, strict=False):
        charts[f"{kind} sizes"] = _sizes(validation, kind, best, look)
        charts[f"{kind} results"] = _distribution(validation.distributions[kind], kind, levels, bad_levels)
    return charts | {f"{name} losses": _losses(m.label, m.losses) for name, m in validation.models.items() if m.losses}


def curve_charts(validation: Validation) -> list[dict[str, Markup]]:
    """First the printed models with the best baseline. Then the card with the other baselines, a few at a time."""
    best = strongest(validation)
    others = [name for name in validation.models if name not in (*UNITS, best)]
    sets = [dict(zip([*UNITS, *filter(None, [best])], LOOKS, strict=False))]
    for start in range(0, len(others), BASELINES_A_CHART):
        sets.append({"card": LOOKS[0]} | dict(zip(others[start:], LOOKS[-BASELINES_A_CHART:], strict=False)))
    drawings = {"roc": _roc, "precision": _precision, "calibration": _calibration}
    return [{name: draw(validation, looks) for name, draw in drawings.items()} for looks in sets]


def _share(title: str) -> Axis:
    return Axis(title, 0, 1, percent=True)


def _leads(validation: Validation) -> Markup:
    models = sorted((m for name, m in validation.models.items() if name != "card"), key=lambda model: -model.cv.auc)
    series = [Series([0, 0], [-1, len(models)], look=Look(INK, width=1))]
    for name, leads, shift, look in (
        ("Cross-validation", [model.cv.lead for model in models], -0.15, LOOKS[0]),
        ("Holdout", [model.holdout.lead for model in models], 0.15, Look(MUTED, mark=LOOKS[1].mark)),
    ):
        places = [place + shift for place in range(len(models))]
        series.append(Series(*strokes([lead.interval for lead in leads], places), look=look))
        series.append(Series([lead.auc for lead in leads], places, name, look, "dots"))
    axes = Axis("Lead in AUC over the card"), Axis(names=[model.label for model in models])
    return plot("Each model's lead in AUC over the card", *axes, series, height=60 + 30 * len(models))


def _sizes(validation: Validation, kind: str, best: str | None, look: Look) -> Markup:
    sizes, aucs = [one.size for one in validation.sizes[kind]], [one.auc for one in validation.sizes[kind]]
    series = [Series(sizes, aucs, validation.models[kind].label, look, "marked")]
    if best:
        rival = validation.models[best]
        series.append(Series([0, sizes[-1]], [rival.cv.auc] * 2, rival.label, LOOKS[2]))
    axes = Axis(UNITS[kind], 0, whole=True), Axis("Cross-validated AUC")
    return plot(f"AUC against {UNITS[kind].lower()}", *axes, series)


def _roc(validation: Validation, looks: Looks) -> Markup:
    series = [Series([0, 1], [0, 1], look=GUIDE)]
    for name, look in looks.items():
        curves = validation.curves[name]
        series.append(Series(curves.goods_caught, curves.bads_caught, validation.models[name].label, look))
    return plot("ROC curves on the holdout", _share("Good loans called bad"), _share("Bad loans caught"), series)


def _precision(validation: Validation, looks: Looks) -> Markup:
    series = [Series([0, 1], [validation.models["card"].holdout.bad_rate] * 2, look=GUIDE)]
    for name, look in looks.items():
        curves, label = validation.curves[name], validation.models[name].label
        series.append(Series(curves.bads_caught, curves.precision, label, look, "marked" if name == "tree" else "line"))
    axes = _share("Bad loans caught"), Axis("Precision", 0, percent=True)
    return plot("Precision against recall on the holdout", *axes, series)


def _calibration(validation: Validation, looks: Looks) -> Markup:
    series, top = [], 0.02
    for name, look in looks.items():
        bands = validation.curves[name].calibration
        stated, ends = [band.expected for band in bands], [(band.bad.low, band.bad.high) for band in bands]
        series.append(Series(stated, [band.bad.value for band in bands], validation.models[name].label, look, "marked"))
        if name == "card":
            along, across = strokes(ends, stated)
            series.append(Series(across, along, look=Look(BLUE, width=0.8)))
        top = max(top, *stated, *(high for _, high in ends))
    axes = Axis("Predicted bad rate", 0, percent=True), Axis("Real bad rate", 0, percent=True)
    return plot("Real against predicted bad rate", *axes, [Series([0, top], [0, top], look=GUIDE), *series])


def _distribution(spread: Distribution, kind: str, levels: Sequence[ClassFigures], bad_levels: int) -> Markup:
    """The four commonest outcomes. Those that count as bad are shaded."""
    present = [level for level, shares in enumerate(spread.shares) if any(shares)]
    edges = [edge - 0.5 * (kind == "tree") for edge in spread.edges for _ in range(2)]
    goods = iter([Look(BLUE), Look(GREEN, "7 4"), Look(MUTED, "2 3"), Look(INK, "9 3 2 3")])
    bads = iter([Look(RED, "4 2"), Look(ORANGE, "2 3"), Look(PURPLE, "9 3 2 3"), Look(MUTED, "7 4")])
    series = []
    for level in sorted(sorted(present, key=lambda level: -levels[level].rows)[:4]):
        steps = [0, *(share for share in spread.shares[level] for _ in range(2)), 0]
        look = next(bads if level < bad_levels else goods)
        series += [Series(edges, steps, look=look, shape="area")] * (level < bad_levels)
        series.append(Series(edges, steps, levels[level].name, look))
    across = Axis("Score" if kind == "card" else "Rule", edges[0], edges[-1], whole=True)
    up = Axis("Share of the loans with that outcome", 0, percent=True)
    return plot(f"How each outcome is spread over the {across.title.lower()}s", across, up, series)


def _losses(label: str, losses: Losses) -> Markup:
    rounds, every = range(1, len(losses.training) + 1), (*losses.training, *losses.validation)
    series = [
        Series(rounds, losses.training, "Training rows"),
        Series(rounds, losses.validation, "Validation rows", LOOKS[1]),
        Series([losses.kept] * 2, [min(every), max(every)], f"Round {losses.kept}, kept", GUIDE),
    ]
    return plot(f"{label}: loss in each round", Axis("Round of training", whole=True), Axis("Log loss"), series)
