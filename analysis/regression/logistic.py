"""Logistic regression of a formula on its complete rows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.core.errors import SeparationError, listing
from analysis.inputs.design import Design, build_design
from analysis.models.recipe import Training
from analysis.regression.degeneracy import separating_terms
from analysis.regression.fit import Firth, LinearFit, LogisticRecipe, fit_terms
from analysis.regression.matched_sets import refuse_small_sets
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import EXACT


def fit_complete_rows(
    formula: str, data: pd.DataFrame, firth: Firth, name: str | None = None, **options: Any
) -> LinearModel:
    """Fit a formula to the rows without a gap. The options are those of ``read_dataset``."""
    design = build_design(formula, data, takes_offsets=True, **options)
    if firth is not True:
        refuse_small_sets(design)
    terms = tuple(range(len(design.encoding.terms)))
    fit = fit_whole(design, terms, firth)
    recipe = LogisticRecipe(terms, firth, None if fit.firth else fit.coefficients)
    return LinearModel.from_training(Training(design, recipe, fit), name=name)


def fit_whole(design: Design, terms: tuple[int, ...], firth: Firth) -> LinearFit:
    """Fit terms to the sample itself, to full precision, naming any that forbid it."""
    try:
        return fit_terms(design, design.counts, terms, firth=firth, tolerance=EXACT)
    except SeparationError:
        raise separation_error(design, terms) from None


def separation_error(design: Design, terms: Sequence[int]) -> SeparationError:
    """Give the error that names the terms which separate the outcomes."""
    return SeparationError(
        f"The outcomes are separated by {listing(separating_terms(design, terms))}, so no "
        'finite maximum-likelihood estimate exists. Use firth="auto", or change the terms.'
    )
