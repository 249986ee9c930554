import re
from io import BytesIO
from itertools import accumulate

import pytest
from msgspec.structs import replace

from scorecard.export.workbook import to_xlsx
from scorecard.model.policy import Grade
from tests.export.models import AWKWARD, MODELS, assert_agrees, card_of, long_knock_outs, made_up
from tests.export.runners import on_libreoffice
from tests.support.needs import need_module


def opened(model):
    return need_module("openpyxl").load_workbook(BytesIO(to_xlsx(model)))


def cells(sheet):
    return [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    jobs = [(model, made_up(model)) for model in MODELS.values()]
    return dict(zip(MODELS, on_libreoffice(tmp_path_factory.mktemp("workbooks"), jobs), strict=True))


@pytest.mark.engines
@pytest.mark.parametrize("name", MODELS)
def test_libreoffice_gives_every_answer(calculated, name):
    assert_agrees(calculated[name], MODELS[name], made_up(MODELS[name]), points=False)


@pytest.mark.engines
def test_libreoffice_agrees_on_the_demo_holdout(holdout, tmp_path):
    assert_agrees(*on_libreoffice(tmp_path, [holdout]), *holdout, points=False)


@pytest.mark.parametrize("name", AWKWARD)
def test_users_text_is_never_part_of_a_formula(name):
    model = AWKWARD[name]
    texts = {text for input in model.inputs for text in (input.label, *input.levels) if not text.isalpha()}
    every = [cell for sheet in opened(model) for cell in cells(sheet)]
    assert texts <= {cell.value for cell in every if cell.data_type == "s"}
    assert not [cell.value for cell in every if cell.data_type == "f" and any(text in cell.value[1:] for text in texts)]


def test_the_card_sheet_prints_every_lines_points():
    card = MODELS["card"].card
    points = [
        cell.value
        for cell in opened(MODELS["card"])["Points card"]["C"]
        if cell.data_type == "n" and cell.value is not None
    ]
    assert points[: card.n_lines + 1] == [
        card.base,
        *(line.points for part in card.characteristics for line in part.lines),
    ]


def test_only_the_answers_can_be_typed_in():
    book = opened(MODELS["tree"])
    assert all(sheet.protection.sheet for sheet in book)
    open_cells = [cell for sheet in book for cell in cells(sheet) if not cell.protection.locked]
    assert [cell.parent.title for cell in open_cells] == ["Calculator"] * len(MODELS["tree"].inputs)


def many_grades():
    model = card_of(("income", [float(cut) for cut in range(80)]))
    floors = [*range(580, 505, -1), None]
    grades = tuple(Grade(f"G{at}", 100, 5, 0.05, (0.0, 0.1), floor) for at, floor in enumerate(floors))
    return replace(model, policy=replace(model.policy, grades=grades))


LARGE = {
    "knock-outs": long_knock_outs,
    "categories": lambda: card_of(("branch", [f"branch {number}" for number in range(330)])),
    "inputs": lambda: card_of(
        *((f"input number {number} has a name as long as can be", [1.0]) for number in range(180))
    ),
    "grades": many_grades,
}


@pytest.mark.parametrize("name", LARGE)
def test_every_formula_keeps_within_excels_limits(name):
    """64 nested functions, 8,192 characters, 255 arguments, and 255 characters in a text."""
    for formula in (cell.value for sheet in opened(LARGE[name]()) for cell in cells(sheet) if cell.data_type == "f"):
        signs = re.sub(r'"[^"]*"', "", formula)
        assert max(accumulate((sign == "(") - (sign == ")") for sign in signs)) <= 64
        assert len(formula) <= 8192
        assert signs.count(",") < 255
        assert all(len(text) <= 255 for text in re.findall(r'"([^"]*)"', formula))


@pytest.mark.engines
def test_libreoffice_agrees_on_long_lists(tmp_path):
    jobs = [(model, made_up(model)[::step]) for model, step in ((long_knock_outs(45), 50), (many_grades(), 5))]
    for rows, job in zip(on_libreoffice(tmp_path, jobs), jobs, strict=True):
        assert_agrees(rows, *job)


def test_the_valid_range_stands_beside_the_answer():
    rows = {row[0]: row[2] for row in opened(MODELS["valid ranges"])["Calculator"].values}
    assert rows["age"] == "whole numbers from 21 to 90"


def test_a_german_model_has_a_german_workbook():
    book = opened(replace(MODELS["card"], language="de"))
    assert book.sheetnames == ["Rechner", "Punktekarte", "Rechenweg"]
    assert "Entscheidung" in {cell.value for cell in cells(book["Rechner"])}
