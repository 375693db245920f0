"""Tests between two or more ROC curves."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_fraction, check_seed
from analysis.core.display import Summary
from analysis.core.errors import SettingError, listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level, format_number
from analysis.discrimination.comparison.pairing import Pairing, pair_curves
from analysis.discrimination.comparison.venkatraman import venkatraman
from analysis.discrimination.comparison.wald import (
    ALTERNATIVES,
    difference_test,
    holm,
    overall_test,
    welch_df,
)
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.curves.overlay import gather_curves, plot_roc
from analysis.discrimination.intervals.bootstrap import bootstrap
from analysis.discrimination.intervals.closed_form import NO_VARIANCE
from analysis.discrimination.intervals.delong import RANKING_COST, delong_covariance, delong_name
from analysis.discrimination.quantities import Quantity, WholeArea, read_quantity
from analysis.kernels.threads import map_parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NESTED = (
    "No p-value is given for nested models on the rows that they were fitted to ({}), where a "
    "test of AUCs is not valid. Use the likelihood-ratio test of compare_models, or held-out rows."
)
# Unpaired curves draw from seeds this far apart, so that neighbouring seeds share no draws.
SEED_STRIDE = 0x9E3779B9
UNDEFINED = "A difference has an estimated variance of 0, so its test is undefined."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Estimate):
    """A test between curves: the first minus the second, or a chi-square for more than two.

    Attributes
    ----------
    paired : bool
    curves : tuple
        The curves as they were compared: on their common rows, if paired.
    areas : DataFrame
        Each curve's ``estimate`` and ``std_error`` on those rows.
    pairs : DataFrame
        The difference and test for every two curves, with Holm's adjustment in ``p_holm``.
    """

    paired: bool
    curves: tuple[Curve, ...]
    areas: pd.DataFrame
    pairs: pd.DataFrame

    def plot(self, ax: Axes | None = None) -> Axes:
        """Overlay the curves on the rows that were compared."""
        return plot_roc(self.curves, level=self.level, ax=ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        shown = super().summary()
        if len(self.curves) == 2:
            return shown
        facts = {**shown.facts, "Level": format_level(self.level)}
        return replace(
            shown, facts=facts, table=self.pairs.drop(columns="df").dropna(axis=1, how="all")
        )


@dataclass(frozen=True, eq=False)
class _Spread:
    """How the curves' estimates vary together, and how that was found."""

    covariance: Floats
    method: str
    notes: tuple[str, ...] = ()
    replicates: Floats | None = None


def compare_auc(
    first: Any,
    second: Any = None,
    *more: Any,
    method: str | None = None,
    paired: bool | None = None,
    alternative: str = "two-sided",
    specificity: Any = None,
    sensitivity: Any = None,
    standardize: bool = False,
    level: float = 0.95,
    df: float | None = None,
    n_boot: int = 2000,
    seed: int = 0,
    stratified: bool = True,
) -> Comparison:
    """Test whether ROC curves differ.

    Parameters
    ----------
    first, second, *more : RocCurve
        The curves, or one list of them, or one mapping from names to them.
    method : {"delong", "bootstrap", "venkatraman"}, optional
        The default is DeLong's test where it applies (whole areas of empirical curves) and
        otherwise the bootstrap. Venkatraman's permutation test compares two whole curves.
    paired : bool, optional
        By default, curves on the same rows with the same outcomes are paired, on the rows that
        all have scores for. The result says which it did.
    alternative : {"two-sided", "greater", "less"}
        "greater" tests whether the first of two curves is better. Intervals are always two-sided.
    specificity, sensitivity : (float, float) or float, optional
        A range compares partial areas. One number compares the other measure at that value.
    standardize : bool
        Put partial areas on McClish's scale.
    level : float
    df : float, optional
        The degrees of freedom of t. By default they are Welch's for DeLong's unpaired test, and
        come from the clusters if there are any. ``math.inf`` gives the large-sample z test.
    n_boot, seed : int
        The number of replicates or permutations, and their seed.
    stratified : bool

    Returns
    -------
    Comparison
        For two curves, the first minus the second with a signed z or t. For more, a chi-square for
        "all are equal", with every two in ``.pairs``.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> test = an.compare_auc(an.roc("admit", "gpa", data), an.roc("admit", "gre", data))
    >>> test.paired, round(test.p_value, 2)
    (True, 0.8)
    """
    curves = gather_curves([first] if second is None else [first, second, *more], least=2)
    quantity = read_quantity(specificity, sensitivity, standardize)
    method = _choose_method(method, ("delong", "bootstrap", "venkatraman"), curves, quantity)
    check_choice("alternative", alternative, ALTERNATIVES)
    check_fraction("level", level)
    if df is not None and (method == "venkatraman" or not (isinstance(df, Real) and df >= 1)):
        raise SettingError(f"df must be 1 or more, for DeLong's or the bootstrap test, not {df!r}.")
    if alternative != "two-sided" and (len(curves) > 2 or method == "venkatraman"):
        raise SettingError("A one-sided test needs two curves, and DeLong's test or the bootstrap.")
    pairing = pair_curves(curves, paired)
    curves, names = pairing.curves, [curve.name for curve in curves]
    tallies = map_parts(attrgetter("tally"), curves, RANKING_COST * len(curves[0].sample))
    estimates = np.array([quantity(tally).item() for tally in tallies])
    couples = list(combinations(range(len(curves)), 2))
    facts = _facts(pairing, quantity, estimates)

    replicates: Floats | None
    if method == "venkatraman":
        if len(curves) > 2:
            raise SettingError("Venkatraman's test compares two curves at a time.")
        test, permuted = venkatraman(
            curves[0].sample, curves[1].sample, pairing.paired, n_boot, seed
        )
        words = f"Venkatraman's test of whole curves, {n_boot:,} permutations, seed {seed}"
        spread, tests, replicates = _Spread(np.full((2, 2), np.nan), words), [test], permuted
    else:
        spread = _spread(pairing, quantity, method, n_boot, seed, stratified)
        dfs = [df or _pair_df(pairing, method, spread.covariance, couple) for couple in couples]
        tests = [
            difference_test(estimates, spread.covariance, couple, own, alternative, level)
            for couple, own in zip(couples, dfs, strict=True)
        ]
        for test in tests:
            # Separate samples that agree without varying, as two perfect ones do, prove nothing.
            if test["std_error"] == 0 and not pairing.paired:
                test |= dict.fromkeys(("ci_low", "ci_high", "statistic", "p_value"), math.nan)
        draws = spread.replicates
        replicates = draws[:, 0] - draws[:, 1] if draws is not None and len(curves) == 2 else draws

    notes = [*pairing.notes, *spread.notes]
    if any(test.get("std_error") == 0 and math.isnan(test["p_value"]) for test in tests):
        notes.append(UNDEFINED)
    nested = [(i, j) for i, j in couples if pairing.paired and _are_nested(curves[i], curves[j])]
    withheld = {"statistic": math.nan, "p_value": math.nan}
    for couple in nested:
        tests[couples.index(couple)] |= withheld
    if nested:
        notes.append(NESTED.format("; ".join(f"{names[i]} and {names[j]}" for i, j in nested)))

    if len(curves) == 2:
        label, figures = f"{names[0]} against {names[1]}", tests[0]
        if method != "venkatraman":
            label = f"Difference in {quantity.name}: {names[0]} minus {names[1]}"
        if alternative != "two-sided":
            facts["Alternative"] = f"{names[0]} is {alternative} than {names[1]}"
    else:
        label = f"Test of equal {quantity.name}: {listing(names)}"
        clustered = any(math.isfinite(curve.sample.df) for curve in curves)
        least = min(dfs) if clustered or df else math.inf
        figures, facts["Overall"] = overall_test(estimates, spread.covariance, bool(nested), least)
    pairs = pd.DataFrame(
        tests, pd.Index([f"{names[i]} − {names[j]}" for i, j in couples], name="pair")
    )
    pairs["p_holm"] = holm(pairs["p_value"].to_numpy())
    errors = np.sqrt(np.maximum(np.diag(spread.covariance), 0))
    return Comparison(
        label=label,
        method=spread.method,
        level=level,
        facts=facts,
        notes=tuple(notes),
        replicates=replicates,
        paired=pairing.paired,
        curves=tuple(curves),
        areas=pd.DataFrame(
            {"estimate": estimates, "std_error": errors}, pd.Index(names, name="curve")
        ),
        pairs=pairs,
        **figures,
    )


def auc_covariance(
    *curves: Any,
    method: str | None = None,
    paired: bool | None = None,
    specificity: Any = None,
    sensitivity: Any = None,
    standardize: bool = False,
    n_boot: int = 2000,
    seed: int = 0,
    stratified: bool = True,
) -> pd.DataFrame:
    """Give the variances and covariances of the curves' areas.

    Parameters
    ----------
    *curves : RocCurve
        One curve or more, or one list of them, or one mapping from names to them.
    method : {"delong", "bootstrap"}, optional
    paired, specificity, sensitivity, standardize, n_boot, seed, stratified
        As in ``compare_auc``. Unpaired curves have a covariance of 0.

    Returns
    -------
    DataFrame
        A row and a column for each curve.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> an.auc_covariance(an.roc("admit", "gpa", data), an.roc("admit", "gre", data)).shape
    (2, 2)
    """
    gathered = gather_curves(curves, least=1)
    quantity = read_quantity(specificity, sensitivity, standardize)
    method = _choose_method(method, ("delong", "bootstrap"), gathered, quantity)
    spread = _spread(pair_curves(gathered, paired), quantity, method, n_boot, seed, stratified)
    names = [curve.name for curve in gathered]
    return pd.DataFrame(spread.covariance, names, names)


def _choose_method(
    method: str | None, choices: tuple[str, ...], curves: list[Curve], quantity: Quantity
) -> str:
    plain = isinstance(quantity, WholeArea) and all(isinstance(c, RocCurve) for c in curves)
    if method is None:
        return "delong" if plain else "bootstrap"
    check_choice("method", method, choices)
    if method != "bootstrap" and not plain:
        raise SettingError(
            f'method="{method}" is for whole, unsmoothed curves. Use method="bootstrap".'
        )
    return method


def _spread(
    pairing: Pairing, quantity: Quantity, method: str, n_boot: int, seed: int, stratified: bool
) -> _Spread:
    """Find the covariance within each group of curves that share rows. Between groups it is 0."""
    curves = pairing.curves
    groups = [slice(None)] if pairing.paired else [slice(i, i + 1) for i in range(len(curves))]
    covariance = np.zeros((len(curves), len(curves)))
    if method == "delong":
        for group in groups:
            covariance[group, group] = delong_covariance([c.sample for c in curves[group]])
        names = dict.fromkeys(delong_name(curve.sample) for curve in curves)
        notes = (NO_VARIANCE,) if np.isnan(covariance).any() else ()
        return _Spread(covariance, listing(names), notes)
    check_seed(seed)
    runs = []
    for number, group in enumerate(groups):
        measurements = [curve.measurement(quantity) for curve in curves[group]]
        own_seed = (int(seed) + number * SEED_STRIDE) % 2**32
        runs.append(bootstrap(curves[group][0].sample, measurements, n_boot, own_seed, stratified))
        covariance[group, group] = np.cov((runs[-1].values - runs[-1].values[0]).T)
    usable = min(len(run.values) for run in runs)
    return _Spread(
        covariance,
        f"Normal theory with the variance from a {runs[0].method}",
        tuple(note for run in runs for note in run.notes),
        np.column_stack([run.values[:usable] for run in runs]),
    )


def _pair_df(pairing: Pairing, method: str, covariance: Floats, couple: tuple[int, int]) -> float:
    """Give the degrees of freedom of the variance of one difference."""
    samples = [pairing.curves[number].sample for number in couple]
    if pairing.paired:
        return samples[0].df
    dfs = [
        sum(s.effective_sizes) - 1 if method == "delong" and math.isinf(s.df) else s.df
        for s in samples
    ]
    return welch_df(covariance[couple, couple], np.array(dfs))


def _are_nested(first: Curve, second: Curve) -> bool:
    if first.fitted_terms is None or second.fitted_terms is None:
        return False
    return first.fitted_terms < second.fitted_terms or second.fitted_terms < first.fitted_terms


def _facts(pairing: Pairing, quantity: Quantity, estimates: Floats) -> dict[str, str]:
    curves = pairing.curves
    events = dict.fromkeys(str(curve.sample.outcome) for curve in curves)
    facts = {"Event": "; ".join(events), "Design": str(pairing)}
    if pairing.paired:
        # The curve that was given the most rows accounts for every row that was left out.
        fullest = max((curve.sample for curve in curves), key=lambda sample: len(sample.used))
        facts["Sample"] = fullest.census()
        if fullest.left_out:
            facts["Left out"] = fullest.omissions()
    for curve, estimate in zip(curves, estimates, strict=True):
        sample = curve.sample
        about = [f"{sample.direction} points to the event"]
        if not pairing.paired:
            about.append(sample.census())
            if sample.left_out:
                about.append(f"left out {sample.omissions()}")
        label = f"{curve.labelled(quantity.name)} of {curve.name}"
        facts[label] = f"{format_number(estimate)} ({'; '.join(about)})"
    return facts
