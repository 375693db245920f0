"""What the settings amount to: one set of rows, and the formulas to fit on it."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.codebook.codes import refuse_codes
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.dataset import usable_rows
from analysis.inputs.formulas.parsing import Formula
from analysis.inputs.outcome import Outcome, find_outcome
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.privacy.for_models import disguise_for
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.inputs.readers import DataFile
from analysis.inputs.roles.default_predictors import STRAY_WORDS, with_many_gaps
from analysis.inputs.roles.dependence import copied_rows
from analysis.reporting.flow import Flow
from analysis.reporting.model_report.planning.formulas import read_models
from analysis.reporting.model_report.planning.lineup import Entry, line_up
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.specification import LinearSpecification
from analysis.reporting.screening import default_predictors, holders_of, with_whole_key

COPIES = "(set of exact copies)"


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
    disguise : Disguise
        How the rare levels of ``rows`` and ``complete`` were relabelled.
    copies : str or None
        The column of ``rows`` and ``complete`` that numbers the exact copies of a record, if a
        model could otherwise recall them.
    asked : Settings or None
        The settings before the subject was settled.
    is_planned : bool
        Whether the models are just those that the settings ask for.
    """

    settings: Settings
    flow: Flow
    rows: pd.DataFrame
    complete: pd.DataFrame
    entries: list[Entry]
    predictors: list[str]
    passed_over: dict[str, str]
    disguise: Disguise = field(default_factory=Disguise)
    copies: str | None = None
    asked: Settings | None = None
    is_planned: bool = True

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
        return coding | self.settings.sampling() | {"survey": self.flow.survey}

    def options_for(self, entry: Entry) -> dict[str, Any]:
        """Add the groups, for a kind that would otherwise look for subjects and copies itself."""
        if entry.specification.takes_groups:
            return self.options | {"groups": self.copies or False}
        return self.options

    @property
    def coded(self) -> list[str]:
        """The predictors that some formula makes a category."""
        formulas = " ".join(entry.text for entry in self.entries).replace("`", "")
        return [n for n in self.predictors if f"factor({n})" in formulas or f"C({n})" in formulas]

    def entry(self, name: str) -> Entry:
        """Find a model by its label."""
        return next(entry for entry in self.entries if entry.name == name)

    def lacking(self, name: str) -> list[str]:
        """Name the predictors that the default's linear model leaves out for their many gaps."""
        entry = self.entry(name)
        if not entry.is_baseline:
            return []
        return [column for column in self.predictors if column not in entry.formula.columns]

    def rows_for(self, entry: Entry) -> pd.DataFrame:
        """Give the rows to fit a model on. One that reads raw columns gets codes as categories."""
        rows = self.rows if entry.specification.takes_gaps else self.complete
        if isinstance(entry.specification, LinearSpecification):
            return rows
        return rows.astype(dict.fromkeys(self.coded, "category"))


def read_cohort(settings: Settings) -> Cohort:
    """Read the study's file, and make it ready."""
    return cohort_in(settings.read(), settings)


def cohort_in(source: DataFile, settings: Settings) -> Cohort:
    """Settle the event and the formulas, and find the rows that the models use."""
    asked, sampling = settings, settings.sampling()
    if not source.data.index.is_unique:
        source = replace(source, data=source.data.reset_index(drop=True))
    data, roles = source.data, [settings.outcome, *sampling.values()]
    coded = [*settings.categories, *settings.reference]
    named = [*settings.exclude, *settings.include, *settings.subgroup, *settings.held_out_by()]
    for name in (*roles, *coded, *named, *settings.auxiliary):
        if name not in data.columns:
            raise SettingError(unknown("column", name, data.columns))
        if roles.count(name) > 1:
            raise SettingError(f"The column {name!r} is given twice.")
    if both := set(settings.include) & {*roles, *settings.exclude}:
        raise SettingError(f"The column {min(both)!r} is under include, but has another role too.")
    outcome = find_outcome(data[settings.outcome], settings.event)
    data = data.astype({name: "category" for name in coded if name not in roles})

    models, narrowed, passed_over = _read_formulas(settings, data)
    entries = line_up(settings, models, narrowed)
    predictors = list(dict.fromkeys(name for entry in entries for name in entry.formula.columns))
    passed_over = {name: why for name, why in passed_over.items() if name not in predictors}
    for name, why in passed_over.items():
        # A slip in one cell must not quietly cost the model a predictor.
        if why == STRAY_WORDS and (slip := stray_words(data[name], only_slips=True)):
            raise DataError(f"{slip} To do without it, name it under exclude (--exclude).")
    if not predictors:
        reasons = listing(f"{name} ({why})" for name, why in passed_over.items())
        raise DataError("No model has a predictor." + (f" Left out: {reasons}." if reasons else ""))

    settings = settings.with_subjects(data, [*predictors, *settings.held_out_by()])
    if settings.cluster and "cluster" not in sampling:
        if settings.criterion != "p":
            raise SettingError(
                f"{settings.cluster} repeats, and with several rows to a subject there is no "
                f"true {settings.criterion.upper()}. Select by p-value, or give --independent if "
                "the rows are unrelated."
            )
        source = replace(source, data=with_whole_key(source.data, settings.cluster))
        data = with_whole_key(data, settings.cluster)
    flow = Flow(source, outcome, settings.sampling(), {})
    rows = _usable(data, flow)
    cohort = Cohort(settings, flow, rows, rows, entries, predictors, passed_over)
    for entry in cohort.entries if settings.model else ():
        if isinstance(entry.specification, LinearSpecification):
            for name in (outcome.name, *entry.formula.columns):
                refuse_codes(source.data[name])
    if rows[predictors].isna().any(axis=None):
        cohort = _with_gaps_settled(cohort, data)
    disguise = _disguise(settings, data, cohort.flow, list(models.values()))
    rows, complete = disguise.apply(cohort.rows), disguise.apply(cohort.complete)
    cohort = replace(cohort, rows=rows, complete=complete, disguise=disguise, asked=asked)
    return _with_copies_settled(cohort)


def _with_copies_settled(cohort: Cohort) -> Cohort:
    """Number the exact copies, where nothing else says how the rows are related."""
    settings, rows = cohort.settings, cohort.rows
    if settings.cluster or settings.frequency or settings.independent:
        return cohort
    if not any(entry.specification.takes_groups for entry in cohort.entries):
        return cohort
    # Rows at two sites are no copies, and each site must be held out whole.
    columns = dict.fromkeys([*cohort.predictors, *filter(None, [settings.site])])
    numbers = copied_rows(rows[list(columns)], rows[settings.outcome])
    if numbers is None:
        return cohort
    rows = rows.assign(**{COPIES: numbers})
    complete = rows[rows.index.isin(cohort.complete.index)]
    return replace(cohort, rows=rows, complete=complete, copies=COPIES)


def _with_gaps_settled(cohort: Cohort, data: pd.DataFrame) -> Cohort:
    """Leave out the rows with gaps: for all models, unless the main one can use them."""
    entries, seed = [], cohort.settings.seed
    for entry in cohort.entries:
        rows, options = cohort.rows_for(entry), cohort.options_for(entry)
        tried = entry.specification.tried_on_gaps(entry.text, rows, seed, **options)
        entries.append(replace(entry, specification=tried))
    strict = [entry for entry in entries if not entry.specification.takes_gaps]
    needed = dict.fromkeys(name for entry in strict for name in entry.formula.columns)
    gaps = {f"{name} is missing": data[name].isna().to_numpy() for name in needed}
    flow = replace(cohort.flow, gaps=gaps)
    can_do_without = all(entry.is_baseline for entry in strict)
    complete = data[flow.used] if can_do_without else _usable(data, flow)
    cohort = replace(cohort, entries=entries, complete=complete)
    if entries[0].specification.takes_gaps:
        return cohort
    return replace(cohort, flow=flow, rows=cohort.complete)


def _disguise(
    settings: Settings, data: pd.DataFrame, flow: Flow, formulas: list[Formula]
) -> Disguise:
    """Pool the default model's rare levels, and number those of a column that a model names."""
    if settings.name_rare_levels:
        return Disguise()
    typed = [*settings.reference.values(), *(v for own in settings.profile for v in own.values())]
    return disguise_for(
        formulas,
        holders_of(data, settings.outcome, settings.sampling(), flow.used),
        pool=settings.pool_rare_levels,
        typed=typed,
        fewest=max(FEWEST_SUBJECTS, settings.min_cell or 0),
    )


def _usable(data: pd.DataFrame, flow: Flow) -> pd.DataFrame:
    usable, left_out = usable_rows(len(data), flow.reasons)
    return data[usable] if left_out.rows else data


def _read_formulas(
    settings: Settings, data: pd.DataFrame
) -> tuple[dict[str, Formula], dict[str, Formula], dict[str, str]]:
    """Give the models, the same without the columns with many gaps, and why any is left out."""
    listed, headers, sampling = settings.listed_models(), list(data.columns), settings.sampling()
    held_out_by = [name for name in settings.held_out_by() if name not in settings.include]
    unwanted = [*sampling.values(), *settings.exclude, *settings.auxiliary, *held_out_by]
    models = read_models(listed, settings.outcome, headers, unwanted)
    dotted = {name for model in models.values() for name in model.dotted}
    if not dotted:
        return models, models, {}
    written = {n for model in models.values() for n in model.columns if n not in model.dotted}
    forced = {*settings.include, *(written - dotted)}
    screening = default_predictors(
        data,
        settings.outcome,
        sampling,
        include=forced,
        exclude=[*settings.exclude, *(set(headers) - dotted - written)],
        name_rare_levels=settings.name_rare_levels,
        keep_gaps=True,
    )
    unwanted += screening.left_out
    gappy = with_many_gaps(data, screening.predictors, forced)
    models = read_models(listed, settings.outcome, headers, unwanted)
    narrowed = read_models(listed, settings.outcome, headers, [*unwanted, *gappy])
    reasons = {**screening.left_out, **gappy}
    return models, narrowed, {name: reasons[name] for name in headers if name in reasons}
