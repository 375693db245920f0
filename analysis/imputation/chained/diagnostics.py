"""Whether the chains settled, and how the imputed values compare with the observed ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.imputation.chained.imputer import Imputation, Imputer


def traces(imputer: Imputer, imputations: Sequence[Imputation]) -> pd.DataFrame:
    """Give the mean of each column's imputed values, by imputation and iteration from 1.

    For a category it is the share at its commonest level.
    """
    index = pd.MultiIndex.from_product(
        [
            [imputation.number + 1 for imputation in imputations],
            range(1, imputer.iterations + 1),
            list(imputer.methods),
        ],
        names=["imputation", "iteration", "column"],
    )
    means = np.ravel([imputation.trace for imputation in imputations])
    return pd.DataFrame({"mean": means}, index).reset_index()


def convergence(imputer: Imputer, imputations: Sequence[Imputation]) -> pd.Series:
    """Give Gelman and Rubin's R-hat of each column's mean, over the later half of the chains.

    It is near 1 where the chains have mixed, and NaN where there are too few or nothing varies.
    """
    length = imputer.iterations - imputer.iterations // 2
    means = np.array([imputation.trace[-length:] for imputation in imputations])
    r_hat = np.full(len(imputer.methods), np.nan)
    if min(len(imputations), length) > 1:
        within = means.var(axis=1, ddof=1).mean(axis=0)
        between = means.mean(axis=1).var(axis=0, ddof=1)
        varies = (means != means[:, :1]).any(axis=(0, 1))
        r_hat[varies] = np.sqrt((length - 1) / length + between[varies] / within[varies])
    return pd.Series(r_hat, pd.Index(list(imputer.methods), name="column"), name="r_hat")


def observed_and_imputed(
    imputer: Imputer, imputations: Sequence[Imputation], column: str
) -> pd.DataFrame:
    """Count the people at each of a column's values: ``observed``, and ``imputed`` on average."""
    variable, counts = imputer.layout.variables[column], imputer.people.counts
    size, observed = len(variable.column.values), variable.observed
    imputed = np.zeros(size)
    for imputation in imputations:
        imputed += np.bincount(imputation.codes[column], counts[variable.gaps], size)
    people = {
        "observed": np.bincount(variable.codes[observed], counts[observed], size),
        "imputed": imputed / len(imputations),
    }
    return pd.DataFrame(people, pd.Index(variable.column.values))
