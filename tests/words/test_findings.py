import re
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import scorecard
from scorecard.resources import bundled
from scorecard.words.findings import Finding, paragraph


def test_every_code_in_the_source_has_a_sentence_and_none_is_left_over():
    entries = [
        e for path in (bundled("templates") / "locale/en").glob("*.po") for e in read_po(BytesIO(path.read_bytes()))
    ]
    worded = {entry.id[0] if entry.pluralizable else entry.id for entry in entries if entry.id}
    source = "".join(path.read_text("utf-8") for path in Path(scorecard.__file__).parent.rglob("*.py"))
    families = set(re.findall(r'f"([\w.]+)\.\{', source))  # codes that end in a kind or a verdict
    assert set(re.findall(r'\bFinding\(\s*"([^"]+)"', source)) <= worded
    assert {code for code in worded if f'"{code}"' not in source and code.rpartition(".")[0] not in families} == set()


def test_a_sentence_takes_its_plural_its_lists_and_a_true_minus_sign():
    one, two = (Finding("review.suspects", count=len(names), columns=names) for names in (["a-1"], ["a-1", "{b}"]))
    assert str(one).endswith("that a-1 is a proxy.")
    assert str(paragraph([one, None, two])).endswith(
        "proxy. The data suggests, but does not show, that a-1 and {b} are proxies."
    )
    assert str(Finding("interval", low=-0.01, high=0.02)) == "95% interval of −0.010 to 0.020"


def test_a_code_with_no_sentence_is_never_printed():
    with pytest.raises(LookupError):
        str(Finding("absent"))
