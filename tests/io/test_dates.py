import numpy as np
import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.io.dates import to_dates

DAYS = pd.date_range("2019-12-25", periods=40, freq="11D")


def days(cells, date_format=None):
    return to_dates(pd.Series(cells, name="day"), date_format).astype(str).tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d/%m/%y",
        "%m-%d-%y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%d%b%Y:00:00:00",
        "%Y-%m-%dT23:30:00-05:00",
        "%Y-%m-%d 08:00:00.123",
        "%m/%d/%Y 1:05 PM",
    ],
)
def test_the_usual_spellings(spelling):
    assert days([*DAYS.strftime(spelling), "", None]) == [*DAYS.strftime("%Y-%m-%d"), "NaT", "NaT"]


def test_months_quarters_and_spreadsheet_numbers():
    firsts = ["Oct-2017", "Oct-17", "2017-10", "10/2017", "201710", "2017Q4", "Q4 2017", "1. Okt. 2017", "43009"]
    assert set(days([*firsts, "October 1st, 2017"])) == set(days([43009.5, 20171001.0])) == {"2017-10-01"}


def test_typed_dates_keep_their_local_day():
    late = pd.Series(pd.to_datetime(["2024-03-01 23:30", None])).dt.tz_localize("America/New_York")
    assert days(late) == ["2024-03-01", "NaT"]
    assert to_dates(pd.Series([], dtype="str")).dtype == np.dtype("datetime64[D]")


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(InputError, match=r"Row 2 of 'day' holds '01/02/2024'.*--date-format"):
        days(["01/01/2024", "01/02/2024"])
    assert days(["01/02/2024", "01/02/2024 10:00"], "%d/%m/%Y") == ["2024-02-01"] * 2


@pytest.mark.parametrize("cells", [["2024-01-31", "soon"], ["2024-01-31", "2024-02-31"], ["31/01/2024", "01/31/2024"]])
def test_a_cell_that_is_no_date_is_named(cells):
    with pytest.raises(InputError, match=f"Row 2 of 'day' holds '{cells[1]}'"):
        days(cells)


def test_a_wrong_format_is_refused():
    with pytest.raises(InputError, match="no date format"):
        days(["1/2/2024"], "%Q")
