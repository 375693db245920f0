"""Curves that may only rise, or only fall."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.additive_model.axes import NumberAxis
from analysis.additive_model.fitting.bases import Term
from analysis.additive_model.fitting.curvature import Curvature
from analysis.additive_model.matrix import ModelMatrix
from analysis.core.arrays import Floats

# Added to the constraints' correlations, since a curve has more pieces than shapes.
JITTER = 1e-10


def rises(terms: Sequence[Term], matrix: ModelMatrix, signs: Mapping[str, int]) -> Floats:
    """Give a row for each piece of a constrained curve. Times the coefficients, none is below 0."""
    rows = [np.empty((0, matrix.n_columns))]
    for term, start in zip(terms, matrix.column_starts, strict=True):
        axis = term.axes[0] if len(term.axes) == 1 else None
        if isinstance(axis, NumberAxis) and axis.name in signs:
            steps = signs[axis.name] * np.diff(term.basis[: len(axis.knots)], axis=0)
            rows.append(np.pad(steps, [(0, 0), (start, matrix.n_columns - start - steps.shape[1])]))
    stacked = np.vstack(rows)
    return stacked[stacked.any(axis=1)]


def constrain(coefficients: Floats, constraints: Floats, curvature: Curvature) -> Floats:
    """Give the nearest coefficients, as the curvature measures distance, that obey."""
    slack = constraints @ coefficients
    if (slack >= 0).all():
        return coefficients
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import nnls

    # The multipliers of the quadratic programme solve a non-negative least squares problem.
    moves = curvature.solve(constraints)
    products = moves @ constraints.T
    scales = np.sqrt(np.diag(products))
    root = cholesky(products / np.outer(scales, scales) + JITTER * np.eye(len(slack)))
    target = -solve_triangular(root, slack / scales, trans="T")
    multipliers = nnls(root, target, maxiter=100 * len(slack))[0]
    return coefficients + (multipliers / scales) @ moves


def without_dips(values: Floats, sign: int) -> Floats:
    """Remove what rounding error left of a step in the wrong direction."""
    return sign * np.maximum.accumulate(sign * values)
