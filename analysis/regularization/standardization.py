"""The columns that the penalty sees, learnt from the rows that a resample counts.

A number is scaled to a standard deviation of 1, as in glmnet. The columns of a category or a curve
are also made uncorrelated. The length of a term's coefficients is then the standard deviation of
its part in the log-odds, whatever its reference level or its basis (Simon and Tibshirani 2012).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.core.arrays import Floats, Ints
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.models.plain_terms import OFF_THE_DATA
from analysis.regression.fit import LinearFit
from analysis.selection.search import margins

# A combination of standardized columns with less variance than this is constant.
NO_VARIANCE = 1e-11


@dataclass(frozen=True, eq=False)
class Standardized:
    """The counted rows in standardized columns. The intercept is the first column and group.

    Attributes
    ----------
    rows, weights
        The weights add up to 1.
    transform
        Takes the design's matrix to these columns.
    ranks
        Each term's number of columns here, which is 0 for one that is constant.
    unidentified
        By term, combinations of the design's columns that are zero on all its rows.
    """

    rows: Patterns
    weights: Floats
    transform: csr_array
    ranks: Ints
    unidentified: dict[int, Floats]

    @property
    def edges(self) -> Ints:
        """Where the columns of the intercept and of each term begin, and where the last end."""
        return np.cumsum(np.concatenate([[0, 1], self.ranks]))

    def on_design(self, coefficients: Floats) -> Floats:
        """Turn coefficients, or rows of them, into those of the design's columns."""
        return np.ascontiguousarray((self.transform.T @ coefficients.T).T)

    def linear_fit(self, design: Design, standardized: Floats) -> LinearFit:
        """Give the terms that are not zero, in the design's columns, as any other fit has them."""
        encoding, coefficients = design.encoding, self.on_design(standardized)
        vanishing = [
            combination
            for term, combinations in self.unidentified.items()
            if coefficients[encoding.term_columns[term]].any()
            for combination in combinations
        ]
        matrix = np.reshape(vanishing, (len(vanishing), len(coefficients)))
        in_use = (coefficients != 0) | matrix.any(axis=0)
        terms = tuple(t for t, own in enumerate(encoding.term_columns) if in_use[own].any())

        sizes = design.patterns.column_sizes
        redundant, repeats = _solve_for_last_columns(matrix * sizes)
        coefficients -= (coefficients * sizes)[redundant] @ repeats / sizes
        coefficients[redundant] = 0
        unidentified = repeats / np.abs(repeats).sum(axis=1, keepdims=True) / sizes
        free = np.setdiff1d(encoding.columns_of(terms), redundant)
        return LinearFit(encoding, terms, coefficients, free, unidentified)


def standardize(design: Design, counts: Floats) -> Standardized:
    """Standardize each term of a design on the rows whose count is above 0."""
    patterns, weights = design.patterns, design.pattern_weights(counts)
    counted = weights > 0
    xt, weights = patterns.xt.compress(counted, axis=1), weights[counted] / weights.sum()
    means, scales = _standardize_columns(xt, weights)

    # Each new column is a combination of standardized ones: a list of those, and of their shares.
    sources, shares = [np.zeros(1, np.int64)], [np.ones(1)]
    ranks, unidentified = np.zeros(len(design.encoding.terms), np.int64), {}
    blocks = {}
    for term, (own, below) in enumerate(
        zip(design.encoding.term_columns, _margin_columns(design), strict=True)
    ):
        if len(own) == 1 and not len(below):
            if xt[own[0]].any():
                ranks[term] = 1
                sources.append(own)
                shares.append(shares[0])
            continue
        columns = np.concatenate([below, own])
        basis, constant = _decorrelate(xt[columns], weights, len(below))
        if len(constant) and not counted.all():
            others = patterns.xt[columns].compress(~counted, axis=1) - means[columns, None]
            basis = _neutral_where_unseen(basis, constant, others * scales[columns, None])
        elif len(constant):
            unidentified[term] = np.zeros((len(constant), len(xt)))
            unidentified[term][:, columns] = constant * scales[columns]
            unidentified[term][:, 0] = -unidentified[term] @ means
        ranks[term] = len(basis)
        blocks[len(sources)] = columns, basis
        sources += [columns] * len(basis)
        shares += list(basis)

    standardized = xt[[columns[0] for columns in sources]]
    for first, (columns, basis) in blocks.items():
        standardized[first : first + len(basis)] = basis @ xt[columns]
    rows = Patterns(standardized, patterns.y[counted])
    transform = _transform(sources, shares, means, scales)
    return Standardized(rows, weights, transform, ranks, unidentified)


def _standardize_columns(xt: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Centre and scale all columns but the intercept, in place. A constant one becomes zeros."""
    low, high = xt.min(axis=1), xt.max(axis=1)
    varies = high > low
    means = np.where(varies, xt @ weights, low)
    means[0] = 0
    xt -= means[:, None]
    # Dividing by the range first keeps the squares of extreme units finite.
    ranges = np.where(varies, high - low, 1)
    xt /= ranges[:, None]
    spreads = np.where(varies, np.sqrt(np.einsum("ji,ji,i->j", xt, xt, weights)), 1)
    xt /= spreads[:, None]
    return means, 1 / (ranges * spreads)


def _margin_columns(design: Design) -> list[Ints]:
    """Give the columns that each term is taken net of.

    What an interaction with a category or a curve adds to its margins is the same in any coding,
    though its own columns are not. A product of numbers is one more number, as it is to glmnet.
    """
    encoding, columns = design.encoding, []
    for term, below in zip(encoding.terms, margins(design), strict=True):
        is_coded = any(factor.levels or factor.knots or factor.centres for factor in term.factors)
        columns.append(encoding.columns_of(sorted(below) if is_coded else [])[1:])
    return columns


def _decorrelate(xt: Floats, weights: Floats, n_margins: int) -> tuple[Floats, Floats]:
    """Give combinations of columns: an orthonormal basis net of the first few, and the constant."""
    correlation = xt * weights @ xt.T
    net = np.eye(len(xt))[n_margins:]
    if n_margins:
        root = _split_by_variance(correlation[:n_margins, :n_margins])[0]
        net[:, :n_margins] = -correlation[n_margins:, :n_margins] @ root.T @ root
    basis, constant = _split_by_variance(net @ correlation @ net.T)
    return basis @ net, _split_by_variance(correlation)[1] if n_margins else constant


def _split_by_variance(covariance: Floats) -> tuple[Floats, Floats]:
    """Give the principal axes that vary, scaled to a variance of 1, and those that do not."""
    variances, axes = np.linalg.eigh(covariance)
    varies = variances > NO_VARIANCE
    return axes.T[varies] / np.sqrt(variances[varies])[:, None], axes.T[~varies]


def _neutral_where_unseen(basis: Floats, constant: Floats, others: Floats) -> Floats:
    """Give a level that the resample lacks the term's mean, and not the reference level's value.

    Adding a combination that is constant on the counted rows changes nothing for them.
    """
    departures = constant @ others
    unseen = np.abs(departures).max(axis=0) > OFF_THE_DATA
    if not unseen.any():
        return basis
    amounts = np.linalg.lstsq(departures.T[unseen], others.T[unseen] @ basis.T, OFF_THE_DATA)[0]
    return basis - amounts.T @ constant


def _solve_for_last_columns(combinations: Floats) -> tuple[Ints, Floats]:
    """Name the columns that earlier ones determine, each with a combination free of the others."""
    left = combinations / np.abs(combinations).max(axis=1, keepdims=True)
    solved, redundant = left[:0], list[int]()
    for column in np.flatnonzero(left.any(axis=0))[::-1]:
        parts = np.abs(left[:, column])
        if parts.max() > OFF_THE_DATA:
            pivot = left[parts.argmax()] / left[parts.argmax(), column]
            left = left - np.outer(left[:, column], pivot)
            solved = np.vstack([pivot, solved - np.outer(solved[:, column], pivot)])
            redundant.insert(0, column)
    return np.array(redundant, np.int64), solved


def _transform(
    sources: list[Ints], shares: list[Floats], means: Floats, scales: Floats
) -> csr_array:
    """Write the combinations in the columns of the design, whose intercept does the centring."""
    rows = np.repeat(np.arange(len(sources)), [len(columns) for columns in sources])
    columns = np.concatenate(sources)
    values = np.concatenate(shares) * scales[columns]
    entries = np.concatenate([values, -values * means[columns]])
    places = np.tile(rows, 2), np.concatenate([columns, np.zeros_like(columns)])
    return csr_array((entries, places), shape=(len(sources), len(means)))
