"""The pages in real Chromium: the calculator, print, a phone and accessibility."""

import math
import re
from contextlib import contextmanager
from decimal import Decimal
from itertools import pairwise

import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.model.card import Characteristic, Line
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.policy import Reason, ReasonBaseline, Ruling
from scorecard.model.tree import Branch, Leaf, Split
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from tests.officer.models import FILES, bare, varied
from tests.officer.reader import WORDS
from tests.support.needs import need_module
from tests.support.random_models import random_applicants

both_kinds = pytest.mark.parametrize("kind", FILES)

ENTER_ALL = """rows => rows.map(row => {
  const shown = id => document.getElementById(id).textContent;
  const fields = row.map((text, at) => document.getElementById(`value-${at}`));
  fields.forEach((field, at) => {
    const options = [...field.options ?? []];
    const listed = options.find(option => option.value.toLowerCase() === row[at].trim().toLowerCase());
    field.value = options.length ? (listed ?? options.at(-1)).value : row[at];
  });
  fields[0].dispatchEvent(new Event("input", {bubbles: true}));
  return {
    ...Object.fromEntries(["number", "decision", "grade", "risk", "flags"].map(id => [id, shown(`result-${id}`)])),
    reasons: [...document.querySelectorAll("#result-reasons li")].map(item => item.textContent),
    lit: [...document.querySelectorAll(".lit")].map(element => element.id),
    points: [...document.querySelectorAll(".lit .points")].map(cell => Number(cell.textContent)),
  };
})"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a model's page or a file, and fails on any request or console error."""

    @contextmanager
    def show(source, **options):
        path = tmp_path / "page.html" if hasattr(source, "policy") else source
        if path is not source:
            path.write_text(officer_page(Site(linked=True), source), "utf-8")
        page, trouble = browser.new_page(**options), []
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert not trouble

    return show


def typed(cell, language):
    if pd.isna(cell) or isinstance(cell, str):
        return cell if isinstance(cell, str) else ""
    if math.isinf(cell):
        return "n/a"
    return f"{Decimal(repr(cell)):,f}".translate(str.maketrans(",.", WORDS[language]["marks"]))


def check_calculator(page, model, seed):
    applicants, words = random_applicants(model, 500, seed), WORDS[model.language]
    rows = zip(
        *([typed(cell, model.language) for cell in applicants[i.name].tolist()] for i in model.inputs), strict=True
    )
    answers = page.evaluate(ENTER_ALL, list(map(list, rows)))
    for shown, row in zip(answers, model.score(applicants).fillna("").to_dict("records"), strict=True):
        result = row[model.result_name]
        assert (int(shown["number"]), shown["grade"]) == (result, row["grade"])
        assert words["decisions"][shown["decision"]] == row["decision"]
        assert shown["reasons"] == [row[f"reason_{place}"] for place in range(1, 5) if row[f"reason_{place}"]]
        assert int(re.sub(r"\D", "", shown["risk"])) == pytest.approx(10_000 * row["probability_bad"], abs=0.501)
        flagged = [input.label for input in model.inputs if f"; {input.name}: " in f"; {row['flags']}"]
        assert re.findall(r"[:;] (.*?) \([\w ]+\)(?=;|$)", shown["flags"]) == flagged
        if model.kind == "card":
            assert len(shown["points"]) == len(model.card.characteristics)
            assert model.card.base + sum(shown["points"]) == result
        else:
            assert [id for id in shown["lit"] if re.match("leaf|rule", id)] == [f"leaf-{result}", f"rule-{result}"]


@both_kinds
@pytest.mark.parametrize("seed", [1, 2, 3, 5, 8])
def test_the_calculator_agrees_with_score(show, kind, seed):
    with show(model := varied(seed, kind)) as page:
        check_calculator(page, model, seed)


@both_kinds
def test_the_demo_calculator_agrees_with_score(show, demo, demo_folder, kind):
    with show(demo_folder / FILES[kind]) as page:
        check_calculator(page, demo.models[kind], 0)


NOT_READ = {
    "en": "Not read as a number. Write it like 12,345.6",
    "de": "Nicht als Zahl erkannt. Schreibweise: 12.345,6",
}
NOTES = {
    "en": {
        **{
            "1200": "",
            "0.125": "",
            ".5": "",
            " −3 ": "",
            "1 200": "",
            "1,200": "Read as 1200",
            "€1,200.5": "Read as 1200.5",
        },
        **{"1.200": "Read with a decimal point, not as thousands"},
        **dict.fromkeys(
            ["1,2", "0,125", "1.200,5", "12,00", "1e3", "0x10", "-", ".", "1 2", "5%", "€", "1€2"], NOT_READ["en"]
        ),
    },
    "de": {
        **{"1,5": "", "1.200": "Gelesen als 1200", "1.200,5 €": "Gelesen als 1200,5"},
        **{"1,200": "Mit Dezimalkomma gelesen, nicht als Tausender"},
        **dict.fromkeys(["1.5", "0.125", "1,200.5", "1200.50"], NOT_READ["de"]),
    },
}


@pytest.mark.parametrize("language", NOTES)
def test_a_number_is_never_misread_in_silence(show, language):
    model = varied(9, "card")
    income, *others = model.card.inputs
    model = replace(model, language=language, card=replace(model.card, inputs=(replace(income, unit="€"), *others)))
    with show(model) as page:
        for entry, note in NOTES[language].items():
            page.get_by_label("Income").fill(entry)
            assert page.inner_text("#note-0") == note, entry
            assert ("Income" in page.text_content("#result-flags")) == (note == NOT_READ[language])


@pytest.mark.parametrize(
    ("language", "note"), [("en", "Valid: -1,000 to 2,000,000"), ("de", "Gültig: -1.000 bis 2.000.000")]
)
def test_a_number_past_the_valid_range_is_marked_with_the_range(show, language, note):
    with show(replace(varied(0, "card"), language=language)) as page:
        for entry, shown in {"2000000": "", "2000001": note, "-1000": "", "-1001": note}.items():
            page.get_by_label("Income").fill(entry)
            assert page.inner_text("#note-0") == shown
            assert page.get_attribute("#value-0", "aria-invalid") == str(bool(shown)).lower()


@both_kinds
def test_the_example_can_be_filled_in_and_cleared(show, kind):
    with show(varied(0, kind)) as page:
        assert page.is_hidden("#result")
        page.get_by_role("button", name="Fill in the example").click()
        assert page.inner_text("#result-decision") == page.inner_text("#example .tag")
        assert page.locator("#result li").all_inner_texts() == page.locator("#example ol li").all_inner_texts()
        page.get_by_role("button", name="Clear").click()
        assert page.is_hidden("#result")
        assert page.locator(".lit").count() == 0


@both_kinds
def test_the_page_is_whole_without_javascript_and_prints_no_calculator(show, kind):
    with show(varied(2, kind), java_script_enabled=False) as page:
        assert page.is_hidden("#calculator")
        without = page.inner_text(".sheet")
    with show(varied(2, kind)) as page:
        assert page.inner_text(".sheet") == without
        assert page.is_visible("#calculator")
        page.emulate_media(media="print")
        assert page.is_hidden("#calculator")
    with show(bare(kind)) as page:
        assert page.is_hidden("#calculator")


def crowded(kind, lines_each=2):
    """The default budget spent on long labels: 40 lines, or 12 rules of which 8 have four conditions and reasons."""
    model = varied(4, kind)
    inputs = [
        Input(f"x{n}", "number", f"Balance on revolving accounts, no. {n}", "EUR", blank_seen=True) for n in range(20)
    ]

    def sides(input, count):
        ends = [None, *(12_500.0 * step for step in range(1, count)), None]
        ranges = [Range(low, high) for low, high in pairwise(ends)]
        return [Condition(input.name, r, blank=r.low is None, unknown=r.low is None) for r in ranges]

    def why(input):
        return f"{input.label} is too low (under 12,500 EUR)"

    policy = replace(model.policy, basis="default", knock_outs=model.policy.knock_outs[:2])
    if kind == "card":
        inputs = inputs[: 40 // lines_each]
        parts = [[Line(when, 9 * n, (1, 1)) for n, when in enumerate(sides(i, lines_each))] for i in inputs]
        characteristics = tuple(Characteristic(lines[0].when.column, tuple(lines)) for lines in parts)
        card = replace(model.card, inputs=tuple(inputs), characteristics=characteristics)
        reason_baselines = tuple(ReasonBaseline(9 * lines_each - 10, 0, (why(i),) * lines_each) for i in inputs)
        policy = replace(
            policy, grades=tuple(replace(policy.grades[0], from_score=s) for s in (*range(700, 560, -20), None))
        )
        return replace(model, card=card, reason_baselines=reason_baselines, policy=policy)
    unused = iter(inputs)

    def grow(rules):
        if rules == 1:
            return Leaf((100, 900), (0.1, 0.9))
        return Split(tuple(map(Branch, sides(next(unused), 2), (grow(rules // 2), grow(rules - rules // 2)))))

    tree = replace(model.tree, inputs=tuple(inputs[:11]), root=grow(12))
    reasons = [tuple(Reason(why(tree.input(c.column))) for c in rule.conditions) for rule in tree.rules]
    return replace(model, tree=tree, rulings=tuple(Ruling("decline", "C", own) for own in reasons), policy=policy)


def sheets(page):
    return [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")]


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("shape", [("card", 2), ("card", 4), ("tree",)])
def test_a_full_budget_prints_on_two_pages(show, shape, language):
    with show(replace(crowded(*shape), language=language)) as page:
        assert sheets(page) == [2, 2]


@both_kinds
def test_the_demo_prints_on_two_pages(show, demo_folder, kind):
    with show(demo_folder / FILES[kind]) as page:
        assert set(sheets(page)) <= {1, 2}


@both_kinds
def test_a_phone_never_scrolls_the_page_sideways(show, kind):
    for model in (varied(3, kind), replace(crowded(kind), language="de")):
        with show(model, viewport={"width": 360, "height": 700}) as page:
            page.click("#fill")
            assert page.evaluate("document.documentElement.scrollWidth") == 360


def serious_findings(page):
    need_module("axe_playwright_python")
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


@both_kinds
@pytest.mark.parametrize("width", [390, 1280])
def test_axe_finds_nothing_serious_while_the_calculator_is_in_use(show, kind, width):
    with show(varied(2, kind), viewport={"width": width, "height": 800}) as page:
        page.click("#fill")
        page.locator("input").first.fill("twelve")
        assert not serious_findings(page)


def test_axe_finds_nothing_serious_on_any_demo_page(show, demo_folder):
    findings = {}
    for path in sorted(demo_folder.rglob("*.html")):
        with show(path) as page:
            findings[str(path.relative_to(demo_folder))] = serious_findings(page)
    assert len(findings) >= 5
    assert not {name: found for name, found in findings.items() if found}
