"""The edits that a person can make to a card or a tree. Each sees the model as the edits before it left it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.model.card import Line
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Branch, Leaf, Rule, Split, Tree
from scorecard.settings.syntax import resolve, spell
from scorecard.values.names import key


@contextmanager
def named(what: str) -> Iterator[None]:
    """Say which entry of the settings file a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from error


def conditions_in(text: str, scorer: Scorer) -> list[Condition]:
    def find(name: str) -> Input:
        named_inputs = [input for input in scorer.inputs if key(input.name) == key(name)]
        if not named_inputs:
            raise InputError(f"The model does not use {name!r}. It uses {listed(i.name for i in scorer.inputs)}.")
        return named_inputs[0]

    by_column = resolve(text, find).values()
    if any(len(conditions) > 1 for conditions in by_column):
        raise InputError(f"{text!r} must give one range for each column.")
    return [conditions[0] for conditions in by_column]


def condition_in(text: str, scorer: Scorer) -> Condition:
    first, *others = conditions_in(text, scorer)
    if others:
        raise InputError(f"{text!r} must test one column.")
    return first


def find_threshold(text: str, scorer: Scorer, conditions: Iterable[Condition]) -> tuple[str, float]:
    """The column and the cut of a text such as "income < 20000"."""
    wanted = condition_in(text, scorer)
    cuts = sorted({end for condition in conditions if condition.column == wanted.column for end in _ends(condition)})
    if len(_ends(wanted)) != 1 or _ends(wanted)[0] not in cuts:
        choices = _choices(spell(Condition(wanted.column, Range(None, cut))) for cut in cuts)
        raise InputError(f"There is no threshold {text!r}. {wanted.column!r} has{choices or ' none.'}")
    return wanted.column, _ends(wanted)[0]


def check_threshold(cut: float, input: Input) -> None:
    """A threshold with no valid number on one side would print a line that nobody can meet."""
    if not input.numbers_seen:
        raise InputError(f"Training held no amount of {input.name!r}, so no line can hold a range of it.")
    if input.valid and not input.valid[0] < cut <= input.valid[1]:
        low, high = input.valid
        raise InputError(
            f"{input.name!r} is valid from {low:.15g} to {high:.15g}, so a threshold at {cut:.15g} leaves one side "
            "empty. Choose another, or widen `valid` in the column's settings."
        )


def moved(condition: Condition, column: str, cut: float, to: float) -> Condition:
    if condition.column != column or condition.range is None:
        return condition
    low, high = (to if end == cut else end for end in (condition.range.low, condition.range.high))
    if low is not None and high is not None and low >= high:
        raise InputError(f"The move passes the next threshold, and leaves nothing of {spell(condition)!r}.")
    return replace(condition, range=Range(low, high))


def moved_in_tree(node: Split | Leaf, column: str, cut: float, to: float) -> Split | Leaf:
    if isinstance(node, Leaf):
        return node
    branches = (Branch(moved(b.when, column, cut, to), moved_in_tree(b.then, column, cut, to)) for b in node.branches)
    return Split(tuple(branches))


def find_line(text: str, scorer: Scorer, lines: Sequence[Line]) -> int:
    wanted = condition_in(text, scorer)
    spelt = [spell(line.when) for line in lines]
    if spell(wanted) not in spelt:
        choices = _choices(spell(line.when) for line in lines if line.when.column == wanted.column)
        raise InputError(f"There is no line {text!r}. The lines of {wanted.column!r} are{choices}")
    return spelt.index(spell(wanted))


def with_values(condition: Condition, text: str, scorer: Scorer) -> Condition:
    """A line with a new range or new categories. It keeps its blank and its special codes."""
    new = condition_in(text, scorer)
    if new.column != condition.column or new.codes or new.blank:
        raise InputError(f"values must give a range or categories of {condition.column!r}.")
    if unseen := set(new.levels) - set(scorer.input(new.column).levels):
        raise InputError(f"Training never saw {listed(sorted(unseen))}, so no line can hold it.")
    for end in _ends(new):
        check_threshold(end, scorer.input(new.column))
    return replace(condition, range=new.range, levels=new.levels)


def find_rule(number: int, when: str | None, tree: Tree) -> Rule:
    """A refit can renumber the rules, so the number and the conditions must name the same one."""
    rules = tree.rules
    if not 1 <= number <= len(rules):
        raise InputError(f"There is no rule {number}. The rules run from 1 to {len(rules)}.")
    rule = rules[number - 1]
    given = set(map(spell, conditions_in(when, tree))) if when else set()
    matching = [other.number for other in rules if set(map(spell, other.conditions)) == given]
    if number not in matching:
        text = " and ".join(map(spell, rule.conditions)).replace("\\", "\\\\").replace('"', '\\"')
        if not when:
            raise InputError(f'Add the conditions of rule {number}, so that a refit cannot mislead:\n  when = "{text}"')
        now = f"Those conditions are now rule {matching[0]}" if matching else "No rule has those conditions"
        raise InputError(f'{now}. Rule {number} is:\n  when = "{text}"')
    return rule


def _ends(condition: Condition) -> list[float]:
    return [end for end in (condition.range.low, condition.range.high) if end is not None] if condition.range else []


def _choices(texts: Iterable[str]) -> str:
    return "".join(f"\n  {text}" for text in texts)
