"""The information at a fit, which shortens the fit of any model inside it.

Where the whole model has a finite estimate, so has every part of it.
"""

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.patterns import linear_score
from analysis.regression.solver.newton import Likelihood, inverse_root


class Curvature:
    """The information and its inverse, with a row for every column of the matrix."""

    def __init__(self, likelihood: Likelihood, coefficients: Floats) -> None:
        self._xt, self._coefficients = likelihood.xt, coefficients
        self._information, self._covariance = np.zeros((2, len(coefficients), len(coefficients)))
        lower, block = likelihood.derivatives(coefficients)[1], np.ix_(*[likelihood.columns] * 2)
        root, redundant = inverse_root(lower)
        self._information[block] = lower + np.tril(lower, -1).T
        self._covariance[block] = root[~redundant].T @ root[~redundant]

    def of(self, columns: Ints) -> Floats:
        """Give the information of some columns, for the solver's ``nearby``."""
        return self._information[columns][:, columns]

    def without(self, dropped: Ints) -> Floats:
        """Guess the coefficients of the model that lacks some columns."""
        root, redundant = inverse_root(self._covariance[dropped][:, dropped])
        root = root[~redundant]
        alone, lost = np.zeros(len(self._coefficients)), self._coefficients[dropped]
        together = self._covariance[:, dropped] @ (root @ lost @ root)
        alone[dropped] = together[dropped] = lost
        # Near separation the covariance says little, and following it would move rows far.
        shift = min(alone, together, key=lambda way: np.abs(linear_score(self._xt, way)).max())
        return self._coefficients - shift
