from io import BytesIO

import pytest
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.export.workbook import to_xlsx
from tests.export.models import AWKWARD, MODELS, assert_agrees, card_of, made_up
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
    assert_agrees(calculated[name], MODELS[name], made_up(MODELS[name]))


@pytest.mark.engines
def test_libreoffice_agrees_on_the_demo_holdout(holdout, tmp_path):
    assert_agrees(*on_libreoffice(tmp_path, [holdout]), *holdout)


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


def test_a_formula_past_excels_limit_is_refused():
    with pytest.raises(InputError, match="too many categories"):
        to_xlsx(card_of(("branch", [f"branch {number}" for number in range(300)])))


def test_a_german_model_has_a_german_workbook():
    book = opened(replace(MODELS["card"], language="de"))
    assert book.sheetnames == ["Rechner", "Punktekarte", "Rechenweg"]
    assert "Entscheidung" in {cell.value for cell in cells(book["Rechner"])}
