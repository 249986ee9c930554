"""Files that earlier releases wrote or read. They are kept as they are, and must open whole and decide as they did."""

import hashlib
import json
from pathlib import Path

import msgspec
import pandas as pd
import pytest

import scorecard
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from scorecard.settings.load import load_settings

HERE = Path(__file__).parent


def each(pattern):
    return pytest.mark.parametrize("path", sorted(HERE.glob(pattern)), ids=lambda path: str(path.relative_to(HERE)))


def holds(now, then):
    """A later release may add keys, but loses none."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items() if key != "format")
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@each("*/*.csv")
def test_a_saved_model_opens_whole_and_gives_its_recorded_answers(path):
    model = scorecard.load(path.with_suffix(".json"))
    assert holds(json.loads(model.to_json()), json.loads(path.with_suffix(".json").read_bytes()))
    expected = pd.read_csv(path).filter(like="expected_").rename(columns=lambda name: name.removeprefix("expected_"))
    scored = scorecard.score(model, path, points=True)[expected.columns]
    pd.testing.assert_frame_equal(scored.astype(object), expected.astype(object), rtol=1e-12)
    assert model.version in officer_page(Site(), model)
    assert scorecard.monitor_model(model, path).figures.overall.rows == len(expected)


@each("*/*-*.json")
def test_a_saved_model_keeps_its_printed_version_when_opened_and_saved_again(path, tmp_path):
    model = scorecard.load(path)
    model.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes())["format"] == 2
    assert scorecard.load(tmp_path / "again.json") == model
    assert model.version == hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:10]


@each("2/binary-*.csv")
def test_the_files_of_format_2_hold_a_formula_terms_a_referring_rule_and_codes(path):
    model, cases = scorecard.load(path.with_suffix(".json")), pd.read_csv(path)
    assert any(input.formula for input in model.inputs)
    assert cases.query("expected_reason_1_code == 'K7' and expected_decision == 'refer'")["expected_offer_rate"].any()


@each("1/*-*.json")
def test_a_format_1_model_is_a_draft_only_for_want_of_a_cut_off(path):
    chosen = json.loads(path.read_bytes())["policy"]["basis"] != "default"
    assert scorecard.load(path).draft == (() if chosen else ("cutoff",))


def test_a_format_1_model_can_be_given_ranges(tmp_path):
    old, applicants = scorecard.load(HERE / "1/binary-card.json"), pd.read_csv(HERE / "1/binary-card.csv")[:1]
    old.with_ranges({"card_utilisation": (0, 150)}).save(tmp_path / "ranged.json")
    new = scorecard.load(tmp_path / "ranged.json")
    assert new.version != old.version and not new.draft
    assert new.score(applicants).equals(old.score(applicants))
    applicants = applicants.assign(card_utilisation=-1)
    assert [model.score(applicants)["decision"][0] for model in (old, new)] == ["approve", "refer"]


@each("*/*.toml")
def test_saved_settings_mean_what_they_did(path):
    loaded = json.loads(msgspec.json.encode(load_settings(path)))
    assert holds(loaded, json.loads(path.with_suffix(".settings.json").read_bytes()))
