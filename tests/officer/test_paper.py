"""The printed model is the model: the words on the page give `score`'s answer."""

import re

import pandas as pd
import pytest

from scorecard.io.applicants import read_applicants
from scorecard.model.derive import asked
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from tests.officer.models import FILES, bare, varied, with_formulas, with_terms_and_rules
from tests.officer.reader import Paper, text
from tests.support.random_models import random_applicants

both_kinds = pytest.mark.parametrize("kind", FILES)


def spelt_freely(reason):
    """An officer copies a category from the form, in whatever case and without quotation marks."""
    return " ".join(re.sub("[“”„]", "", reason).lower().split())


def disagreements(page, model, applicants):
    paper, scored = Paper(page, [input.label for input in model.inputs]), model.score(applicants, check_units=False)
    columns = {
        i.label: [None if pd.isna(cell) else cell for cell in applicants[i.name].tolist()] for i in asked(model.inputs)
    }
    faults = []
    for position, row in enumerate(scored.to_dict("records")):
        applicant = {label: cells[position] for label, cells in columns.items()}
        reasons = [" ".join(words.split()) for name, words in row.items() if "reason" in name and pd.notna(words)]
        expected = row[model.result_name], row["grade"], row["decision"], reasons
        by_hand = paper.decide(applicant)
        if (*by_hand[:3], list(map(spelt_freely, by_hand[3]))) != (*expected[:3], list(map(spelt_freely, reasons))):
            faults.append((applicant, by_hand, expected))
        if offered := [row[term.column] for term in model.policy.terms if pd.notna(row[term.column])]:
            printed = zip(paper.terms(row["grade"]), offered, strict=True)
            assert [words if isinstance(term, str) else paper.number(words) for words, term in printed] == offered
    return faults[:3]


@both_kinds
@pytest.mark.parametrize("seed", range(14))
def test_the_paper_gives_the_scored_answer_on_cuts_blanks_and_unknown_values(kind, seed):
    model = varied(seed, kind)
    assert not disagreements(officer_page(Site(), model), model, random_applicants(model, 250, seed))


@both_kinds
@pytest.mark.parametrize("seed", range(6))
def test_the_paper_gives_the_scored_answer_under_policy_rules_and_terms(kind, seed):
    model = with_terms_and_rules(seed, kind)
    assert not disagreements(officer_page(Site(), model), model, random_applicants(model, 250, seed))


@both_kinds
def test_the_paper_works_out_formulas_on_cuts_ties_and_zero_divisors(kind):
    model = with_formulas(kind)
    assert not disagreements(officer_page(Site(), model), model, random_applicants(model, 400, 0))


@both_kinds
def test_the_demo_pages_give_the_scored_answer_on_its_own_rows(demo, demo_folder, kind, pytestconfig):
    model, page = demo.models[kind], (demo_folder / FILES[kind]).read_text("utf-8")
    assert not disagreements(page, model, read_applicants(pytestconfig.rootpath / "data/loans.csv", [model])[::4])
    assert not disagreements(page, model, random_applicants(model, 500, 0))


@both_kinds
def test_a_model_with_no_input_still_prints_its_answer(kind):
    model = bare(kind)
    assert not disagreements(officer_page(Site(), model), model, pd.DataFrame(index=range(1)))


def test_the_reader_notices_a_wrong_threshold():
    model = varied(0, "card")
    page = re.sub(r"under (\d+),(\d00)\b", r"under \1,001", officer_page(Site(), model))
    assert disagreements(page, model, random_applicants(model, 250, 0))


@pytest.mark.parametrize("seed", range(6))
def test_each_rule_prints_its_count_bad_rate_and_probability(seed):
    model = varied(seed, "tree")
    paper = Paper(officer_page(Site(), model))
    printed = sorted(paper.page.xpath("//*[@class='rules']/tbody"), key=lambda rule: int(text(rule[0][0])))
    for rule, (row, _) in zip(model.tree.rules, printed, strict=True):
        count, bad_rate, risk = (paper.number(text(cell)) for cell in row[-3:])
        assert count == sum(rule.leaf.counts)
        assert bad_rate == pytest.approx(100 * rule.leaf.counts[0] / count, abs=0.0501)
        assert risk == pytest.approx(100 * rule.leaf.shares[0], abs=1e-9)


@both_kinds
@pytest.mark.parametrize("seed", range(6))
def test_the_worked_example_follows_from_the_paper(kind, seed):
    model = varied(seed, kind)
    paper = Paper(officer_page(Site(), model))
    (example,) = paper.page.xpath("//*[@id='example']")

    def number_in(words):
        return None if words == paper.words["blank"] else paper.number(re.sub(r"(?i)^code | \(.*", "", words))

    applicant = {
        input.label: number_in(text(given)) if input.kind == "number" else text(given)
        for input, given in zip(model.inputs, example.xpath(".//span/b"), strict=True)
    }
    result, grade, decision, reasons = paper.decide(applicant)
    number, tag, printed_grade = example.xpath("./p")[-1]
    assert (re.findall(r"\d+", text(number)), text(printed_grade)) == ([f"{result:.0f}"], grade)
    assert paper.words["decisions"][text(tag)] == decision
    assert [spelt_freely(text(item)) for item in example.xpath("./ol/li")] == list(map(spelt_freely, reasons))
    if kind == "card":
        assert sum(paper.number(text(b).lstrip("+")) for b in example.xpath("./ul/li/b")) == result
