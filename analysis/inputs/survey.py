"""A survey as its user describes it, and the checks that turn that into a design."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_choice
from analysis.core.errors import DataError, SettingError, listing
from analysis.inputs.columns import Column, as_groups, as_numbers, name_rows
from analysis.inputs.outcome import value_label
from analysis.inputs.survey_design import Replicates, SurveyDesign

SINGLE_CLUSTER = ("refuse", "adjust", "average", "certainty")
# The factor on the replicates' sum of squares, from their number.
SCALES: dict[str, Callable[[int], float]] = {
    "brr": lambda count: 1 / count,
    "jackknife": lambda count: (count - 1) / count,
    "bootstrap": lambda count: 1 / (count - 1),
    "successive_difference": lambda count: 4 / count,
}

ColumnReader = Callable[[Column, str], pd.Series]


@dataclass(frozen=True, eq=False, kw_only=True)
class Survey:
    """What a survey's design has besides ``weights``, ``cluster`` and ``strata``.

    Pass it as ``survey=`` wherever those are taken.

    Parameters
    ----------
    subpopulation : str or array, optional
        True, or 1, in the rows to analyse. The other rows still count as part of the design.
    single_cluster : {"refuse", "adjust", "average", "certainty"}
        What a stratum with one cluster adds to a variance: its squared distance from the mean of
        all clusters, the mean of the other strata, or nothing. It is R's ``survey.lonely.psu``.
    replicates : list of str, or a table with a column for each replicate, optional
        Replicate weights, in place of ``strata``. Each is a whole weight, not a factor on one.
    scale : {"brr", "jackknife", "bootstrap", "successive_difference"}, float or list of float
        The factor on the replicates' squared deviations: by name, for all, or for each.
    mse : bool
        Measure those deviations from the full sample's estimate, and not from their own mean.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> top = an.Survey(subpopulation=data["rank"] <= 2)
    >>> an.logistic("admit ~ gpa", data, strata="rank", survey=top).n
    212
    """

    subpopulation: Column = None
    single_cluster: str = "refuse"
    replicates: Any = None
    scale: str | float | Sequence[float] | None = None
    mse: bool = False

    def __post_init__(self) -> None:
        check_choice("single_cluster", self.single_cluster, SINGLE_CLUSTER)
        if (self.replicates is None) != (self.scale is None):
            raise SettingError(
                "replicates and scale go together. The survey's guide gives the scale: a number, "
                f"or one of {listing(map(repr, SCALES))}."
            )
        if self.replicates is not None and len(self._replicate_columns) < 2:
            raise SettingError("replicates lists the columns of two or more replicate weights.")

    @property
    def _replicate_columns(self) -> list[Column]:
        if self.replicates is None or np.isscalar(self.replicates):
            return []
        if isinstance(self.replicates, pd.DataFrame):
            return [values for _, values in self.replicates.items()]
        if isinstance(self.replicates, list | tuple) or np.ndim(self.replicates) < 2:
            return list(self.replicates)
        return list(np.asarray(self.replicates).T)

    @property
    def headers(self) -> list[str]:
        """The columns that it names, which are no predictors."""
        given = [self.subpopulation, *self._replicate_columns]
        names = [getattr(column, "name", column) for column in given]
        # A Series such as age > 18 bears the name of the column that it was made from.
        if not isinstance(self.subpopulation, str):
            names = names[1:]
        return [name for name in names if isinstance(name, str)]

    def with_columns(self, change: Callable[[Column], Column]) -> "Survey":
        """Give the same survey with each of its columns changed, as for other rows."""
        replicates = [change(column) for column in self._replicate_columns]
        return replace(
            self, subpopulation=change(self.subpopulation), replicates=replicates or None
        )

    def design(
        self,
        column: ColumnReader,
        strata: Column,
        people: Floats,
        weights: Floats | None,
        cluster: Ints | None,
    ) -> SurveyDesign:
        """Count the units in each stratum of the whole sample, before any row is left out."""
        if strata is not None and self.replicates is not None:
            raise SettingError("Replicate weights already hold the strata. Give one of the two.")
        labels = None if strata is None else column(strata, "strata")
        of_row = np.zeros(len(people), np.int64) if labels is None else as_groups(labels)
        inside = None
        if self.subpopulation is not None:
            inside = _as_members(column(self.subpopulation, "subpopulation"))
        sizes = _count_units(of_row, people, cluster)
        if labels is not None and self.single_cluster == "refuse":
            alone = np.isin(of_row, np.flatnonzero(sizes == 1))
            _refuse_single(labels[alone if inside is None else alone & inside], cluster is not None)
        elif labels is not None and self.single_cluster != "adjust" and not (sizes > 1).any():
            raise DataError("Every stratum has a single cluster, so no error can be estimated.")
        replicates = None if self.replicates is None else self._read_replicates(column, weights)
        return SurveyDesign(
            of_row, sizes, labels is not None, self.single_cluster, inside, replicates
        )

    def _read_replicates(self, column: ColumnReader, weights: Floats | None) -> Replicates:
        if weights is None:
            raise SettingError("Replicate weights need the full sample's weights too.")
        given, counted = self._replicate_columns, weights > 0
        ratios = np.ones((len(weights), len(given)))
        for place, own in enumerate(given):
            values = column(own, "replicate weight")
            numbers = as_numbers(values)
            if (wrong := counted & ~np.isfinite(numbers)).any():
                raise DataError(
                    f"The replicate weight {values.name!r} has no finite value in "
                    f"{name_rows(values, wrong)}."
                )
            np.divide(numbers, weights, out=ratios[:, place], where=counted)
        return Replicates(ratios, self._scales(len(given)), bool(self.mse))

    def _scales(self, count: int) -> Floats:
        if isinstance(self.scale, str):
            check_choice("scale", self.scale, SCALES)
            return np.full(count, SCALES[self.scale](count))
        scales = pd.to_numeric(np.ravel(np.asarray(self.scale)), errors="coerce").astype(float)
        if len(scales) not in (1, count) or not (np.isfinite(scales) & (scales > 0)).all():
            raise SettingError(f"scale is a number above 0, or {count}: one for each replicate.")
        return np.resize(scales, count)


def _as_members(values: pd.Series) -> Bools:
    known = values.dropna()
    if not known.isin([0, 1]).all() and known.dtype.kind != "b":
        raise DataError(
            f"A subpopulation is marked by True or 1, and the other rows by False or 0, but "
            f"{values.name!r} has {value_label(known[~known.isin([0, 1])].iloc[0])}. "
            'Give a comparison, such as data["age"] >= 18.'
        )
    return (values == 1).to_numpy(dtype=bool, na_value=False)


def _count_units(of_row: Ints, people: Floats, cluster: Ints | None) -> Floats:
    """Count each stratum's clusters or, where there are none, its people."""
    rows, n_strata = np.flatnonzero((of_row >= 0) & (people > 0)), of_row.max(initial=0) + 1
    if cluster is None:
        return np.bincount(of_row[rows], people[rows], n_strata).astype(np.float64)
    rows = rows[cluster[rows] >= 0]
    of_cluster = np.full(cluster.max(initial=0) + 1, -1)
    of_cluster[cluster[rows]] = of_row[rows]
    return np.bincount(of_cluster[of_cluster >= 0], minlength=n_strata).astype(np.float64)


def _refuse_single(labels: pd.Series, has_clusters: bool) -> None:
    if labels.empty:
        return
    raise DataError(
        f"There is only one {'cluster' if has_clusters else 'person'} where {labels.name} is "
        f"{listing(map(value_label, labels.unique()))}, and a stratum's variance needs two. Merge "
        "it with a similar stratum or, in Python, choose Survey(single_cluster=...): "
        '"adjust" errs on the wide side, "average" takes the mean variance of the other strata, '
        'and "certainty" adds none. If rows were removed, keep them and give '
        "Survey(subpopulation=...)."
    )
