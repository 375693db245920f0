"""Imputation as a step of a recipe, so that validation does it again in each resample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.imputation.chained.imputer import Imputer
from analysis.imputation.incomplete import IncompleteDesign
from analysis.imputation.new_rows.fit import FillingFit, with_filler
from analysis.inputs.design import Design
from analysis.models.recipe import Cite, Recipe
from analysis.regression.fit import LinearFit, fit_cost

# Averaging over the resamples does what more imputations in each of them would.
IMPUTATIONS_IN_RESAMPLE = 5
# Weighing and drawing cost at least this many multiplications a row, however few the columns.
DRAW_COST = 250


@dataclass(frozen=True, eq=False)
class ImputingRecipe(Recipe[IncompleteDesign]):
    """Impute the counted rows from each other, and fit to the completions.

    The other rows play no part, and its predictor completes them without their outcome.

    Attributes
    ----------
    inner
        Gives one fit from all the completed designs, each of which has its own ``counts``.
    imputations
        How many the whole sample has. A resample has fewer.
    """

    inner: Callable[[Sequence[Design]], LinearFit]
    imputations: int
    seed: int = 0

    method = "Logistic regression with multiple imputation"
    takes_gaps = True

    def fit(self, dataset: IncompleteDesign, counts: Floats) -> FillingFit:
        """Fit to a resample, or raise FitError."""
        number = self.imputations
        if not np.array_equal(counts, dataset.counts):
            number = min(number, IMPUTATIONS_IN_RESAMPLE)
        imputer = Imputer(dataset, counts, self.seed)
        imputations = imputer.draw(range(number))
        return with_filler(self.inner(imputer.designs(imputations)), imputer, imputations)

    def cost(self, dataset: IncompleteDesign, fitted: LinearFit) -> float:
        """Count one refit's multiplications."""
        imputer = Imputer(dataset)
        passes = imputer.iterations * len(imputer.layout.incomplete)
        each_pass = fit_cost(dataset, fitted) + DRAW_COST * len(dataset)
        return each_pass * (1 + passes) * IMPUTATIONS_IN_RESAMPLE

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        return (
            f"In validating {title}, the gaps were imputed again in each resample from its own "
            f"rows, {min(self.imputations, IMPUTATIONS_IN_RESAMPLE)} times. A row with a gap was "
            "scored, there and in any other data, without its outcome: by its mean risk over the "
            "values that the model's other predictors suggested."
        )
