"""Every message of the product has a German translation that takes the same values."""

import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

import scorecard
from scorecard.resources import bundled
from scorecard.words.language import translations

PLACEHOLDER = r"%(?:\(\w+\))?[sd]|\{\w+\}|</?\w+>"


@pytest.fixture(scope="module")
def messages():
    """The first form of each message in the package and its templates."""
    package = Path(scorecard.__file__).parent
    sources = [("python", path) for path in package.rglob("*.py") if "gettext" in path.read_text("utf-8")]
    for pattern in ("*.html", "*.txt"):
        sources += [("jinja2.ext:babel_extract", path) for path in bundled("templates").rglob(pattern)]
    found = (m[1] for method, path in sources for m in extract_from_file(method, path, options={"silent": "false"}))
    return {message if isinstance(message, str) else message[0] for message in found}


@pytest.fixture(scope="module")
def entries():
    found = []
    for path in (bundled("templates") / "locale/de").glob("*.po"):
        with path.open("rb") as file:
            found += [entry for entry in read_po(file, abort_invalid=True) if entry.id]
    return [(e.id, e.string) if e.pluralizable else ((e.id,), (e.string,)) for e in found if not e.fuzzy]


def test_no_message_lacks_a_translation(messages, entries):
    assert len(messages) > 100
    assert messages - {english[0] for english, german in entries if all(german)} == set()


def test_no_translation_is_left_over(messages, entries):
    assert {english[0] for english, _ in entries} - messages == set()


def test_translations_keep_their_placeholders_and_markup(entries):
    for english, german in entries:
        for source, target in zip(english, german, strict=True):
            assert sorted(re.findall(PLACEHOLDER, target)) == sorted(re.findall(PLACEHOLDER, source)), source


def test_the_catalogues_agree_on_a_message_they_share(entries):
    for english, german in entries:
        merged = translations("de")
        assert german[0] == (merged.ngettext(*english, 1) if len(english) > 1 else merged.gettext(english[0]))
