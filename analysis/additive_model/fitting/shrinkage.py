"""How far each block of coefficients is shrunk, learnt from the marginal likelihood.

A block's coefficients are normal with one variance. The logarithms of the variances of a kind are
normal too, with a centre and a spread that are not known. All three are averaged over on a grid,
which is steadier with few events than taking the likeliest values.
"""

from collections.abc import Sequence

import numpy as np

from analysis.additive_model.fitting.bases import Kind
from analysis.core.arrays import Floats

LOG_VARIANCES = np.arange(-14.0, 3.6, 0.7)
VARIANCES = np.exp(LOG_VARIANCES)
# The spreads within a kind, from effects of much the same size to a few large ones among none.
SPREADS = (0.7, 1.5, 2.5)
INTERCEPT_VARIANCE = 100.0
# The prior of a kind's centre: a variance to be divided by the number of columns, and the
# standard deviation of its logarithm.
TYPICAL_TOTAL = {Kind.LINE: 1.0, Kind.WAVES: 0.03, Kind.LEVELS: 0.5, Kind.GAP: 1.0, Kind.PAIR: 0.3}
CENTRE_SPREAD = 1.5
# How far a log variance may aim in one update, and the most of the way that it goes.
LONGEST_MOVE, LARGEST_STEP = 1.5, 0.8


def _normal_rows(centres: Floats, spread: float) -> Floats:
    density = np.exp(-0.5 * ((LOG_VARIANCES - centres[:, None]) / spread) ** 2)
    return density / density.sum(axis=1, keepdims=True)


class Shrinkage:
    """The prior variances of a model's coefficients.

    ``design_effects`` says how many times less each coefficient's rows tell than independent
    ones would. The variances here are divided by it, so that they go with the plain likelihood.
    The part of it that is a bootstrap's ``redrawing`` bears on the tuning alone, so that a
    resample's fit is as flexible as the original's and has the same optimism.
    """

    def __init__(
        self,
        blocks: Sequence[tuple[Kind, int]],
        n_columns: int,
        design_effects: Floats,
        redrawing: float,
    ) -> None:
        self.kinds, self.sizes = np.array(blocks, dtype=np.int64).T
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.design_effects = self.block_means(design_effects)
        self.redrawing = redrawing
        self._typical = {kind: total / max(n_columns, 1) for kind, total in TYPICAL_TOTAL.items()}
        # A row for each centre and spread: the chance of each variance.
        self._priors = np.vstack([_normal_rows(LOG_VARIANCES, spread) for spread in SPREADS])
        self._steps, self._last_move = np.ones(len(blocks)), np.zeros(len(blocks))
        self.block_variances = np.array(
            [self._typical.get(kind, INTERCEPT_VARIANCE) for kind, _ in blocks]
        )

    @property
    def variances(self) -> Floats:
        """The variance of each coefficient, as the plain likelihood is penalized by it."""
        return np.repeat(self.block_variances * self.redrawing / self.design_effects, self.sizes)

    def block_means(self, values: Floats) -> Floats:
        """Average a figure of each coefficient within blocks."""
        return np.add.reduceat(values, self.starts) / self.sizes

    def update(self, coefficients: Floats, kept: Floats) -> float:
        """Move towards the variances that a fit suggests. Give the largest change in a df."""
        variances, kept = self.variances, np.clip(kept, 1e-15, 1)
        design_effects = np.repeat(self.design_effects, self.sizes)
        # What the data say of each coefficient, with its own prior taken out.
        precisions = (1 - kept) / (kept * variances * design_effects)
        scores = coefficients / (kept * variances * design_effects)
        ratios = 1 + np.outer(precisions, VARIANCES)
        terms = np.outer(scores**2, VARIANCES) / ratios - np.log(ratios)
        log_likelihood = np.add.reduceat(terms, self.starts) / 2
        likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))

        target = self.block_variances.copy()
        best_known = np.maximum.reduceat(precisions, self.starts)
        for kind, typical in self._typical.items():
            own = self.kinds == kind
            if own.any():
                # The one variance that shrinks as much as the posterior does on average.
                weights = self._posterior(likelihood[own], typical)
                weights /= 1 + np.outer(best_known[own], VARIANCES)
                target[own] = weights @ VARIANCES / weights.sum(axis=1)
        # Correlated columns all answer to the same signal, and together they overshoot.
        move = np.clip(np.log(target / self.block_variances), -LONGEST_MOVE, LONGEST_MOVE)
        turned = move * self._last_move < 0
        self._steps = np.where(turned, self._steps / 2, np.minimum(self._steps * 1.2, LARGEST_STEP))
        self._last_move = move
        self.block_variances *= np.exp(self._steps * move)
        now_kept = 1 / (1 + precisions * self.variances * design_effects)
        return float(np.abs(now_kept - kept).max())

    def _posterior(self, likelihood: Floats, typical: float) -> Floats:
        """Give the chance of each variance, for each block of one kind."""
        marginal = likelihood @ self._priors.T + 1e-300
        log_prior = -0.5 * ((LOG_VARIANCES - np.log(typical)) / CENTRE_SPREAD) ** 2
        log_chance = np.log(marginal).sum(axis=0) + np.tile(log_prior, len(SPREADS))
        chance = np.exp(log_chance - log_chance.max())
        return likelihood * ((chance / marginal) @ self._priors)
