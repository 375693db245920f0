"""One sample's penalized likelihood, and its minimum at any strength.

With ``b`` for a term's standardized coefficients and ``r`` for their number, the objective is::

    mean log loss + strength * sum of (l1_ratio * sqrt(r) * |b| + (1 - l1_ratio) * |b|**2 / 2)

Where every term is one column, that is glmnet's objective, with its ``lambda`` and ``alpha``.
"""

from functools import cached_property

import numpy as np
from scipy.special import entr, expit, logit

from analysis.core.arrays import Floats
from analysis.core.errors import FitError
from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.kernels.elastic_net import add_penalty_curvature
from analysis.kernels.penalized_path import FAILED, follow_path, path_losses
from analysis.regression.solver.newton import Likelihood, inverse_root
from analysis.regularization.standardization import standardize

# A fit ends when the next step would lower the loss by about this share of it.
CLOSE = 1e-6
EXACT = 1e-17
# These four are glmnet's: the length of the grid, its weakest strength as a share of the one that
# empties the lasso, the l1_ratio that stands in for ridge's 0, and the fit at which a path ends.
N_STRENGTHS = 100
WEAKEST_SHARE, WEAKEST_SHARE_IF_WIDE = 1e-4, 1e-2
LEAST_L1_RATIO = 1e-3
SATURATED = 0.999
# So that rounding lets no term in at the first strength.
HEADROOM = 1 + 1e-7
# Where no term is related to the outcome at all, any strength gives the same model.
LEAST_STRENGTH = 1e-10


class Problem:
    """The rows that count in a resample, standardized, with the penalty of each term."""

    def __init__(
        self, design: Design, counts: Floats, l1_ratio: float, forced: tuple[int, ...]
    ) -> None:
        events = design.events[counts > 0]
        if events.all() or not events.any():
            raise FitError("The rows hold only one of the two outcomes.")
        self.columns = standardize(design, counts)
        self.rows, self.weights = self.columns.rows, self.columns.weights
        self.edges, self.l1_ratio = self.columns.edges, l1_ratio
        self.n_people = float(counts.sum())
        self.is_wide = self.n_people < len(design.xt) - 1

        # glmnet makes its penalty factors add up to the number of columns, forced ones included.
        n_slopes = len(design.xt) - 1
        n_penalized = len(design.xt) - len(design.encoding.columns_of(forced))
        self.factors = np.full(len(self.edges) - 1, n_slopes / max(n_penalized, 1))
        self.factors[[0, *(term + 1 for term in forced)]] = 0
        self.lasso = l1_ratio * self.factors * np.sqrt(np.diff(self.edges))
        self.ridge = (1 - l1_ratio) * self.factors

    @cached_property
    def event_share(self) -> float:
        """The weighted share of rows with the event."""
        return float(self.weights @ self.rows.y)

    @cached_property
    def null_loss(self) -> float:
        """The mean log loss of the intercept alone."""
        return float(entr(self.event_share) + entr(1 - self.event_share))

    @cached_property
    def unpenalized_fit(self) -> Floats:
        """The coefficients under an endless strength: the intercept and the forced terms alone."""
        start = np.zeros(len(self.rows.xt))
        start[0] = logit(self.event_share)
        if self.factors[1:].all():
            return start
        barred = np.where(self.factors > 0, np.finfo(float).max, 0)
        return self._follow(self.rows.xt, self.edges, barred, 0 * barred, np.ones(1), start)[0]

    def grid(self) -> Floats:
        """Give the strengths to try, from one that leaves next to nothing to a very weak one."""
        residuals = self.rows.y - expit(linear_score(self.rows.xt, self.unpenalized_fit))
        scores = self.term_sizes(self.rows.xt @ (self.weights * residuals))
        shares = self.factors[1:] * np.sqrt(self.columns.ranks)
        emptying = np.max(np.abs(scores[shares > 0]) / shares[shares > 0], initial=LEAST_STRENGTH)
        weakest = emptying * (WEAKEST_SHARE_IF_WIDE if self.is_wide else WEAKEST_SHARE)
        strongest = HEADROOM * emptying / max(self.l1_ratio, LEAST_L1_RATIO)
        return np.geomspace(strongest, weakest, N_STRENGTHS)

    def path(self, strengths: Floats, *, until_saturated: bool = False) -> Floats:
        """Give a row of standardized coefficients for each of some falling strengths."""
        least_loss = (1 - SATURATED) * self.null_loss if until_saturated else 0.0
        return self._solve(strengths, self.unpenalized_fit, CLOSE, least_loss)

    def refined(self, strength: float, start: Floats) -> Floats:
        """Take coefficients that are near the minimum to full precision."""
        return self._solve(np.array([strength]), start, EXACT, 0.0)[0]

    def deviances(self, path: Floats) -> Floats:
        """Give the mean deviance of each row of coefficients."""
        return 2 * path_losses(self.rows.xt, self.rows.y, self.weights, path)

    def aics(self, path: Floats) -> Floats:
        """Give each row's AIC, counting every coefficient that is not 0 in full."""
        return self.n_people * self.deviances(path) + 2 * np.count_nonzero(path, axis=1)

    def term_sizes(self, coefficients: Floats) -> Floats:
        """Give the length of each term's coefficients, with its sign where there is only one."""
        ranks, firsts = self.columns.ranks, self.edges[1:-1]
        padded = np.append(coefficients, 0)
        lengths = np.sqrt(np.add.reduceat(padded**2, firsts))
        return np.select([ranks == 1, ranks > 1], [padded[firsts], lengths])

    def effective_df(self, strength: float, coefficients: Floats) -> float:
        """Give the trace of the hat matrix. For the lasso, it counts the coefficients not at 0."""
        columns = np.arange(len(coefficients))
        lower = np.tril(Likelihood(self.rows, self.weights, columns).derivatives(coefficients)[1])
        information = lower + np.tril(lower, -1).T
        whole = information.copy()
        penalties = strength * self.lasso, strength * self.ridge
        add_penalty_curvature(whole, coefficients, self.edges, *penalties)
        root, held = inverse_root(whole)
        return float(np.sum(root[~held] @ information * root[~held]))

    def _solve(
        self, strengths: Floats, start: Floats, tolerance: float, least_loss: float
    ) -> Floats:
        xt, limits = self.rows.xt, (tolerance, least_loss)
        penalized = np.repeat(self.factors > 0, np.diff(self.edges))
        if self.l1_ratio > 0 or penalized.sum() <= xt.shape[1]:
            return self._follow(xt, self.edges, self.lasso, self.ridge, strengths, start, *limits)

        # Ridge's coefficients lie in the span of the rows, which here has the fewer dimensions.
        axes, turned = np.linalg.qr(xt[penalized])
        xt, n_free = np.vstack([xt[~penalized], turned]), int((~penalized).sum())
        ridge = np.where(np.arange(len(xt)) < n_free, 0, self.ridge.max())
        start = np.concatenate([start[~penalized], start[penalized] @ axes])
        found = self._follow(
            xt, np.arange(len(xt) + 1), 0 * ridge, ridge, strengths, start, *limits
        )
        path = np.empty((len(found), len(penalized)))
        path[:, ~penalized], path[:, penalized] = found[:, :n_free], found[:, n_free:] @ axes.T
        return path

    def _follow(
        self,
        xt: Floats,
        edges: np.ndarray,
        lasso: Floats,
        ridge: Floats,
        strengths: Floats,
        start: Floats,
        tolerance: float = EXACT,
        least_loss: float = 0.0,
    ) -> Floats:
        path = np.zeros((len(strengths), len(xt)))
        rows = np.ascontiguousarray(xt), self.rows.y, self.weights
        n_fitted = follow_path(
            *rows, edges, lasso, ridge, strengths, start, tolerance, least_loss, path
        )
        if n_fitted == FAILED:
            raise FitError(
                "The penalized fit did not converge. Use a greater strength, or force fewer terms."
            )
        return path[:n_fitted]
