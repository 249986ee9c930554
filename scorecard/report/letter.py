"""Notices to applicants, one printed page each.

A model file may come from anyone, so it supplies the lender's details as text and never a logo or a template folder.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import pandas as pd
from msgspec.structs import asdict, replace

from scorecard.errors import InputError
from scorecard.explanation.explain import as_rows, explain_all
from scorecard.files import PathName
from scorecard.model.model import Model
from scorecard.report.render import Site, render
from scorecard.settings.lender import Lender
from scorecard.settings.load import load_settings

MOST_LETTERS = 20_000
_NEEDED = {"us": ("name", "address", "agency"), "eu": ("name", "address")}
_STEPS = {
    "cutoff": "Choose a cut-off with --approval-rate, --max-bad-rate or --costs.",
    "inputs": "Confirm its inputs: paste the `inputs` line from the build's index.html into your settings.",
}


class Sender(msgspec.Struct, frozen=True):
    """The part of a model's recorded settings that a letter needs."""

    jurisdiction: str = "us"
    lender: Lender = Lender()

    @property
    def missing(self) -> Sequence[str]:
        """The keys under `[lender]` for which a letter shows a gap to fill in."""
        return [name for name in _NEEDED[self.jurisdiction] if not getattr(self.lender, name).strip()]


def sender(model: Model, config: PathName | None = None) -> Sender:
    """What a settings file says of the lender wins over what the model recorded."""
    try:
        recorded = msgspec.convert(model.provenance.settings if model.provenance else {}, Sender)
    except msgspec.ValidationError as error:
        raise InputError(f"The settings recorded in the model are damaged: {error}") from error
    if recorded.jurisdiction not in _NEEDED:
        raise InputError(f"There is no letter for the jurisdiction {recorded.jurisdiction!r}.")
    given = {name: value for name, value in asdict(load_settings(config).lender).items() if value}
    return replace(recorded, lender=replace(replace(recorded.lender, logo=None, templates=None), **given))


def letter(
    model: Model, applicants: pd.DataFrame | pd.Series | Mapping[str, Any], *, config: PathName | None = None
) -> str:
    """One HTML document, with a page for each declined or referred applicant given."""
    frame = as_rows(applicants)
    if model.draft:
        steps = " ".join(_STEPS[cause] for cause in model.draft)
        raise InputError(f"This model is a draft, so it writes no letters. {steps} Then build again.")
    if not 0 < len(frame) <= MOST_LETTERS:
        raise InputError(f"One file holds 1 to {MOST_LETTERS:,} letters, not {len(frame):,}. Split the applicants.")
    if model.decide(frame).approved.any():
        raise InputError("An approved applicant gets no letter: only a decline or a referral has reasons.")
    signer = sender(model, config)
    notices = explain_all(model, frame, advise=signer.jurisdiction == "eu")
    template = f"letters/{signer.jurisdiction}.html"
    return render(template, Site(signer.lender), model.language, notices=notices, version=model.version)
