"""The predictors' joint distribution, learnt from their imputations and kept as parameters."""

from collections.abc import Sequence

import numpy as np

from analysis.core.arrays import Floats
from analysis.imputation.chained.imputer import Imputation, Imputer
from analysis.imputation.chained.layout import Variable
from analysis.imputation.new_rows.filler import GapFiller
from analysis.imputation.new_rows.margins import LevelMargin, Margin, NumberMargin
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.kernels.blas import one_thread

MOST_QUANTILES = 200


@one_thread()
def learn_filler(
    imputer: Imputer, imputations: Sequence[Imputation], headers: Sequence[str]
) -> GapFiller:
    """Sum up some completed columns. The outcome helped to complete them, and is not among them."""
    people, variables = imputer.people, [imputer.layout.variables[name] for name in headers]
    margins = [_margin_of(imputer, variable, imputations) for variable in variables]
    tables = [_scores_of(*pair) for pair in zip(margins, variables, strict=True)]
    size, shares = sum(map(len, tables)), people.mass / people.mass.sum()
    means, products = np.zeros(size), np.zeros((size, size))
    for imputation in imputations:
        codes = imputer.completed_codes(imputation)
        blocks = [own.take(codes[name], axis=1) for own, name in zip(tables, headers, strict=True)]
        scores = np.vstack([np.empty((0, len(people))), *blocks])
        means += scores @ shares / len(imputations)
        scores *= np.sqrt(shares / len(imputations))
        products += scores @ scores.T
    covariance = products - np.outer(means, means)
    # As in the chain, the relations are shrunk only where the columns rival the people.
    kept = 1 / (1 + (size / people.total) ** 2)
    owners = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    covariance[np.not_equal.outer(owners, owners)] *= kept
    return GapFiller(tuple(margins), means, covariance)


def _margin_of(imputer: Imputer, variable: Variable, imputations: Sequence[Imputation]) -> Margin:
    column, people, held = variable.column, imputer.people, variable.held.copy()
    if len(variable.gaps):
        weights = people.mass[variable.gaps] / len(imputations)
        for imputation in imputations:
            held += np.bincount(imputation.codes[variable.name], weights, len(held))
    if column.scale is not None:
        # Each quantile stands for several people, so the extremes are never written down.
        count = int(np.clip(variable.people // FEWEST_SUBJECTS, 1, MOST_QUANTILES))
        places = np.cumsum(held).searchsorted((np.arange(count) + 0.5) / count * held.sum())
        return NumberMargin(column.name, tuple(column.numbers[places].tolist()))
    observed = variable.observed
    holders = np.bincount(variable.codes[observed], people.counts[observed], len(held))
    # The covariances of a rare level would be the values of the few people who have it.
    is_indicated = holders >= FEWEST_SUBJECTS
    is_indicated[held.argmax()] = False
    return LevelMargin(
        column.name,
        tuple(map(value_label, column.values)),
        tuple((held / held.sum()).tolist()),
        tuple(np.flatnonzero(is_indicated).tolist()),
        tuple(column.numbers.tolist()) if column.values.dtype.kind in "biufmM" else (),
    )


def _scores_of(margin: Margin, variable: Variable) -> Floats:
    """Give the scores of each of a column's distinct values."""
    if isinstance(margin, NumberMargin):
        return margin.scores(variable.column.numbers)
    return margin.scores(np.arange(len(margin.levels)))
