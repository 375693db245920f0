"""Whether the later rows call for an update, and the updated model as a side file."""

from dataclasses import replace

from analysis.core.labels import named_list
from analysis.inputs.dataset import LeftOut
from analysis.models.closed_test import ClosedTest
from analysis.models.model import Model
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.model_report.wording import sentences
from analysis.reporting.report import Report

CHOICES = {
    "none": "shows no need to update {}",
    "intercept": "calls for a new intercept in {}",
    "slope": "calls for a new intercept and slope in {}",
    "refit": "calls for refitting all the coefficients of {}",
}
UPDATES = {"none": "No update", "intercept": "New intercept", "slope": "New intercept and slope"}
FULLEST = {"slope": "a new intercept and slope", "refit": "a full refit"}
FILE_NAME = "models/updated.json"


def obstacle(checked: Checked) -> str:
    """Say why these rows cannot call for an update, if they cannot."""
    if checked.broken:
        return (
            f"No update is offered while {named_list(checked.broken)} may be broken, since it "
            "would build the fault into the model. Mend the data first. If the change is real, "
            "model.update makes the update in Python."
        )
    if checked.is_apparent:
        return "The model was fitted to these records, so they cannot call for an update."
    if checked.validation.roc.sample.reweighting is not None:
        return "These records were drawn by outcome, so they cannot set a model's intercept."
    return ""


def show_update(report: Report, checked: Checked, test: ClosedTest, updated: Model) -> None:
    """Show the closed test, and attach the model that it calls for."""
    words = f"In {checked.name}, a closed test {CHOICES[test.choice].format(checked.title)}."
    if test.choice != "none" and report.settings.side_files and updated.can_be_saved:
        if checked.min_cell and updated.baseline:
            baseline = updated.baseline.without_small_counts(checked.min_cell, updated.n)
            updated = replace(updated, saved_baseline=baseline, left_out=LeftOut(0, {}))
        report.attach(FILE_NAME, updated.save)
        words += (
            f" The side file {FILE_NAME} holds that update. It was fitted to these records, so "
            "test it on others."
        )
    if test.choice != "none" and checked.validation.measured.verdict != "poor":
        words += " Calibration is not shown to be poor as it is, so the gain may be slight."
    (report.say if test.choice == "none" else report.finding)(words)
    report.table(
        test.tests.rename(index=UPDATES),
        f"Each lesser update against {FULLEST[test.fullest]}, in {checked.name}.",
        note=sentences(
            "The first row whose p-value is 0.05 or more is the update to make. If there is none, "
            "it is the fullest one.",
            *test.notes,
        ),
        name="closed_test",
    )
    report.record(update=test.choice)
