"""Logistic fits on plain columns: the usual start, and probabilities for a finished score."""

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import FitError
from analysis.inputs.patterns import Patterns
from analysis.kernels.blas import one_thread
from analysis.regression.solver.firth import solve_firth
from analysis.regression.solver.newton import Status, solve


@one_thread()
def fit_columns(columns: Floats, y: Floats, mass: Floats) -> tuple[Floats, bool]:
    """Give the intercept and slopes, and whether separation made them Firth's."""
    centres = np.einsum("ji,i", columns, mass) / mass.sum()
    patterns = Patterns(np.vstack([np.ones(len(y)), columns - centres[:, None]]).copy("C"), y)
    arguments = patterns, np.array(mass), np.arange(len(columns) + 1)
    solution = solve(*arguments)
    separated = solution.status is Status.SEPARATED
    if separated:
        solution = solve_firth(*arguments)
    if solution.status is not Status.CONVERGED:
        raise FitError("The logistic fit did not converge. Look for extreme values.")
    intercept, slopes = solution.coefficients[0], solution.coefficients[1:]
    return np.array([intercept - slopes @ centres, *slopes]), separated
