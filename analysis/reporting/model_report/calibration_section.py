"""The report's account of whether the risks are right."""

import math

import pandas as pd

from analysis.core.estimate import Estimate
from analysis.core.formatting import format_number, format_p
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.wording import ON_OTHER_ROWS, opening, title, with_interval
from analysis.reporting.report import Report
from analysis.validation.calibration.assessment import Calibration

# Outside these ranges, a slope or observed/expected changes risks by enough to matter.
FAIR_SLOPE = (0.8, 1.25)
FAIR_RATIO = (0.9, 1.1)
# Agreement is shown only if the slope's whole interval lies within this.
SHOWN_SLOPE = (0.7, 1.4)
# A bend in the curve matters if its mean distance from the ideal is this share of the risks' range.
BENT = 0.03


def show_calibration(report: Report, refits: Resampled) -> None:
    """Show the calibration of out-of-fold risks, with a verdict on the main model's."""
    measured = [result.calibration() for result in refits.folds.values()]
    main, corrected = measured[0], refits.corrected.get(refits.main.name)
    report.finding(f"In cross-validation, {verdict(main)}", lead=True)
    caption = "Calibration of cross-validated risks"
    show_measures(report, measured, caption, "calibration", same_rows=refits.on_same_rows)
    test = main.hosmer_lemeshow
    if not math.isnan(test.p_value):
        report.say(
            f"For {title(main.name)}, the Hosmer-Lemeshow chi-square is {test.statistic:,.1f} on "
            f"{test.df:g} degrees of freedom ({format_p(test.p_value, named=True)}). It misses "
            "faults in small samples and finds trivial ones in large, so trust the picture more."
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
    note = (
        "Ideally the intercept is 0, and the slope and observed/expected are 1. A slope under "
        "1 means that the risks are too extreme. The Brier score is their mean squared error."
    )
    report.table(
        pd.concat(tables, names=["model"]).reset_index(),
        f"{caption}, with 95% intervals.",
        note=note if same_rows else f"{note} {ON_OTHER_ROWS}",
        name=name,
    )


def verdict(measured: Calibration) -> str:
    """Call a fault only where it is both clear and large, and agreement only where it is shown."""
    slope, ratio = measured.slope, measured.observed_expected
    risks = f"the risks from {title(measured.name)}"
    if math.isnan(slope.estimate):
        return f"calibration cannot be measured: {risks} are all alike, or never wrong."
    extreme = "too extreme (high ones too high, low ones too low)"
    level = _fault(ratio, FAIR_RATIO, "too high on average", "too low on average")
    faults = [*_fault(slope, FAIR_SLOPE, extreme, "too close to the average"), *level]
    figures = f"The calibration slope is {with_interval(slope)}"
    if level:
        figures += f" and observed/expected is {with_interval(ratio)}"
    figures = " ".join([f"{figures}, where 1 is ideal.", *slope.notes])
    if faults:
        return f"{risks} are {' and '.join(faults)}. {figures}"
    spread = measured.curve["risk"].max() - measured.curve["risk"].min()
    if measured.hosmer_lemeshow.p_value < 0.01 and measured.mean_error > BENT * spread:
        return (
            f"{risks} are right overall, but too high in some ranges and too low in others: they "
            f"are off by {100 * measured.mean_error:.2g} percentage points on average. {figures}"
        )
    if SHOWN_SLOPE[0] < slope.ci_low and slope.ci_high < SHOWN_SLOPE[1]:
        return f"{risks} agree well with how often the event happened. {figures}"
    return f"the data do not settle whether {risks} are accurate. {figures}"


def _fault(figure: Estimate, fair: tuple[float, float], if_low: str, if_high: str) -> list[str]:
    if figure.ci_high < 1 and figure.estimate < fair[0]:
        return [if_low]
    return [if_high] if figure.ci_low > 1 and figure.estimate > fair[1] else []
