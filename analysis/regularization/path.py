"""A penalized model at every strength of its grid, as tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.inputs.design import Design
from analysis.kernels.blas import one_thread
from analysis.regularization.recipe import PenalizedFit, PenalizedRecipe


@dataclass(frozen=True, eq=False)
class PathTables:
    """Three tables with a row for each strength: the fit, each column's slope, each term's size."""

    fits: pd.DataFrame
    coefficients: pd.DataFrame
    sizes: pd.DataFrame


@one_thread()
def trace_path(design: Design, recipe: PenalizedRecipe, fit: PenalizedFit) -> PathTables:
    """Fit the whole sample along the grid, to which the model's own strength is added."""
    problem, encoding = recipe.pose(design, design.counts), design.encoding
    strengths = np.union1d(fit.strengths, [fit.strength])[::-1].copy()
    chosen = strengths == fit.strength
    path = problem.path(strengths)
    path[chosen] = fit.standardized
    on_design = problem.columns.on_design(path)
    in_model = [on_design[:, columns].any(axis=1) for columns in encoding.term_columns]
    index = pd.Index(strengths, name="strength")

    columns = {
        "n_terms": np.sum(in_model, axis=0),
        "training_deviance": problem.deviances(path),
    }
    if fit.curve is not None:
        columns["cross_validated_deviance"] = fit.curve.deviances
        columns["std_error"] = fit.curve.std_errors
    on_design[:, 0] -= on_design @ encoding.centres
    return PathTables(
        pd.DataFrame(columns | {"chosen": chosen}, index).reset_index(),
        pd.DataFrame(on_design, index, encoding.names),
        pd.DataFrame([problem.term_sizes(row) for row in path], index, encoding.labels),
    )
