"""Predicted risks for the people that the user lists."""

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from analysis.additive_model.model import AdditiveModel
from analysis.core.errors import SettingError, unknown
from analysis.core.labels import named_list
from analysis.inputs.dataset import Dataset
from analysis.inputs.outcome import meaning_of, value_label
from analysis.models.effects import typical_value
from analysis.models.model import Model
from analysis.reporting.model_report.fitted_models.additive_section import show_reasons
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.wording import titles

if TYPE_CHECKING:
    from analysis.reporting.report import Report

MOST_EXPLAINED = 5


def check_profiles(cohort: Cohort, datasets: list[Dataset]) -> None:
    """Refuse a profile that names no predictor, or a value that one cannot have."""
    if not cohort.settings.profile:
        return
    categories = [
        (name, [value_label(level) for level in values.dropna().drop_duplicates().sort_values()])
        for dataset in datasets
        for name, values in dataset.categories().items()
    ]
    for profile in cohort.settings.profile:
        for name, text in profile.items():
            if name not in cohort.predictors:
                raise SettingError("In profile: " + unknown("predictor", name, cohort.predictors))
            value = _typed(cohort.rows[name], text)
            for header, levels in categories:
                if header == name and value_label(value) not in levels:
                    raise SettingError(f"In profile, for {name}: {unknown('level', text, levels)}")


def _typed(column: pd.Series, text: str) -> object:
    if column.dtype.kind not in "iufM":
        return next(
            (v for v in column.dropna().unique() if meaning_of(value_label(v)) == meaning_of(text)),
            text,
        )
    try:
        return pd.to_datetime(text, format="ISO8601") if column.dtype.kind == "M" else float(text)
    except ValueError:
        kind = "a date such as 2024-01-31" if column.dtype.kind == "M" else "a number"
        raise SettingError(f"In profile, {column.name} must be {kind}, not {text!r}.") from None


def people_of(cohort: Cohort, model: Model) -> pd.DataFrame:
    """Give a row for each profile, with the model's typical values for what it leaves unsaid."""
    rows = [
        {name: _typed(cohort.rows[name], text) for name, text in profile.items()}
        | _typical(model, profile)
        for profile in cohort.settings.profile
    ]
    return pd.DataFrame(rows)


def _typical(model: Model, given: Container[str]) -> dict[str, object]:
    dataset = model.require_training("").dataset
    return {name: typical_value(dataset, name) for name in model.headers if name not in given}


def show_profiles(
    report: "Report", cohort: Cohort, models: Sequence[Model], risks: Sequence[pd.DataFrame]
) -> None:
    """Show each model's risk for each profile."""
    people = [people_of(cohort, model) for model in models]
    rows = []
    filled: dict[str, object] = {}
    explained: dict[str, tuple[AdditiveModel, pd.DataFrame]] = {}
    for place, profile in enumerate(cohort.settings.profile):
        label = ", ".join(f"{name} = {text}" for name, text in profile.items())
        for model, own_people, own_risks in zip(models, people, risks, strict=True):
            person, risk = own_people.iloc[[place]], own_risks.iloc[place]
            if isinstance(model, AdditiveModel) and model.terms and pd.notna(risk["estimate"]):
                explained.setdefault(label, (model, person))
            rows.append((label, model.name, *risk[["estimate", "ci_low", "ci_high", "note"]]))
            filled |= _typical(model, profile)
    table = pd.DataFrame(rows, columns=["profile", "model", "risk", "ci_low", "ci_high", "note"])
    values = [
        f"{name} = {value:.6g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in filled.items()
    ]
    notes = []
    if values:
        notes.append(
            "Where a profile gives no value, the median or commonest one is used: "
            f"{named_list(values, len(values))}."
        )
    if bare := table.loc[table["risk"].notna() & table["ci_low"].isna(), "model"].tolist():
        notes.append(f"No interval is known for {titles(dict.fromkeys(bare))}.")
    report.table(
        table if table["note"].any() else table.drop(columns="note"),
        "Predicted risks, with 95% intervals.",
        note=" ".join(notes),
        name="profiles",
    )
    for label, (model, person) in list(explained.items())[:MOST_EXPLAINED]:
        show_reasons(report, model, label, person)
    if len(explained) > MOST_EXPLAINED:
        report.say(
            f"The reasons are drawn for the first {MOST_EXPLAINED} profiles. In Python, the saved "
            "model's explain gives them for anyone."
        )
