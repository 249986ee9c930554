"""The analysis as DataFrames."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from scorecard.analysis.analysis import Analysis
from scorecard.analysis.evidence import Bin
from scorecard.errors import InputError

_BIN = ["values", "rows", "share", "bad_rate", "bad_rate_low", "bad_rate_high", "woe"]
_LINE = ["points", "expected_bad_rate", "holdout_rows", "holdout_bad_rate"]


class Frames:
    """For a result that has the field `analysis`."""

    @property
    def _evidence(self) -> Analysis:
        if (analysis := vars(self)["analysis"]) is None:
            raise InputError("Only a points card has a characteristic analysis. Refit card.json to get one.")
        return analysis

    @property
    def characteristics(self) -> pd.DataFrame:
        """One row for each line of the card."""
        rows = (
            _row(name, line) | {"information_value": evidence.information_value}
            for name, evidence in self._evidence.characteristics.items()
            for line in evidence.lines
        )
        return _frame(rows, [*_BIN, *_LINE, "information_value"])

    @property
    def candidates(self) -> pd.DataFrame:
        """One row for each column that the card leaves out, the most informative first."""
        rows = (vars(each) | {"column": name, "why": str(each.why)} for name, each in self._evidence.candidates.items())
        return _frame(rows, ["information_value", "added_value", "cause", "overlaps", "why"])

    @property
    def candidate_bins(self) -> pd.DataFrame:
        return _frame((_row(name, b) for name, each in self._evidence.candidates.items() for b in each.bins), _BIN)

    @property
    def correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self._evidence.correlations)

    @property
    def stability(self) -> pd.DataFrame:
        """One row for each line in each period. It is empty without a date."""
        rows = (
            vars(period) | {"column": name, "period": period.name, "values": line.values, "share": s, "bad_rate": bad}
            for name, evidence in self._evidence.characteristics.items()
            for period in evidence.periods
            for line, s, bad in zip(evidence.lines, period.shares, period.bad_rates, strict=True)
        )
        return _frame(rows, ["period", "values", "share", "bad_rate", "psi", "drift", "information_value"])


def _row(column: str, bin: Bin) -> dict[str, Any]:
    low, high = bin.interval or (None, None)
    return vars(bin) | {"column": column, "bad_rate_low": low, "bad_rate_high": high}


def _frame(rows: Iterable[Mapping[str, Any]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["column", *columns])
