import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.io.applicants import read_applicants
from tests.intake.loans import loans, taken
from tests.support.random_models import random_applicants, random_model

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


@pytest.mark.parametrize("unit", ["%", ""])
def test_a_cell_displayed_as_a_percentage_is_read_as_displayed(tmp_path, unit):
    frame, formats = applicants([0.384, 0.07, 0.01234, 50, 12.5]), ["0.0%", "0%", "0.000%", "General", '0.0"%"']
    path = workbook(tmp_path / "new.xlsx", frame, NUMBER.name, formats)
    assert read_applicants(path, [model(unit, 90)])[NUMBER.name].tolist() == [38.4, 7, 1.234, 50, 12.5]
    with pytest.raises(InputError, match=r"percentages such as 38\.4%"):
        read_applicants(path, [model("", 0.9)])


def test_a_build_reads_a_workbooks_percentages_as_it_reads_those_of_a_csv_file(tmp_path):
    book = taken(workbook(tmp_path / "loans.xlsx", loans(20, used=0.29), "used", ["0%"] * 20))[0]
    assert set(book.frame["used"]) == {29} and book.percents == {"used"}


@pytest.mark.parametrize("cell", ["83.7%", "2%", "0.5%"])
def test_no_percentage_however_small_meets_a_model_of_fractions(cell):
    with pytest.raises(InputError, match="in training it was a fraction"):
        read_applicants(applicants([cell]), [model("", 0.9)])
    assert read_applicants(applicants([cell]), [model("%", 0.9)])[NUMBER.name][0] == float(cell[:-1])


def test_a_batch_of_fractions_does_not_meet_a_model_in_percent():
    with pytest.raises(InputError, match=r"was 45 in training and is 0\.837 here"):
        read_applicants(applicants([0.837] * 10), [model("%", 90)])
    for small in ([0.837], ["0.837%"] * 10):
        assert set(read_applicants(applicants(small), [model("%", 90)])[NUMBER.name]) == {0.837}
