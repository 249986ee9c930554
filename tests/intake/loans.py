"""Small made-up books, and short ways through the table stages."""

import numpy as np
import pandas as pd

from scorecard.intake.intake import take_in, type_columns
from scorecard.io.read import read
from scorecard.screen.implied import examine
from scorecard.screen.screen import screen
from scorecard.settings.load import load_settings


def loans(rows=400, seed=0, **more):
    """About a quarter are bad, more often on a low income."""
    rng = np.random.default_rng(seed)
    income = rng.lognormal(10.3, 0.4, rows).round(2)
    bad = rng.random(rows) < 1 / (1 + np.exp(1.2 + 2 * (np.log(income) - 10.3)))
    columns = {"income": income, "ratio": rng.random(rows).round(4), "home": rng.choice(["own", "rent", "None"], rows)}
    return pd.DataFrame({**columns, "status": np.where(bad, "bad", "good"), **more})


def settings(**options):
    return load_settings(**{"target": "status", "bad": None if "order" in options else "bad"} | options)


def settled(source, **options):
    """The settings as a build amends them from what the file shows."""
    given = settings(**options)
    return examine(type_columns(read(source, given), given), given).amend(given)


def taken(source, **options):
    return take_in(read(source, settings(**options)), settings(**options))


def screened(source, **options):
    return screen(taken(source, **options)[0], settings(**options))
