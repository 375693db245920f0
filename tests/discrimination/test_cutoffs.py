from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

import analysis as an


def test_points_equal_proc(proc, gre):
    for name, values in proc["points"].items():
        assert gre.to_frame()[name].tolist() == approx(values[::-1], abs=1e-9)


def test_measures_equal_proc(proc, gpa):
    row = gpa.at(threshold=3.395).iloc[0]
    assert row[list(proc["at_threshold"])].to_dict() == approx(proc["at_threshold"], abs=1e-9)
    assert row["lr_positive"] == approx(row["sensitivity"] / (1 - row["specificity"]))
    assert row["lr_negative"] == approx((1 - row["sensitivity"]) / row["specificity"])
    found = gpa.sensitivity_ci([0.5, 0.8, 0.95], n_boot=2)["estimate"]
    assert found.tolist() == approx(proc["sensitivity_at"], abs=1e-9)
    found = gpa.specificity_ci([0.5, 0.8, 0.95], n_boot=2)["estimate"]
    assert found.tolist() == approx(proc["specificity_at"], abs=1e-9)


def test_a_stated_prevalence_equals_a_sample_that_has_it(admissions, gre):
    weights = np.where(admissions["admit"], 0.05 / 127, 0.95 / 273)
    reweighted = an.roc("admit", "gre", admissions, weights=weights).at(600)
    for name in ("ppv", "npv", "accuracy"):
        assert gre.at(600, prevalence=0.05)[name][0] == approx(reweighted[name][0])


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(("name", "column"), [("02", "score"), ("03", "with_inf"), ("05", "grade")])
def test_every_threshold_reproduces_its_table(trap, name, column, direction):
    data = trap(name)
    curve = an.roc("y", column, data, direction=direction)
    frame, scores, events = curve.to_frame(), data[column], data["y"] == 1
    assert len(frame) == scores.nunique() + 1
    for row in frame.itertuples():
        positive = scores >= row.threshold if direction == "higher" else scores <= row.threshold
        assert (row.tp, row.fp) == ((positive & events).sum(), (positive & ~events).sum())
    assert curve.at(frame["threshold"][1:]).equals(frame[1:].reset_index(drop=True))


def test_single_precision_scores_reach_the_threshold_that_they_show():
    assert an.roc([0, 1], np.float32([0.1, 0.7])).at(0.7)["tp"][0] == 1


def test_ordered_grades_keep_their_names():
    grades = pd.Categorical(["low", "high", "mid", "mid", None], ["low", "mid", "high"], True)
    curve = an.roc([0, 1, 1, 0, 1], grades)
    assert curve.auc == 0.875
    assert curve.best_cutoffs()["threshold"].tolist() == ["high", "mid"]
    assert curve.two_by_two("mid").to_numpy().tolist() == [[2, 1, 3], [0, 1, 1], [2, 2, 4]]
    assert curve.at_ci("mid").loc["specificity", "estimate"] == 0.5
    assert "high" in str(curve.cutoff_optimism(n_boot=20))
    with pytest.raises(an.AnalysisError, match="Did you mean 'high'"):
        curve.at("hihg")


def test_a_target_is_reached_by_a_real_cutoff(trap):
    curve = an.roc("y", "good", trap("10"))
    points = curve.to_frame()
    for target in np.arange(11) / 10:
        for fixed, other in (("specificity", "sensitivity"), ("sensitivity", "specificity")):
            best = points[points[fixed] >= target].sort_values([other, fixed]).iloc[-1]
            assert curve.at(**{fixed: target})["threshold"][0] == best["threshold"]


def test_best_cutoffs_equal_proc(proc, gpa):
    found = {
        "youden": gpa.best_cutoffs(),
        "topleft": gpa.best_cutoffs("topleft"),
        "cost": gpa.best_cutoffs("cost", cost=5, prevalence=0.2),
        "weighted_topleft": gpa.best_cutoffs("topleft", cost=9, prevalence=0.2),
    }
    for name, frame in found.items():
        assert frame[["sensitivity", "specificity"]].squeeze().to_dict() == approx(
            proc["best"][name]
        )


@pytest.mark.parametrize("seed", range(15))
def test_all_tied_best_cutoffs_are_listed(seed):
    rng = np.random.default_rng(seed)
    curve = an.roc(rng.permutation(np.arange(30) < 10), rng.permutation(30))
    losses = {
        "youden": lambda row: Fraction(row.fn, 10) + Fraction(row.fp, 20),
        "topleft": lambda row: Fraction(row.fn, 10) ** 2 + Fraction(row.fp, 20) ** 2,
        "cost": lambda row: row.fn + row.fp,
    }
    for method, loss in losses.items():
        by_threshold = {row.threshold: loss(row) for row in curve.to_frame().itertuples()}
        best = [cut for cut, value in by_threshold.items() if value == min(by_threshold.values())]
        assert curve.best_cutoffs(method)["threshold"].tolist() == best


def test_one_person_in_trillions_breaks_a_tie():
    frequency = [10**13, 10**13, 10**13 + 1, 10**13]
    assert an.roc(
        [1, 0, 1, 0], [4, 3, 2, 1], frequency=frequency
    ).best_cutoffs().threshold.tolist() == [2]


@pytest.mark.parametrize("method", ["wilson", "exact"])
def test_proportion_intervals_equal_r(proc, gre, method):
    found = gre.at_ci(600, method=method).loc["sensitivity", ["ci_low", "ci_high"]]
    assert found.tolist() == approx(proc["proportion"][method], abs=1e-9)


def test_ratio_and_youden_intervals_equal_statsmodels(gre):
    from statsmodels.stats.proportion import confint_proportions_2indep as compare

    found = gre.at_ci(600)[["ci_low", "ci_high"]]
    expected = {
        "lr_positive": compare(78, 127, 119, 273, compare="ratio", method="log"),
        "lr_negative": compare(49, 127, 154, 273, compare="ratio", method="log"),
        "youden": compare(78, 127, 119, 273, method="newcomb"),
    }
    for name, interval in expected.items():
        assert found.loc[name].tolist() == approx(interval, abs=1e-9)


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_closed_forms_agree_with_the_bootstrap(gre, prevalence):
    closed = gre.at_ci([500, 600], prevalence=prevalence)
    drawn = gre.at_ci([500, 600], prevalence=prevalence, method="bootstrap", n_boot=5000)
    width = closed["ci_high"] - closed["ci_low"]
    assert ((closed - drawn).abs().max(axis=1) < 0.15 * width).all()


def test_bootstrap_at_a_threshold_equals_proc(proc, gpa):
    found = gpa.at_ci(3.395, method="bootstrap", n_boot=proc["n_boot"])
    for name, (low, high) in proc["bootstrap"]["at_threshold"].items():
        error = 0.15 * (high - low) / 3.92
        assert found.loc[name, ["ci_low", "ci_high"]].tolist() == approx([low, high], abs=error)


@pytest.mark.parametrize("fixed", ["specificity", "sensitivity"])
def test_measures_at_a_fixed_rate_equal_proc(proc, gpa, fixed):
    found = gpa.at_ci(**{fixed: [0.8, 0.5]}, n_boot=proc["n_boot"])
    found = found[found[fixed] == 0.8]
    assert found.loc[fixed, ["ci_low", "ci_high"]].isna().all()
    for name, (estimate, low, high) in proc["at_fixed_rate"][fixed].items():
        assert found.loc[name, "estimate"] == approx(estimate, abs=1e-9)
        error = 0.15 * (high - low) / 3.92
        assert found.loc[name, ["ci_low", "ci_high"]].tolist() == approx([low, high], abs=error)


def test_a_printed_threshold_reproduces_its_table():
    curve = an.roc([0, 0, 1, 1], [0.5, 0.50000011, 0.50000014, 0.6])
    for shown in (curve.cutoff_optimism(n_boot=9).facts["Cut-off"], curve.ks().facts["Widest at"]):
        assert curve.at(float(shown))[["tp", "fp"]].to_numpy().tolist() == [[2, 0]]
    assert curve.two_by_two(0.50000014).index[0] == "Positive (≥ 0.50000014)"


def test_an_empty_cell_still_has_an_interval(trap):
    curve = an.roc("y", "perfect", trap("07"))
    found = curve.at_ci(curve.best_cutoffs()["threshold"])
    assert found.loc["lr_positive", "ci_high"] == np.inf
    assert 1 < found.loc["lr_positive", "ci_low"] < 2
    assert (found["ci_low"] < found["ci_high"]).all()


def test_clusters_widen_intervals_or_are_refused(trap):
    data = trap("23")
    clustered = an.roc("y", "n1", data, cluster="subject")
    widths = [
        np.ptp(curve.at_ci(0).loc["sensitivity", ["ci_low", "ci_high"]].to_numpy())
        for curve in (clustered, an.roc("y", "n1", data))
    ]
    assert widths[0] / widths[1] == approx(np.sqrt(5), rel=0.2)
    with pytest.raises(an.AnalysisError, match="cannot honour cluster"):
        clustered.at_ci(0, method="wilson")


def test_optimism_equals_a_plain_loop(admissions, gre):
    rng, gaps = np.random.default_rng(0), []
    cases, controls = (admissions["gre"][admissions["admit"] == y].to_numpy() for y in (1, 0))
    apparent = 78 / 127 - 119 / 273

    def youden(cases, controls, cuts):
        return (cases >= cuts[:, None]).mean(axis=1) - (controls >= cuts[:, None]).mean(axis=1)

    for _ in range(2000):
        drawn = rng.choice(cases, len(cases)), rng.choice(controls, len(controls))
        cuts = np.unique(np.concatenate(drawn))
        index = youden(*drawn, cuts)
        gaps.append(index.max() + apparent - 2 * youden(cases, controls, cuts)[index.argmax()])
    found = gre.cutoff_optimism(n_boot=10_000)
    row = found.to_frame().loc["youden"]
    assert row["optimism"] == approx(np.mean(gaps), abs=4 * np.std(gaps) / np.sqrt(1667))
    assert row["estimate"] == approx(apparent - row["optimism"])
    assert found.threshold_low < 600 < found.threshold_high


def test_a_useless_score_keeps_none_of_its_apparent_worth():
    rng, events = np.random.default_rng(0), np.arange(200) < 100
    tables = [an.roc(events, rng.normal(size=200)).cutoff_optimism(n_boot=200) for _ in range(300)]
    apparent, _, corrected = np.mean([found.table.loc["youden"] for found in tables], axis=0)
    assert apparent > 0.07
    # Three standard errors. The plain bootstrap correction leaves 0.03.
    assert corrected == approx(0, abs=0.01)


def test_leaving_out_hopeless_cutoffs_changes_nothing(monkeypatch):
    rng, events = np.random.default_rng(0), np.arange(8000) < 3000
    curve = an.roc(events, rng.normal(size=8000) + 2 * events)
    found = curve.best_cutoff_ci("topleft", n_boot=200)
    monkeypatch.setattr("analysis.discrimination.cutoffs.best.MOST_DEVIATION", 1e3)
    assert found.equals(curve.best_cutoff_ci("topleft", n_boot=200))


def test_intervals_at_the_best_cutoff_equal_proc(proc, gpa):
    found = gpa.best_cutoff_ci(corrected=False, n_boot=proc["n_boot"])
    assert found["estimate"].to_dict() == approx(gpa.best_cutoffs().iloc[0][found.index].to_dict())
    for name, (low, high) in proc["at_best"].items():
        # pROC's thresholds are midpoints, half a step of 0.01 lower.
        allowed = 0.011 if name == "threshold" else 0.05 * (high - low)
        assert found.loc[name, ["ci_low", "ci_high"]].tolist() == approx([low, high], abs=allowed)


def test_intervals_at_the_best_cutoff_are_lowered_by_its_optimism(rank):
    settings = {"n_boot": 500, "stratified": True}
    found, plain = (rank.best_cutoff_ci(corrected=on, **settings) for on in (True, False))
    optimism = rank.cutoff_optimism(**settings).table["optimism"]
    lowered = plain.loc[optimism.index].sub(optimism, axis=0)
    assert found.loc[optimism.index, "estimate"].tolist() == approx(lowered["estimate"].tolist())
    for rate, n in (("sensitivity", 127), ("specificity", 273)):
        estimate, low, high = lowered.loc[rate]
        wilson = proportion_confint(estimate * n, n, method="wilson")
        assert found.loc[rate].tolist()[1:] == approx([min(low, wilson[0]), max(high, wilson[1])])
    low, high = found.loc["threshold", ["ci_low", "ci_high"]]
    assert low <= found.loc["threshold", "estimate"] <= high


@pytest.mark.parametrize(
    "ask",
    [
        lambda curve: curve.at(),
        lambda curve: curve.at(1, specificity=0.9),
        lambda curve: curve.at(np.nan),
        lambda curve: curve.at(specificity=90),
        lambda curve: curve.at(1, prevalence=0),
        lambda curve: curve.at_ci(specificity=0.9, method="wilson"),
        lambda curve: curve.two_by_two([1, 2]),
        lambda curve: curve.best_cutoffs(cost=2),
        lambda curve: curve.best_cutoffs("cost", cost=-1),
        lambda curve: curve.partial_auc(0.9),
        lambda curve: curve.gains(0),
    ],
)
def test_bad_requests_are_refused(gre, ask):
    with pytest.raises(an.AnalysisError):
        ask(gre)


def test_a_chosen_cutoff_is_never_surer_than_a_fixed_one():
    curve = an.roc(np.repeat([0, 1], 30), np.arange(60.0))
    chosen, fixed = curve.best_cutoff_ci(n_boot=200), curve.at_ci(30)
    for measure in ("sensitivity", "specificity", "accuracy", "youden"):
        assert chosen.loc[measure, "ci_low"] <= fixed.loc[measure, "ci_low"]
