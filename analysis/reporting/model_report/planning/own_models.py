"""The cohort of the models that a notebook really fitted, which need not be those planned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import SettingError
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.parsing import write_formula
from analysis.inputs.readers import DataFile
from analysis.models.model import Model
from analysis.models.same_rows import distinct_names
from analysis.pooled.imputed import ImputedModel
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.planning.lineup import Entry
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.specification import Specification, kind_of

ROLES = ("frequency", "weights", "cluster", "strata")
NOT_IMPUTING: dict[str, Any] = {"impute": False, "auxiliary": []}
NOT_USABLE = "the model could not use the row"
NOT_MODELS = (
    'models must be a list of fitted models, as in models = [an.logistic("y ~ x", data)]. '
    "A scikit-learn classifier becomes one through an.from_estimator."
)


class Fitted(Specification):
    """A model that the notebook's own code fitted."""

    fitted: Any

    @property
    def takes_gaps(self) -> bool:
        """Whether the model does."""
        return self.fitted.takes_gaps

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Run its recipe again on some of its rows."""
        dataset = dataset_of(self.fitted)
        kept = np.isin(dataset.rows, _labelled_once(dataset.data).index.get_indexer(rows.index))
        return self.fitted.refitted(dataset.take(kept, "the row was held out"))

    def show(self, report: Any, model: Model) -> None:
        """Add what a planned model of its kind would."""
        if kind := kind_of(model):
            kind.show(report, model)


def dataset_of(model: Model) -> Dataset:
    """Give the rows that a model was fitted to."""
    return model.require_training("A model report").dataset


def with_distinct_names(models: Model | Sequence[Model]) -> list[Model]:
    """Check that these are fitted models, and number those that have the same name."""
    models = [models] if isinstance(models, Model) else models
    if not isinstance(models, Sequence) or not models:
        raise SettingError(NOT_MODELS)
    if not all(isinstance(model, Model) for model in models):
        raise SettingError(NOT_MODELS)
    named = zip(models, distinct_names(models), strict=True)
    return [model if model.name == name else replace(model, name=name) for model, name in named]


def cohort_of(models: list[Model], settings: Settings, planned: Cohort | None) -> Cohort:
    """Give the planned cohort if these are its models, and else one that is true to them."""
    entries = [_entry_of(model, planned) for model in models]
    entries[0] = replace(entries[0], is_baseline=False)
    main = dataset_of(models[0])
    if (
        planned is None
        or isinstance(entries[0].specification, Fitted)
        or len(main) < len(planned.rows)
    ):
        cohort = _cohort_around(models[0], settings)
    else:
        cohort = planned
        wanted = [e.name for e in planned.entries if not e.is_baseline or e in entries]
        is_own = any(isinstance(entry.specification, Fitted) for entry in entries)
        if [entry.name for entry in entries] == wanted and not is_own:
            return planned
    headers = dict.fromkeys(name for entry in entries for name in entry.formula.columns)
    written = {"model": [entry.text for entry in entries], "select": None}
    return replace(
        cohort,
        settings=cohort.settings.model_copy(update=written),
        entries=entries,
        predictors=[name for name in headers if name in cohort.data],
        passed_over={name: why for name, why in cohort.passed_over.items() if name not in headers},
        is_planned=False,
    )


def _entry_of(model: Model, planned: Cohort | None) -> Entry:
    for entry in planned.entries if planned else ():
        if planned and entry.name == model.name and _follows(model, entry, planned):
            return entry
    return Entry(model.name, dataset_of(model).formula, Fitted(fitted=model))


def _follows(model: Model, entry: Entry, planned: Cohort) -> bool:
    """Tell whether a model has the kind, formula, rows and design that were planned for it."""
    formula = dataset_of(model).formula
    return (
        entry.specification.could_have_fitted(model)
        and write_formula(formula.outcome, formula.terms) == entry.text
        and has_rows_of(model, planned.rows_for(entry), planned)
    )


def has_rows_of(model: Model, rows: pd.DataFrame, planned: Cohort) -> bool:
    """Tell whether a model was fitted to these rows, with a cohort's event and design."""
    dataset = dataset_of(model)
    columns = [dataset.outcome.name, *dataset.headers]
    return (
        dataset.outcome.event == planned.outcome.event
        and _named_roles(dataset) == planned.settings.sampling()
        and model.prevalence == planned.settings.prevalence
        and dataset.data[columns].equals(rows[columns])
    )


def _named_roles(dataset: Dataset) -> dict[str, str]:
    return {role: name for role, name in dataset.sampling_columns.items() if role in ROLES}


def _cohort_around(main: Model, settings: Settings) -> Cohort:
    """Take the rows, the outcome and the design from the main model."""
    dataset = dataset_of(main)
    data, sampling = _with_sampling_columns(dataset)
    used = np.zeros(len(data), bool)
    used[dataset.rows] = True
    strict = [] if main.takes_gaps else main.headers
    gaps = {f"{name} is missing": data[name].isna().to_numpy() & ~used for name in strict}
    source = replace(DataFile.behind(dataset.data), data=data)
    if dataset.counted_data is not None:
        # Under cbind each of the file's rows has become two.
        source = replace(source, shape=None)
    flow = Flow(source, dataset.outcome, sampling, gaps)
    flow = replace(flow, gaps=gaps | {NOT_USABLE: flow.used & ~used})
    true_to_model: dict[str, Any] = (
        dict.fromkeys(ROLES) | sampling | {"prevalence": main.prevalence}
    )
    true_to_model["reference"] = dict(dataset.reference)
    true_to_model |= main.imputing if isinstance(main, ImputedModel) else NOT_IMPUTING
    true_to_model["event"] = str(dataset.outcome.event)
    settings = settings.model_copy(update=true_to_model | {"outcome": dataset.outcome.name})
    return Cohort(settings, flow, data[used], data[used], [], [], {})


def _labelled_once(data: pd.DataFrame) -> pd.DataFrame:
    """Frames that were stacked may repeat their row labels."""
    return data if data.index.is_unique else data.reset_index(drop=True)


def _with_sampling_columns(dataset: Dataset) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give a column to each part of the design that was passed as an array."""
    data, named = _labelled_once(dataset.data), _named_roles(dataset)
    for role in ("frequency", "weights", "cluster"):
        values = getattr(dataset.sampling, role)
        if values is not None and role not in named:
            named[role] = f"the {role} given"
            column = np.ones(len(data))
            column[dataset.rows] = values
            data = data.assign(**{named[role]: column})
    return data, named
