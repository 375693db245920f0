"""The curvature of the penalized likelihood, X'WX + diag(1 / variances), and its inverse.

It is factored among the columns, or among the rows where those are fewer. Both work on
coefficients divided by their prior standard deviations, where the penalty is the identity.
"""

import numpy as np
from scipy.linalg import blas, lapack

from analysis.additive_model.matrix import ModelMatrix
from analysis.core.arrays import Floats
from analysis.core.errors import FitError

# Among the rows, a factorization costs about this many times as much for the same size.
ROW_COST = 2.0


class Curvature:
    """X'WX at one set of weights. Call ``penalize`` before ``solve``.

    Attributes
    ----------
    kept
        Each coefficient's posterior variance over its prior variance. One minus this is its
        effective degrees of freedom.
    """

    def __init__(self, matrix: ModelMatrix, weights: Floats) -> None:
        self.by_rows = ROW_COST * len(matrix) < matrix.n_columns
        if self.by_rows:
            self._data = matrix.dense * np.sqrt(weights)[:, None]
        else:
            self._data = matrix.information(weights)

    def penalize(self, variances: Floats) -> None:
        """Factor the curvature under these prior variances."""
        self._scales = np.sqrt(variances)
        scaled = self._data * self._scales
        if self.by_rows:
            inverse_root = _inverse_root(scaled @ scaled.T)
            self._root = blas.dtrmm(1.0, inverse_root, scaled.T, side=1, lower=1, trans_a=1).T
            self.kept = 1 - np.einsum("ij,ij->j", self._root, self._root)
        else:
            scaled *= self._scales[:, None]
            self._root = _inverse_root(scaled)
            self.kept = np.einsum("ij,ij->j", self._root, self._root)

    def solve(self, vectors: Floats) -> Floats:
        """Multiply a vector, or each row of a matrix, by the inverse of the curvature."""
        scaled = vectors * self._scales
        product = (scaled @ self._root.T) @ self._root
        return (scaled - product if self.by_rows else product) * self._scales

    def directions(self) -> tuple[Floats, Floats]:
        """Give the eigenvalues and eigenvectors (columns) of the scaled X'WX."""
        scaled = self._data * self._scales
        if self.by_rows:
            vectors, roots, _ = np.linalg.svd(scaled.T, full_matrices=False)
            return roots**2, vectors
        values, vectors = np.linalg.eigh(scaled * self._scales[:, None])
        return values, vectors


def _inverse_root(products: Floats) -> Floats:
    """Overwrite a symmetric matrix M with the inverse of the Cholesky factor of I + M."""
    products.flat[:: len(products) + 1] += 1
    root, failed = lapack.dpotrf(products.T, lower=1, overwrite_a=1)
    if failed:
        raise FitError("The additive model's equations could not be solved.")
    return lapack.dtrtri(root, lower=1, overwrite_c=1)[0]
