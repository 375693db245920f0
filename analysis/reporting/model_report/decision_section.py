"""The report's account of acting on the risks: net benefit and cut-offs."""

import numpy as np
from IPython.display import display

from analysis.core.display import heading
from analysis.core.formatting import format_level, format_percent
from analysis.discrimination.curve import RocCurve
from analysis.discrimination.explorer import explore_cutoffs
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report

# The default cut-offs flag about these shares of the records.
FLAGGED = (0.9, 0.75, 0.5, 0.25, 0.1, 0.05)
MEASURES = ["threshold", "sensitivity", "specificity", "ppv", "npv", "tp", "fp", "fn", "tn"]


def show_net_benefit(report: Report, refits: Resampled) -> None:
    """Show the decision curves, and say where the main model is of use."""
    curve, name = (refits.comparison or refits.main).decision_curve(), refits.main.name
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
            f"{opening(title(name))} does no better than the simple policies at any threshold."
        )
    report.record(decision_curve=curve)


def show_cutoffs(report: Report, refits: Resampled, cutoffs: list[float]) -> None:
    """Show the main model's out-of-fold risks at some cut-offs, and the explorer."""
    sample, name = refits.main.risks.sample, refits.main.name
    curve = RocCurve(sample, name)
    # Rounding to two digits also keeps any one record's risk out of the report.
    usual = np.quantile(
        sample.scores, 1 - np.array(FLAGGED), weights=sample.mass, method="inverted_cdf"
    )
    rounded = {
        float(f"{risk:.2g}") for risk in [*usual, np.average(sample.events, weights=sample.mass)]
    }
    thresholds = sorted(set(cutoffs) or {min(max(risk, 0.0001), 0.99) for risk in rounded})
    table = curve.at(thresholds)[MEASURES]
    weighted = " Counts are weighted." * (sample.sampling.weights is not None)
    report.table(
        table,
        f"Cut-offs of the cross-validated risks of {title(name)}.",
        note="A record is flagged if its risk is at or above the threshold. "
        "PPV: the share of those flagged that had the event. "
        "NPV: the share of the others that did not. "
        f"TP, FP, FN and TN count true and false positives and negatives.{weighted}",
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
            + right
            * bool(row["tp"] + row["fp"])
        )
    display(explore_cutoffs(curve, cutoffs[0] if cutoffs else None, label="cross-validated risk"))
