import numpy as np
import pandas as pd
import pytest

from scorecard.errors import InputError
from tests.intake.loans import loans, screened, taken


def test_every_row_and_column_is_accounted_for():
    frame = loans(100, id=range(100), sex=["f", "m"] * 50, opened=pd.date_range("2024", periods=100), w=1, old=0)
    frame.loc[:4, "status"], frame.loc[5, "status"], frame.loc[6, "w"], frame.loc[7, "income"] = "Late", "", 0, -9
    frame = pd.concat([frame, frame.iloc[[50]], pd.DataFrame(index=[0])])
    book, intake = taken(frame, good="good", id="ID", protected="Sex", weight="w", ignore="old", special=[-9])
    assert {str(cause): rows for cause, rows in intake.left_out.items()} == {
        "empty": 1,
        "no outcome yet": 6,
        "a weight of 0": 1,
        "an exact duplicate of an earlier row": 1,
    }
    assert (intake.rows_read, intake.rows_kept, len(book), intake.id_column) == (102, 93, 93, "id")
    assert [column.name for column in intake.columns] == list(frame.columns)
    assert intake.columns[0].special == 1
    assert set(intake.excluded) == {"id", "sex", "opened", "w", "old"}
    assert book.inputs == ("income", "ratio", "home")
    assert list(book.frame) == ["income", "ratio", "home", "old"] and list(book.protected) == ["sex"]
    assert "'Late'" in str(intake.notices[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bad": None}, "Name the bad outcome with --bad.*'good', 'bad'"),
        ({"bad": "default"}, "No row has the label 'default'.*'good', 'bad'"),
        ({"bad": ["bad", "good"]}, "Every loan is bad"),
        ({"good": "BAD"}, "both bad and good"),
        ({"order": ["bad", "fine"]}, "holds 'good', which is not among the grades"),
        ({"order": ["bad", "Bad", "good"]}, "each once"),
        ({"order": ["bad", "good"], "bad_up_to": "good"}, "--bad-up-to must be one of 'bad'"),
        ({"order": ["bad", "good"], "bad": "bad"}, "not both"),
        ({"target": "state"}, "--target: There is no column 'state'"),
        *(({key: "nope"}, f"--{key}: There is no") for key in ("protected", "id", "date", "weight", "ignore", "allow")),
        ({"columns": {"nope": {}}}, r"\[columns.nope\]: There is no column"),
        ({"protected": "home", "allow": "home"}, "cannot be an input: it is a protected column"),
        ({"protected": "home", "columns": {"home": {"use": "always"}}}, "cannot be an input"),
        ({"protected": "status"}, "both --target and --protected"),
        ({"weight": "home"}, "Row 1 of 'home' holds .* a weight must be a number"),
        ({"columns": {"home": {"kind": "number"}}}, "holds no number"),
        ({"ignore": ["income", "home"], "columns": {"ratio": {"use": "never"}}}, "No column is left"),
    ],
)
def test_settings_that_do_not_fit_the_data_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        taken(loans(40), **options)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (loans(0), "a header but no rows"),
        (loans(8), "needs 10 loans"),
        (loans(40, status=None), "blank in every row"),
        (loans(30, status=["bad", "good", "late"] * 10), "name the good ones too"),
        (loans(40, Income=1), "2 columns are called 'income'"),
    ],
)
def test_a_book_that_cannot_teach_is_refused(frame, message):
    with pytest.raises(InputError, match=message):
        taken(frame)


def test_labels_are_mapped_by_value_however_spelt():
    assert (
        taken(
            loans(12, status=["1.0", "0.0", ""] * 3 + ["1.0"] * 3).pipe(lambda f: pd.concat([f, f])),
            bad=1,
            duplicates="keep",
        )[0].bad.sum()
        == 12
    )
    book = taken(loans(12, status=[" HIGH", "low", "Mid", "high"] * 3), order="lowest,Low,mid,High", bad_up_to="LOW")[0]
    assert book.levels[:4].tolist() == [3, 1, 2, 3] and book.bad.sum() == 3


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0", "1", "2", "3+"], "number"),
        (["$1,200", "NA", "#DIV/0!", "$50"], "number"),
        ([*map(str, range(30)), *["Exempt"] * 10], "number"),
        (["1"] * 39 + ["l"], "number"),
        (["1", "2", "3", "5-24"], "category"),
        (["36 months", "60 months"], "category"),
        ([True, False], "category"),
        (["NA", "None"], "category"),
        (["NA"] * 39 + ["5"], "number"),
        (["Aug-2017", "Sep-2018"], "date"),
        (["01/02/2024", "03/04/2024"], "date"),
    ],
)
def test_a_columns_kind(cells, kind):
    assert taken(loans(40, x=cells * (40 // len(cells))))[1].columns[-1].kind == kind


def test_numbers_are_dates_only_under_a_dates_name():
    intake = taken(loans(40, start_date=[20240131, 20231201] * 20, salary=[45000, 43000] * 20))[1]
    assert list(intake.excluded) == ["start_date"]


def test_settings_can_make_codes_a_category():
    book = taken(
        loans(40, x=[1, 2] * 20, y=["01", "2"] * 20), columns={"X": {"kind": "category"}, "y": {"order": [2]}}
    )[0]
    assert list(book.frame["x"].cat.categories) == ["1", "2"] and list(book.frame["y"].cat.categories) == ["01", "2"]


def test_the_true_bad_rate_is_folded_into_the_weights():
    frame = loans(w=[1, 3] * 200)
    book = taken(frame, weight="w", true_bad_rate=0.04)[0]
    assert np.average(book.bad, weights=book.weights) == pytest.approx(0.04)
    assert book.weights.sum() == pytest.approx(800)
    assert len(np.unique((book.weights / frame["w"]).round(9))) == 2


def test_periods_in_which_most_loans_are_open_are_left_out():
    frame = loans(600, day=np.repeat(["2023-01-15", "2023-02-15", "2023-03-15"], 200))
    frame.loc[180:199, "status"] = frame.loc[450:, "status"] = "open"
    book, intake = taken(frame, good="good", date="day")
    assert list(intake.left_out.values()) == [170, 50] and str(book.dates.max()) == "2023-02-15"
    assert "2023-03" in str(intake.notices[1])


def test_a_book_that_is_mostly_open_throughout_is_kept_with_a_notice():
    frame = loans(600, day=np.repeat(["2023-01-15", "2023-02-15"], 300))
    frame.loc[frame.index % 3 > 0, "status"] = None
    book, intake = taken(frame, date="day")
    assert len(book) == 200 and "nearly every period" in str(intake.notices[1])


def coarse(rows, seed):
    rng = np.random.default_rng(seed)
    grade = rng.integers(0, 5, rows)
    columns = {
        "grade": grade,
        "rate": grade * 2.5,
        "home": rng.choice(["own", "rent"], rows),
        "age": rng.integers(20, 60, rows),
    }
    return pd.DataFrame(columns).assign(status=np.where(rng.random(rows) < 0.1 * grade, "bad", "good"))


@pytest.mark.parametrize("rows", [60, 150, 1000, 20_000])
def test_look_alikes_in_a_coarse_table_stay(rows):
    for seed in range(5):
        for frame in (coarse(rows, seed), coarse(rows, seed).drop(columns="age")):
            book, intake = taken(frame)
            assert len(book) == rows and intake.duplicates == frame.duplicated().sum()


def test_thin_files_that_agree_in_many_columns_stay():
    rng = np.random.default_rng(0)
    active = rng.random(3000) < 0.8
    frame = coarse(3000, 0).assign(**{f"bill{n}": active * rng.integers(1, 9999, 3000) for n in range(12)})
    book, intake = taken(frame)
    assert intake.duplicates > 100 and len(book) == 3000


@pytest.mark.parametrize(("mode", "rows"), [("auto", 100), ("drop", 100), ("keep", 160)])
def test_copies_are_dropped_unless_kept(mode, rows):
    book, intake = taken(pd.concat([loans(100), loans(100).head(60)]), duplicates=mode)
    assert (len(book), intake.duplicates) == (rows, 60) and str(intake.notices[0]).startswith("60 of 160 rows")


@pytest.mark.parametrize("special", [[-9], None])
def test_rows_of_nothing_but_codes_stay(special):
    frame = loans(300, home=np.arange(300.0))
    frame.loc[:49, ["income", "ratio", "home"]] = -9
    assert len(taken(frame, special=special)[0]) == 300
    assert len(taken(frame, special=special, duplicates="drop")[0]) == 252


@pytest.mark.parametrize("options", [{"id": "x"}, {"id": "x", "duplicates": "drop"}, {}, {"ignore": "x"}])
def test_copies_under_fresh_ids_stay_together(options):
    book, intake = taken(pd.concat([loans(100), loans(100).head(60)]).assign(x=range(160)), **options)
    assert book.borrowers.tolist() == [*range(100), *range(60)] and "in all but its id" in str(intake.notices[0])


def test_copies_that_are_kept_stay_together_and_look_alikes_do_not():
    assert taken(pd.concat([loans(50)] * 2), duplicates="keep")[0].borrowers.tolist() == [*range(50)] * 2
    assert taken(coarse(1000, 0).assign(id=range(1000)), id="id")[0].borrowers is None


@pytest.mark.parametrize(
    "cells",
    [pd.array([1, None], "Int64"), pd.array([True, None]), pd.arrays.SparseArray([0, 1]), [1e308, -1e308], [b"a", {}]],
)
def test_a_frame_may_hold_any_type(cells):
    frame = loans(40, x=pd.Series(cells).repeat(20).reset_index(drop=True))
    assert screened(frame)[0].frame["x"].nunique(dropna=False) == 2


@pytest.mark.parametrize(("weight", "kept"), [(1, 270), (None, 270), (5, 200)])
def test_the_open_share_of_a_period_is_weighted(weight, kept):
    frame = loans(300, day=["2023-01-05"] * 200 + ["2023-02-05"] * 100, w=[1] * 270 + [weight] * 30)
    frame.loc[270:, "status"] = None
    assert len(taken(frame, date="day", weight="w")[0]) == kept
