"""The 2x2 table at a cut-off, and the measures that come from it."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_fraction
from analysis.core.errors import SettingError, unknown
from analysis.discrimination.arguments import as_shares, as_values, one_of
from analysis.discrimination.sample import Sample
from analysis.discrimination.tally import positives, rates
from analysis.inputs.columns import as_decimals
from analysis.kernels.ranks import ROUNDING

CELLS = ("tp", "fp", "fn", "tn")


def thresholds_of(sample: Sample, points: Ints) -> Any:
    """Give the threshold of each point, where point ``k`` calls the top ``k`` levels positive."""
    levels = sample.ranking.levels
    # No number lies above an infinite score, but no score reaches NaN either.
    beyond = np.nan if levels[0] == np.inf or sample.grades is not None else np.inf
    values = sample.sign * np.where(points > 0, levels[points - 1], beyond)
    if sample.grades is None:
        return values
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    return pd.Categorical.from_codes(codes, sample.grades, ordered=True)


def point_of(sample: Sample, threshold: Any) -> Any:
    """Count the distinct scores that a threshold, or a grade's position, calls positive."""
    rising = sample.ranking.levels[::-1]
    return len(rising) - np.searchsorted(rising, sample.sign * threshold)


def locate(
    sample: Sample, threshold: Any = None, specificity: Any = None, sensitivity: Any = None
) -> tuple[Ints, Any]:
    """Find the points of the curve, and their thresholds, that a request stands for."""
    name, given = one_of(threshold=threshold, specificity=specificity, sensitivity=sensitivity)
    if name == "threshold":
        if sample.grades is None:
            shown: Any = as_values(name, given)
            values = shown
            if sample.stored_as:
                # A threshold that was taken from such scores must be read as they were.
                with np.errstate(over="ignore"):
                    values = as_decimals(shown.astype(sample.stored_as))
        else:
            shown = list(given) if np.ndim(given) else [given]
            values = sample.grades.get_indexer(shown)
            if (values < 0).any():
                raise SettingError(unknown("grade", shown[values.argmin()], sample.grades))
        return point_of(sample, values.astype(np.float64)), shown
    targets = as_shares(name, given)
    tpr, fpr = rates(sample.tally)
    if name == "specificity":
        last = np.searchsorted(fpr, 1 - targets + ROUNDING, side="right") - 1
        points = np.searchsorted(tpr, tpr[last])
    else:
        first = np.searchsorted(tpr, targets - ROUNDING)
        points = np.searchsorted(fpr, fpr[first], side="right") - 1
    return points, thresholds_of(sample, points)


def cell_counts(tallies: Floats, points: Ints) -> dict[str, Floats]:
    """Give the four cells of the table at each point."""
    tp, fp = positives(tallies)
    true, false = tp[..., points], fp[..., points]
    return {"tp": true, "fp": false, "fn": tp[..., -1:] - true, "tn": fp[..., -1:] - false}


def measures(counts: dict[str, Floats], prevalence: float | None = None) -> dict[str, Floats]:
    """Give every measure of the tables. One whose denominator is 0 is NaN or infinite."""
    tp, fp, fn, tn = counts.values()
    with np.errstate(invalid="ignore", divide="ignore"):
        sensitivity, missed = tp / (tp + fn), fn / (tp + fn)
        specificity, alarmed = tn / (tn + fp), fp / (tn + fp)
        if prevalence is not None:
            check_fraction("prevalence", prevalence)
            tp, fn = prevalence * sensitivity, prevalence * missed
            tn, fp = (1 - prevalence) * specificity, (1 - prevalence) * alarmed
        return {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "accuracy": (tp + tn) / (tp + fp + fn + tn),
            "lr_positive": sensitivity / alarmed,
            "lr_negative": missed / specificity,
            "youden": sensitivity - alarmed,
        }


def shown_counts(sample: Sample, counts: dict[str, Floats]) -> dict[str, Any]:
    """Give counts of people as integers. Sums of sampling weights are in the user's units."""
    if sample.sampling.weights is not None:
        return {name: values * sample.sampling.weight_unit for name, values in counts.items()}
    return {name: values.astype(np.int64) for name, values in counts.items()}


def cutoff_frame(
    sample: Sample, points: Ints, thresholds: Any, prevalence: float | None = None
) -> pd.DataFrame:
    """Give a row for each point: its threshold, measures and counts."""
    counts = cell_counts(sample.tally, points)
    columns = {"threshold": thresholds} | measures(counts, prevalence)
    return pd.DataFrame(columns | shown_counts(sample, counts), copy=False)


def format_threshold(sample: Sample, threshold: Any) -> str:
    """Write a threshold briefly, but with enough digits to reproduce its own table."""
    if sample.grades is not None:
        return str(threshold)
    point = point_of(sample, threshold)
    shortened = (float(f"{threshold:.{digits}g}") for digits in range(6, 18))
    value = next(value for value in shortened if point_of(sample, value) == point)
    return repr(value).removesuffix(".0").replace("inf", "∞")


def two_by_two(sample: Sample, threshold: Any) -> pd.DataFrame:
    """Cross the test's result with the outcome."""
    points, thresholds = locate(sample, threshold)
    if len(points) > 1:
        raise SettingError("A 2x2 table is for one threshold. at() takes several.")
    tp, fp, fn, tn = shown_counts(sample, cell_counts(sample.tally, points)).values()
    cells = np.column_stack([np.r_[tp, fn, tp + fn], np.r_[fp, tn, fp + tn]])
    cut = format_threshold(sample, thresholds[0])
    reached, short = "≥<" if sample.sign > 0 else "≤>"
    rows = [f"Positive ({reached} {cut})", f"Negative ({short} {cut})", "Total"]
    outcome = sample.outcome
    columns = [f"{outcome.name} = {value}" for value in (outcome.event, outcome.non_event)]
    return pd.DataFrame(cells, rows, columns).assign(Total=cells.sum(axis=1))
