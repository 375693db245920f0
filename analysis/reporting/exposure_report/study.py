"""What the settings amount to: the rows, the crude and adjusted formulas, and the comparisons."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError
from analysis.inputs.columns import as_numbers
from analysis.inputs.design import Design, build_design
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.factors import Factor
from analysis.inputs.formulas.parsing import Term, write_formula
from analysis.inputs.readers import DataFile
from analysis.inputs.summaries import quantiles
from analysis.models.contrasts import Change
from analysis.reporting.model_report.kinds.logistic import FIRTH
from analysis.reporting.model_report.planning.checks import check_dataset
from analysis.reporting.model_report.planning.cohort import Cohort, cohort_in
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.subgroups import subgroups_of

CRUDE, ADJUSTED = "Crude", "Adjusted"
MOST_LEVELS = 12
# With no written model, an exposure gets a curve if it has this many values and events.
CURVE_VALUES, CURVE_EVENTS, CURVE_KNOTS = 10, 50, 4


@dataclass(frozen=True, eq=False)
class Study:
    """A file made ready for estimating one exposure's association with the outcome.

    Attributes
    ----------
    terms
        Those of each model by its label: the crude one, then the main one, then any others.
    changes
        The comparisons: each level against the reference, or one pair of amounts.
    is_amount
        Whether the exposure is a number with more than two values.
    asked, survey
        The settings that were planned for, or else the design of a user's own model.
    """

    cohort: Cohort
    exposure: str
    terms: dict[str, list[Term]]
    changes: list[Change]
    is_amount: bool
    asked: Settings | None = None
    survey: Any = None

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that every model can use."""
        return self.cohort.rows

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``logistic``."""
        settings = self.cohort.settings
        options = self.cohort.options | {"firth": FIRTH[settings.firth]}
        if self.survey is not None:
            options["survey"] = self.survey
        if not settings.impute:
            return options
        # The crude model's gaps are filled from all that the adjusted one knows.
        auxiliary = [*self.cohort.predictors, *settings.auxiliary]
        return options | {"impute": settings.impute, "auxiliary": auxiliary, "seed": settings.seed}

    @property
    def formulas(self) -> dict[str, str]:
        """Each model's formula."""
        return {name: self.formula(terms) for name, terms in self.terms.items()}

    @property
    def main(self) -> str:
        """The label of the model that the findings are about."""
        return list(self.terms)[:2][-1]

    def formula(self, terms: list[Term]) -> str:
        """Write a formula for the outcome."""
        return write_formula(self.cohort.outcome.name, terms)

    def covariates(self, model: str) -> list[str]:
        """Name the columns that a model adjusts for."""
        names = (name for term in self.terms[model] for name in columns_of(term))
        return [name for name in dict.fromkeys(names) if name != self.exposure]

    def by_subgroups(self, columns: list[str]) -> "Study":
        """Give the study with these columns as its subgroups."""
        settings = self.cohort.settings.model_copy(update={"subgroup": columns})
        return replace(self, cohort=replace(self.cohort, settings=settings))

    def groups(self) -> pd.Series:
        """Give each row's level of the exposure, or its quarter."""
        return subgroups_of(self.cohort, self.exposure)


def columns_of(term: Term) -> list[str]:
    """Name the columns that a term reads."""
    return list(dict.fromkeys(name for text in term for name in Factor(text).columns))


def read_exposure_study(settings: Settings) -> Study:
    """Read the study's file, and make it ready."""
    return study_in(settings.read(), settings)


def study_in(source: DataFile, settings: Settings) -> Study:
    """Put the exposure into every model that does not name it, and find the rows."""
    exposure = str(settings.exposure)
    texts = settings.model or [f". + {quote(exposure)}"]
    cohort = _cohort(source, settings, texts)
    lacking = [exposure not in entry.formula.columns for entry in cohort.entries]
    if any(lacking):
        added = (f" + {quote(exposure)}" if lacks else "" for lacks in lacking)
        cohort = _cohort(
            source, settings, [text + more for text, more in zip(texts, added, strict=True)]
        )

    terms = {entry.name: list(entry.formula.terms) for entry in cohort.entries}
    if not settings.model and _can_bear_a_curve(cohort, exposure):
        curve = (f"rcs({quote(exposure)}, {CURVE_KNOTS})",)
        terms = {
            name: [curve if term == (quote(exposure),) else term for term in own]
            for name, own in terms.items()
        }
    first = next(iter(terms.values()))
    crude = crude_terms(first, exposure)
    if len(terms) == 1:
        terms = {ADJUSTED: first} if first != crude else {}
    if CRUDE in terms:
        raise SettingError(f"The report adds the model called {CRUDE!r} itself. Use another label.")
    design = build_design(write_formula(cohort.outcome.name, crude), cohort.rows, **cohort.options)
    changes, is_amount = changes_of(design, exposure, settings.compare)
    return Study(cohort, exposure, {CRUDE: crude, **terms}, changes, is_amount, settings)


def crude_terms(terms: list[Term], exposure: str) -> list[Term]:
    """Keep a model's terms in the exposure alone."""
    return [term for term in terms if columns_of(term) == [exposure]] or [(quote(exposure),)]


def changes_of(design: Design, exposure: str, given: list[str]) -> tuple[list[Change], bool]:
    """Give the comparisons, and whether the exposure is an amount."""
    values = design.column(exposure, "exposure")
    is_amount = not design.is_category(exposure) and values.nunique() > 2
    return _changes(design, exposure, given, is_amount=is_amount), is_amount


def check_exposure_study(settings: Settings) -> None:
    """Raise an AnalysisError for the first thing that would stop the report."""
    study = read_exposure_study(settings)
    study.cohort.flow.check_cells(settings.min_cell)
    kind = study.cohort.entries[0].specification
    for formula in study.formulas.values():
        check_dataset(kind.prepare(formula, study.rows, **study.cohort.options))
    for name in settings.subgroup:
        subgroups_of(study.cohort, name)


def _cohort(source: DataFile, settings: Settings, texts: list[str]) -> Cohort:
    return cohort_in(source, settings.model_copy(update={"model": texts}))


def _can_bear_a_curve(cohort: Cohort, exposure: str) -> bool:
    values, flow = cohort.rows[exposure], cohort.flow
    rarer = min(flow.people[flow.used & side].sum() for side in (flow.events, ~flow.events))
    return values.dtype.kind in "iuf" and values.nunique() >= CURVE_VALUES and rarer >= CURVE_EVENTS


def _changes(design: Design, exposure: str, given: list[str], *, is_amount: bool) -> list[Change]:
    values = design.column(exposure, "exposure")
    if values.nunique() < 2:
        raise DataError(f"{exposure!r} has one value in the rows that can be analysed.")
    if values.dtype.kind in "mM":
        raise DataError(f"{exposure!r} holds dates or durations. Derive a number from it.")
    factor = next((f for f in design.encoding.factors if f.variable == exposure and f.levels), None)
    if factor is None:
        if given:
            return [Change(exposure, *as_numbers(pd.Series(given, name="compare")).tolist())]
        return [Change(exposure, *_low_and_high(design, values, is_amount=is_amount))]
    if given:
        return [Change(exposure, *given)]
    if len(factor.levels) > MOST_LEVELS:
        raise DataError(
            f"{exposure!r} has {len(factor.levels)} levels, and the limit is {MOST_LEVELS}. "
            "Merge some, or name two under compare (--compare)."
        )
    others = (level for level in factor.levels if level != factor.reference)
    return [Change(exposure, factor.reference, level) for level in others]


def _low_and_high(design: Design, values: pd.Series, *, is_amount: bool) -> list[float]:
    """Give the quartiles or, where ties join them, the next pair of quantiles that differ."""
    numbers = as_numbers(values)
    for tail in (0.25, 0.1, 0.05) if is_amount else ():
        ends = [float(f"{end:.4g}") for end in quantiles(numbers, design.counts, [tail, 1 - tail])]
        if ends[0] < ends[1]:
            return ends
    return [float(np.min(numbers)), float(np.max(numbers))]
