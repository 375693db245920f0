import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score

import analysis as an


@pytest.mark.parametrize("axis", ["specificity", "sensitivity"])
def test_partial_areas_equal_proc(proc, gpa, axis):
    found = [gpa.partial_auc(**{axis: (0.83, 0.97)}, standardize=s) for s in (False, True)]
    assert found == approx(proc["partial"][axis], abs=1e-9)


def test_partial_areas_equal_the_polygon(trap):
    good, poor = (an.roc("y", name, trap("10")) for name in ("good", "poor_start"))
    ranges = [(1, 0.8), (0.75, 1)]
    assert [good.partial_auc(ends) for ends in ranges] == approx([0.06, 0.0925])
    assert [good.partial_auc(ends, True) for ends in ranges] == approx([0.6111111111, 0.64])
    assert [poor.partial_auc(ends) for ends in ranges] == approx([0.01, 0.06])
    with pytest.warns(an.AnalysisWarning, match="below the diagonal"):
        assert poor.partial_auc((0.8, 1), standardize=True) == approx(0.4722222222)
    interval = poor.partial_auc_ci((0.8, 1))
    assert 0 <= interval.ci_low < interval.ci_high <= 0.2
    assert "raw" in interval.label
    assert "below the diagonal" in interval.notes[0]


def test_binormal_equals_proc(proc, gpa):
    intercept, slope = proc["binormal_line"]
    a, b = -intercept / slope, -1 / slope
    smooth = gpa.smooth()
    assert smooth.parameters == approx({"a": a, "b": b}, abs=1e-9)
    assert smooth.auc == approx(stats.norm.cdf(a / np.hypot(1, b)), abs=1e-8)
    assert smooth.auc == approx(proc["smoothed"]["binormal"], abs=1e-6)
    frame = smooth.to_frame()
    expected = stats.norm.cdf(a + b * stats.norm.isf(frame["specificity"]))
    assert frame["sensitivity"].to_numpy() == approx(expected, abs=1e-6)


def test_kernel_smoothing_is_close_to_proc(proc, gpa):
    # R cuts the kernels off three bandwidths beyond the scores.
    assert gpa.smooth("density").auc == approx(proc["smoothed"]["density"], abs=2e-4)


@pytest.mark.parametrize("outlier", [4, 1e9])
def test_kernel_smoothing_equals_the_mean_over_pairs(proc, admissions, gpa, outlier):
    assert gpa.smooth("density").parameters["bandwidth"] == approx(proc["bandwidth"], abs=1e-9)
    scores, events = np.r_[outlier, admissions["gpa"][1:]], admissions["admit"].to_numpy() == 1
    expected = stats.norm.cdf((scores[events, None] - scores[~events]) / (0.1 * np.sqrt(2))).mean()
    assert an.roc(events, scores).smooth("density", bandwidth=0.1).auc == approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("method", "family", "fixed"),
    [
        ("normal", stats.norm, {}),
        ("logistic", stats.logistic, {}),
        ("lognormal", stats.lognorm, {"floc": 0}),
        ("exponential", stats.expon, {"floc": 0}),
        ("gamma", stats.gamma, {"floc": 0}),
        ("weibull", stats.weibull_min, {"floc": 0}),
    ],
)
def test_fitted_distributions_equal_scipy(proc, admissions, gpa, method, family, fixed):
    cases, controls = (
        family(*family.fit(admissions["gpa"][admissions["admit"] == y], **fixed)) for y in (1, 0)
    )
    frame = gpa.smooth(method).to_frame()
    expected = cases.sf(controls.ppf(frame["specificity"]))
    assert frame["sensitivity"].to_numpy() == approx(expected, abs=1e-5)
    # R's optimizer stops short of the gamma distribution's maximum on these scores.
    if method not in ("exponential", "gamma"):
        # pROC's area is that of the same distributions, cut off at the lowest and highest score.
        grid = np.linspace(admissions["gpa"].min(), admissions["gpa"].max(), 2000)
        tpr, fpr = (np.interp(c, c[[0, -1]], [0, 1]) for c in (cases.cdf(grid), controls.cdf(grid)))
        assert np.trapezoid(fpr, tpr) == approx(proc["smoothed"][method], abs=2e-4)
    reverse = an.roc("admit", "gpa", admissions, direction="lower").smooth(method)
    assert reverse.auc == approx(1 - gpa.smooth(method).auc, abs=1e-9)


def test_what_cannot_be_smoothed_is_refused(trap):
    data = trap("07")
    for column, method in [
        ("perfect", "binormal"),
        ("constant", "density"),
        ("constant", "normal"),
    ]:
        with pytest.raises(an.AnalysisError, match="There is no curve"):
            an.roc("y", column, data).smooth(method)
    with pytest.raises(an.AnalysisError, match="above 0"):
        an.roc([0, 0, 1, 1], [-1, 2, 1, 3]).smooth("gamma")


def test_average_precision_equals_scikit_learn(admissions):
    weights = 1 + np.arange(400) % 5 / 3
    found = an.roc("admit", "gre", admissions, weights=weights).precision_recall()
    expected = average_precision_score(
        admissions["admit"], admissions["gre"], sample_weight=weights
    )
    assert found.average_precision == approx(expected, abs=1e-12)


def test_ks_equals_r(proc, admissions, gpa):
    assert [gpa.ks().estimate, gpa.ks().p_value] == approx(proc["ks"], abs=1e-9)
    reverse = an.roc("admit", "gpa", admissions, direction="lower", cluster=np.arange(400)).ks()
    assert reverse.estimate == approx(proc["ks"][0])
    assert np.isnan(reverse.p_value)
    assert "against the stated direction" in reverse.notes[0]


def test_gains_share_out_ties():
    frame = an.roc([1, 1, 0, 0, 0, 1], [9, 5, 5, 2, 1, 0]).gains(3).to_frame()
    assert frame["events"].tolist() == [1.5, 0.5, 1]
    assert frame["cumulative_lift"].tolist() == approx([1.5, 1, 1])


def test_overlay_names_each_curve_in_its_own_style(gre, gpa, rank):
    ax = an.plot_roc({"_A": gre, "$1 to $2": gpa, "C": rank})
    ax.figure.canvas.draw()
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels[0].lstrip("\u200b") == "_A: 0.609 (0.550 to 0.666)"
    assert labels[1].startswith(r"\$1 to \$2")
    assert len({line.get_color() for line in ax.lines[1:]}) == 3
    assert np.trapezoid(*ax.lines[1].get_data()[::-1]) == approx(gre.auc)


def test_a_huge_curve_is_thinned_without_changing_its_shape():
    rng = np.random.default_rng(0)
    events = rng.random(200_000) < 0.2
    curve = an.roc(events, rng.normal(size=len(events)) + events, kind="held-out")
    ax = curve.plot()
    x, y = ax.lines[-1].get_data()
    assert len(x) < 7000
    assert np.trapezoid(y, x) == approx(curve.auc, abs=1e-5)
    assert ax.get_legend().get_title().get_text() == "Held-out AUC (95% CI)"


def test_every_result_prints_and_plots(admissions, gre):
    curve = an.roc("admit", "gpa", admissions, name="<b>", kind="apparent")
    results = [
        curve,
        curve.smooth(),
        curve.band(n_boot=20),
        curve.gains(),
        curve.ks(),
        curve.precision_recall(),
        an.compare_auc(curve, gre),
    ]
    for result in results:
        assert "<b>" in str(result)
        assert "<b>" not in result._repr_html_()
        assert len(result.to_frame())
        assert result.plot().get_legend()
    assert curve.gains().plot(kind="lift").lines[-1].get_ydata()[-1] == approx(1)
    assert "Apparent AUC" in str(curve)
