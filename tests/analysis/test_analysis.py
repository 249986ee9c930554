import tomllib

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.stats import binomtest

from scorecard.analysis.analysis import analyse
from scorecard.analysis.frames import Frames
from scorecard.learn.fit import fit_card
from scorecard.policy.decide import make_model
from scorecard.report.characteristics import characteristics_page
from scorecard.report.render import Site
from scorecard.screen.screen import Screening
from scorecard.settings.load import load_settings
from scorecard.words.findings import Finding
from tests.support.books import make_book

ROWS, HELD = 6000, 1500
COLUMNS = {"income": {"cuts": [40, 60]}, "home": {"groups": [["<b>own"], ["rent"]]}}
SETTINGS = load_settings(max_lines=5, columns=COLUMNS)


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(1)
    income, debt = random.normal(50, 15, ROWS).round(), random.normal(0, 1, ROWS)
    income[-HELD:] += 15
    frame = pd.DataFrame(
        {
            "income": income,
            "home": random.choice(["<b>own", "rent"], ROWS),
            "pay": income + random.normal(0, 3, ROWS),
            "debt": debt,
            "colour": ["Zanzibar"] * 3 + random.choice(["red", "blue"], ROWS - 3).tolist(),
            "faith": random.choice(["Quaker", "Jain"], ROWS),
            "tribe": random.choice(["Iceni", "Belgae"], ROWS),
        }
    )
    log_odds = -1.7 - 0.9 * np.digitize(income, [40, 60]) + 0.9 * (frame["home"] == "rent") + 0.4 * debt
    return frame.assign(bad=random.random(ROWS) < 1 / (1 + np.exp(-log_odds)), weight=random.choice([1.0, 2.5], ROWS))


def analysed(loans, weights=None, edit=lambda card: card):
    dates = (np.datetime64("2020-01-01") + (np.arange(ROWS) * 1461 // ROWS).astype("m8[D]")).astype("datetime64[s]")
    book = make_book(loans.drop(columns=["bad", "weight"]), ~loans["bad"], weights=weights, dates=dates)
    book = book.without(["faith", "tribe"])
    train, holdout = book.take(np.arange(ROWS - HELD)), book.take(np.arange(ROWS - HELD, ROWS))
    models = {"card": make_model(edit(fit_card(train, SETTINGS)), train, SETTINGS)}
    guarded = {"faith": Finding("guard.name", basis=Finding("basis.religion"))}
    excluded = guarded | {"tribe": Finding("role.ignored")}
    return models, analyse(models, train, holdout, excluded, Screening(guarded, guarded), SETTINGS)


@pytest.fixture(scope="module")
def plain(loans):
    return analysed(loans)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_figures_of_each_line_match_a_cross_table(loans, weighted):
    weights = loans["weight"] if weighted else pd.Series(1.0, loans.index)
    income = analysed(loans, weights)[1].characteristics["income"]
    train, held = (
        pd.crosstab(
            np.digitize(part["income"], [40, 60]), part["bad"].to_numpy(), weights[part.index].array, aggfunc="sum"
        )
        for part in (loans[:-HELD], loans[-HELD:])
    )
    goods, bads = (train / train.sum()).T.to_numpy()
    assert [line.rows for line in income.lines] == np.bincount(np.digitize(loans["income"][:-HELD], [40, 60])).tolist()
    assert [line.woe for line in income.lines] == pytest.approx(np.log(goods / bads))
    assert income.information_value == pytest.approx((goods - bads) @ np.log(goods / bads))
    assert [line.bad_rate for line in income.lines] == pytest.approx(train[True] / train.sum(axis=1))
    assert [line.holdout_bad_rate for line in income.lines] == pytest.approx(held[True] / held.sum(axis=1))


def test_intervals_and_correlations(loans, plain):
    analysis, train = plain[1], loans[:-HELD]
    line = analysis.characteristics["income"].lines[0]
    assert line.interval == pytest.approx(
        binomtest(round(line.rows * line.bad_rate), line.rows).proportion_ci(0.95, "wilson")
    )
    woe = np.array([line.woe for line in analysis.characteristics["income"].lines])[
        np.digitize(train["income"], [40, 60])
    ]
    assert analysis.correlations["income"]["home"] == pytest.approx(
        np.corrcoef(woe, train["home"] != "rent")[0, 1], abs=1e-5
    )


def test_candidates_are_ranked_with_the_cause_of_each(plain):
    candidates = plain[1].candidates
    causes = [(name, each.cause) for name, each in candidates.items()]
    assert causes == [("pay", "overlap"), ("debt", "budget"), ("colour", "weak"), ("faith", "screened")]
    assert candidates["pay"].overlaps == "income"
    assert sum(each.rows for each in candidates["debt"].bins) == ROWS - HELD


def test_a_shift_is_marked_in_its_own_period(plain):
    income, home = map(plain[1].characteristics.get, ("income", "home"))
    assert [period.name for period in income.periods if period.drift] == ["2023"]
    assert not any(period.drift for period in home.periods)
    assert [query.code for query in income.queries] == ["query.drift"]


def test_a_line_against_its_bad_rate_is_queried(loans):
    def with_a_peak(card):
        income, *others = card.characteristics
        lines = tuple(replace(line, points=points) for line, points in zip(income.lines, (0, 50, 20), strict=True))
        return replace(card, characteristics=(replace(income, lines=lines), *others))

    queries = analysed(loans, edit=with_a_peak)[1].characteristics["income"].queries
    assert [query.code for query in queries[:2]] == ["query.reversed", "query.peak"]
    assert "“40 to under 60” earns more points than “60 or more”" in str(queries[0])
    assert "more than chance" in str(queries[0])


def test_the_page_names_no_rare_or_prohibited_value_and_escapes_the_rest(plain):
    page = characteristics_page(Site(), plain[1], plain[0], SETTINGS)
    assert not any(word in page for word in ("Zanzibar", "Quaker", "Iceni", "<b>own"))
    assert "&lt;b&gt;own" in page
    assert "Zanzibar" not in repr(plain[1])


def test_each_characteristic_has_settings_to_paste(plain):
    assert tomllib.loads(plain[1].characteristics["income"].settings)["columns"]["income"]["cuts"] == [40, 60]


def test_the_frames_hold_the_same_figures(plain):
    frames = Frames()
    frames.analysis = plain[1]
    assert frames.characteristics.groupby("column")["rows"].sum().tolist() == [ROWS - HELD] * 2
    assert frames.candidates["column"].tolist() == list(plain[1].candidates)
    assert frames.candidate_bins["column"].unique().tolist() == ["pay", "debt", "colour"]
    assert frames.stability.groupby(["column", "period"])["share"].sum().tolist() == pytest.approx([1] * 8)
    assert frames.correlations.shape == (2, 2)


def test_a_line_on_which_every_loan_went_bad_is_queried(loans):
    income = analysed(loans.assign(bad=loans["bad"] | (loans["income"] < 40)))[1].characteristics["income"]
    assert "query.all_bad" in [query.code for query in income.queries]
    assert np.isfinite([income.information_value, income.lines[0].woe]).all()


def with_lines(frame, bad, screening=None, **columns):
    """The evidence for a card whose columns all have the given settings. The last HELD rows are the holdout."""
    settings, book = load_settings(columns=columns), make_book(frame, ~np.asarray(bad))
    train, holdout = book.take(np.arange(ROWS - HELD)), book.take(np.arange(ROWS - HELD, ROWS))
    models = {"card": make_model(fit_card(train, settings), train, settings)}
    return analyse(models, train, holdout, {"opened": Finding("excluded.date")}, screening or Screening(), settings)


def queries_of(analysis, column):
    return {query.code: query for query in analysis.characteristics[column].queries}


def test_values_that_share_a_line_have_their_own_figures():
    random = np.random.default_rng(2)
    job = random.choice(["<1", "idle", "long", "rare"], ROWS, p=[0.4, 0.1, 0.4995, 0.0005])
    frame = pd.DataFrame({"job": job, "pay": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(0, 1, ROWS))})
    bad = pd.Series(random.random(ROWS) < np.where(job == "long", 0.1, 0.3) + 0.1 * (frame["pay"] < 0))
    groups = {"groups": [["<1"], ["idle", "long", "rare"]]}
    analysis = with_lines(frame, bad, job=groups, pay={"cuts": [0], "joins": {"blank": 1}})
    shown = {
        member.values: (member.rows, member.bad_rate)
        for each in analysis.characteristics.values()
        for line in each.lines
        for member in line.members
    }
    held = {"idle": job == "idle", "long": job == "long", "0 or more": frame["pay"] >= 0, "blank": frame["pay"].isna()}
    training = {name: bad[rows & (bad.index < ROWS - HELD)] for name, rows in held.items()}
    assert shown == {name: (len(loans), pytest.approx(loans.mean())) for name, loans in training.items()}
    note = str(queries_of(analysis, "job")["query.pooled"])
    assert note.startswith("“idle” has a bad rate") and "of “<1”." in note
    assert analysis.candidates["opened"].cause == "screened"


def test_points_that_offset_another_characteristic_name_it():
    random = np.random.default_rng(3)
    debt = random.normal(0, 1, ROWS)
    frame = pd.DataFrame({"debt": debt, "arrears": debt + random.normal(0, 1, ROWS), "x": random.normal(0, 1, ROWS)})
    bad = random.random(ROWS) < 1 / (1 + np.exp(1.5 - 2 * frame["arrears"] + 2.3 * debt - 0.5 * frame["x"]))
    suspects = Screening(suspects={"x": Finding("excluded.date")})
    analysis = with_lines(frame, bad, suspects, debt={"cuts": np.arange(-1.5, 1.6, 0.25).tolist()})
    assert queries_of(analysis, "debt")["query.offset"].details["input"] == "Arrears"
    assert [query.code for query in analysis.characteristics["debt"].queries].count("query.reversed") == 1
    assert "also earns" in str(queries_of(analysis, "debt")["query.reversed"])
    assert list(queries_of(analysis, "x")) == ["query.suspect"]


def test_a_characteristic_that_fades_in_the_holdout_is_queried():
    random = np.random.default_rng(4)
    frame = pd.DataFrame(random.integers(0, 2, (ROWS, 2)).astype(float), columns=["fades", "lasts"])
    bad = random.random(ROWS) < 0.03 + 0.15 * frame["fades"] * (frame.index < ROWS - HELD) + 0.5 * frame["lasts"]
    analysis = with_lines(frame, bad)
    faded, lines = queries_of(analysis, "fades")["query.faded"], analysis.characteristics["fades"].lines
    means = frame["fades"].map({0: lines[0].points, 1: lines[1].points})[:-HELD].groupby(bad).mean()
    assert faded.details["training"] == pytest.approx(means[False] - means[True])
    assert "more than chance" in str(faded)
    assert list(queries_of(analysis, "lasts")) == ["query.strong"]


def test_a_column_that_only_corrects_the_card_says_so_on_it_or_off_it():
    random = np.random.default_rng(5)
    bankrupt = random.random(ROWS) < 0.2
    low = random.random(ROWS) < np.where(bankrupt, 0.8, 0.3)
    bad = random.random(ROWS) < np.where(bankrupt, 0.02 + 0.3 * low, 0.1 + 0.5 * low)
    frame = pd.DataFrame({"bankrupt": bankrupt, "low": low, "noise": random.normal(0, 1, ROWS)}).astype(float)
    whys = {name: each.why.code for name, each in with_lines(frame, bad).candidates.items()}
    assert whys == {"bankrupt": "candidate.corrects", "noise": "candidate.weak", "opened": "candidate.screened"}
    assert "query.flat" in queries_of(with_lines(frame, bad, bankrupt={"use": "always"}), "bankrupt")
