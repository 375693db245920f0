"""The sections that assess one model's risks, written without a kernel."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import analysis as an
from analysis.reporting.grouping import subgroups_of
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.performance.calibration_section import verdict
from analysis.reporting.model_report.performance.committee import (
    acceptance,
    show_committee,
    tenths,
)
from analysis.reporting.model_report.performance.cutoffs import show_cutoffs
from analysis.reporting.model_report.performance.net_benefit import (
    against_simple_policies,
    show_net_benefit,
)
from analysis.reporting.model_report.performance.subgroups import show_subgroups
from analysis.validation.risks import read_risks

FORMULA = "admit ~ gre + gpa + factor(rank)"


def later(admissions, **design):
    model = an.logistic(FORMULA, admissions[:200])
    return Assessed.of_file(an.validate(model, admissions[200:], **design), "later.csv")


def simulated(n, seed=0, slope=1.5):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    return pd.DataFrame({"x": x, "y": rng.random(n) < expit(slope * x - 1)})


def risks_of(events, risks, **design):
    return read_risks(np.asarray(events), np.asarray(risks), None, None, **design)


def test_gini_ks_and_acceptance_match_r(written, admissions):
    from sklearn.metrics import roc_auc_score

    assessed = later(admissions)
    out = written(lambda report: show_committee(report, assessed, [0.3]))
    area = roc_auc_score(admissions["admit"][200:], assessed.risks.log_odds)
    assert out["values"]["gini"]["estimate"] == pytest.approx(2 * area - 1)
    # ks.test(alternative = "less"), and binom.test of the rows under the cut-off.
    assert out["values"]["ks"] == pytest.approx(0.2160716235)
    row = out["tables"]["acceptance"].iloc[0, 1:5]
    assert_allclose(row, [0.54, 0.2870370370, 0.2040717547, 0.3820453420])
    assert "In later.csv, model" in out["text"]


def test_acceptance_under_weights_and_clusters_is_close_to_the_survey_package(admissions):
    design = {"weights": 1 + np.arange(200) % 4, "cluster": np.arange(200) // 4}
    row = acceptance(later(admissions, **design).risks, [0.3]).iloc[0, 1:5]
    assert_allclose(row[:2], [0.538, 0.2899628253])
    # svyciprop(method = "beta") counts all clusters in its df, and we their effective number.
    assert_allclose(row[2:], [0.1865093071, 0.4123231558], atol=0.004)


@pytest.mark.parametrize("digits", [1, 2, 12])
def test_the_boundaries_of_the_tenths_give_the_table_again(digits):
    data = simulated(1000)
    risk, weights = expit(data["x"]).round(digits), 1 + np.arange(1000) % 3
    table = tenths(risks_of(data["y"], risk, weights=weights))
    assert table["n"].sum() == 1000
    for band in table.itertuples():
        inside = (risk >= band.risk_from) & ((risk < band.risk_to) | (band.risk_to == 1))
        assert (band.n, band.events) == (inside.sum(), data["y"][inside].sum())
        assert band.event_rate == pytest.approx(np.average(data["y"], weights=weights * inside))
        above = np.average(risk >= band.risk_from, weights=weights * data["y"])
        assert band.events_so_far == pytest.approx(above)
    if digits == 12:
        assert tenths(risks_of(data["y"], risk))["n"].tolist() == [100] * 10
        assert not set(table["risk_from"]) & set(risk)


def test_bands_merge_until_no_count_is_small():
    data = simulated(300, slope=2.5)
    table = tenths(risks_of(data["y"], expit(data["x"])), least=5)
    counts = np.r_[table["events"], table["n"] - table["events"]]
    assert 1 < len(table) < 10
    assert table["n"].sum() == 300
    assert not ((counts > 0) & (counts < 5)).any()


def test_a_model_that_ranks_backwards_earns_no_ks(written):
    data = simulated(600, slope=3)
    found = an.validate(an.logistic("y ~ x", data), simulated(600, 1, slope=-3))
    out = written(lambda report: show_committee(report, Assessed.of_file(found, "b.csv")))
    assert out["values"]["ks"] < 0.01
    assert "runs the wrong way" in out["text"]


def test_the_stated_range_sets_the_cutoffs_and_the_sentence(written):
    model = an.logistic("y ~ x", simulated(4000))
    assessed = Assessed.of_folds(an.cross_validate(model, repeats=1), model)

    def section(report):
        show_net_benefit(report, assessed, (0.15, 0.4))
        show_cutoffs(report, assessed, [], (0.15, 0.4), explorer=False)

    out = written(section)
    assert out["tables"]["cutoffs"]["threshold"].tolist() == [0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
    assert "at every threshold from 15% to 40%" in out["findings"][0]
    assert not out["worries"]


def test_net_benefit_is_claimed_where_it_is_real_and_seldom_of_noise():
    cuts, claimed, blamed = np.arange(1, 100) / 100, 0, 0
    for seed in range(100):
        data = simulated(300, seed)
        risk = expit(1.5 * data["x"] - 1)
        better, worse = against_simple_policies(risks_of(data["y"], risk), cuts)
        curve = an.decision_curve(data["y"], risk, thresholds=cuts).table
        assert better.any()
        assert (curve["estimate"] > curve["treat_all"].clip(lower=0))[better].all()
        blamed += worse.any()
        claimed += against_simple_policies(risks_of(data["y"], risk[::-1]), cuts)[0].any()
    assert claimed <= 5
    assert blamed <= 5


def test_risks_that_do_harm_in_the_stated_range_are_a_caution(written):
    found = an.validate(an.logistic("y ~ x", simulated(600)), simulated(600, 1, slope=-2))
    out = written(lambda r: show_net_benefit(r, Assessed.of_file(found, "b.csv"), (0.2, 0.4)))
    assert "does worse than" in out["worries"][0]
    assert "is not shown to do better" in out["findings"][0]


@pytest.mark.parametrize("scale", [1e-200, 0.01, 1e17, 1e200])
def test_weighted_counts_keep_their_scale(written, admissions, scale):
    def cutoffs(**design):
        assessed = later(admissions, **design)
        return written(lambda r: show_cutoffs(r, assessed, [0.3], explorer=False))["tables"]

    plain, weighted = cutoffs()["cutoffs"], cutoffs(weights=np.full(200, scale))["cutoffs"]
    assert_allclose(weighted[["tp", "tn"]] / scale, plain[["tp", "tn"]])


def test_a_finding_at_a_cutoff_names_its_rows_and_an_idle_one_says_so(written, admissions):
    def finding(cutoff):
        assessed = later(admissions)
        return written(lambda r: show_cutoffs(r, assessed, [cutoff], explorer=False))["findings"][0]

    assert finding(0.3).startswith("In later.csv, flagging")
    assert finding(0.3).count("95% CI") == 3
    assert "gives no record a risk of 99% or more" in finding(0.99)


def subgroup_report(written, shift, **settings):
    rng = np.random.default_rng(0)
    x, site = rng.normal(size=6000), rng.choice(["a", "b", "c"], 6000)
    offset = pd.Series(site).map({"a": -shift, "b": 0, "c": shift})
    data = pd.DataFrame({"x": x, "site": site, "y": rng.random(6000) < expit(x - 2 + offset)})
    folds = an.cross_validate(an.logistic("y ~ x", data), repeats=1)
    groups = subgroups_of(data, "site", "y", {})
    out = written(lambda r: show_subgroups(r, Assessed.of_folds(folds), groups), **settings)
    return out, folds.predictions.groupby(site)[["event", "risk"]].sum()


def test_wrong_risks_in_a_subgroup_are_a_caution_with_intervals(written):
    out, sums = subgroup_report(written, 0.6)
    table = out["tables"]["subgroup-calibration-site"]
    assert_allclose(table["Observed/expected"], sums["event"] / sums["risk"])
    assert table["verdict"].tolist() == ["poor", "unclear", "poor"]
    assert table["ci_high"][0] < 1 < table["ci_low"][2]
    assert "Where site is a, the risks are too high on average. Observed" in out["worries"][0]
    assert not subgroup_report(written, 0)[0]["worries"]


def test_a_verdict_gives_no_small_count_away():
    # Three of the hundred with the lowest risks have the event, where 40 were predicted.
    risk = np.repeat([0.4, 0.5], 100)
    events = np.r_[np.arange(100) < 3, np.arange(100) < 50]
    measured = an.calibration(events, risk)
    assert "3.0% observed" in verdict(measured)
    assert "3.0% observed" not in verdict(measured, 5)
    assert "too high" in verdict(measured, 5)


def test_copies_of_a_subject_are_no_more_evidence_of_net_benefit():
    data, cuts = simulated(150), np.arange(1, 100) / 100
    risk, who = expit(1.5 * data["x"] - 1), np.repeat(np.arange(150), 10)
    once = against_simple_policies(risks_of(data["y"], risk), cuts)[0]
    copied = data["y"][who], risk[who]
    clustered = against_simple_policies(risks_of(*copied, cluster=who), cuts)[0]
    assert once.sum() - 5 <= clustered.sum() <= once.sum()
    assert against_simple_policies(risks_of(*copied), cuts)[0].sum() > once.sum() + 5
