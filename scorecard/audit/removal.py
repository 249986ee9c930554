"""The record of the proxies that were taken out of the models. Every verdict here is reached on training rows."""

from dataclasses import dataclass

from scorecard.audit.auditor import Auditor
from scorecard.audit.findings import ProxyFinding
from scorecard.intake.book import Book
from scorecard.model.model import Model
from scorecard.words.findings import Finding


@dataclass(frozen=True)
class Proxy:
    """A column judged `proxy`, with the evidence from the first fit in which that was so."""

    column: str
    fit: int  # from 1
    model: str
    finding: ProxyFinding
    removed: bool  # False if the lender allowed it


@dataclass(frozen=True)
class Removal:
    book: Book  # without the proxies
    models: dict[str, Model]
    first: dict[str, Model]
    proxies: tuple[Proxy, ...]
    auditor: Auditor

    @property
    def excluded(self) -> dict[str, Finding]:
        removed = (proxy for proxy in self.proxies if proxy.removed)
        causes = {p.column: Finding("excluded.proxy", protected=p.finding.sides.protected) for p in removed}
        readers = self.book.readers(causes).items()
        return {name: Finding("formula.reads", part=part, why=causes[part]) for name, part in readers} | causes
