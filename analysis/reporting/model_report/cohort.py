"""What the settings amount to: one set of rows, and the formulas to fit on it."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.dataset import usable_rows
from analysis.inputs.formulas.parsing import Formula
from analysis.inputs.outcome import Outcome, find_outcome
from analysis.inputs.roles.default_predictors import STRAY_WORDS, screen_columns
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.formulas import read_models
from analysis.reporting.model_report.lineup import Entry, line_up
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.specification import LinearSpecification


@dataclass(frozen=True, eq=False)
class Cohort:
    """A file made ready for the models.

    Attributes
    ----------
    settings : Settings
    flow : Flow
        Every row of the file, and why some cannot be used.
    rows : DataFrame
        Those that the main model uses.
    complete : DataFrame
        Those that every model can use.
    entries : list of Entry
        The models, the main one first.
    predictors : list of str
        The columns that any model reads.
    passed_over : dict of str to str
        The columns that the default model or ``.`` left out, and why.
    """

    settings: Settings
    flow: Flow
    rows: pd.DataFrame
    complete: pd.DataFrame
    entries: list[Entry]
    predictors: list[str]
    passed_over: dict[str, str]

    @property
    def data(self) -> pd.DataFrame:
        """Every row of the file."""
        return self.flow.source.data

    @property
    def outcome(self) -> Outcome:
        """The outcome's column and its two values."""
        return self.flow.outcome

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that every way of fitting takes."""
        coding = {"event": self.outcome.event, "reference": self.settings.reference}
        return coding | self.settings.sampling()

    @property
    def coded(self) -> list[str]:
        """The predictors that some formula makes a category."""
        formulas = " ".join(entry.text for entry in self.entries).replace("`", "")
        return [n for n in self.predictors if f"factor({n})" in formulas or f"C({n})" in formulas]

    def rows_for(self, entry: Entry) -> pd.DataFrame:
        """Give the rows to fit a model on. One that reads raw columns gets codes as categories."""
        rows = self.rows if entry.specification.takes_gaps else self.complete
        if isinstance(entry.specification, LinearSpecification):
            return rows
        return rows.astype(dict.fromkeys(self.coded, "category"))


def read_cohort(settings: Settings) -> Cohort:
    """Read the file, settle the event and the formulas, and find the rows that the models use."""
    source, sampling = settings.read(), settings.sampling()
    data, roles = source.data, [settings.outcome, *sampling.values()]
    coded = [*settings.categories, *settings.reference]
    for name in (*roles, *coded, *settings.exclude, *settings.subgroup):
        if name not in data.columns:
            raise SettingError(unknown("column", name, data.columns))
        if roles.count(name) > 1:
            raise SettingError(f"The column {name!r} is given twice.")
    outcome = find_outcome(data[settings.outcome], settings.event)
    data = data.astype({name: "category" for name in coded if name not in roles})

    models, passed_over = _read_formulas(settings, data, [*roles, *settings.exclude])
    for name, why in passed_over.items():
        # A slip in one cell must not quietly cost the model a predictor.
        if why == STRAY_WORDS and (slip := stray_words(data[name], only_slips=True)):
            raise DataError(f"{slip} To do without it, name it under exclude (--exclude).")
    predictors = list(dict.fromkeys(name for model in models.values() for name in model.columns))
    if not predictors:
        reasons = listing(f"{name} ({why})" for name, why in passed_over.items())
        raise DataError("No model has a predictor." + (f" Left out: {reasons}." if reasons else ""))

    settings = settings.with_subjects(data, predictors)
    flow = Flow(source, outcome, settings.sampling(), {})
    rows = _usable(data, flow)
    cohort = Cohort(settings, flow, rows, rows, line_up(settings, models), predictors, passed_over)
    return _with_gaps_settled(cohort, data) if rows[predictors].isna().any(axis=None) else cohort


def _with_gaps_settled(cohort: Cohort, data: pd.DataFrame) -> Cohort:
    """Leave out the rows with gaps: for all models, unless the main one can use them."""
    entries, seed = [], cohort.settings.seed
    for entry in cohort.entries:
        rows = cohort.rows_for(entry)
        tried = entry.specification.tried_on_gaps(entry.text, rows, seed, **cohort.options)
        entries.append(replace(entry, specification=tried))
    strict = [entry for entry in entries if not entry.specification.takes_gaps]
    needed = dict.fromkeys(name for entry in strict for name in entry.formula.columns)
    gaps = {f"{name} is missing": data[name].isna().to_numpy() for name in needed}
    flow = replace(cohort.flow, gaps=gaps)
    cohort = replace(cohort, entries=entries, complete=_usable(data, flow))
    if entries[0].specification.takes_gaps:
        return cohort
    return replace(cohort, flow=flow, rows=cohort.complete)


def _usable(data: pd.DataFrame, flow: Flow) -> pd.DataFrame:
    usable, left_out = usable_rows(len(data), flow.reasons)
    return data[usable] if left_out.rows else data


def _read_formulas(
    settings: Settings, data: pd.DataFrame, unwanted: list[str]
) -> tuple[dict[str, Formula], dict[str, str]]:
    """Give the models, and the reason for each column that screening kept out of a ``.``."""
    listed, headers = settings.listed_models(), list(data.columns)
    unscreened = read_models(listed, settings.outcome, headers, unwanted)
    if not any("." in (m if isinstance(m, str) else m.get("terms", ".")) for m in listed):
        return unscreened, {}
    unsuitable = screen_columns(data, unwanted).left_out
    models = read_models(listed, settings.outcome, headers, [*unwanted, *unsuitable])
    if models == unscreened:
        return models, {}
    used = {name for model in models.values() for name in model.columns}
    return models, {name: why for name, why in unsuitable.items() if name not in used}
