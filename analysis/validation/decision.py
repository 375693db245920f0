"""Decision curves: the net benefit of acting on predicted risks (Vickers and Elkin, 2006)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.formatting import format_level
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.columns import Column
from analysis.inputs.prevalence import Reweighting
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey
from analysis.validation.risks import Risks, read_risks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_THRESHOLDS = 1000
SHOWN_THRESHOLDS = 10
# The default thresholds reach the first of these that few risks pass, in a hundred steps.
TOP_THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
FEW = 0.01


@dataclass(frozen=True, repr=False, eq=False)
class DecisionCurve(Result):
    """Net benefit by threshold: true positives a person, less false ones at the threshold's odds.

    Attributes
    ----------
    table : DataFrame
        A row for each model and threshold: ``model, threshold``, the net benefit as ``estimate,
        std_error, ci_low, ci_high``, that of ``treat_all`` (treating nobody has 0), the share
        ``treated``, and the net interventions ``avoided`` a person against treating all.
    kind : str or None
        "apparent", "held-out" or "cross-validated", where that is known.
    level : float
    """

    table: pd.DataFrame
    kind: str | None
    level: float
    facts: dict[str, str]

    def useful(self) -> pd.DataFrame:
        """Give each run of thresholds in which a model beats treating both all and none.

        Even noise is ahead somewhere, so a run counts only if in some part the whole band is.

        Returns
        -------
        DataFrame
            ``model, threshold_from, threshold_to``, the longest run of each model first.
        """
        runs = []
        for name, curve in self.table.groupby("model", sort=False):
            simple = curve["treat_all"].clip(lower=0) + 1e-12
            ahead, clear = curve["estimate"] > simple, (curve["ci_low"] > simple).to_numpy()
            edges = np.flatnonzero(np.diff(np.r_[False, ahead, False])).reshape(-1, 2)
            at = curve["threshold"].to_numpy()
            longest_first = sorted(edges, key=lambda edge: edge[0] - edge[1])
            runs += [(name, at[a], at[b - 1]) for a, b in longest_first if clear[a:b].any()]
        return pd.DataFrame(runs, columns=["model", "threshold_from", "threshold_to"])

    def to_frame(self) -> pd.DataFrame:
        """Give the table."""
        return self.table.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each model's net benefit beside treating all and none. One model gets its band."""
        from analysis.plots.decision import draw_decision_curves

        ylabel = f"Net benefit ({self.kind})" if self.kind else "Net benefit"
        return draw_decision_curves(self.table, self.level, ylabel, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        thresholds = self.table["threshold"].unique()
        step = -(-len(thresholds) // SHOWN_THRESHOLDS)
        shown = self.table[self.table["threshold"].isin(thresholds[step - 1 :: step])]
        return Summary(
            f"{self.kind or ''} net benefit".strip().capitalize(),
            self.facts | {"Level": format_level(self.level)},
            shown.drop(columns="std_error"),
            (("to_frame() has every threshold.",) if step > 1 else ()),
        )


def decision_curve(
    outcome: Column,
    risk: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    *,
    thresholds: Any = None,
    prevalence: float | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    level: float = 0.95,
) -> DecisionCurve:
    """Give the net benefit of treating those whose risk is at or above each threshold.

    Parameters
    ----------
    outcome : array or str
    risk : array, str, list of str or dict
        Probabilities, or the frame that ``model.predict`` gives. Several column names, or a
        mapping from names to risks, are compared on the rows that all of them have.
    data : DataFrame, optional
    event : optional
        The outcome's value that is the event. Needed unless it is plain, as in 0/1 or yes/no.
    thresholds : float or list, optional
        Risks at which acting and not acting are equally good. By default they span the risks.
    prevalence : float, optional
        The population's rate of events, where the sample's is not that, as in case-control data.
        These risks must already be that population's. A cross-validation corrects its own.
    frequency, weights, cluster, strata, survey : optional
        How many people each row is, sampling weights, and rows that are not independent.
    level : float

    Returns
    -------
    DecisionCurve

    Examples
    --------
    >>> import analysis as an
    >>> train, test = an.split(an.load_example("admissions"), "admit", test_size=0.5)
    >>> risk = an.logistic("admit ~ gre + gpa", train).predict(test)
    >>> curve = an.decision_curve("admit", {"Model": risk}, test, thresholds=[0.2, 0.3, 0.4])
    >>> axes = curve.plot()
    """
    if isinstance(risk, list | tuple) and all(isinstance(name, str) for name in risk):
        risk = {name: name for name in risk}
    given = risk if isinstance(risk, Mapping) else {None: risk}
    if not given:
        raise SettingError("A decision curve needs at least one column of risks.")
    design = {
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    read = {name: read_risks(outcome, own, data, event, **design) for name, own in given.items()}
    shared = np.all([risks.sample.used for risks in read.values()], axis=0)
    models = {}
    for name, risks in read.items():
        rows = np.flatnonzero(shared[risks.sample.used])
        sample = risks.sample.take(rows, "another risk is missing")
        models[sample.score_name if name is None else str(name)] = Risks(
            sample, risks.log_odds[rows]
        )
    return net_benefit(models, None, thresholds, prevalence, level)


def net_benefit(
    models: Mapping[str, Risks],
    kind: str | None,
    thresholds: Any,
    prevalence: float | None,
    level: float,
) -> DecisionCurve:
    """Build the decision curves of checked risks on the same people."""
    facts = next(iter(models.values())).facts()
    if prevalence is None:
        prevalence = next(iter(models.values())).sample.prevalence
    else:
        # Risks that were learnt from these very rows are at their rate. Others could be at any.
        is_own = kind in ("apparent", "cross-validated")
        models = {name: _in_population(own, prevalence, is_own) for name, own in models.items()}
        how = "corrected to it" if is_own else "taken to be that population's"
        facts["Prevalence"] = f"{prevalence:g}, as given; the risks are {how}"
    cuts = _default_thresholds(models) if thresholds is None else _check_thresholds(thresholds)
    tables = [_curve(name, risks, cuts, prevalence, level) for name, risks in models.items()]
    return DecisionCurve(pd.concat(tables, ignore_index=True), kind, level, facts)


def _in_population(risks: Risks, prevalence: float, corrects_risks: bool) -> Risks:
    sample = risks.sample.at_prevalence(prevalence)
    if not corrects_risks:
        return replace(risks, sample=sample)
    shift = Reweighting.of(prevalence, sample.events, risks.mass).shift
    return Risks.of_log_odds(replace(sample, scores=risks.log_odds + shift))


def _default_thresholds(models: Mapping[str, Risks]) -> Floats:
    def beyond(risk: float) -> float:
        return max(np.average(r.sample.scores > risk, weights=r.mass) for r in models.values())

    top = next(top for top in TOP_THRESHOLDS if beyond(top) <= FEW)
    return np.arange(1, 100 if top == 1 else 101) / round(100 / top)


def _check_thresholds(thresholds: Any) -> Floats:
    given = np.ravel(np.asarray(thresholds, dtype=object))
    if not 0 < len(given) <= MAX_THRESHOLDS:
        raise SettingError(f"Give from 1 to {MAX_THRESHOLDS:,} thresholds, not {len(given):,}.")
    for threshold in given:
        check_fraction("A threshold", threshold)
    return np.unique(given.astype(float))


def _curve(
    name: str, risks: Risks, thresholds: Floats, prevalence: float | None, level: float
) -> pd.DataFrame:
    passed, events, sampling = _collapse(risks, thresholds)
    mass, odds = sampling.mass(len(events)), thresholds / (1 - thresholds)
    share = mass[events].sum() / mass.sum()
    rate = share if prevalence is None else prevalence

    def reaching(members: Bools) -> Floats:
        totals = np.bincount(passed[members], mass[members], len(thresholds) + 1)
        return totals[::-1].cumsum()[-2::-1] / totals.sum()

    true, false = rate * reaching(events), (1 - rate) * reaching(~events)
    # A given prevalence is not estimated, so each outcome is then a sample of its own.
    classes, hit, miss = [np.ones(len(events), dtype=bool)], 1.0, 1.0
    if prevalence is not None:
        classes, hit, miss = [events, ~events], rate, 1 - rate
    gains = (
        np.where(passed > i, np.where(events, hit, -miss * odds[i]), 0) for i in range(len(odds))
    )
    error = np.sqrt([sampling.covariance_of_means(gain[None], classes).item() for gain in gains])
    arm = critical_t(level, sampling.df(classes)) * error
    benefit, treat_all = true - false * odds, rate - (1 - rate) * odds
    return pd.DataFrame(
        {
            "model": name,
            "threshold": thresholds,
            "estimate": benefit,
            "std_error": error,
            "ci_low": benefit - arm,
            "ci_high": benefit + arm,
            "treat_all": treat_all,
            "treated": true + false,
            "avoided": (benefit - treat_all) / odds,
        }
    )


def _collapse(risks: Risks, thresholds: Floats) -> tuple[Ints, Bools, Sampling]:
    """Count the thresholds that each row reaches, merging the rows that are then alike."""
    sample, sampling = risks.sample, risks.sample.sampling
    passed = np.searchsorted(thresholds, sample.scores, side="right")
    if not sampling.independent:
        return passed, sample.events, sampling
    people = np.bincount(2 * passed + sample.events, risks.mass)
    cells = np.flatnonzero(people)
    return cells // 2, cells % 2 == 1, Sampling(people[cells].astype(float))
