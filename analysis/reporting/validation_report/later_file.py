"""What the settings amount to: a model, and a file read as that model knows its columns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError, unknown
from analysis.core.labels import named
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.columns import get_column
from analysis.inputs.outcome import find_outcome
from analysis.inputs.readers import DataFile, read_file
from analysis.inputs.sampling import Sampling
from analysis.models.model import Model
from analysis.reporting.flow import Flow
from analysis.reporting.grouping import subgroups_of
from analysis.reporting.model_report.later_data.checked import Checked
from analysis.reporting.parameters.base import expand_home
from analysis.reporting.screening import with_whole_key
from analysis.reporting.validation_report.settings import Settings
from analysis.saved.loading import load_model


@dataclass(frozen=True, eq=False)
class LaterFile:
    """A file made ready for a saved model.

    Attributes
    ----------
    settings
        With the outcome, and the sampling columns that the model or the file implies.
    flow
        Which rows have an outcome and a risk, or None if the model cannot be validated.
    why_not
        In that case, the reason, as a clause about the file.
    is_saved
        Whether the model is the one in the settings' file, and not the notebook's own.
    """

    settings: Settings
    source: DataFile
    checked: Checked
    flow: Flow | None
    why_not: str
    is_saved: bool = True

    def subgroups(self, name: str) -> pd.Series:
        """Give each analysed row's subgroup."""
        checked, is_named = self.checked, self.settings.name_rare_levels
        rows = checked.data if checked.used is None else checked.data[checked.used]
        outcome, sampling = checked.model.outcome.name, dict(checked.sampling)
        return subgroups_of(rows, name, outcome, sampling, name_rare_levels=is_named)


def read_later_file(settings: Settings) -> LaterFile:
    """Open the model and the file, refusing whatever would stop the report."""
    model = load_model(settings.model)
    return later_file_of(model, read_file(settings.file, **reading_for(model, settings)), settings)


def is_in_file(model: Model, path: Path) -> bool:
    """Tell whether a model is the one that a file holds."""
    if model.training is not None or not model.can_be_saved or not expand_home(path).is_file():
        return False
    return load_model(path).to_saved().model_dump_json() == model.to_saved().model_dump_json()


def later_file_of(model: Model, source: DataFile, settings: Settings) -> LaterFile:
    """Make a model and its later rows ready."""
    is_recoded = settings.event is not None
    model = _with_outcome_called(model, settings)
    if model.has_counts(source.data):
        rows = model.written_out(source.data, dict(settings.sampling()))[0]
        source = replace(source, data=rows.reset_index(drop=True), shape=None)
    data = source.data
    named = [settings.outcome, settings.period, *settings.subgroup, *settings.sampling().values()]
    for name in filter(None, named):
        if name not in data:
            raise SettingError(unknown("column", name, data.columns))
    if is_recoded:
        values = get_column(model.outcome.name, data, "outcome")
        model = replace(model, outcome=find_outcome(values, settings.event))
    scores = model.score_rows(data)

    settings = _with_sampling(settings, model, data)
    if settings.cluster:
        source = replace(source, data=with_whole_key(data, settings.cluster))
    flow = None
    if model.outcome.name in data:
        flow = Flow(source, model.outcome, settings.sampling(), scores.unscored)
    why_not = _why_no_validation(settings, model, flow)
    flow = None if why_not else flow
    checked = Checked(
        model,
        settings.shareable()["file"] if source.path else "the later data",
        source.data,
        settings.sampling(),
        None if flow is None else flow.used,
        min_cell=settings.min_cell,
        period=settings.period,
        prevalence=settings.prevalence,
    )
    people = Sampling.read(len(data), data, settings.frequency).people(len(data))
    if np.nansum(people) < checked.fewest:
        raise DataError(
            f"{checked.name} has under {checked.fewest} records, too few to check a model on. To "
            "score them, use workbook score."
        )
    return LaterFile(settings, source, checked, flow, why_not)


def check_later_file(settings: Settings) -> None:
    """Raise an AnalysisError for the first thing that would stop the report."""
    later = read_later_file(settings)
    if settings.period:
        _ = later.checked.drift_by_period
    for name in settings.subgroup if later.flow else ():
        later.subgroups(name)


def _with_outcome_called(model: Model, settings: Settings) -> Model:
    name, is_recoded = settings.outcome or model.outcome.name, settings.event is not None
    if name in model.headers:
        raise SettingError(f"{name!r} is one of the model's predictors, so it is no outcome.")
    entries = dict(model.codebook.columns)
    entry = entries.pop(model.outcome.name, None)
    entries[name] = Entry(role="outcome") if entry is None or is_recoded else entry
    return replace(
        model, outcome=replace(model.outcome, name=name), saved_codebook=Codebook(columns=entries)
    )


def reading_for(model: Model, settings: Settings) -> dict[str, Any]:
    """Read the model's columns through its codebook, unless the user's says otherwise."""
    entries = dict(_with_outcome_called(model, settings).codebook.columns)
    for name, stated in Codebook.load(settings.codebook or {}).columns.items():
        entries[name] = entries[name].overlaid(stated) if name in entries else stated
    return settings.reading() | {"codebook": Codebook(columns=entries)}


def _with_sampling(settings: Settings, model: Model, data: pd.DataFrame) -> Settings:
    own = {role: name for role, name in model.sampling_columns.items() if name in data}
    if settings.independent:
        own.pop("cluster", None)
    own = {role: name for role, name in own.items() if role in type(settings).model_fields}
    settings = settings.model_copy(
        update=own | settings.sampling() | {"outcome": model.outcome.name}
    )
    analysed = [*model.headers, *filter(None, [settings.period]), *settings.subgroup]
    return settings.with_subjects(data, analysed)


def _why_no_validation(settings: Settings, model: Model, flow: Flow | None) -> str:
    outcome = model.outcome
    if flow is None:
        return f"has no column {outcome.name}"
    if flow.source.data[outcome.name].isna().all():
        return f"has no values of {named(outcome.name)} yet"
    if not flow.used.any():
        return "has no record with both an outcome and a risk"
    for value, rows in ((outcome.event, flow.events), (outcome.non_event, ~flow.events)):
        count = flow.people[flow.used & rows].sum()
        if count < (settings.min_cell or 1):
            few = "too few usable records" if settings.min_cell else "no usable record"
            return f"has {few} with {named(outcome.name)} = {value}"
    return ""
