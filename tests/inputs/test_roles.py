"""Each simulated table is built with known roles, and judged under headers that say nothing."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.core.errors import DataError
from analysis.inputs.roles.dependence import repeated_subject
from analysis.inputs.roles.judging import find_roles

FAULTS = Path(__file__).parents[1] / "faults"
SEEDS = range(5)


def roles(data, **given):
    found = find_roles(data, {"y": "outcome", **given})
    return {name: verdict.role for name, verdict in found.items() if verdict.role != "predictor"}


def visits(rng, n=60, *, balanced=True):
    """Give repeated measures without their key, and each row's subject."""
    who = np.repeat(np.arange(n), 4 if balanced else rng.integers(1, 8, n))
    level = rng.normal(size=(n, 2))
    table = {
        "a": rng.normal(55, 12, n).round()[who],
        "b": rng.lognormal(10.5, 0.5, n).round()[who],
        "c": rng.choice(["f", "m"], n)[who],
        "d": level[who, 0] + rng.normal(size=len(who)) / 2,
        "e": (100 + 15 * level[who, 1] + 5 * rng.normal(size=len(who))).round(),
        "y": (level[who, 0] + rng.logistic(size=len(who)) > 0).astype(int),
    }
    return pd.DataFrame(table), who


def people(rng, n=400):
    risk = rng.normal(size=n)
    y = (risk + rng.logistic(size=n) > 0).astype(int)
    return pd.DataFrame({"a": rng.integers(20, 90, n), "d": rng.normal(size=n), "y": y}), risk


KEYS = {
    "counted": lambda rng, n: np.arange(1, n + 1),
    "permuted": lambda rng, n: 100 + rng.permutation(n),
    "five digits": lambda rng, n: 10_000 + rng.choice(90_000, n, replace=False),
    "eight digits": lambda rng, n: 10**7 + rng.choice(9 * 10**7, n, replace=False),
    "floats": lambda rng, n: np.arange(n) + 1.0,
    "text": lambda rng, n: np.array([f"{i:x}-k" for i in rng.choice(10**6, n, replace=False)]),
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("shuffled", [True, False])
def test_a_repeated_key_is_found_and_a_subjects_measurements_stay(kind, balanced, shuffled):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        data, who = visits(rng, balanced=balanced)
        data["k"] = KEYS[kind](rng, 60)[who]
        data = data.sample(frac=1, random_state=seed) if shuffled else data
        assert roles(data) == {"y": "outcome", "k": "subject"}


@pytest.mark.parametrize("kind", KEYS)
def test_a_key_of_single_rows_is_an_identifier(kind):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        data = people(rng)[0].assign(k=KEYS[kind](rng, 400))
        # Five random digits could as well be an amount, and predict nothing either way.
        name = "record_id" if kind == "five digits" else "k"
        assert roles(data.rename(columns={"k": name})) == {"y": "outcome", name: "identifier"}


@pytest.mark.parametrize("name", ["PT", "index", "account", "spend_to_date", "patient", "id", "v"])
def test_a_measurement_is_a_predictor_under_any_header(name):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        data, risk = people(rng)
        for values in (60 + 12 * risk, np.exp(10.5 + risk / 2), 2000 + 300 * risk):
            assert roles(data.assign(**{name: values.round()})) == {"y": "outcome"}


@pytest.mark.parametrize("n_levels", [5, 12, 30, 50])
@pytest.mark.parametrize("as_text", [True, False])
def test_sites_stay_predictors_although_they_tie_rows(n_levels, as_text):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        data, _ = people(rng, 1500)
        site = np.sort(rng.integers(0, n_levels, 1500))
        data["d"] += rng.normal(size=n_levels)[site] / 2
        data["region"] = rng.choice(list("nesw"), n_levels)[site]
        data["site"] = [f"s{i}" for i in site] if as_text else site
        assert roles(data) == {"y": "outcome"}


DAYS = pd.date_range("2018-01-01", "2020-12-31")
STORED = {
    "month": DAYS.year * 100 + DAYS.month,
    "quarter": DAYS.year * 10 + DAYS.quarter,
    "day": DAYS.strftime("%Y%m%d").astype(int),
    "day first": DAYS.strftime("%d%m%Y").astype(int),
    "month first": DAYS.strftime("%m%d%Y").astype(int),
    "Excel": (DAYS - pd.Timestamp("1899-12-30")).days,
    "SAS": (DAYS - pd.Timestamp("1960-01-01")).days,
    "Unix": (DAYS - pd.Timestamp("1970-01-01")).days.astype(np.int64) * 86_400,
}


@pytest.mark.parametrize("form", STORED)
def test_dates_stored_as_numbers_are_dates(form):
    rng = np.random.default_rng(0)
    data = people(rng)[0].assign(t=rng.choice(STORED[form], 400), year=rng.choice(DAYS.year, 400))
    assert roles(data) == {"y": "outcome", "t": "date"}


def test_the_months_of_one_year_are_dates():
    rng = np.random.default_rng(0)
    assert roles(people(rng)[0].assign(t=rng.integers(201801, 201813, 400)))["t"] == "date"


def test_a_second_name_for_the_subject_and_a_household_are_no_predictors():
    rng = np.random.default_rng(0)
    data, who = visits(rng, 200)
    data = data.assign(k=who, m=KEYS["eight digits"](rng, 200)[who])
    assert roles(data) == {"y": "outcome", "k": "subject", "m": "identifier"}
    data = data.assign(h=who // 2, rent=rng.normal(size=100)[who // 2])
    assert roles(data) == {"y": "outcome", "k": "group", "m": "identifier", "h": "subject"}


def test_a_dozen_names_are_subjects():
    rng = np.random.default_rng(0)
    data, who = visits(rng, 12)
    assert roles(data.assign(k=KEYS["text"](rng, 12)[who])) == {"y": "outcome", "k": "subject"}


def test_a_column_that_could_be_either_is_a_question():
    data = visits(np.random.default_rng(0))[0]
    with pytest.raises(DataError, match=r"'b'.*groups='b'.*groups=False"):
        repeated_subject(data, outcome="y")
    assert repeated_subject(data, list(data), outcome="y") is None


def test_the_users_roles_stand():
    data = pd.read_csv(FAULTS / "repeated-subjects.csv")
    assert roles(data) == {"y": "outcome", "patient_nbr": "subject"}
    assert roles(data, patient_nbr="predictor") == {"y": "outcome"}
    assert roles(data, patient_nbr="unused")["patient_nbr"] == "subject"
    assert repeated_subject(data.set_index("patient_nbr")) == "patient_nbr"


def test_a_table_of_counts_has_no_subjects():
    grid = pd.DataFrame({"age": np.repeat(np.arange(18, 90), 2), "y": [0, 1] * 72, "n": 7})
    assert roles(grid, n="frequency") == {"y": "outcome", "n": "frequency"}


def test_subjects_are_found_in_a_sample_of_a_long_table():
    rng = np.random.default_rng(0)
    data, who = visits(rng, 20_000)
    data = data.assign(k=KEYS["eight digits"](rng, 20_000)[who]).sample(frac=1, random_state=0)
    assert roles(data) == {"y": "outcome", "k": "subject"}


def test_a_dozen_names_with_many_visits_are_never_a_plain_predictor():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        who = np.repeat(np.arange(12), 12)
        data = people(rng, 144)[0].assign(a=rng.integers(30, 80, 12)[who])
        assert roles(data.assign(k=KEYS["text"](rng, 12)[who]))["k"] in ("subject", "unsure")


@pytest.mark.parametrize("written", ["%b %Y", "%m/%Y", "%Y-%m", "%b-%y", "%Y年%m月"])
def test_a_month_written_as_text_is_no_subject(written):
    random = np.random.default_rng(0)
    days = random.integers(0, 900, 400)
    months = (pd.Timestamp(2020, 1, 1) + pd.to_timedelta(days, "D")).strftime(written)
    data = pd.DataFrame({"m": months, "x": random.normal(size=400), "y": days > 450})
    assert an.logistic("y ~ x", data).training.dataset.with_subjects().subject is None
