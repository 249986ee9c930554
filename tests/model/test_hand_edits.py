"""A saved file opens however it is laid out, and is refused once its content has been edited."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from scorecard import InputError
from scorecard.model.inputs import Special
from scorecard.model.old_wording import stale_reasons
from scorecard.model.storage import from_json
from tests.policy.cases import CARD, HOME, INCOME, small_model

FORMATS = Path(__file__).parents[1] / "formats"
each_file = pytest.mark.parametrize(
    "path", sorted(FORMATS.glob("*/*-*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)


@each_file
def test_a_file_opens_when_it_is_laid_out_anew(path):
    content = path.read_bytes()
    model = from_json(content)
    whole_numbers = json.loads(content, parse_float=lambda text: int(text[:-2]) if text.endswith(".0") else float(text))
    assert from_json(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")).version == model.version
    assert from_json(json.dumps(json.loads(content), indent=4).encode()).version == model.version
    assert from_json(json.dumps(whole_numbers, sort_keys=True).encode()) == model


def conditions(node):
    if isinstance(node, dict) and "when" in node:
        yield node["when"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from conditions(child)


@each_file
def test_a_file_whose_thresholds_were_moved_is_refused(path):
    plain = json.loads(path.read_bytes())
    for when in conditions(plain[plain["kind"]]):
        when.get("range", {}).update({name: end * 0.99 for name, end in when.get("range", {}).items() if end})
    with pytest.raises(InputError, match=r"edited after it was saved.*\[\[overrules\]\]"):
        from_json(json.dumps(plain).encode())


@pytest.mark.parametrize("folder", ["1", "2"])
def test_a_file_whose_categories_were_swapped_is_refused(folder):
    plain = json.loads((FORMATS / folder / "binary-card.json").read_bytes())
    first, second, *_ = (when for when in conditions(plain["card"]) if when["column"] == "housing")
    first["levels"], second["levels"] = second["levels"], first["levels"]
    with pytest.raises(InputError, match="edited after it was saved"):
        from_json(json.dumps(plain).encode())


def test_a_format_2_file_without_its_checksum_is_refused():
    plain = json.loads(small_model(CARD).to_json())
    del plain["checksum"]
    with pytest.raises(InputError, match="edited after it was saved"):
        from_json(json.dumps(plain).encode())


def test_a_format_2_file_may_be_worded_in_any_way():
    model = small_model(CARD)
    worded = replace(
        model, reason_baselines=tuple(replace(y, wording=("1 of 2",) * len(y.wording)) for y in model.reason_baselines)
    )
    assert from_json(worded.to_json()) == worded


def test_the_lenders_own_figures_in_format_1_are_not_taken_for_an_edit():
    content = (FORMATS / "1/binary-card.json").read_bytes()
    assert from_json(content.replace(b"Income is insufficient", b"Income is under 3 times the rent"))


@pytest.mark.parametrize(
    ("language", "unit", "wording"),
    [
        ("en", "1000s", ["too low: under 20,000 1000s", "is 20,000 to under 40,000 1000s", "is “code 12 set”"]),
        ("en", "$", ["too low: under $20,000", "too low: $20,000 to under $40,000", "is code -7"]),
        ("de", "€", ["zu niedrig: unter 20.000 €", "ist 20.000 bis unter 40.000 €", "ist „code 12 set“"]),
    ],
)
def test_figures_in_a_label_a_unit_or_a_meaning_are_not_taken_for_an_edit(language, unit, wording):
    income = replace(INCOME, label="Income in 2024", unit=unit, specials=(Special(-7.0, "code 12 set"),))
    model = small_model(replace(CARD, inputs=(income, HOME)), language=language)
    low, middle, code = (f"Income in 2024 {words}" for words in wording)

    def stale(*texts):
        reason_baselines = (replace(model.reason_baselines[0], wording=texts), model.reason_baselines[1])
        return [text for _, text in stale_reasons(replace(model, reason_baselines=reason_baselines))]

    assert stale(low, middle, "", code, "") == []
    assert stale(middle, low, "", code, "") == [middle, low]
