"""A logistic model of rows with gaps, which imputes them itself."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

import numpy as np
import pandas as pd

from analysis.core.checks import check_count
from analysis.core.errors import DataError, SettingError, listing
from analysis.core.notes import Note
from analysis.imputation.chained import diagnostics
from analysis.imputation.chained.imputer import Imputer
from analysis.imputation.incomplete import IncompleteDesign, read_incomplete
from analysis.imputation.new_rows.fit import with_filler
from analysis.imputation.new_rows.model import FillingModel
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset
from analysis.models.recipe import Cite, Training
from analysis.pooled.fits import Fits
from analysis.pooled.imputations import Imputations, draw_imputations
from analysis.pooled.model import PooledModel
from analysis.pooled.recipe import PoolingRecipe, SameTerms
from analysis.pooled.summaries import shares_by_value
from analysis.regression.fit import Firth, LogisticRecipe
from analysis.regression.logistic import fit_complete_rows, fit_whole
from analysis.regression.matched_sets import refuse_small_sets
from analysis.regression.model import LinearModel
from analysis.regression.updating import design_with

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Filling = TypeVar("Filling", bound=FillingModel)

# An imputed value is some person's own, so the mean of a very few would show it.
FEWEST_TO_DRAW, MOST_DRAWN = 10, 8
NOTHING_IMPUTED = Note("No predictor has a gap, so nothing was imputed.", "nothing_imputed")
AT_RANDOM = Note(
    "Imputation assumes that a gap has nothing to do with the value that is missing, once the "
    "outcome and the other columns are known. The data cannot check that.",
    "missing_at_random",
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ImputedModel(PooledModel, FillingModel):
    """A model from ``logistic(..., impute=...)``: pooled, and able to score a row with gaps.

    Attributes
    ----------
    imputations : int
        The number of completed data sets.
    drawn : Imputations
        The values that were drawn for the gaps.
    """

    drawn: Imputations

    @classmethod
    def from_imputations(
        cls,
        drawn: Imputations,
        recipe: PoolingRecipe,
        fits: Fits,
        *,
        notes: tuple[str, ...] = (),
        **given: Any,
    ) -> Self:
        """Build the model from the fits to a sample's imputations."""
        predictor = with_filler(fits.mean, drawn.imputer, drawn.draws)
        return cls.from_fits(
            Training(drawn.imputer.dataset, recipe, predictor),
            drawn.designs,
            fits,
            notes=(*notes, AT_RANDOM, *drawn.imputer.notes),
            drawn=drawn,
            **given,
        )

    def refitted(self, dataset: Any) -> LinearModel:
        """Impute and fit again on some of its rows. The record of any search is not kept."""
        recipe = self._recipe
        if recipe.prespecified and not has_gaps(dataset):
            return with_scoring_of_gaps(
                self._fit_unimputed(dataset, self.name), dataset, FillingModel
            )
        drawn = draw_imputations(dataset, self.imputations, recipe.seed, recipe.inner.fits)
        fits = recipe.inner.fits(drawn.designs)
        return ImputedModel.from_imputations(drawn, recipe, fits, name=self.name)

    @property
    def _recipe(self) -> PoolingRecipe:
        recipe = self.require_training("Imputing").recipe
        assert isinstance(recipe, PoolingRecipe)
        return recipe

    @property
    def imputing(self) -> dict[str, Any]:
        """The keywords with which another formula would be imputed alike."""
        auxiliary = list(self.drawn.imputer.dataset.auxiliary)
        return {"impute": self.imputations, "auxiliary": auxiliary, "seed": self._recipe.seed}

    def _subgroups(self, by: Column) -> Column:
        if by is None or isinstance(by, str):
            return by
        imputer = self.drawn.imputer
        values = imputer.dataset.column(by, "subgroup").iloc[imputer.source]
        return values.set_axis(self.completions[0].data.index)

    def gaps(self) -> pd.DataFrame:
        """Say how much of each column was imputed, how, and whether its chains settled.

        Returns
        -------
        DataFrame
            For each column with gaps: the people ``missing`` it, their ``share``, the ``method``,
            and Gelman and Rubin's ``r_hat``, which is near 1 where the chains agree.

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> data.loc[::5, "gre"] = None
        >>> int(an.logistic("admit ~ gre + gpa", data, impute=5).gaps().loc["gre", "missing"])
        80
        """
        imputer = self.drawn.imputer
        methods, dataset = imputer.methods, imputer.dataset
        missing = dataset.counts @ dataset.gaps[list(methods)].to_numpy()
        columns = {
            "missing": missing.round().astype(np.int64),
            "share": missing / dataset.counts.sum(),
            "method": list(methods.values()),
            "r_hat": diagnostics.convergence(imputer, self.drawn.draws).to_numpy(),
        }
        return pd.DataFrame(columns, pd.Index(list(methods), name="column"))

    def plot_imputed(self, fewest: int = FEWEST_TO_DRAW) -> "Figure":
        """Draw the imputed values of each predictor beside the observed ones, by level or band.

        Parameters
        ----------
        fewest : int
            A band holds this many people at least, and a column with fewer gaps is not drawn.

        Returns
        -------
        Figure

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> data.loc[::5, "gre"] = None
        >>> figure = an.logistic("admit ~ gre + gpa", data, impute=5).plot_imputed()
        """
        from analysis.plots.imputation import draw_imputed

        columns = self._require_drawable(fewest)
        return draw_imputed({name: shares_by_value(self.drawn, name, fewest) for name in columns})

    def plot_convergence(self, fewest: int = FEWEST_TO_DRAW) -> "Figure":
        """Draw the mean of each predictor's imputed values by iteration. It should not drift.

        Parameters
        ----------
        fewest : int
            A column with fewer gaps is not drawn.

        Returns
        -------
        Figure
            For a category, the mean is the share at its commonest level.

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> data.loc[::5, "gre"] = None
        >>> figure = an.logistic("admit ~ gre + gpa", data, impute=5).plot_convergence()
        """
        from analysis.plots.imputation import draw_chains

        traces = diagnostics.traces(self.drawn.imputer, self.drawn.draws)
        return draw_chains(traces[traces["column"].isin(self._require_drawable(fewest))])

    def drawable(self, fewest: int) -> list[str]:
        """Name the predictors to draw: the model's own before other candidates, by their gaps."""
        dataset, missing = self.drawn.imputer.dataset, self.gaps()["missing"]
        enough = missing.between(fewest, self.n - fewest) & missing.index.isin(dataset.headers)
        ranked = sorted(missing.index[enough], key=lambda n: (n not in self.headers, -missing[n]))
        return ranked[:MOST_DRAWN]

    def _require_drawable(self, fewest: int) -> list[str]:
        check_count("fewest", fewest)
        if columns := self.drawable(fewest):
            return columns
        raise DataError(f"No predictor has {fewest} gaps and as many values. Lower fewest.")

    def complete_cases(self) -> LinearModel:
        """Fit the same terms, with the same levels and knots, to the rows that have no gap in them.

        Returns
        -------
        LinearModel

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> data.loc[::5, "gre"] = None
        >>> an.logistic("admit ~ gre + gpa", data, impute=5).complete_cases().n
        320
        """
        dataset = self.drawn.imputer.dataset
        complete = ~dataset.gaps[self.headers].any(axis=1).to_numpy()
        if not complete.any():
            raise DataError("Every row has a gap, so there are no complete cases.")
        rows = dataset.take(complete, "a predictor is missing")
        model = self._fit_unimputed(rows, f"{self.name} (complete cases)")
        return model.with_prevalence(self.prevalence)

    def _fit_unimputed(self, rows: Dataset, name: str) -> LinearModel:
        # Its own encoding may have lost the names of rare levels, which the rows still have.
        design = design_with(self.fits.mean.reduced().encoding, rows)
        terms, firth = self.predictor.terms, self._recipe.inner.firth
        training = Training(design, LogisticRecipe(terms, firth), fit_whole(design, terms, firth))
        return LinearModel.from_training(training, name=name)

    def completed_data(self) -> pd.DataFrame:
        """Give the completed data sets as one long table, to be analysed elsewhere.

        Returns
        -------
        DataFrame
            The rows used, once for each imputation. As in mice, ``.imp`` numbers those from 1, and
            ``.id`` is the row's label. A row with a gap and a frequency is written out.

        Examples
        --------
        >>> import analysis as an
        >>> data = an.load_example("admissions")
        >>> data.loc[::5, "gre"] = None
        >>> len(an.logistic("admit ~ gre + gpa", data, impute=5).completed_data())
        2000
        """
        if self.drawn.imputer.dataset.counted_data is not None:
            raise SettingError(
                "Under cbind, the people of one row get different values, so its counts no longer "
                "hold. Give the events and non-events a row each, with their counts as frequency."
            )
        frequency, frames = self.sampling_columns.get("frequency"), []
        for number, design in enumerate(self.completions, 1):
            frame = design.data.drop(columns=[".imp", ".id"], errors="ignore")
            if design.sampling.frequency is not None:
                frame[frequency or "frequency"] = design.counts
            frame.insert(0, ".id", frame.index.to_flat_index())
            frame.insert(0, ".imp", number)
            frames.append(frame)
        return pd.concat(frames, ignore_index=True)

    def describe(self, title: str, cite: Cite) -> list[str]:
        """Write how it was fitted, for a report's methods."""
        return [
            *super().describe(title, cite),
            *self.describe_imputation(title, cite),
            self._recipe.describe_validation(title, cite),
        ]

    def describe_imputation(self, title: str, cite: Cite) -> list[str]:
        """Write how the gaps were filled and the fits pooled."""
        rule = ""
        if self.drawn.is_automatic:
            rule = f", a number chosen by von Hippel's two-stage rule {cite('von hippel')}"
        return [
            f"For {title}, missing values were taken to be missing at random, and imputed "
            f"{self.imputations:,} times (seed {self._recipe.seed}){rule}. "
            f"{self.drawn.imputer.describe(cite)}",
            f"Estimates were pooled by Rubin's rules {cite('rubin')}, with Wald intervals on "
            f"Barnard and Rubin's degrees of freedom {cite('barnard')}, and terms were tested by "
            f"the pooled Wald statistic D1 {cite('li')}, with Reiter's degrees of freedom "
            f"{cite('reiter')}.",
        ]

    def facts(self) -> dict[str, str]:
        """Give what is printed above the coefficients."""
        gaps = self.gaps()["missing"]
        imputed = listing(f"{name} in {count:,}" for name, count in gaps.items())
        return super().facts() | {"Imputed": imputed}


def fit_imputed(
    formula: str,
    data: pd.DataFrame,
    impute: int | Literal[True],
    seed: int,
    firth: Firth,
    name: str | None,
    auxiliary: str | Sequence[str] | None,
    **options: Any,
) -> LinearModel:
    """Fit a formula to all the rows that have an outcome. Without gaps, it is the usual fit."""
    design = read_incomplete(formula, data, auxiliary, takes_offsets=True, **options)
    if not has_gaps(design):
        model = fit_complete_rows(formula, data, firth, name, reserved=design.auxiliary, **options)
        model = replace(model, notes=(*model.notes, NOTHING_IMPUTED))
        return with_scoring_of_gaps(model, design, FillingModel)
    if firth is not True:
        refuse_small_sets(design)
    analysis = SameTerms(tuple(range(len(design.encoding.terms))), firth)
    drawn = draw_imputations(design, impute, seed, analysis.fits)
    recipe = PoolingRecipe(analysis, len(drawn.draws), seed)
    return ImputedModel.from_imputations(drawn, recipe, analysis.fits(drawn.designs), name=name)


def with_scoring_of_gaps(
    model: LinearModel, design: IncompleteDesign, kind: type[Filling]
) -> Filling:
    """Let the usual fit to rows without gaps score new rows that have some."""
    imputer = Imputer(replace(design, auxiliary=()))
    predictor = with_filler(model.predictor, imputer, imputer.draw([0]))
    own = {field.name: getattr(model, field.name) for field in fields(model)}
    return replace(kind(**own), predictor=predictor, takes_gaps=True)


def has_gaps(design: IncompleteDesign) -> bool:
    """Tell whether any column of the formula has a gap."""
    return bool(design.predictors.isna().any(axis=None))
