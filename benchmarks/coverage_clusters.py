"""How often the 95% intervals of a logistic regression cover the truth, with few clusters.

    python benchmarks/coverage_clusters.py [--runs N] [--seed N]

Half of the clusters are treated, a dose varies within and between them, and a ward has four levels
and no effect. Outcomes are correlated within a cluster by a Gaussian copula, which leaves the
logistic model exactly true for the population. Unequal clusters run from 12 people to 120.

The exit status is 1 if an interval covers under 93%. "plain" is the treatment's interval from the
uncorrected sandwich and the normal distribution, and "ward test" is how often its F test errs.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

import analysis as an
from analysis.regression.covariance import covariance_of

LEAST_COVERAGE = 0.93
TRUTH = np.array([-0.7, 0.5, 0.4])
CORRELATION = 0.1
CLUSTERS = (6, 15, 40)


def simulate(sizes: np.ndarray, generator: np.random.Generator) -> pd.DataFrame:
    """Draw one study."""
    site = np.repeat(np.arange(len(sizes)), sizes)

    def correlated(share: float) -> np.ndarray:
        between, within = generator.normal(size=len(sizes)), generator.normal(size=len(site))
        return np.sqrt(share) * between[site] + np.sqrt(1 - share) * within

    treated, dose = (generator.permutation(len(sizes)) % 2)[site], correlated(0.25)
    risk = expit(TRUTH[0] + TRUTH[1] * treated + TRUTH[2] * dose)
    events = ndtr(correlated(CORRELATION)) < risk
    ward = generator.integers(4, size=len(site))
    return pd.DataFrame({"y": events, "treated": treated, "dose": dose, "ward": ward, "site": site})


def judge(study: pd.DataFrame) -> dict[str, bool]:
    """Tell which intervals cover the truth, and whether the test of the ward errs."""
    model = an.logistic("y ~ treated + dose + factor(ward)", study, cluster="site")
    table = model.coefficients()[:3]
    covered = (table["ci_low"] < TRUTH) & (table["ci_high"] > TRUTH)
    design, fit = model.training.dataset, model.training.predictor
    plain = covariance_of(design, design.patterns, fit.free, fit.maximum, fit.firth, fitted=False)
    wards = np.eye(6)[3:]
    test = model.inference.wald_test(wards @ fit.coefficients, wards, "ward")
    return dict(zip(["intercept", "treated", "dose"], covered, strict=True)) | {
        "plain": abs(fit.coefficients[1] - TRUTH[1]) < ndtri(0.975) * np.sqrt(plain[1, 1]),
        "ward test": test.p_value < 0.05,
    }


def main() -> int:
    """Print the rates for each design."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    generator, rates = np.random.default_rng(options.seed), {}
    for clusters in CLUSTERS:
        unequal = np.geomspace(12, 120, clusters).round().astype(int)
        for name, sizes in (("equal", np.full(clusters, 50)), ("unequal", unequal)):
            runs = [judge(simulate(sizes, generator)) for _ in range(options.runs)]
            rates[f"{clusters} {name}"] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(rates).T
    print(table.to_string(float_format="{:.1%}".format))
    return int(table[["intercept", "treated", "dose"]].min(axis=None) < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main())
