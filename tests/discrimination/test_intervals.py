from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import analysis as an


def limits(found):
    return [found.ci_low, found.ci_high]


@pytest.mark.parametrize("name", ["gre", "gpa", "rank"])
def test_delong_equals_proc(request, proc, name):
    curve, expected = request.getfixturevalue(name), proc["delong"][name]
    found = curve.auc_ci("delong")
    assert [found.ci_low, curve.auc, found.ci_high] == approx(expected["interval"], abs=1e-9)
    assert limits(curve.auc_ci("delong", 0.9)) == approx(expected["interval_90"][::2], abs=1e-9)
    assert found.std_error**2 == approx(expected["variance"], rel=1e-9)


def test_default_interval_is_on_the_logit_scale(proc, gre):
    low, area, high = proc["delong"]["gre"]["interval"]
    logits = np.log(area / (1 - area)) + np.array([low - area, high - area]) / (area * (1 - area))
    assert limits(gre.auc_ci()) == approx(1 / (1 + np.exp(-logits)), abs=1e-9)


def test_hanley_and_mcneil_ratings(published):
    data = published("hanley_mcneil1982")
    found = an.roc("disease", "rating", data).auc_ci("delong")
    assert (found.estimate, found.std_error) == approx((0.8932, 0.0307), abs=5e-5)
    assert limits(found) == approx([0.83295, 0.95339], abs=5e-6)


def test_ties_and_near_ties(trap):
    found = an.roc("y", "grade", trap("05")).auc_ci("delong")
    assert limits(found) == approx([0.5574842825, 0.8625157175], abs=1e-9)
    # Before 3.1, pandas rounds away the last bit of such scores.
    close = an.read_data(next((Path(__file__).parents[1] / "traps").glob("02*.csv")))
    found = an.roc("y", "score", close).auc_ci("delong")
    assert (found.estimate, found.std_error**2) == approx((0.72, 0.0328))


def test_ten_billion_pairs():
    scores = np.r_[0:100_000, 50_000:150_000]
    curve = an.roc(np.arange(200_000) >= 100_000, scores)
    assert curve.auc == 0.875
    assert curve.auc_ci().std_error ** 2 == approx(5.208385416e-07, rel=1e-9)


def test_zero_variance_is_said_and_the_default_stays_informative(trap):
    data = trap("07")
    perfect = an.roc("y", "perfect", data)
    for method in ("delong", "bootstrap"):
        assert "says nothing" in perfect.auc_ci(method).notes[0]
    low, high = limits(perfect.auc_ci())
    variance = low * (1 - low) * (1 + 4 * ((1 - low) / (2 - low) + low / (1 + low))) / 25
    assert (1 - low) / np.sqrt(variance) == approx(1.959963985)
    assert high == 1
    reverse = an.roc("y", "perfect", data, direction="lower").auc_ci()
    assert limits(reverse) == approx([0, 1 - low])
    weighted = an.roc("y", "perfect", data, weights=np.linspace(0.1, 3.3, 10)).auc_ci()
    assert weighted.ci_low < low
    assert limits(an.roc("y", "one_swap", data).auc_ci("delong")) == approx([0.8491276941, 1])


def test_one_event_has_no_variance(trap):
    curve = an.roc("y", "one_swap", trap("07").head(6))
    assert np.isnan(limits(curve.auc_ci())).all()
    assert "No variance" in str(curve)
    with pytest.raises(an.AnalysisError, match="at least two events"):
        curve.auc_ci("bootstrap")


def test_frequencies_equal_expanded_rows(trap):
    data = trap("11")
    counted = an.roc("y", "dose", data, frequency="count")
    expanded = an.roc("y", "dose", data.loc[data.index.repeat(data["count"])])
    assert limits(counted.auc_ci("delong")) == approx([0.7974276000, 0.9190402803], abs=1e-9)
    questions = [
        lambda curve: curve.auc_ci("bootstrap", n_boot=50),
        lambda curve: curve.partial_auc_ci((0.8, 1), n_boot=50),
        lambda curve: curve.band(n_boot=50),
        lambda curve: curve.cutoff_optimism(n_boot=50),
        lambda curve: curve.smooth("density"),
        lambda curve: curve.smooth("logistic").auc_ci(n_boot=5),
        lambda curve: curve.gains(),
        lambda curve: curve.ks(),
        lambda curve: curve.precision_recall(),
        an.power_auc,
    ]
    for ask in questions:
        assert ask(counted).to_frame().to_numpy() == approx(
            ask(expanded).to_frame().to_numpy(), nan_ok=True
        )
    assert counted.at_ci(3).equals(expanded.at_ci(3))


def test_copies_in_a_cluster_count_once(trap):
    found = an.roc("y", "n1", trap("23"), cluster="subject").auc_ci("delong")
    assert limits(found) == approx([0.2706797441, 0.7026535892], abs=1e-9)


def test_mixed_clusters_follow_obuchowski(admissions, pair_table):
    cluster, events = np.arange(400) // 3, admissions["admit"].to_numpy() == 1
    table = pair_table(events, admissions["gre"])
    (m, n), area, count = table.shape, table.mean(), cluster.max() + 1
    v10 = np.bincount(cluster[events], table.mean(axis=1) - area, count)
    v01 = np.bincount(cluster[~events], table.mean(axis=0) - area, count)
    i10, i01 = len(set(cluster[events])), len(set(cluster[~events]))
    s10, s01 = i10 / (i10 - 1) / m * v10 @ v10, i01 / (i01 - 1) / n * v01 @ v01
    expected = s10 / m + s01 / n + 2 * count / (count - 1) * (v10 @ v01) / (m * n)
    curve = an.roc("admit", "gre", admissions, cluster=cluster)
    assert curve.auc_ci().std_error ** 2 == approx(expected, rel=1e-12)
    assert curve.auc_ci("bootstrap").std_error == approx(np.sqrt(expected), rel=0.06)


def test_equal_clusters_get_t_on_one_less_than_their_number():
    events, cluster = np.arange(60) % 5 < 2, np.arange(60) // 5
    curve = an.roc(events, np.random.default_rng(0).normal(size=60) + events, cluster=cluster)
    found, area, t = curve.auc_ci(), curve.auc, stats.t.ppf([0.025, 0.975], 11)
    logits = special.logit(area) + t * found.std_error / (area * (1 - area))
    assert limits(found) == approx(special.expit(logits))
    assert limits(curve.auc_ci("delong")) == approx(
        stats.norm.interval(0.95, area, found.std_error)
    )
    assert limits(an.multiclass_auc(events, curve.sample.scores, cluster=cluster)) == approx(
        limits(found)
    )
    drawn = curve.auc_ci("bootstrap")
    assert limits(drawn) == approx(
        np.quantile(drawn.replicates, special.ndtr(t * np.sqrt(12 / 11)))
    )


def test_few_unequal_clusters_are_covered():
    rng, covered = np.random.default_rng(0), []
    cluster = np.repeat(np.arange(8), [6, 8, 10, 12, 16, 20, 30, 50])
    for _ in range(1000):
        events = rng.random(len(cluster)) < 0.4
        scores = 0.6 * rng.normal(size=8)[cluster] + 0.8 * rng.normal(size=len(cluster)) + events
        low, high = limits(an.roc(events, scores, cluster=cluster).auc_ci())
        covered.append(low < special.ndtr(np.sqrt(0.5)) < high)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("stratified", [True, False])
def test_crowded_cells_are_drawn_with_the_right_spread(stratified):
    rng, events = np.random.default_rng(0), np.arange(30_000) < 3000
    curve = an.roc(events, np.round(rng.normal(size=30_000) + 3 * events))
    found, expected = curve.auc_ci("bootstrap", stratified=stratified), curve.auc_ci()
    assert found.std_error == approx(expected.std_error, rel=0.06)
    assert found.replicates.mean() == approx(curve.auc, abs=0.1 * expected.std_error)


def test_sampling_weights_give_the_linearized_variance(admissions, pair_table):
    weights, events = 1 + np.arange(400) % 7 / 2, admissions["admit"].to_numpy() == 1
    table = pair_table(events, admissions["gpa"])

    def area(mass):
        return mass[events] @ table @ mass[~events] / (mass[events].sum() * mass[~events].sum())

    # A complex step gives the exact derivative with respect to each row's log weight.
    slopes = np.array([area(weights * (1 + 1e-20j * row)).imag * 1e20 for row in np.eye(400)])
    expected = sum(len(part) * part.var(ddof=1) for part in (slopes[events], slopes[~events]))
    for scale in (1, 1e6):
        curve = an.roc("admit", "gpa", admissions, weights=weights * scale)
        assert curve.auc == approx(area(weights), abs=1e-12)
        assert curve.auc_ci().std_error ** 2 == approx(expected, rel=1e-9)
    assert curve.auc_ci("bootstrap").std_error == approx(np.sqrt(expected), rel=0.06)


def test_placements_are_the_pair_table_means(admissions, pair_table):
    data = admissions.set_axis(admissions.index + 7).assign(gre=lambda d: d.gre.mask(d.gre < 300))
    placements, used = an.roc("admit", "gre", data).placements(), data.dropna()
    table = pair_table(used["admit"], used["gre"])
    assert placements.index.equals(used.index)
    assert placements[used["admit"] == 1].to_numpy() == approx(table.mean(axis=1))
    assert placements[used["admit"] == 0].to_numpy() == approx(table.mean(axis=0))


def test_bootstrap_intervals_equal_proc_within_monte_carlo_error(proc, gpa):
    expected, n_boot = proc["bootstrap"], proc["n_boot"]
    found = {
        "stratified": gpa.auc_ci("bootstrap", n_boot=n_boot),
        "plain": gpa.auc_ci("bootstrap", n_boot=n_boot, stratified=False),
        "partial": gpa.partial_auc_ci((0.8, 1), n_boot=n_boot),
        "binormal": gpa.smooth().auc_ci(n_boot=n_boot),
    }
    # A 2.5% point of 10,000 draws has an error of 0.027 SD. This allows four for a difference.
    for name, interval in found.items():
        assert limits(interval) == approx(expected[name], abs=0.15 * interval.std_error)
    for name, ask in {"sensitivity": gpa.sensitivity_ci, "specificity": gpa.specificity_ci}.items():
        frame = ask([0.5, 0.8], n_boot=n_boot)
        for row, interval in zip(frame.itertuples(), expected[name], strict=True):
            assert limits(row) == approx(interval, abs=0.15 * row.std_error)


def test_replicates_that_lack_a_class_are_counted():
    curve = an.roc([1, 1, 0, 0, 0, 0], [5, 2, 3, 1, 0, 4])
    found = curve.auc_ci("bootstrap", n_boot=1000, stratified=False)
    assert f"{1000 - len(found.replicates)} of 1,000" in found.notes[0]
    assert len(found.replicates) / 1000 == approx(1 - (2 / 3) ** 6 - (1 / 3) ** 6, abs=0.03)


def test_band_holds_whole_replicates_as_often_as_it_says():
    rng = np.random.default_rng(1)
    events = np.arange(600) < 200
    scores = rng.normal(size=600) + events
    band = an.roc(events, scores).band(0.8).to_frame()
    inside = []
    for _ in range(400):
        cases, controls = rng.choice(scores[events], 200), np.sort(rng.choice(scores[~events], 400))
        cuts = np.r_[-np.inf, controls][np.ceil(band.index * 400 - 1e-9).astype(int)]
        heights = (cases > cuts[:, None]).mean(axis=1)
        inside.append(((band["ci_low"] <= heights) & (heights <= band["ci_high"])).all())
    assert np.mean(inside) == approx(0.8, abs=0.06)


def test_a_perfect_curve_gets_no_band(trap):
    with pytest.raises(an.AnalysisError, match="no band"):
        an.roc("y", "perfect", trap("07")).band()


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "boot"},
        {"level": 95},
        {"method": "bootstrap", "n_boot": 10**9},
        {"method": "bootstrap", "seed": -1},
    ],
)
def test_bad_settings_are_refused(gre, settings):
    with pytest.raises(an.AnalysisError, match=list(settings)[-1]):
        gre.auc_ci(**settings)
