"""The strategy chart and table, as a section for the validation page."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from scorecard.policy.strategy import Option, Strategy
from scorecard.report.charts import chart
from scorecard.report.render import Site, render

NAMES = {"card": "Points card", "tree": "Rulebook"}
STEPS = np.arange(0.1, 1.01, 0.1)  # the approval rates that a card's table aims at
FEWEST_APPROVED = 30  # a rate among fewer applicants is mostly noise, and would set a chart's scale
Measure = Callable[[Option], float | None]


def strategy_section(site: Site, strategies: Mapping[str, Strategy]) -> Markup:
    options = [option for strategy in strategies.values() for option in strategy.options]
    measures: list[tuple[str, Measure, bool]] = [("Bad rate among those approved", lambda o: o.bad_rate, True)]
    if any(option.profit is not None for option in options):
        measures.append(("Expected profit per applicant", lambda option: option.profit, False))
    columns = list(
        dict.fromkeys(name for o in options for name, ratio in o.approval_ratios.items() if ratio is not None)
    )
    if columns:
        measures.append(("Lowest approval ratio", _lowest_ratio, False))
    charts = {
        title: chart(partial(_draw, strategies, title, measure, share), f"{title}, against the approval rate", left=0.8)
        for title, measure, share in measures
    }
    tables = {kind: _rows(strategy) for kind, strategy in strategies.items()}
    return Markup(
        render("strategy.html", site, strategies=strategies, charts=charts, tables=tables, columns=columns, names=NAMES)
    )


def _lowest_ratio(option: Option) -> float | None:
    return min((ratio for ratio in option.approval_ratios.values() if ratio is not None), default=None)


def _draw(strategies: Mapping[str, Strategy], title: str, measure: Measure, share: bool, axes: Axes) -> None:
    for kind, strategy in strategies.items():
        shown = [
            o for o in strategy.options if o.approval_rate * strategy.rows >= min(FEWEST_APPROVED, strategy.rows / 10)
        ]
        rates, values = [o.approval_rate for o in shown], np.array([measure(o) for o in shown], float)
        (line,) = axes.plot(rates, values, label=NAMES[kind], marker="." if kind == "tree" else "")
        chosen = np.array([measure(strategy.chosen)], float)
        axes.plot([strategy.chosen.approval_rate], chosen, "o", ms=9, mfc="none", mew=1.6, color=line.get_color())
    axes.set(xlabel="Share of applicants approved", ylabel=title, xlim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if share:
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    axes.legend()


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
