"""A review's answer in a few sentences. It states findings, and never that a model is fair."""

from collections.abc import Collection, Mapping, Sequence

from scorecard.audit.findings import GRAVITY, deciding, verdicts, who
from scorecard.audit.record import ModelAudit
from scorecard.audit.removal import Proxy
from scorecard.words.language import joined

Audit = Mapping[str, Mapping[str, ModelAudit]]


def headline(audit: Audit, evidence: Sequence[Proxy] = (), guarded: Collection[str] = ()) -> str:
    if not audit:
        return "Proxies and disparity were not tested, because no protected column was named."
    parts = _guarded(guarded), _removed(evidence), _verdicts(audit), _suspects(audit), _untested(audit), _ratio(audit)
    return " ".join(filter(None, parts))


def _guarded(columns: Collection[str]) -> str:
    """The plainest proxies never reach a model, so no verdict names them."""
    if not columns:
        return ""
    named = joined(columns) if len(columns) < 4 else f"{len(columns)} columns"
    return f"The guard kept out {named} before fitting, as a prohibited basis or as all but stating a protected column."


def _removed(evidence: Sequence[Proxy]) -> str:
    removed = [proxy for proxy in evidence if proxy.removed]
    if not removed:
        return ""
    protected = joined(dict.fromkeys(proxy.finding.sides.protected for proxy in removed), "or")
    columns, judged = ("column", "was judged a proxy") if len(removed) == 1 else ("columns", "were judged proxies")
    return f"The {columns} {joined(proxy.column for proxy in removed)} {judged} for {protected} and removed."


def _verdicts(audit: Audit) -> str:
    audits = [found for by_model in audit.values() for found in by_model.values()]
    findings = [finding for found in audits for finding in found.examination.findings]
    inputs = verdicts((name for found in audits for name in found.features), findings)
    if not inputs:
        return "No input is in use, so none was tested."
    proxies, review, unsure, clear = ([name for name in inputs if inputs[name] == verdict] for verdict in GRAVITY)
    protected = joined(audit, "or")
    if len(unsure) == len(inputs):
        return f"There is too little data to say whether any input stands in for {protected}."
    parts = [
        (
            proxies,
            f"is a proxy for {protected} ({joined(proxies)})",
            f"are proxies for {protected} ({joined(proxies)})",
        ),
        (review, f"needs review ({joined(review)})", f"need review ({joined(review)})"),
        (unsure, "is inconclusive", "are inconclusive"),
        (clear, "is clear", "are clear"),
    ]
    counted = [f"{len(names)} {one if len(names) == 1 else many}" for names, one, many in parts if names]
    return f"Of the {len(inputs)} input{'s' * (len(inputs) > 1)} in use, {joined(counted)}."


def _suspects(audit: Audit) -> str:
    """Named, since among the inconclusive inputs they would pass unseen."""
    findings = (f for by_model in audit.values() for found in by_model.values() for f in found.examination.findings)
    named = [name for name, finding in deciding((), findings).items() if finding and finding.suspect]
    proxies = "is a proxy" if len(named) == 1 else "are proxies"
    return f"The data suggests, but does not show, that {joined(named)} {proxies}." if named else ""


def _untested(audit: Audit) -> str:
    """Small groups beside tested ones. Where no group was tested, the verdicts say so."""
    groups = {
        who(protected, group): None
        for protected, by_model in audit.items()
        for found in by_model.values()
        if found.examination.findings
        for group in found.examination.untested
    }
    named = joined(groups) if len(groups) < 3 else f"{len(groups)} small groups"
    return f"There were too few rows to test {named}." if groups else ""


def _ratio(audit: Audit) -> str:
    ratios = [
        (found.disparity, worst.approval_ratio, model, protected, worst.group)
        for protected, by_model in audit.items()
        for model, found in by_model.items()
        if (worst := found.disparity.worst) and worst.approval_ratio
    ]
    if not ratios:
        return "Approval rates could not be compared."
    disparity, ratio, model, protected, group = min(ratios, key=lambda found: found[0].lowest_standing)
    return (
        f"{'At worst, the' if len(ratios) > 1 else 'The'} {model} approves {who(protected, group)} {ratio.value:.2f} "
        f"times as often as {who(protected, str(disparity.reference))} "
        f"(95% interval {ratio.low:.2f} to {ratio.high:.2f})."
    )
