import re

import pytest

from scorecard.settings.audit import AuditSettings
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.lender import Lender
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from tests.intake.loans import loans

AWKWARD = 'a "b" \\ {{c}} é.#'


@pytest.fixture
def init(run, tmp_path):
    more = {"sex": ["f", "m"] * 50, "ref": [f"SECRET{n}" for n in range(100)], AWKWARD: ["x\n]", "y", "😀", "'"] * 25}
    loans(100, months=[-9, -9, 999, *range(7)] * 10, **more).to_csv(tmp_path / "loans.csv", index=False)
    return lambda *options: run("init", tmp_path / "loans.csv", "--out", tmp_path / "s.toml", *options)


def test_the_file_sets_only_what_was_given(init, tmp_path):
    assert init("--target", "STATUS", "--bad", "bad", "--protected", "sex").exit_code == 0
    columns = dict.fromkeys(["income", "ratio", "home", "months", "ref", AWKWARD], ColumnSettings())
    assert load_settings(tmp_path / "s.toml") == Settings(
        target="status", bad=("bad",), protected=("sex",), columns=columns
    )


def test_every_key_is_explained_and_every_suggestion_parses(init, tmp_path):
    init()
    text = (tmp_path / "s.toml").read_text("utf-8")
    keys = {key for kind in (Settings, AuditSettings, ColumnSettings, Lender) for key in kind.__struct_fields__}
    assert keys - set(re.findall(r"\w+", text)) == set()
    (tmp_path / "s.toml").write_text(re.sub(r"(?m)^# (?!max_bad_rate|approve_from)(?=\w+ = |\[)", "", text), "utf-8")
    settings = load_settings(tmp_path / "s.toml")
    assert (settings.protected, settings.id, settings.max_lines) == (("sex",), "ref", Settings().max_lines)
    assert list(settings.specials("months")) == [-9, -8, -7, 999] and "SECRET" not in text
    assert settings.inputs == ("income", "ratio", "home", "status", "months", AWKWARD)


def test_it_lists_what_a_build_would_use_and_names_codes_but_nothing_rare(run, tmp_path):
    frame = loans(late=[0, 1, 2, 98] * 100, employer=["Ann Lee", *["Acme", "Bolt", "Crane"] * 133], int_rate=range(400))
    frame["closed"] = frame["status"].map({"bad": "early", "good": "on time"})
    frame.loc[0, "status"] = "ask Bob Roe"
    frame.to_csv(tmp_path / "loans.csv", index=False)
    outcome = ["--target", "status", "--bad", "bad", "--good", "good"]
    done = run("init", tmp_path / "loans.csv", "--out", tmp_path / "s.toml", *outcome)
    text = (tmp_path / "s.toml").read_text("utf-8")
    assert '# inputs = ["income", "ratio", "home", "late", "employer"]' in text and "98 in late" in done.stderr
    assert "Acme" in text and "Ann Lee" not in text and "Bob Roe" not in text


def test_an_existing_file_is_never_overwritten(init, tmp_path):
    (tmp_path / "s.toml").write_text("mine")
    assert init().exit_code == 2 and (tmp_path / "s.toml").read_text() == "mine"


def test_a_wrong_label_is_refused_at_once(init, tmp_path):
    done = init("--target", "status", "--bad", "default")
    assert done.exit_code == 2 and "'good', 'bad'" in done.stderr and not (tmp_path / "s.toml").exists()


def test_categories_that_spell_amounts_are_suggested_in_their_order(run, tmp_path):
    job = ["10+ years"] * 50 + ["< 1 year"] * 30 + ["2 years"] * 20
    loans(100, job=job).to_csv(tmp_path / "loans.csv", index=False)
    run("init", tmp_path / "loans.csv", "--out", tmp_path / "s.toml")
    assert '# order = ["< 1 year", "2 years", "10+ years"]' in (tmp_path / "s.toml").read_text("utf-8")
