"""The manual's commands and examples run as written, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from scorecard.resources import bundled
from scorecard.settings.load import load_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python|toml)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, run, demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder, tmp_path / "output")
    for name in ("loans.csv", "later.csv", "loans.toml"):
        shutil.copy(bundled("data") / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("loans.toml").write_text(f"folds = 2\naudit.alternatives = false\n{Path('loans.toml').read_text()}")  # quicker
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "toml":
            Path("example.toml").write_text(text)
            load_settings("example.toml")
        else:
            for line in re.findall(r"^\$ (.*)", text.replace("\\\n", " "), re.M):
                program, *arguments = shlex.split(line, comments=True)
                done = run(*arguments)
                assert program == "scorecard"
                assert done.exit_code in ((0, 3) if "--fail-on" in arguments else (0,)), (line, done.output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_settings_reference_names_every_key():
    from msgspec import inspect

    from scorecard.settings.settings import Settings

    def keys(kind):
        for field in getattr(kind, "fields", ()):
            yield field.name
            yield from keys(getattr(field.type, "value_type", getattr(field.type, "item_type", field.type)))

    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "settings.md").read_text()))))
    assert set(keys(inspect.type_info(Settings))) - named == set()
