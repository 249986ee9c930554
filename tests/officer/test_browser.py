"""The pages in real Chromium: print, small screens and accessibility."""

import re
from contextlib import contextmanager
from itertools import pairwise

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

both_kinds = pytest.mark.parametrize("kind", FILES)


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


def page_count(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def sheets(page):
    return [page_count(page, paper) for paper in ("A4", "Letter")]


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("shape", [("card", 2), ("card", 4), ("tree",)])
def test_a_full_budget_prints_on_two_pages(show, shape, language):
    with show(replace(crowded(*shape), language=language)) as page:
        assert sheets(page) == [2, 2]


@both_kinds
def test_the_demo_prints_all_that_decides_on_two_pages(show, demo_folder, kind):
    """With a formula, terms and a policy rule, the rulebook's list of approving rules runs on to a third."""
    with show(demo_folder / FILES[kind]) as page:
        if kind == "tree":
            assert max(sheets(page)) <= 3
            page.add_style_tag(content="#approving { display: none; }")
        assert set(sheets(page)) <= {1, 2}


@both_kinds
def test_a_phone_never_scrolls_the_page_sideways(show, kind):
    for model in (varied(3, kind), replace(crowded(kind), language="de")):
        with show(model, viewport={"width": 360, "height": 700}) as page:
            page.click("#fill")
            assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_on_a_phone_numbers_get_their_keyboard_and_the_rule_is_in_the_diagrams_view(show):
    with show(crowded("tree"), viewport={"width": 360, "height": 700}) as page:
        assert page.locator("input[type=text]:not([inputmode=decimal])").count() == 0
        page.click("#fill")
        box = page.locator("#diagram .lit").bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360


def test_on_a_small_laptop_nothing_covers_a_field_and_the_decision_comes_into_view(show):
    on_top = """element => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    with show(crowded("card"), viewport={"width": 1366, "height": 657}) as page:
        page.click("#fill")
        assert page.locator("#result-decision").evaluate(on_top) and page.locator("#next").evaluate(on_top)
        for field in page.locator("input[type=text]").all():
            field.focus()
            assert field.evaluate(on_top)


@both_kinds
def test_the_worked_decision_prints_alone_on_one_sheet(show, kind):
    with show(model := varied(0, kind)) as page:
        page.evaluate("() => { window.print = () => {}; }")
        page.click("#fill")
        reasons, result = page.locator("#result li").all_inner_texts(), page.inner_text("#result-number")
        page.click("#print")
        page.emulate_media(media="print")
        printed = page.inner_text("body")
        for part in (model.version, "Signature", "made-up", result, *reasons, *(i.label for i in model.inputs)):
            assert part in printed
        if kind == "card":
            *points, total = (
                int(cell.replace("−", "-") or 0) for cell in page.locator("#record td.n").all_inner_texts()
            )
            assert sum(points) == total == int(result)
        assert page.is_hidden(".sheet") and page_count(page, "Letter") == 1
        assert page.is_visible(".sheet")  # printing the page itself is as before


def serious_findings(page):
    need_module("axe_playwright_python")
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]


@both_kinds
@pytest.mark.parametrize("width", [390, 1280])
def test_axe_finds_nothing_serious_while_the_calculator_is_in_use(show, kind, width):
    with show(varied(2, kind), viewport={"width": width, "height": 800}) as page:
        page.click("#fill")
        page.locator("input").first.fill("twelve")
        page.click("#decide")
        assert not serious_findings(page)


def test_axe_finds_nothing_serious_on_any_demo_page(show, demo_folder):
    findings = {}
    for path in sorted(demo_folder.rglob("*.html")):
        with show(path) as page:
            findings[str(path.relative_to(demo_folder))] = serious_findings(page)
    assert len(findings) >= 5
    assert not {name: faults for name, faults in findings.items() if faults}
