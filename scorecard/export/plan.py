"""What every export takes from a model: working names, conditions as plain tests, and the reasons in one list.

Each input has up to four working fields. Its *value* is a float64 or a trimmed lower-case text, and is missing for a
blank. Its *flag* is missing unless the value is unknown. A number's *given* is its value unless that is a blank, a
special code or unreadable: knock-outs read it. Its *amount* is the same unless it is flagged: cards and trees read it.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from scorecard.model.cells import FLAGS, Grid
from scorecard.model.condition import Condition, Range, just_over
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, MOST_REASONS, Decision
from scorecard.policy.wording import draft_note
from scorecard.values.names import key

REASONS = tuple(f"reason_{place}" for place in range(1, MOST_REASONS + 1))
Stage = Literal["knock_out", "unknown", "merit", "reserve"]
Comparison = Literal[">=", ">", "<", "<="]


@dataclass(frozen=True)
class Test:
    """One test on a working field. Only "missing" is true of a missing field, and "fraction" means not whole."""

    field: Literal["value", "given", "amount", "flag"]
    operator: Comparison | Literal["in", "missing", "present", "fraction"]
    values: tuple[float | str, ...] = ()


def limits(span: Range) -> list[tuple[Comparison, float]]:
    """A knock-out's "over 0" is stored as "from 5e-324", which few engines can read, so it is turned back."""
    found: list[tuple[Comparison, float]] = []
    if span.low is not None:
        found.append((">=", span.low) if (over := just_over(span.low)) is None else (">", over))
    if span.high is not None:
        found.append(("<", span.high) if (over := just_over(span.high)) is None else ("<=", over))
    return found


def ways(condition: Condition, as_given: bool = False) -> list[list[Test]]:
    """A condition is met if all the tests of any one way are true."""
    found = []
    if condition.range:
        field: Literal["given", "amount"] = "given" if as_given else "amount"
        ends = [Test(field, operator, (end,)) for operator, end in limits(condition.range)]
        found.append(ends or [Test(field, "present")])
    if condition.codes or condition.levels:
        found.append([Test("value", "in", (*condition.codes, *(key(level) for level in condition.levels)))])
    return found + [[Test("value", "missing")]] * condition.blank + [[Test("flag", "present")]] * condition.unknown


def number_flags(grid: Grid) -> list[tuple[Test, str]]:
    """The flag of a number that could be read is that of the first test that is true. The rest are known."""
    input = grid.input
    found = [(Test("value", "in", (s.code,)), FLAGS["special"]) for s in input.specials if not s.seen]
    if not input.numbers_seen:
        return [*found, (Test("given", "present"), FLAGS["amount"])]
    if input.valid:
        low, high = map(float, input.valid)
        found += [(Test("given", "<", (low,)), FLAGS["outside"]), (Test("given", ">", (high,)), FLAGS["outside"])]
    return found + [(Test("given", "fraction"), FLAGS["fraction"])] * input.is_count


def known_part(condition: Condition) -> Condition | None:
    """The condition without its route for unknown values, or None if that is all it is."""
    return replace(condition, unknown=False) if condition.names_values else None


@dataclass(frozen=True)
class Cause:
    """A reason, and who can be given it. An applicant's reasons are the first four that apply.

    knock_out  anyone who meets `when`
    unknown    anyone who is referred, and whose value is unknown
    merit      anyone with no unknown value whom the score or rule does not approve, and who meets `when`
    reserve    as merit, but only if no merit reason applies
    """

    stage: Stage
    text: str
    when: tuple[Condition, ...] = ()
    rule: int | None = None  # for a tree's merit reasons, which go to that rule alone

    @property
    def as_given(self) -> bool:
        return self.stage == "knock_out"


def causes(model: Model) -> list[Cause]:
    found = [Cause("knock_out", knock_out.reason, knock_out.when) for knock_out in model.policy.knock_outs]
    found += [Cause("unknown", model.unknown_reason(i), (Condition(i.name, unknown=True),)) for i in model.inputs]
    for reason in model.merit_reasons():
        when = tuple(replace(condition, unknown=False) for condition in reason.when)
        found.append(Cause("reserve" if reason.reserve else "merit", reason.text, when, reason.rule))
    return found


def title(model: Model) -> str:
    """What an export says of itself, including why it is a draft."""
    return f"Lending policy: {model.kind} {model.version}. {draft_note(model)}".rstrip()


def separator(model: Model) -> str:
    """A character that is in no reason, for engines that hold a list of reasons as one text."""
    used = set().union(*(cause.text for cause in causes(model)))
    return next(mark for mark in ("|", "~", *map(chr, range(0x2500, 0x10000))) if mark not in used)


def handles(model: Model) -> dict[str, str]:
    """For each input, a short distinct stem that is a name in any language once a suffix is added."""
    found: dict[str, str] = {}
    for input in model.inputs:
        letters = unicodedata.normalize("NFKD", input.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "_", letters)[:40].strip("_")
        handle = stem = stem if stem[:1].isalpha() else f"input_{stem}".rstrip("_")
        copy = 1
        while handle in found.values():
            copy += 1
            handle = f"{stem}_{copy}"
        found[input.name] = handle
    return found


def free(name: str, taken: Iterable[str]) -> str:
    """The name, with as many underscores after it as set it apart from the names that are taken."""
    keys = set(map(key, taken))
    while key(name) in keys:
        name += "_"
    return name


def numeral(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def rule_probabilities(model: TreeModel) -> list[float]:
    return model.tree.probability_bad(np.arange(1, len(model.rulings) + 1)).tolist()


def merits(model: Model) -> list[tuple[Test, Decision]]:
    """What the score or rule decides: the first test on it that is true. The rest are declined."""
    if isinstance(model, CardModel):
        approve, refer = model.cutoffs.approve_from, model.cutoffs.refer_from
        floors: list[tuple[int, Decision]] = [(approve, "approve"), (refer, "refer")]
        return [(Test("value", ">=", (floor,)), decision) for floor, decision in floors[: 1 + (refer < approve)]]
    rules = {d: tuple(n for n, ruling in enumerate(model.rulings, 1) if ruling.decision == d) for d in DECISIONS[:2]}
    return [(Test("value", "in", numbers), decision) for decision, numbers in rules.items() if numbers]


def grades(model: Model) -> tuple[list[tuple[Test, str]], str]:
    """The grade of a score or rule: that of the first test on it that is true, and the grade of the rest."""
    *better, worst = model.policy.grades
    if isinstance(model, CardModel):
        return [(Test("value", ">=", (grade.from_score or 0,)), grade.name) for grade in better], worst.name
    rules = {g.name: tuple(n for n, r in enumerate(model.rulings, 1) if r.grade == g.name) for g in better}
    return [(Test("value", "in", numbers), name) for name, numbers in rules.items() if numbers], worst.name
