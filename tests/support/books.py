"""Small books for tests that start after the reading stage."""

import numpy as np
import pandas as pd

from scorecard.intake.book import Book
from scorecard.intake.groups import groups
from scorecard.model.inputs import Outcome
from scorecard.values.categories import to_categories


def typed(frame):
    numeric = pd.api.types.is_numeric_dtype
    columns = {name: cells.to_numpy(float) if numeric(cells) else to_categories(cells) for name, cells in frame.items()}
    return pd.DataFrame(columns, index=range(len(frame)))


def make_book(frame, levels, *, order=None, weights=None, protected=None, **rest):
    """`levels` runs from 0 for the worst outcome. `order` names the grades; `protected` is a dict of columns."""
    outcome = (
        Outcome("outcome", (order[0],), tuple(order[1:]), True) if order else Outcome("outcome", ("bad",), ("good",))
    )
    return Book(
        frame=typed(frame),
        inputs=tuple(frame.columns),
        outcome=outcome,
        levels=np.asarray(levels, np.intp),
        weights=np.ones(len(frame)) if weights is None else np.asarray(weights, float),
        protected=groups(typed(pd.DataFrame(protected or {}, index=frame.index))),
        **rest,
    )
