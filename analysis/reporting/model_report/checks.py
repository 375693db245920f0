"""Everything about a model report that can be refused before a kernel is started."""

from analysis.core.errors import DataError, SettingError, unknown
from analysis.core.formatting import format_count
from analysis.inputs.design import build_design
from analysis.reporting.model_report.predictions import check_profiles, subgroups_of
from analysis.reporting.model_report.study import prepare_study
from analysis.reporting.settings.model_report import Settings

# Each of two folds needs one to test on, and each training half needs more than one.
FEWEST_OF_AN_OUTCOME = 4
SELECTION_OPTIONS = {
    "criterion": ("stepwise", "forward", "backward"),
    "enter": ("stepwise", "forward"),
    "stay": ("stepwise", "backward"),
    "max_terms": ("auc",),
    "force": ("stepwise", "forward", "backward", "auc"),
}


def check_study(settings: Settings) -> None:
    """Raise an AnalysisError for the first thing that would stop the report."""
    for name, methods in SELECTION_OPTIONS.items():
        if (
            getattr(settings, name) != Settings.model_fields[name].default
            and settings.select not in methods
        ):
            raise SettingError(f"{name} has no effect unless select is {' or '.join(methods)}.")
    if settings.firth == "always" and settings.select:
        raise SettingError("Selection fits by maximum likelihood, so firth cannot be always.")
    study = prepare_study(settings)
    designs = [
        build_design(formula, study.rows, **study.options) for formula in study.formulas.values()
    ]
    first, outcome = designs[0], study.outcome
    for value, rows in ((outcome.event, first.events), (outcome.non_event, ~first.events)):
        if (count := first.counts[rows].sum()) < FEWEST_OF_AN_OUTCOME:
            raise DataError(
                f"Only {format_count(count, 'usable row has', 'usable rows have')} {outcome.name} "
                f"= {value}. A model cannot be validated with fewer than {FEWEST_OF_AN_OUTCOME}."
            )
    check_profiles(study, designs)
    for name in settings.subgroup:
        subgroups_of(study, name)
    if settings.validation:
        other = settings.read(settings.validation)
        for name in (outcome.name, *study.predictors, *study.sampling.values()):
            if name not in other.columns and name != settings.cluster:
                raise DataError(
                    f"In {settings.validation.name}: " + unknown("column", name, other.columns)
                )
        outcome.code(other[outcome.name])
