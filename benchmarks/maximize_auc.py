"""Direct AUC maximization beside its peers.

    python benchmarks/maximize_auc.py [examples] [untuned] [forms] [million]

With no names it runs all four parts. Times are CPU seconds, after compilation. Every AUC is
scikit-learn's, on the returned coefficients. The exit status is 1 if a goal is missed.
"""

import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution
from scipy.special import expit
from scipy.stats import rankdata
from sklearn import datasets
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import analysis as an
from analysis import ranking


def timed(function, *arguments, **settings):
    started = time.process_time()
    result = function(*arguments, **settings)
    return result, time.process_time() - started


def auc_of(coefficients, x, y):
    return roc_auc_score(y, (x.to_numpy(float) * np.asarray(coefficients)).sum(axis=1))


def evolve(x, y, seed):
    """One run of SciPy's differential evolution on the rank-sum AUC of standardized columns."""
    spread = x.std().to_numpy()
    z = (x - x.mean()).to_numpy(float) / spread
    n = y.sum()

    def loss(w):
        return -(rankdata(z @ w)[y].sum() - n * (n + 1) / 2) / n / (len(y) - n)

    box = [(-1, 1)] * len(spread)
    found = differential_evolution(loss, box, seed=seed, tol=1e-6, maxiter=300, polish=False)
    return found.x / spread


def compare(x, y):
    y = np.asarray(y)
    data = x.assign(outcome=y)
    model, seconds = timed(an.maximize_auc, "outcome ~ .", data)
    sigmoid, sigmoid_seconds = timed(ranking.solve_sigmoid, x[y], x[~y])
    runs = [timed(evolve, x, y, seed) for seed in range(5)]
    return {
        "rows": len(x),
        "columns": x.shape[1],
        "logistic": auc_of(ranking.solve_logistic(x[y], x[~y]).coefficients, x, y),
        "buffered": auc_of(ranking.solve_buffered(x[y], x[~y]).coefficients, x, y),
        "sigmoid": auc_of(sigmoid.coefficients, x, y),
        "evolution": max(auc_of(w, x, y) for w, _ in runs),
        "direct": auc_of(model.score_coefficients, x, y),
        "sigmoid_s": sigmoid_seconds,
        "evolution_s": np.mean([run_seconds for _, run_seconds in runs]),
        "direct_s": seconds,
    }


def show(title, rows):
    table = pd.DataFrame.from_dict(rows, orient="index")
    seconds = {name: "{:.2f}".format for name in table if name.endswith("_s")}
    print(f"\n{title}\n{table.to_string(float_format='{:.6f}'.format, formatters=seconds)}")
    return bool(table["met"].all())


def examples():
    spam, admissions = an.load_example("spam"), an.load_example("admissions")
    ranks = pd.get_dummies(admissions.drop(columns="admit"), columns=["rank"], drop_first=True)
    rows = {
        "spam": compare(spam.drop(columns="yesno"), spam["yesno"] == "y"),
        "admissions": compare(ranks.astype(float), admissions["admit"] == 1),
    }
    for row, goal in zip(rows.values(), (0.90475, 0.69396), strict=True):
        row["met"] = row["direct"] >= goal and row["direct_s"] <= row["evolution_s"] / 5
    return show("Goals 0.90475 and 0.69396, in a fifth of one run of evolution (best of 5)", rows)


def untuned_sets():
    """Data that played no part in choosing the search's constants."""
    cancer = datasets.load_breast_cancer(as_frame=True)
    yield "breast cancer", cancer.data.iloc[:, 10:18], cancer.target == 0
    diabetes = datasets.load_diabetes(as_frame=True, scaled=False)
    yield "diabetes", diabetes.data, diabetes.target > 140
    wine = datasets.load_wine(as_frame=True)
    yield "wine", wine.data.iloc[:, 1:7], wine.target == 1
    iris = datasets.load_iris(as_frame=True)
    yield "iris", iris.data, iris.target == 1
    digits = datasets.load_digits(as_frame=True)
    yield "digits", digits.data.iloc[:, 26:30].join(digits.data.iloc[:, 42:46]), digits.target > 4
    caravan = an.load_example("caravan")
    chosen = ["PPERSAUT", "MKOOPKLA", "PBRAND", "APLEZIER", "MOPLLAAG", "MRELGE"]
    yield "caravan", caravan[chosen], caravan["Purchase"] == "Yes"
    smoking = an.load_example("smoking").dropna()
    yield "smoking", smoking[["eversmk", "lastage"]].astype(float), smoking["mscd"] == 1

    random = np.random.default_rng(2024)
    x = random.normal(size=(1_000, 5))
    y = random.random(1_000) < expit(x @ [2, -1, 1, 0.5, 0])
    x[:50] *= -8
    yield "outliers", pd.DataFrame(x).add_prefix("x"), y
    x = random.poisson(0.4, (1_500, 7)) * random.lognormal(size=(1_500, 7))
    y = random.random(1_500) < expit(np.sqrt(x) @ random.normal(size=7) - 1)
    yield "sparse", pd.DataFrame(x).add_prefix("x"), y
    x = (random.random((800, 8)) < 0.3) * 1.0
    y = random.random(800) < expit(x @ random.normal(size=8) + 2 * x[:, 0] * x[:, 1] - 1)
    yield "binary", pd.DataFrame(x).add_prefix("x"), y


def untuned():
    rows = {name: compare(x, y) for name, x, y in untuned_sets()}
    for row in rows.values():
        row["met"] = row["direct"] >= row["evolution"] - 1e-4
    return show("Goal: within 0.0001 of the best of 5 runs of evolution", rows)


def forms():
    spam = an.load_example("spam")
    events, others = (
        spam[spam["yesno"] == value].drop(columns="yesno").sample(size, random_state=0)
        for value, size in (("y", 552), ("n", 1_986))
    )
    solvers = {
        "two matrices": lambda: ranking.solve_two_matrices(events, others, bounds=(-1, 1)),
        "differences": lambda: ranking.solve_differences(
            ranking.difference_matrix(events, others), bounds=(-1, 1)
        ),
    }
    x, y = pd.concat([events, others]), np.repeat([True, False], [552, 1_986])
    rows = {}
    for name, solver in solvers.items():
        solution, seconds = timed(solver)
        rows[name] = {"auc": auc_of(solution.coefficients, x, y), "solve_s": seconds}
    for row, published in zip(rows.values(), (0.57, 355), strict=True):
        row["psg_s"] = published
        row["met"] = row["auc"] >= max(other["auc"] for other in rows.values()) - 1e-4
    title = "552 x 1,986 pairs of spam. PSG's times are published, on other data and hardware"
    return show(f"{title}\nGoal: optima within 0.0001 of each other", rows)


def million():
    """Run in a process of its own, so that the peak memory is this part's alone."""
    return subprocess.run([sys.executable, __file__, "million_here"], check=False).returncode == 0


def million_here():
    random = np.random.default_rng(0)
    data = pd.DataFrame({f"x{j}": random.standard_t(3, 1_000_000) for j in range(10)})
    signal = sum(np.tanh(data[name]) * random.normal() for name in data)
    data["y"] = random.random(len(data)) < expit(signal - 1.2)
    model, seconds = timed(an.maximize_auc, "y ~ .", data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = round(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
    x, y = data.drop(columns="y"), data["y"]
    row = {
        "pairs": f"{y.sum() * (~y).sum():.2g}",
        "logistic": auc_of(an.logistic("y ~ .", data).coefficients()["estimate"].iloc[1:], x, y),
        "direct": auc_of(model.score_coefficients, x, y),
        "direct_s": seconds,
        "peak_mb": megabytes,
        "met": seconds < 60 and megabytes < 1_000,
    }
    return show("Goal: a minute and 1 GB, for the whole process", {"1,000,000 x 10": row})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (examples, untuned, forms, million, million_here)}
    for formula in ("admit ~ gre + gpa", "admit ~ ."):
        an.maximize_auc(formula, an.load_example("admissions"), bounds=(0, None))
    # Idle BLAS threads spin, which would be charged to the peers as CPU time.
    with threadpool_limits(1):
        met = [parts[name]() for name in sys.argv[1:] or list(parts)[:-1]]
    sys.exit(not all(met))
