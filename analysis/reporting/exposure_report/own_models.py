"""The study of the models that a notebook really fitted, which need not be those planned."""

from dataclasses import replace
from typing import cast

from analysis.core.errors import SettingError
from analysis.fitting.logistic import logistic
from analysis.inputs.privacy.for_models import disguise_of
from analysis.models.same_rows import on_same_rows
from analysis.pooled.brought import BroughtModel
from analysis.regression.model import LinearModel
from analysis.reporting.exposure_report.study import CRUDE, Study, changes_of, crude_terms
from analysis.reporting.model_report.planning.own_models import cohort_of, dataset_of, has_rows_of
from analysis.reporting.model_report.settings import Settings


def follow_plan(models: list[LinearModel], planned: Study, asked: Settings) -> bool:
    """Tell whether these are just the models that the parameters ask for."""
    formulas = [(model.name, model.formula) for model in models]
    return (
        planned.asked == asked
        and formulas == list(planned.formulas.items())
        and all(has_rows_of(model, planned.rows, planned.cohort) for model in models)
    )


def study_around(models: list[LinearModel], settings: Settings) -> tuple[Study, list[LinearModel]]:
    """Put a user's models on the same rows, after a crude one, and describe those rows."""
    exposure = str(settings.exposure)
    for model in models:
        if exposure not in model.headers:
            raise SettingError(f"{model.formula} lacks the exposure, {exposure!r}.")
        if isinstance(model, BroughtModel):
            raise SettingError(
                "The report fits further models, which data sets that were completed elsewhere "
                "cannot serve. Give the table with its gaps, and impute=True."
            )
    models = cast(list[LinearModel], on_same_rows(models))
    adjusted = [model for model in models if model.headers != [exposure]]
    if any(model.name == CRUDE for model in adjusted):
        raise SettingError(f"The model called {CRUDE!r} adjusts for something. Use another name.")
    main = (adjusted or models)[0]
    dataset, cohort = dataset_of(main), cohort_of([*(adjusted or models)], settings, None)
    if not settings.name_rare_levels:
        disguise = disguise_of(dataset)
        cohort = replace(cohort, rows=disguise.apply(cohort.rows), disguise=disguise)
        adjusted = [model.without_rare_names() for model in adjusted]
    alone = next((model for model in models if model.headers == [exposure]), main)
    terms = {CRUDE: crude_terms(list(dataset_of(alone).formula.terms), exposure)}
    terms |= {model.name: list(dataset_of(model).formula.terms) for model in adjusted}
    study = Study(cohort, exposure, terms, [], is_amount=False, survey=dataset.sampling.survey)
    crude = logistic(study.formulas[CRUDE], study.rows, name=CRUDE, **study.options)
    changes, is_amount = changes_of(crude.require_training("").dataset, exposure, settings.compare)
    return replace(study, changes=changes, is_amount=is_amount), [crude, *adjusted]
