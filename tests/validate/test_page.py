import re
from html import unescape

import msgspec
import pytest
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
    book, own = loans(300, order=["C", MARKUP, "A"]), {MARKUP: GaussianNB()}
    validation, models, parts = validated(book, own, baselines=("cart",), balance="under", refit=True, columns=columns)
    policy = msgspec.structs.replace(models["tree"].policy, edits=(Edit("rule 1 refers", "Committee", "Policy"),))
    return validation, page(
        validation, models | {"tree": msgspec.structs.replace(models["tree"], policy=policy)}, parts
    )


def test_the_first_sentence_is_the_price_of_simplicity(everything):
    validation, html = everything
    assert words(html.partition("</h1>")[2]).startswith(str(validation.headline))


def test_every_models_auc_stands_beside_its_interval(everything):
    validation, html = everything
    for model in validation.models.values():
        assert "{} {:.3f} {:.3f} to {:.3f}".format(model.label, model.cv.auc, *model.cv.auc_interval) in words(html)


@pytest.mark.parametrize(
    "said",
    [
        "The rulebook was overruled",
        "describe the unedited procedure",
        "before the refit",
        "Rebalancing by random undersampling",
        "What the hand-set cuts cost",
        "With and without stratifying",
        "too good to trust",
        "recovered No input: gives the outcome away",
        "shop No input: removed by the review",
        "Left out: no outcome yet 2",
        "A note.",
    ],
)
def test_the_page_says_what_shaped_the_figures(everything, said):
    assert said in words(everything[1])


def test_users_text_stays_text(everything):
    assert "<script" not in everything[1]
    assert MARKUP in words(everything[1])


def test_a_book_of_noise_with_a_holdout_of_one_outcome_prints_no_nan(loans, validated):
    held = loans(20, seed=1)
    said = words(page(*validated(Partition(loans(60, signal=0), held.take(held.levels.nonzero()[0]), ""))))
    assert "No model ranks clearly better than chance" in said
    assert not re.search(r"\b(nan|None|inf)\b", said)
