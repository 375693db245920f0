"""Everything about a model report that can be refused before a kernel is started."""

from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_count
from analysis.inputs.design import Design, build_design
from analysis.inputs.roles.identifiers import FEW_LEVELS
from analysis.reporting.model_report.cohort import read_cohort
from analysis.reporting.model_report.profiles import check_profiles
from analysis.reporting.model_report.second_file import read_second_file
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.subgroups import subgroups_of

# Each of two folds needs one to test on, and each training half needs more than one.
FEWEST_OF_AN_OUTCOME = 4


def check_report(settings: Settings) -> None:
    """Raise an AnalysisError for the first thing that would stop the report."""
    cohort = read_cohort(settings)
    designs = [
        build_design(formula, cohort.rows, **cohort.options) for formula in cohort.formulas.values()
    ]
    _check_outcomes(designs[0])
    for design in designs:
        _check_levels(design)
    if settings.criterion != "p" and cohort.settings.cluster != settings.cluster:
        raise SettingError(
            f"{cohort.settings.cluster} repeats, and with several rows to a subject there is no "
            f"true {settings.criterion.upper()}. Select by p-value, or give --independent if the "
            "rows are unrelated."
        )
    if settings.force:
        from analysis.selection.search import forced_terms

        forced_terms(designs[0], settings.force)
    check_profiles(cohort, designs)
    for name in settings.subgroup:
        if subgroups_of(cohort, name).isna().all():
            raise SettingError(f"The subgroup {name!r} has no value in any row that is analysed.")
    if settings.validation:
        read_second_file(cohort, [design.encoding for design in designs])


def _check_outcomes(design: Design) -> None:
    outcome = design.outcome
    for value, rows in ((outcome.event, design.events), (outcome.non_event, ~design.events)):
        if (count := design.counts[rows].sum()) < FEWEST_OF_AN_OUTCOME:
            raise DataError(
                f"Only {format_count(count, 'usable row has', 'usable rows have')} {outcome.name} "
                f"= {value}. A model cannot be validated with fewer than {FEWEST_OF_AN_OUTCOME}."
            )


def _check_levels(design: Design) -> None:
    """With a level for nearly each record, the odds ratios would list people and their outcomes."""
    people = design.counts.sum()
    for factor in design.encoding.factors:
        if len(factor.levels) > max(FEW_LEVELS, people / 2):
            raise DataError(
                f"{factor.variable!r} has {len(factor.levels):,} different values in "
                f"{format_count(people, 'record')}, too many for a category. If it is an "
                "identifier or free text, leave it out of the model."
            )
