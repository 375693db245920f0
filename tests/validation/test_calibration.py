import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import binomtest, chi2, sem

import analysis as an


def test_it_equals_r(scored, r):
    found = an.calibration("admit", "risk", scored)
    assert found.slope.estimate == approx(r["val_prob"]["Slope"])
    assert found.brier.estimate == approx(r["val_prob"]["Brier"])
    assert found.mean_error == approx(r["mean_error"])
    assert found.curve.iloc[[0, -1], 1:].to_numpy() == approx(np.array(r["curve_ends"]))
    assert found.hosmer_lemeshow.statistic == approx(r["hosmer_lemeshow"])
    assert found.hosmer_lemeshow.p_value == approx(chi2.sf(r["hosmer_lemeshow"], 10))


@pytest.mark.parametrize(
    ("kind", "design"), [("plain", {}), ("robust", {"weights": "w", "cluster": "school"})]
)
def test_the_line_and_its_errors_equal_r(scored, r, kind, design):
    found = an.calibration("admit", "risk", scored, **design)
    for name, expected in r[kind].items():
        assert [getattr(found, name).estimate, getattr(found, name).std_error] == approx(expected)
    assert ("cannot honour weights or cluster" in str(found)) == bool(design)


def test_the_plain_figures_equal_their_definitions(scored):
    found, y, risk = an.calibration("admit", "risk", scored), scored["admit"], scored["risk"]
    assert found.observed_expected.estimate == approx(y.sum() / risk.sum())
    jackknife = (y.sum() - y) / (risk.sum() - risk)
    assert found.observed_expected.std_error == approx(jackknife.std(ddof=0) * 199**0.5, rel=0.01)
    assert found.brier.std_error == approx(sem((y - risk) ** 2))
    assert found.scaled_brier == approx(1 - ((y - risk) ** 2).mean() / y.var(ddof=0))
    assert found.distribution[["events", "non_events"]].sum().tolist() == [y.sum(), 200 - y.sum()]
    group = found.groups.iloc[4]
    exact = binomtest(int(group["events"]), int(group["n"])).proportion_ci()
    assert (group["ci_low"], group["ci_high"]) == approx(tuple(exact))


def test_fitted_risks_are_known_for_what_they_are(model, admissions, r):
    found = an.calibration("admit", model.predict(), admissions)
    assert (found.kind, found.hosmer_lemeshow.df) == ("apparent", 8)
    assert found.hosmer_lemeshow.statistic == approx(r["hosmer_lemeshow_fitted"])
    assert "by construction" in found.notes[0]


def test_frequencies_equal_their_expanded_rows(scored):
    counted = an.calibration("admit", "risk", scored, frequency="w")
    listed = an.calibration("admit", "risk", scored.loc[scored.index.repeat(scored["w"])])
    pd.testing.assert_frame_equal(counted.to_frame(), listed.to_frame())
    pd.testing.assert_frame_equal(counted.groups, listed.groups)
    pd.testing.assert_frame_equal(counted.curve, listed.curve)


def test_copies_within_a_cluster_narrow_no_group(scored):
    copies = scored.loc[scored.index.repeat(4)]
    clustered = an.calibration("admit", "risk", copies, cluster=copies.index.to_numpy(), bins=2)
    once = an.calibration("admit", "risk", scored, bins=2)
    assert clustered.groups["ci_low"].tolist() == approx(once.groups["ci_low"].tolist(), abs=0.005)


def test_risks_of_0_and_1_count_where_they_can(scored):
    y, risk = np.r_[scored["admit"], 1, 1, 0], np.r_[scored["risk"], 0, 1, 0]
    found = an.calibration(y, risk)
    assert found.slope.estimate == approx(an.calibration("admit", "risk", scored).slope.estimate)
    assert found.brier.estimate == approx(np.mean((y - risk) ** 2))
    assert "3 people, 1 of whom" in found.notes[0]


@pytest.mark.parametrize(
    "risk", [[0.3] * 6, [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 0, 1, 1, 1], [0] * 6]
)
def test_degenerate_risks_have_no_slope_but_still_show(risk):
    found = an.calibration([0, 0, 0, 1, 1, 1], risk)
    assert np.isnan(found.slope.estimate)
    assert "no finite slope" in str(found)
    assert found.plot().get_ylabel() == "Observed rate of events"


def test_each_of_a_few_risks_is_a_group():
    risk = np.repeat([0.1, 0.3, 0.6], 40)
    assert an.calibration(np.arange(120) % 3 == 0, risk).groups["risk"].tolist() == approx(
        [0.1, 0.3, 0.6]
    )


def test_what_is_not_a_probability_is_refused(scored):
    with pytest.raises(an.AnalysisError, match="Divide percentages"):
        an.calibration(scored["admit"], 100 * scored["risk"])
    with pytest.raises(an.AnalysisError, match="bins"):
        an.calibration("admit", "risk", scored, bins=1)


def test_impossible_outcomes_count_in_the_mean_error():
    # Risks of 0.2 and 0.6 are exactly right, and 30 of the 50 with a risk of 0 have the event.
    risk, y = np.repeat([0.2, 0.6, 0], 2), np.tile([1, 0], 3)
    people = [20, 80, 60, 40, 30, 20]
    assert an.calibration(y, risk, frequency=people).mean_error == approx(30 / 250)
    assert an.calibration(y, risk > 0.5, frequency=people).mean_error == approx(90 / 250)
    assert "slopes leave out 50" in an.by_subgroup(y, risk, ["a"] * 6, frequency=people).notes[0]


def test_one_absurd_risk_is_named_and_does_not_bend_the_top_of_the_curve():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 3, 1000)
    events = rng.random(1000) < 1 / (1 + np.exp(-log_odds))
    peer = sm.Logit(events[1:] * 1.0, sm.add_constant(log_odds[1:])).fit(disp=0).params[1]
    log_odds[0], events[0] = -700, True
    found = an.calibration(events, 1 / (1 + np.exp(-log_odds)))
    assert found.slope.estimate < 0.6
    assert "Without 1 record" in found.slope.notes[0]
    assert f"the slope is {peer:.2f}" in found.slope.notes[0]
    assert found.curve["estimate"].iloc[-1] > 0.97


def test_a_constant_model_has_no_out_of_fold_slope(admissions):
    validated = an.cross_validate(an.logistic("admit ~ 1", admissions), repeats=1)
    assert np.isnan(validated.calibration().slope.estimate)
