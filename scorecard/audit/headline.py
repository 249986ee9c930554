"""What a review leads with. It states findings, and never that a model is fair."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from scorecard.audit.findings import GRAVITY, deciding, verdicts
from scorecard.audit.record import ModelAudit
from scorecard.audit.removal import Proxy
from scorecard.words.findings import Finding, group_name, paragraph

Audit = Mapping[str, Mapping[str, ModelAudit]]


def headline(audit: Audit, evidence: Sequence[Proxy] = (), guarded: Collection[str] = ()) -> Finding:
    if not audit:
        return Finding("review.no_groups")
    return paragraph([*_kept_out(guarded, evidence), *_verdicts(audit), _untested(audit), _ratio(audit)])


def _kept_out(guarded: Collection[str], evidence: Sequence[Proxy]) -> Iterator[Finding]:
    """The plainest proxies never reach a model, so no verdict names them."""
    if guarded:
        yield Finding("review.guarded", count=len(guarded), columns=tuple(guarded))
    if removed := {proxy.column: proxy.finding.sides.protected for proxy in evidence if proxy.removed}:
        protected = tuple(dict.fromkeys(removed.values()))
        yield Finding("review.removed", count=len(removed), columns=tuple(removed), protected=protected)


def _verdicts(audit: Audit) -> Iterator[Finding]:
    audits = [found for by_model in audit.values() for found in by_model.values()]
    findings = [finding for found in audits for finding in found.examination.findings]
    inputs, protected = verdicts((name for found in audits for name in found.features), findings), tuple(audit)
    if not inputs:
        yield Finding("review.no_inputs")
    elif set(inputs.values()) == {"inconclusive"}:
        yield Finding("review.too_little", protected=protected)
    else:
        parts = [
            Finding(f"inputs.{verdict}", count=len(names), columns=names, protected=protected)
            for verdict in GRAVITY
            if (names := [name for name in inputs if inputs[name] == verdict])
        ]
        yield Finding("review.inputs", count=len(inputs), parts=parts)
    # Named, since among the inconclusive inputs they would pass unseen.
    if suspects := [name for name, finding in deciding((), findings).items() if finding and finding.suspect]:
        yield Finding("review.suspects", count=len(suspects), columns=suspects)


def _untested(audit: Audit) -> Finding | None:
    """Small groups beside tested ones. Where no group was tested, the verdicts say so."""
    groups = {
        group_name(protected, group): None
        for protected, by_model in audit.items()
        for found in by_model.values()
        if found.examination.findings
        for group in found.examination.untested
    }
    code = "review.untested" if len(groups) < 3 else "review.many_untested"
    return Finding(code, count=len(groups), groups=tuple(groups)) if groups else None


def _ratio(audit: Audit) -> Finding:
    ratios = [
        (found.disparity, worst, model, protected)
        for protected, by_model in audit.items()
        for model, found in by_model.items()
        if (worst := found.disparity.worst) and worst.approval_ratio
    ]
    if not ratios:
        return Finding("review.no_ratio")
    disparity, worst, model, protected = min(ratios, key=lambda found: found[0].standing or 0)
    sides = {"group": (protected, worst.group), "reference": (protected, disparity.reference)}
    return Finding("review.ratio", count=len(ratios), model=model, ratio=worst.approval_ratio, **sides)
