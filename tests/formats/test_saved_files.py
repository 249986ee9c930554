"""Files that earlier releases wrote or read. They are kept as they are, and must open whole and decide as they did."""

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
    scored = scorecard.score(model, path)[expected.columns]
    pd.testing.assert_frame_equal(scored.astype(object), expected.astype(object), rtol=1e-12)
    assert model.version in officer_page(Site(), model)
    assert scorecard.monitor_model(model, path).figures.overall.rows == len(expected)


@each("*/*.toml")
def test_saved_settings_mean_what_they_did(path):
    loaded = json.loads(msgspec.json.encode(load_settings(path)))
    assert holds(loaded, json.loads(path.with_suffix(".settings.json").read_bytes()))
