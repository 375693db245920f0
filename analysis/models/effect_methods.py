"""The methods by which any model tells what one predictor does."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.checks import check_choice
from analysis.core.errors import SettingError, listing
from analysis.core.estimate import Estimate
from analysis.inputs.columns import Column, get_column
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.sampling import Sampling
from analysis.kernels.blas import one_thread
from analysis.models.contrasts import (
    SCALES,
    AverageEffect,
    AverageEffects,
    Change,
    Standardization,
    odds_ratio,
)
from analysis.models.inference import Inference
from analysis.models.linear_predictor import LinearPredictor
from analysis.models.row_scorer import RowScorer

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class EffectMethods(RowScorer):
    """Curves of risk, contrasts and average effects."""

    def effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """Predict across one column's range, with the other columns held still.

        Parameters
        ----------
        column : str
        by : str, optional
            A second column: a curve for each of its levels, or for its quartiles.
        at : dict, optional
            Values for the other columns. The default is the median or the commonest level.
        level : float

        Returns
        -------
        DataFrame
            The values used, then ``estimate, ci_low, ci_high, log_odds``.
        """
        from analysis.models.effects import effect_grid

        dataset = self.require_training("Effects").dataset
        grid = effect_grid(dataset, self.headers, column, by, at or {})
        figures = self.predict(grid, level)[["estimate", "ci_low", "ci_high", "log_odds"]]
        if clash := set(figures) & set(grid):
            raise SettingError(
                f"Rename the column {clash.pop()!r}: a table of effects has one of its own."
            )
        return grid.join(figures)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        *,
        at: dict[str, Any] | None = None,
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw ``effect`` with its intervals.

        Parameters
        ----------
        column, by, at, level
            As for ``effect``.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.effects import draw_effect

        label = f"Probability that {self.outcome.name} = {self.outcome.event}"
        return draw_effect(self.effect(column, by, at=at, level=level), column, by, label, ax)

    @one_thread()
    def contrast(
        self,
        column: str,
        first: object,
        second: object,
        at: Mapping[str, Any] | None = None,
        *,
        level: float = 0.95,
    ) -> Estimate:
        """Give the odds ratio of a predictor's second value against its first.

        Parameters
        ----------
        column : str
        first, second
            Two numbers, or two levels.
        at : dict, optional
            Values of the columns that it interacts with. The default is the median or the
            commonest level, and the result's label states them.
        level : float

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gpa * factor(rank)", an.load_example("admissions"))
        >>> model.contrast("gpa", 3, 4, at={"rank": 1}).label
        'Odds ratio for gpa 4 against 3, at rank = 1'
        """
        from analysis.models.effects import contrast_rows

        predictor, inference = self._for_contrasts("A contrast")
        change = Change(column, first, second)
        dataset = self.training.dataset if self.training else None
        pair = contrast_rows(dataset, self.headers, change, predictor.partners(column), at or {})
        return odds_ratio(predictor, inference, change, self._read_values(pair), level)

    @one_thread()
    def average_effect(
        self,
        column: str,
        first: object,
        second: object,
        scale: str = "difference",
        *,
        by: Column = None,
        data: pd.DataFrame | None = None,
        frequency: Column = None,
        weights: Column = None,
        level: float = 0.95,
    ) -> AverageEffect | AverageEffects:
        """Compare the mean risk with everybody at a second value to that with everybody at a first.

        Parameters
        ----------
        column : str
        first, second
            Two numbers, or two levels.
        scale : {"difference", "ratio", "odds_ratio"}
        by : str or array, optional
            Subgroups, within each of which to take the means.
        data : DataFrame, optional
            The people to standardize to. The default is the training rows, with their weights.
        frequency, weights : str or array, optional
            For ``data``. By default the model's own, where it has columns of those names.
        level : float

        Returns
        -------
        Estimate
            With the two standardized risks as ``risks``. Under ``by``, a table of such estimates.

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("mscd ~ eversmk * lastage", an.load_example("smoking"))
        >>> model.average_effect("eversmk", 0, 1, scale="ratio").ci_low > 1
        True
        """
        from analysis.models.effects import check_predictors

        predictor, inference = self._for_contrasts("An average effect")
        check_choice("scale", scale, SCALES)
        check_predictors([column], self.headers)
        sampling = {"frequency": frequency, "weights": weights}
        if data is None:
            dataset = self.require_training("An average effect without data").dataset
            data, rows = dataset.data, dataset.rows
            others, own = dataset.predictors, dataset.sampling
            if dataset.reweighting is not None:
                own = dataset.reweighting.applied(own, dataset.events)
            if frequency is not None or weights is not None:
                raise SettingError("frequency and weights belong with data. Give that too.")
        else:
            data = with_text_headers(data)
            people, given, rows = self.as_population(data, sampling)
            others = self._read(people, [h for h in self.headers if h != column]).data
            own = Sampling.read(len(rows), people, **{role: given.get(role) for role in sampling})
        values = self._read_values(pd.DataFrame({column: [first, second]}))[column]
        at_first, at_second = (
            others.assign(**{column: values.array.take(np.full(len(rows), side))})
            for side in (0, 1)
        )
        standardized = Standardization.of(
            predictor,
            inference,
            Change(column, first, second),
            (at_first, at_second),
            np.nan_to_num(own.mass(len(rows))),
            np.nan_to_num(own.people(len(rows))),
        )
        if by is None:
            return standardized.effect(scale, level)
        return standardized.by_subgroup(get_column(by, data, "subgroup").iloc[rows], scale, level)

    def _for_contrasts(self, purpose: str) -> tuple[LinearPredictor, Inference]:
        inference = self.require_inference(purpose)
        if not isinstance(self.predictor, LinearPredictor):
            raise SettingError(f"{purpose} cannot be had from a model fitted by: {self.method}.")
        return self.predictor, inference

    def _read_values(self, values: pd.DataFrame) -> pd.DataFrame:
        """Read values that the user typed, refusing any that their column cannot hold."""
        read = self._read(values, list(values.columns))
        if reasons := [why for why, where in read.unreadable.items() if where.any()]:
            raise SettingError(f"The values cannot be used: {listing(reasons)}.")
        return read.data
