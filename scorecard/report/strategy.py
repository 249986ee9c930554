"""The strategy chart and table, as a section for the validation page."""

from collections.abc import Callable, Mapping

import numpy as np
from markupsafe import Markup

from scorecard.policy.strategy import Option, Strategy
from scorecard.report.plot import LOOKS, Axis, Series, plot
from scorecard.report.render import Site, render

NAMES = {"card": "Points card", "tree": "Rulebook"}
STEPS = np.arange(0.1, 1.01, 0.1)  # the approval rates that a card's table aims at
FEWEST_APPROVED = 30  # a rate among fewer applicants is mostly noise, and would set a chart's scale
Measure = Callable[[Option], float | None]


def strategy_section(site: Site, strategies: Mapping[str, Strategy]) -> Markup:
    options = [option for strategy in strategies.values() for option in strategy.options]
    estimated = any(strategy.estimated for strategy in strategies.values())
    bad_rate = f"{'Expected bad' if estimated else 'Bad'} rate of those approved"
    measures: dict[Axis, Measure] = {Axis(bad_rate, 0, percent=True): lambda option: option.bad_rate}
    if any(option.profit is not None for option in options):
        measures[Axis("Expected profit per applicant")] = lambda option: option.profit
    columns = list(
        dict.fromkeys(name for o in options for name, ratio in o.approval_ratios.items() if ratio is not None)
    )
    if columns:
        measures[Axis("Lowest approval ratio")] = _lowest_ratio
    charts = {axis.title: _chart(strategies, axis, measure) for axis, measure in measures.items()}
    tables = {kind: _rows(strategy) for kind, strategy in strategies.items()}
    context = {"strategies": strategies, "charts": charts, "tables": tables, "columns": columns, "names": NAMES}
    return Markup(render("strategy.html", site, "en", estimated=estimated, **context))


def _lowest_ratio(option: Option) -> float | None:
    return min((ratio for ratio in option.approval_ratios.values() if ratio is not None), default=None)


def _chart(strategies: Mapping[str, Strategy], axis: Axis, measure: Measure) -> Markup:
    series = []
    for kind, strategy in strategies.items():
        fewest, look = min(FEWEST_APPROVED, strategy.rows / 10), LOOKS[kind == "tree"]
        shown = [option for option in strategy.options if option.approval_rate * strategy.rows >= fewest]
        rates, values = [option.approval_rate for option in shown], list(map(measure, shown))
        series.append(Series(rates, values, NAMES[kind], look, "marked" if kind == "tree" else "line"))
        series.append(Series([strategy.chosen.approval_rate], [measure(strategy.chosen)], look=look, shape="ring"))
    return plot(f"{axis.title}, against the approval rate", Axis("Share approved", 0, 1, percent=True), axis, series)


def _rows(strategy: Strategy) -> list[Option]:
    """Every cut-off of a tree; for a card one for each tenth of applicants and the most profitable. Then the chosen."""
    options = strategy.options
    if strategy.chosen.score is not None:
        rates = np.array([option.approval_rate for option in options])
        picked = {int(np.abs(rates - step).argmin()) for step in STEPS}
        picked |= {int(np.argmax([option.profit or 0.0 for option in options]))} if strategy.costs else set()
        options = tuple(options[position] for position in sorted(picked))
    chosen = strategy.chosen
    rows = [option for option in options if abs(option.approval_rate - chosen.approval_rate) > 1e-9]
    return sorted([*rows, chosen], key=lambda option: option.approval_rate)
