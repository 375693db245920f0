"""The recipe of an imputed model: impute, analyse all the completed data sets, and pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from analysis.imputation.recipe import ImputingRecipe
from analysis.inputs.design import Design
from analysis.models.recipe import Cite
from analysis.pooled.fits import Fits, fit_each
from analysis.regression.fit import Firth, LinearFit
from analysis.regression.solver.newton import CLOSE


class Analysis(Protocol):
    """What is done with the completed data sets of a sample or a resample."""

    @property
    def firth(self) -> Firth:
        """When Firth's estimates are used."""
        ...

    def __call__(self, designs: Sequence[Design]) -> LinearFit:
        """Give the pooled coefficients, which are all that a resample needs."""
        ...

    def fits(self, designs: Sequence[Design]) -> Fits:
        """Give each data set's fit, to full precision and with its covariance."""
        ...


@dataclass(frozen=True)
class SameTerms:
    """Fit terms that were fixed beforehand."""

    terms: tuple[int, ...]
    firth: Firth

    def __call__(self, designs: Sequence[Design]) -> LinearFit:
        """Give the pooled coefficients."""
        return fit_each(designs, self.terms, self.firth, tolerance=CLOSE, with_inference=False).mean

    def fits(self, designs: Sequence[Design]) -> Fits:
        """Give each data set's fit."""
        return fit_each(designs, self.terms, self.firth)


@dataclass(frozen=True, eq=False)
class PoolingRecipe(ImputingRecipe):
    """Impute, and fit the same terms to each completed data set."""

    inner: Analysis

    @property
    def prespecified(self) -> bool:
        """The terms were fixed beforehand."""
        return True

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        return f"The terms of {title} were fixed beforehand and fitted by logistic regression."

    def describe_validation(self, title: str, cite: Cite) -> str:
        """Write what became of the gaps in each resample."""
        return super().describe(title, cite)
