"""The covariance of the coefficients: from the likelihood, or robust to weights and clusters."""

import numpy as np
from scipy.special import expit

from analysis.core.arrays import Floats, Ints
from analysis.inputs.design import Design
from analysis.inputs.patterns import Patterns
from analysis.inputs.survey_design import Replicates
from analysis.models.inference import Inference
from analysis.models.sandwich import Sandwich
from analysis.regression.fit import LinearFit
from analysis.regression.solver.firth import penalize
from analysis.regression.solver.newton import Likelihood, Status, inverse_root, solve


def covariance_of(
    design: Design,
    patterns: Patterns,
    free: Ints,
    coefficients: Floats,
    firth: bool,
    *,
    fitted: bool = True,
) -> Floats:
    """Give the covariance of the ``free`` columns of a matrix on the design's patterns.

    With sampling weights or clusters it is the sandwich around the design's covariance of scores.
    Columns that were not all ``fitted``, as in a score test, need no correction for the fit.
    """
    mass = design.mass(design.counts)
    xt, weights = patterns.xt, patterns.gather(mass)
    rows = penalize(patterns, weights, free, coefficients) if firth else None
    likelihood = (
        Likelihood(rows.patterns, rows.weights, free)
        if rows
        else Likelihood(patterns, weights, free)
    )
    root = inverse_root(likelihood.derivatives(coefficients)[1])[0]
    if design.independent:
        return root.T @ root

    risks = expit(likelihood.log_odds)
    residuals = mass * patterns.spread(patterns.y - risks)
    variances = mass * patterns.spread(risks * (1 - risks))
    sandwich = Sandwich(design.sampling, root, xt[free], patterns.of_row, residuals, variances)
    if fitted and not firth and (replicates := design.sampling.replicates):
        scores = np.array([residuals * patterns.spread(values) for values in xt[free]])
        steps = root.T @ root @ replicates.deviations(scores)
        return replicates.covariance(
            _refitted(patterns, mass, free, coefficients, replicates, steps)
        )
    meat = sandwich.corrected() if fitted else sandwich.linearized()
    if firth:
        # Separated rows have next to no residuals, so the sandwich alone would claim certainty.
        units = design.sampling.units(np.ones(len(design), dtype=bool))
        sizes, axes = np.linalg.eigh(meat)
        meat = axes * np.maximum(sizes, units / (units - 1)) @ axes.T
    return root.T @ meat @ root


def _refitted(
    patterns: Patterns,
    mass: Floats,
    free: Ints,
    coefficients: Floats,
    replicates: Replicates,
    steps: Floats,
) -> Floats:
    """Give how far each replicate's fit is from the full sample's.

    A replicate that has no finite fit of the same columns keeps its first Newton step.
    """
    deviations = steps.copy()
    for place, ratios in enumerate(replicates.ratios.T):
        if ratios.min() >= 0:
            refit = solve(patterns, patterns.gather(mass * ratios), free, coefficients)
            if refit.status is Status.CONVERGED and np.array_equal(refit.free, free):
                deviations[:, place] = (refit.coefficients - coefficients)[free]
    return deviations


def inference_of(design: Design, fit: LinearFit) -> Inference:
    """Give the covariance of a fit to the whole design, on the columns of its own terms."""
    full = np.zeros((len(design.xt),) * 2)
    full[np.ix_(fit.free, fit.free)] = covariance_of(
        design, design.patterns, fit.free, fit.maximum, fit.firth
    )
    covariance = full[np.ix_(fit.columns, fit.columns)]
    return Inference.of_sample(covariance, len(fit.free), design.sampling)
