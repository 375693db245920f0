"""A sample's imputations: how many to make, and the completed data sets that they give."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from analysis.core.estimate import critical_z
from analysis.imputation.chained.imputer import Imputation, Imputer
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.design import Design
from analysis.pooled.fits import Fits

PILOT = 20
# From one seed to another, a standard error should vary by about this share of itself.
STD_ERROR_VARIATION = 0.05
# Completed matrices are kept while they have this many cells in all, and built anew beyond it.
MOST_KEPT_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Imputations:
    """The fillings of a sample's gaps.

    Attributes
    ----------
    is_automatic
        Whether their number was chosen from the data.
    """

    imputer: Imputer
    draws: list[Imputation]
    is_automatic: bool = False

    @cached_property
    def designs(self) -> Sequence[Design]:
        """The completed data sets."""
        return kept_if_small(self.imputer.designs(self.draws))


def kept_if_small(designs: Sequence[Design]) -> Sequence[Design]:
    """Build a lazy sequence's designs once and for all, unless that would take much memory."""
    return list(designs) if designs[0].xt.size * len(designs) <= MOST_KEPT_CELLS else designs


def draw_imputations(
    design: IncompleteDesign,
    number: int | Literal[True],
    seed: int,
    analyse: Callable[[Sequence[Design]], Fits],
) -> Imputations:
    """Impute so many times or, for True, as often as the analysis of a pilot calls for."""
    imputer = Imputer(design, seed=seed)
    if number is not True:
        return Imputations(imputer, imputer.draw(range(number)))
    pilot = Imputations(imputer, imputer.draw(range(PILOT)), is_automatic=True)
    fits = analyse(pilot.designs)
    slopes = np.eye(len(fits.mean.columns))[:, 1:]
    needed = imputations_needed(fits.inference.share_from_gaps(slopes).max(initial=0), PILOT)
    if needed <= PILOT:
        return pilot
    return Imputations(imputer, pilot.draws + imputer.draw(range(PILOT, needed)), is_automatic=True)


def imputations_needed(missing_information: float, pilot: int) -> int:
    """Apply von Hippel's (2020) quadratic rule to the upper 95% limit of a pilot's fraction."""
    upper = expit(logit(missing_information) + critical_z(0.95) * math.sqrt(2 / pilot))
    return math.ceil(1 + (upper / STD_ERROR_VARIATION) ** 2 / 2)
