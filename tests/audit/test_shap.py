import numpy as np
import pandas as pd
import pytest

from scorecard.audit.attribution import _shap, black_box_values
from scorecard.audit.explanation import black_box, waterfalls
from scorecard.audit.reading import read
from tests.audit.books import book_of, loans, numeric
from tests.support.random_models import random_applicants, random_model


def exact_shap(predict, rows, background):
    """shap's own values over every coalition, on the raw columns. It sees each cell as a row number."""
    pool = pd.concat([rows, background], ignore_index=True)

    def from_numbers(numbers):
        cells = {name: pool[name].array.take(numbers[:, at].astype(int)) for at, name in enumerate(pool)}
        return predict(pd.DataFrame(cells))

    numbers = np.tile(np.arange(len(pool), dtype=float)[:, None], pool.shape[1])
    with _shap(0) as shap:
        explainer = shap.KernelExplainer(from_numbers, numbers[len(rows) :])
        return explainer.shap_values(numbers[: len(rows)], nsamples=2**12, l1_reg=False, silent=True)


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("kind", ["card", "tree"])
@pytest.mark.parametrize("seed", range(4))
def test_values_agree_with_shap_on_the_raw_columns_and_add_up(seed, kind, graded):
    model = random_model(seed, kind, graded=graded)
    scorer, frame = model.scorer, random_applicants(model, 26, seed)
    rows, background = frame[:6], frame[6:]
    reading = read(model, rows, background)

    def merit(frame):
        return scorer.merit(scorer.results(frame))

    assert reading.shap.sum(axis=1) == pytest.approx(merit(rows) - merit(background).mean(), abs=1e-12)
    if reading.scored:
        assert reading.shap == pytest.approx(
            exact_shap(merit, rows[reading.scored], background[reading.scored]), abs=1e-6
        )


@pytest.mark.parametrize("kind", ["card", "tree"])
@pytest.mark.parametrize("seed", range(3))
def test_a_waterfall_runs_from_the_mean_to_the_applicant(seed, kind):
    model = random_model(seed, kind)
    background = random_applicants(model, 50, seed)
    for fall in waterfalls(model, background):
        assert fall.start == pytest.approx(model.scorer.merit(model.scorer.results(background)).mean())
        assert fall.start + sum(step.shap for step in fall.steps) == pytest.approx(fall.end)


def test_a_black_box_gets_shap_values_for_every_row_at_once():
    def predict(frame):
        return (frame.income * frame.debt + (frame.sex == "male") * frame.income.clip(0)).to_numpy()

    frame = loans(8)[["income", "debt", "sex"]]
    rows, background = frame[:5], frame[5:]
    against = [background.take([row] * 5) for row in range(3)]
    found = black_box_values(predict, rows, against, [[name] for name in frame], seed=0)
    assert found == pytest.approx(exact_shap(predict, rows, background), abs=1e-9)


def test_a_black_box_is_seen_to_lean_on_a_proxy_in_bounded_repeatable_work():
    frame = loans(5000, plant=numeric).assign(**{f"idle_{n}": 1.0 * np.arange(5000) for n in range(20)})
    book, asked = book_of(frame), []

    def predict(frame):
        asked.append(len(frame))
        return (frame.debt - frame.planted).to_numpy()

    members = book.members("sex")
    sides, columns = (
        {name: members[name] for name in ("female", "male")},
        ["planted", *book.frame.columns.drop("planted")],
    )
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    box = black_box(predict, book, sides, columns, seed=0)
    assert sum(asked) < 11_000
    assert box == black_box(predict, book, sides, columns, seed=0)
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert box.inputs["planted"].low < -1.8 / np.std(predict(frame)) < box.inputs["planted"].high
    assert box.inputs["income"].value == box.rest.value == 0
    assert sum(gap.value for gap in box.inputs.values()) == pytest.approx(box.gap.value, abs=1e-9)
