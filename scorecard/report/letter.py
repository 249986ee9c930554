"""Notices to applicants, each starting on a new page.

A model file may come from anyone, so it supplies the lender's details as text and never a logo or a template folder.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import pandas as pd
from markupsafe import Markup
from msgspec.structs import asdict, replace

from scorecard.errors import InputError
from scorecard.explanation.explain import as_rows, explain_all
from scorecard.files import PathName
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.report.addressee import addressees, letter_columns
from scorecard.report.render import Site, render
from scorecard.settings.lender import Bureau, Lender
from scorecard.settings.load import load_settings
from scorecard.settings.write import column_section
from scorecard.values.names import has_column
from scorecard.words.findings import Finding
from scorecard.words.gaps import unclear_reasons, wording_gaps
from scorecard.words.values import meaning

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
    columns: dict[str, dict[str, Any]] = {}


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
    context = {"notices": notices, "addressees": list(addressees(frame, signer.lender)), "version": model.version}
    context["of_one_value"] = {stand_in.text for stand_in in model.policy.stand_ins}
    return render(template, Site(signer.lender), model.language, marked=_marker(model, signer), **context)


def _marker(model: Model, signer: Sender) -> Callable[[str], Markup]:
    """Marks what an applicant could not understand: a code with no meaning, a name such as PAY_0, an unclear reason."""
    specials = (special for input in asked(model.inputs) for special in input.specials)
    gaps = {meaning(special, model.language) for special in specials if not special.meaning}
    gaps |= {input.label for input in _unlabelled(model, signer) if input.label.isupper() or input.label[-1:].isdigit()}
    unclear = {text for _, text, _ in unclear_reasons(model)}
    pattern = re.compile("({})".format("|".join(map(re.escape, sorted(gaps, key=len, reverse=True))) or "(?!)"))

    def marked(text: str) -> Markup:
        parts = [text] if text in unclear else pattern.split(text)
        return Markup().join(Markup("<mark>%s</mark>") % p if p in gaps or p in unclear else p for p in parts)

    return marked


def _unlabelled(model: Model, signer: Sender) -> list[Input]:
    worded = [name for name, column in signer.columns.items() if column.get("label") or column.get("reason")]
    return [input for input in model.scorer.inputs if not has_column(worded, input.name)]


def letter_notes(model: Model, signer: Sender, columns: Sequence[str]) -> Iterator[Finding]:
    """What the lender should fill in or check before sending letters made from a file with these columns."""
    lender = signer.lender
    if missing := _unset(lender, _NEEDED[signer.jurisdiction]):
        yield Finding("letter.unset", keys=missing, section="lender")
    if missing := _unset(lender, ("applicant_name", "applicant_address")):
        yield Finding("letter.no_addressee", keys=missing)
    if absent := [name for name in letter_columns(lender) if not has_column(columns, name)]:
        yield Finding("letter.absent_columns", columns=absent)
    if signer.jurisdiction == "us" and lender.bureau is None:
        yield Finding("letter.no_bureau")
    elif lender.bureau is not None:
        of_score = ("score_date", "score_range", "factors") if lender.bureau.score else ()
        keys = ("name", "address", "phone", *of_score) if signer.jurisdiction == "us" else ("name", "address")
        if missing := _unset(lender.bureau, keys):
            yield Finding("letter.unset", keys=missing, section="lender.bureau")
    if bare := [input.name for input in _unlabelled(model, signer)]:
        yield Finding("letter.unlabelled", columns=bare, section=column_section(bare[0], {}))
    yield from wording_gaps([model])


def _unset(settings: Lender | Bureau, keys: Sequence[str]) -> list[str]:
    values = {key: getattr(settings, key) for key in keys}
    return [key for key, value in values.items() if not (value.strip() if isinstance(value, str) else value)]
