from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from scorecard.audit.candidates import STRENGTHS, Candidate
from scorecard.audit.search import expected_losses
from scorecard.intake.split import split
from scorecard.settings.load import load_settings
from tests.audit.books import book_of, loans, numeric, removal_of, review_of, reviewed


def more_inputs(random, woman):
    return numeric(random, woman) | {"noise": random.normal(size=len(woman)).round(2)}


@pytest.fixture(scope="module")
def searched():
    book = book_of(loans(8000, plant=more_inputs))
    parts = split(book, load_settings())
    removal, _ = removal_of(parts.train, allow="planted", audit={"auc_losses": [0.02, 0.08]})
    return *review_of(removal, parts.holdout), removal, parts.holdout


def test_an_alternative_narrows_the_gap_at_the_same_approval_rate(searched):
    found, kept, removal, holdout = searched
    assert {alternative.kind for alternative in found.history.alternatives} >= {"card"}
    for alternative in found.history.alternatives:
        model, main = kept[alternative.file], removal.models[alternative.kind]
        rates = (model.score(holdout.frame).decision == "approve").groupby(holdout.protected.sex).mean()
        assert alternative.approval_ratio == pytest.approx(rates.min() / rates.max())
        assert alternative.approval_ratio > found.audit["sex"][alternative.kind].approval_ratio
        assert model.policy.approval_rate == pytest.approx(main.policy.approval_rate, abs=0.05)
        merit = model.scorer.merit(model.scorer.results(holdout.frame))
        assert alternative.auc == pytest.approx(roc_auc_score(holdout.levels, merit))


def test_no_alternative_holds_a_proxy_even_one_allowed_in_the_main_model(searched):
    found, kept, *_ = searched
    assert (found.proxies, "proxy" in found.verdicts) == (("planted",), True)
    for alternative in found.history.alternatives:
        assert {i.name for i in kept[alternative.file].inputs} <= {"income", "debt", "noise"}
        assert "proxy" not in alternative.review.verdicts


def test_every_candidate_is_logged_with_its_fate(searched):
    found, kept, *_ = searched
    candidates = found.history.search.candidates
    assert [c.file for c in candidates if c.fate.code == "candidate.kept" and c.file in kept]
    assert {c.file for c in candidates} - {None} == set(kept)
    for kind in ("card", "tree"):
        plain, *others = (c for c in candidates if c.kind == kind)
        assert (plain.strength, plain.dropped) == (0, ())
        assert any(c.strength for c in others)
        assert any("income" in c.dropped for c in others)
        assert all(c.auc >= plain.auc - 0.08 for c in others if c.file)


def test_the_holdout_has_no_say_in_verdicts_or_alternatives(searched):
    found, kept, removal, holdout = searched
    shuffled = np.random.default_rng(0).permutation(len(holdout))
    other = replace(holdout, levels=holdout.levels[shuffled], protected=holdout.take(shuffled[::-1]).protected)
    again, kept_again = review_of(removal, other)
    assert (again.history.search, kept_again) == (found.history.search, kept)
    assert again.verdicts == found.verdicts


def test_a_small_book_says_why_there_was_no_search():
    assert "no two groups have 100" in str(reviewed(book_of(loans(200)), search=True)[0].history.search.skipped)


def test_one_lucky_or_unlucky_fit_barely_moves_what_a_penalty_is_expected_to_cost():
    true = [0.01 * (strength / (1 + strength)) ** 2 for strength in STRENGTHS]
    luck = [0.001, 0, 0, 0, 0.002, 0, 0]
    cards = [
        Candidate("card", s, (), 0.8 - loss + by, 0.001, 0.9) for s, loss, by in zip(STRENGTHS, true, luck, strict=True)
    ]
    assert list(expected_losses(cards, ()).values()) == pytest.approx(true, abs=0.0003)


def test_what_may_be_a_proxy_is_named_in_the_headline_and_held_by_no_alternative():
    def has_suspect(book):
        return any(f.suspect for f in reviewed(book)[0].audit["sex"]["card"].examination.findings[:1])

    books = (book_of(loans(900, seed, numeric)) for seed in range(20))
    found = reviewed(next(filter(has_suspect, books)), search=True)[0]
    assert "suggests, but does not show, that planted is a proxy" in str(found.headline)
    assert "planted" in found.history.search.barred and "planted" not in found.proxies
    assert all("planted" not in offer.review.labels for offer in found.history.alternatives)


def test_inferring_the_rejects_does_not_reopen_an_alternatives_gap():
    book = book_of(loans(5000))
    rejected = (book.frame.debt > 1).to_numpy()
    book = replace(book, levels=np.where(rejected, -1, book.levels), rejected=rejected)
    review, *_ = reviewed(book, search=True, reject_inference="fuzzy", audit={"auc_losses": [0.05]})
    (offered,) = (each for each in review.history.alternatives if each.kind == "card")
    (candidate,) = (each for each in review.history.search.candidates if each.file == offered.file)
    assert candidate.strength
    assert offered.confirmed
    assert offered.approval_ratio == pytest.approx(candidate.approval_ratio, abs=0.08)
