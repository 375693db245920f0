"""The methods paragraph, written from what ran, and its references."""

from collections.abc import Callable

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.regression.model import LinearModel as Model
from analysis.reporting.citations import Methods
from analysis.reporting.model_report.cohort import Cohort
from analysis.reporting.model_report.fitting import Resampled, interval_method
from analysis.reporting.model_report.wording import title

Cite = Callable[[str], str]


def write_methods(cohort: Cohort, models: list[Model], refits: Resampled) -> Methods:
    """Write how the models were fitted and assessed."""
    methods = Methods()
    methods.paragraphs = [
        " ".join(_fitting(cohort, models, methods.cite)),
        " ".join(_assessing(cohort, models, refits, methods.cite)),
        f"These are the analysis items of TRIPOD+AI {methods.cite('tripod')}. The source of the "
        "data, who was eligible, how and when each column was measured, and the intended use are "
        "for the authors to add.",
    ]
    return methods


def _fitting(cohort: Cohort, models: list[Model], cite: Cite) -> list[str]:
    settings, outcome, main = cohort.settings, cohort.outcome, models[0]
    sentences = [
        f"The probability of {outcome.name} = {outcome.event} was modelled by logistic regression "
        f"in {format_count(main.n, 'record')} with {format_count(main.events, 'event')}."
    ]
    if lost := int(cohort.flow.people[~cohort.flow.used].sum()):
        sentences.append(
            f"Only complete records were used, which left out {format_count(lost, 'record')}; "
            "nothing was imputed."
        )
    if not settings.model:
        sentences.append(
            "The predictors were all the columns that passed a screening that did not look at "
            "the outcome."
        )
    splines = dict.fromkeys(
        f"{factor.variable} (knots at {', '.join(f'{knot:.4g}' for knot in factor.knots)})"
        for model in models
        for factor in model.encoding.factors
        if factor.knots
    )
    if splines:
        sentences.append(f"Natural cubic splines were used for {listing(splines, len(splines))}.")
    if settings.select:
        sentences.append(_selection(cohort, main))
    if settings.maximize_auc:
        sentences.append(
            f"The coefficients of {title(models[-1])} were found by a search for the highest AUC, "
            "and turned into risks by a logistic regression on the score."
        )
    if penalized := [title(model) for model in models if model.firth]:
        sentences.append(
            f"Firth's penalized likelihood {cite('firth')} was used for {listing(penalized)}."
        )
    if settings.frequency:
        sentences.append(f"Each row was counted as many times as {settings.frequency} gave.")
    if settings.weights:
        sentences.append(f"Estimates were weighted by {settings.weights}.")
    if settings.cluster:
        sentences.append(
            f"Records with the same {settings.cluster} were treated as a cluster in all standard "
            f"errors {cite('obuchowski')} and kept together in resampling."
        )
    if main.require_training("").dataset.independent:
        kind = "profile-likelihood" if interval_method(main) == "profile" else "Wald"
        sentences.append(
            f"Odds ratios have {kind} intervals, and terms were tested by likelihood ratio. The "
            f"sample size was judged by the criteria of Riley and others {cite('riley')}."
        )
    else:
        sentences.append("Odds ratios and tests of terms use sandwich standard errors.")
    return sentences


def _selection(cohort: Cohort, model: Model) -> str:
    settings = cohort.settings
    forced = f", always keeping {listing(settings.force)}" if settings.force else ""
    if settings.select == "auc":
        rule = (
            "forward selection on the training AUC, with the number of terms (up to "
            f"{settings.max_terms}) chosen by inner cross-validation"
        )
    elif settings.criterion != "p":
        rule = f"{settings.select} selection on {settings.criterion.upper()}"
    else:
        entry = f"entry by score test at p ≤ {settings.enter:g}"
        removal = f"removal by Wald test at p > {settings.stay:g}"
        by_method = {"forward": entry, "backward": removal, "stepwise": f"{entry}, {removal}"}
        tests = by_method[str(settings.select)]
        rule = f"{settings.select} selection ({tests})"
    return f"The terms of {title(model)} were chosen by {rule}{forced}."


def _assessing(cohort: Cohort, models: list[Model], refits: Resampled, cite: Cite) -> list[str]:
    settings, main = cohort.settings, refits.main
    repeated = f", repeated {main.repeats} times" if main.repeats > 1 else ""
    scheme = "grouped" if settings.cluster else "stratified"
    searched = ", any search included," if settings.select or settings.maximize_auc else ""
    sentences = [
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's "
        f"variance {cite('delong')} on the logit scale.",
        f"Models were validated by {scheme} {main.n_folds}-fold cross-validation{repeated}, "
        "averaging the AUC within folds, and by the bootstrap correction for optimism "
        f"{cite('harrell')} with {refits.n_boot:,} resamples.",
        f"The fit{searched} was repeated in every fold and resample (seed {settings.seed}).",
        "The interval of a cross-validated AUC was widened for the variation in the fitted model.",
    ]
    if len(models) > 1:
        sentences.append("Models were compared on the same records and folds.")
    first = " of the first repeat" * (main.repeats > 1)
    if models[0].terms:
        sentences.append(
            f"Calibration {cite('van calster')}, net benefit {cite('vickers')} and cut-offs were "
            f"assessed on the out-of-fold risks{first}."
        )
        if settings.subgroup:
            sentences.append(f"So was performance by {listing(settings.subgroup, 20)}.")
    if settings.validation:
        sentences.append(
            f"The models were also applied, without refitting, to {settings.validation_name()}."
        )
    return [*sentences, "All intervals are 95% and all tests two-sided."]
