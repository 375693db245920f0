"""The methods paragraph of an exposure report, written from what ran."""

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.core.labels import named, named_list
from analysis.pooled.imputed import ImputedModel
from analysis.reporting.citations import Methods
from analysis.reporting.exposure_report.association import Models
from analysis.reporting.exposure_report.imputed import imputed_model, title_of
from analysis.reporting.exposure_report.study import CRUDE, Study


def write_methods(study: Study, models: Models) -> Methods:
    """Write how the association was estimated."""
    methods, cohort, main = Methods(), study.cohort, models[study.main]
    settings, outcome = cohort.settings, cohort.outcome
    sentences = [
        f"The association of {named(study.exposure)} with {named(outcome.name)} = {outcome.event} "
        f"was estimated by logistic regression in {format_count(main.n, 'record')} with "
        f"{format_count(main.events, 'event')}."
    ]
    if cohort.flow.source.dropped:
        sentences.append("The notebook's code first dropped some rows of the file.")
    if imputed := imputed_model(study, models):
        sentences += imputed.describe_imputation(title_of(imputed), methods.cite)
        if sum(isinstance(model, ImputedModel) for model in models.values()) > 1:
            sentences.append("Each other model had imputations of its own, from the same columns.")
        if not cohort.flow.used.all():
            sentences.append(
                "Records that lacked the outcome or could not be counted were left out."
            )
    elif not cohort.flow.used.all():
        sentences.append("Only complete records were used, the same for every model.")
    for name in list(models)[1:]:
        covariates = study.covariates(name)
        whose = "The adjusted model" if len(models) == 2 else f"Model {name}"
        sentences.append(
            f"{whose} also held {named_list(covariates, len(covariates)) or 'nothing'}."
        )
    splines = [
        f"{named(factor.variable)} (knots at {', '.join(f'{knot:.4g}' for knot in factor.knots)})"
        for factor in main.encoding.factors
        if factor.knots
    ]
    if splines:
        sentences.append(f"Natural cubic splines were used for {listing(splines, len(splines))}.")
    if any(model.firth for model in models.values()):
        sentences.append(f"Firth's method {methods.cite('firth')} was used where stated above.")
    if settings.frequency:
        sentences.append(f"Each row was counted as many times as {named(settings.frequency)} gave.")
    if settings.weights:
        sentences.append(f"Estimates were weighted by {named(settings.weights)}.")
    if settings.strata:
        sentences.append(settings.describe_strata())
    sentences.append(f"Odds ratios have Wald intervals; standard errors are {main.errors}.")
    if study.main != CRUDE:
        sentences.append(
            "Risks were standardized to the records analysed, by giving every record each value "
            f"of the exposure in turn and averaging the predictions {methods.cite('muller')}."
        )
    sentences.append("Intervals for risks, their difference and their ratio use the delta method.")
    if imputed:
        sentences.append("These were found within each completed data set, and then pooled.")
    if settings.subgroup:
        sentences.append(
            f"Modification by {named_list(settings.subgroup, 20)} was tested by adding one "
            "interaction at a time."
        )
    methods.paragraphs = [" ".join([*sentences, "All intervals are 95% and all tests two-sided."])]
    return methods
