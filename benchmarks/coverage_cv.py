"""How often cross-validation's intervals cover the fitted model's true performance.

    python benchmarks/coverage_cv.py [grid ledell other paired learners] [--runs N] [--seed N]

Predictors are independent and normal, shifted in the events, so any linear score's true AUC, slope
and Brier score are known exactly; that of boosted trees or a tuned pipeline is measured on new
rows. Width is the mean width over that of the narrowest fixed interval around the estimate that
would have covered 95% of the runs. The exit status is 1 if a default interval misses its goals.
"""

import argparse
import sys
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from scipy import special

import analysis as an

LEAST_COVERAGE, MEAN_COVERAGE, MEAN_WIDTH = 0.90, 0.94, 1.35
NEW_ROWS = 10_000


@dataclass(frozen=True)
class Cell:
    rows: int
    predictors: int
    auc: float
    rate: float = 0.3
    folds: int = 10
    repeats: int = 5
    visits: int = 1
    chosen: int = 0

    @property
    def shift(self):
        return np.full(self.predictors, np.sqrt(2 / self.predictors) * special.ndtri(self.auc))


GRID = [Cell(n, p, auc) for n in (100, 400, 2000) for p in (3, 10) for auc in (0.5, 0.7, 0.85)]
OTHER = [
    replace(cell, auc=auc)
    for cell in (
        Cell(400, 1, 0),
        Cell(200, 3, 0, rate=0.05),
        Cell(400, 10, 0, folds=2, repeats=1),
        Cell(400, 10, 0, folds=5, repeats=1),
        Cell(400, 10, 0, folds=40, repeats=1),
        Cell(400, 5, 0, visits=5),
        Cell(200, 20, 0, repeats=2, chosen=3),
    )
    for auc in (0.5, 0.6, 0.75, 0.9)
]
PAIRED = [Cell(n, p, auc) for n in (100, 1000) for p in (2, 6) for auc in (0.5, 0.75)] + [
    Cell(400, 2, 0.6),
    Cell(400, 6, 0.75, folds=2, repeats=1),
    Cell(200, 6, 0.5, folds=5, repeats=2, chosen=2),
    Cell(200, 6, 0.75, folds=5, repeats=2, chosen=2),
]
LEARNERS = [
    Cell(rows, 10, auc, rate)
    for rows, rate in ((100, 0.3), (500, 0.3), (400, 0.05))
    for auc in (0.5, 0.7, 0.9)
]


def draw(cell, generator):
    """Give a frame with at least three events. A subject's visits share most of their noise."""
    subjects = cell.rows // cell.visits
    events = np.zeros(subjects, dtype=bool)
    while events.sum() < 3:
        events = generator.random(subjects) < cell.rate
    subject = np.repeat(np.arange(subjects), cell.visits)
    lasting = generator.standard_normal((subjects, cell.predictors))[subject]
    noise = 0.8 * lasting + 0.6 * generator.standard_normal(lasting.shape)
    frame = pd.DataFrame(noise + np.outer(events[subject], cell.shift)).add_prefix("x")
    return frame.assign(y=events[subject]), subject if cell.visits > 1 else None


def truth(model, cell):
    """Give the model's AUC, calibration slope and Brier score in the population."""
    estimates = model.coefficients("wald")["estimate"]
    intercept, slopes = estimates.iloc[0], estimates.iloc[1:]
    spread, gap = np.linalg.norm(slopes), slopes.filter(regex="^x").sum() * cell.shift[0]
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    errors = cell.rate * special.expit(-intercept - gap - spread * nodes) ** 2
    errors += (1 - cell.rate) * special.expit(intercept + spread * nodes) ** 2
    brier = np.average(errors, weights=weights)
    return {
        "auc": special.ndtr(gap / spread / np.sqrt(2)),
        "slope": gap / spread**2,
        "brier": brier,
    }


def fit(cell, formula, frame):
    if cell.chosen:
        return an.forward_select(formula, frame, n_terms=cell.chosen)
    return an.logistic(formula, frame)


def cross_validated(cell, generator, seed, method="adjusted"):
    frame, groups = draw(cell, generator)
    model = fit(cell, "y ~ .", frame)
    settings, true = (cell.folds, cell.repeats, groups, seed), truth(model, cell)["auc"]
    return {method: (an.cross_validate(model, *settings, method=method).auc, true)}


def ledell(cell, generator, seed):
    return cross_validated(cell, generator, seed, "ledell")


def paired(cell, generator, seed):
    """Compare half the predictors with all of them, with the other half, and with added noise."""
    frame, half = draw(cell, generator)[0], cell.predictors // 2
    names, noise = list(frame.columns[:-1]), [f"noise{i}" for i in range(half)]
    frame[noise] = generator.standard_normal((cell.rows, half))
    base = an.logistic(f"y ~ {' + '.join(names[:half])}", frame)
    others = {"nested": names, "rival": names[half:], "padded": names[:half] + noise}
    models = [fit(cell, f"y ~ {' + '.join(own)}", frame) for own in others.values()]
    tests = an.compare_cross_validated(
        base, *models, folds=cell.folds, repeats=cell.repeats, seed=seed
    ).tests
    gaps = [truth(base, cell)["auc"] - truth(model, cell)["auc"] for model in models]
    return {kind: (tests.iloc[i], gaps[i]) for i, kind in enumerate(others)}


def learners(cell, generator, seed):
    """Cross-validate boosted trees and a tuned pipeline. A few first runs check the learners."""
    from quick_learners import Boosted, Tuned, agreement

    frame, new = draw(cell, generator)[0], draw(replace(cell, rows=NEW_ROWS), generator)[0]
    found = {}
    for name, recipe in {"boosted": Boosted(), "tuned": Tuned()}.items():
        if seed == 0 and cell.rows == 500:
            print(f"{name}: correlation {agreement(recipe, frame):.4f} with scikit-learn's scores")
        model = an.from_recipe(recipe, "y ~ .", frame)
        true = an.auc(new["y"], model.predictor.log_odds(new.drop(columns="y")))
        found[name] = an.cross_validate(model, cell.folds, cell.repeats, seed=seed).auc, true
    return found


STUDIES = {
    "grid": (cross_validated, GRID, 500),
    "ledell": (ledell, GRID, 200),
    "other": (cross_validated, OTHER, 200),
    "paired": (paired, PAIRED, 400),
    "learners": (learners, LEARNERS, 200),
}


def coverage(low, high):
    """Give the share of intervals that hold the truth, from their limits less the truth."""
    return np.mean((low <= 1e-12) & (high >= -1e-12))


def narrowest(errors):
    """Give the least width that holds 95% of the errors."""
    errors = np.sort(errors[~np.isnan(errors)])
    needed = int(np.ceil(0.95 * len(errors)))
    return (errors[needed - 1 :] - errors[: len(errors) - needed + 1]).min()


def measure(study, cell, runs, seed):
    generator, found = np.random.default_rng(seed), {}
    with parallel_config(backend="sequential"):
        for run in range(runs):
            for name, (given, true) in study(cell, generator, run).items():
                figures = given.estimate, given.ci_low, given.ci_high
                found.setdefault(name, []).append(np.subtract(figures, true))
    row = asdict(cell)
    for name, errors in found.items():
        error, low, high = np.transpose(errors)
        row[f"{name}_covers"] = coverage(low, high)
        row[f"{name}_width"] = np.nanmean(high - low) / narrowest(error)
    return row


def chosen_studies(studies, doc):
    """Give the name, function, cells, runs and seed of each study on the command line."""
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("studies", nargs="*", help=", ".join(studies))
    parser.add_argument("--runs", type=int, help="runs a cell")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    for name in options.studies or studies:
        study, cells, runs = studies[name]
        yield name, study, cells, options.runs or runs, options.seed


def main():
    met = True
    for name, study, cells, runs, seed in chosen_studies(STUDIES, __doc__):
        jobs = (delayed(measure)(study, c, runs, [seed, i]) for i, c in enumerate(cells))
        table = pd.DataFrame(Parallel(n_jobs=-1)(jobs))
        figures = table.filter(regex="_covers|_width")
        print(f"\n{name}: {runs} runs a cell\n{table.round(3).to_string(index=False)}")
        print(figures.agg(["min", "mean", "max"]).round(3).to_string(), flush=True)
        if name != "ledell":
            covers = figures.filter(like="_covers")
            met &= covers.min().min() >= LEAST_COVERAGE and covers.mean().min() >= MEAN_COVERAGE
        if name == "grid":
            met &= figures["adjusted_width"].mean() <= MEAN_WIDTH
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
