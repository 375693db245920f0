"""The report's account of particular people: subgroups, and the profiles that the user lists."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.core.formatting import format_p
from analysis.inputs.columns import Sampling
from analysis.inputs.design import Design
from analysis.inputs.outcome import meaning_of, value_label
from analysis.regression.effects import typical_value
from analysis.regression.model import Model
from analysis.reporting.model_report.study import Study
from analysis.reporting.model_report.wording import title

if TYPE_CHECKING:
    from analysis.reporting.report import Report
    from analysis.validation.cross_validation import CrossValidation

# A number with more values than this is cut at its quartiles.
FEW_VALUES = 8
MOST_SUBGROUPS = 40
# A smaller subgroup says nothing, and could give a person's outcome away.
FEWEST_PEOPLE = 10
SMALL = "(small groups)"


def subgroups_of(study: Study, name: str) -> pd.Series:
    """Give each analysed row's subgroup: its level or its quarter, with small levels merged."""
    values = study.rows[name]
    if name == study.outcome.name:
        raise SettingError("A subgroup of the outcome itself has only one outcome, and no AUC.")
    if values.dtype.kind in "iuf" and values.nunique() > FEW_VALUES:
        quartiles = values[np.isfinite(values)].quantile([0.25, 0.5, 0.75])
        digits = 2 - int(np.floor(np.log10(np.ptp(quartiles) or abs(quartiles.iloc[0]) or 1)))
        cuts = sorted(set(quartiles.round(digits)))
        edges = [f"{cut:,.12g}" for cut in cuts]
        labels = [
            f"{edges[0]} or less",
            *(f"over {a} to {b}" for a, b in pairwise(edges)),
            f"over {edges[-1]}",
        ]
        values = pd.cut(values, [-np.inf, *cuts, np.inf], labels=labels)
    if values.nunique() > MOST_SUBGROUPS:
        raise DataError(
            f"{name!r} has {values.nunique():,} values, and a report shows {MOST_SUBGROUPS} "
            "subgroups at most."
        )
    groups = values.astype("category").cat.rename_categories(value_label)
    people = Sampling.read(len(values), study.rows, study.settings.frequency).people(len(values))
    small = (
        pd.Series(people, values.index).groupby(groups, dropna=False).transform("sum")
        < FEWEST_PEOPLE
    )
    return groups.cat.add_categories(SMALL).mask(small, SMALL).rename(name)


def show_subgroups(report: "Report", study: Study, folds: "CrossValidation") -> None:
    """Show the main model's cross-validated performance within each subgroup."""
    for name in study.settings.subgroup:
        found = folds.by_subgroup(subgroups_of(study, name))
        table = found.table[found.table["n"] >= FEWEST_PEOPLE]
        table = table[["n", "events", "auc", "ci_low", "ci_high", "observed_expected", "slope"]]
        report.table(
            table.rename(columns={"observed_expected": "Observed/expected"}),
            f"Cross-validated performance of {title(folds.name)} by {name}.",
            note=" ".join(
                [
                    f"95% intervals of the AUC. Levels with under {FEWEST_PEOPLE} records are "
                    "merged or left out.",
                    *found.notes,
                ]
            ),
            name=f"subgroups {name}",
        )
        if table["auc"].notna().any():
            from analysis.plots.subgroups import draw_subgroups

            drawing = draw_subgroups(
                table, found.overall.estimate, "Cross-validated AUC (95% CI)", None
            )
            report.figure(
                drawing,
                f"AUC by {name}, beside that of all records.",
                alt=f"The AUC within each level of {name}.",
                name=f"subgroups {name}",
            )
        p_value = found.test.p_value
        if p_value < 0.01:
            report.worry(
                f"The AUC of {title(folds.name)} differs by {name} "
                f"({format_p(p_value, named=True)}): it runs from {table['auc'].min():.3f} to "
                f"{table['auc'].max():.3f}."
            )
        elif not np.isnan(p_value):
            report.say(f"The test that these AUCs are equal gives {format_p(p_value, named=True)}.")


def check_profiles(study: Study, designs: list[Design]) -> None:
    """Refuse a profile that names no predictor, or a value that one cannot have."""
    for profile in study.settings.profile:
        for name, text in profile.items():
            if name not in study.predictors:
                raise SettingError("In profile: " + unknown("predictor", name, study.predictors))
            value = _typed(study.rows[name], text)
            for factor in (factor for design in designs for factor in design.encoding.factors):
                if (
                    factor.levels
                    and factor.columns == [name]
                    and factor.read(pd.DataFrame({name: [value]}))[0] < 0
                ):
                    raise SettingError(
                        f"In profile, for {name}: " + unknown("level", text, factor.levels)
                    )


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


def show_profiles(report: "Report", study: Study, models: list[Model]) -> None:
    """Show each model's risk for each profile."""
    rows = []
    filled: dict[str, object] = {}
    for profile in study.settings.profile:
        label = ", ".join(f"{name} = {text}" for name, text in profile.items())
        for model in models:
            design = model.require_training("").design
            typical = {
                name: typical_value(model, design, name)
                for name in model.encoding.headers
                if name not in profile
            }
            given = {name: _typed(study.rows[name], text) for name, text in profile.items()}
            risk = model.predict(pd.DataFrame([given | typical])).iloc[0]
            rows.append((label, model.name, *risk[["estimate", "ci_low", "ci_high", "note"]]))
            filled |= typical
    table = pd.DataFrame(rows, columns=["profile", "model", "risk", "ci_low", "ci_high", "note"])
    values = listing(
        (
            f"{name} = {value:.6g}" if isinstance(value, float) else f"{name} = {value}"
            for name, value in filled.items()
        ),
        len(filled),
    )
    report.table(
        table if table["note"].any() else table.drop(columns="note"),
        "Predicted risks, with 95% intervals.",
        note=f"Where a profile gives no value, the median or commonest one is used: {values}."
        if filled
        else "",
        name="profiles",
    )
