"""Counting the characteristics that a credit committee would query. It shares no code with the learner.

A card is seen only as the points that each training row gets from each characteristic, and the line that gives them.
"""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

CLEARLY = 2.5  # standard errors
ALIKE, ALIKE_IN_A_SERIES = 0.8, 0.4  # rank correlations; the names of a series differ only in their digits


@dataclass(frozen=True)
class Scored:
    """One characteristic, row by row. More points are safer."""

    lines: np.ndarray
    points: np.ndarray


def senseless(card: dict[str, Scored], features: pd.DataFrame, bad: np.ndarray, special: list[float]) -> set[str]:
    """Those that contradict their bad rates, turn twice, turn where their bad rates do not, or oppose a like column."""
    amounts = features[list(card)].select_dtypes("number")
    amounts = amounts.mask(amounts.isin(special))
    queried, ways = set(), {}
    for name, scored in card.items():
        rows = pd.DataFrame({"line": scored.lines, "points": scored.points.round(9), "bad": bad})
        rows["amount"] = amounts[name].to_numpy() if name in amounts else np.nan
        table = rows.groupby("line").agg(
            points=("points", "first"), rate=("bad", "mean"), rows=("bad", "size"), amount=("amount", "median")
        )
        points = table["points"].to_numpy()
        along = table.dropna().sort_values("amount")
        steps = np.sign(np.diff(along["points"]))
        ways[name] = [way for at, way in enumerate(steps[steps != 0]) if not at or way != steps[steps != 0][at - 1]]
        contradicts = (_safer(table) & (points[:, None] < points)).any()
        if contradicts or len(ways[name]) > 2 or (len(ways[name]) == 2 and not _plain_turn(along, ways[name][0])):
            queried.add(name)
    correlations = amounts.rank().corr()
    for first, second in combinations(amounts, 2):
        correlation = correlations.loc[first, second]
        mirrored = ways[second] if correlation > 0 else [-way for way in reversed(ways[second])]
        least = ALIKE_IN_A_SERIES if re.sub(r"\d", "", first) == re.sub(r"\d", "", second) else ALIKE
        if abs(correlation) >= least and ways[first] and mirrored and ways[first] != mirrored:
            queried.add(min(first, second, key=lambda name: np.ptp(card[name].points)))
    return queried


def _safer(table: pd.DataFrame) -> np.ndarray:
    """Lines by lines: whether the first has the clearly lower bad rate."""
    rate, rows = table["rate"].to_numpy(), table["rows"].to_numpy()
    variance = rate * (1 - rate) / rows
    return rate - rate[:, None] > CLEARLY * np.sqrt(variance + variance[:, None])


def _plain_turn(along: pd.DataFrame, first_way: float) -> bool:
    beats, heights = _safer(along) if first_way > 0 else _safer(along).T, along["points"].to_numpy() * first_way
    return any(beats[at, :at].any() and beats[at, at + 1 :].any() for at in np.flatnonzero(heights == heights.max()))
