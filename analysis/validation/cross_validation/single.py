"""Cross-validation of a model's whole recipe."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_number
from analysis.discrimination.area import area
from analysis.inputs.columns import Column, as_groups
from analysis.inputs.dataset import Dataset
from analysis.models.model import Model
from analysis.resampling.splitters import Splitter
from analysis.validation.calibration.assessment import Calibration, calibrate
from analysis.validation.cross_validation import intervals
from analysis.validation.cross_validation.folds import FoldScheme, HeldOut, plan_folds, with_groups
from analysis.validation.cross_validation.variance import (
    Influence,
    influence_of,
    ledell_error,
    spread_of,
)
from analysis.validation.decision import DecisionCurve, net_benefit
from analysis.validation.leaks import repeated_row_notes
from analysis.validation.refits import Refits, describe_sizes, training_of
from analysis.validation.risks import FEW_RISKS, Risks, sample_of
from analysis.validation.subgroups import Subgroups, measure_subgroups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KIND = "cross-validated"
SAME_RATE = (
    "The folds share one rate of events, so only other data can test the intercept and "
    "observed/expected. Read the slope and the curve."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossValidation(Result):
    """How a model's recipe does on rows that it has not seen.

    Attributes
    ----------
    name : str
    auc : Estimate
        The mean of the folds' AUCs, with an interval for the fitted model's AUC on new rows.
    apparent_auc : float
        The AUC on the rows that the model was fitted to.
    brier : float
        The mean of the folds' Brier scores.
    folds : DataFrame
        ``repeat, fold, n, events, auc, brier, n_terms`` for each fold that could be fitted.
    selection : DataFrame
        ``times_chosen`` and ``share`` for each candidate term.
    predictions : DataFrame
        ``fold, n, event, risk, log_odds`` from the first repeat, under the data's row labels.
        With frequencies, a row appears once for each fold that holds some of its people.
    n_folds, repeats : int
    seed : int or None
        None if the folds were given, or drawn by a splitter.
    failed : int
        How many folds could not be fitted.
    """

    name: str
    auc: Estimate
    apparent_auc: float
    brier: float
    folds: pd.DataFrame
    selection: pd.DataFrame
    predictions: pd.DataFrame
    n_folds: int
    repeats: int
    seed: int | None
    failed: int
    risks: Risks
    influence: Influence
    dataset: Dataset
    scored_rows: Ints
    few_risks: Floats | None

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader should know."""
        return self.auc.notes

    def calibration(self, bins: int = 10) -> Calibration:
        """Measure the calibration of the out-of-fold risks of the first repeat.

        Parameters
        ----------
        bins : int
            The number of groups of risk.

        Returns
        -------
        Calibration
        """
        measured = calibrate(self.risks, self.name, KIND, bins, self.auc.level)
        return replace(measured, notes=(*measured.notes, SAME_RATE))

    def decision_curve(
        self, thresholds: Any = None, prevalence: float | None = None
    ) -> DecisionCurve:
        """Give the net benefit of the out-of-fold risks of the first repeat.

        Parameters
        ----------
        thresholds, prevalence : optional
            As for ``decision_curve``.

        Returns
        -------
        DecisionCurve
        """
        return net_benefit(
            {self.name: self.risks_to_act_on()}, KIND, thresholds, prevalence, self.auc.level
        )

    def risks_to_act_on(self) -> Risks:
        """Where the model gives only a few risks, move each out-of-fold one to the nearest.

        Otherwise a cut-off near one of them would part equal rows by the luck of their folds.
        """
        own, sample = self.few_risks, self.risks.sample
        if own is None:
            return self.risks
        nearest = own[np.searchsorted((own[1:] + own[:-1]) / 2, sample.scores)]
        return Risks(replace(sample, scores=nearest), logit(nearest))

    def by_subgroup(self, by: Column) -> Subgroups:
        """Measure the out-of-fold risks of the first repeat by subgroup. AUCs stay within folds.

        Parameters
        ----------
        by : str or array
            Each row's subgroup.

        Returns
        -------
        Subgroups
        """
        values = self.dataset.column(by, "subgroup").iloc[self.scored_rows]
        folds = as_groups(self.predictions["fold"])
        return measure_subgroups(self.risks, values, self.auc, KIND, folds)

    def to_frame(self) -> pd.DataFrame:
        """Give the folds."""
        return self.folds.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the folds' AUCs, their mean with its interval, and the apparent AUC."""
        return plot_folds({self.name: self}, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {
            **self.auc.facts,
            "Cross-validated AUC": f"{self.auc}",
            "Apparent AUC": format_number(self.apparent_auc),
            "Cross-validated Brier": format_number(self.brier),
            "Interval": self.auc.method,
            **describe_sizes(self.folds["n_terms"], self.selection),
        }
        return Summary(f"Cross-validation of {self.name}", facts, notes=self.notes)


def cross_validate(
    model: Model,
    folds: int | Column | Splitter = 10,
    repeats: int = 5,
    groups: Column = None,
    seed: int = 0,
    *,
    method: str = "adjusted",
    level: float = 0.95,
) -> CrossValidation:
    """Rerun a model's whole recipe, selection included, without each fold, and score that fold.

    Parameters
    ----------
    model : Model
    folds : int, str, array or splitter
        A number of stratified folds, each row's fold, or one of scikit-learn's K-fold splitters.
    repeats : int
        Applies to a number of folds. Given folds are used once, and a splitter has its own repeats.
    groups : str, array or False, optional
        Rows that share a value stay in one fold. The default is the model's cluster, or else a
        subject's identifier that repeats. False treats the rows as independent.
    seed : int
    method : {"adjusted", "ledell"}
        The interval. LeDell's, as in R's cvAUC, is too narrow for weak models and small samples.
    level : float

    Returns
    -------
    CrossValidation

    Examples
    --------
    >>> import analysis as an
    >>> model = an.logistic("admit ~ gre + gpa + factor(rank)", an.load_example("admissions"))
    >>> result = an.cross_validate(model)
    >>> result.auc.estimate < result.apparent_auc
    True
    """
    training = training_of(model, "Cross-validation")
    dataset = with_groups(training.dataset, groups, folds)
    check_choice("method", method, intervals.METHODS)
    check_fraction("level", level)
    scheme = plan_folds(dataset, folds, repeats, seed, groups)
    return summarize_folds(
        model, dataset, scheme, scheme.run(dataset, training.recipe), method, level
    )


def summarize_folds(
    model: Model,
    dataset: Dataset,
    scheme: FoldScheme,
    refits: Refits[HeldOut],
    method: str,
    level: float,
) -> CrossValidation:
    """Turn a model's fitted and scored folds into the result."""
    training, n_folds = model.require_training("Cross-validation"), scheme.folds.n_folds
    table = _fold_table(scheme, refits)
    log_odds = training.predictor.log_odds_of(dataset)
    mean, apparent = (
        float(table["auc"].mean()),
        area(dataset.events, log_odds, dataset.mass(dataset.counts)),
    )
    influence = influence_of(dataset, log_odds, refits, n_folds)
    if method == "ledell":
        figures = intervals.plain_interval(mean, ledell_error(dataset, refits), level)
    else:
        spread = spread_of(dataset, influence)
        figures = intervals.adjusted_interval(dataset, mean, apparent, spread, n_folds, level)

    everyone = Risks.of_log_odds(sample_of(dataset, log_odds))
    predictions, risks, rows = _out_of_fold(dataset, everyone, scheme, refits)
    notes = (
        *scheme.notes,
        *refits.notes("folds", model),
        *scheme.unscored_notes(dataset, refits),
        *repeated_row_notes(dataset),
        *intervals.interval_notes(figures),
    )
    return CrossValidation(
        name=model.name,
        auc=Estimate(
            label="Cross-validated AUC",
            method=intervals.METHODS[method],
            estimate=mean,
            level=level,
            facts=everyone.facts() | {"Folds": scheme.description},
            notes=notes,
            replicates=table["auc"].dropna().to_numpy(),
            **figures,
        ),
        apparent_auc=apparent,
        brier=float(table["brier"].mean()),
        folds=table,
        selection=refits.selection(dataset),
        predictions=predictions,
        n_folds=n_folds,
        repeats=scheme.folds.repeats,
        seed=scheme.seed,
        failed=refits.failures.total(),
        risks=risks.with_profiles(log_odds[rows]),
        influence=influence,
        dataset=dataset,
        scored_rows=rows,
        few_risks=_few_risks(log_odds),
    )


def _few_risks(log_odds: Floats) -> Floats | None:
    """Give the fitted model's different risks, if they are few."""
    if len(pd.unique(log_odds[: 10 * FEW_RISKS])) > FEW_RISKS:
        return None
    own = np.unique(expit(log_odds))
    return own if 1 < len(own) <= FEW_RISKS else None


def plot_folds(results: dict[str, CrossValidation], ax: Axes | None) -> Axes:
    """Draw a line of folds for each model."""
    from analysis.plots.folds import draw_folds

    rows = [(r.auc.estimate, r.auc.ci_low, r.auc.ci_high, r.apparent_auc) for r in results.values()]
    means = pd.DataFrame(rows, list(results), ["estimate", "ci_low", "ci_high", "apparent"])
    level = next(iter(results.values())).auc.level
    return draw_folds(means, [r.folds["auc"].dropna() for r in results.values()], level, ax)


def _fold_table(scheme: FoldScheme, refits: Refits[HeldOut]) -> pd.DataFrame:
    rows = []
    for refit, fold in zip(refits.done, refits, strict=True):
        repeat, position = divmod(refit.number, scheme.folds.n_folds)
        figures = fold.n, fold.events, fold.auc, fold.brier, len(refit.terms)
        rows.append((repeat + 1, scheme.names[position], *figures))
    return pd.DataFrame(rows, columns=["repeat", "fold", "n", "events", "auc", "brier", "n_terms"])


def _out_of_fold(
    dataset: Dataset, everyone: Risks, scheme: FoldScheme, refits: Refits[HeldOut]
) -> tuple[pd.DataFrame, Risks, Ints]:
    """Gather the first repeat's scores in the order of the rows."""
    n_folds = scheme.folds.n_folds
    first = refits.done[0].number // n_folds
    kept = {
        refit.number % n_folds: refit.measured.detail
        for refit in refits.done
        if refit.number // n_folds == first and refit.measured.detail
    }
    pieces = [(f.rows, f.counts, f.log_odds, np.full(len(f.rows), k)) for k, f in kept.items()]
    columns = [np.concatenate(column) for column in zip(*pieces, strict=True)]
    order = columns[0].argsort(kind="stable")
    rows, people, log_odds, fold = (column[order] for column in columns)
    sampling = everyone.sample.sampling.take(rows)
    if sampling.frequency is not None:
        sampling = replace(sampling, frequency=people)
    sample = replace(
        everyone.sample, events=dataset.events[rows], scores=log_odds, sampling=sampling
    )
    risks = Risks.of_log_odds(sample.at_prevalence(dataset.prevalence))
    table = {
        "fold": pd.Index(scheme.names).take(fold),
        "n": people.astype(np.int64),
        "event": sample.events,
        "risk": risks.sample.scores,
        "log_odds": log_odds,
    }
    return pd.DataFrame(table, dataset.data.index[dataset.rows[rows]]), risks, rows
