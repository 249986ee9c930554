"""Books whose truth is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from scorecard.settings.load import load_settings
from tests.support.books import make_book

SCHOOLING = ["none", "school", "college", "doctorate"]


def applicants(rows, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "income": random.lognormal(10.5, 0.5, rows).round(2),
            "arrears": random.poisson(0.6, rows).astype(float),
            "age": random.integers(18, 85, rows).astype(float),
            "purpose": random.choice(["car", "home", "travel", "study", "repairs"], rows),
            "schooling": random.choice(SCHOOLING, rows),
            "noise": random.normal(size=rows),
        }
    )


def merit(frame):
    """The true log odds of a good outcome."""
    risky = frame["purpose"].isin(["travel", "study"])
    return (1 + 1.5 * np.log(frame["income"] / 36_000) - 0.8 * frame["arrears"] - risky).to_numpy()


def outcomes(log_odds, seed=0):
    return (np.random.default_rng(seed + 1000).random(len(log_odds)) < expit(np.asarray(log_odds))).astype(int)


def loans(rows=3000, seed=0, truth=merit, **rest):
    frame = applicants(rows, seed)
    return make_book(frame, outcomes(truth(frame), seed), **rest)


def controls(**columns):
    return load_settings(columns=columns)


def lines(card, column):
    return next(part.lines for part in card.characteristics if part.column == column)


def printed(card):
    """The base, and the points of each line in any order."""
    return card.base, {line.when: line.points for part in card.characteristics for line in part.lines}


def sweep(scorer, frame, column, values):
    """Values by rows: each applicant's chance of each grade or worse, with this column set to each value in turn."""
    shares = [scorer.shares(scorer.results(frame.assign(**{column: value}))) for value in values]
    return np.cumsum(shares, axis=2)


def awkward(seed):
    """A random small book and settings, with every kind of value and control."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([12, 60, 300, 1500]))
    frame = applicants(rows, seed)
    latent = merit(frame) + random.normal(0, 0.04) * (frame["age"] - 50) + random.logistic(size=rows)
    latent += random.normal(0, 0.002) * (frame["age"] - 50) ** 2 + random.normal() * (frame["schooling"] == "school")
    order = [None, None, list("CBA"), list("FEDCBA")][seed % 4]
    edges = np.quantile(latent, np.sort(random.uniform(0.1, 0.9, len(order or "BA") - 1)))
    for name, values in {"income": [np.nan, -9, np.inf], "age": [np.nan, -9], "purpose": [None], "noise": [0]}.items():
        for value in values:
            frame.loc[random.random(rows) < random.choice([0, 0.02, 0.3]), name] = value
    frame = frame.assign(constant=1.0, empty=np.nan, twin=frame["arrears"], tiny=frame["noise"] * 1e-9)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    columns = {
        "income": {"risk": pick("auto", "rises", "falls", "free"), "cuts": pick([], [], [20_000.5, 50_000, 9e6])},
        "age": {"risk": pick("auto", "auto", "rises", "falls"), "cuts": pick([], [], [30, 70])},
        "purpose": {"groups": pick([], [["car", "travel"]])},
        "schooling": {"order": SCHOOLING[pick(0, 1) :], "risk": pick("auto", "falls")},
        "noise": {"use": pick("auto", "always", "never")},
    }
    weights = pick(None, random.integers(0, 4, rows) + np.eye(rows)[0], random.lognormal(0, 1.5, rows))
    levels, borrowers = np.searchsorted(edges, latent), np.arange(rows) // 2 if seed % 7 == 0 else None
    shielded = {"income": (-9.0, np.nan), "age": (-9.0,), "purpose": (np.nan,)} if seed % 5 < 2 else {}
    book = make_book(frame, levels, order=order, weights=weights, borrowers=borrowers, ages=("age",), shielded=shielded)
    settings = load_settings(
        columns=columns,
        special=[-9],
        max_lines=pick(16, 40),
        max_rules=pick(2, 5, 12),
        max_depth=pick(1, 3, 5),
        points_to_double=pick(2, 20),
    )
    return book, settings
