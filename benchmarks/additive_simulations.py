"""The additive model where the truth is known: its intervals, pure noise, and a million rows.

    python -m benchmarks.additive_simulations [coverage noise million] [--runs N] [--seed N]

The exit status is 1 if a goal is missed.
"""

import argparse
import resource
import sys
import time

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import analysis as an

LEAST_COVERAGE = 0.90
# On noise: the most that the mean AUC may be from 0.5, and a risk from the base rate on average.
NOISE_AUC, NOISE_RISK = 0.03, 0.05
MOST_SECONDS, MOST_GIGABYTES = 30, 2
NEW_PEOPLE = 500

TRUTHS = {
    "lines": lambda p: 0.04 * (p.age - 55) + 0.5 * p.mass + 0.7 * p.smokes - 1.2,
    "curves": lambda p: ((p.age - 50) / 25) ** 2 + 0.6 * np.log(p.marker) + p.stage / 3 - 2,
    "steps": lambda p: 1.0 * (p.age > 65) + 0.8 * (p.marker > 2) + 0.6 * p.smokes - 1.5,
    "interaction": lambda p: (0.2 + 0.9 * p.smokes) * p.mass + 0.03 * (p.age - 55) - 1,
}


def people(rng, n, cluster_size=1):
    """Correlated, skewed and categorical predictors. Age and smoking belong to the cluster."""
    cluster = np.arange(n) // cluster_size
    z = rng.normal(size=(n, 9))
    z[:, [0, 3]] = rng.normal(size=(n, 2))[cluster]
    z[:, 1] = 0.5 * z[:, 0] + np.sqrt(0.75) * z[:, 1]
    columns = {
        "age": 20 + 70 * ndtr(z[:, 0]),
        "mass": z[:, 1],
        "marker": np.exp(z[:, 2]),
        "smokes": (z[:, 3] > 0.5).astype(int),
        "stage": np.digitize(z[:, 4], [-0.5, 0.3, 1.2]),
        "region": rng.choice(list("ABCDEF"), n),
        "gappy": np.where(z[:, 5] > 1, np.nan, z[:, 6]),
        "idle": z[:, 7],
    }
    return pd.DataFrame(columns), cluster


def covered(rng, truth, n, design):
    """Give the share of new people whose true risk is in their interval, and its mean width."""
    rows, cluster = people(rng, n, 10 if design == "clusters" else 1)
    # Sharing one uniform draw ties a cluster's outcomes together, and changes nobody's risk.
    draws = np.where(rng.random(n) < 0.6, rng.random(n)[cluster], rng.random(n))
    rows["y"] = draws < expit(truth(rows))
    options = {"cluster": cluster} if design == "clusters" else {}
    if design == "weights":
        chances = np.where(rows["y"], 0.9, 0.3) * np.where(rows["age"] > 60, 1, 0.4)
        sampled = rng.random(n) < chances
        rows, options = rows[sampled], {"weights": 1 / chances[sampled]}
    new = people(rng, NEW_PEOPLE)[0]
    found, risks = an.additive("y ~ .", rows, **options).predict(new), expit(truth(new))
    inside = found["ci_low"].le(risks) & found["ci_high"].ge(risks)
    return inside.mean(), (found["ci_high"] - found["ci_low"]).mean()


def coverage(rng, runs):
    cells = [
        (200, "plain"),
        (1000, "plain"),
        (5000, "plain"),
        (3000, "weights"),
        (1000, "clusters"),
    ]
    figures = {
        (name, n, design): np.mean([covered(rng, truth, n, design) for _ in range(runs)], axis=0)
        for name, truth in TRUTHS.items()
        for n, design in cells
    }
    table = pd.DataFrame(figures, index=["coverage", "width"]).T
    print(table.round(3).to_string(), f"\nMean coverage {table['coverage'].mean():.3f}\n")
    return table["coverage"].mean() >= LEAST_COVERAGE


def on_noise(rng, n, n_columns):
    rows, new = (pd.DataFrame(rng.normal(size=(n, n_columns))).add_prefix("x") for _ in range(2))
    model = an.additive("y ~ .", rows.assign(y=rng.random(n) < 0.3))
    return {
        "cross_validated_auc": an.cross_validate(model, folds=5, repeats=1).auc.estimate,
        "risk_from_base_rate": (model.predict(new)["estimate"] - model.events / n).abs().mean(),
        "interactions": len(model.interactions),
    }


def noise(rng, runs):
    figures = {
        shape: pd.DataFrame([on_noise(rng, *shape) for _ in range(runs)]).mean()
        for shape in [(200, 10), (2000, 20), (200, 500)]
    }
    table = pd.DataFrame(figures).T
    print(table.round(3).to_string(), "\n")
    is_chance = (table["cross_validated_auc"] - 0.5).abs().max() <= NOISE_AUC
    return is_chance and table["risk_from_base_rate"].max() <= NOISE_RISK


def million(rng, runs):
    """Fit twenty numbers with curves and four interactions. Run it alone to see its memory."""
    x = rng.normal(size=(20, 1_000_000))
    truth = np.sin(2 * x[0]) + x[1] ** 2 / 2 + x[2:8].sum(axis=0) / 4 - 1.5
    truth += 0.3 * (x[6:10] * x[10:14]).sum(axis=0)
    rows = pd.DataFrame(x.T, copy=False).add_prefix("x")
    rows["y"] = rng.random(len(rows)) < expit(truth)
    an.additive("y ~ .", rows.head(5000))
    started = time.process_time()
    model = an.additive("y ~ .", rows)
    seconds = time.process_time() - started
    # Linux counts this in kilobytes.
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{seconds:.1f} s of CPU, {gigabytes:.2f} GB at the peak, {model.interactions}\n")
    return seconds <= MOST_SECONDS and gigabytes <= MOST_GIGABYTES


def main():
    studies = {"million": million, "coverage": coverage, "noise": noise}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    met = [
        studies[name](np.random.default_rng(options.seed), options.runs) for name in options.studies
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
