import contextlib
import random

import pandas as pd
import pytest

from scorecard import InputError
from scorecard.cli.build import command
from scorecard.resources import bundled
from scorecard.settings.load import load_settings, recorded
from scorecard.settings.settings import Settings


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "settings.toml").write_text(text, "utf-8")
        return tmp_path / "settings.toml"

    return write


def test_every_build_flag_is_a_key():
    assert {option.name for option in command.params} - set(Settings.__struct_fields__) == {"data", "config"}


def test_values_may_be_typed_as_on_the_command_line():
    settings = load_settings(bad=1, protected="sex", order="Low, High", special="-7,-8", costs="5:1", baselines="none")
    assert (settings.bad, settings.protected, settings.order) == (("1",), ("sex",), ("Low", "High"))
    assert (settings.special, settings.costs, settings.baselines) == ((-7.0, -8.0), (5.0, 1.0), ())
    assert load_settings(bad="Late, 30 days").bad == ("Late, 30 days",)


def test_a_flag_wins_over_the_file_and_over_its_other_cut_off(written):
    path = written("\ufeffmax-lines = 20\nseed = 3\napproval_rate = 0.5")
    settings = load_settings(path, max_lines=30, seed=None, max_bad_rate=0.05)
    assert (settings.max_lines, settings.seed, settings.approval_rate, settings.max_bad_rate) == (30, 3, None, 0.05)


def test_a_flag_wins_over_the_files_other_outcome_and_referral(written):
    settings = load_settings(written('bad = "a"\ngood = "b"\nrefer_band = 0.1'), order="a,b", refer_from=500)
    assert (settings.bad, settings.good, settings.refer_band) == ((), (), None)


def test_a_keyword_leaves_the_rest_of_the_files_section(written):
    path = written('[audit]\nsmallest-cell = 30\n[columns.a]\nuse = "never"\nspecial = [-7]')
    settings = load_settings(path, audit={"alternatives": False}, columns={"b": {"unit": "%"}})
    assert (settings.audit.smallest_cell, settings.audit.alternatives) == (30, False)
    assert (settings.column("a").use, settings.specials("a"), settings.column("b").unit) == ("never", {-7: ""}, "%")


@pytest.mark.parametrize("names", [{"b", "a"}, pd.Index(["a", "b"]), pd.Series(["a", "b"]), {"a": 1, "b": 2}.keys()])
def test_any_collection_is_a_list(names):
    assert load_settings(ignore=names).ignore == ("a", "b")


def test_paths_are_beside_the_file_and_never_recorded(written, tmp_path):
    settings = load_settings(written('out = "secret"\n[lender]\nlogo = "logo.png"'))
    assert settings.lender.logo == str(tmp_path / "logo.png")
    assert "logo" not in str(recorded(settings))
    assert "secret" not in str(recorded(settings))
    assert load_settings(**recorded(settings)).max_lines == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_line = 3", "Did you mean 'max_lines'"),
        ("[columns.age]\nlabell = 'Age'", "under columns.age. Did you mean 'label'"),
        ("approval_rate = 70", "approval_rate is wrong"),
        ("balance = 'smite'", "cannot be 'smite'. Choose from"),
        ("approval_rate = 0.5\nmax_bad_rate = 0.1", "one way to set the cut-off"),
        ("[columns.age]\ncuts = ['x']", r"columns.age.cuts\[0\] is wrong. Expected a number, got text"),
        ("[lender]\nseed = 3", "Move it to the top"),
        ("[columns.age]\n[columns.AGE]", "two sections for the column 'age'"),
        ("max-lines = 3\nmax_lines = 4", "max_lines is given twice"),
        ("seed = 1\ntarget = “y”", "The line reads 'target = “y”'"),
        ("[columns.age]\nvalid = [90, 18]", "columns.age is wrong. Write valid as .low, high., with low under"),
        ("[columns.age]\nvalid = [18]", "columns.age.valid is wrong"),
        ("[columns.age]\nvalid = [18, inf]", r"columns.age.valid\[1\] is wrong"),
        ("[columns.age]\nvalid = [18, 90]\ncuts = [18, 30]", "valid numbers on both sides, unlike '18'"),
        ("[columns.home]\nvalid = [0, 1]\nkind = 'category'", "either numbers"),
        ("[columns.age]\nkind = 'age'\norder = ['a', 'b']", "either numbers"),
        ("format = 3", "settings format 3"),
        ("target = ", "not a TOML file"),
    ],
)
def test_a_mistake_is_named(written, text, message):
    with pytest.raises(InputError, match=message):
        load_settings(written(text))


def test_fuzzed_settings_load_or_are_refused(written):
    rng, lines = random.Random(0), (bundled("data") / "loans.toml").read_text().splitlines()
    values = [
        "nan",
        "inf",
        "-1",
        "0",
        "1e400",
        "true",
        '""',
        '"x"',
        "[]",
        "[[1]]",
        "{}",
        "{a = 1}",
        "1979-05-27",
        "[1, 'a']",
    ]
    keys, loaded = [*Settings.__struct_fields__, "cuts", "groups", "risk", "special", "when", "logo"], 0
    for _ in range(500):
        mutant = list(lines)
        mutant[rng.randrange(len(lines))] = f"{rng.choice(keys)} = {rng.choice(values)}"
        with contextlib.suppress(InputError):
            settings = load_settings(written("\n".join(mutant)))
            recorded(settings), [settings.specials(name) for name in settings.columns]
            loaded += 1
    assert 0 < loaded < 500
