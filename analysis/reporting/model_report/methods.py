"""The methods paragraph, written from what ran, and its references."""

from collections import defaultdict

from analysis.core.errors import listing
from analysis.core.formatting import format_count, format_level
from analysis.models.model import Model
from analysis.models.recipe import Cite
from analysis.regression.model import LinearModel
from analysis.reporting.citations import Methods
from analysis.reporting.model_report.fitted_models.contrast_rows import entangled_headers
from analysis.reporting.model_report.fitted_models.sample_size_section import judged_by_riley
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.performance.challenger import Challenge
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.wording import opening, title, titles

# Holds the place of a model's title, so that models with the same sentence can share it.
ANY_TITLE = "\ue000"
INTERVALS = {"profile": "profile-likelihood", "wald": "Wald"}


def write_methods(
    cohort: Cohort, models: list[Model], refits: Resampled, challenge: Challenge | None = None
) -> Methods:
    """Write how the models were fitted and assessed."""
    methods = Methods()
    methods.paragraphs = [
        " ".join(_fitting(cohort, models, methods.cite)),
        " ".join(_assessing(cohort, models, refits, challenge, methods.cite)),
        f"These are the analysis items of TRIPOD+AI {methods.cite('tripod')}. The source of the "
        "data, who was eligible, how and when each column was measured, and the intended use are "
        "for the authors to add.",
    ]
    return methods


def _fitting(cohort: Cohort, models: list[Model], cite: Cite) -> list[str]:
    settings, outcome, main = cohort.settings, cohort.outcome, models[0]
    sentences = [
        f"The probability of {outcome.name} = {outcome.event} was modelled in "
        f"{format_count(main.n, 'record')} with {format_count(main.events, 'event')}.",
        *_left_out(cohort, models),
    ]
    if not settings.model:
        sentences.append(
            "The predictors were all the columns that passed a screening that did not look at "
            "the outcome."
        )
    sentences += _recipes(models, cite)
    sentences += [
        f"{opening(title(model))} did without {listing(lacking, len(lacking))}, for missing values."
        for model in models
        if (lacking := cohort.lacking(model.name))
    ]
    linear = [model for model in models if isinstance(model, LinearModel)]
    splines = dict.fromkeys(
        f"{factor.variable} (knots at {', '.join(f'{knot:.4g}' for knot in factor.knots)})"
        for model in linear
        for factor in model.encoding.factors
        if factor.knots
    )
    if splines:
        sentences.append(f"Natural cubic splines were used for {listing(splines, len(splines))}.")
    if settings.frequency:
        sentences.append(f"Each row was counted as many times as {settings.frequency} gave.")
    if settings.prevalence:
        sentences.append(
            f"The records were sampled by outcome. Each intercept was corrected to a prevalence of "
            f"{format_level(settings.prevalence)}, which was taken as known, and the outcomes were "
            "weighted to that rate when the risks were assessed. Counts of records and the table "
            "of characteristics describe the sample."
        )
    if settings.weights:
        sentences.append(f"Estimates were weighted by {settings.weights}.")
    if settings.strata:
        sentences.append(settings.describe_strata())
    elif settings.cluster:
        sentences.append(
            f"Records with the same {settings.cluster} were treated as a cluster in all standard "
            f"errors {cite('obuchowski')} and kept together in resampling."
        )
    independent = main.require_training("").dataset.independent
    intervals = {model.practical_ci for model in linear if model.inference}
    tested = any(model.inference and not cohort.entry(model.name).is_baseline for model in linear)
    if intervals and independent:
        kinds = " or ".join(INTERVALS[kind] for kind in sorted(intervals))
        tests = ", and terms were tested by likelihood ratio" if tested else ""
        sentences.append(f"Odds ratios have {kinds} intervals{tests}.")
        if "profile" in intervals and any(map(entangled_headers, linear)):
            sentences.append("Odds ratios between stated values have Wald intervals.")
    elif intervals:
        tests = " and tests of terms" if tested else ""
        sentences.append(f"Odds ratios{tests} use sandwich standard errors.")
    if judged := judged_by_riley(models):
        whose = "" if judged is main else f" for {title(judged)}"
        sentences.append(
            f"The sample size{whose} was judged by the criteria of Riley and others "
            f"{cite('riley')}."
        )
    return sentences


def _left_out(cohort: Cohort, models: list[Model]) -> list[str]:
    main, lost = models[0], int(cohort.flow.people[~cohort.flow.used].sum())
    sentences = []
    if lost and cohort.flow.has_small_loss(cohort.settings.min_cell):
        sentences.append("Records that could not be used were left out; nothing was imputed.")
    elif lost and cohort.entries[0].specification.takes_gaps:
        sentences.append(
            f"Records that lacked the outcome or could not be counted were left out ({lost:,})."
        )
    elif lost:
        sentences.append(
            f"Only complete records were used, which left out {format_count(lost, 'record')}; "
            "nothing was imputed."
        )
    if fewer := [model for model in models if model.n < main.n]:
        sentences.append(
            f"Records with a missing predictor were kept, except by {titles(fewer)}, which used "
            f"the {fewer[0].n:,} complete ones."
        )
    return sentences


def _recipes(models: list[Model], cite: Cite) -> list[str]:
    """Let each model say how it was fitted."""
    speakers: dict[str, list[Model]] = defaultdict(list)
    for model in models:
        for sentence in model.describe(ANY_TITLE, cite):
            speakers[sentence].append(model)
    return [opening(text.replace(ANY_TITLE, titles(own))) for text, own in speakers.items()]


def _assessing(
    cohort: Cohort, models: list[Model], refits: Resampled, challenge: Challenge | None, cite: Cite
) -> list[str]:
    settings, main = cohort.settings, refits.main
    repeated = f", repeated {main.repeats} times" if main.repeats > 1 else ""
    scheme = "stratified" if main.dataset.groups is None else "grouped"
    fixed = all(model.require_training("").recipe.prespecified for model in models)
    fit = "The fit" if fixed else "The whole fit, with any search or tuning,"
    sentences = [
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's "
        f"variance {cite('delong')} on the logit scale.",
        f"Models were validated by {scheme} {main.n_folds}-fold cross-validation{repeated}, "
        "averaging the AUC within folds.",
        "The interval of a cross-validated AUC is by auc-workbook's own method, which has not been "
        "published: DeLong's variance is widened for the variation in the fitted model.",
    ]
    if main.dataset.has_copies:
        sentences.append("Exact copies of a record were kept together in every resample.")
    if refits.corrected:
        whose = f" of {titles(refits.corrected)}" if refits.uncorrected else ""
        sentences.append(
            f"The apparent performance{whose} was corrected for optimism {cite('harrell')} with "
            f"{refits.n_boot:,} bootstrap resamples."
        )
    each = "fold and resample" if refits.corrected else "fold"
    sentences.append(f"{fit} was repeated in every {each} (seed {settings.seed}).")
    if len(models) > 1:
        records = "same" if refits.on_same_rows else "complete"
        sentences.append(f"Models were compared on the {records} records, in the same folds.")
    if challenge:
        folds = "the same folds" if challenge.main is main else "the folds of the first repeat"
        sentences.append(
            f"As a challenger, scikit-learn's histogram gradient boosting ({challenge.trees}, not "
            f"tuned) was given the columns and records of {title(models[0])}, and compared with "
            f"it in {folds}."
        )
    first = " of the first repeat" if main.repeats > 1 else ""
    if models[0].terms:
        sentences.append(
            f"Calibration {cite('van calster')}, net benefit {cite('vickers')} and cut-offs were "
            f"assessed on the out-of-fold risks{first}."
        )
        if settings.subgroup:
            sentences.append(f"So was performance by {listing(settings.subgroup, 20)}.")
        sentences.append(
            "The KS statistic and the tenths used those risks too, with Clopper-Pearson intervals "
            "for rates of events."
        )
    if settings.period:
        sentences.append(
            f"The main model was fitted again without the latest period of {settings.period}, and "
            "tested on that period."
        )
    if settings.site:
        sentences.append(
            f"The main model was fitted again without each {settings.site} in turn, and tested "
            "there (internal-external cross-validation). The sites' AUCs were pooled by random "
            "effects on the logit scale."
        )
    if settings.validation:
        sentences.append(
            f"The models were also applied, without refitting, to {settings.validation_name()}."
        )
    return [*sentences, "All intervals are 95% and all tests two-sided."]
