"""The seeded generator of the synthetic loan book. `python data/generate.py` rewrites its two files.

Two things are planted for the audit to tell apart. Men default more often, for no reason that the book records, and
`shopping_category` differs by sex while having no effect of its own: it is a proxy. `annual_income` also differs by
sex, but lowers risk within each sex: it is an honest input.

The bundled file is that book after an older policy has turned some applicants down, which hides their outcomes.
In it, those who ask for a larger share of their income also default more often, which only a formula shows.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SHOPS = ["Beauty", "Clothing", "Groceries", "Travel", "Electronics", "Motoring"]
PURPOSES = {"Car": -0.25, "Home repair": -0.3, "Furniture": 0.0, "Debt consolidation": 0.35, "Business": 0.6}
HOUSING = {"Owned": -0.45, "Mortgaged": -0.3, "Rented": 0.2, "With parents": 0.3}


def loan_book(rows: int = 8000, seed: int = 1) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    woman = random.random(rows) < 0.48
    strain = random.normal(size=rows)  # unseen money trouble, which shows in several columns
    age = np.clip(19 + random.gamma(3.2, 6.8, rows), 19, 84).astype(int)
    income = np.exp(10.62 + 0.006 * (np.minimum(age, 55) - 40) - 0.24 * woman + random.normal(0, 0.4, rows))
    debt = np.clip(27 + 6 * strain + random.normal(0, 9, rows), 0, 75)
    utilisation = 100 / (1 + np.exp(0.5 - 0.7 * strain - random.normal(0, 1, rows)))
    missed = random.poisson(np.exp(-1.1 + 0.7 * strain))
    since_arrears = np.where(missed > 0, random.integers(1, 24, rows), random.integers(24, 73, rows))
    never = (missed == 0) & (random.random(rows) < 0.65)
    employed = np.minimum(random.exponential(6, rows), age - 18).astype(int)
    no_employer = random.random(rows) < 0.07
    purpose = random.choice(list(PURPOSES), rows, p=[0.3, 0.2, 0.15, 0.27, 0.08])
    housing = random.choice(list(HOUSING), rows, p=[0.15, 0.35, 0.42, 0.08])
    term = random.choice([12, 24, 36, 48, 60], rows, p=[0.1, 0.2, 0.35, 0.15, 0.2])
    bankruptcies = (random.random(rows) < 0.012 * np.exp(0.5 * strain)).astype(int)
    habits = np.array([0.33, 0.33, 0.14, 0.1, 0.06, 0.04])
    shop = np.where(woman, random.choice(SHOPS, rows, p=habits), random.choice(SHOPS, rows, p=habits[::-1]))

    risk = (
        -2.75
        + 0.9 * ~woman
        - 1.2 * (np.log(income) - 10.5)
        + 0.04 * (debt - 27)
        + 0.017 * (utilisation - 40)
        + 0.5 * np.minimum(missed, 3)
        - 0.3 * never
        + np.where(no_employer, 0.7, -0.07 * (np.minimum(employed, 12) - 5))
        + 0.008 * (term - 36)
        + 1.5 * bankruptcies
        + np.array([PURPOSES[name] for name in purpose])
        + np.array([HOUSING[name] for name in housing])
    )
    days = np.sort(random.integers(0, 3 * 365, rows))
    return pd.DataFrame(
        {
            "loan_id": [f"SYN-{number:05}" for number in range(1, rows + 1)],
            "application_date": (np.datetime64("2022-01-01") + days.astype("timedelta64[D]")).astype(str),
            "sex": np.where(woman, "female", "male"),
            "age": age,
            "annual_income": pd.Series(income.round(-2), dtype="Int64").mask(random.random(rows) < 0.03),
            "loan_amount": np.clip(np.exp(random.normal(9, 0.6, rows)), 1000, 50000).round(-2).astype(int),
            "term_months": term,
            "purpose": purpose,
            "housing": pd.Series(housing).mask(random.random(rows) < 0.02),
            "years_employed": pd.Series(employed, dtype="Int64").mask(no_employer),
            "debt_to_income": debt.round(1),
            "card_utilisation": utilisation.round(1),
            "missed_payments": missed,
            "months_since_arrears": np.where(never, -1, since_arrears),
            "bankruptcies": bankruptcies,
            "shopping_category": shop,
            "outcome": np.where(random.random(rows) < 1 / (1 + np.exp(-risk)), "defaulted", "repaid"),
        }
    )


def applications(rows: int = 8000, seed: int = 1) -> pd.DataFrame:
    """The older policy declined every debt ratio of 50% or more, and weighed debt and missed payments by judgement."""
    book = loan_book(rows, seed)
    random = np.random.default_rng([seed, 1])
    asked = np.exp(random.normal(-1.6, 0.55, rows) + 0.25 * (book["outcome"] == "defaulted"))  # as a share of income
    book["loan_amount"] = (asked * book["annual_income"].fillna(36_000)).clip(1000, 50_000).round(-2).astype(int)
    doubt = 0.05 * book["debt_to_income"] + 0.3 * book["missed_payments"]
    doubt += random.normal(0, 1, rows)
    return book.assign(outcome=book["outcome"].mask((doubt > 2.6) | (book["debt_to_income"] >= 50), "declined"))


def later_applications(rows: int = 4000, seed: int = 2) -> pd.DataFrame:
    """The year after. A third of the good loans are dropped, so everyone's odds of going bad are half as high again."""
    book = applications(rows, seed)
    random = np.random.default_rng([seed, 2])
    book["application_date"] = (
        np.datetime64("2025-01-01") + np.sort(random.integers(0, 365, rows)).astype("m8[D]")
    ).astype(str)
    book["loan_id"] = book["loan_id"].str.replace("SYN-0", "SYN-1")
    return book[(book["outcome"] != "repaid") | (random.random(rows) < 2 / 3)]


if __name__ == "__main__":
    for name, book in {"loans.csv": applications(), "later.csv": later_applications()}.items():
        book.to_csv(Path(__file__).with_name(name), index=False, lineterminator="\n")
