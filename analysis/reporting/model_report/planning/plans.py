"""The calls that fit the planned models, and what makes a fitted model safe to show and save."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.core.errors import AnalysisError
from analysis.core.notes import code_of
from analysis.inputs.dataset import LeftOut
from analysis.inputs.privacy.disguise import Disguise
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.models.model import Model
from analysis.reporting.model_report.planning.baseline import check_baseline
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.planning.lineup import Entry
from analysis.reporting.model_report.planning.own_models import Fitted, dataset_of


@dataclass(frozen=True, eq=False)
class Plan:
    """One model that the parameters ask for.

    Attributes
    ----------
    kind : str
        As a study file names it, such as "additive" or "logistic".
    formula : str
    rows : DataFrame
        Those that it is to use, with rare levels pooled or relabelled.
    options : dict
        The keywords of its fitting function.
    prevalence : float or None
    """

    kind: str
    formula: str
    rows: pd.DataFrame = field(repr=False)
    options: dict[str, Any]
    prevalence: float | None
    entry: Entry = field(repr=False)
    seed: int = field(repr=False)

    def fit(self) -> Model:
        """Call the fitting function of its kind."""
        own = self.entry.specification.keywords(self.seed)
        shared = {name: value for name, value in self.options.items() if name not in own}
        return self.entry.specification.fit(self.formula, self.rows, self.seed, **shared)


def plan_of(cohort: Cohort, entry: Entry, among: pd.Series | None = None) -> Plan:
    """Plan one model, on all the file's rows or on those marked."""
    rows, settings, kind = cohort.rows_for(entry), cohort.settings, entry.specification
    if among is not None:
        rows = rows[among.loc[rows.index]]
    options = {"name": entry.name, **cohort.options_for(entry), **kind.keywords(settings.seed)}
    return Plan(kind.kind, entry.text, rows, options, settings.prevalence, entry, settings.seed)


def plans_of(cohort: Cohort) -> tuple[list[Plan], str]:
    """Plan every model. Also say why not, if the default's linear model is out of reach."""
    plans, obstacle = [], ""
    for entry in cohort.entries:
        plan = plan_of(cohort, entry)
        try:
            if entry.is_baseline:
                check_baseline(plan.formula, plan.rows, cohort.outcome.name, **cohort.options)
        except AnalysisError as error:
            obstacle = str(error)
        else:
            plans.append(plan)
    return plans, obstacle


def fit_to_share(model: Model, cohort: Cohort, disguise: Disguise, data: pd.DataFrame) -> Model:
    """Keep rare levels' names and small counts out of a model. ``data`` is what it came from."""
    entry, least = cohort.entry(model.name), cohort.settings.min_cell
    if isinstance(entry.specification, Fitted):
        if least or entry is cohort.entries[0]:
            # The flow of rows accounts for those, and hides a small count.
            notes = tuple(note for note in model.notes if code_of(note) != "rows_lost")
            model = replace(
                model, notes=notes, left_out=LeftOut(0, {}) if least else model.left_out
            )
        # A column that came from a plan's rows has been relabelled already.
        own = dataset_of(model).data
        relabelled = [name for name in model.headers if _is_relabelled(own[name], disguise)]
        if relabelled:
            model = replace(model, disguise=disguise.of_columns(relabelled))
        elif not cohort.settings.name_rare_levels:
            model = model.without_rare_names()
    else:
        model = replace(model, disguise=disguise.of_columns(model.headers))
    if least is None and len(dataset_of(model).data) == len(data):
        return model
    # A later file's gaps are to be compared with this file's, and not with its complete rows.
    baseline = model.baseline_of(data, max(FEWEST_SUBJECTS, least or 0))
    return replace(model, saved_baseline=baseline.without_small_counts(least or 0, model.n))


def _is_relabelled(values: pd.Series, disguise: Disguise) -> bool:
    name = str(values.name)
    if name not in disguise.columns or values.dtype != "category":
        return False
    return bool(values.cat.categories.astype(str).str.startswith("(rare ").any())


def refit_among(cohort: Cohort, main: Model, among: pd.Series) -> Model:
    """Fit the main model again, to some of its rows."""
    plan = plan_of(cohort, cohort.entry(main.name), among)
    model, data = plan.fit().with_prevalence(plan.prevalence), cohort.data[among]
    return fit_to_share(model, cohort, main.disguise or Disguise(), data)
