"""The sampling design, and the variances and resamples that follow from it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_count
from analysis.inputs.columns import Column, as_groups, as_weights, get_column
from analysis.inputs.survey import Survey
from analysis.inputs.survey_design import Replicates, SurveyDesign, WholeSample

# These load SciPy and numba, which reading and describing a file do without.
if TYPE_CHECKING:
    from analysis.core.wald_reference import WaldReference
    from analysis.resampling.bootstrap import Bootstrap
    from analysis.resampling.folds import Folds

# Between these, products of a few sampling weights neither overflow nor vanish.
LEAST_WEIGHT, MOST_WEIGHT = 1e-30, 1e30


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
    survey : SurveyDesign or None
        The strata or replicate weights, and the size of the whole sample, which ``take`` keeps.
    """

    frequency: Floats | None = None
    weights: Floats | None = None
    cluster: Ints | None = None
    survey: SurveyDesign | None = None

    @classmethod
    def read(
        cls,
        n_rows: int,
        data: pd.DataFrame | None,
        frequency: Column = None,
        weights: Column = None,
        cluster: Column = None,
        strata: Column = None,
        survey: object = None,
    ) -> "Sampling":
        """Resolve and check the public keywords. Use ``unusable`` and ``take`` next.

        ``survey`` is a user's ``Survey``, or a ``SurveyDesign`` or ``WholeSample`` already read.
        """

        def column(given: Column, role: str) -> pd.Series:
            values = get_column(given, data, role)
            if len(values) != n_rows:
                raise DataError(f"{role} has {len(values):,} values for {n_rows:,} rows.")
            return values

        plain = cls(
            None if frequency is None else as_weights(column(frequency, "frequency"), whole=True),
            None if weights is None else as_weights(column(weights, "weights"), whole=False),
            None if cluster is None else as_groups(column(cluster, "cluster")),
        )
        if isinstance(survey, WholeSample) and data is not None:
            survey = survey.of(data)
        if isinstance(survey, SurveyDesign):
            return replace(plain, cluster=_nested(plain.cluster, survey.strata), survey=survey)
        if survey is None and strata is None and not plain.is_survey:
            return plain
        if not isinstance(survey, Survey | None):
            raise SettingError("survey takes an.Survey(...). Give a column of strata as strata.")
        if strata is not None:
            numbers = as_groups(column(strata, "strata"))
            plain = replace(plain, cluster=_nested(plain.cluster, numbers))
        people = plain.people(n_rows)
        design = (survey or Survey()).design(column, strata, people, plain.weights, plain.cluster)
        return replace(plain, survey=design)

    @classmethod
    def read_for_counting(cls, data: pd.DataFrame, keywords: Mapping[str, Column]) -> "Sampling":
        """Read a design that gives no interval, and so can have strata with one cluster."""
        if keywords.get("strata") is not None and keywords.get("survey") is None:
            keywords = {**keywords, "survey": Survey(single_cluster="adjust")}
        return cls.read(len(data), data, **keywords)

    def unusable(self) -> dict[str, Bools]:
        """Mark the rows that cannot count, by reason."""
        reasons = {}
        for name, values in (("frequency", self.frequency), ("weight", self.scaled_weights)):
            if values is not None:
                reasons[f"{name} is missing or 0"] = ~(values > 0)
        if self.cluster is not None:
            reasons["cluster is missing"] = self.cluster < 0
        if self.survey is not None:
            reasons["stratum is missing"] = self.survey.strata < 0
            if self.survey.inside is not None:
                reasons["outside the subpopulation"] = ~self.survey.inside
        return reasons

    def take(self, rows: Bools | Ints) -> "Sampling":
        """Keep some rows, numbering their clusters afresh."""
        return Sampling(
            None if self.frequency is None else self.frequency[rows],
            None if self.weights is None else self.weights[rows],
            None if self.cluster is None else as_groups(pd.Series(self.cluster[rows])),
            None if self.survey is None else self.survey.take(rows),
        )

    def written_out(self, counts: Floats) -> tuple[Ints, "Sampling"]:
        """Give a resample's rows and design, in which a cluster drawn twice is two clusters.

        Strata are given up, since a resample may hold nothing but one cluster's copies in each.
        """
        if self.survey is not None and self.replicates is None:
            return replace(self, survey=None).written_out(counts)
        if self.cluster is None:
            rows = np.flatnonzero(counts)
            return rows, replace(self, frequency=counts).take(rows)
        copies = np.ceil(counts / self.people(len(counts))).astype(np.int64)
        rows = np.repeat(np.arange(len(counts)), copies)
        drawn = replace(self, frequency=counts / np.maximum(copies, 1)).take(rows)
        copy = np.arange(len(rows)) - np.searchsorted(rows, rows)
        return rows, drawn.grouped(as_groups(pd.Series(self.cluster[rows] * copies.max() + copy)))

    def keywords(self) -> dict[str, Any]:
        """Give the columns that the design has, under the names of the public keywords."""
        return {name: values for name, values in vars(self).items() if values is not None}

    def grouped(self, groups: Ints | None) -> "Sampling":
        """Give the same design with these groups of rows as its clusters."""
        if self.replicates is not None or _same(groups, self.cluster):
            return replace(self, cluster=groups)
        # The sizes of the strata are counts of the old units.
        return replace(self, cluster=groups, survey=None)

    def difference(self, other: "Sampling") -> str | None:
        """Name the first keyword in which two designs of the same rows differ, if any does."""
        for name in ("frequency", "weights", "cluster", "strata"):
            if not _same(getattr(self, name), getattr(other, name)):
                return name
        ratios = [
            None if own is None else own.ratios for own in (self.replicates, other.replicates)
        ]
        return None if _same(*ratios) else "replicate weights"

    @property
    def independent(self) -> bool:
        """Whether the people are a plain sample: no sampling weights, clusters or strata."""
        return self.weights is None and self.cluster is None and self.survey is None

    @property
    def strata(self) -> Ints | None:
        """Each row's stratum, if strata were given."""
        return self.survey.strata if self.survey and self.survey.stratified else None

    @property
    def replicates(self) -> Replicates | None:
        """The replicate weights, if any were given."""
        return None if self.survey is None else self.survey.replicates

    @property
    def is_complex(self) -> bool:
        """Whether one row's influence on a variance depends on others'."""
        return self.cluster is not None or self._has_survey_variance

    @property
    def _has_survey_variance(self) -> bool:
        return self.strata is not None or self.replicates is not None

    @property
    def design_df(self) -> float:
        """The units less the strata, among these rows, as R's ``degf``. It is at least 1."""
        if self.replicates is not None:
            return max(self.replicates.df, 1)
        if self.survey is None:
            return math.inf if self.cluster is None else max(self.n_clusters - 1, 1)
        units = self.units(np.ones(len(self.survey.strata), dtype=bool))
        return max(units - self.survey.n_strata, 1)

    @property
    def is_survey(self) -> bool:
        """Whether coefficients have the errors of R's survey package, with no correction."""
        return self.survey is not None or (self.weights is not None and self.cluster is not None)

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
        2017), so one that is large, or holds a rare class, costs df. They are never above
        ``design_df``.
        """
        if self.cluster is None or self.replicates is not None:
            return self.design_df if self.is_complex else math.inf
        n_rows = len(self.cluster)
        shares = np.zeros(n_rows)
        for rows in map(np.flatnonzero, classes):
            shares[rows] = self._shares(rows, n_rows)
        parts = np.bincount(self.cluster, shares**2 / self.people(n_rows))
        return min(max(float(parts.sum() ** 2 / (parts @ parts)) - 1, 1.0), self.design_df)

    def wald_reference(self, n_parameters: int) -> "WaldReference":
        """Give the distribution for tests of a regression with so many coefficients.

        A survey has the residual df of R's ``svyglm``. Where those run out, and for other
        clusters, it is the design's own df, as in Stata.
        """
        from analysis.core.wald_reference import WaldReference

        df = self.design_df
        if math.isinf(df):
            return WaldReference()
        if self.is_survey and df >= n_parameters:
            return WaldReference(df + 1 - n_parameters)
        return WaldReference(df, hotelling=True)

    def describe_errors(self) -> str:
        """Say where a regression's standard errors come from."""
        if self.independent:
            return "model-based"
        if not self.is_complex:
            return "robust, for sampling weights"
        if self.replicates is not None:
            return f"from {self.describe_units()}"
        survey = "a survey of " if self.is_survey else ""
        return f"robust, for {survey}{self.describe_units()}"

    def describe_units(self) -> str:
        """Count the clusters and strata, or the replicate weights, in words."""
        if self.replicates is not None:
            return format_count(len(self.replicates.scales), "replicate weight")
        counts = [] if self.cluster is None else [format_count(self.n_clusters, "cluster")]
        if self.survey is not None and self.survey.stratified:
            counts.append(format_count(self.survey.n_strata, "stratum", "strata"))
        return " in ".join(counts)

    def covariance(self, influence: Iterable[Floats], n_rows: int) -> Floats:
        """Give the covariance of estimates from their influence values, by linearization.

        For G units this is G / (G - 1) times the sum of the products of the units' totals, as in
        Stata and R's survey package. A survey's totals are compared within their strata.
        It is NaN for a single unit.

        Parameters
        ----------
        influence : iterable of ndarray
            For each estimate, how far each row moves it with its whole mass. These add up to 0.
        n_rows : int
        """
        everyone = np.ones(n_rows, dtype=bool)
        if self.survey is not None:
            return self._survey_covariance(self.survey, influence, n_rows)
        totals = self._unit_totals(everyone, influence)
        if self.cluster is not None:
            totals = totals - totals.mean(axis=1, keepdims=True)
        return self._covariance([everyone], [totals])

    def sum_of_squares(self, influence: Floats) -> float:
        """Give one estimate's ``covariance``, without G / (G - 1) where there are no strata."""
        if self._has_survey_variance:
            return self.covariance([influence], len(influence)).item()
        return float((self._unit_totals(np.ones(len(influence), bool), [influence]) ** 2).sum())

    def covariance_of_scores(self, xt: Floats, residuals: Floats, of_row: Ints | None) -> Floats:
        """Give ``covariance`` for a regression's scores: each row's residual times its predictors.

        Parameters
        ----------
        xt : ndarray
            A row for each predictor, and a column for each pattern of their values.
        residuals : ndarray
            Each row's residual, times its mass.
        of_row : ndarray or None
            Each row's pattern, or None where the patterns are the rows themselves.
        """
        n_rows = len(residuals)
        if of_row is None or self.cluster is not None or self.survey is not None:
            by_row = (values if of_row is None else values[of_row] for values in xt)
            return self.covariance((residuals * values for values in by_row), n_rows)
        # Independent people with one pattern need only the sum of their squared residuals.
        squares = np.bincount(of_row, residuals**2 / self.people(n_rows), xt.shape[1])
        return self._covariance([np.ones(n_rows, dtype=bool)], [xt * np.sqrt(squares)])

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
        n_rows, totals = values.shape[1], []
        classes = [np.ones(n_rows, dtype=bool)] if classes is None else list(classes)
        together = np.zeros(values.shape) if self._has_survey_variance else None
        for members in classes:
            rows = np.flatnonzero(members)
            shares, influence = self._shares(rows, n_rows), values.take(rows, axis=1)
            # Measured from the first, equal values have a variance of exactly 0.
            influence -= influence[:, :1].copy()
            influence -= np.einsum("ij,j", influence, shares)[:, None]
            influence *= shares
            if together is None:
                totals.append(self._unit_totals(members, influence))
            else:
                together[:, rows] = influence
        if together is None:
            return self._covariance(classes, totals)
        if min(map(self.units, classes)) < 2:
            return np.full((len(values),) * 2, np.nan)
        return self.covariance(together, n_rows)

    def bootstrap(self, n_rows: int, seed: int, within: Bools | None = None) -> "Bootstrap":
        """Plan a bootstrap of the units, separately ``within`` each outcome if those are given.

        A survey is resampled within its strata instead.
        """
        from analysis.resampling.bootstrap import Bootstrap
        from analysis.resampling.half_samples import HalfSamples

        if self.replicates is not None:
            raise SettingError(
                "A bootstrap cannot honour replicate weights, which do not say what the clusters "
                "are. Give cluster and strata, or use a method that has a formula."
            )
        if self.survey is not None and self.survey.stratified:
            if self.cluster is None and self.frequency is not None:
                return Bootstrap.plan(
                    n_rows, strata=self.strata, frequency=self.frequency, seed=seed
                )
            return HalfSamples.of(
                self.survey.strata_of_units(self.cluster),
                self.survey.sizes,
                frequency=self.frequency,
                cluster=self.cluster,
                single_is_certain=self.survey.single_cluster == "certainty",
                seed=seed,
            )
        return Bootstrap.plan(
            n_rows, strata=within, frequency=self.frequency, cluster=self.cluster, seed=seed
        )

    def folds(self, events: Bools, counts: Floats, folds: int, repeats: int, seed: int) -> "Folds":
        """Plan folds of the sample, or of a resample, with units whole and strata spread out."""
        from analysis.resampling.folds import Folds

        units: dict[str, Any] = {"frequency": self.frequency, "groups": self.cluster}
        units["survey_strata"] = self.strata
        return Folds.plan(events, counts, **units, folds=folds, repeats=repeats, seed=seed)

    def _shares(self, rows: Ints, n_rows: int) -> Floats:
        """Give each of these rows' share of their mass."""
        if self.frequency is None and self.weights is None:
            return np.full(len(rows), 1 / max(len(rows), 1))
        mass = self.mass(n_rows)[rows]
        return mass / mass.sum()

    def _survey_covariance(
        self, survey: SurveyDesign, influence: Iterable[Floats], n_rows: int
    ) -> Floats:
        if self.cluster is None or survey.replicates is not None:
            totals, copies = np.fromiter(influence, (np.float64, n_rows)), self.people(n_rows)
        else:
            totals = self._unit_totals(np.ones(n_rows, dtype=bool), influence)
            copies = np.ones(self.n_clusters)
        if survey.replicates is not None:
            return survey.replicates.covariance(survey.replicates.deviations(totals))
        return survey.covariance(totals, survey.strata_of_units(self.cluster), copies)

    def _covariance(self, classes: Sequence[Bools], totals: Sequence[Floats]) -> Floats:
        """Add up the covariance from each class of rows, given its units' totals."""
        covariance = np.zeros((len(totals[0]),) * 2)
        for members, own in zip(classes, totals, strict=True):
            units = self.units(members)
            if units < 2:
                return np.full_like(covariance, np.nan)
            covariance += own @ own.T * (units / (units - 1))
        if n_clusters := self.n_clusters:
            # A cluster with rows in two classes links them, as in Obuchowski (1997).
            for first, second in combinations(totals, 2):
                between = first @ second.T
                covariance += (between + between.T) * (n_clusters / (n_clusters - 1))
        return covariance

    def _unit_totals(self, members: Bools, influence: Iterable[Floats]) -> Floats:
        """Give a row for each estimate, whose products add up to those of the units' totals."""
        if self.cluster is not None:
            cluster, n_clusters = self.cluster[members], self.n_clusters
            totals = [np.bincount(cluster, values, n_clusters) for values in influence]
            return np.reshape(totals, (-1, n_clusters))
        if not isinstance(influence, np.ndarray):
            influence = np.fromiter(influence, (np.float64, np.count_nonzero(members)))
        # Each of a row's f people has 1 / f of its influence.
        return influence if self.frequency is None else influence / np.sqrt(self.frequency[members])


def _same(first: Floats | Ints | None, second: Floats | Ints | None) -> bool:
    if first is None or second is None:
        return first is second
    return first is second or np.array_equal(first, second)


def _nested(cluster: Ints | None, strata: Ints) -> Ints | None:
    """Tell apart clusters that have the same number in different strata."""
    if cluster is None:
        return None
    pairs = (strata + 1) * (cluster.max(initial=0) + 1) + cluster
    return as_groups(pd.Series(pairs).where(cluster >= 0))
