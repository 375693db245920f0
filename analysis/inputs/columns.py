"""Finding a column, and checking the ones that hold numbers, weights or groups."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, listing, unknown
from analysis.core.limits import EXACT_WHOLE

if TYPE_CHECKING:
    from analysis.resampling.bootstrap import Bootstrap
    from analysis.resampling.folds import Folds

# Between these, products of a few sampling weights neither overflow nor vanish.
LEAST_WEIGHT, MOST_WEIGHT = 1e-30, 1e30

# A column is an array, or a name in a frame.
Column = Any


def check_frame(data: object) -> pd.DataFrame:
    """Give a pandas or polars frame as a pandas one, and refuse anything else."""
    data = _from_polars(data)
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"The data must be a pandas or polars DataFrame, not {type(data).__name__}. "
            "read_data(path) reads one from a file."
        )
    return data


def _from_polars(given: Any) -> Any:
    if not type(given).__module__.startswith("polars."):
        return given
    if type(given).__name__ == "LazyFrame":
        given = given.collect()
    return given.to_pandas() if hasattr(given, "to_pandas") else given


def get_column(column: Column, data: pd.DataFrame | None, role: str) -> pd.Series:
    """Resolve a name or an array to a Series, named by its header or else by its role."""
    data = _from_polars(data)
    if (converted := _from_polars(column)) is not column:
        # A polars column has no row labels, so it matches by position.
        fits = data is not None and len(data) == len(converted)
        column = converted.set_axis(data.index) if data is not None and fits else converted
    if isinstance(column, str):
        if data is None:
            raise DataError(f"The {role} is given by name ({column!r}), so pass data as well.")
        if column not in check_frame(data).columns:
            raise DataError(unknown("column", column, data.columns))
        values = data[column]
        if isinstance(values, pd.DataFrame):
            raise DataError(f"{values.shape[1]} columns are called {column!r}. Rename all but one.")
        return values
    if np.ndim(column) != 1:
        raise DataError(f"The {role} must be one column of values.")
    if data is not None and len(column) != len(data):
        raise DataError(f"The {role} has {len(column):,} values but the data {len(data):,} rows.")
    if not isinstance(column, pd.Series):
        return pd.Series(column, index=None if data is None else data.index, name=role, copy=False)
    if data is not None and not column.index.equals(data.index):
        raise DataError(
            f"The {role} and the data have different row labels, so their rows may not match. "
            "Align them, or pass a plain array to match by position."
        )
    return column if column.name is not None else column.rename(role)


def name_rows(values: pd.Series, where: Bools) -> str:
    """Name the rows at fault by their labels: ``rows 3, 7 and 12``."""
    labels = values.index[where]
    shown = [*labels[:5], *([f"{len(labels) - 5:,} more"] if len(labels) > 5 else [])]
    return f"row{'s' * (len(labels) > 1)} {listing(shown)}"


def as_numbers(values: pd.Series) -> Floats:
    """Give a column as floats with NaN for gaps, naming the rows that hold something else."""
    if narrow := narrow_float(values):
        return as_decimals(values.to_numpy(dtype=narrow, na_value=np.nan))
    if pd.api.types.is_datetime64_any_dtype(values):
        epoch = pd.Timestamp(0, tz=values.dt.tz and "UTC")
        values = (values - epoch) / pd.Timedelta(days=1)
    elif pd.api.types.is_timedelta64_dtype(values):
        values = values / pd.Timedelta(days=1)
    elif not pd.api.types.is_numeric_dtype(values):
        numbers = pd.to_numeric(values.astype(object), errors="coerce")
        words = (numbers.isna() & values.notna()).to_numpy()
        if words.any():
            raise DataError(
                f"{values.name!r} must hold numbers, but has {values[words].iloc[0]!r} "
                f"({name_rows(values, words)})."
            )
        values = numbers
    if values.dtype == np.float64:
        return values.to_numpy()
    return values.to_numpy(dtype=np.float64, na_value=np.nan)


def narrow_float(values: pd.Series) -> type | None:
    """Give the type of a column that holds single- or half-precision numbers, or else None."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    elif isinstance(dtype, pd.SparseDtype):
        dtype = dtype.subtype
    stored = getattr(getattr(dtype, "numpy_dtype", dtype), "type", None)
    return stored if stored in (np.float32, np.float16) else None


def as_decimals(values: NDArray[Any]) -> Floats:
    """Widen single- or half-precision numbers to the decimals that they show.

    A stored 0.7 would otherwise become 0.699999988, and fall short of a cut-off of 0.7.
    """
    from analysis.kernels.decimals import shortest_decimals
    from analysis.kernels.ranks import frozen

    doubles = np.full(len(values), np.nan)
    if values.dtype == np.float32:
        shortest_decimals(frozen(values, np.float32), doubles)
    # Going through text is exact at any size, but a hundred times as slow.
    rest = np.flatnonzero(np.isnan(doubles) & ~np.isnan(values))
    distinct, places = np.unique(values[rest], return_inverse=True)
    doubles[rest] = distinct.astype(str).astype(np.float64)[places]
    return doubles


def as_weights(values: pd.Series, *, whole: bool) -> Floats:
    """Check frequencies (``whole``) or sampling weights. Gaps stay NaN."""
    numbers = as_numbers(values)
    wrong = (numbers < 0) | np.isinf(numbers)
    if whole:
        wrong |= numbers > np.floor(numbers)
    if wrong.any():
        kind = "Frequencies must be whole numbers" if whole else "Weights must be finite numbers"
        raise DataError(
            f"{kind} of 0 or more, but {values.name!r} has {numbers[wrong][0]:g} "
            f"({name_rows(values, wrong)})."
        )
    if whole and np.nansum(numbers.clip(max=2 * EXACT_WHOLE)) > EXACT_WHOLE:
        raise DataError(
            f"The frequencies in {values.name!r} add up to more people than can be counted "
            f"({EXACT_WHOLE:,}). If they are sampling weights, give them as weights."
        )
    return numbers


def as_groups(values: pd.Series) -> Ints:
    """Number the distinct values from 0 in sorted order. Gaps get -1."""
    return pd.factorize(values, sort=True)[0].astype(np.int64, copy=False)


@dataclass(frozen=True, eq=False)
class Sampling:
    """The sampling design: how rows stand for people, and which people are independent.

    It alone knows how estimates vary from sample to sample: by formula (``covariance``, ``df``)
    and by resampling (``bootstrap``, ``folds``). A row has these amounts:

    frequency
        The user's column: the row is this many identical, independent people.
    people
        The frequency, or 1 where none was given.
    counts
        The row's people in one resample: 0 if it is left out, more if it is drawn again.
    weights
        The user's sampling weights: each person in the row represents this many.
    mass
        What the row weighs in an estimate: its people (or counts) times its sampling weight.

    Attributes
    ----------
    frequency, weights : ndarray or None
    cluster : ndarray or None
        Rows with the same number, from 0, are not independent. A *unit* is a cluster or, where
        there are none, a person.
    """

    frequency: Floats | None = None
    weights: Floats | None = None
    cluster: Ints | None = None

    @classmethod
    def read(
        cls,
        n_rows: int,
        data: pd.DataFrame | None,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
    ) -> "Sampling":
        """Resolve and check the three columns. Use ``unusable`` and ``take`` next."""

        def column(given: Column, role: str) -> pd.Series:
            values = get_column(given, data, role)
            if len(values) != n_rows:
                raise DataError(f"{role} has {len(values):,} values for {n_rows:,} rows.")
            return values

        return cls(
            None if frequency is None else as_weights(column(frequency, "frequency"), whole=True),
            None if weights is None else as_weights(column(weights, "weights"), whole=False),
            None if cluster is None else as_groups(column(cluster, "cluster")),
        )

    def unusable(self) -> dict[str, Bools]:
        """Mark the rows that cannot count, by reason."""
        reasons = {}
        for name, values in (("frequency", self.frequency), ("weight", self.scaled_weights)):
            if values is not None:
                reasons[f"{name} is missing or 0"] = ~(values > 0)
        if self.cluster is not None:
            reasons["cluster is missing"] = self.cluster < 0
        return reasons

    def take(self, rows: Bools | Ints) -> "Sampling":
        """Keep some rows, numbering their clusters afresh."""
        return Sampling(
            None if self.frequency is None else self.frequency[rows],
            None if self.weights is None else self.weights[rows],
            None if self.cluster is None else as_groups(pd.Series(self.cluster[rows])),
        )

    def grouped(self, groups: Ints | None) -> "Sampling":
        """Give the same design with these groups of rows as its clusters."""
        return replace(self, cluster=groups)

    def difference(self, other: "Sampling") -> str | None:
        """Name the first keyword in which two designs of the same rows differ, if any does."""
        for name, own in vars(self).items():
            others = getattr(other, name)
            if own is not others and not np.array_equal(own, others):
                return name
        return None

    @property
    def independent(self) -> bool:
        """Whether the people are a plain sample: no sampling weights and no clusters."""
        return self.weights is None and self.cluster is None

    @property
    def n_clusters(self) -> int:
        """The number of clusters, or 0 if the design has none."""
        return 0 if self.cluster is None else int(self.cluster.max()) + 1

    @property
    def weight_unit(self) -> float:
        """The sampling weight that has a mass of 1. It is 1 unless the weights are extreme."""
        largest = 0 if self.weights is None else np.fmax.reduce(self.weights, initial=0)
        if largest == 0 or LEAST_WEIGHT < largest < MOST_WEIGHT:
            return 1.0
        return float(largest)

    @property
    def scaled_weights(self) -> Floats | None:
        """The sampling weights in their ``weight_unit``, which are safe to multiply together."""
        return None if self.weights is None else self.weights / self.weight_unit

    def people(self, n_rows: int) -> Floats:
        """Give how many people each row is."""
        return np.ones(n_rows) if self.frequency is None else self.frequency

    def mass(self, n_rows: int) -> Floats:
        """Give what each row weighs in an estimate. A total to show needs ``weight_unit``."""
        people, weights = self.people(n_rows), self.scaled_weights
        return people if weights is None else people * weights

    def units(self, members: Bools) -> int:
        """Count the independent units that have a row among the members."""
        if self.cluster is not None:
            return int(np.count_nonzero(np.bincount(self.cluster[members])))
        if self.frequency is not None:
            return int(self.frequency[members].sum())
        return int(np.count_nonzero(members))

    def effective_size(self, members: Bools) -> float:
        """Give how many equally weighted units the members are worth, by Kish's formula."""
        if self.independent:
            return float(self.units(members))
        shares = self._shares(np.flatnonzero(members), len(members))
        if self.cluster is None:
            return float(1 / (shares**2 / self.people(len(members))[members]).sum())
        return float(1 / (np.bincount(self.cluster[members], shares) ** 2).sum())

    def df(self, classes: Iterable[Bools]) -> float:
        """Give the degrees of freedom of ``covariance_of_means``: infinite without clusters.

        They are the effective number of clusters less one. A cluster counts by the share of the
        variance that it would hold if its rows were independent (Carter, Schnepel and Steigerwald
        2017), so one that is large, or holds a rare class, costs df.
        """
        if self.cluster is None:
            return math.inf
        n_rows = len(self.cluster)
        shares = np.zeros(n_rows)
        for rows in map(np.flatnonzero, classes):
            shares[rows] = self._shares(rows, n_rows)
        parts = np.bincount(self.cluster, shares**2 / self.people(n_rows))
        return max(float(parts.sum() ** 2 / (parts @ parts)) - 1, 1.0)

    def covariance(self, influence: Floats) -> Floats:
        """Give the covariance of estimates from their influence values, by linearization.

        For G units this is G / (G - 1) times the sum of the products of the units' totals, as in
        Stata and R's survey package. It is NaN for a single unit.

        Parameters
        ----------
        influence : ndarray
            A row for each estimate and a column for each row of data: how far that row, with its
            whole mass, moves the estimate. The values of an estimate add up to 0.
        """
        return self._covariance([(np.ones(influence.shape[1], dtype=bool), influence)])

    def covariance_of_means(self, values: Floats, classes: Iterable[Bools] | None = None) -> Floats:
        """Give the covariance of means, or of sums of the means within classes of rows.

        With placement values, and the two outcomes as classes, this is DeLong's (1988) matrix.

        Parameters
        ----------
        values : ndarray
            A row for each mean and a column for each row of data.
        classes : iterable of ndarray of bool, optional
            Sets of rows that do not overlap. The default is one class of all the rows.
        """
        n_rows, parts = values.shape[1], []
        for members in [np.ones(n_rows, dtype=bool)] if classes is None else classes:
            rows = np.flatnonzero(members)
            shares, influence = self._shares(rows, n_rows), values.take(rows, axis=1)
            # Measured from the first, equal values have a variance of exactly 0.
            influence -= influence[:, :1].copy()
            influence -= np.einsum("ij,j", influence, shares)[:, None]
            influence *= shares
            parts.append((members, influence))
        return self._covariance(parts)

    def bootstrap(self, n_rows: int, seed: int, within: Bools | None = None) -> "Bootstrap":
        """Plan a bootstrap of the units, separately ``within`` each outcome if those are given."""
        from analysis.resampling.bootstrap import Bootstrap

        return Bootstrap.plan(
            n_rows, strata=within, frequency=self.frequency, cluster=self.cluster, seed=seed
        )

    def folds(self, events: Bools, counts: Floats, folds: int, repeats: int, seed: int) -> "Folds":
        """Plan folds of the sample, or of a resample, that keep each unit whole."""
        from analysis.resampling.folds import Folds

        units: dict[str, Any] = {"frequency": self.frequency, "groups": self.cluster}
        return Folds.plan(events, counts, **units, folds=folds, repeats=repeats, seed=seed)

    def _shares(self, rows: Ints, n_rows: int) -> Floats:
        """Give each of these rows' share of their mass."""
        if self.frequency is None and self.weights is None:
            return np.full(len(rows), 1 / max(len(rows), 1))
        mass = self.mass(n_rows)[rows]
        return mass / mass.sum()

    def _covariance(self, classes: Sequence[tuple[Bools, Floats]]) -> Floats:
        """Add up the covariance from each class of rows, given its members and their influence."""
        size = len(classes[0][1])
        covariance, cluster_totals = np.zeros((size, size)), []
        for members, influence in classes:
            units = self.units(members)
            if units < 2:
                return np.full_like(covariance, np.nan)
            if self.cluster is not None:
                cluster, n_clusters = self.cluster[members], self.n_clusters
                totals = np.array([np.bincount(cluster, row, n_clusters) for row in influence])
                cluster_totals.append(totals)
            elif self.frequency is not None:
                # Each of a row's f people has 1 / f of its influence.
                totals = influence / np.sqrt(self.frequency[members])
            else:
                totals = influence
            covariance += totals @ totals.T * (units / (units - 1))
        # A cluster with rows in two classes links them, as in Obuchowski (1997).
        for first, second in combinations(cluster_totals, 2):
            between = first @ second.T
            covariance += (between + between.T) * (n_clusters / (n_clusters - 1))
        return covariance
