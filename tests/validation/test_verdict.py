"""The verdict on calibration, on risks whose truth is known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import binomtest

import analysis as an


def people(n, rate=0.3, truth=lambda risk, place: risk, seed=0):
    """Give risks in rising order, and outcomes drawn from the truth at each place in that order."""
    rng = np.random.default_rng(seed)
    risk = expit(logit(rate) + np.sort(rng.normal(size=n)))
    return pd.DataFrame({"risk": risk, "y": rng.random(n) < truth(risk, np.arange(n) / n)})


def judged(data, **options):
    return an.calibration("y", "risk", data, **options)


def test_right_risks_are_good_only_with_enough_people():
    assert judged(people(30_000)).verdict == "good"
    assert judged(people(500)).verdict == "unclear"


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        (lambda risk, at: risk * np.where(at > 0.96, 0.75, 1), "too high at the top"),
        (lambda risk, at: risk * np.where(abs(at - 0.5) < 0.1, 4 / 3, 1), "too low in part"),
        (lambda risk, at: risk * 0.7, "too high on average"),
        (lambda risk, at: expit(0.6 * logit(risk) - 0.3), "too extreme"),
        (lambda risk, at: expit(1.5 * logit(risk) + 0.4), "too close to the average"),
    ],
)
def test_a_fault_is_named(truth, words):
    found = judged(people(20_000, truth=truth))
    assert found.verdict == "poor"
    assert words in found.finding()


def test_a_rare_outcome_counts_whichever_value_is_the_event():
    data = people(60_000, 0.005, lambda risk, at: 1.5 * risk)
    assert judged(data).verdict == "poor"
    assert judged(pd.DataFrame({"y": ~data["y"], "risk": 1 - data["risk"]})).verdict == "poor"


@pytest.mark.parametrize("seed", range(4))
def test_equal_weights_and_lone_clusters_change_nothing(seed):
    data = people(1500, truth=lambda risk, at: risk * np.where(at > 0.8, 0.8, 1), seed=seed)
    plain = judged(data)
    assert judged(data, weights=np.full(1500, 7.0)).finding() == plain.finding()
    assert judged(data, cluster=np.arange(1500)).verdict == plain.verdict


def test_copies_within_a_cluster_add_no_evidence():
    copies = people(300).loc[np.arange(300).repeat(100)]
    assert judged(copies).verdict == "poor"
    assert judged(copies, cluster=copies.index.to_numpy()).verdict == "unclear"


def test_the_quoted_interval_is_the_exact_one():
    table = pd.DataFrame({"risk": [0.1, 0.1, 0.5, 0.5], "y": [1, 0, 1, 0], "n": [40, 160, 50, 50]})
    own = judged(table, frequency="n").judgement.deciding
    assert (own["n"], own["risk"], own["estimate"]) == approx((200, 0.1, 0.2))
    assert (own["ci_low"], own["ci_high"]) == approx(binomtest(40, 200).proportion_ci())


def test_risks_fitted_to_these_rows_are_never_good():
    data = people(30_000)
    risk = an.logistic("y ~ log(risk / (1 - risk))", data).predict()
    assert an.calibration("y", risk, data).verdict == "unclear"


def test_the_noise_of_folds_is_no_fault():
    data = pd.read_csv(Path(__file__).parents[1] / "faults" / "empty-cell.csv")
    found = an.cross_validate(an.logistic("y ~ arm * stage", data), repeats=1).calibration()
    assert found.verdict == "unclear"
    assert found.groups["n"].tolist() == [50] * 5


def test_subgroups_get_the_same_verdict():
    data = people(12_000, truth=lambda risk, at: risk * np.where(np.arange(12_000) % 2, 0.65, 1))
    table = an.by_subgroup("y", "risk", np.arange(12_000) % 2, data).to_frame()
    assert (table["verdict"] == "poor").tolist() == [False, True]


def test_the_pair_that_recalibrates_gives_the_observed_rate():
    data = people(2000, truth=lambda risk, at: expit(0.7 * logit(risk) - 0.2))
    added, factor = judged(data).recalibration
    assert expit(added + factor * logit(data["risk"])).mean() == approx(data["y"].mean())
