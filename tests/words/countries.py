"""Writes the guard's list of countries. After adding a language, run `python -m tests.words.countries`."""

from babel import Locale

from scorecard.resources import bundled
from scorecard.words.vocabulary import is_country_code, words

FOLDER = bundled("data") / "vocabulary"


def countries(language):
    return {words(name) for code, name in Locale.parse(language).territories.items() if is_country_code(code)}


if __name__ == "__main__":
    names = set().union(*(countries(file.stem) for file in FOLDER.glob("*.toml")))
    (FOLDER / "countries.txt").write_text("\n".join(sorted(names)) + "\n", "utf-8")
