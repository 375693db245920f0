"""The work that is timed: for each row, one input, our public call, and the peers' calls."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

import analysis as an
from analysis.resampling.folds import Folds
from benchmarks.r_peers import run_r

WORKBOOK = Path(sys.executable).with_name("workbook")


@dataclass(frozen=True)
class Contest:
    """Calls that give the same numbers, to within ``tolerance``. A peer may time itself."""

    work: str
    goal: float
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    tolerance: Any


def markers(n_rows: int) -> pd.DataFrame:
    """Give an outcome with 30% events, and two correlated scores without ties."""
    random = np.random.default_rng(1)
    y = random.random(n_rows) < 0.3
    first = y + random.normal(size=n_rows)
    second = 0.7 * first + 0.29 * y + 0.7 * random.normal(size=n_rows)
    return pd.DataFrame({"y": y, "first": first, "second": second})


def predictors(n_rows: int, n_columns: int) -> pd.DataFrame:
    """Give correlated normal predictors, and an outcome that follows a logistic model of them."""
    random = np.random.default_rng(2)
    x = random.normal(size=(n_rows, n_columns)) + 0.5 * random.normal(size=(n_rows, 1))
    risk = expit(x @ random.normal(size=n_columns) / np.sqrt(n_columns) - 1)
    return pd.DataFrame(x).add_prefix("x").assign(y=(random.random(n_rows) < risk).astype(int))


def arrays(data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Give the matrix and the outcome, ready for a peer that takes no formula."""
    return np.ascontiguousarray(data.drop(columns="y"), float), data["y"].to_numpy()


def unpenalized(**settings: Any) -> LogisticRegression:
    """Give scikit-learn's Newton solver without its default penalty."""
    return LogisticRegression(C=np.inf, solver="newton-cholesky", **settings)


def auc(n_rows: int, goal: float) -> Contest:
    data = markers(n_rows)
    y, score = data["y"].to_numpy(copy=True), data["first"].to_numpy(copy=True)

    def with_scors():
        import scors

        return scors.roc_auc(y, score)

    def with_rapidstats():
        from rapidstats.metrics import roc_auc

        return roc_auc(y, score)

    peers = {
        "scors": with_scors,
        "rapidstats": with_rapidstats,
        "scikit-learn": partial(roc_auc_score, y, score),
    }
    return Contest(f"AUC, {n_rows:,} scores", goal, lambda: an.auc(y, score), peers, 1e-9)


def delong() -> Contest:
    data = markers(1_000_000)
    y, first, second = (data[name].to_numpy() for name in data)

    def ours():
        return an.compare_auc(an.roc(y, first), an.roc(y, second)).statistic

    def with_mlstatkit():
        from MLstatkit import Delong_test

        return -Delong_test(y.astype(int), first, second, return_ci=False, return_auc=False)[0]

    peers = {"pROC": partial(run_r, "delong", data), "MLstatkit": with_mlstatkit}
    return Contest("Paired DeLong test, 1,000,000 rows", 25, ours, peers, 1e-6)


def bootstrap() -> Contest:
    data = markers(10_000)
    y, score = data["y"].to_numpy(), data["first"].to_numpy()

    def ours():
        interval = an.roc(y, score).auc_ci("bootstrap", n_boot=2_000)
        return interval.ci_low, interval.ci_high

    def with_rapidstats():
        from rapidstats import Bootstrap

        return Bootstrap(2_000, seed=0).roc_auc(y, score)[::2]

    peers = {"rapidstats": with_rapidstats, "pROC": partial(run_r, "bootstrap", data)}
    # The draws differ. Two such limits differ with a standard error of 0.0004.
    return Contest("2,000 bootstrap AUCs, 10,000 rows", 75, ours, peers, 0.0015)


def fit() -> Contest:
    data = predictors(1_000_000, 20)
    x, y = arrays(data)
    with_intercept = np.column_stack([np.ones(len(x)), x])

    def with_sklearn():
        model = unpenalized().fit(x, y)
        return [*model.intercept_, *model.coef_[0]]

    def with_statsmodels():
        from statsmodels.discrete.discrete_model import Logit

        return Logit(y, with_intercept, check_rank=False).fit(disp=False).params

    def ours():
        return an.logistic("y ~ .", data).coefficients()["estimate"]

    peers = {"scikit-learn": with_sklearn, "statsmodels": with_statsmodels}
    # scikit-learn stops early by default, which is to its advantage.
    return Contest("Fit with standard errors, 1,000,000 x 20", 5, ours, peers, 1e-3)


def cross_validation() -> Contest:
    data = predictors(10_000, 10)
    x, y = arrays(data)
    plan = Folds.plan(y == 1, np.ones(len(y)), folds=10, repeats=10)
    folds = [(np.flatnonzero(training), np.flatnonzero(held_out)) for training, held_out in plan]

    def ours():
        return an.cross_validate(an.logistic("y ~ .", data), folds=10, repeats=10).folds["auc"]

    score = partial(cross_val_score, unpenalized(), x, y, cv=folds, scoring="roc_auc")
    peers = {"scikit-learn": score, "scikit-learn, a job a core": partial(score, n_jobs=-1)}
    return Contest("10 x 10 cross-validation, 10,000 x 10", 10, ours, peers, 1e-4)


def forward() -> Contest:
    data = caravan_with_y()
    x, y = arrays(data)

    def area(columns):
        return roc_auc_score(
            y, unpenalized().fit(x[:, columns], y).decision_function(x[:, columns])
        )

    def with_sklearn():
        chosen, path = [], []
        for _ in range(15):
            areas = {j: area([*chosen, j]) for j in range(x.shape[1]) if j not in chosen}
            chosen.append(max(areas, key=areas.get))
            path.append(areas[chosen[-1]])
        return path

    def ours():
        return an.forward_select("y ~ .", data, n_terms=15).steps["training_auc"]

    peers = {"scikit-learn loop": with_sklearn}
    return Contest("Forward selection by AUC, caravan, 15 steps", 40, ours, peers, 1e-4)


def caravan_with_y() -> pd.DataFrame:
    """Give the caravan data with its outcome as 0 and 1 in ``y``."""
    data = an.load_example("caravan")
    return data.assign(y=(data["Purchase"] == "Yes").astype(int)).drop(columns="Purchase")


def lasso(name: str, make_data: Callable[[], pd.DataFrame]) -> Contest:
    data = make_data()
    x, y = arrays(data)
    fold = np.argmax([held_out for _, held_out in Folds.plan(y == 1, np.ones(len(y)))], axis=0)

    def ours():
        return an.penalized("y ~ .", data).path["cross_validated_deviance"].min()

    def with_adelie():
        import adelie

        standardized = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0))
        outcome = adelie.glm.binomial(y.astype(float))
        tuned = adelie.cv_grpnet(
            standardized, outcome, n_folds=10, min_ratio=0.01, seed=0, progress_bar=False
        )
        return 2 * tuned.avg_losses.min()

    peers = {"cv.glmnet": partial(run_r, "lasso", data.assign(fold=fold)), "adelie": with_adelie}
    # adelie draws folds of its own, which moves the lowest deviance by a few thousandths.
    return Contest(f"Lasso tuned by ten folds, {name}", 2, ours, peers, 0.005)


def optimism() -> Contest:
    data = predictors(10_000, 10)

    def ours():
        result = an.optimism(an.logistic("y ~ .", data), n_boot=500)
        return result.auc.estimate, result.slope.estimate, result.brier.estimate

    peers = {"rms::validate": partial(run_r, "optimism", data)}
    # The draws differ: these are about four standard errors of the AUC, slope and Brier score.
    return Contest(
        "500 optimism bootstraps, 10,000 x 10", 120, ours, peers, [0.0013, 0.007, 0.0005]
    )


def average_effect() -> Contest:
    data = predictors(100_000, 10)
    model, column = an.logistic("y ~ .", data), next(name for name in data if name != "y")

    def ours():
        found = model.average_effect(column, 0, 1)
        return found.estimate, found.std_error

    peers = {"marginaleffects": partial(run_r, "average_effect", data)}
    return Contest("An average effect, 100,000 x 10", 20, ours, peers, 1e-6)


def reading() -> Contest:
    folder = tempfile.TemporaryDirectory()
    data = pa.Table.from_pandas(predictors(1_000_000, 20).round(4))
    pyarrow.csv.write_csv(data, Path(folder.name, "data.csv"))

    def read(reader, **options):
        return reader(Path(folder.name, "data.csv"), **options).iloc[::1_000].to_numpy()

    peers = {
        "pandas": partial(read, pd.read_csv),
        "pandas, pyarrow engine": partial(read, pd.read_csv, engine="pyarrow"),
    }
    return Contest("Reading a CSV file, 1,000,000 x 21", 1, partial(read, an.read_data), peers, 0)


def report() -> Contest:
    def ours():
        with tempfile.TemporaryDirectory() as folder:
            command = [WORKBOOK, "build", "smoking", "--out", folder]
            subprocess.run(command, check=True, capture_output=True)
            record = json.loads(next(Path(folder).glob("*.json")).read_bytes())["values"]
        return [
            figure
            for model in "ABC"
            for figure in (
                record["apparent_auc"]["DeLong"][model]["estimate"],
                record["apparent_auc"]["Bootstrap"][model]["ci_low"],
                record["apparent_auc"]["Bootstrap"][model]["ci_high"],
                record["cross_validated_auc"][model]["estimate"],
                record["corrected_auc"][model]["estimate"],
            )
        ]

    peers = {"R Markdown": partial(run_r, "report", an.load_example("smoking"))}
    tolerance = [1e-9, 0.0025, 0.0025, 0.001, 0.003] * 3
    return Contest("Smoking report, from command to HTML", 15, ours, peers, tolerance)


CONTESTS: dict[str, Callable[[], Contest]] = {
    "auc-small": partial(auc, 1_000, goal=3),
    "auc-large": partial(auc, 10_000_000, goal=10),
    "delong": delong,
    "bootstrap": bootstrap,
    "fit": fit,
    "cross-validation": cross_validation,
    "forward": forward,
    "lasso": partial(lasso, "caravan", caravan_with_y),
    "lasso-large": partial(lasso, "100,000 x 20", partial(predictors, 100_000, 20)),
    "optimism": optimism,
    "average-effect": average_effect,
    "report": report,
    "reading": reading,
}
