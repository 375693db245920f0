"""The ROC curve of one score, and everything that can be asked of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice
from analysis.core.display import Summary
from analysis.core.estimate import Estimate
from analysis.core.provenance import with_arguments
from analysis.discrimination.area import area
from analysis.discrimination.arguments import one_of
from analysis.discrimination.curves.band import Band, band
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.curves.gains import (
    Gains,
    KsDistance,
    PrecisionRecall,
    gains,
    ks_distance,
    precision_recall,
)
from analysis.discrimination.curves.smoothed import SmoothCurve, smooth
from analysis.discrimination.cutoffs import measures
from analysis.discrimination.cutoffs.best import Criterion, CutoffOptimism
from analysis.discrimination.cutoffs.best_bootstrap import best_cutoff_intervals, cutoff_optimism
from analysis.discrimination.cutoffs.intervals import cutoff_intervals
from analysis.discrimination.intervals.bootstrap import Measurement, Statistic
from analysis.discrimination.intervals.closed_form import delong_interval
from analysis.discrimination.intervals.delong import placements
from analysis.discrimination.quantities import WholeArea
from analysis.discrimination.sample import read_sample
from analysis.discrimination.tally import straight_runs
from analysis.inputs.columns import Column
from analysis.inputs.survey import Survey

KINDS = ("apparent", "held-out")


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(Curve):
    """An empirical ROC curve. Make one with ``roc``."""

    @property
    def tally(self) -> Floats:
        """The weight of non-events and of events at each distinct score, highest first."""
        return self.sample.tally

    def measurement(self, statistic: Statistic) -> Measurement:
        """Say how to take a statistic of the line in a bootstrap replicate."""
        return Measurement.of(self.sample, statistic, straight_runs(self.tally))

    @cached_property
    def auc(self) -> float:
        """The area under the curve."""
        return area(self.sample.events, self.sample.scores, self.sample.mass)

    def auc_ci(
        self,
        method: str = "logit",
        level: float = 0.95,
        *,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = True,
    ) -> Estimate:
        """Give the AUC with its standard error and confidence interval.

        Parameters
        ----------
        method : {"logit", "delong", "bootstrap"}
            DeLong's variance on the logit scale, the same on the plain scale (as pROC and SAS),
            or bootstrap percentiles.
        level : float
        n_boot, seed : int
        stratified : bool
            Whether each replicate keeps the numbers of events and non-events.

        Returns
        -------
        Estimate
        """
        check_choice("method", method, ("logit", "delong", "bootstrap"))
        if method == "bootstrap":
            return self._bootstrap_interval(WholeArea(), level, n_boot, seed, stratified)
        label = f"{self.labelled()} of {self.name}"
        return delong_interval(self.sample, label, level, logit=method == "logit")

    def legend_interval(self, level: float) -> Estimate:
        """Give the interval that stands beside the AUC in a picture."""
        return self.auc_ci(level=level)

    def placements(self) -> pd.Series:
        """Give each used row's placement value. Their mean in either class is the AUC.

        Returns
        -------
        Series
            For an event, the share of non-events that it outscores; for a non-event, the share
            of events that outscore it. Ties count one half.
        """
        index = self.sample.source.index[self.sample.used]
        return pd.Series(placements(self.sample), index, name="placement")

    def at(
        self,
        threshold: Any = None,
        *,
        specificity: Any = None,
        sensitivity: Any = None,
        prevalence: float | None = None,
    ) -> pd.DataFrame:
        """Give the counts and measures at one cut-off or several.

        Parameters
        ----------
        threshold : float or list, optional
            Positive means ``score >= threshold``, or ``<=`` if the direction is "lower".
        specificity, sensitivity : float or list, optional
            In place of a threshold: the best cut-off that reaches at least this.
        prevalence : float, optional
            Give predictive values and accuracy at this prevalence, not at the sample's.

        Returns
        -------
        DataFrame
            ``threshold, sensitivity, specificity, ppv, npv, accuracy, lr_positive, lr_negative,
            youden, tp, fp, fn, tn``, a row for each cut-off.
        """
        points, thresholds = measures.locate(self.sample, threshold, specificity, sensitivity)
        return measures.cutoff_frame(self.sample, points, thresholds, prevalence)

    def at_ci(
        self,
        threshold: Any = None,
        *,
        specificity: Any = None,
        sensitivity: Any = None,
        prevalence: float | None = None,
        method: str | None = None,
        level: float = 0.95,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = False,
    ) -> pd.DataFrame:
        """Give every measure at fixed cut-offs with its confidence interval.

        Parameters
        ----------
        threshold, prevalence
            As in ``at``.
        specificity, sensitivity : float or list, optional
            In place of a threshold: the place on the drawn curve with exactly this rate, as in
            ``sensitivity_ci``. It is found afresh in each bootstrap replicate.
        method : {"wilson", "exact", "bootstrap"}, optional
            The default is Wilson's, or the bootstrap with sampling weights, clusters or a rate.
        level, n_boot, seed
            As in ``auc_ci``.
        stratified : bool
            False by default, since fixing the number of events would hide part of the
            uncertainty in predictive values.

        Returns
        -------
        DataFrame
            ``threshold`` (or the fixed rate), ``estimate, ci_low, ci_high``, indexed by measure.
        """
        fixed, given = one_of(threshold=threshold, specificity=specificity, sensitivity=sensitivity)
        prevalence = self.sample.prevalence if prevalence is None else prevalence
        table = cutoff_intervals(
            self.sample.as_drawn(),
            fixed,
            given,
            prevalence,
            method,
            level,
            n_boot,
            seed,
            stratified,
        )
        drawn = {"level": level, "n_boot": n_boot, "seed": seed, "stratified": stratified}
        return with_arguments(table, prevalence=prevalence, method=method, **drawn)

    def two_by_two(self, threshold: Any) -> pd.DataFrame:
        """Give the table of test result by outcome at one cut-off, with totals."""
        return measures.two_by_two(self.sample, threshold)

    def best_cutoffs(
        self, method: str = "youden", *, cost: float | None = None, prevalence: float | None = None
    ) -> pd.DataFrame:
        """Find the best cut-off, or all of them if several tie.

        Its measures are optimistic, since the same rows chose it: see ``cutoff_optimism``.

        Parameters
        ----------
        method : {"youden", "topleft", "cost"}
            The greatest sensitivity plus specificity, the point closest to the top left corner,
            or the least expected cost.
        cost : float, optional
            How many false alarms one missed event is worth: 1 by default for "cost". Given with
            "topleft", it weights the two distances.
        prevalence : float, optional
            The prevalence for costs and predictive values. The default is the sample's.

        Returns
        -------
        DataFrame
            The columns of ``at``.
        """
        points = Criterion.read(self.sample, method, cost, prevalence).best(self.sample)
        thresholds = measures.thresholds_of(self.sample, points)
        table = measures.cutoff_frame(self.sample, points, thresholds, prevalence)
        return with_arguments(table, method=method, cost=cost, prevalence=prevalence)

    def best_cutoff_ci(
        self,
        method: str = "youden",
        *,
        cost: float | None = None,
        prevalence: float | None = None,
        corrected: bool = True,
        level: float = 0.95,
        n_boot: int = 2000,
        seed: int = 0,
        stratified: bool = False,
    ) -> pd.DataFrame:
        """Give intervals for the best cut-off and its measures, choosing afresh in each replicate.

        Parameters
        ----------
        method, cost, prevalence
            As in ``best_cutoffs``. If several cut-offs tie, the estimates are for the first.
        corrected : bool
            Take the optimism, as in ``cutoff_optimism``, off the estimates and the replicates.
            False gives pROC's intervals, which lie too high.
        level, n_boot, seed, stratified
            As in ``at_ci``.

        Returns
        -------
        DataFrame
            ``estimate, ci_low, ci_high`` of the threshold and of each measure.
        """
        criterion = Criterion.read(self.sample, method, cost, prevalence)
        return best_cutoff_intervals(
            self.sample, criterion, prevalence, corrected, level, n_boot, seed, stratified
        )

    def cutoff_optimism(
        self,
        method: str = "youden",
        *,
        cost: float | None = None,
        prevalence: float | None = None,
        level: float = 0.95,
        n_boot: int = 1000,
        seed: int = 0,
        stratified: bool = True,
    ) -> CutoffOptimism:
        """Estimate how much the best cut-off's measures owe to its being chosen on these rows.

        Parameters
        ----------
        method, cost, prevalence
            As in ``best_cutoffs``.
        level, n_boot, seed, stratified
            As in ``auc_ci``.

        Returns
        -------
        CutoffOptimism
        """
        criterion = Criterion.read(self.sample, method, cost, prevalence)
        return cutoff_optimism(self.sample, criterion, level, n_boot, seed, stratified)

    def band(
        self, level: float = 0.95, *, n_boot: int = 2000, seed: int = 0, stratified: bool = True
    ) -> Band:
        """Give a band that holds the whole true curve with the stated confidence.

        Parameters
        ----------
        level, n_boot, seed, stratified
            As in ``auc_ci``.

        Returns
        -------
        Band
        """
        return band(self, level, n_boot, seed, stratified)

    def smooth(self, method: str = "binormal", *, bandwidth: float | None = None) -> SmoothCurve:
        """Smooth the curve.

        Parameters
        ----------
        method : str
            "binormal", "density" (a normal kernel), or a distribution to fit to each class:
            "normal", "lognormal", "logistic", "exponential", "gamma" or "weibull".
        bandwidth : float, optional
            The kernel's standard deviation. The default is Silverman's rule on all the scores.

        Returns
        -------
        SmoothCurve
        """
        return smooth(self, method, bandwidth)

    def precision_recall(self, prevalence: float | None = None) -> PrecisionRecall:
        """Give precision against recall, at the sample's prevalence or a stated one."""
        return precision_recall(self, prevalence)

    def gains(self, groups: int = 10) -> Gains:
        """Give the gains and lift of equal groups of people, the most event-like first."""
        return gains(self, groups)

    def ks(self) -> KsDistance:
        """Give the Kolmogorov-Smirnov distance between the two outcomes' scores."""
        return ks_distance(self)

    def to_frame(self) -> pd.DataFrame:
        """Give the columns of ``at`` for every point, from nobody positive to everybody."""
        points = np.arange(len(self.sample.ranking.levels) + 1)
        return measures.cutoff_frame(
            self.sample, points, measures.thresholds_of(self.sample, points)
        )

    def summary(self) -> Summary:
        """Gather what printing shows."""
        interval = self.auc_ci()
        facts = self.sample.facts() | {self.labelled(): f"{interval}", "Interval": interval.method}
        return Summary(f"ROC curve of {self.name}", facts, notes=interval.notes)


def roc(
    outcome: Column,
    score: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    direction: str = "higher",
    *,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    name: str | None = None,
    kind: str | None = None,
    fitted_terms: frozenset[str] | None = None,
) -> RocCurve:
    """Build the ROC curve of a score. Rows with a gap are left out and counted.

    Parameters
    ----------
    outcome, score : array or str
        Values, or the names of columns in ``data``. A score is a number or an ordered category.
    data : DataFrame, optional
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as in 0/1 or yes/no.
    direction : {"higher", "lower"}
        Which scores point to the event. It is never taken from the data.
    frequency : array or str, optional
        How many identical people each row is.
    weights : array or str, optional
        Sampling weights: each row is one person, who represents this many.
    cluster : array or str, optional
        Rows that share a value are not independent.
    strata, survey : optional
        The rest of a survey's design, as for ``logistic``.
    name : str, optional
        The curve's label. The default is the score's name.
    kind : {"apparent", "held-out"}, optional
        Whether a model's scores are for the rows that it was fitted to. Every printed AUC says so.
    fitted_terms : frozenset of str, optional
        The terms of a model fitted to these rows, by which ``compare_auc`` knows nested models.

    Returns
    -------
    RocCurve

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> curve = an.roc("admit", "rank", data, direction="lower")
    >>> round(curve.auc, 3)
    0.644
    """
    if kind is not None:
        check_choice("kind", kind, KINDS)
    sample = read_sample(
        outcome,
        score,
        data,
        event,
        direction,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    )
    return RocCurve(sample, sample.score_name if name is None else str(name), kind, fitted_terms)
