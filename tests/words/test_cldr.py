from scorecard.words.vocabulary import is_country
from tests.words.cldr import FOLDER, countries


def test_the_countries_of_every_language_are_listed():
    for file in FOLDER.glob("*.toml"):
        known = [is_country(name) for name in countries(file.stem)]
        assert sum(known) > 0.9 * len(known), file.stem  # releases of Babel spell a few differently
    assert all(map(is_country, ["Côte d’Ivoire", "DEUTSCHLAND", "日本"])) and not is_country("Renter")
