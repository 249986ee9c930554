import re
from html import unescape

import msgspec
import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

from scorecard.intake.record import ColumnRecord, Intake
from scorecard.intake.split import Partition
from scorecard.model.policy import Edit
from scorecard.policy.strategy import strategy
from scorecard.report.render import Site
from scorecard.report.validation import validation_page
from scorecard.screen.screen import Screening
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.settings import Settings

MARKUP = "<script>$x$</script>"
RIVALS = [f"Rival {letter}" for letter in "ABCDEF"]


def page(validation, models, parts):
    columns = tuple(ColumnRecord(name, "candidate", "number", 9, 0) for name in ("income", "recovered", "shop"))
    intake = Intake(
        "loans.csv", "0" * 64, 9, 7, {"no outcome yet": 2}, 0, {"bad": 3}, columns, None, {}, (), ("A note.",)
    )
    screening = Screening({"recovered": "gives the outcome away"}, suspects={"income": "very strong"})
    strategies = {kind: strategy(model, parts.holdout, Settings()) for kind, model in models.items()}
    return validation_page(Site(), validation, intake, screening, models, strategies)


def words(html):
    return " ".join(unescape(re.sub(r"<(style|svg).*?</\1>|<[^>]+>", " ", html, flags=re.DOTALL)).split())


@pytest.fixture(scope="module")
def everything(loans, validated):
    columns = {"income": ColumnSettings(label=MARKUP, cuts=(20_000.0, 30_000.0))}
    book, rivals = loans(300, order=["C", MARKUP, "A"]), {MARKUP: GaussianNB()}
    validation, models, parts = validated(
        book, rivals, baselines=("cart",), balance="under", refit=True, columns=columns
    )
    policy = msgspec.structs.replace(models["tree"].policy, edits=(Edit("rule 1 refers", "Committee", "Policy"),))
    return validation, page(
        validation, models | {"tree": msgspec.structs.replace(models["tree"], policy=policy)}, parts
    )


def table(html, label):
    """The rows of the table with this label, as their cells' text by the first cell."""
    body = re.search(rf'aria-label="{label}".*?<tbody>(.*?)</tbody>', html, re.DOTALL)[1]
    rows = [[words(cell) for cell in re.findall(r"<t[hd].*?</t[hd]>", row, re.DOTALL)] for row in body.split("</tr>")]
    return {row[0]: row[1:] for row in rows if row}


def first_number(cell):
    return float(cell.split()[0].replace("−", "-").rstrip("%"))


@pytest.fixture(scope="module")
def plain(loans, validated):
    """The page, the models, and the held-out loans."""
    validation, models, parts = validated(loans(600), {name: GaussianNB() for name in RIVALS})
    return page(validation, models, parts), models, parts.holdout


@pytest.mark.parametrize(("kind", "label"), [("card", "Points card"), ("tree", "Rulebook")])
def test_the_holdout_figures_are_those_of_the_printed_models_scores(plain, kind, label):
    html, models, holdout = plain
    risk, bad = models[kind].scorer.probability_bad(models[kind].scorer.results(holdout.frame)), holdout.bad
    expected = [
        metrics.roc_auc_score(bad, risk),
        ks_2samp(risk[bad], risk[~bad]).statistic,
        metrics.average_precision_score(bad, risk),
        metrics.brier_score_loss(bad, risk),
    ]
    assert list(map(first_number, table(html, "On the holdout")[label])) == pytest.approx(expected, abs=5.1e-4)
    counts = [row[:2] for row in table(html, f"{label}: real against predicted outcome").values()]
    assert np.array(counts, int).tolist() == metrics.confusion_matrix(~bad, risk < 0.5).tolist()


def test_each_row_of_the_strategy_table_is_what_its_setting_would_approve(plain):
    html, models, holdout = plain
    scores, rows = models["card"].scorer.results(holdout.frame), table(html, "Cut-offs of the points card")
    assert len(rows) >= 6
    for setting, (_, approved, bad_rate, *_) in rows.items():
        passing = scores >= int(re.fullmatch(r"approve_from = (\d+)( \(draft\))?", setting)[1])
        expected = 100 * passing.mean(), 100 * holdout.bad[passing].mean()
        assert (first_number(approved), first_number(bad_rate)) == pytest.approx(expected, abs=0.051)


def test_the_opening_sentences_quote_the_tables_cross_validated_figures(plain):
    aucs = {name: cells[0].split()[0] for name, cells in table(plain[0], "AUC of every model").items()}
    lead, advice = map(words, plain[0].partition("</h1>")[2].split("</p>")[:2])
    assert re.findall(r"0\.\d{3}", lead)[:3] == [aucs["Points card"], aucs["Rulebook"], aucs[RIVALS[0]]]
    assert set(re.findall(r"0\.\d{3}", advice)[:2]) == {aucs["Points card"], aucs["Rulebook"]}


@pytest.mark.parametrize("chart", ["ROC curves on the holdout", "Real against predicted bad rate"])
def test_every_model_is_drawn(plain, chart):
    legends = re.findall(rf'aria-label="{chart}".*?<p class="legend">(.*?)</p>', plain[0], re.DOTALL)
    drawn = {name for legend in legends for name in re.findall(r"</svg>(.*?)</span>", legend)}
    assert drawn == {"Points card", "Rulebook", *RIVALS}


@pytest.mark.parametrize(("signal", "folded"), [(0.2, True), (3, False)])
def test_accuracy_that_only_repeats_the_majority_rate_is_folded(loans, validated, signal, folded):
    html = page(*validated(loans(300, signal=signal)))
    assert ("<details><summary>Accuracy and confusion" in html) == folded


def test_a_holdout_with_one_bad_loan_gets_a_warning_and_no_curve(loans, validated):
    held = loans(60, seed=1)
    html = page(
        *validated(Partition(loans(200), held.take(np.append(held.levels.nonzero()[0], held.bad.argmax())), ""))
    )
    assert "The holdout has only 1 bad loan." in words(html.partition("<h2")[0])
    assert "ROC curves on the holdout" not in html
    assert table(html, "On the holdout")["Points card"][1:3] == ["–", "–"]


@pytest.mark.parametrize(
    "said",
    [
        "The rulebook was overruled",
        "before the refit",
        "Rebalancing by random undersampling",
        "What the hand-set cuts cost",
        "too good to trust",
        "recovered Kept out: gives the outcome away",
        "Left out: no outcome yet 2",
    ],
)
def test_the_page_discloses_what_shaped_the_figures(everything, said):
    assert said in words(everything[1])


def test_users_text_stays_text(everything):
    assert "<script" not in everything[1]
    assert MARKUP in words(everything[1])


def test_a_book_of_noise_with_a_holdout_of_one_outcome_prints_no_nan(loans, validated):
    held = loans(20, seed=1)
    said = words(page(*validated(Partition(loans(60, signal=0), held.take(held.levels.nonzero()[0]), ""))))
    assert "No model ranks clearly better than chance" in said
    assert not re.search(r"\b(nan|None|inf)\b", said)
