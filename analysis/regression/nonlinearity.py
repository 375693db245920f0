"""Testing whether a spline or polynomial is more than a straight line."""

import math
from functools import reduce

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from analysis.core.arrays import Floats
from analysis.inputs.formulas.factors import Factor
from analysis.models.inference import Inference
from analysis.regression.fit import LinearFit

COLUMNS = ["statistic", "df", "p_value"]


def nonlinearity_tests(fit: LinearFit, inference: Inference) -> pd.DataFrame:
    """Give Wald's test for each curve of a reduced fit, in all the terms that hold it, as rms."""
    curves = [f for f in fit.encoding.factors if not f.levels and len(f.names()) > 1]
    rows, methods = [], []
    for curve in curves:
        bends = _bends_of(fit, curve)
        if fit.inestimable(bends.T).any():
            rows.append([np.nan, len(bends), np.nan])
            methods.append("none: it cannot be estimated")
            continue
        test = inference.wald_test(bends @ fit.coefficients, bends, curve.label)
        rows.append([getattr(test, name) for name in COLUMNS])
        methods.append(test.method)
    index = pd.Index([curve.label for curve in curves], name="term", dtype="str")
    table = pd.DataFrame(rows, index, COLUMNS).astype({"df": int})
    if math.isfinite(inference.test_df):
        table["method"] = methods
    return table


def _bends_of(fit: LinearFit, curve: Factor) -> Floats:
    """Give the combinations of coefficients that are all 0 where the curve is straight."""
    ends = (curve.knots[0], curve.knots[-1]) if curve.knots else curve.span
    x = np.array(curve.knots) if curve.knots else np.linspace(*ends, len(curve.centres) + 1)
    basis = np.array([np.ones(len(x)), *curve.expand(x)], np.float64).T
    straight = np.linalg.solve(basis, (x - ends[0]) / (ends[1] - ends[0]))[1:]
    across, blocks = null_space(straight[None]).T, []
    for term, columns in zip(fit.encoding.terms, fit.encoding.term_columns, strict=True):
        if curve.text in term.source:
            parts = [
                across if factor.text == curve.text else np.eye(len(names))
                for factor, names in zip(term.factors, term.factor_names(), strict=True)
            ]
            # As in the design matrix, the first factor varies fastest.
            own = reduce(np.kron, parts[::-1])
            blocks.append(np.zeros((len(own), len(fit.coefficients))))
            blocks[-1][:, columns] = own
    return np.vstack(blocks)
