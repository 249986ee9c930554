"""Writes the lists of countries, months and weekdays. After adding a language, run `python -m tests.words.cldr`."""

from babel import Locale

from scorecard.resources import bundled
from scorecard.words.vocabulary import is_country_code, words

FOLDER = bundled("data") / "vocabulary"


def countries(language):
    return {words(name) for code, name in Locale.parse(language).territories.items() if is_country_code(code)}


def calendars(language):
    for names in (Locale.parse(language).months, Locale.parse(language).days):
        spelt = (name for use in names.values() for width in ("wide", "abbreviated") for name in use[width].values())
        yield ",".join(sorted(set(map(words, spelt)) - {""}))


if __name__ == "__main__":
    for name, lines_of in {"countries.txt": countries, "calendars.txt": calendars}.items():
        lines = set().union(*(lines_of(file.stem) for file in FOLDER.glob("*.toml"))) - {""}
        (FOLDER / name).write_text("\n".join(sorted(lines)) + "\n", "utf-8")
