import dataclasses
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest
from msgspec.structs import replace

from scorecard.model.condition import Condition
from scorecard.model.inputs import Special
from scorecard.model.model import Provenance
from scorecard.report.letter import letter
from scorecard.words.gaps import wording_gaps
from tests.policy.cases import CARD, HOME, INCOME, TREE, between, card_of, knock_out, small_book, small_model

LENDER = {"name": "Smith & <Sons>", "address": "1 Example Street\nExample City", "agency": "The Agency, 2 Main Road"}
LOW = {"id": "007", "income": 12_000, "home": "rent"}
ADDRESSED = {"applicant_name": ["first", "last"], "applicant_address": ["street", "flat", ["zip", "town"]]}
PERSON = {"first": "Ann", "last": "O'Neil", "street": "5 High Street", "flat": None, "zip": "01234", "town": "Newtown"}
BUREAU = {"name": "Bureau", "address": "Box 1", "phone": "800-555-0100", "score": "fico", "score_date": "pulled"}
BUREAU |= {"score_range": [300, 850], "factors": ["f1", "f2", "f3"]}
REPORT = {"fico": 612.0, "pulled": "2027-01-02", "f1": "Serious delinquency", "f2": "", "f3": "Too many inquiries"}


def recorded(scorer=CARD, lender=LENDER, **options):
    model = small_model(scorer, **{"approval_rate": 0.6, "refer_band": 0.2} | options)
    return replace(model, id_column="id", provenance=Provenance("0", "", options | {"lender": lender}))


def text(page):
    return " ".join(unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", page)).split())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recorded().save("card.json")
    small_model(CARD).save("draft.json")
    Path("new.csv").write_text("id,income,home\n007,12000,rent\n7,50000,own\nA1,30000,rent\nb,,own\nb,1,own\n")
    return tmp_path


def test_the_us_notice_gives_the_action_the_creditor_the_reasons_the_statement_and_the_agency():
    page = letter(recorded(lender=LENDER | ADDRESSED), LOW | PERSON)
    assert "<Sons>" not in page and "<mark>" not in page
    for part in (
        "Smith & <Sons> 1 Example Street Example City",
        "Ann O'Neil 5 High Street 01234 Newtown",
        "Dear Ann O'Neil,",
        "Reference: 007",
        "we have declined it",
        "Income too low: under 20,000 The information we used: 12,000 Home is rent If any",
        "Equal Credit Opportunity Act prohibits creditors",
        "concerning this creditor is The Agency, 2 Main Road.",
    ):
        assert part in text(page)


def test_the_eu_notice_gives_the_right_to_review_and_what_would_have_changed_the_result():
    english, german = (text(letter(recorded(TREE, jurisdiction="eu", language=code), LOW)) for code in ("en", "de"))
    assert "Article 22" in english and "Income: 40,000 instead of 12,000" in english and "Equal Credit" not in english
    assert all(part in english for part in ("2023/2225", "its logic", "point of view", "review", "debt advice"))
    assert "Artikel 22" in german and "Income: 40.000 statt 12.000" in german and " the " not in german


def test_a_us_decline_discloses_the_credit_report_and_any_score_that_was_used():
    model = recorded(lender=LENDER | ADDRESSED | {"bureau": BUREAU})
    page = letter(model, LOW | PERSON | REPORT)
    assert "<mark>" not in page
    for part in (
        "free copy of your report from the reporting agency, if you request it no later than 60 days",
        "Name: Bureau Address: Box 1 Telephone number: 800-555-0100",
        "Your credit score: 612 Date: 2027-01-02 Scores range from a low of 300 to a high of 850.",
        "adversely affected your credit score: Serious delinquency Too many inquiries",
    ):
        assert part in text(page)
    unscored = text(letter(model, LOW | REPORT | {"fico": None}))
    assert "Fair Credit Reporting Act" in unscored and "credit score" not in unscored
    assert "Your credit score: [the credit score]" in text(letter(model, LOW | REPORT | {"fico": 9002}))
    assert "Fair Credit Reporting" not in letter(model, LOW | REPORT | {"income": 30_000}) + letter(recorded(), LOW)


def test_a_letter_with_no_id_gives_the_row_and_reads_its_address_from_the_file(folder, run):
    Path("new.csv").write_text("income,home,who,zip\n50000,own,Al,1\n12000.123456,rent,Bo,01234\n")
    Path("l.toml").write_text('[lender]\napplicant_name = "who"\napplicant_address = "zip"\nbureau.score = "fico"')
    notes = run("explain", "card.json", "new.csv", "--declined", "--letter=l", "--config=l.toml").stderr
    assert re.search("Bo 01234 .* Reference: row 2 .* we used: 12,000 ", text(Path("l").read_text()))
    assert "lacks 'fico'" in notes and "score_range, factors under [lender.bureau]" in notes


def test_a_blank_makes_no_empty_statement_and_a_code_with_no_meaning_is_a_marked_gap():
    lines = [
        (between("income", None, 20_000.0, codes=(-7.0,), blank=True, unknown=True), 0),
        (between("income", 20_000.0), 50),
    ]
    model = recorded(
        card_of(500, (replace(INCOME, specials=(Special(-7.0),)), lines)), approval_rate=0.5, refer_band=None
    )
    assert "<li>Income: not provided</li>" in letter(model, {"income": None})
    assert "<li>Income: <mark>[meaning of code -7]</mark></li>" in letter(model, {"income": -7})


def test_a_name_that_looks_like_a_code_is_marked_unless_the_lender_gave_it():
    card = replace(CARD, inputs=(replace(CARD.inputs[0], label="INC <1>"), *CARD.inputs[1:]))
    assert "<li><mark>INC &lt;1&gt;</mark> too low" in letter(recorded(card), LOW)
    assert "<li>INC &lt;1&gt; too low" in letter(recorded(card, columns={"income": {"label": "INC <1>"}}), LOW)


def test_a_referral_is_not_told_as_a_decline():
    words = text(letter(recorded(), LOW | {"income": 30_000}))
    assert "not decided on it yet" in words and "declined" not in words


def test_a_model_file_cannot_name_a_logo_or_templates_but_the_settings_file_can(folder, run):
    (folder / "own/letters").mkdir(parents=True)
    Path("own/letters/us.html").write_text("{{ site.lender.name }}: {{ notices[0].reasons[0] }} {{ logo[:14] }}")
    Path("logo.png").write_bytes(b"picture")
    page = letter(recorded(lender=LENDER | {"templates": "own", "logo": "logo.png"}), LOW)
    assert "Equal Credit" in page and "data:image" not in page

    Path("own.toml").write_text('[lender]\nname = "Other"\ntemplates = "own"\nlogo = "logo.png"')
    assert (
        run("explain", "card.json", "new.csv", "--row", 1, "--letter", "l.html", "--config", "own.toml").exit_code == 0
    )
    assert Path("l.html").read_text().startswith("Other: Income too low: under 20,000 data:image/png")


def test_missing_details_are_marked_and_named(folder, run):
    recorded(lender={"name": "Bank"}).save("card.json")
    assert (
        "set address, agency under [lender]" in run("explain", "card.json", "new.csv", "--row=1", "--letter=l").stderr
    )
    assert Path("l").read_text().count("<mark>") == 4  # with the applicant's name and address


def test_rows_count_from_one_and_ids_are_text(folder, run):
    by_row, by_id, other = (run("explain", "card.json", "new.csv", pick) for pick in ("--row=1", "--id=007", "--id=7"))
    assert by_row.stdout == by_id.stdout and by_row.stdout.startswith("Decision: decline")
    assert other.stdout.startswith("Decision: approve")


def test_letters_for_all_declined_leave_out_the_referred(folder, run):
    assert "Wrote 3 letters" in run("explain", "card.json", "new.csv", "--declined", "--letter", "l.html").stderr
    assert re.findall(r"Reference: (\w+)", Path("l.html").read_text()) == ["007", "b", "b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("card.json new.csv", "one of --row, --id and --declined"),
        ("card.json new.csv --declined", "needs --letter"),
        ("card.json new.csv --row 6", "The file has 5"),
        ("card.json new.csv --id x", "No row has id 'x'"),
        ("card.json new.csv --id b", "Rows 4, 5 have id 'b'"),
        ("draft.json new.csv --id b", "no id column"),
        ("card.json new.csv --row 2 --letter l.html", "approved applicant gets no letter"),
        ("draft.json new.csv --row 1 --letter l.html", "is a draft"),
        ("draft.json new.csv --declined --letter l.html", "is a draft"),
        ("card.json new.csv --row 1 --letter l.pdf", "A letter is HTML"),
        ("card.json new.csv --row 1 --letter new.csv", "overwrite an input"),
    ],
)
def test_a_wrong_request_writes_nothing(folder, run, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run("explain", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_explain_loads_no_heavy_library(folder):
    program = (
        "import sys; from scorecard.cli import main;"
        "main('explain card.json new.csv --row 1 --letter l.html'.split(), standalone_mode=False);"
        "sys.exit(sorted({'sklearn', 'shap', 'matplotlib', 'scipy'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize(("jurisdiction", "window"), [("us", (53, 56)), ("eu", (62.7, 65))])
def test_a_letter_with_four_reasons_fits_one_page_and_the_envelopes_window(browser, jurisdiction, window):
    outs = knock_out("income < 15000 and home = rent", "income < 11000")
    model = recorded(jurisdiction=jurisdiction, language="de", knock_outs=outs, approval_rate=0.2)
    page = browser.new_page()
    page.set_content(letter(model, small_book().frame[-3:]))
    assert page.locator("ol li").count() == 12
    assert [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [3, 3]
    page.emulate_media(media="print")
    top_margin = 14
    assert window[0] <= top_margin + page.locator("address").first.bounding_box()["y"] * 25.4 / 96 <= window[1]
    page.close()


def test_a_coded_category_is_marked_until_it_has_a_meaning():
    book, codes = small_book(), {"own": "A1", "rent": "A2"}
    book = dataclasses.replace(book, frame=book.frame.assign(home=book.frame["home"].cat.rename_categories(codes)))
    lines = [(Condition("home", levels=("A1",)), 50), (Condition("home", levels=("A2",), unknown=True), 0)]
    card = card_of(500, (replace(HOME, levels=("A1", "A2")), lines))
    bare = small_model(card, book, approve_from=520)
    assert "<mark>Home is A2</mark>" in letter(bare, {"home": "A2"})
    assert 'meanings = { "A2" = "..." } under [columns.home]' in str(wording_gaps([bare])[0])
    worded = small_model(card, book, approve_from=520, columns={"home": {"meanings": {"A2": "rented"}}})
    assert "Home is rented If any" in text(letter(worded, {"home": "A2"})) and not wording_gaps([worded])


def test_a_value_at_the_end_of_a_range_is_still_shown():
    lines = [(between("income", None, 4.0, codes=(-7.0,), blank=True, unknown=True), 0), (between("income", 4.0), 50)]
    model = small_model(card_of(500, (replace(INCOME, is_count=True), lines)), approve_from=520)
    model = replace(model, reason_baselines=(replace(model.reason_baselines[0], wording=("Low: 2 or 3", "High")),))
    assert "Low: 2 or 3 The information we used: 3" in text(letter(model, {"income": 3}))


def test_a_lenders_own_us_template_keeps_the_credit_report_disclosure(tmp_path):
    (tmp_path / "letters").mkdir()
    (tmp_path / "letters/us.html").write_text(
        '{% extends "letters/letter.html" %}{% block rights %}Ring us.{% endblock %}'
    )
    (tmp_path / "ours.toml").write_text(f"[lender]\ntemplates = '{tmp_path}'")
    page = letter(recorded(lender=LENDER | {"bureau": BUREAU}), LOW | REPORT, config=tmp_path / "ours.toml")
    assert "Ring us." in page and "Your credit score: 612" in text(page) and 'class="number-10"' in page
