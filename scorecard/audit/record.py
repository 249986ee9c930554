"""What a review holds. It is plain values, and goes into results.json as it is."""

from dataclasses import dataclass, field

from scorecard.audit.disparity import Disparity
from scorecard.audit.explanation import BlackBox, Importance, Waterfall
from scorecard.audit.profile import Profile
from scorecard.audit.proxies import Examination
from scorecard.audit.removal import Proxy
from scorecard.audit.search import Search
from scorecard.settings.audit import AuditSettings
from scorecard.settings.settings import Verdict
from scorecard.stats.estimates import Estimate
from scorecard.words.findings import Finding


@dataclass(frozen=True)
class Feature:
    verdict: Verdict
    shap_gap: float | None  # over the same rows and groups as the score gap, to which the features' gaps sum


@dataclass(frozen=True)
class ModelAudit:
    """One model against one protected column. The first three fields are those of the worst comparison."""

    score_gap: float | None
    approval_ratio: float | None
    features: dict[str, Feature]
    disparity: Disparity
    examination: Examination
    weighted_approval_ratio: float | None = None  # for estimated groups; it understates a gap


@dataclass(frozen=True)
class Subject:
    """A model under review."""

    unit: str  # of its merit: "points", "probability" (of a good outcome), "grade" (expected, 0 to 1) or "score"
    auc: Estimate | None
    approval_rate: float
    importances: tuple[Importance, ...]
    waterfalls: tuple[Waterfall, ...]
    draft: tuple[str, ...] = ()  # what keeps the model a draft


@dataclass(frozen=True)
class Scope:
    """Whom the figures describe."""

    rows: int  # on which disparity is measured
    with_outcome: int
    verdict_rows: int
    sampled_from: int | None  # if the verdict rows are a sample
    outcomes: tuple[str, ...]  # the name of each level, worst first
    graded: bool
    standalone: bool = False  # the rows are new data, and not a build's


@dataclass(frozen=True)
class Alternative:
    """Its figures are those of the holdout."""

    file: str
    auc: float | None
    approval_ratio: float | None
    kind: str
    approval_rate: float
    matched_ratios: tuple[float, float]  # the main model's and its own, at exactly the main model's approval rate
    gain: Estimate | None  # the second of those less the first, with its paired interval
    confirmed: bool  # that interval lies above 0, and the ratio at its own cut-off is higher too
    review: "Review"


@dataclass(frozen=True)
class History:
    """How a build came to its models. In any other review it is empty."""

    guarded: dict[str, Finding] = field(default_factory=dict)
    allowed: dict[str, Finding] = field(default_factory=dict)
    ages: tuple[str, ...] = ()
    evidence: tuple[Proxy, ...] = ()
    first_fit: "Review | None" = None  # if a proxy was removed
    black_boxes: dict[str, dict[str, BlackBox]] = field(default_factory=dict)
    search: Search | None = None
    alternatives: tuple[Alternative, ...] = ()
    refitted: bool = False


@dataclass(frozen=True)
class Review:
    headline: Finding
    verdicts: tuple[Verdict, ...]  # all that the final models have earned
    untested: tuple[Verdict, ...]  # those that the data could not have shown
    audit: dict[str, dict[str, ModelAudit]]  # by protected column, then by model
    models: dict[str, Subject]
    labels: dict[str, str]
    scope: Scope
    thresholds: dict[str, float]
    profiles: dict[str, Profile]
    intersections: dict[str, dict[str, Disparity]]
    proxies: tuple[str, ...]  # columns judged `proxy` in any fit, removed or not
    age_bands: dict[str, dict[str, Disparity]]  # by each input that tells age, then by model. No verdict rests on them
    geographic: tuple[str, ...]  # the inputs that are a place, or a figure about one

    history: History


def thresholds(limits: AuditSettings) -> dict[str, float]:
    names = ("reveals_auc", "material_gap", "own_share", "false_discovery_rate", "states_share", "smallest_cell")
    return {name: getattr(limits, name) for name in names}
