"""What becomes of a model's overrules. A moved threshold lives on in the lines; points and decisions are set again."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.model.card import Card, Characteristic
from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model
from scorecard.model.policy import Edit
from scorecard.policy import edits
from scorecard.policy.overrule import overrule
from scorecard.settings.policy import Overrule
from scorecard.settings.settings import Settings
from scorecard.settings.syntax import spell
from scorecard.words.findings import Finding


@dataclass(frozen=True)
class Fate:
    edit: Edit  # as the old model recorded it
    kept: bool
    why: Finding


@dataclass(frozen=True)
class Overruled:
    model: Model
    entries: tuple[Overrule, ...]  # one for each of the model's edits, for the next refit to read
    fates: tuple[Fate, ...]


def overruled_again(model: Model, old: Model, signed: Sequence[Overrule], book: Book, settings: Settings) -> Overruled:
    """`signed` holds the entries behind the old model's edits. Any other in the settings is new, and comes last."""
    wanted = [entry for entry in settings.overrules if entry.model == old.kind]
    again: dict[Overrule, Overrule] = {}
    fates: dict[Overrule, Fate] = {}
    for entry, edit in zip(signed, old.policy.edits, strict=True):
        if entry.points is None and entry.decision is None:
            fates[entry] = Fate(edit, True, Finding("overrule.in_lines"))
        elif entry not in wanted:
            fates[entry] = Fate(edit, False, Finding("overrule.unlisted"))
        else:
            try:
                step = _as_it_stands(entry, old)
                overrule(model, book, replace(settings, overrules=(*again.values(), step)))
            except InputError as error:
                fates[entry] = Fate(edit, False, Finding("overrule.refused", error=str(error)))
            else:
                again[entry], fates[entry] = step, Fate(edit, True, Finding("overrule.set_again"))
    again |= {entry: entry for entry in wanted if entry not in signed}
    edited = overrule(model, book, replace(settings, overrules=tuple(again.values())))
    record = {entry: fate.edit for entry, fate in fates.items() if fate.kept}
    for entry, edit in zip(again, edited.policy.edits, strict=True):
        record[entry] = record.get(entry, edit) if entry.values else edit
    edited = replace(edited, policy=replace(edited.policy, edits=tuple(record.values())))
    return Overruled(edited, tuple(record), tuple(fates.values()))


def _as_it_stands(entry: Overrule, old: Model) -> Overrule:
    """The entry in terms of the line or rule as other edits have since left it."""
    if not isinstance(old, CardModel):
        return replace(entry, when=" and ".join(map(spell, old.tree.rules[(entry.rule or 1) - 1].conditions)) or None)
    named = edits.condition_in(entry.values or entry.line or "", old.card)
    lines = [line for part in old.card.characteristics if part.column == named.column for line in part.lines]
    line = max(lines, key=lambda line: ((line.when & named).names_values, line.points == entry.points))
    return replace(entry, line=spell(line.when), values=None)


def before_overrules(card: Card, signed: Sequence[Overrule]) -> Card:
    """The card with the lines that it was fitted with, to which the same overrules can be applied again."""

    def undone(when: Condition, entry: Overrule) -> Condition:
        if entry.threshold is not None and entry.move_to is not None:
            was = edits.condition_in(entry.threshold, card)
            cut = next(end for end in (was.range.low, was.range.high) if end is not None) if was.range else 0.0
            return edits.moved(when, was.column, entry.move_to, cut)
        if entry.values is not None and entry.line is not None:
            was, now = (edits.condition_in(text, card) for text in (entry.line, entry.values))
            if (when.column, when.range, set(when.levels)) == (now.column, now.range, set(now.levels)):
                return replace(when, range=was.range, levels=was.levels)
        return when

    def restored(part: Characteristic) -> Characteristic:
        lines = part.lines
        for entry in reversed(signed):
            lines = tuple(replace(line, when=undone(line.when, entry)) for line in lines)
        return replace(part, lines=lines)

    return replace(card, characteristics=tuple(map(restored, card.characteristics)))
