"""Simulated coverage of ROC intervals and bands, size of the tests, and power as predicted.

Run ``python benchmarks/coverage_roc.py``. It fails if a nominal 95% covers under 93% or over 97%,
or if a simulated power is more than 0.03 from the predicted one.
"""

import sys
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

import analysis as an

RUNS = 2000
N_BOOT = 500
AUC = 0.8
SHIFT = np.sqrt(2) * ndtri(AUC)
CENTRES = {"clusters": 10, "sizes": (5, 60), "share": 0.2}
GRADES = np.array([-0.5, 0.3, 1, 1.7])


def independent(rng, events, non_events, shift=SHIFT):
    outcome = np.arange(events + non_events) < events
    return {"outcome": outcome, "score": rng.normal(size=len(outcome)) + shift * outcome}


def clustered(rng, clusters, shared_outcome=False, sizes=(2, 7), share=0.5):
    """Two to six rows a cluster, and half of the score's variance belongs to it, by default."""
    cluster = np.repeat(np.arange(clusters), rng.integers(*sizes, clusters))

    def correlated():
        common, own = rng.normal(size=clusters)[cluster], rng.normal(size=len(cluster))
        return np.sqrt(share) * common + np.sqrt(1 - share) * own

    outcome = (rng.normal(size=clusters)[cluster] if shared_outcome else correlated()) > 0.25
    return {"outcome": outcome, "score": correlated() + SHIFT * outcome, "cluster": cluster}


def weighted(rng, population):
    """High scores are sampled at four times the rate of low ones, so weights matter."""
    outcome = rng.random(population) < 0.3
    score = rng.normal(size=population) + SHIFT * outcome
    chance = np.where(score > 0.5, 0.4, 0.1)
    drawn = rng.random(population) < chance
    return {"outcome": outcome[drawn], "score": score[drawn], "weights": 1 / chance[drawn]}


def correlated_pair(rng, events, non_events, areas, correlation):
    outcome = np.arange(events + non_events) < events
    noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], len(outcome))
    return [
        an.roc(outcome, own + np.sqrt(2) * ndtri(area) * outcome)
        for own, area in zip(noise.T, areas, strict=True)
    ]


def interval_covers(draw, method, rng, seed, truth=AUC):
    found = an.roc(**draw(rng)).auc_ci(method, n_boot=N_BOOT, seed=seed)
    return found.ci_low <= truth <= found.ci_high


def band_covers(draw, rng, seed, cuts=None):
    """With ``cuts`` the score is graded, and the true curve is the polygon through its points."""
    rows, points = draw(rng), np.linspace(6, -6, 4001) if cuts is None else cuts[::-1]
    if cuts is not None:
        rows["score"] = np.digitize(rows["score"], cuts)
    alarms, found = np.r_[0, ndtr(-points), 1], np.r_[0, ndtr(SHIFT - points), 1]
    grid = np.linspace(0, 1, 5001)
    band = an.roc(**rows).band(n_boot=N_BOOT, seed=seed).at(1 - grid)
    truth = np.interp(grid, alarms, found)
    return ((band["ci_low"] <= truth) & (truth <= band["ci_high"])).all()


def difference_covers(draw, rng, seed):
    rows = draw(rng)
    # Adding noise to a normal score shrinks its shift by a known factor.
    noisy = rows | {"score": rows["score"] + rng.normal(size=len(rows["score"]))}
    found = an.compare_auc(an.roc(**rows), an.roc(**noisy))
    return found.ci_low <= AUC - ndtr(SHIFT / 2) <= found.ci_high


def overall_test_accepts(rng, seed):
    outcome, shared = np.arange(200) < 80, rng.normal(size=200)
    curves = [an.roc(outcome, shared + rng.normal(size=200) + outcome) for _ in range(4)]
    return an.compare_auc(curves).p_value > 0.05


def clustered_overall_test_accepts(rng, seed):
    rows = clustered(rng, **CENTRES)
    noises = rng.normal(size=(3, len(rows["score"])))
    curves = [an.roc(**rows | {"score": rows["score"] + noise}) for noise in noises]
    return an.compare_auc(curves).p_value > 0.05


def venkatraman_accepts(paired, cuts, rng, seed):
    curves = correlated_pair(rng, 40, 60, (AUC, AUC), 0.5)
    if not paired:
        curves[1] = an.roc(**independent(rng, 60, 50))
    if cuts is not None:
        curves = [an.roc(c.sample.events, np.digitize(c.sample.scores, cuts)) for c in curves]
    test = an.compare_auc(curves, method="venkatraman", paired=paired, n_boot=99, seed=seed)
    return test.p_value > 0.05


def multiclass_covers(rng, seed):
    grade = np.repeat([0, 1, 2], [30, 50, 70])
    found = an.multiclass_auc(grade, rng.normal(size=len(grade)) + grade)
    return found.ci_low <= ndtr(np.array([1, 1, 2]) / np.sqrt(2)).mean() <= found.ci_high


def rejects(events, non_events, areas, correlation, span, rng, seed):
    curves = correlated_pair(rng, events, non_events, areas, correlation)
    return (
        an.compare_auc(*curves, paired=correlation != 0, specificity=span, n_boot=N_BOOT).p_value
        < 0.05
    )


def beats_chance(events, rng, seed):
    rows = independent(rng, events, events, np.sqrt(2) * ndtri(0.65))
    return [an.roc(**rows).auc_ci(method).ci_low > 0.5 for method in ("logit", "delong")]


def simulate(trial):
    """Give a trial's mean result over seeded runs."""
    return np.mean([trial(np.random.default_rng(seed), seed) for seed in range(RUNS)], axis=0)


def cutoff_errors(events, non_events, area, rng, seed):
    """Give the apparent and the corrected Youden's index, less that of the cut-off in truth."""
    shift = np.sqrt(2) * ndtri(area)
    curve = an.roc(**independent(rng, events, non_events, shift))
    found = curve.cutoff_optimism(n_boot=200, seed=seed)
    truth = np.mean(ndtr(found.thresholds) - ndtr(found.thresholds - shift))
    return found.table.loc["youden", ["apparent", "estimate"]].to_numpy() - truth


def best_cutoff_covers(corrected, rng, seed):
    """Tell whether the population's best threshold, sensitivity and Youden's index are covered."""
    curve = an.roc(**independent(rng, 50, 100))
    found = curve.best_cutoff_ci(corrected=corrected, n_boot=N_BOOT, seed=seed)
    found, best = found.loc[["threshold", "sensitivity", "youden"]], ndtr(SHIFT / 2)
    truth = [SHIFT / 2, best, 2 * best - 1]
    return (found["ci_low"] <= truth) & (truth <= found["ci_high"])


DESIGNS = {
    "50 + 100 people": partial(independent, events=50, non_events=100),
    "60 mixed clusters": partial(clustered, clusters=60),
    "100 one-outcome clusters": partial(clustered, clusters=100, shared_outcome=True),
    "weights, about 350 people": partial(weighted, population=1500),
}
# Only the default interval is held to the limits here. The other two are shown for information.
FEW_CLUSTERS = {
    "15 mixed clusters": partial(clustered, clusters=15),
    "10 centres of 5 to 59 rows": partial(clustered, **CENTRES),
}


def coverage_trials():
    for name, draw in (DESIGNS | FEW_CLUSTERS).items():
        for method in ("logit", "delong", "bootstrap") if name in DESIGNS else ("logit",):
            yield f"{name}: AUC, {method}", partial(interval_covers, draw, method)
        yield f"{name}: paired difference", partial(difference_covers, draw)
        yield f"{name}: band", partial(band_covers, draw)
    yield (
        "500 + 500 people: band",
        partial(band_covers, partial(independent, events=500, non_events=500)),
    )
    graded = partial(band_covers, partial(independent, events=100, non_events=100))
    yield "100 + 100 people, five grades: band", partial(graded, cuts=GRADES)
    yield "Multiclass AUC", multiclass_covers
    yield "Overall test of four equal curves accepts", overall_test_accepts
    yield "Overall test of three in 10 centres accepts", clustered_overall_test_accepts
    for design, paired in {"paired": True, "unpaired": False}.items():
        for ties, cuts in {"no ties": None, "five grades": GRADES, "two grades": [0.6]}.items():
            name = f"Venkatraman, {design}, {ties}, accepts"
            yield name, partial(venkatraman_accepts, paired, cuts)


def main():
    missed = 0
    print(f"{RUNS:,} runs each, so a coverage has a standard error of 0.5 points.")
    for name, trial in coverage_trials():
        coverage = simulate(trial)
        wrong = not 0.93 <= coverage <= 0.97
        missed += wrong
        print(f"{name:<50} {coverage:.1%}{'  MISSED' * wrong}", flush=True)

    for areas, correlation, ratio, span in [
        ((0.8, 0.7), 0.5, 1, None),
        ((0.9, 0.85), 0.7, 3, None),
        ((0.8, 0.7), 0, 1, None),
        ((0.8, 0.7), 0.5, 2, (0.8, 1)),
    ]:
        plan = an.power_compare_auc(
            *areas, correlation=correlation, ratio=ratio, power=0.8, specificity=span
        )
        events = int(np.ceil(plan.n_events))
        power = simulate(partial(rejects, events, events * ratio, areas, correlation, span))
        wrong = not 0.77 <= power <= 0.83
        missed += wrong
        design = f"AUCs {areas}, correlation {correlation}, {events} + {events * ratio} people"
        design += f", specificity {span}" * bool(span)
        print(f"Power planned as 80% for {design}: {power:.1%}{'  MISSED' * wrong}", flush=True)

    print("For information:")
    small = partial(independent, events=10, non_events=10, shift=np.sqrt(2) * ndtri(0.9))
    for name, draw in FEW_CLUSTERS.items():
        for method in ("delong", "bootstrap"):
            print(f"{name}: {method} covers {simulate(partial(interval_covers, draw, method)):.1%}")
    for method in ("logit", "delong"):
        coverage = simulate(partial(interval_covers, small, method, truth=0.9))
        print(f"10 + 10 people, AUC 0.9: {method} covers {coverage:.1%}")
    events = int(np.ceil(an.power_auc(0.65, power=0.8).n_events))
    logit, delong = simulate(partial(beats_chance, events))
    print(
        f"Power planned as 80% for AUC 0.65, {events} each: logit {logit:.1%}, delong {delong:.1%}"
    )
    for design in [(50, 50, 0.8), (15, 150, 0.8), (50, 50, 0.5), (300, 300, 0.8)]:
        apparent, corrected = simulate(partial(cutoff_errors, *design))
        print(f"Bias of Youden's index, {design}: {apparent:.3f}, corrected {corrected:.3f}")
    for corrected in (True, False):
        coverage = simulate(partial(best_cutoff_covers, corrected))
        print(f"Best threshold, sensitivity and Youden's index, {corrected=}: cover {coverage}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
