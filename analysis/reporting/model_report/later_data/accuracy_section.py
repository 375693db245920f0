"""How well a frozen model ranks the later rows, whether its risks are right, and how surely."""

import math
from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listing
from analysis.core.formatting import format_count, format_number
from analysis.core.notes import code_of
from analysis.discrimination.curves.overlay import plot_roc
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.performance.calibration_section import show_measures, verdict
from analysis.reporting.model_report.wording import ON_OTHER_ROWS, opening, show_note
from analysis.reporting.report import Report
from analysis.validation.calibration.assessment import Calibration

# Other sections say these, in their own words.
SAID_ELSEWHERE = ("seen_rows", "shared_subjects", "few_outcomes", "flagged_rows")
# With fewer of either outcome, even the intervals are rough.
FEW = 25


def show_ranking(report: Report, checked: Checked, others: Sequence[Checked] = ()) -> None:
    """Show each model's AUC, and the first one's beside what its case mix would give."""
    result, name = checked.validation, checked.name
    if checked.is_apparent:
        report.say(f"In {name}, {checked.title} has an apparent AUC of {result.auc}.")
    elif result.shared:
        key, count = result.shared
        shared = "some values" if count < (checked.min_cell or 0) else format_count(count, "value")
        report.worry(
            f"{_start(name)} may not be an external test: it shares {shared} of {key} with the "
            f"rows that {checked.title} was fitted to. If those are the same subjects, its AUC of "
            f"{result.auc} flatters the model. If they were only numbered alike, give them "
            "different numbers."
        )
    else:
        start = "In" if name.startswith("the ") else "On the separate data in"
        report.finding(
            f"{start} {name}, {checked.title} has a held-out AUC of {result.auc}.",
            _against_case_mix(checked),
            lead=True,
        )
    if any(one.fills_gaps for one in (checked, *others)):
        report.say(
            "These figures include the records with a gap in a predictor, which was filled from "
            "their other predictors and not from their outcomes."
        )
    for note in result.notes:
        if code_of(note) not in SAID_ELSEWHERE:
            show_note(report, checked.model, note)
    results = [one.validation for one in (checked, *others)]
    table = pd.DataFrame(
        [
            (r.roc.name, r.roc.n, r.roc.n_events, r.auc.estimate, r.auc.ci_low, r.auc.ci_high)
            for r in results
        ],
        columns=["model", "n", "events", "auc", "ci_low", "ci_high"],
    )
    report.table(
        table,
        f"{opening(str(result.roc.kind))} AUC in {name}, with 95% intervals.",
        note="" if table["n"].nunique() == 1 else ON_OTHER_ROWS,
        name=f"{checked.prefix}auc",
    )
    _show_case_mix(report, checked)
    report.figure(
        plot_roc(*(own.roc for own in results)),
        f"{'ROC curves' if others else 'The ROC curve'} in {name}.",
        alt=f"The ROC curve of {checked.title}, with an AUC of {result.auc.estimate:.3f}.",
        name=f"{checked.prefix}roc",
    )
    report.record(
        **{
            f"{checked.prefix}auc": {own.roc.name: own.auc for own in results},
            f"{checked.prefix}case_mix_auc": result.case_mix_auc,
        }
    )


def _start(name: str) -> str:
    """Start a sentence with the rows' name, leaving a file's as it is."""
    return opening(name) if name.startswith("the ") else name


def _against_case_mix(checked: Checked) -> str:
    auc, expected = checked.validation.auc, checked.validation.case_mix_auc
    baseline = checked.model.baseline
    words = f" Its apparent AUC in development was {baseline.auc:.3f}." if baseline else ""
    if checked.broken or math.isnan(auc.ci_low):
        return words
    words += f" If its risks were right, the mix of cases there would give {expected:.3f}"
    if auc.ci_high < expected:
        return f"{words}, so the predictors tell less there than the model supposes."
    if auc.ci_low > expected:
        return f"{words}, so the predictors tell more there than the model supposes."
    return f"{words}, which the interval includes."


def _show_case_mix(report: Report, checked: Checked) -> None:
    model, result = checked.model, checked.validation
    risks, rows = result.risks, {}
    if before := model.baseline:
        figures = before.event_rate, before.mean_risk, before.auc, before.case_mix_auc
        rows["Development (apparent)"] = model.n, model.events, *figures
    rate, mean_risk = (
        risks.mean(risks.sample.events.astype(float))[0],
        risks.mean(risks.sample.scores)[0],
    )
    figures = rate, mean_risk, result.auc.estimate, result.case_mix_auc
    rows[_start(checked.name)] = result.roc.n, result.roc.n_events, *figures
    columns = ["n", "events", "event_rate", "mean_risk", "auc", "Case-mix AUC"]
    with report.detail():
        report.table(
            pd.DataFrame(rows.values(), pd.Index(rows, name="rows"), columns),
            f"The AUC of {checked.title}, beside what the mix of cases alone would give.",
            note="The case-mix AUC is what these risks would reach if every one were right. It "
            "falls where the records are more alike, which is no fault of the model. An AUC below "
            "it points to overfitting, or to predictors that act differently here.",
            name=f"{checked.prefix}case_mix",
        )


def show_calibration(
    report: Report, checked: Checked, measured: list[Calibration], *, same_rows: bool = True
) -> None:
    """Show the calibration of each model, with a verdict on the first one's."""
    main = measured[0]
    words = f"{opening(checked.assessed.place)}, {verdict(main, checked.min_cell)}"
    if checked.is_apparent or checked.validation.shared or not checked.model.terms:
        report.say(words)
    else:
        report.finding(words, lead=True)
    show_measures(
        report,
        measured,
        f"Calibration in {checked.name}",
        f"{checked.prefix}calibration",
        same_rows=same_rows,
    )
    report.record(**{f"{checked.prefix}calibration_verdict": main.verdict})


def show_precision(
    report: Report, checked: Checked, table: pd.DataFrame, *, is_finding: bool = True
) -> None:
    """Say whether the rows are enough to tell, and how many would be."""
    result = checked.validation
    size = f"With {format_count(result.roc.n_events, 'event')} in {result.roc.n:,} records"
    is_enough = (table["width"] <= table["target"]).fillna(False)
    names = {name: f"the {name if name == 'AUC' else name.lower()}" for name in table.index}
    names["Observed/expected"] += " ratio"
    precise, rough = ([names[n] for n in table.index[rows]] for rows in (is_enough, ~is_enough))
    if not rough:
        words = f"{size}, {checked.name} is large enough to measure {listing(precise)} precisely."
        if result.measured.judgement.reason == "imprecise":
            words += " Settling calibration in every range of risk takes more."
    else:
        words = f"{size}, {checked.name} is too small to measure {listing(rough)} precisely"
        words += f", though large enough for {listing(precise)}." if precise else "."
        if table["n_needed"].notna().all():
            needed = float(f"{table['n_needed'].max():.2g}")
            words += f" All three would take about {format_number(needed, 0)} such records."
    if min(result.risks.sample.people) < FEW:
        report.worry(words)
    else:
        (report.finding if is_finding and not checked.is_apparent else report.say)(words)
    report.table(
        table.rename(columns={"n_needed": "records_needed"}),
        f"The width of each 95% interval in {checked.name}, and the sample that would narrow it.",
        note="The targets are those of Riley and others (2021). The width for observed/expected is "
        "relative to the ratio. A fault that is large enough shows in a smaller sample too.",
        name=f"{checked.prefix}precision",
    )
