import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from babel.numbers import format_currency, format_decimal

from scorecard.errors import InputError
from scorecard.values.numbers import read_numbers, to_numbers

BLANK, UNREADABLE = np.nan, np.inf
CELLS = {
    "12": 12, " 12 ": 12, "+5": 5, "-0.5": -0.5, ".5": 0.5, "1e3": 1000, "1,5E+03": 1500, "007": 7,
    "12,5": 12.5, "0,125": 0.125, "1234,567": 1234.567, "1.234,56": 1234.56, "1,234.56": 1234.56,
    "1.234.567": 1234567, "1 234,5": 1234.5, "1\u202f234": 1234, "1’234.5": 1234.5, "12,34,567": 1234567,
    "$1,200": 1200, "1.200 €": 1200, "€1.200": 1200, "EUR 12,50": 12.5, "1.200,-": 1200, "-$5": -5, "$-5": -5,
    "($1,200.50)": -1200.5, "(40)": -40, "40-": -40, "4-": -4, "−4": -4,
    "83.7%": 83.7, "83,7 %": 83.7, "3+": 3, "１２": 12,
    "": BLANK, "  ": BLANK, "NA": BLANK, "n/a": BLANK, "NaN": BLANK, "NULL": BLANK, "?": BLANK,
    **dict.fromkeys(["#DIV/0!", "#N/A", "-", "None", "inf", "-1e999", "1-2", "1.2.3", "12,34,5", "10²"], UNREADABLE),
    **dict.fromkeys(["about 5", "5k", "<20%", "0x10", "$", "e", "--5", "(-5)", "1 2", "2024-01-02"], UNREADABLE),
}  # fmt: skip


def numbers(cells, dtype="str", decimal=None):
    return to_numbers(pd.Series(cells, dtype=dtype, name="x"), decimal)


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_clear_cells_need_no_decimal_mark(dtype, decimal):
    np.testing.assert_array_equal(numbers([*CELLS, None], dtype, decimal), [*CELLS.values(), BLANK])


def test_a_cell_reads_the_same_alone():
    np.testing.assert_array_equal([numbers([cell])[0] for cell in CELLS], list(CELLS.values()))


def test_doubtful_cells_follow_the_mark():
    assert numbers(["1.234", "1,234"]).tolist() == [1.234, 1234]
    assert numbers(["1.234", "1,234"], decimal=",").tolist() == [1234, 1.234]
    assert numbers(["1.234", "5"], decimal=",").tolist() == [1234, 5]


def test_a_doubtful_cell_among_decimal_commas_is_refused():
    with pytest.raises(InputError, match=r"Row 2 of 'x' holds '1.200', which may be 1.2 or 1200"):
        numbers(["12,5", "1.200"])


def test_true_numbers_among_text_are_never_doubtful():
    assert numbers([1.234, Decimal("2.500"), "1.234", True], object, ",").tolist() == [1.234, 2.5, 1234, 1]


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float32", "Float64", "double[pyarrow]", object])
def test_typed_numbers_keep_their_printed_value(dtype):
    np.testing.assert_array_equal(numbers([0.7, None, 0.3], dtype), [0.7, BLANK, 0.3])


def test_text_gives_the_nearest_float():
    values = np.random.default_rng(0).normal(size=2000) * 10.0 ** np.arange(-10, 10).repeat(100)
    assert numbers([repr(float(value)) for value in values]).tolist() == values.tolist()


@pytest.mark.parametrize(
    ("locale", "mark", "currency"),
    [
        ("en_US", ".", "USD"),
        ("en_IN", ".", "INR"),
        ("de_CH", ".", "CHF"),
        ("de_DE", ",", "EUR"),
        ("fr_FR", ",", "EUR"),
        ("nl_NL", ",", "EUR"),
        ("pt_BR", ",", "BRL"),
    ],
)
def test_numbers_as_each_country_writes_them(locale, mark, currency):
    rng = random.Random(locale)
    values = [
        Decimal(rng.randint(-(10**digits), 10**digits)).scaleb(-rng.randint(0, 2)) for digits in [*range(10)] * 20
    ]
    expected = list(map(float, values))
    assert numbers([format_decimal(value, locale=locale) for value in values], decimal=mark).tolist() == expected
    for style in ("standard", "accounting"):
        money = [format_currency(value, currency, locale=locale, format_type=style) for value in values]
        assert numbers(money).tolist() == expected


@pytest.mark.parametrize("seed", range(3))
def test_no_scramble_crashes_or_changes_its_digits(seed):
    rng = random.Random(seed)
    signs = [*"0123456789" * 3, *".,.,-+ '()%$€e\u00a0−\n\0²x", "EUR", "nan"]
    cells = ["".join(rng.choices(signs, k=rng.randint(0, 8))) for _ in range(4000)]
    for decimal in ".,":
        read = numbers(cells, decimal=decimal)
        np.testing.assert_array_equal([numbers([cell], decimal=decimal)[0] for cell in cells[:40]], read[:40])
        for cell, value in zip(cells, read, strict=True):
            if np.isfinite(value) and "e" not in cell:
                digits = "".join(sign for sign in cell if sign.isdigit()).strip("0")
                assert f"{abs(value):.8f}".replace(".", "").strip("0") == digits, cell


def test_a_slice_is_read_without_its_neighbours():
    cells = pd.Series(["5%", "1.5", "2"], dtype="str")
    assert read_numbers(cells).percents and not read_numbers(cells[1:]).percents
