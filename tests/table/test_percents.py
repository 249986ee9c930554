import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.table.applicants import read_applicants
from tests.support.random_models import random_applicants, random_model
from tests.table.loans import loans, taken

MODEL = random_model(3, "card")
NUMBER = next(input for input in MODEL.card.inputs if input.kind == "number")


def model(unit, high):
    own = replace(NUMBER, unit=unit, typical=(high / 9, high / 2, high))
    return replace(MODEL, card=replace(MODEL.card, inputs=tuple(own if i is NUMBER else i for i in MODEL.card.inputs)))


def applicants(values):
    return random_applicants(MODEL, len(values), 0).assign(**{NUMBER.name: pd.Series(values, dtype=object)})


def workbook(path, frame, column, formats):
    frame.to_excel(path, index=False, startrow=2, startcol=1)
    book = openpyxl.load_workbook(path)
    for row, shown in enumerate(formats, 4):
        book.active.cell(row, frame.columns.get_loc(column) + 2).number_format = shown
    book.save(path)
    return path


def test_a_book_remembers_which_columns_are_in_percent():
    frame = loans(60, used=[f"{n}.5%" for n in range(60)], stray=["5%", *map(str, range(100, 159))])
    assert taken(frame)[0].percents == {"used"}


def test_a_cell_displayed_as_a_percentage_is_read_on_the_models_scale(tmp_path):
    frame, formats = applicants([0.837, 0.07, 0.5, 12.5]), ["0.0%", "0%", "General", '0.0"%"']
    path = workbook(tmp_path / "new.xlsx", frame, NUMBER.name, formats)
    assert read_applicants(path, [model("%", 90)])[NUMBER.name].tolist() == [83.7, 7, 0.5, 12.5]
    assert read_applicants(path, [model("", 0.9)])[NUMBER.name].tolist() == [0.837, 0.07, 0.5, 12.5]


def test_a_build_reads_a_column_as_displayed_if_its_unit_is_percent(tmp_path):
    path = workbook(tmp_path / "loans.xlsx", loans(20, used=0.29), "used", ["0%"] * 20)
    assert set(taken(path)[0].frame["used"]) == {0.29}
    assert set(taken(path, columns={"used": {"unit": "%"}})[0].frame["used"]) == {29}


@pytest.mark.parametrize("cell", ["83.7%", "2%", "0.5%"])
def test_no_percentage_however_small_meets_a_model_of_fractions(cell):
    with pytest.raises(InputError, match="otherwise a fraction"):
        read_applicants(applicants([cell]), [model("", 0.9)])
    assert read_applicants(applicants([cell]), [model("%", 0.9)])[NUMBER.name][0] == float(cell[:-1])


def test_a_batch_of_fractions_does_not_meet_a_model_in_percent():
    with pytest.raises(InputError, match="Multiply it by 100"):
        read_applicants(applicants([0.837] * 10), [model("%", 90)])
    for small in ([0.837], ["0.837%"] * 10):
        assert set(read_applicants(applicants(small), [model("%", 90)])[NUMBER.name]) == {0.837}
