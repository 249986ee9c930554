"""The pages on paper and on a phone."""

import re

import numpy as np
import pytest

from scorecard.report.render import Site
from scorecard.report.review import review_pages
from tests.audit.books import book_of, loans, reviewed


@pytest.fixture
def tab(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    yield page
    page.close()


@pytest.mark.parametrize("name", ["validation.html", "review.html"])
def test_a_printed_page_holds_every_table(tab, demo_folder, name):
    tab.goto((demo_folder / name).as_uri())
    assert tab.locator("details:not([open]) table").count()
    tables = tab.locator("table").count()
    assert len(re.findall(rb"/S /Table\b", tab.pdf(tagged=True))) == tables


def test_what_must_be_read_to_sign_fits_four_pages_with_four_protected_columns(tab):
    frame, random = loans(1500, sex_effect=0), np.random.default_rng(0)
    protected = ["sex", "race_of_the_applicant", "ethnicity_of_the_applicant", "religion_of_the_applicant"]
    for name in protected[1:]:
        frame[name] = random.choice([f"A group with a long name, {n}" for n in "abcd"], 1500, p=[0.5, 0.3, 0.19, 0.01])
    for number in range(12):
        apart = frame[protected[number % 4]] == frame[protected[number % 4]].mode()[0]
        frame[f"amount_that_differs_by_group_{number}"] = (random.normal(0.6 * apart) - 0.5 * frame.bad).round(1)
    review, removal, _, settings = reviewed(book_of(frame, protected))
    tab.set_content(review_pages(Site(), review, removal.models, {}, settings)["review.html"])
    assert tab.locator(".verdicts .tag.review").count() >= 8
    tab.locator("#evidence").evaluate("part => part.remove()")
    assert tab.locator("#sign-off").count() == tab.locator("#before").count() == 1
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", tab.pdf(format=paper))) <= 4


@pytest.mark.parametrize("name", ["index.html", "validation.html"])
def test_on_a_phone_exactly_the_tables_that_hide_columns_say_so(tab, demo_folder, name):
    tab.goto((demo_folder / name).as_uri())
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    tables = tab.locator(".scroll:visible").evaluate_all(
        "all => all.map(box => [box.scrollWidth > box.clientWidth, getComputedStyle(box, '::before').display])"
    )
    assert {(wide, hint != "none") for wide, hint in tables} == {(True, True), (False, False)}
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
