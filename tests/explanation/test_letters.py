import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest
from msgspec.structs import replace

from scorecard.model.model import Provenance
from scorecard.report.letter import letter
from tests.policy.cases import CARD, TREE, knock_out, small_book, small_model

LENDER = {"name": "Smith & <Sons>", "address": "1 Example Street\nExample City", "agency": "The Agency, 2 Main Road"}
LOW = {"id": "007", "income": 12_000, "home": "rent"}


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
    page = letter(recorded(), LOW)
    assert "<Sons>" not in page and "<mark>" not in page
    for part in (
        "Smith & <Sons> 1 Example Street Example City",
        "Reference: 007",
        "we have declined it",
        "Income too low: under 20,000 The information we used: 12,000 Home is rent",
        "Equal Credit Opportunity Act prohibits creditors",
        "concerning this creditor is The Agency, 2 Main Road.",
    ):
        assert part in text(page)


def test_the_eu_notice_gives_the_right_to_review_and_what_would_have_changed_the_result():
    english, german = (text(letter(recorded(TREE, jurisdiction="eu", language=code), LOW)) for code in ("en", "de"))
    assert "Article 22" in english and "Income: 40,000 instead of 12,000" in english and "Equal Credit" not in english
    assert "Artikel 22" in german and "Income: 40.000 statt 12.000" in german and " the " not in german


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
    assert Path("l").read_text().count("<mark>") == 2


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


@pytest.mark.parametrize("jurisdiction", ["us", "eu"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_letter_with_four_reasons_prints_on_one_page(browser, jurisdiction, paper):
    outs = knock_out("income < 15000 and home = rent", "income < 11000")
    model = recorded(jurisdiction=jurisdiction, language="de", knock_outs=outs, approval_rate=0.2)
    page = browser.new_page()
    page.set_content(letter(model, small_book().frame[-3:]))
    assert page.locator("ol li").count() == 12
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3
    page.close()
