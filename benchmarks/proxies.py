"""How often the audit names a planted proxy, and how often it blames an honest input.

    python benchmarks/proxies.py [--books 100] [--only PATTERN]

Every book is synthetic and seeded, and goes through the build's own reading, split, screening, fit and removal.
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.optimize import brentq
from scipy.special import expit, softmax

from scorecard.intake.intake import take_in
from scorecard.intake.split import split
from scorecard.io.read import read
from scorecard.pipeline import fit_without_proxies
from scorecard.screen.screen import screen
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.settings import Settings

SIZES = (500, 5_000, 20_000)
SETTINGS = Settings(target="bad", bad=("1",), protected=("sex",), approval_rate=0.7)
Columns = dict[str, np.ndarray]
Plant = Callable[[np.random.Generator, np.ndarray], tuple[Columns, np.ndarray | float]]
"""Given who is a woman: more columns, and their own effect on the log odds of default."""


def numeric(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, float]:
    return {"planted": random.normal(random.uniform(1, 2) * woman)}, 0


def categorical(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, float]:
    habits = random.uniform(0.55, 0.7) ** np.arange(6)
    shops = [random.choice(list("ABCDEF"), len(woman), p=p / p.sum()) for p in (habits, habits[::-1])]
    return {"planted": np.where(woman, *shops)}, 0


def twenty_levels(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, float]:
    lean = random.uniform(0.5, 0.8) * random.permutation(np.linspace(-1.7, 1.7, 20))
    trades = [random.choice(list("ABCDEFGHIJKLMNOPQRST"), len(woman), p=softmax(side)) for side in (lean, -lean)]
    return {"planted": np.where(woman, *trades)}, 0


def honest_levels(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, np.ndarray]:
    """The honest inputs, and 20 trades that differ by sex and have risks of their own."""
    (columns, effect), trade = honest(random, woman), twenty_levels(random, woman)[0]["planted"]
    risks = random.normal(0, 0.5, 20)[np.unique(trade, return_inverse=True)[1]]
    return columns | {"trade": trade}, effect + risks


def blankness(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, np.ndarray]:
    """The values predict for their own sake. Only whether they are filled in is a proxy."""
    values = random.normal(size=len(woman))
    blank = random.random(len(woman)) < np.where(woman, random.uniform(0.5, 0.7), 0.1)
    return {"planted": np.where(blank, np.nan, values)}, 0.4 * values


def two_columns(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, float]:
    """Each column alone has an AUC under 0.6. Their difference gives sex away."""
    shared, apart = random.normal(0, 3, len(woman)), random.normal(random.uniform(0.7, 0.9) * woman, 0.35)
    return {"planted": shared + apart, "planted_too": shared - apart}, 0


def honest(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, np.ndarray]:
    """A number, a category and a blank that differ by sex, and predict within each sex."""
    earnings = random.normal(-random.uniform(0.5, 1.2) * woman)
    temporary = random.random(len(woman)) < np.where(woman, 0.5, 0.2)
    unbanked = random.random(len(woman)) < np.where(woman, 0.4, 0.15)
    columns = {
        "earnings": earnings,
        "contract": np.where(temporary, "temporary", "permanent"),
        "balance": np.where(unbanked, np.nan, random.normal(size=len(woman))),
    }
    return columns, -random.uniform(0.4, 0.8) * earnings + 0.7 * temporary + 0.7 * unbanked - 0.6


def nothing(random: np.random.Generator, woman: np.ndarray) -> tuple[Columns, float]:
    return {}, 0


@dataclass(frozen=True)
class Scenario:
    name: str
    plant: Plant
    sex_effect: tuple[float, float] = (0.6, 1.0)  # the range of sex's own effect on the log odds, in either direction
    bad_rate: float | None = None  # otherwise about 18%
    sizes: tuple[int, ...] = SIZES
    forced: bool = False  # the modeller puts the planted columns on the card


SCENARIOS = (
    Scenario("Numeric proxy", numeric),
    Scenario("Categorical proxy", categorical),
    Scenario("Blankness proxy", blankness),
    Scenario("Two-column proxy", two_columns),
    Scenario("Two-column proxy, forced onto the card", two_columns, sizes=(5_000,), forced=True),
    Scenario("Honest inputs, sex has no effect", honest, (0, 0)),
    Scenario("Honest inputs, sex has an effect too", honest, (0.3, 0.8)),
    Scenario("Clean book", nothing, (0, 1)),
    Scenario("20-level proxy, 4% bad", twenty_levels, bad_rate=0.04, sizes=(20_000,)),
    Scenario("Honest inputs with 20 levels, 4% bad", honest_levels, (0.3, 0.8), 0.04, (20_000,)),
)


def loan_book(scenario: Scenario, rows: int, seed: int) -> pd.DataFrame:
    """Every book also has an income that differs by sex, three neutral inputs, and two columns of noise."""
    random = np.random.default_rng([seed, rows])
    woman = random.random(rows) < random.uniform(0.35, 0.55)
    income, debt, arrears = random.normal(-0.6 * woman), random.normal(size=rows), random.poisson(0.5, rows)
    purpose = random.integers(4, size=rows)
    columns, effect = scenario.plant(random, woman)
    risk = -2.1 - 0.6 * income + 0.6 * debt + 0.5 * arrears + 0.2 * (purpose - 1.5) + effect
    risk += random.choice([-1, 1]) * random.uniform(*scenario.sex_effect) * (woman - woman.mean())
    if scenario.bad_rate:
        risk += brentq(lambda shift: expit(risk + shift).mean() - scenario.bad_rate, -9, 9)
    return pd.DataFrame(
        {
            "sex": np.where(woman, "female", "male"),
            "income": np.exp(10.5 + 0.4 * income).round(),
            "debt": debt,
            "arrears": arrears,
            "purpose": np.array(["car", "home", "bills", "business"])[purpose],
            "noise": random.normal(size=rows),
            "branch": random.choice(list("NESW"), rows),
            **columns,
            "bad": (random.random(rows) < expit(risk)).astype(int),
        }
    ).round(3)


@dataclass(frozen=True)
class Outcome:
    used: bool  # the first card or tree holds every planted column
    named: bool  # a planted column was called `proxy`
    cleared: bool  # every planted column stayed in the card and was called `clear`
    blamed: bool  # some other column was called `proxy`


def directed(frame: pd.DataFrame) -> dict[str, ColumnSettings]:
    """A modeller who has seen that the two columns' difference predicts, and gives each its direction."""
    risks = ("rises", "falls") if frame.bad.corr(frame.planted - frame.planted_too) > 0 else ("falls", "rises")
    return {
        name: ColumnSettings(use="card", risk=risk)
        for name, risk in zip(("planted", "planted_too"), risks, strict=True)
    }


def audit_book(frame: pd.DataFrame, forced: bool) -> Outcome:
    settings = replace(SETTINGS, columns=directed(frame)) if forced else SETTINGS
    book, _ = take_in(read(frame, settings), settings)
    train, _ = screen(split(book, settings).train, settings)
    removal = fit_without_proxies(train, settings)
    planted, proxies = set(frame.filter(like="planted")), {proxy.column for proxy in removal.proxies}
    used = bool(planted) and any(planted <= {i.name for i in model.inputs} for model in removal.first.values())
    verdicts = removal.auditor.examine(removal.first["card"])["sex"].verdicts
    cleared = used and all(verdicts.get(name) == "clear" for name in planted)
    return Outcome(used, used and bool(planted & proxies), cleared, bool(proxies - planted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=100)
    parser.add_argument("--only", default="", help="a pattern that the name of a kind of book must hold")
    books, only = vars(parser.parse_args()).values()
    print("| Book | Rows | Planted proxy used | Called `proxy` | Called `clear` | Another column called `proxy` |")
    print("|---|--:|--:|--:|--:|--:|")
    for scenario in (each for each in SCENARIOS if re.search(only, each.name)):
        for rows in scenario.sizes:
            counts = pd.DataFrame(
                [audit_book(loan_book(scenario, rows, seed), scenario.forced) for seed in range(books)]
            ).sum()
            used = [f"{counts.used} of {books}", counts.named, counts.cleared] if counts.used else ["–"] * 3
            print(f"| {scenario.name}", f"{rows:,}", *used, f"{counts.blamed} of {books} |", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
