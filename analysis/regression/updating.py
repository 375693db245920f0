"""A linear fit under a new intercept and slope, and its columns on other rows."""

from dataclasses import fields, replace

import numpy as np

from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design
from analysis.inputs.formulas.encoding import Encoding
from analysis.models.inference import Inference
from analysis.models.recalibration import Recalibration
from analysis.regression.fit import LinearFit


def recalibrated_fit(fit: LinearFit, line: Recalibration) -> LinearFit:
    """Scale the coefficients of a reduced fit, and shift its intercept."""
    coefficients = line.slope * fit.coefficients
    coefficients[0] += line.intercept
    return replace(fit, coefficients=coefficients, firth=False, intercept_shift=0.0)


def recalibrated_inference(fit: LinearFit, old: Inference, line: Recalibration) -> Inference:
    """Add the line's uncertainty to what the coefficients had from their own rows."""
    moves = np.array([np.eye(len(fit.coefficients))[0], fit.coefficients])
    covariance = line.slope**2 * old.covariance + moves.T @ line.inference.covariance @ moves
    errors = "from the original fit and its update"
    weaker = min(old, line.inference, key=lambda inference: inference.test_df)
    return Inference(
        covariance, line.inference.effective_df, errors, False, weaker.test_df, weaker.hotelling
    )


def design_with(encoding: Encoding, dataset: Dataset) -> Design:
    """Give rows that an encoding can serve their matrix, with its levels and knots."""
    shared = {field.name: getattr(dataset, field.name) for field in fields(Dataset)}
    return Design(**shared, encoding=encoding, xt=encoding.encode(dataset.predictors).xt)
