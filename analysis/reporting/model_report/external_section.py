"""The report's account of the models on a second file."""

from dataclasses import replace
from functools import partial

import pandas as pd

from analysis.core.arrays import Bools
from analysis.core.formatting import format_count
from analysis.core.notes import code_of
from analysis.discrimination.curves.overlay import plot_roc
from analysis.models.model import Model
from analysis.models.overlap import repeated_rows
from analysis.reporting.flow import Flow, taken_as_subject
from analysis.reporting.model_report.calibration_section import show_measures, verdict
from analysis.reporting.model_report.cohort import Cohort
from analysis.reporting.model_report.second_file import read_second_file
from analysis.reporting.model_report.wording import ON_OTHER_ROWS, opening, show_note, title
from analysis.reporting.report import Report
from analysis.validation.external import validate

WITHOUT = {
    "frequency": "each of its rows counts as one record",
    "weights": "its figures are unweighted",
    "cluster": "its rows are taken to be unrelated. If they are not, its intervals are too narrow",
}


def show_external(report: Report, cohort: Cohort, models: list[Model]) -> None:
    """Apply the models to the rows of the validation file that all of them can score."""
    settings = cohort.settings
    assert settings.validation is not None
    file_name = settings.validation_name()
    flow = read_second_file(cohort, {model.name: partial(_unscored, model) for model in models})
    report.data(flow.source.data, settings.validation)
    flow.show(report, file_name)
    rows = flow.source.data[flow.used]
    repeats = repeated_rows(cohort.data[cohort.flow.used], rows, cohort.outcome.name)
    _show_sampling(report, cohort, flow, file_name)
    results = [validate(model, rows, cluster=flow.sampling.get("cluster")) for model in models]
    main, shared = models[0], results[0].shared
    seen = repeats or any(result.roc.kind == "apparent" for result in results)
    kind = "apparent" if seen else "held-out"
    curves = [replace(result.roc, kind=kind) for result in results]
    measured = [replace(result.measured, kind=kind) for result in results]
    aucs = {
        c.name: replace(r.auc, label=c.labelled()) for c, r in zip(curves, results, strict=True)
    }

    auc = aucs[main.name]
    if seen:
        report.worry(
            f"{file_name} is not an external test: "
            f"{format_count(repeats) if repeats else 'some'} of its {len(rows):,} usable rows are "
            "among those that the models were fitted to. "
            "Its figures are apparent ones, and flatter the models."
        )
    elif shared:
        name, count = shared
        report.worry(
            f"{file_name} may not be an external test: it shares {format_count(count, 'value')} "
            f"of {name} with the rows that the models were fitted to. If those are the "
            f"same subjects, its AUC of {auc} flatters {title(main)}. If the files were only "
            "numbered alike, give them different numbers."
        )
    else:
        report.finding(
            f"On the separate data in {file_name}, {title(main)} has a held-out AUC of {auc}.",
            lead=True,
        )
        if main.terms:
            report.finding(f"There, {verdict(measured[0])}", lead=True)
    for note in results[0].notes:
        if code_of(note) not in ("seen_rows", "shared_subjects"):
            show_note(report, main, note)
    table = pd.DataFrame(
        [
            (curve.name, curve.n, curve.n_events, own.estimate, own.ci_low, own.ci_high)
            for curve, own in zip(curves, aucs.values(), strict=True)
        ],
        columns=["model", "n", "events", "auc", "ci_low", "ci_high"],
    )
    caption = f"{opening(kind)} AUC on {file_name}, with 95% intervals."
    same_rows = table["n"].nunique() == 1
    report.table(table, caption, note="" if same_rows else ON_OTHER_ROWS, name="external_auc")
    report.figure(
        plot_roc(*curves),
        f"ROC curves on {file_name}.",
        alt=f"ROC curves. That of {title(main)} has an AUC of {auc.estimate:.3f}.",
        name="external_roc",
    )
    caption = f"Calibration on {file_name}"
    show_measures(report, measured, caption, "external_calibration", same_rows=same_rows)
    report.record(external_auc=aucs)


def _unscored(model: Model, data: pd.DataFrame) -> dict[str, Bools]:
    return model.score_rows(data).unscored


def _show_sampling(report: Report, cohort: Cohort, flow: Flow, file_name: str) -> None:
    """Say where the second file's rows stand for people in another way than the first's."""
    first, second = cohort.flow.sampling, flow.sampling
    for role in sorted(first.keys() - second.keys()):
        report.worry(f"{file_name} has no column {first[role]}, so {WITHOUT[role]}.")
    if (subject := second.get("cluster")) not in (None, first.get("cluster")):
        report.say(taken_as_subject(flow.source.data[subject]))
