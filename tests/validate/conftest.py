"""Small books, and validation with the least effort that still runs every part."""

import numpy as np
import pandas as pd
import pytest

from scorecard.intake.split import Partition, split
from scorecard.learn.fit import fit_both
from scorecard.policy.decide import make_model
from scorecard.progress import silent
from scorecard.settings.settings import Settings
from scorecard.validate.plan import Effort
from scorecard.validate.validation import validate
from tests.support.books import make_book


def _loans(rows=400, seed=0, order=None, signal=1.0, **rest):
    """Risk follows income, a category and a blank. One loan in four is bad."""
    random = np.random.default_rng(seed)
    merit, home = random.normal(size=rows), random.choice(["own", "rent", "other"], rows)
    arrears = np.where(random.random(rows) < 0.15, np.nan, random.integers(4, size=rows))
    frame = pd.DataFrame({"income": np.exp(10 + merit / 2).round(), "home": home, "arrears": arrears})
    latent = signal * (1.5 * merit + (home == "own") - np.isnan(arrears)) + random.logistic(size=rows)
    edges = np.quantile(latent, np.linspace(0.25, 1, len(order or "ab"))[:-1])
    sex = {"sex": random.choice(["F", "M"], rows)}
    return make_book(frame, np.searchsorted(edges, latent), order=order, protected=sex, **rest)


def _validated(book, own=None, **options):
    """Of a book or a split: the validation, the models and the split."""
    settings = Settings(**{"folds": 2, "baselines": (), "max_lines": 8, "max_rules": 4} | options)
    parts = book if isinstance(book, Partition) else split(book, settings)
    models = [make_model(scorer, parts.train, settings) for scorer in fit_both(parts.train, settings)]
    models = {model.kind: model for model in models}
    return validate(parts, models, settings, silent, own or {}, Effort(1, 2, 1)), models, parts


@pytest.fixture(scope="session")
def loans():
    return _loans


@pytest.fixture(scope="session")
def validated():
    return _validated
