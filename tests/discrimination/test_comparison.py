import joblib
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import analysis as an


@pytest.fixture
def halves(admissions):
    return an.roc("admit", "gpa", admissions[:150]), an.roc("admit", "gre", admissions[150:])


@pytest.mark.parametrize(
    ("name", "alternative"), [("paired", "two-sided"), ("greater", "greater"), ("less", "less")]
)
def test_paired_delong_equals_proc(proc, gre, rank, name, alternative):
    found, expected = an.compare_auc(gre, rank, alternative=alternative), proc["tests"][name]
    assert found.paired
    assert found.statistic == approx(expected["statistic"], abs=1e-9)
    assert found.p_value == approx(expected["p_value"], abs=1e-9)
    assert [found.ci_low, found.ci_high] == approx(expected["interval"], abs=1e-9)


def test_unpaired_delong_equals_proc(proc, halves):
    found = an.compare_auc(*halves)
    assert "unpaired" in str(found)
    for name in ("statistic", "p_value", "df"):
        assert getattr(found, name) == approx(proc["tests"]["unpaired"][name], abs=1e-9)


def test_covariance_and_holm_equal_r(proc, gre, gpa, rank, halves):
    matrix = an.auc_covariance(gre, gpa)
    assert matrix.loc["gre", "gpa"] == approx(proc["covariance"], rel=1e-9)
    drawn = an.auc_covariance(gre, gpa, method="bootstrap", n_boot=10_000)
    assert drawn.to_numpy() == approx(matrix.to_numpy(), abs=5e-5)
    assert an.auc_covariance(halves).iloc[0, 1] == 0
    assert an.compare_auc(gre, gpa, rank).pairs["p_holm"].tolist() == approx(proc["holm"])


def test_holm_equals_statsmodels():
    from statsmodels.stats.multitest import multipletests

    rng = np.random.default_rng(0)
    events = np.arange(300) < 100
    pairs = an.compare_auc(
        [an.roc(events, rng.normal(size=300) + k * events / 3) for k in range(5)]
    ).pairs
    assert pairs["p_holm"].to_numpy() == approx(multipletests(pairs["p_value"], method="holm")[1])


def test_resampled_tests_equal_proc_within_monte_carlo_error(proc, gre, gpa, rank, halves):
    cases = {
        "paired": ((gre, rank), {}),
        "unpaired": (halves, {}),
        "partial": ((gpa, rank), {"specificity": (0.8, 1)}),
        "at_specificity": ((gpa, rank), {"specificity": 0.8}),
        "at_sensitivity": ((gpa, rank), {"sensitivity": 0.6}),
        "binormal": ((gre.smooth(), gpa.smooth()), {}),
    }
    for name, (curves, settings) in cases.items():
        found = an.compare_auc(*curves, method="bootstrap", n_boot=4000, **settings)
        # Standard deviations from 4,000 and from 10,000 draws differ by 1.3% on average.
        assert found.statistic == approx(proc["resampled_tests"][name]["statistic"], rel=0.05)


@pytest.mark.parametrize("design", ["paired", "unpaired"])
def test_venkatraman_equals_proc(proc, admissions, design):
    row = np.arange(1, 401)
    data = admissions.assign(gre=admissions.gre + row / 1e3, gpa=admissions.gpa + row[::-1] / 1e6)
    parts = (data, data) if design == "paired" else (data[:150], data[150:])
    curves = an.roc("admit", "gpa", parts[0]), an.roc("admit", "gre", parts[1])
    found, expected = an.compare_auc(*curves, method="venkatraman"), proc["venkatraman"][design]
    assert found.p_value == approx(expected["p_value"], abs=0.04)
    if design == "paired":
        assert found.statistic == expected["statistic"]
    else:
        # pROC's figure is that for a prevalence of 127 events over twice the first sample's size,
        # less the first of the 400 steps.
        ratio = (127 / 300 * 173 / 300) / (127 / 400 * 273 / 400)
        assert found.statistic * ratio == approx(expected["statistic"], abs=1e-5)


def test_unpaired_venkatraman_statistic_is_the_scaled_area_between_the_curves():
    better = an.roc([0, 0, 0, 1, 0, 1, 1], range(7))
    worse = an.roc([1, 0, 0, 0, 1], range(5))
    found = an.compare_auc(better, worse, method="venkatraman", n_boot=2)
    assert found.statistic == approx(2 * (5 / 12) * (7 / 12) * (11 / 12 - 1 / 2))


@pytest.mark.parametrize("paired", [True, False])
def test_venkatraman_sees_crossing_curves_and_not_row_order(paired):
    rng = np.random.default_rng(3)
    events = np.arange(300) < 150
    wide, narrow = (rng.normal(size=300) * np.where(events, s, 1 / s) for s in (2, 0.5))
    crossing = an.roc(events, wide), an.roc(events, narrow)
    assert an.compare_auc(crossing, paired=paired).p_value > 0.05
    assert an.compare_auc(crossing, method="venkatraman", paired=paired, n_boot=199).p_value < 0.01
    useless = an.roc(events, np.zeros(300)), an.roc(events, rng.normal(size=300))
    assert an.compare_auc(useless, method="venkatraman", paired=paired, n_boot=199).p_value > 0.05


def test_unpaired_venkatraman_keeps_its_size_with_two_grades():
    rng, events, p_values = np.random.default_rng(0), np.arange(100) < 40, []
    for seed in range(300):
        curves = [an.roc(events, rng.normal(size=100) + events > 0.5) for _ in range(2)]
        found = an.compare_auc(curves, method="venkatraman", paired=False, n_boot=19, seed=seed)
        p_values.append(found.p_value)
    assert np.mean(np.array(p_values) <= 0.2) == approx(0.2, abs=0.06)


def test_clustered_tests_take_t_and_hotellings_f():
    rng, events = np.random.default_rng(0), np.arange(60) % 5 < 2
    curves = [
        an.roc(events, rng.normal(size=60) + k * events, cluster=np.arange(60) // 5)
        for k in range(3)
    ]
    found, published = an.compare_auc(curves[:2]), an.compare_auc(curves[:2], df=np.inf)
    assert (found.df, found.p_value) == approx((11, 2 * stats.t.sf(abs(found.statistic), 11)))
    assert (found.ci_low, found.ci_high) == approx(
        stats.t.interval(0.95, 11, found.estimate, found.std_error)
    )
    assert published.p_value == approx(2 * stats.norm.sf(abs(found.statistic)))
    assert an.compare_auc(curves[:2], specificity=(0.5, 1), n_boot=20).df == approx(11)
    overall = an.compare_auc(curves)
    assert overall.p_value == approx(stats.f.sf(overall.statistic * 10 / 22, 2, 10))
    assert an.compare_auc(curves, df=np.inf).p_value == approx(stats.chi2.sf(overall.statistic, 2))
    assert "too few clusters" in an.compare_auc(curves, df=1).facts["Overall"]
    apart = an.compare_auc(curves[:2], paired=False)
    variances = apart.areas["std_error"] ** 2
    assert apart.df == approx(11 * variances.sum() ** 2 / (variances**2).sum())


def test_three_curves_equal_the_published_sas_listing(published):
    data = published("delong1988")
    directions = {"alb": "lower", "totscore": "higher", "tp": "lower"}
    curves = [an.roc("popind", name, data, 0, direction) for name, direction in directions.items()]
    found = an.compare_auc(*curves)
    assert found.areas["estimate"].tolist() == approx([0.7366, 0.7258, 0.6478], abs=5e-5)
    assert found.areas["std_error"].tolist() == approx([0.0927, 0.1028, 0.1000], abs=5e-5)
    assert (found.statistic, found.df, found.p_value) == approx((2.5340, 2, 0.2817), abs=5e-5)
    first = found.pairs.iloc[0][["estimate", "std_error", "p_value"]]
    assert first.tolist() == approx([0.0108, 0.0953, 0.9102], abs=5e-5)


def test_a_repeated_curve_adds_no_degree_of_freedom(proc, gre, rank):
    found = an.compare_auc(gre, rank, gre)
    assert (found.statistic, found.df) == approx((proc["tests"]["paired"]["statistic"] ** 2, 1))


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_zero_variance(trap, method):
    data = trap("07")

    def compare(*names):
        return an.compare_auc([an.roc("y", name, data) for name in names], method=method)

    assert compare("one_swap", "one_swap_x10").p_value == 1
    undefined = compare("perfect", "constant")
    assert undefined.estimate == 0.5
    assert np.isnan(undefined.p_value)
    assert "undefined" in undefined.notes[0]
    assert np.isnan(compare("perfect", "constant", "one_swap").p_value)


def test_nested_models_get_no_p_value_on_their_own_rows(trap):
    data = trap("13")
    small, large = (an.logistic(formula, data) for formula in ("y ~ x1", "y ~ x1 + x2"))
    found = an.compare_auc(small.roc(), large.roc())
    assert found.estimate == approx(0.8481507824 - 0.8682432432, abs=1e-9)
    assert np.isnan([found.p_value, found.statistic]).all()
    assert "compare_models" in str(found)
    three = an.compare_auc(small.roc(), large.roc(), an.roc("y", "x2", data))
    assert np.isnan(three.p_value)
    assert three.pairs["p_holm"].isna().tolist() == [True, False, False]
    scores = [an.roc(data["y"], model.predict(data)["log_odds"]) for model in (small, large)]
    assert an.compare_auc(scores).p_value == approx(0.2011147035, abs=1e-9)


def test_the_same_people_are_paired_however_their_rows_come(admissions, gre, gpa):
    shuffled = admissions.sample(frac=1, random_state=0)
    couples = [
        (gre, an.roc("admit", "gpa", shuffled)),
        (
            an.roc("admit", "gre", shuffled),
            an.roc(shuffled["admit"].values, shuffled["gpa"].values),
        ),
        (an.roc("admit", "gre", shuffled), an.roc("admit", "gpa", shuffled.reset_index())),
    ]
    for couple in couples:
        assert an.compare_auc(couple).statistic == approx(an.compare_auc(gre, gpa).statistic)


def test_paired_curves_use_the_rows_that_both_have(admissions):
    data = admissions.astype(float)
    data.loc[:9, "gre"] = data.loc[5:24, "gpa"] = np.nan
    expected = an.compare_auc([an.roc("admit", name, data.dropna()) for name in ("gre", "gpa")])
    for rows in (data, data.dropna(subset="gpa")):
        found = an.compare_auc(an.roc("admit", "gre", data), an.roc("admit", "gpa", rows))
        assert found.statistic == expected.statistic
        assert "10 rows (score is missing) and 15 rows" in found.facts["Left out"]


def test_separate_samples_are_not_paired_by_length_or_default_index(admissions):
    parts = admissions[:200], admissions[200:].reset_index(drop=True)
    curves = [an.roc("admit", "gre", part) for part in parts]
    assert an.compare_auc(curves).facts["Design"] == "unpaired (the outcomes differ)"
    with pytest.raises(an.AnalysisError, match="cannot be paired"):
        an.compare_auc(curves, paired=True)


def test_samples_sorted_by_outcome_are_not_paired_in_silence(admissions):
    cases, controls = admissions[admissions.admit == 1], admissions[admissions.admit == 0]

    def study(start, n_controls, renumber=True):
        rows = admissions.loc[[*cases.index[start:][:50], *controls.index[start:][:n_controls]]]
        return an.roc("admit", "gre", rows.reset_index(drop=True) if renumber else rows)

    assert not an.compare_auc(study(0, 50), study(50, 70)).paired
    assert not an.compare_auc(study(0, 50, False), study(50, 50, False)).paired
    with pytest.raises(an.AnalysisError, match="paired=True or paired=False"):
        an.compare_auc(study(0, 50), study(50, 50))
    assert an.compare_auc(study(0, 50), study(50, 50), paired=True).paired


@pytest.mark.parametrize("outcomes", [np.arange(100) < 50, np.arange(100) % 5 == 0])
@pytest.mark.parametrize("first_label", [0, 1])
def test_a_shared_layout_pairs_one_table_but_not_two(admissions, outcomes, first_label):
    one, other = (
        admissions[start : start + 100].assign(y=outcomes).set_axis(np.arange(100) + first_label)
        for start in (0, 100)
    )
    found = an.compare_auc(an.roc("y", "gre", one), an.logistic("y ~ gpa", one.assign(z=1)).roc())
    assert found.paired
    assert not found.notes
    with pytest.raises(an.AnalysisError, match="different tables"):
        an.compare_auc(an.roc("y", "gre", one), an.roc("y", "gre", other))
    arrays = an.compare_auc([an.roc(outcomes, part["gre"].to_numpy()) for part in (one, other)])
    assert "paired=False" in arrays.notes[0]


def test_designs_that_cannot_be_honoured_are_refused(admissions, gre, gpa, halves):
    site = admissions.assign(site=np.arange(400) % 20)
    clustered = [an.roc("admit", "gre", part, cluster="site") for part in (site[:200], site[200:])]
    weighted = [an.roc("admit", name, admissions, weights="rank") for name in ("gre", "gpa")]
    refusals = {
        "differ in weights": lambda: an.compare_auc(gre, weighted[1]),
        "cannot honour weights": lambda: an.compare_auc(weighted, method="venkatraman"),
        "share cluster labels": lambda: an.compare_auc(clustered),
        "some are not": lambda: an.compare_auc(*halves, halves[0]),
        "bootstrap": lambda: an.compare_auc(gre, gpa, method="delong", specificity=(0.9, 1)),
        "two curves": lambda: an.compare_auc(gre, gpa, gre, alternative="less"),
        "df must be": lambda: an.compare_auc(gre, gpa, df=0),
        "at least 2": lambda: an.compare_auc(gre),
        "Expected ROC curves": lambda: an.compare_auc(gre, 0.7),
    }
    for message, ask in refusals.items():
        with pytest.raises(an.AnalysisError, match=message):
            ask()


@pytest.mark.parametrize("method", ["delong", "bootstrap", "venkatraman"])
def test_frequencies_equal_expanded_rows(admissions, method):
    expanded = admissions.loc[admissions.index.repeat(admissions["rank"])]
    found, expected = (
        an.compare_auc(
            [an.roc("admit", name, data, frequency=frequency) for name in ("gre", "gpa")],
            method=method,
            n_boot=30,
        )
        for data, frequency in ((admissions, "rank"), (expanded, None))
    )
    assert (found.statistic, found.p_value) == approx((expected.statistic, expected.p_value))


def test_figures_do_not_depend_on_threads(smoking):
    curves = [an.roc("mscd", name, smoking) for name in ("lastage", "eversmk")]
    runs = []
    for n_jobs in (1, 3):
        with joblib.parallel_config(backend="threading", n_jobs=n_jobs):
            runs.append(an.compare_auc(curves, method="bootstrap").replicates)
    assert np.array_equal(*runs)
