import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.stats import sem

import analysis as an

TENTHS = np.arange(1, 10) / 10


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10)), min_size=1))
def test_net_benefit_equals_its_definition_with_ties_at_the_threshold(rows):
    y, tenths = map(np.array, zip(*rows, (True, 5), (False, 5), strict=True))
    table = an.decision_curve(y, tenths / 10, thresholds=TENTHS).to_frame()
    for row in table.itertuples():
        worth, treated = (
            np.where(y, 1, -row.threshold / (1 - row.threshold)),
            tenths / 10 >= row.threshold,
        )
        assert (row.estimate, row.std_error) == approx(
            ((worth * treated).mean(), sem(worth * treated))
        )
        assert (row.treat_all, row.treated) == approx((worth.mean(), treated.mean()))
        spared = np.where(y, -(1 - row.threshold) / row.threshold, 1)
        assert row.avoided == approx((spared * ~treated).mean())


def test_a_given_prevalence_undoes_case_control_sampling(scored):
    cohort = an.decision_curve("admit", "risk", scored, frequency=10 - 9 * scored["admit"])
    rate = scored["admit"].sum() / (10 - 9 * scored["admit"]).sum()
    sampled = an.decision_curve(
        "admit", "risk", scored, prevalence=rate, thresholds=cohort.table["threshold"]
    )
    assert sampled.table["estimate"].tolist() == approx(cohort.table["estimate"].tolist())


def test_weights_and_clusters_count(scored):
    def table(data, **design):
        return an.decision_curve("admit", "risk", data, thresholds=TENTHS, **design).table

    copies = scored.loc[scored.index.repeat(scored["w"])]
    pd.testing.assert_frame_equal(table(scored, frequency="w"), table(copies))
    weighted, clustered = table(scored, weights="w"), table(copies, cluster=copies.index)
    limits = ["ci_low", "ci_high"]
    pd.testing.assert_frame_equal(weighted.drop(columns=limits), clustered.drop(columns=limits))
    # Clusters have t in place of the normal, on Kish's number of them less one.
    t = stats.t.ppf(0.975, scored["w"].sum() ** 2 / (scored["w"] ** 2).sum() - 1)
    arms = clustered["ci_high"] - clustered["estimate"]
    assert arms.tolist() == approx((t * clustered["std_error"]).tolist())


def test_several_risks_share_their_rows(scored):
    data = scored.assign(other=scored["risk"].mask(np.arange(200) < 50))
    found = an.decision_curve("admit", ["risk", "other"], data)
    first, second = (curve["estimate"].tolist() for _, curve in found.table.groupby("model"))
    assert first == second
    assert "50 rows" in found.facts["Left out"]


def test_the_useful_thresholds_beat_both_defaults():
    risk, y = np.repeat([0.2, 0.6], 10), np.r_[np.arange(10) < 2, np.arange(10) < 6]
    found = an.decision_curve(y, risk, thresholds=TENTHS, frequency=np.full(20, 10)).useful()
    assert found.to_numpy().tolist() == [["risk", 0.3, 0.5]]


def test_a_lead_that_chance_explains_is_not_useful():
    risk, y = np.repeat([0.3, 0.5], 10), np.r_[np.arange(10) < 3, np.arange(10) < 5]
    curve = an.decision_curve(y, risk, thresholds=TENTHS)
    assert (curve.table["estimate"] > curve.table["treat_all"].clip(lower=0) + 1e-6).any()
    assert curve.useful().empty


def test_default_thresholds_follow_rare_risks(scored):
    assert an.decision_curve(scored["admit"], scored["risk"] / 100).table["threshold"].max() == 0.01


@pytest.mark.parametrize("setting", [{"thresholds": [10]}, {"thresholds": []}, {"prevalence": 5}])
def test_bad_settings_are_refused(scored, setting):
    with pytest.raises(an.AnalysisError, match=r"threshold|prevalence"):
        an.decision_curve("admit", "risk", scored, **setting)
