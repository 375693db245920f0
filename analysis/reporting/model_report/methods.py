"""The methods paragraph, written from what ran, and its references."""

from analysis.core.errors import listing
from analysis.core.formatting import format_count
from analysis.regression.model import Model
from analysis.reporting.model_report.model_section import interval_method
from analysis.reporting.model_report.performance_section import Folds
from analysis.reporting.model_report.study import Study
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report

REFERENCES = {
    "delong": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
        "correlated receiver operating characteristic curves: a nonparametric approach. "
        "Biometrics 1988;44:837-845."
    ),
    "firth": "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27-38.",
    "harrell": (
        "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues in developing "
        "models, evaluating assumptions and adequacy, and measuring and reducing errors. "
        "Statistics in Medicine 1996;15:361-387."
    ),
    "obuchowski": (
        "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics "
        "1997;53:567-578."
    ),
    "riley": (
        "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable "
        "prediction model: Part II - binary and time-to-event outcomes. Statistics in Medicine "
        "2019;38:1276-1296."
    ),
    "tripod": (
        "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
        "reporting clinical prediction models that use regression or machine learning methods. "
        "BMJ 2024;385:e078378."
    ),
    "van calster": (
        "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. Calibration: the "
        "Achilles heel of predictive analytics. BMC Medicine 2019;17:230."
    ),
    "vickers": (
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction "
        "models. Medical Decision Making 2006;26:565-574."
    ),
}


class _Citations(list[str]):
    def __call__(self, key: str) -> str:
        if key not in self:
            self.append(key)
        return f"[{self.index(key) + 1}]"


def show_methods(report: Report, study: Study, models: list[Model], folds: Folds) -> None:
    """Write the methods and the references that they cite."""
    cite = _Citations()
    paragraphs = [
        " ".join(_fitting(study, models, cite)),
        " ".join(_assessing(study, models, folds, cite)),
    ]
    paragraphs.append(
        f"These are the analysis items of TRIPOD+AI {cite('tripod')}. The source of the data, who "
        "was eligible, how and when each column was measured, and the intended use are for the "
        "authors to add."
    )
    for paragraph in paragraphs:
        report.say(paragraph)
    report.heading("References")
    for number, key in enumerate(cite, 1):
        report.say(f"{number}. {REFERENCES[key]}")
    report.record(methods=paragraphs)


def _fitting(study: Study, models: list[Model], cite: _Citations) -> list[str]:
    settings, outcome, main = study.settings, study.outcome, models[0]
    sentences = [
        f"The probability of {outcome.name} = {outcome.event} was modelled by logistic regression "
        f"in {format_count(main.n, 'record')} with {format_count(main.events, 'event')}."
    ]
    if study.left_out.rows:
        sentences.append(
            "Only complete records were used, which left out "
            f"{format_count(study.left_out.rows, 'row')}; nothing was imputed."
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
        sentences.append(_selection(study, main))
    if settings.maximize_auc:
        sentences.append(
            f"The coefficients of {title(models[-1])} were found by a search for the highest AUC, "
            "and turned into risks by a logistic regression on the score."
        )
    if penalized := [title(model) for model in models if model.firth]:
        sentences.append(
            f"Firth's penalized likelihood {cite('firth')} was used for {listing(penalized)}."
        )
    if settings.weights:
        sentences.append(f"Estimates were weighted by {settings.weights}.")
    if settings.cluster:
        sentences.append(
            f"Records with the same {settings.cluster} were treated as a cluster in all standard "
            f"errors {cite('obuchowski')} and kept together in resampling."
        )
    if main.require_training("").design.independent:
        kind = "profile-likelihood" if interval_method(main) == "profile" else "Wald"
        sentences.append(
            f"Odds ratios have {kind} intervals, and terms were tested by likelihood ratio. The "
            f"sample size was judged by the criteria of Riley and others {cite('riley')}."
        )
    else:
        sentences.append("Odds ratios and tests of terms use sandwich standard errors.")
    return sentences


def _selection(study: Study, model: Model) -> str:
    settings = study.settings
    forced = f", always keeping {listing(settings.force)}" if settings.force else ""
    if settings.select == "auc":
        rule = (
            "forward selection on the training AUC, with the number of terms (up to "
            f"{settings.max_terms}) chosen by inner cross-validation"
        )
    elif settings.criterion != "p":
        rule = f"{settings.select} selection on {settings.criterion.upper()}"
    else:
        entry, removal = (
            f"entry by score test at p ≤ {settings.enter:g}",
            f"removal by Wald test at p > {settings.stay:g}",
        )
        tests = {"forward": entry, "backward": removal}.get(
            str(settings.select), f"{entry}, {removal}"
        )
        rule = f"{settings.select} selection ({tests})"
    return f"The terms of {title(model)} were chosen by {rule}{forced}."


def _assessing(study: Study, models: list[Model], folds: Folds, cite: _Citations) -> list[str]:
    settings, main = study.settings, folds.main
    repeated = f", repeated {main.repeats} times" if main.repeats > 1 else ""
    searched = ", any search included," if settings.select or settings.maximize_auc else ""
    sentences = [
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's "
        f"variance {cite('delong')} on the logit scale.",
        f"Models were validated by stratified {main.n_folds}-fold cross-validation{repeated}, "
        "averaging the AUC within folds, and by the bootstrap correction for optimism "
        f"{cite('harrell')} with {study.n_boot:,} resamples.",
        f"The fit{searched} was repeated in every fold and resample (seed {settings.seed}).",
        "The interval of a cross-validated AUC was widened for the variation in the fitted model.",
    ]
    if len(models) > 1:
        sentences.append("Models were compared on the same records and folds.")
    first = " of the first repeat" * (main.repeats > 1)
    sentences.append(
        f"Calibration {cite('van calster')}, net benefit {cite('vickers')} and cut-offs were "
        f"assessed on the out-of-fold risks{first}."
    )
    if settings.subgroup:
        sentences.append(f"So was performance by {listing(settings.subgroup)}.")
    if settings.validation:
        sentences.append(
            f"The models were also applied, without refitting, to {settings.validation.name}."
        )
    return [*sentences, "All intervals are 95% and all tests two-sided."]
