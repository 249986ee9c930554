"""The calculator, in real Chromium and Firefox."""

import math
import re
import shutil
from decimal import Decimal

import pandas as pd
import pytest
from msgspec.structs import replace

from scorecard.model.derive import asked
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from tests.officer.models import FILES, varied, with_formulas, with_terms_and_rules
from tests.officer.reader import WORDS
from tests.officer.tabs import CATCH_ERRORS, ChromiumTab, firefox
from tests.policy.cases import CARD, TREE, knock_out, small_model
from tests.support.needs import need
from tests.support.random_models import random_applicants

both_kinds = pytest.mark.parametrize("kind", FILES)

ENTER_ALL = """rows => rows.map(row => {
  const shown = id => document.getElementById(id).textContent;
  const parts = ["number", "decision", "grade", "risk", "flags", "terms", "overridden"];
  row.forEach((text, at) => {
    const field = document.getElementById(`value-${at}`);
    const options = [...field.options ?? []].slice(1);
    const listed = options.find(option => option.value.trim().toLowerCase() === text.trim().toLowerCase());
    const choices = [...field.closest(".field").querySelectorAll("[type=checkbox]")];
    field.value = options.length ? (listed ?? options.at(-1)).value : text.replace(/ \\d\\d:.*/, "");
    if (text && !field.value) field.value = "1800-01-01"; // a date field takes nothing but a day
    for (const choice of choices) choice.checked = !text && !choice.value;
  });
  document.querySelector("#calculator form").requestSubmit();
  return {
    ...Object.fromEntries(parts.map(id => [id, shown(`result-${id}`)])),
    reasons: [...document.querySelectorAll("#result-reasons li")].map(item => item.textContent),
    lit: [...document.querySelectorAll(".lit")].map(element => element.id),
    points: [...document.querySelectorAll(".lit .points")].map(cell => Number(cell.textContent.replace("−", "-"))),
  };
})"""
NOTES_FOR = """entries => entries.map(entry => {
  const field = document.getElementById("value-0");
  field.value = entry;
  field.dispatchEvent(new Event("input", {bubbles: true}));
  return [document.getElementById("note-0").textContent, field.getAttribute("aria-invalid") === "true"];
})"""
VISIBLE = "query => [...document.querySelectorAll(query)].filter(e => e.checkVisibility()).map(e => e.textContent)"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    if request.param == "chromium":
        yield ChromiumTab(request.getfixturevalue("browser"))
        return
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    with firefox(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def show(tab, tmp_path):
    """Opens a model's page, and fails on any error in its script."""

    def show(model):
        (tmp_path / "page.html").write_text(officer_page(Site(), model), "utf-8")
        tab.open(tmp_path / "page.html")
        tab.run(CATCH_ERRORS)
        return tab

    yield show
    assert tab.run("() => window.trouble") == []


def typed(cell, language):
    if pd.isna(cell) or isinstance(cell, str):
        return cell if isinstance(cell, str) else ""
    if math.isinf(cell):
        return "n/a"
    return f"{Decimal(repr(cell)):,f}".translate(str.maketrans(",.", WORDS[language]["marks"]))


def check_calculator(page, model, seed):
    applicants, words = random_applicants(model, 120, seed), WORDS[model.language]
    columns = ([typed(cell, model.language) for cell in applicants[i.name].tolist()] for i in asked(model.inputs))
    page.run("() => { document.querySelector('main').style.display = 'none'; }")  # laying out each answer is slow
    answers = page.run(ENTER_ALL, list(map(list, zip(*columns, strict=True))))
    for shown, row in zip(
        answers, model.score(applicants, check_units=False).astype(object).fillna("").to_dict("records"), strict=True
    ):
        overridden = bool(row["flags"]) or row["reason_1"] in {out.reason for out in model.policy.knock_outs}
        offered = [row[term.column] for term in model.policy.terms if row[term.column] != ""]
        assert bool(shown["terms"]) == bool(offered)
        assert all(
            (term if isinstance(term, str) else typed(term, model.language).removesuffix(words["marks"][1] + "0"))
            in shown["terms"]
            for term in offered
        )
        result = row[model.result_name]
        assert (int(shown["number"]), shown["grade"]) == (result, row["grade"])
        assert words["decisions"][shown["decision"]] == row["decision"]
        assert shown["reasons"] == [row[f"reason_{place}"] for place in range(1, 5) if row[f"reason_{place}"]]
        assert int(re.sub(r"\D", "", shown["risk"])) == pytest.approx(10_000 * row["probability_bad"], abs=0.501)
        flagged = [input.label for input in model.inputs if f"; {input.name}: " in f"; {row['flags']}"]
        assert re.findall(r"[:;] (.*?) \([\w ]+\)(?=;|$)", shown["flags"]) == flagged
        assert bool(shown["overridden"]) == overridden
        if model.kind == "card":
            assert len(shown["points"]) == len(model.card.characteristics)
            assert model.card.base + sum(shown["points"]) == result
        else:
            lit = [id for id in shown["lit"] if re.match("leaf|rule", id)]
            assert sorted(lit) == [f"leaf-{result}", f"rule-{result}"] * (not overridden)


@both_kinds
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_calculator_agrees_with_score(show, kind, seed):
    model = varied(seed, kind) if seed == 1 else with_terms_and_rules(seed, kind)
    check_calculator(show(model), model, seed)


@both_kinds
def test_the_calculator_works_out_formulas_on_cuts_ties_and_zero_divisors(show, kind):
    check_calculator(show(model := with_formulas(kind)), model, 0)


@both_kinds
def test_the_demo_calculator_agrees_with_score(show, demo, kind):
    check_calculator(show(demo.models[kind]), demo.models[kind], 0)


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
    expected = [[note, note == NOT_READ[language]] for note in NOTES[language].values()]
    assert show(model).run(NOTES_FOR, list(NOTES[language])) == expected


def test_a_number_past_the_valid_range_is_marked_with_the_range(show):
    notes = show(varied(0, "card")).run(NOTES_FOR, ["2000000", "2000001", "-1000", "-1001"])
    assert notes == [["", False], ["Valid: -1,000 to 2,000,000", True]] * 2


def decision(page):
    return "".join(page.run(VISIBLE, "#result-decision"))


def test_no_decision_is_given_for_a_half_typed_applicant_or_kept_for_the_next(show):
    page = show(small_model(CARD, approve_from=530, knock_outs=knock_out("bankruptcies > 0")))
    page.click("#value-0")
    page.keys("50000\t\t0\n")
    assert (decision(page), page.run(VISIBLE, "#note-1")) == ("", ["Fill this in, or mark it as not provided"])
    page.keys("o\t\n")
    assert decision(page) == "Approve"
    page.click("#value-0")
    page.keys("1")
    assert decision(page) == "" and not page.run(VISIBLE, ".lit, #print")
    page.click("#next")
    assert page.run(VISIBLE, "#prompt") == ["Items still to fill in: 3"]
    page.keys("100\tr\t0\t\n")  # Tab and Enter from the last field decide, and load nothing
    assert decision(page) == "Decline" and page.run("() => document.getElementById('value-0').value") == "100"
    assert not page.run(VISIBLE, ".made-up, #fill:enabled")


def test_a_special_code_or_a_blank_is_a_choice_that_replaces_the_amount(show):
    model = small_model(CARD, approve_from=560)
    page = show(model)
    assert page.run(VISIBLE, ".choices label") == ["no file", "not provided"]
    page.click("#value-0")
    page.keys("50000\tr")
    for place, income in enumerate([-7, None], 1):
        page.click(f".choices label:nth-child({place}) input")
        page.click("#decide")
        scored = model.score(pd.DataFrame({"income": [income], "home": "rent"}), check_units=False)
        assert page.run(VISIBLE, "#result li") == scored.filter(like="reason").iloc[0].dropna().tolist()
        assert len(page.run(VISIBLE, ".choices :checked")) == 1


@pytest.mark.parametrize("scorer", [CARD, TREE], ids=FILES)
def test_the_example_says_that_it_is_made_up_until_the_next_applicant(show, scorer):
    page = show(small_model(scorer, approval_rate=0.6))
    page.click("#fill")
    assert [decision(page)] == page.run(VISIBLE, "#example .tag")
    assert page.run(VISIBLE, "#result li") == page.run(VISIBLE, "#example ol li")
    assert "made up" in page.run(VISIBLE, ".made-up")[0]
    page.click("#next")
    assert not page.run(VISIBLE, "#result, .lit")
