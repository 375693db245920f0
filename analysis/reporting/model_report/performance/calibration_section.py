"""The report's account of whether the risks are right."""

import math

import pandas as pd

from analysis.core.formatting import format_number, format_p
from analysis.core.notes import code_of
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.wording import ON_OTHER_ROWS, opening, title, with_interval
from analysis.reporting.report import Report
from analysis.validation.calibration.assessment import Calibration

BY_CONSTRUCTION = (
    "The model gives only a few risks, each of which it can fit closely, so that says more about "
    "their precision than about how they will do elsewhere."
)


def show_calibration(report: Report, refits: Resampled, measured: list[Calibration]) -> None:
    """Show the calibration of out-of-fold risks, with a verdict on the main model's."""
    main, corrected = measured[0], refits.corrected.get(measured[0].name)
    report.finding(f"In cross-validation, {verdict(main, report.settings.min_cell)}", lead=True)
    caption = "Calibration of cross-validated risks"
    show_measures(report, measured, caption, "calibration", same_rows=refits.on_same_rows)
    report.record(calibration_verdict=main.verdict)
    for note in main.notes:
        if code_of(note) == "few_risks":
            report.say(note)
    test = main.hosmer_lemeshow
    if not math.isnan(test.p_value):
        with report.detail():
            report.say(
                f"For {title(main.name)}, the Hosmer-Lemeshow chi-square is {test.statistic:,.1f} "
                f"on {test.df:g} degrees of freedom ({format_p(test.p_value, named=True)}). It "
                "misses faults in small samples and finds trivial ones in large, so trust the "
                "picture more."
            )
    if corrected and not math.isnan(corrected.slope.estimate):
        report.say(
            f"By the bootstrap, the optimism-corrected slope is {with_interval(corrected.slope)} "
            f"and the Brier score {with_interval(corrected.brier, 3)}."
        )


def show_measures(
    report: Report, measured: list[Calibration], caption: str, name: str, *, same_rows: bool
) -> None:
    """Draw the first model's calibration, and list every model's measures."""
    main = measured[0]
    slope = format_number(main.slope.estimate, 2)
    report.figure(
        main.plot(),
        f"{opening(str(main.kind))} calibration of {title(main.name)}: how often the event "
        "happened at each predicted risk. On the diagonal, the two agree.",
        alt=f"Observed against predicted risk. The calibration slope is {slope}.",
        name=name,
    )
    tables = {one.name: one.to_frame()[["estimate", "ci_low", "ci_high"]] for one in measured}
    note = report.aside(
        "Ideally the intercept is 0, and the slope and observed/expected are 1. A slope under "
        "1 means that the risks are too extreme, and one over 1 that they are too close to the "
        "average. The Brier score is their mean squared error. "
    )
    if main.kind == "cross-validated":
        note += "The intercept and observed/expected are near ideal by construction here."
    else:
        note += (
            "The intercept is fitted with the slope held at 1, so do not apply the two together."
        )
        if main.kind != "apparent" and math.isfinite(main.slope.estimate):
            added, factor = map(format_number, main.recalibration)
            note += (
                f" The line that recalibrates {title(main.name)} is {added} + {factor} × log-odds."
            )
    report.table(
        pd.concat(tables, names=["model"]).reset_index(),
        f"{caption}, with 95% intervals.",
        note=note if same_rows else f"{note} {ON_OTHER_ROWS}",
        name=name,
    )


def verdict(measured: Calibration, min_cell: int | None = None) -> str:
    """Give the verdict with its evidence and the slope, in words that follow a comma."""
    words = measured.finding(f"the risks from {title(measured.name)}", min_cell)
    if any(code_of(note) == "few_risks" for note in measured.notes):
        # Their slope would mostly measure the noise of the folds.
        return f"{words} {BY_CONSTRUCTION}" if measured.verdict == "good" else words
    if math.isnan(measured.slope.estimate):
        return words
    slope = f"The calibration slope is {with_interval(measured.slope)}, where 1 is ideal."
    return " ".join([words, slope, *measured.slope.notes])
