"""Fitting the same terms to each completed data set, and pooling the fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import SeparationError
from analysis.inputs.design import Design
from analysis.models.inference import Inference
from analysis.models.rubin import PooledInference
from analysis.regression.covariance import inference_of
from analysis.regression.fit import Firth, LinearFit, fit_terms
from analysis.regression.logistic import separation_error
from analysis.regression.solver.newton import EXACT


@dataclass(frozen=True, eq=False)
class Fits:
    """The fit to each completed data set.

    Attributes
    ----------
    each, inferences
        The fits, and the covariance of each on the columns of its own terms.
    dropped
        The columns that some data sets could not estimate, and so none did.
    separated
        The number of a data set whose outcomes are separated, or 0 if there is none.
    """

    each: list[LinearFit]
    inferences: list[Inference]
    dropped: Ints
    separated: int

    @cached_property
    def mean(self) -> LinearFit:
        """The fit with the mean coefficients."""
        return replace(
            self.each[0],
            coefficients=np.mean([fit.coefficients for fit in self.each], axis=0),
            intercept_shift=float(np.mean([fit.intercept_shift for fit in self.each])),
        )

    @cached_property
    def inference(self) -> PooledInference:
        """Rubin's rules for the columns of the terms."""
        estimates = np.array([fit.coefficients[fit.columns] for fit in self.each])
        return PooledInference.of(estimates, self.inferences)


def fit_each(
    designs: Sequence[Design],
    terms: Sequence[int],
    firth: Firth,
    *,
    start: Floats | None = None,
    tolerance: float = EXACT,
    with_inference: bool = True,
) -> Fits:
    """Fit every design alike: with the same columns, and by Firth's method if any needs it."""
    dropped, separated = np.zeros(0, np.int64), None
    while True:
        fits, inferences = [], []
        for completed in designs:
            design = without_columns(completed, dropped)
            try:
                fit = fit_terms(
                    design,
                    design.counts,
                    terms,
                    firth=firth,
                    start=start,
                    tolerance=tolerance,
                    as_if_separated=separated is not None,
                )
            except SeparationError:
                raise separation_error(design, terms) from None
            fits.append(fit)
            start = None if fit.firth else fit.coefficients
            if with_inference:
                inferences.append(_inference_of(design, fit))
        columns, times = np.unique(np.concatenate([fit.free for fit in fits]), return_counts=True)
        uneven = columns[times < len(fits)]
        by_firth = [fit.firth for fit in fits]
        if any(by_firth) and not all(by_firth):
            separated = by_firth.index(True)
        elif not len(uneven):
            return Fits(fits, inferences, dropped, separated or 0)
        dropped, start = np.union1d(dropped, uneven), None


def without_columns(design: Design, columns: Ints) -> Design:
    """Blank some columns, which the solver then finds to have no estimate."""
    if not len(columns):
        return design
    xt = design.xt.copy()
    xt[columns] = 0
    return replace(design, xt=xt)


def _inference_of(design: Design, fit: LinearFit) -> Inference:
    """Give independent people their residual degrees of freedom, as mice does."""
    inference = inference_of(design, fit)
    if np.isfinite(inference.test_df):
        return replace(inference, errors=design.sampling.describe_errors())
    return replace(inference, test_df=max(float(design.counts.sum()) - len(fit.free), 1.0))
