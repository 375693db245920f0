"""A fitted additive model: its curves, what matters in it, and the reasons for a risk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from analysis.additive_model.effects import Effect
from analysis.additive_model.explanation import Explanation, explain
from analysis.additive_model.notes import fit_notes
from analysis.additive_model.plain_terms import plain_terms
from analysis.additive_model.predictor import AdditivePredictor
from analysis.additive_model.recalibration import recalibrated
from analysis.additive_model.recipe import AdditiveRecipe
from analysis.additive_model.saved import SavedAdditiveModel
from analysis.additive_model.settings import Interactions, read_settings
from analysis.additive_model.spreads import Spread, spread_of
from analysis.additive_model.tables import (
    curve_table,
    importance_table,
    in_own_units,
    interaction_table,
)
from analysis.core.checks import check_count
from analysis.core.display import Summary
from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.for_models import disguise_of
from analysis.inputs.survey import Survey
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.model import Model
from analysis.models.no_imputation import without_imputation
from analysis.models.plain_terms import PlainTerms
from analysis.models.recalibration import Recalibration
from analysis.models.recipe import Scores, Training

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PRINTED_TERMS = 20


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AdditiveModel(Model):
    """A logistic model whose log odds are a sum of curves, levels and two-way interactions.

    Attributes
    ----------
    monotone : dict
        "up" or "down", for each column whose curve was constrained.
    interactions : list of tuple
        The pairs of columns that interact.
    """

    predictor: AdditivePredictor
    written_formula: str
    spreads: dict[str, Spread]
    monotone: dict[str, str] = field(default_factory=dict)
    reference: dict[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, dataset: AdditiveDataset, recipe: AdditiveRecipe, name: str | None) -> Self:
        """Fit the sample itself, with the intervals and histograms that resamples do without."""
        predictor = recipe.fit(dataset, dataset.counts, with_errors=True)
        sample = dataset.resample(dataset.counts)[1]
        spreads = {
            column: spread_of(
                effect.axes[0],
                dataset.variables[column],
                sample,
                is_date=dataset.data[column].dtype.kind == "M",
            )
            for column, effect in predictor.main_effects.items()
        }
        signs = recipe.settings.signs
        return cls.from_training(
            Training(dataset, recipe, predictor),
            name=name,
            written_formula=write_formula(dataset.outcome.name, dataset.formula.terms),
            inference=predictor.uncertainty and predictor.uncertainty.inference(),
            spreads=spreads,
            monotone={column: "up" if sign > 0 else "down" for column, sign in signs.items()},
            reference={column: value_label(level) for column, level in dataset.reference.items()},
            notes=fit_notes(dataset, sample, predictor),
        )

    def refitted(self, dataset: Dataset) -> Model:
        """Rerun the recipe on some of its rows."""
        recipe = self.require_training("Refitting").recipe
        assert isinstance(recipe, AdditiveRecipe)
        return self.fit(AdditiveDataset.of(dataset), recipe, self.name)

    @property
    def formula(self) -> str:
        """The formula, written out in full."""
        return self.written_formula

    @property
    def terms(self) -> list[str]:
        """The columns and interactions that have an effect."""
        return [":".join(map(quote, effect.columns)) for effect in self.predictor.effects[1:]]

    @property
    def interactions(self) -> list[tuple[str, ...]]:
        """The pairs of columns that interact."""
        return [effect.columns for effect in self.predictor.interactions]

    def score_columns(self, columns: pd.DataFrame, with_errors: bool = False) -> Scores:
        return self.predictor.score(columns, with_errors=with_errors)

    def _read_values(self, values: pd.DataFrame) -> pd.DataFrame:
        """Also refuse a value that borrows another's effect, as its interval would be false."""
        read = super()._read_values(values)
        for name in values:
            self._check_has_effect(str(name))
            if reasons := self.predictor.doubts(read[name]):
                raise DataError(
                    f"The model has learnt no effect for such a value: {listing(reasons)}. "
                    f"curve({name!r}) shows the values that it knows."
                )
        return read

    def _check_has_effect(self, column: str) -> None:
        if column not in self.headers:
            raise SettingError(unknown("predictor", column, self.headers))
        if column not in self.spreads:
            raise SettingError(f"{column!r} has no effect in this model. Its notes say why.")

    def _recalibrated(self, line: Recalibration, dataset: Dataset) -> Model:
        predictor = recalibrated(self.predictor, line)
        inference = predictor.uncertainty.inference() if predictor.uncertainty else None
        return replace(self, predictor=predictor, inference=inference)

    def _refit_to(self, dataset: Dataset) -> Model:
        grouped = replace(dataset, reference=self.reference).with_subjects_or_copies()
        rows = AdditiveDataset.of(grouped)
        return self.fit(rows, AdditiveRecipe(read_settings(rows, self.monotone, "auto")), self.name)

    def importance(self) -> pd.DataFrame:
        """Say how much each term matters, from the most down.

        Returns
        -------
        DataFrame
            By term: its ``kind``; its ``importance``, which is the standard deviation of its part
            of the log odds over the training rows; its ``share`` of all the importance; and its
            ``effective_df``, which is near 0 for a term that was shrunk away.
        """
        return importance_table(self.predictor)

    def curve(self, column: str, level: float = 0.95) -> pd.DataFrame:
        """Give what one column adds to the log odds, with pointwise intervals.

        The effect is measured from the average training row, or from a category's ``reference``.
        It leaves out any interaction: ``effect`` gives whole risks.

        Parameters
        ----------
        column : str
        level : float

        Returns
        -------
        DataFrame
            ``value, level, estimate, ci_low, ci_high, share``. A knot has a ``value``, and the
            curve is straight between knots, and flat beyond.
            A level, code or gap has a ``level`` and a ``share``
            of the training rows.
        """
        self._check_has_effect(column)
        spread, reference = self.spreads[column], self.reference.get(column)
        return curve_table(self.predictor, column, spread, reference, level)

    def interaction(self, first: str, second: str) -> pd.DataFrame:
        """Give what a pair adds to the log odds, beyond its two curves.

        Parameters
        ----------
        first, second : str

        Returns
        -------
        DataFrame
            A row for each knot or level of ``first``, and a column for each of ``second``.
        """
        effect = self._pair(first, second)
        table = interaction_table(effect, self.spreads)
        return table if effect.columns[0] == first else table.T

    def _pair(self, first: str, second: str) -> Effect:
        for effect in self.predictor.interactions:
            if set(effect.columns) == {first, second}:
                return effect
        found = listing(effect.name for effect in self.predictor.interactions) or "none"
        raise SettingError(f"The model has no interaction {first} × {second}. It has {found}.")

    def explain(self, rows: pd.DataFrame | pd.Series | Mapping[str, Any]) -> Explanation:
        """Say why some rows got their risks.

        Parameters
        ----------
        rows : DataFrame, Series or dict
            A Series or a dict is one person.

        Returns
        -------
        Explanation
            It prints the largest contributions, and has ``to_frame()`` and ``plot()``.
        """
        if isinstance(rows, pd.Series | Mapping):
            label = getattr(rows, "name", None)
            rows = pd.DataFrame([dict(rows)], index=[0 if label is None else label])
        unscored = self.score_rows(rows).unscored
        if reasons := [reason for reason, where in unscored.items() if where.any()]:
            raise DataError(f"Some rows have no risk to explain: {listing(reasons)}.")
        return explain(self.predictor, self.read_columns(rows), self.outcome)

    def plot_importance(self, most: int = 15, ax: "Axes | None" = None) -> "Axes":
        """Draw the importance of the terms that matter most.

        Parameters
        ----------
        most : int
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.additive import draw_importance

        check_count("most", most)
        return draw_importance(self.importance().head(most), ax)

    def plot_curve(self, column: str, level: float = 0.95, ax: "Axes | None" = None) -> "Axes":
        """Draw ``curve`` as odds ratios, over a histogram of the training rows.

        Parameters
        ----------
        column : str
        level : float
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.additive_curves import draw_curve

        return draw_curve(self._picture(column, level), ax)

    def plot_curves(
        self, columns: Sequence[str] | None = None, most: int = 9, level: float = 0.95
    ) -> "Figure":
        """Draw several curves on one scale.

        Parameters
        ----------
        columns : sequence of str, optional
            By default, the ``most`` that matter most.
        most : int
        level : float

        Returns
        -------
        Figure
        """
        from analysis.plots.additive_curves import draw_curves

        check_count("most", most)
        if columns is None:
            columns = [term for term in self.importance().index if term in self.spreads][:most]
        names = [columns] if isinstance(columns, str) else columns
        if not len(names):
            raise SettingError("There is no curve to draw.")
        return draw_curves([self._picture(name, level) for name in names])

    def _picture(self, column: str, level: float) -> Any:
        from analysis.plots.additive_curves import Curve

        table, spread = self.curve(column, level), self.spreads[column]
        edges = in_own_units(spread.edges, spread)
        reference = self.reference.get(column)
        against = reference if reference in set(table["level"]) else None
        return Curve(column, table, edges, spread.bins, against)

    def plot_interaction(self, first: str, second: str, ax: "Axes | None" = None) -> "Axes":
        """Draw ``interaction`` as a grid of odds ratios.

        Parameters
        ----------
        first, second : str
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.additive import draw_interaction

        return draw_interaction(self.interaction(first, second), ax)

    def plain_terms(self) -> PlainTerms:
        """Give the model as levels, straight pieces and their products."""
        return plain_terms(self.predictor.effects, self.predictor.uncertainty)

    def disguised(self) -> Self:
        """Give the same model with placeholders for levels whose many rows are a few subjects'."""
        disguise = disguise_of(self.require_training("Hiding rare levels").dataset)
        predictor = self.predictor.relabelled(disguise.label)
        needed = disguise.for_levels(predictor.levels)
        if not needed.placeholders:
            return self
        return replace(
            self,
            predictor=predictor,
            reference={name: disguise.label(name, text) for name, text in self.reference.items()},
            saved_codebook=self.codebook,
            disguise=needed,
        )

    def to_saved(self) -> SavedAdditiveModel:
        """Give the model as the plain data that its file holds."""
        return SavedAdditiveModel.of(self)

    def to_frame(self) -> pd.DataFrame:
        """Give ``importance``."""
        return self.importance()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        table, facts, notes = self.importance(), self.facts(), list(self.notes)
        if self.monotone:
            facts["Monotone"] = listing(f"{name} {way}" for name, way in self.monotone.items())
        facts["Effective df"] = f"{1 + table['effective_df'].sum():.1f}"
        notes.append(
            "Importance is the standard deviation of a term's part of the log odds. There are no "
            "p-values, since the data chose the shapes and the shrinkage."
        )
        if len(table) > PRINTED_TERMS:
            notes.append(f"importance() gives all {len(table):,} terms.")
        return Summary(self.method, facts, table.head(PRINTED_TERMS), notes)


@without_imputation("It keeps the rows with gaps as they are.")
def additive(
    formula: str,
    data: pd.DataFrame,
    *,
    monotone: Mapping[str, str] | None = None,
    interactions: Interactions = "auto",
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    groups: Column = None,
    name: str | None = None,
) -> AdditiveModel:
    """Fit a logistic model that finds its own curves, on every row that has an outcome.

    The log odds are ``b + f1(x1) + f2(x2) + ... + g(xi, xj) + ...``: a smooth curve for each
    number, shrunken levels for each category, an effect for each kind of gap, and the two-way
    interactions that the data clearly call for. The shrinkage tunes itself.

    Parameters
    ----------
    formula : str
        The outcome and the columns, as in ``"died ~ ."`` or ``"died ~ age + factor(stage)"``.
        An interaction written as ``age:sex`` is always fitted.
    data : DataFrame
    monotone : dict, optional
        "up" or "down" for any number whose risk may only rise, or only fall, as it grows.
        Such a column takes part in no interaction.
    interactions : "auto", "none" or list of pairs
        Search for interactions, fit none but the formula's, or fit just these as well.
    event, frequency, name
        As for ``logistic``.
    reference : dict, optional
        For any category, the level against which ``curve`` shows the others. It makes a numeric
        column a category, and changes no risk otherwise.
    weights, cluster : str or array, optional
        Sampling weights, and groups of rows that are not independent. Both increase the shrinkage
        and widen the intervals.
    groups : str, array or False, optional
        Rows that count as one cluster, if there is no cluster. The default is a subject's
        key that repeats, or else exact copies. False treats the rows as independent.
    strata, survey : optional
        Validation follows them. The curves' bands take no credit for strata, and replicate
        weights are refused.

    Returns
    -------
    AdditiveModel

    See Also
    --------
    logistic : Straight lines, or shapes that you choose, with odds ratios and tests.

    Examples
    --------
    >>> import analysis as an
    >>> model = an.additive("admit ~ .", an.load_example("admissions"), monotone={"gpa": "up"})
    >>> model.curve("gpa")["estimate"].is_monotonic_increasing
    True
    """
    rows = read_dataset(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
        keep_gaps=True,
    )
    if rows.sampling.replicates is not None:
        raise SettingError("additive cannot honour replicate weights. Give cluster and strata.")
    dataset = AdditiveDataset.of(rows.with_subjects_or_copies(groups))
    recipe = AdditiveRecipe(read_settings(dataset, monotone, interactions))
    return AdditiveModel.fit(dataset, recipe, name)
