"""The methods paragraph, written from what ran, and its references."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from analysis.core.errors import listing
from analysis.core.formatting import format_count, format_level
from analysis.core.labels import named, named_list
from analysis.models.model import Model
from analysis.models.recipe import Cite
from analysis.pooled.imputed import ImputedModel
from analysis.regression.model import LinearModel
from analysis.reporting.citations import Methods
from analysis.reporting.model_report.fitted_models.contrast_rows import entangled_headers
from analysis.reporting.model_report.fitted_models.sample_size_section import judged_by_riley
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.performance.challenger import Challenge
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.wording import opening, title, titles
from analysis.validation.cross_validation.single import CrossValidation

# Holds the place of a model's title, so that models with the same sentence can share it.
ANY_TITLE = "\ue000"
INTERVALS = {"profile": "profile-likelihood", "wald": "Wald"}


def write_methods(
    cohort: Cohort,
    models: list[Model],
    refits: Resampled,
    challenge: Challenge | None,
    shown: Mapping[str, Any],
) -> Methods:
    """Write how the models were fitted and assessed. ``shown`` holds the sections that ran."""
    methods = Methods()
    methods.paragraphs = [
        " ".join(_fitting(cohort, models, methods.cite)),
        " ".join(
            [
                *_assessing(cohort, models, refits, challenge, methods.cite),
                *_using(refits.main, shown, methods.cite),
            ]
        ),
        f"The items of TRIPOD+AI {methods.cite('tripod')} that this report covers are listed "
        "after the references, with those that are for the authors to add.",
    ]
    return methods


def _fitting(cohort: Cohort, models: list[Model], cite: Cite) -> list[str]:
    settings, outcome, main = cohort.settings, cohort.outcome, models[0]
    sentences = [
        f"The probability of {named(outcome.name)} = {outcome.event} was modelled in "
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
        f"{opening(title(model))} did without {named_list(lacking, len(lacking))}, for missing "
        "values."
        for model in models
        if (lacking := cohort.lacking(model.name))
    ]
    linear = [model for model in models if isinstance(model, LinearModel)]
    splines = dict.fromkeys(
        f"{named(factor.variable)} (knots at {', '.join(f'{knot:.4g}' for knot in factor.knots)})"
        for model in linear
        for factor in model.encoding.factors
        if factor.knots
    )
    if splines:
        sentences.append(f"Natural cubic splines were used for {listing(splines, len(splines))}.")
    if settings.frequency:
        sentences.append(f"Each row was counted as many times as {named(settings.frequency)} gave.")
    if settings.prevalence:
        sentences.append(
            f"The records were sampled by outcome. Each intercept was corrected to a prevalence of "
            f"{format_level(settings.prevalence)}, which was taken as known, and the outcomes were "
            "weighted to that rate when the risks were assessed. Counts of records and the table "
            "of characteristics describe the sample."
        )
    if settings.weights:
        sentences.append(f"Estimates were weighted by {named(settings.weights)}.")
    if settings.strata:
        sentences.append(settings.describe_strata())
    elif settings.cluster:
        sentences.append(
            f"Records with the same {named(settings.cluster)} were treated as a cluster in all "
            f"standard errors {cite('obuchowski')} and kept together in resampling."
        )
    independent = main.require_training("").dataset.independent
    # An imputed model describes its own intervals and tests.
    unpooled = [model for model in linear if not isinstance(model, ImputedModel)]
    intervals = {model.practical_ci for model in unpooled if model.inference}
    tested = any(model.inference and not cohort.entry(model.name).is_baseline for model in unpooled)
    ratios = "Odds ratios" if len(unpooled) == len(linear) else "Without imputation, odds ratios"
    if intervals and independent:
        kinds = " or ".join(INTERVALS[kind] for kind in sorted(intervals))
        tests = ", and terms were tested by likelihood ratio" if tested else ""
        sentences.append(f"{ratios} have {kinds} intervals{tests}.")
        if "profile" in intervals and any(map(entangled_headers, linear)):
            sentences.append("Odds ratios between stated values have Wald intervals.")
    elif intervals:
        tests = " and tests of terms" if tested else ""
        sentences.append(f"{ratios}{tests} use sandwich standard errors.")
    if judged := judged_by_riley(models):
        whose = "" if judged is main else f" for {title(judged)}"
        sentences.append(
            f"The sample size{whose} was judged by the criteria of Riley and others "
            f"{cite('riley')}."
        )
    return sentences


def _left_out(cohort: Cohort, models: list[Model]) -> list[str]:
    main, lost = models[0], int(cohort.flow.people[~cohort.flow.used].sum())
    sentences, least = [], cohort.settings.min_cell
    imputes = any(isinstance(model, ImputedModel) for model in models)
    unimputed = "" if imputes else "; nothing was imputed"
    if dropped := cohort.flow.source.dropped:
        rows = "some rows" if cohort.flow.has_small_loss(least) else format_count(dropped, "row")
        sentences.append(f"The notebook's code first dropped {rows} of the file.")
    if lost and cohort.flow.has_small_loss(cohort.settings.min_cell):
        sentences.append(f"Records that could not be used were left out{unimputed}.")
    elif lost and cohort.entries[0].specification.takes_gaps:
        sentences.append(
            f"Records that lacked the outcome or could not be counted were left out ({lost:,})."
        )
    elif lost:
        sentences.append(
            f"Only complete records were used, which left out {format_count(lost, 'record')}"
            f"{unimputed}."
        )
    if not cohort.is_planned:
        sentences += [
            f"{opening(title(model))} used {format_count(model.n, 'record')}."
            for model in models
            if model.n != main.n
        ]
    elif fewer := [model for model in models if model.n < main.n]:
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
    main = refits.main
    repeated = f", repeated {main.repeats} times" if main.repeats > 1 else ""
    kind = "stratified" if main.dataset.groups is None else "grouped"
    scheme = f"{kind} {main.n_folds}-fold cross-validation{repeated}"
    if main.seed is None:
        scheme = f"cross-validation ({main.auc.facts['Folds']})"
    fixed = all(model.require_training("").recipe.prespecified for model in models)
    fit = "The fit" if fixed else "The whole fit, with any search or tuning,"
    sentences = [
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's "
        f"variance {cite('delong')} on the logit scale.",
        f"Models were validated by {scheme}, averaging the AUC within folds.",
        "The interval of a cross-validated AUC is by auc-workbook's own method, which has not been "
        "published: DeLong's variance is widened for the variation in the fitted model.",
    ]
    if main.dataset.subject:
        subject = main.dataset.subject
        sentences.append(f"Records with the same {subject} were kept together in every resample.")
    elif main.dataset.has_copies or (cohort.copies and main.dataset.groups is not None):
        sentences.append("Exact copies of a record were kept together in every resample.")
    if refits.corrected:
        whose = f" of {titles(refits.corrected)}" if refits.uncorrected else ""
        sentences.append(
            f"The apparent performance{whose} was corrected for optimism {cite('harrell')} with "
            f"{refits.n_boot:,} bootstrap resamples."
        )
    each = "fold and resample" if refits.corrected else "fold"
    seeds = dict.fromkeys([main.seed, *(own.seed for own in refits.corrected.values())])
    seeded = listing(seed for seed in seeds if seed is not None)
    sentences.append(f"{fit} was repeated in every {each}{f' (seed {seeded})' if seeded else ''}.")
    if refits.comparison:
        records = "complete" if cohort.is_planned else "shared"
        records = "same" if refits.on_same_rows else records
        sentences.append(f"Models were compared on the {records} records, in the same folds.")
    if challenge:
        folds = "the same folds" if challenge.main is main else "the folds of the first repeat"
        sentences.append(
            f"As a challenger, scikit-learn's histogram gradient boosting ({challenge.trees}, not "
            f"tuned) was given the columns and records of {title(models[0])}, and compared with "
            f"it in {folds}."
        )
    return sentences


def _using(main: CrossValidation, shown: Mapping[str, Any], cite: Cite) -> list[str]:
    """Say what was done with the main model's risks, and on which other rows it was tested."""
    sentences = []
    works = {"calibration": "van calster", "net benefit": "vickers", "cut-offs": ""}
    done = [f"{name} {cite(key)}" if key else name for name, key in works.items() if name in shown]
    if "subgroups" in shown:
        done.append(f"performance by {named_list(shown['subgroups'], 20)}")
    if done:
        first = " of the first repeat" if main.repeats > 1 else ""
        verb = "were" if len(done) > 1 or "cut-offs" in shown else "was"
        sentences.append(
            f"{opening(listing(done))} {verb} assessed on the out-of-fold risks{first}."
        )
    if "committee" in shown:
        sentences.append(
            "The KS statistic and the tenths used the out-of-fold risks, with Clopper-Pearson "
            "intervals for rates of events."
        )
    if "period" in shown:
        sentences.append(
            "The main model was fitted again without the latest period of "
            f"{named(shown['period'])}, and tested on that period."
        )
    if "site" in shown:
        sentences.append(
            f"The main model was fitted again without each {named(shown['site'])} in turn, and "
            "tested there (internal-external cross-validation). The sites' AUCs were pooled by "
            "random effects on the logit scale."
        )
    if "validation" in shown:
        sentences.append(
            f"The models were also applied, without refitting, to {shown['validation']}."
        )
    return [*sentences, "All intervals are 95% and all tests two-sided."]
