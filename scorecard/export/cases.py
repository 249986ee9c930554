"""Made-up applicants with their expected answers, for checking any port of a model.

Each case starts from an applicant whom the model knows in full, and changes as little as it can, so that a wrong
answer points to its cause.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.explanation.parts import Parts, Profile
from scorecard.explanation.values import Value, cell_example
from scorecard.export.bands import limits
from scorecard.export.formula_cases import formula_probes
from scorecard.export.names import free, numeral
from scorecard.export.program import REASONS
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.derive import asked
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.words.reasons import draft_note

Case = tuple[str, Profile]
UNREADABLE, UNSEEN = "unreadable", "never seen before"
MIXES_TRIED, MIXES_KEPT = 5000, 25


def cases(model: Model, *, points: bool = False) -> pd.DataFrame:
    """The id, what the case tests, the raw columns as text, and each scored column as `expected_<name>`.

    A draft says so beside every case, where no loader takes it for a row or a column.
    """
    names, profiles = zip(*_Maker(model).cases(), strict=True)
    if model.draft:
        names = tuple(f"{name}. {draft_note(model)}" for name in names)
    table = _as_text(profiles, model)
    scored = replace(model, id_column=None).score(table, check_units=False, points=points)
    if model.id_column is not None and model.id_column not in table:
        table.insert(0, model.id_column, [str(number) for number in range(1, len(table) + 1)])
    table.insert(int(model.id_column is not None), free("case", table.columns), names)
    return table.join(scored.rename(columns=lambda name: free(f"expected_{name}", table.columns)))


def _as_text(profiles: Sequence[Profile], model: Model) -> pd.DataFrame:
    def text(value: Value) -> str | None:
        return f"{Decimal(numeral(value)):f}" if isinstance(value, float) else value

    columns = {input.name: [text(profile[input.name]) for profile in profiles] for input in asked(model.inputs)}
    return pd.DataFrame(columns, index=range(len(profiles)), dtype="str")


def _edges(grid: Grid) -> Iterator[tuple[str, float]]:
    """Each cut and each end of the valid range, and the nearest value on its other side.

    The step is 1 for whole numbers, and else far finer than any cut.
    """
    ends = [limit for edge in grid.edges for limit in limits(Range(edge))]
    places = max((-int(Decimal(numeral(end)).as_tuple().exponent) for _, end in ends), default=0)
    finest = 0 if (grid.input.whole or grid.input.is_count) and places <= 0 else max(places, 0) + 3
    codes = {special.code for special in grid.input.specials}
    for edge, (operator, end) in zip(grid.edges, ends, strict=True):
        name = "the cut" if edge in grid.cuts else "the end of the valid range"
        places = min(finest, 13 - Decimal(end).adjusted())  # a spreadsheet holds 15 digits
        step = (1 if operator == ">" else -1) * 10.0**-places
        beside = round(end + step, places)
        while beside in codes:
            beside = round(beside + step, places)
        yield f"on {name} at {numeral(end)}", float(end)
        yield f"just {'over' if step > 0 else 'under'} {name} at {numeral(end)}", beside + 0.0


class _Maker:
    def __init__(self, model: Model) -> None:
        self.model, self.grids = model, model.grids()
        self.parts = Parts(self.grids)
        self.examples = {name: self._examples(grid) for name, grid in self.grids.items()}
        # Keeping clear of one condition of each knock-out is enough, and best one that the score does not read.
        unscored = {input.name for input in model.policy.inputs}
        self.clear = {name: np.ones(len(grid.cells), bool) for name, grid in self.grids.items()}
        for knock_out in (knock_out for knock_out in model.policy.knock_outs if knock_out.when):
            condition = min(knock_out.when, key=lambda condition: condition.column not in unscored)
            self.clear[condition.column] &= ~self.grids[condition.column].matches(condition, as_given=True)

    def cases(self) -> Iterator[Case]:
        model = self.model
        made = list(self._card(model) if isinstance(model, CardModel) else self._tree(model))
        start = made[0][1]
        bases = list(self._by_score(model).values()) if isinstance(model, CardModel) else [each for _, each in made]
        for number, knock_out in enumerate(model.policy.knock_outs, 1):
            meeting = self._meeting(knock_out.when, as_given=True)
            profile = start | meeting
            if knock_out.reads_result:
                edges = self._either_side(number - 1, [base | meeting for base in bases])
                made += [(f"knock-out {number}, by the {model.result_name}", edge) for edge in edges]
                profile = next(iter(edges), profile)
            made.append((f"knock-out {number}", profile))
            for column in dict.fromkeys(condition.column for condition in knock_out.when):
                made += self._varied(profile, column, f"knock-out {number}: ")
        if self.grids:
            made.append(("every value is blank", dict.fromkeys([*self.grids, *self.parts.parts])))
            made.append(("every value is unknown", {name: values[-1] for name, values in self.examples.items()}))
        made = [(name, self.parts.consistent(profile)) for name, profile in made]
        yield from made
        yield from self._mixes([profile for _, profile in made])

    def _either_side(self, knock_out: int, profiles: list[Profile]) -> list[Profile]:
        """Of these, one for each score or rule at which a knock-out starts or stops being met. Those met come first."""
        profiles = [self.parts.consistent(profile) for profile in profiles]
        decided = self.model.decide(_as_text(profiles, self.model))
        known = np.flatnonzero(~decided.flagged)
        rows = known[np.unique(decided.results[known], return_index=True)[1]]
        met = decided.knock_outs[knock_out]
        turns = np.flatnonzero(np.diff(met[rows]))
        return [profiles[row] for row in sorted({*rows[turns], *rows[turns + 1]}, key=lambda row: (not met[row], row))]

    def _examples(self, grid: Grid) -> list[Value]:
        """A value for each cell."""
        values = [cell_example(cell, grid.input) for cell in grid.cells[:-1]]
        levels = [value for value in values if isinstance(value, str)]
        return [*values, UNREADABLE if grid.input.kind == "number" else free(UNSEEN, levels)]

    def _ranked(self, column: str, conditions: Sequence[Condition], as_given: bool = False) -> list[tuple[bool, Value]]:
        """Values that meet the conditions, plainest first, each with whether it is known and clear of knock-outs."""
        grid, clear = self.grids[column], self.clear[column]
        each = (grid.matches(c, as_given=as_given) for c in conditions if c.column == column)
        met = np.logical_and.reduce([grid.known | True, *each])
        cells = sorted(np.flatnonzero(met), key=lambda cell: (not grid.known[cell], not clear[cell]))
        return [(bool(grid.known[cell] and clear[cell]), self.examples[column][cell]) for cell in cells]

    def _meeting(self, conditions: Sequence[Condition], as_given: bool = False) -> Profile:
        return {c.column: value for c in conditions for _, value in self._ranked(c.column, conditions, as_given)[:1]}

    def _plain(self) -> Profile:
        return {name: self._ranked(name, ())[0][1] for name in self.grids}

    def _probes(self, grid: Grid) -> Iterator[tuple[str, Value]]:
        input = grid.input
        yield from _edges(grid)
        for cell, value in zip(grid.cells, self.examples[input.name], strict=True):
            if cell.state != "range":
                code = f"the special code {value:.15g}" if cell.state == "special" else cell.flag
                yield str(value) if cell.state == "level" else code, value
        for level in [level for level in input.levels if level.swapcase().swapcase() == level][:1]:
            yield f"{level}, with spaces and in another case", f" {level.swapcase()} "

    def _varied(self, profile: Profile, column: str, prefix: str = "") -> list[Case]:
        raw = self.parts.consistent(profile)
        if column in self.parts.formulas:
            probes = formula_probes(self.parts, column, raw)
        else:
            probes = ((what, {column: value}) for what, value in self._probes(self.grids[column]))
        return [(f"{prefix}{column} is {what}", raw | changes) for what, changes in probes]

    def _card(self, model: CardModel) -> Iterator[Case]:
        by_score = self._by_score(model)
        scores = sorted(by_score)
        start = by_score[next((score for score in scores if score >= model.cutoffs.approve_from), scores[-1])]
        yield "the applicant whom later cases vary", start
        yield from (("the highest score", by_score[scores[-1]]), ("the lowest score", by_score[scores[0]]))
        floors = {"approve": model.cutoffs.approve_from, "refer": model.cutoffs.refer_from}
        floors |= {f"grade {g.name}": g.from_score for g in model.policy.grades if g.from_score is not None}
        if floors["refer"] == floors["approve"]:
            del floors["refer"]
        for name, floor in floors.items():
            at = int(np.searchsorted(scores, floor))
            yield from ((f"the lowest score for {name}", by_score[score]) for score in scores[at : at + 1])
            yield from ((f"the highest score under {name}", by_score[score]) for score in scores[:at][-1:])
        for part in model.card.characteristics:
            yield from self._varied(start, part.column)
            for number, line in enumerate(part.lines, 1):
                yield f"{part.column} is in line {number}", start | self._meeting([line.when])

    def _by_score(self, model: CardModel) -> dict[int, Profile]:
        """One applicant for every score that can be reached without a flag or a knock-out."""
        by_score = {model.card.base: self._plain()}
        for part in model.card.characteristics:
            best = [
                (line.points, *ranked) for line in part.lines for ranked in self._ranked(part.column, [line.when])[:1]
            ]
            usable = [(points, value) for points, plain, value in best if plain or not any(b[1] for b in best)]
            by_score = {
                score + points: profile | {part.column: value}
                for score, profile in by_score.items()
                for points, value in usable
            }
        if not self.parts.formulas:
            return by_score
        # Inputs that share a part cannot take every mix of lines, so each applicant is scored again.
        profiles = [self.parts.consistent(profile) for profile in by_score.values()]
        decided = model.decide(_as_text(profiles, model))
        return {int(decided.results[at]): profiles[at] for at in np.flatnonzero(~decided.barred | decided.barred.all())}

    def _tree(self, model: TreeModel) -> Iterator[Case]:
        """Every value of every question, tried from each rule, reaches each question wherever it stands."""
        pairs = zip(model.tree.rules, model.rulings, strict=True)
        rules = [rule for rule, _ in sorted(pairs, key=lambda pair: pair[1].decision != "approve")]
        profiles = [self._plain() | self._meeting(rule.conditions) for rule in rules]
        yield from ((f"rule {rule.number}", profile) for rule, profile in zip(rules, profiles, strict=True))
        seen = set()
        for rule, profile in zip(rules, profiles, strict=True):
            for condition in rule.conditions:
                varied = self._varied(profile, condition.column, f"from rule {rule.number}: ")
                reached = model.tree.results(_as_text([changed for _, changed in varied], model))
                sources = model.input(condition.column).sources
                for (name, changed), number in zip(varied, reached, strict=True):
                    if (route := (number, condition.column, *(changed[each.name] for each in sources))) not in seen:
                        seen.add(route)
                        yield name, changed

    def _mixes(self, earlier: list[Profile]) -> Iterator[Case]:
        """Random known values test the order of reasons. Some are kept for a reason that no case has shown yet."""
        if not self.grids:
            return
        random = np.random.default_rng(0)
        columns = {}
        for name in (name for name in self.grids if name not in self.parts.formulas):
            ranked = self._ranked(name, ())
            values = [value for plain, value in ranked if plain] or [ranked[0][1]]
            columns[name] = [values[pick] for pick in random.integers(len(values), size=MIXES_TRIED)]
        columns |= self.parts.typical(random, MIXES_TRIED)
        mixes = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        scored = replace(self.model, id_column=None).score(_as_text(earlier + mixes, self.model), check_units=False)
        reasons = scored[list(REASONS)].fillna("").to_numpy()
        shown = set(reasons[: len(earlier)].ravel())
        for number, (profile, given) in enumerate(zip(mixes, reasons[len(earlier) :], strict=True)):
            if number < MIXES_KEPT or not shown.issuperset(given):
                shown.update(given)
                yield "a mix of values", profile
