"""The report's account of acting on the risks: net benefit and cut-offs."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from IPython.display import display
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.core.display import heading
from analysis.core.formatting import format_level, format_percent
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.cutoffs.measures import CELLS
from analysis.discrimination.explorer.thresholds import roundest
from analysis.discrimination.explorer.widget import explore_cutoffs
from analysis.discrimination.sample import Sample
from analysis.inputs.dataset import Dataset
from analysis.models.model import Model
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.reporting.small_cells import can_show_cutoffs, withheld_cutoffs

# The default cut-offs flag about these shares of the records.
FLAGGED = (0.9, 0.75, 0.5, 0.25, 0.1, 0.05)
MEASURES = ["threshold", "sensitivity", "specificity", "ppv", "npv", *CELLS]
FEW_RISKS = 12
# Weighted counts read best as whole numbers, unless the weights are on a tiny or a vast scale.
ROUNDED_TOTALS = (50, 2**53)


def show_net_benefit(report: Report, refits: Resampled) -> None:
    """Show the decision curves, and say where the main model is of use."""
    together = refits.comparison if refits.on_same_rows else None
    curve, name = (together or refits.main).decision_curve(), refits.main.name
    report.figure(
        curve.plot(),
        "Net benefit of acting on cross-validated risks, beside acting on everyone and on no one.",
        alt="Net benefit against the risk at which one would act.",
        name="decision_curve",
    )
    runs = curve.useful().set_index("model")
    if name in runs.index:
        low, high = map(format_level, runs.loc[[name]].iloc[0])
        span = f"a threshold of {low}" if low == high else f"thresholds from {low} to {high}"
        report.say(
            f"Here {title(name)} does better than both simple policies at {span}. "
            "Where the lines are close, that can be chance."
        )
    else:
        report.say(
            f"{opening(title(name))} is not clearly better than the simple policies at any "
            "threshold."
        )
    if report.settings.min_cell is None:
        report.record(decision_curve=curve)


def show_cutoffs(report: Report, model: Model, refits: Resampled, cutoffs: list[float]) -> None:
    """Show the main model's out-of-fold risks at some cut-offs, and the explorer."""
    sample, name, training = refits.main.risks.sample, model.name, model.require_training("")
    fitted = training.log_odds
    if 1 < len(distinct := pd.unique(fitted)) <= FEW_RISKS:
        # Otherwise a cut-off near one of them would part equal records by the luck of their folds.
        own = np.unique(expit(distinct))
        nearest = np.searchsorted((own[1:] + own[:-1]) / 2, sample.scores)
        sample = replace(sample, scores=own[nearest])
        stable = _stable_cutoffs(training.dataset, expit(fitted), sample)
        remarks = (
            f" The model gives only {len(own)} risks, and each record takes the one nearest its "
            "cross-validated risk."
        )
    else:
        stable, remarks = set(), ""
    curve = RocCurve(sample, name)
    table = curve.at(sorted(set(cutoffs) or stable or _usual_cutoffs(sample)))[MEASURES]
    least = report.settings.min_cell
    shown = can_show_cutoffs(curve, table["threshold"], least)
    if not shown.all():
        cutoffs = [cut for cut in cutoffs if can_show_cutoffs(curve, [cut], least).all()]
        table, remarks = table[shown], f"{remarks} {withheld_cutoffs(least)}"
    if sample.sampling.weights is not None:
        remarks += " Counts are weighted."
        if ROUNDED_TOTALS[0] <= table[list(CELLS)].iloc[0].sum() < ROUNDED_TOTALS[1]:
            table = table.assign(**{count: table[count].round().astype(int) for count in CELLS})
    report.table(
        table,
        f"Cut-offs of the cross-validated risks of {title(name)}.",
        note="A record is flagged if its risk is at or above the threshold. "
        "PPV: the share of those flagged that had the event. "
        "NPV: the share of the others that did not. "
        f"TP, FP, FN and TN count true and false positives and negatives.{remarks}",
        name="cutoffs",
    )
    if cutoffs:
        report.table(
            curve.at_ci(cutoffs[0]).drop(columns="threshold").rename(index=heading),
            f"Measures at the cut-off {cutoffs[0]:g}, with 95% intervals.",
            name="at_cutoff",
        )
        row = curve.at(cutoffs[0]).iloc[0]
        right = f" Of those flagged, {format_percent(row['ppv'])} had the event."
        report.finding(
            f"Flagging records whose risk is {format_level(cutoffs[0])} or more finds "
            f"{format_percent(row['sensitivity'])} of those with the event and wrongly flags "
            f"{format_percent(1 - row['specificity'])} of those without."
            + (right if row["tp"] + row["fp"] else "")
        )
    if least is None:
        start = cutoffs[0] if cutoffs else None
        display(explore_cutoffs(curve, start, label="cross-validated risk"))


def _stable_cutoffs(dataset: Dataset, risks: Floats, sample: Sample) -> set[float]:
    """Cut between each two fitted risks, but if possible not between two that the folds mix up."""
    cuts = {roundest(low, high) for low, high in pairwise(np.unique(risks))}
    mass = dataset.mass(dataset.counts)

    def is_stable(cut: float) -> bool:
        flagged = np.average(sample.scores >= cut, weights=sample.mass)
        return bool(np.isclose(flagged, np.average(risks >= cut, weights=mass)))

    return set(filter(is_stable, cuts)) or cuts


def _usual_cutoffs(sample: Sample) -> set[float]:
    usual = np.quantile(
        sample.scores, 1 - np.array(FLAGGED), weights=sample.mass, method="inverted_cdf"
    )
    rate = np.average(sample.events, weights=sample.mass)
    # Rounding to two digits also keeps any one record's risk out of the report.
    return {min(max(float(f"{risk:.2g}"), 0.0001), 0.99) for risk in [*usual, rate]}
