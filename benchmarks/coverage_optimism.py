"""How often the bootstrap's intervals cover the fitted model's true performance.

    python benchmarks/coverage_optimism.py [normal unlike] [--runs N] [--seed N]

The methods were chosen on designs such as those of `normal`, where the truth is exact. Those of
`unlike` are a check on other kinds of data, with the truth from a large fresh sample. Both
corrections share one interval, so each has only its bias, the median error, to itself. Width is the
median width over that of the narrowest fixed interval around the default estimate that would have
covered 95% of the runs. The exit status is 1 if an interval misses its goals.
"""

import sys
from dataclasses import dataclass
from functools import partial

import coverage_cv
import numpy as np
import pandas as pd
from coverage_cv import LEAST_COVERAGE, MEAN_COVERAGE, Cell, coverage, narrowest
from joblib import Parallel, delayed, parallel_config
from scipy.special import expit

import analysis as an

N_BOOT, FRESH_ROWS = 100, 50_000


@dataclass(frozen=True)
class Design:
    """A true model, as an expression in the columns of ``population``, and a way to fit it."""

    rows: int
    log_odds: str
    formula: str
    fit: object = an.logistic
    visits: int = 1
    weighted: bool = False


NORMAL = {
    f"{cell.rows} rows, {cell.chosen or 'all'} of {cell.predictors}, AUC {cell.auc}": cell
    for cell in [
        *(cell for cell in coverage_cv.GRID if cell.rows < 2000),
        Cell(100, 1, 0.6),
        Cell(400, 3, 0.6),
        Cell(100, 6, 0.5, chosen=2),
    ]
}
EIGHT = " + ".join(f"x{i}" for i in range(8))
UNLIKE = {
    "correlated": Design(250, "x0 - 0.6 * x1 + 0.4 * x2", EIGHT),
    "skewed": Design(200, "0.5 * dose + 0.5 * x1 - 2", "dose + x1 + x2"),
    "categories": Design(300, "smoker + 0.3 * site - 1.5", "smoker + factor(site)"),
    "curve missed": Design(300, "0.6 * x0**2 + 0.6 * x0 + 0.5 * x1 * x2 - 1.5", "x0 + x1 + x2"),
    "splines": Design(250, "0.5 * x0**2 + 0.6 * x1 - 1", "ns(x0, 4) + ns(x1, 3)"),
    "rare events": Design(800, "0.8 * x0 + 0.6 * smoker - 4.2", "x0 + x1 + x2 + smoker"),
    "small, strong": Design(60, "2 * x0 + x1", "x0 + x1 + x2"),
    "large": Design(2000, "0.7 * x0 + 0.5 * smoker - 1", "x0 + x1 + x2 + smoker + dose"),
    "no signal": Design(150, "0 * x0", "x0 + dose + smoker + factor(site)"),
    "visits": Design(300, "0.8 * x0 + frailty - 1", "x0 + x1 + x2 + x3", visits=5),
    "weights": Design(300, "0.8 * x0 + 0.7 * smoker - 1", "x0 + x1 + smoker", weighted=True),
    "stepwise": Design(200, "0.6 * x0 + 0.3 * x1 - 0.7", "x0 + x1 + x2 + x3 + x4", an.stepwise),
    "faint signal": Design(200, "0.15 * x0 - 0.5", "x0 + x1 + x2 + x3 + smoker + dose"),
    "faint, two terms": Design(300, "0.25 * smoker - 1", "smoker + x0"),
}


def population(design, rows, generator):
    """Draw correlated, skewed and categorical columns. A subject's visits have much in common."""
    subject = np.arange(rows) // design.visits
    lasting = generator.standard_normal((rows, 10))[subject]
    normal = 0.5 * lasting[:, [8]] + 0.7 * lasting[:, :8] + 0.5 * generator.normal(size=(rows, 8))
    frame = pd.DataFrame(normal).add_prefix("x")
    frame = frame.assign(
        dose=generator.lognormal(size=rows),
        smoker=(generator.random(rows) < 0.25).astype(int),
        site=generator.choice(5, rows, p=[0.35, 0.25, 0.2, 0.12, 0.08]),
        frailty=lasting[:, 9],
        subject=subject,
    )
    return frame.assign(y=generator.random(rows) < expit(frame.eval(design.log_odds)))


def normal_runs(cell, generator):
    while True:
        model = coverage_cv.fit(cell, "y ~ .", coverage_cv.draw(cell, generator)[0])
        yield model, list(coverage_cv.truth(model, cell).values())


def unlike_runs(design, generator):
    while True:
        frame, fit = population(design, design.rows, generator), design.fit
        if design.visits > 1:
            fit = partial(fit, cluster="subject")
        if design.weighted:
            # A survey that takes everybody with a high x0, and a quarter of the rest.
            frame = population(design, design.rows * 2, generator)
            frame["weight"] = np.where(frame["x0"] > 0.4, 1, 4)
            frame = frame[generator.random(len(frame)) * frame["weight"] < 1]
            fit = partial(fit, weights="weight")
        model = fit(f"y ~ {design.formula}", frame)
        yield model, measured_on(model, population(design, FRESH_ROWS, generator))


def measured_on(model, fresh):
    score, y = model.predict(fresh)["log_odds"], fresh["y"]
    slope = np.nan
    if np.ptp(score) > 0:
        line = an.logistic("y ~ score", pd.DataFrame({"y": y, "score": score}))
        slope = line.coefficients("wald")["estimate"].iloc[1]
    return [an.auc(y, score), slope, np.mean((y - expit(score)) ** 2)]


STUDIES = {"normal": (normal_runs, NORMAL, 400), "unlike": (unlike_runs, UNLIKE, 300)}


def measure(study, design, runs, seed):
    models, errors = study(design, np.random.default_rng(seed)), []
    with parallel_config(backend="sequential"):
        for run, (model, true) in zip(range(runs), models, strict=False):
            table = an.optimism(model, N_BOOT, run).table
            errors.append(table[["corrected", "plus_632", "ci_low", "ci_high"]].sub(true, axis=0))
    row = {}
    # A model with no finite slope gives no interval for it, and says so.
    for name, own in pd.concat(errors).dropna(subset="corrected").groupby("measure"):
        corrected, plus_632, low, high = own.to_numpy().T
        row[name, "covers"] = coverage(low, high)
        row[name, "width"] = np.median(high - low) / narrowest(corrected)
        row[name, "bias"], row[name, "bias_632"] = np.median(corrected), np.nanmedian(plus_632)
    return pd.Series(row)


def main():
    met = True
    for name, study, designs, runs, seed in coverage_cv.chosen_studies(STUDIES, __doc__):
        jobs = (
            delayed(measure)(study, design, runs, [seed, i])
            for i, design in enumerate(designs.values())
        )
        table = pd.DataFrame(Parallel(n_jobs=-1)(jobs), list(designs))
        print(f"\n{name}: {runs} runs a design\n{table.round(3).to_string()}")
        print(table.agg(["min", "mean", "max"]).round(3).to_string(), flush=True)
        covers = table.xs("covers", axis=1, level=1)
        met &= covers.min().min() >= LEAST_COVERAGE and covers.mean().min() >= MEAN_COVERAGE
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
