"""Twenty imputations and their pooled fit, beside mice and the imputers of Python's libraries."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

import analysis as an
from benchmarks.contests import Contest, arrays, predictors, unpenalized
from benchmarks.r_peers import run_r

IMPUTATIONS, ITERATIONS = 20, 5


def with_gaps() -> pd.DataFrame:
    """Give 5,000 rows of ten predictors, six of which are 15% missing."""
    data, random = predictors(5_000, 10), np.random.default_rng(3)
    for name in data.columns[:6]:
        data[name] = data[name].mask(random.random(len(data)) < 0.15)
    return data


def mean_slopes(completions: list[pd.DataFrame]) -> np.ndarray:
    return np.mean([unpenalized().fit(*arrays(own)).coef_[0] for own in completions], axis=0)


def with_scikit_learn(data: pd.DataFrame) -> np.ndarray:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    settings = {"sample_posterior": True, "max_iter": ITERATIONS, "skip_complete": True}
    imputers = (IterativeImputer(**settings, random_state=seed) for seed in range(IMPUTATIONS))
    return mean_slopes([own.set_output(transform="pandas").fit_transform(data) for own in imputers])


def with_statsmodels(data: pd.DataFrame) -> np.ndarray:
    from statsmodels.imputation.mice import MICEData

    completions = []
    with warnings.catch_warnings(action="ignore"):
        chain = MICEData(data)
        for _ in range(IMPUTATIONS):
            chain.update_all(ITERATIONS)
            completions.append(chain.data.copy())
    return mean_slopes(completions)


def imputation(*, beside_mice: bool) -> Contest:
    data = with_gaps()

    def ours():
        return an.logistic("y ~ .", data, impute=IMPUTATIONS).coefficients()["estimate"].iloc[1:]

    work = "20 imputations and their pooled fit, 5,000 x 10"
    if beside_mice:
        return Contest(work, 30, ours, {"mice": partial(run_r, "imputation", data)}, 0.025)
    peers = {
        "scikit-learn": partial(with_scikit_learn, data),
        "statsmodels": partial(with_statsmodels, data),
    }
    return Contest(work, 2, ours, peers, 0.025)


IMPUTATION_CONTESTS = {
    "imputation": partial(imputation, beside_mice=True),
    "imputation-python": partial(imputation, beside_mice=False),
}
