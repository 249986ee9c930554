from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import scorecard
from scorecard.audit.auditor import Auditor
from scorecard.errors import InputError
from scorecard.intake.estimated import Estimated
from scorecard.intake.groups import protected_groups
from tests.audit.books import book_of, loans, numeric, removal_of
from tests.support.needs import need, need_module

SEX = {"sex": {"female": "p_female", "male": "p_male"}}


def hidden(frame, apart=2.5):
    female = expit(apart * np.random.default_rng(7).normal(apart * ((frame.sex == "female") - 0.5))).round(5)
    return frame.drop(columns="sex").assign(p_female=female, p_male=(1 - female).round(5))


@pytest.fixture(scope="module")
def built():
    true = loans(8000, plant=numeric)
    frame = hidden(true).assign(sex=true.sex, desk=np.where(true.sex == "female", "K", "L"))
    options = {"approval_rate": 0.7, "baselines": [], "folds": 2, "audit": {"auc_losses": [0.05]}}
    return scorecard.build(frame, target="bad", bad="1", estimated_groups=SEX, **options)


@pytest.fixture(scope="module")
def later():
    return loans(6000, seed=1, plant=numeric)


def true_ratio(model, frame):
    rates = (model.score(frame).decision == "approve").groupby(frame.sex).mean()
    return rates["female"] / rates["male"]


def test_a_build_removes_a_proxy_and_finds_alternatives_from_probabilities_alone(built):
    audit = built.review.audit["sex"]["card"]
    assert built.review.proxies == ("planted",)
    assert {name: feature.verdict for name, feature in audit.features.items()}["income"] == "review"
    assert sum(feature.shap_gap for feature in audit.features.values()) == pytest.approx(audit.score_gap)
    assert audit.approval_ratio < audit.weighted_approval_ratio
    assert any(each.confirmed and each.gain.low > 0 for each in built.review.history.alternatives)
    assert {"p_female", "p_male", "sex", "desk"} <= set(built.excluded)
    assert "p_female" not in built.review.labels


def test_an_audit_and_a_monitor_take_the_models_estimated_groups(built, later):
    frame = hidden(later)
    worst = scorecard.audit_model(built.card, frame).content.review.audit["sex"]["card"].disparity.worst
    assert worst.approval_ratio.low < true_ratio(built.card, later) < worst.approval_ratio.high < worst.weighted_ratio
    with need_module("duckdb").connect() as connection:
        for data in (frame, scorecard.Table(connection.register("loans", frame), "loans")):
            monitored = scorecard.monitor_model(built.card, data).content.overall.groups["sex"]
            assert monitored.ratio == pytest.approx(worst.approval_ratio.value, abs=0.001)
            assert monitored.weighted_ratios["female"] == pytest.approx(worst.weighted_ratio, abs=0.001)


def test_probabilities_that_tell_next_to_nothing_clear_nothing(built, later):
    review = scorecard.audit_model(built.card, hidden(later, apart=0.1)).content.review
    assert review.verdicts == ("inconclusive",)


def test_an_honest_input_is_not_called_a_proxy_however_blurred_the_probabilities():
    frame = loans(4000)
    book = book_of(frame)
    removal, settings = removal_of(book)
    for seed in range(20):
        female = expit(0.4 * np.random.default_rng(seed + 1).normal(0.4 * ((frame.sex == "female") - 0.5)))
        estimated = {"sex": pd.DataFrame({"female": female, "male": 1 - female})}
        auditor = Auditor(replace(book, protected=book.protected[[]], estimated=estimated), settings, fitted=True)
        assert not auditor.proxies(removal.first["card"])


def test_sex_is_estimated_from_first_names_that_are_never_shown(built, later):
    need(find_spec("nomquamgender"), "nomquamgender")
    women, men = ["Mary", "Mrs. Zoë Quux", "Quux, Anne-Sophie"], ["JOHN", "José Luis", "Łukasz"]
    spelt = np.where(later.sex == "female", np.resize(women, len(later)), np.resize(men, len(later)))
    frame = later.drop(columns="sex").assign(first=[*spelt[:-2], "Qqxzz", None])
    report = scorecard.audit_model(built.card, frame, sex_from_name="first")
    audit = report.content.review.audit["sex"]["card"]
    assert audit.approval_ratio == pytest.approx(true_ratio(built.card, later), abs=0.02)
    assert audit.disparity.ungrouped == 2
    assert "Quux" not in report.page() + str(report.figures)


def test_what_the_probabilities_leave_over_is_a_group_and_a_blank_is_none():
    frame = pd.DataFrame({"p": ["0.2", "", "1"]})
    assert Estimated({"female": "p"}).probabilities(frame).to_dict("list") == {
        "female": [0.2, 0, 1],
        "all others": [0.8, 0, 0],
    }


@pytest.mark.parametrize(("cells", "fault"), [([20, 0.1], "Divide"), (["high", 0.1], "not prob"), ([0.9, 0.1], "1.40")])
def test_what_is_no_probability_is_refused(cells, fault):
    with pytest.raises(InputError, match=fault):
        Estimated({"female": "p", "male": "q"}).probabilities(pd.DataFrame({"p": list(map(str, cells)), "q": 0.5}))


@pytest.mark.parametrize("cells", [{"x": np.linspace(0, 1, 50)}, {"x": [0.1, 0.9]}, {"prob_black": np.arange(100)}])
def test_a_probability_is_no_protected_column(cells):
    with pytest.raises(InputError, match=r"\[estimated_groups"):
        protected_groups(pd.DataFrame(cells))
    assert protected_groups(pd.DataFrame({"x": [0.0, 1.0]})).x.nunique() == 2
