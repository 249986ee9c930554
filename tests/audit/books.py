"""Seeded books in which the truth about each column is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from scorecard.audit.review import Printed, find_alternatives, review
from scorecard.intake.split import split
from scorecard.pipeline import fit_without_proxies
from scorecard.screen.screen import Screening
from scorecard.settings.load import load_settings
from tests.support.books import make_book


def loans(rows, seed=0, plant=None, sex_effect=1.0):
    """`income` differs by sex and is honest; `debt` is neutral; the columns that `plant` makes have no effect."""
    random = np.random.default_rng(seed)
    woman = random.random(rows) < 0.5
    frame = pd.DataFrame({"income": random.normal(-0.8 * woman), "debt": random.normal(size=rows)}).round(2)
    risk = -1.2 - 0.7 * frame.income + 0.7 * frame.debt + sex_effect * (woman - 0.5)
    frame = frame.assign(**(plant(random, woman) if plant else {}))
    return frame.assign(sex=np.where(woman, "female", "male"), bad=(random.random(rows) < expit(risk)).astype(int))


def numeric(random, woman):
    return {"planted": random.normal(1.8 * woman).round(2)}


def book_of(frame, protected=("sex",), **rest):
    inputs = frame.drop(columns=["bad", "sex", *protected])
    return make_book(inputs, 1 - frame.bad, protected={name: frame[name] for name in protected}, **rest)


def removal_of(book, **options):
    settings = load_settings(**{"protected": list(book.protected), "approval_rate": 0.7} | options)
    return fit_without_proxies(book, settings), settings


def reviewed(book, predictors=None, search=False, **options):
    """The review, the removal, the holdout and the settings."""
    parts = split(book, load_settings())
    options["audit"] = {"alternatives": search} | options.get("audit", {})
    removal, settings = removal_of(parts.train, **options)
    found, _ = review_of(removal, parts.holdout, predictors)
    return found, removal, parts.holdout, settings


def review_of(removal, holdout, predictors=None):
    """The review, and the alternatives by file name."""
    log, kept = find_alternatives(removal, removal.models, Screening())
    pairs = {file: (model, removal.models[model.kind]) for file, model in kept.items()}
    printed = Printed(removal.models, removal.auditor)
    return review(printed, holdout, removal, Screening(), predictors or {}, log, pairs), kept
