"""The posterior covariance of the effects, in a form that stays small with many columns.

With each coefficient divided by its prior standard deviation, the covariance is the identity less
what the data taught along a few orthogonal directions.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from analysis.additive_model.fitting.dependence import design_effects
from analysis.additive_model.fitting.solver import Solver
from analysis.additive_model.matrix import Hats, ModelMatrix
from analysis.core.arrays import Floats
from analysis.models.inference import Inference

# A direction is dropped, and keeps its prior variance, if the data would remove less of it.
LEAST_TAUGHT = 0.05
# With a direction for every person, a saved model would tell whether a row was in its training.
PEOPLE_A_DIRECTION, FEWEST_DIRECTIONS = 4, 5
# The shrinkage is itself uncertain, so intervals allow for prior variances this much larger.
PRIOR_WIDENING = 2.5
# Up to this many nodes, their covariance is written out, which makes many rows quick to score.
MOST_NODES = 2_500


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The covariance of the values at all nodes is R (I - L L') R', with R block-diagonal.

    Attributes
    ----------
    roots
        The blocks of R, one for each effect: its shapes times their prior standard deviations.
    lessons
        L: a row for each shape and a column for each direction.
    effective_df
        Each effect's effective degrees of freedom.
    test_df
        The degrees of freedom of Student's t: one less than the clusters, or else infinite.
    """

    roots: tuple[Floats, ...]
    lessons: Floats
    effective_df: tuple[float, ...]
    test_df: float = math.inf

    def inference(self) -> Inference:
        """Give what intervals need."""
        errors, df = "the approximate posterior", sum(self.effective_df)
        return Posterior(np.empty((0, 0)), df, errors, False, self.test_df, uncertainty=self)

    def variances(self, hats: Hats) -> Floats:
        """Give the variance of each row's log odds."""
        if hats.n_nodes <= MOST_NODES:
            return np.maximum(hats.quadratic_forms(self._node_covariance), 0)
        matrix, out = ModelMatrix(hats, self.roots), np.empty(len(hats))
        for rows, chunk in matrix.chunks(np.arange(len(hats))):
            out[rows] = _remaining(chunk, self.lessons)
        return out

    @cached_property
    def _node_covariance(self) -> Floats:
        taught = self.root @ self.lessons
        return np.ascontiguousarray((self.root @ self.root.T).toarray() - taught @ taught.T)

    @cached_property
    def root(self) -> sparse.csr_array:
        """R, with a row for each node and a column for each shape."""
        return sparse.block_diag(self.roots, format="csr")

    def effect_variances(self, effect: int, combinations: Floats) -> Floats:
        """Give the variance of some combinations, one a row, of one effect's node values."""
        start, root = sum(root.shape[1] for root in self.roots[:effect]), self.roots[effect]
        return _remaining(combinations @ root, self.lessons[start : start + root.shape[1]])


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior(Inference):
    """Intervals for the values at the nodes. Their covariance is too large to write out."""

    uncertainty: Uncertainty

    @property
    def gives_tests(self) -> bool:
        """The data chose the shapes and the shrinkage."""
        return False

    def std_errors(self, xt: Floats) -> Floats:
        """Give the standard error of each combination of node values, one a column of ``xt``."""
        return np.sqrt(_remaining(xt.T @ self.uncertainty.root, self.uncertainty.lessons))

    def covariance_of(self, xt: Floats) -> Floats:
        """Give the covariance of a few such combinations."""
        rows = xt.T @ self.uncertainty.root
        taught = rows @ self.uncertainty.lessons
        return rows @ rows.T - taught @ taught.T


def _remaining(rows: Floats, lessons: Floats) -> Floats:
    taught = rows @ lessons
    return np.maximum(np.einsum("ij,ij->i", rows, rows) - np.einsum("ij,ij->i", taught, taught), 0)


def uncertainty_of(solver: Solver) -> Uncertainty:
    """Give Laplace's approximation at the fit, widened by each block's design effect."""
    shrinkage, sample, starts = solver.shrinkage, solver.sample, solver.matrix.column_starts
    solver.make_exact()
    solver.curvature.penalize(shrinkage.variances)
    effective_df = np.add.reduceat(1 - solver.curvature.kept, starts)
    variances = PRIOR_WIDENING * shrinkage.variances
    solver.curvature.penalize(variances)
    information, directions = solver.curvature.directions()
    taught = information / (1 + information)
    most = max(FEWEST_DIRECTIONS, int(sample.counts.sum()) // PEOPLE_A_DIRECTION)
    kept = np.argsort(-taught)[: min(most, np.count_nonzero(taught > LEAST_TAUGHT))]
    at_fit = shrinkage.block_means(design_effects(solver.matrix, sample, expit(solver.log_odds)))
    widening = np.repeat(np.maximum(at_fit, shrinkage.design_effects), shrinkage.sizes)
    scales = np.split(np.sqrt(variances * widening), starts[1:])
    return Uncertainty(
        tuple(term.basis * scale for term, scale in zip(solver.terms, scales, strict=True)),
        np.ascontiguousarray(directions[:, kept] * np.sqrt(taught[kept])),
        tuple(effective_df.tolist()),
        math.inf if sample.clusters is None else max(1.0, float(sample.clusters.max())),
    )
