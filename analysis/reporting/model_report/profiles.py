"""Predicted risks for the people that the user lists."""

from typing import TYPE_CHECKING

import pandas as pd

from analysis.core.errors import SettingError, listing, unknown
from analysis.inputs.design import Design
from analysis.inputs.outcome import meaning_of, value_label
from analysis.models.effects import typical_value
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.cohort import Cohort

if TYPE_CHECKING:
    from analysis.reporting.report import Report


def check_profiles(cohort: Cohort, designs: list[Design]) -> None:
    """Refuse a profile that names no predictor, or a value that one cannot have."""
    categories = [f for design in designs for f in design.encoding.factors if f.levels]
    for profile in cohort.settings.profile:
        for name, text in profile.items():
            if name not in cohort.predictors:
                raise SettingError("In profile: " + unknown("predictor", name, cohort.predictors))
            value = _typed(cohort.rows[name], text)
            row = pd.DataFrame({name: [value]})
            for factor in categories:
                if factor.columns == [name] and factor.read(row)[0] < 0:
                    wrong = unknown("level", text, factor.levels)
                    raise SettingError(f"In profile, for {name}: {wrong}")


def _typed(column: pd.Series, text: str) -> object:
    if column.dtype.kind not in "iufM":
        return next(
            (v for v in column.unique() if meaning_of(value_label(v)) == meaning_of(text)), text
        )
    try:
        return pd.to_datetime(text, format="ISO8601") if column.dtype.kind == "M" else float(text)
    except ValueError:
        kind = "a date such as 2024-01-31" if column.dtype.kind == "M" else "a number"
        raise SettingError(f"In profile, {column.name} must be {kind}, not {text!r}.") from None


def show_profiles(report: "Report", cohort: Cohort, models: list[Model]) -> None:
    """Show each model's risk for each profile."""
    rows = []
    filled: dict[str, object] = {}
    for profile in cohort.settings.profile:
        label = ", ".join(f"{name} = {text}" for name, text in profile.items())
        for model in models:
            design = model.require_training("").dataset
            typical = {
                name: typical_value(design, name)
                for name in model.encoding.headers
                if name not in profile
            }
            given = {name: _typed(cohort.rows[name], text) for name, text in profile.items()}
            risk = model.predict(pd.DataFrame([given | typical])).iloc[0]
            rows.append((label, model.name, *risk[["estimate", "ci_low", "ci_high", "note"]]))
            filled |= typical
    table = pd.DataFrame(rows, columns=["profile", "model", "risk", "ci_low", "ci_high", "note"])
    values = [
        f"{name} = {value:.6g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in filled.items()
    ]
    note = "Where a profile gives no value, the median or commonest one is used: {}."
    report.table(
        table if table["note"].any() else table.drop(columns="note"),
        "Predicted risks, with 95% intervals.",
        note=note.format(listing(values, len(values))) * bool(values),
        name="profiles",
    )
