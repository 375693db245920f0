"""The report's account of how well the models rank records, and of which does it best."""

from collections.abc import Sequence

import pandas as pd

from analysis.additive_model.model import AdditiveModel
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_percent
from analysis.core.notes import code_of, prefixed
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.curves.overlay import plot_roc
from analysis.models.model import Model
from analysis.pooled.model import PooledModel
from analysis.regression.comparison import compare_models
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.fitted_models.additive_section import what_matters
from analysis.reporting.model_report.fitting import Resampled
from analysis.reporting.model_report.planning.cohort import Cohort
from analysis.reporting.model_report.wording import ON_OTHER_ROWS, opening, title, titles
from analysis.reporting.report import Report
from analysis.scorecards.model import Scorecard

OVER_FITTED = 0.05
MOST_CHOSEN = 30


def show_discrimination(
    report: Report, models: list[Model], refits: Resampled, curves: Sequence[RocCurve]
) -> None:
    """Show each model's AUC three ways, and lead with the main model's honest one."""
    rows = []
    for model, curve in zip(models, curves, strict=True):
        kinds = {"Apparent": curve.auc_ci(), "Cross-validated": refits.folds[model.name].auc}
        if model.name in refits.corrected:
            kinds["Optimism-corrected"] = refits.corrected[model.name].auc
        rows += [
            (model.name, kind, auc.estimate, auc.ci_low, auc.ci_high) for kind, auc in kinds.items()
        ]
    table = pd.DataFrame(rows, columns=["model", "kind", "auc", "ci_low", "ci_high"])
    note = "Gini, or Somers' D, is 2 × AUC − 1."
    if not refits.on_same_rows:
        table.insert(1, "n", table["model"].map({model.name: model.n for model in models}))
        note += f" {ON_OTHER_ROWS}"
    report.table(
        table.assign(gini=2 * table["auc"] - 1),
        "AUC of each model, with 95% intervals.",
        note=note,
        name="auc",
    )

    main, auc = models[0], refits.main.auc
    if main.terms:
        meaning = report.aside(
            " Given one record with the event and one without, it gives the first the higher risk "
            f"{format_percent(auc.estimate)} of the time (a tie counts half); a coin would "
            "manage 50%."
        )
        kind = ", a scorecard," if isinstance(main, Scorecard) else ""
        report.finding(
            f"{opening(title(main))}{kind} has a cross-validated AUC of {auc}.{meaning}", lead=True
        )
    else:
        report.finding(
            f"{opening(title(main))} has no predictors. It gives every record the same risk, so "
            "its AUC is 0.5, that of a coin.",
            lead=True,
        )
    if not auc.ci_low > 0.5:
        report.worry(f"The data do not show that {title(main)} ranks records better than chance.")
    elif curves[0].auc - auc.estimate > OVER_FITTED:
        report.worry(_over_fitted(main, curves[0].auc, auc.estimate))
    if isinstance(main, AdditiveModel) and auc.ci_low > 0.5 and (words := what_matters(main)):
        report.finding(words)
    _show_notes(report, refits)
    report.figure(
        plot_roc(*curves),
        f"Apparent ROC {'curves' if len(curves) > 1 else 'curve'}."
        + report.aside(" Each point is one cut-off of predicted risk; the diagonal is chance."),
        alt=f"ROC curves. That of {title(main)} has an apparent AUC of {curves[0].auc:.3f}.",
        name="roc",
    )
    selection = refits.main.selection
    if len(selection) and selection["share"].min() < 1 and selection["share"].max() > 0:
        chosen = selection[selection["share"] > 0].head(MOST_CHOSEN)
        with report.detail():
            report.table(
                chosen,
                "How often selection chose each term, when repeated in each fold.",
                name="selection_frequency",
                decimals=2,
            )
    report.record(
        cross_validated_auc={name: result.auc for name, result in refits.folds.items()},
        apparent_auc={m.name: c.auc for m, c in zip(models, curves, strict=True)},
    )


def _over_fitted(model: Model, apparent: float, honest: float) -> str:
    fall = (
        f"its apparent AUC of {apparent:.3f} falls to {honest:.3f} on records that it has not seen"
    )
    if isinstance(model, LinearModel) and model.inference is not None:
        return f"{opening(title(model))} is over-fitted: {fall}."
    # A well-shrunken model also ranks its own rows better, and its risks can still be right.
    return (
        f"{opening(title(model))} flatters itself: {fall}. Quote the second figure, and expect "
        "the model to change with more data."
    )


def _show_notes(report: Report, refits: Resampled) -> None:
    notes = [*(refits.comparison or refits.main).notes]
    if not refits.on_same_rows:
        notes = [prefixed(f"{name}: ", n) for name, own in refits.folds.items() for n in own.notes]
    for name, corrected in refits.corrected.items():
        whose = f"Bootstrap of {title(name)}. "
        notes += [prefixed(whose, note) for note in corrected.notes if note not in notes]
    if report.settings.min_cell and any(code_of(note) == "unscored_rows" for note in notes):
        notes = [note for note in notes if code_of(note) != "unscored_rows"]
        notes.append("Some rows could not be scored in their fold, as the others lack their level.")
    for note in notes:
        # The section on the data has already pointed out repeated subjects.
        if code_of(note) != "repeated_rows":
            report.note(note)
    for reason in dict.fromkeys(refits.uncorrected.values()):
        names = [name for name, own in refits.uncorrected.items() if own == reason]
        verb = "has" if len(names) == 1 else "have"
        report.say(f"{opening(titles(names))} {verb} no optimism-corrected AUC. {reason}")


def against_lines(gain: Estimate, main: Model, where: str, same_columns: bool) -> str:
    """Say what the additive model gained over the linear one, as far as the interval shows."""
    linear = "the linear model" if same_columns else "the linear model, which has fewer columns"
    if gain.ci_low > 0:
        claim = f"{opening(title(main))}, the additive one, ranks records better than {linear}"
    elif gain.ci_high < 0:
        claim = f"{opening(title(main))}, the additive one, ranks records worse than {linear}"
    else:
        claim = f"No clear difference is seen between {title(main)}, the additive one, and {linear}"
    return f"{claim}: the difference in cross-validated AUC{where} is {gain}."


def show_comparison(report: Report, cohort: Cohort, models: list[Model], refits: Resampled) -> None:
    """Compare the models on the same folds, and by their likelihoods where that is valid."""
    if refits.comparison is None:
        return
    tests = refits.comparison.tests
    which = "complete" if cohort.is_planned else "shared"
    shared = f" on the {refits.comparison.n:,} {which} records"
    where = "" if refits.on_same_rows else shared
    columns = ["first", "second", "estimate", "ci_low", "ci_high", "p_value"]
    note = "95% intervals."
    if len(tests) > 1:
        columns.append("p_holm")
        note += " Holm's p-value allows for the number of pairs."
    report.table(
        tests[columns].rename(columns={"estimate": "difference"}),
        f"Differences in cross-validated AUC{where}: the first model's minus the second's.",
        note=note,
        name="cross_validated_differences",
    )
    is_baseline = len(models) == 2 and cohort.entry(models[1].name).is_baseline
    if is_baseline and isinstance(models[0], AdditiveModel):
        same_columns = models[0].headers == models[1].headers
        report.finding(against_lines(refits.comparison.difference, models[0], where, same_columns))
        return
    with report.detail():
        report.figure(
            refits.comparison.plot(),
            f"Each fold's AUC{where}, and their mean with its 95% interval.",
            alt="The cross-validated AUC of each model.",
            name="folds",
        )
    against_main = tests.iloc[: len(models) - 1]
    rival = against_main.loc[against_main["estimate"].idxmin()]
    gap = Estimate(label="", **rival[["estimate", "ci_low", "ci_high"]])
    first, second = title(rival["first"]), title(rival["second"])
    if len(models) > 2:
        second += ", the best of the others"
    start = "Allowing for the number of pairs, no" if len(tests) > 1 else "No"
    sentence = f"{start} clear difference is seen between {first} and {second}"
    if rival["p_holm"] < 0.05:
        how = "better" if rival["estimate"] > 0 else "worse"
        sentence = f"{opening(first)} ranks records {how} than {second}"
    report.finding(f"{sentence}: the difference in cross-validated AUC{where} is {gap}.")

    fixed = [model for model in models if model.require_training("").recipe.prespecified]
    if len(fixed) > 1:
        with report.detail():
            _show_fits(report, fixed)


def _show_fits(report: Report, models: list[Model]) -> None:
    apparent = compare_models(*models)
    is_pooled = any(isinstance(model, PooledModel) for model in models)
    report.table(
        apparent.models.drop(columns="n"),
        "Fit of the models whose terms were fixed beforehand.",
        note="A lower AIC or BIC is better." if "aic" in apparent.models else "",
        name="fit",
    )
    report.table(
        apparent.tests.rename(columns={"statistic": "F" if is_pooled else "chi_square"}),
        "Tests on the records that the models were fitted to.",
        note="Where one model is a special case of the other, the test is of the extra terms; "
        "DeLong's test of apparent AUCs is not valid there.",
        name="tests",
    )
