"""The middle of the sandwich covariance, with its correction for few clusters."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.inputs.sampling import Sampling

# Leaving out a cluster with less leverage moves the fit by its score, to within this share.
SLIGHT_LEVERAGE = 0.01
# With more leverage than this, a cluster alone determines some combination of coefficients.
FULL_LEVERAGE = 1 - 1e-7


@dataclass(frozen=True, eq=False)
class Sandwich:
    """A logistic fit's scores, on the scale at which its information is the identity.

    Attributes
    ----------
    root
        R, such that ``R.T @ R`` is the inverse of the information.
    xt, of_row
        As for ``Sampling.covariance_of_scores``.
    residuals, variances
        Each row's outcome less its risk, and the binomial variance of that, times its mass.
    """

    sampling: Sampling
    root: Floats
    xt: Floats
    of_row: Ints | None
    residuals: Floats
    variances: Floats

    def linearized(self) -> Floats:
        """Give the design's covariance of the scores, as Stata and R's survey package do."""
        scores = self.sampling.covariance_of_scores(self.xt, self.residuals, self.of_row)
        return self.root @ scores @ self.root.T

    def corrected(self) -> Floats:
        """Widen that, for clusters outside a survey, wherever their jackknife is wider.

        A fit leans towards each cluster and so shrinks its residuals. The jackknife undoes that
        with one Newton step from the fit to the other clusters (Mancl and DeRouen 2001).
        """
        if self.sampling.cluster is None or self.sampling.is_survey:
            return self.linearized()
        sizes, axes = np.linalg.eigh(self._jackknife_excess(self.sampling.cluster))
        return self.linearized() + axes * sizes.clip(min=0) @ axes.T

    def _jackknife_excess(self, cluster: Ints) -> Floats:
        """Give the jackknife less the linearized covariance, from the clusters with leverage."""
        whitened, n_clusters = self.root @ self.xt, self.sampling.n_clusters
        of_row = np.arange(len(cluster)) if self.of_row is None else self.of_row
        leverages = np.einsum("ij,ij->j", whitened, whitened)[of_row] * self.variances
        rows = np.flatnonzero((np.bincount(cluster, leverages) > SLIGHT_LEVERAGE)[cluster])
        if not len(rows):
            return np.zeros((len(whitened),) * 2)
        rows = rows[np.argsort(cluster[rows], kind="stable")]
        scores, moves = [], []
        for own in np.split(rows, np.flatnonzero(np.diff(cluster[rows])) + 1):
            columns = whitened.take(of_row[own], axis=1)
            score = columns @ self.residuals[own]
            shares, axes = _shares_of_information(columns * np.sqrt(self.variances[own]))
            alone = shares > FULL_LEVERAGE
            growth = np.divide(shares, 1 - shares, out=np.zeros(len(shares)), where=~alone)
            scores.append(score)
            moves.append(score + axes @ (growth * (score @ axes)))
            # What one cluster alone determines leaves no residual, so it keeps the model's error.
            moves.extend(axes.T[alone])
        plain, jackknife = np.array(scores), np.array(moves)
        return jackknife.T @ jackknife - plain.T @ plain * (n_clusters / (n_clusters - 1))


def _shares_of_information(columns: Floats) -> tuple[Floats, Floats]:
    """Give the eigenvalues and vectors of ``columns @ columns.T``, from its shorter side."""
    if columns.shape[1] >= len(columns):
        return np.linalg.eigh(columns @ columns.T)
    axes, roots, _ = np.linalg.svd(columns, full_matrices=False)
    return roots**2, axes
