"""Every choice that a build takes. Each `build` flag is a key here."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from scorecard.errors import InputError
from scorecard.model.data import Data, Language
from scorecard.settings.audit import AuditSettings
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.lender import Lender
from scorecard.settings.policy import (
    GradeSettings,
    KnockOutSettings,
    Overrule,
    Score,
    Share,
    TermSettings,
    check_grades,
)
from scorecard.values.names import loose_key

FORMAT = 2
Amount = Annotated[float, Meta(gt=0, le=1e12)]
BaselineName = Literal["knn", "nn", "cart", "logistic", "boosting", "forest", "deep"]
Balance = Literal["none", "weights", "under", "over", "smote", "condensed", "both"]
Verdict = Literal["proxy", "review", "clear", "inconclusive"]


class Settings(Data, frozen=True):
    format: int = FORMAT

    # The outcome and the roles of columns
    target: str = ""
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()  # labels of applicants who were turned down
    order: tuple[str, ...] = ()
    bad_up_to: str | None = None
    protected: tuple[str, ...] = ()
    estimated_groups: dict[str, dict[str, str]] = {}  # name -> group -> its column of probabilities
    sex_from_name: str | None = None
    id: str | None = None
    date: str | None = None
    weight: str | None = None
    inputs: tuple[str, ...] = ()  # the only columns that may be used, confirmed by the lender
    ignore: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    special: tuple[Annotated[float, Meta(ge=-1e300, le=1e300)], ...] = ()
    columns: dict[str, ColumnSettings] = {}

    # Reading, needed only where a file is ambiguous
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    duplicates: Literal["auto", "drop", "keep"] = "auto"
    sample_rows: Annotated[int, Meta(ge=100)] = 1_000_000  # drawn from a warehouse or a very large Parquet file

    # Fitting
    max_lines: Annotated[int, Meta(ge=2, le=500)] = 40
    max_rules: Annotated[int, Meta(ge=2, le=64)] = 12
    max_depth: Annotated[int, Meta(ge=1, le=8)] = 4
    min_bin: Amount | None = None  # rows, or a share of them if under 1
    min_leaf: Amount | None = None
    true_bad_rate: Share | None = None
    base_score: Score = 600
    base_odds: Annotated[float, Meta(ge=0.001, le=100_000)] = 50.0
    points_to_double: Annotated[float, Meta(ge=1, le=1000)] = 20.0
    score_range: tuple[Score, Score] | None = None  # the lowest and highest score, in place of the three above
    reject_inference: Literal["none", "fuzzy"] = "none"
    reject_odds: Annotated[float, Meta(ge=1, le=100)] = 2.0  # how many times worse rejects' odds are taken to be
    refit: bool = False
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0

    # Validation
    holdout: Annotated[float, Meta(ge=0.05, le=0.5)] = 0.2
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    stratify_protected: bool = True
    baselines: tuple[BaselineName, ...] = ("knn", "nn", "cart", "logistic", "boosting")
    balance: Balance = "none"

    # Policy
    approval_rate: Annotated[float, Meta(gt=0, le=1)] | None = None
    max_bad_rate: Share | None = None
    costs: tuple[Amount, Amount] | None = None  # the loss on a bad loan, the gain on a good one
    approve_from: Score | None = None
    refer_from: Score | None = None
    refer_band: Annotated[float, Meta(ge=0, lt=1)] | None = None  # the share of applicants to refer
    reason_method: Literal["near_cutoff", "everyone"] = "near_cutoff"
    reason_codes: dict[str, str] = {}  # by column
    grades: tuple[GradeSettings, ...] = ()
    terms: dict[str, TermSettings] = {}
    knock_outs: tuple[KnockOutSettings, ...] = ()
    overrules: tuple[Overrule, ...] = ()

    # Review and output
    audit: AuditSettings = AuditSettings()
    jurisdiction: Literal["us", "eu"] = "us"
    language: Language = "en"
    lender: Lender = Lender()
    fail_on: tuple[Literal["proxy", "review", "inconclusive"], ...] = ()
    out: str = "output"

    def __post_init__(self) -> None:
        rivals = ("approval_rate", "max_bad_rate", "approve_from")
        if len(chosen := [name for name in rivals if getattr(self, name) is not None]) > 1:
            raise InputError(f"Choose one way to set the cut-off, not {' and '.join(chosen)}.")
        if self.score_range and self.score_range[0] >= self.score_range[1]:
            raise InputError("Write score_range as [low, high], with low under high.")
        check_grades(self.grades, self.terms)
        codes = [*self.reason_codes.values(), *(out.code for out in self.knock_outs if out.code is not None)]
        for code in codes:
            if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,19}", code) or codes.count(code) > 1:
                raise InputError(
                    f"The reason code {code!r} must be used once, and be 1 to 20 letters, digits, _ . or -."
                )

    def column(self, name: str) -> ColumnSettings:
        """The settings for a column, however its name was spelt."""
        return next(
            (section for given, section in self.columns.items() if loose_key(given) == loose_key(name)),
            ColumnSettings(),
        )

    def specials(self, name: str) -> dict[float, str]:
        """A column's special codes and their meanings, in rising order. A formula has none: its parts do."""
        if self.column(name).formula is not None:
            return {}
        meanings = {float(code): meaning for code, meaning in self.column(name).special.items()}
        return dict(sorted((dict.fromkeys(map(float, self.special), "") | meanings).items()))
