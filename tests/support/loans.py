"""Quick models on the synthetic book, for tests of what comes after a build."""

from functools import cache

import scorecard
from data.generate import loan_book

ROLES = {"target": "outcome", "bad": "defaulted", "id": "loan_id"}


@cache
def quick_build(**options):
    """Two folds, no baselines and no protected column unless asked for."""
    unaudited = {} if "protected" in options else {"ignore": "sex"}
    return scorecard.build(
        loan_book(2000), **{**ROLES, "baselines": "none", "folds": 2, "approval_rate": 0.7, **unaudited, **options}
    )
