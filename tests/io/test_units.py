import numpy as np
import pandas as pd
import pytest

import scorecard
from scorecard.errors import InputError
from scorecard.model.derive import asked
from scorecard.model.inputs import Input, Special
from scorecard.model.units import frame_findings

RNG = np.random.default_rng(0)
SHAPES = {
    "income": RNG.lognormal(10.5, 0.5, 2000),
    "balance": RNG.lognormal(7, 1.5, 2000),
    "utilisation": RNG.uniform(0, 100, 2000),
    "days before": -RNG.uniform(7000, 25000, 2000),
    "arrears": RNG.lognormal(6, 1, 2000) * (RNG.random(2000) < 0.3),
    "enquiries": RNG.poisson(2, 2000).astype(float),
}


def findings(trained, given, **known):
    input = Input("x", "number", "X", typical=tuple(np.nanquantile(trained, [0.1, 0.5, 0.9])), **known)
    return frame_findings(pd.DataFrame({"x": given}), [input], None)


@pytest.mark.parametrize("factor", [100, 0.01, 1000, 0.001])
@pytest.mark.parametrize("shape", list(SHAPES)[:5])
def test_cents_thousands_and_fractions_are_found_though_applicants_drift_too(shape, factor):
    (found,) = findings(SHAPES[shape], SHAPES[shape][:200] * 1.2 * factor)
    assert (found.code, found.column) == ("unit_changed", "x")
    assert found.found / found.usual == pytest.approx(1.2 * factor, rel=0.4)


@pytest.mark.parametrize("factor", [12, 1 / 12])
def test_monthly_is_told_from_annual_income(factor):
    assert findings(SHAPES["income"], SHAPES["income"][:50] * factor)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_true_shift_is_no_finding(shape):
    low, high = np.split(np.sort(SHAPES[shape]), 2)
    assert not findings(low, high) and not findings(high, low)
    assert not findings(SHAPES[shape], SHAPES[shape] * 3)


def test_special_codes_and_a_few_applicants_say_nothing_of_the_unit():
    assert not findings(SHAPES["utilisation"], [9999.0] * 50, specials=(Special(9999),))
    assert not findings(SHAPES["income"], SHAPES["income"][:5] * 100)


@pytest.mark.parametrize(("rows", "seen", "codes"), [(5, False, []), (20, False, ["wholly_blank"]), (20, True, [])])
def test_blanks_are_a_finding_once_chance_cannot_explain_them(rows, seen, codes):
    assert [each.code for each in findings(SHAPES["income"], [np.nan] * rows, blank_seen=seen)] == codes


def test_the_command_refuses_with_both_figures_and_can_be_overruled(demo, run, tmp_path, pytestconfig):
    demo.card.save(model := tmp_path / "card.json")
    loans = pd.read_csv(pytestconfig.rootpath / "data/loans.csv", nrows=201)
    number = max((each for each in demo.card.inputs if each.typical), key=lambda each: each.typical[1])
    loans.assign(**{number.name: loans[number.name] * 100}).to_csv(path := tmp_path / "cents.csv", index=False)
    done = run("score", model, path)
    assert (done.exit_code, done.stdout) == (2, "")
    assert f"{number.name!r} seems to have changed its unit. A middle value was {number.typical[1]:,g}" in done.stderr
    assert run("score", model, path, "--no-unit-check").stdout.count("\n") == 202
    for input in asked(demo.card.inputs):
        with pytest.raises(InputError, match=f"{input.name!r} is blank for all 201 applicants"):
            scorecard.score(model, loans.assign(**{input.name: None}))
