import contextlib
import copy
import json
import random

import pytest

import scorecard
from scorecard import InputError
from scorecard.model.formats import checksum
from scorecard.model.storage import MOST_BYTES, from_json
from tests.support.random_models import random_applicants, random_model

ODD = [None, -1, 0, 1.5, 10**30, -1e308, "", "x", "\ud800", [], {}, [[]], True, "income", "category", [0, 0]]


def edited(model, change):
    plain = json.loads(model.to_json())
    change(plain)
    return json.dumps(plain).encode()


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_a_saved_model_comes_back_exactly(kind, tmp_path):
    for seed in range(6):
        model = random_model(seed, kind, graded=seed % 2, awkward=seed > 2)
        model.save(tmp_path / "model.json")
        assert scorecard.load(tmp_path / "model.json") == model
        assert b"Infinity" not in model.to_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=3), "newer release"),
        (lambda m: m.pop("cutoffs"), "damaged"),
        (
            lambda m: m["card"]["characteristics"][0]["lines"][0]["when"]["range"].update(high=-9999),
            "'income' leave a gap",
        ),
        (lambda m: m["card"]["characteristics"][0]["lines"][0]["when"]["range"].update(high=None), "an overlap"),
        (lambda m: m["card"]["characteristics"][0]["lines"][0].update(points=1.5), "points"),
        (lambda m: m["cutoffs"].update(refer_from=9999), "above the score that approves"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        from_json(edited(random_model(0, "card"), change))


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 1', b"\xff\xfe\x00", b"[" * 100_000, b'{"format": 1}'])
def test_other_files_are_refused(content):
    with pytest.raises(InputError, match="not a model file"):
        from_json(content)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "large.json").write_bytes(b" " * (MOST_BYTES + 1))
    with pytest.raises(InputError, match="limit of 20 MB"):
        scorecard.load(tmp_path / "large.json")


def resealed(plain):
    """The checksum catches every mutant, so it is renewed to reach the checks behind it."""
    with contextlib.suppress(UnicodeError):
        return checksum({name: value for name, value in plain.items() if name != "checksum"})


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_a_fuzzed_file_is_refused_or_scores_and_prints(kind):
    rng, model = random.Random(0), random_model(2, kind)
    applicants, plain, opened = random_applicants(model, 20, 0), json.loads(model.to_json()), 0
    for _ in range(400):
        mutant = copy.deepcopy(plain)
        node, key = rng.choice(list(places(mutant)))
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice(ODD)
        with contextlib.suppress(InputError):
            loaded = from_json(json.dumps(mutant | {"checksum": resealed(mutant)}).encode())
            assert loaded.score(applicants)["decision"].notna().all()
            assert "<table" in loaded._repr_html_()
            opened += 1
    assert 0 < opened < 400
