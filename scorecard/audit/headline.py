"""What a review leads with. It states findings, and never that a model is fair."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scorecard.audit.findings import GRAVITY, ProxyFinding, by_gravity, deciding
from scorecard.audit.record import ModelAudit
from scorecard.audit.removal import Proxy
from scorecard.settings.settings import Verdict
from scorecard.stats.four_fifths import places
from scorecard.words.findings import Finding, group_name, paragraph

Audit = Mapping[str, Mapping[str, ModelAudit]]


@dataclass(frozen=True)
class InputVerdict:
    """The one verdict that every page gives an input: its gravest in any model, against any protected column."""

    verdict: Verdict
    finding: ProxyFinding | None  # that decides it; None if the input went untested
    protected: tuple[str, ...]  # the columns against which it earns this verdict

    @property
    def suspect(self) -> bool:
        return self.finding is not None and self.finding.suspect


def deciding_findings(audits: Collection[ModelAudit]) -> dict[str, ProxyFinding | None]:
    """For each input of these models, the finding that decides its verdict against one protected column."""
    findings = [finding for audit in audits for finding in audit.examination.findings]
    return deciding((name for audit in audits for name in audit.features), findings)


def input_verdicts(audit: Audit) -> dict[str, InputVerdict]:
    """The gravest first. An input that went untested against one protected column is not clear."""
    by_input: dict[str, dict[str, ProxyFinding | None]] = {}
    for protected, by_model in audit.items():
        for name, finding in deciding_findings(by_model.values()).items():
            by_input.setdefault(name, {})[protected] = finding
    verdicts = {}
    for name, findings in by_input.items():
        gravest = min(findings.values(), key=_gravity)
        alike = tuple(column for column, each in findings.items() if _gravity(each)[0] == _gravity(gravest)[0])
        verdicts[name] = InputVerdict(gravest.verdict if gravest else "inconclusive", gravest, alike)
    return dict(sorted(verdicts.items(), key=lambda pair: _gravity(pair[1].finding)))


def _gravity(finding: ProxyFinding | None) -> tuple[int, float]:
    return by_gravity(finding) if finding else (2 * GRAVITY.index("inconclusive"), 0.0)


def headline(audit: Audit, evidence: Sequence[Proxy] = (), guarded: Collection[str] = ()) -> Finding:
    if not audit:
        return Finding("review.no_groups")
    return paragraph([*kept_out(guarded, evidence), *_verdicts(audit), _untested(audit), _ratio(audit)])


def kept_out(guarded: Collection[str], evidence: Sequence[Proxy]) -> Iterator[Finding]:
    """The plainest proxies never reach a model, so no verdict names them."""
    if guarded:
        yield Finding("review.guarded", count=len(guarded), columns=tuple(guarded))
    if removed := {proxy.column: proxy.finding.sides.protected for proxy in evidence if proxy.removed}:
        protected = tuple(dict.fromkeys(removed.values()))
        yield Finding("review.removed", count=len(removed), columns=tuple(removed), protected=protected)


def _verdicts(audit: Audit) -> Iterator[Finding]:
    inputs, protected = input_verdicts(audit), tuple(audit)
    if not inputs:
        yield Finding("review.no_inputs")
    elif {each.verdict for each in inputs.values()} == {"inconclusive"}:
        yield Finding("review.too_little", protected=protected)
    else:
        parts = [
            Finding(f"inputs.{verdict}", count=len(names), columns=names, protected=_concerned(inputs, names))
            for verdict in GRAVITY
            if (names := [name for name in inputs if inputs[name].verdict == verdict])
        ]
        yield Finding("review.inputs", count=len(inputs), parts=parts)
    # Named, since among the inconclusive inputs they would pass unseen.
    if suspects := [name for name, each in inputs.items() if each.suspect]:
        yield Finding("review.suspects", count=len(suspects), columns=suspects)


def _concerned(inputs: Mapping[str, InputVerdict], names: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(protected for name in names for protected in inputs[name].protected))


def _untested(audit: Audit) -> Finding | None:
    """Small groups beside tested ones. Where no group was tested, the verdicts say so."""
    groups = {
        group_name(protected, group): None
        for protected, by_model in audit.items()
        for each in by_model.values()
        if each.examination.findings
        for group in each.examination.untested
    }
    code = "review.untested" if len(groups) < 3 else "review.many_untested"
    return Finding(code, count=len(groups), groups=tuple(groups)) if groups else None


def _ratio(audit: Audit) -> Finding:
    ratios = [
        (each.disparity, worst, model, protected)
        for protected, by_model in audit.items()
        for model, each in by_model.items()
        if (worst := each.disparity.worst) and worst.approval_ratio
    ]
    if not ratios:
        return Finding("review.no_ratio")
    disparity, worst, model, protected = min(ratios, key=lambda row: row[0].standing or 0)
    sides = {"group": (protected, worst.group), "reference": (protected, disparity.reference)}
    return Finding(
        "review.ratio",
        count=len(ratios),
        model=Finding(f"model.{model}"),
        ratio=worst.approval_ratio,
        places=places(worst.approval_ratio.value if worst.approval_ratio else None),
        estimated="" if disparity.clarity is None else Finding("groups.are_estimated"),
        **sides,
    )
