"""The report's account of how well the models do: discrimination, comparison and calibration."""

import math
from dataclasses import dataclass

import pandas as pd

from analysis.core.estimate import Estimate
from analysis.core.formatting import format_number, format_p
from analysis.discrimination.overlay import plot_roc
from analysis.regression.comparison import compare_models
from analysis.regression.model import Model
from analysis.regression.recipe import LogisticRecipe
from analysis.reporting.model_report.study import Study
from analysis.reporting.model_report.wording import opening, percent, title, with_interval
from analysis.reporting.report import Report
from analysis.validation.calibration import Calibration
from analysis.validation.cross_validation import CrossValidation, cross_validate
from analysis.validation.external import Validation
from analysis.validation.optimism import Optimism
from analysis.validation.paired import CrossValidatedComparison, compare_cross_validated

OVER_FITTED = 0.05
# A calibration slope outside this range changes risks by enough to matter.
FAIR_SLOPE = (0.8, 1.25)
FAIR_RATIO = (0.9, 1.1)
CALIBRATION_NOTE = (
    "Ideally the intercept is 0, and the slope and observed/expected are 1. A slope under 1 means "
    "that the risks are too extreme. The Brier score is their mean squared error."
)


@dataclass(frozen=True, eq=False)
class Folds:
    """Every model's cross-validation on the same folds, and their comparison if there are two."""

    results: dict[str, CrossValidation]
    comparison: CrossValidatedComparison | None

    @property
    def main(self) -> CrossValidation:
        """That of the main model."""
        return next(iter(self.results.values()))


def cross_validate_all(study: Study, models: list[Model]) -> Folds:
    """Cross-validate one model, or several on the same folds."""
    folds, seed = study.settings.folds, study.settings.seed
    if len(models) == 1:
        return Folds(
            {models[0].name: cross_validate(models[0], folds, study.repeats, seed=seed)}, None
        )
    comparison = compare_cross_validated(*models, folds=folds, repeats=study.repeats, seed=seed)
    return Folds(comparison.results, comparison)


def show_discrimination(
    report: Report, models: list[Model], folds: Folds, corrected: list[Optimism]
) -> None:
    """Show each model's AUC three ways, and lead with the main model's honest one."""
    curves = [model.roc() for model in models]
    rows = []
    for model, curve, fixed in zip(models, curves, corrected, strict=True):
        kinds = {
            "Apparent": curve.auc_ci(),
            "Cross-validated": folds.results[model.name].auc,
            "Optimism-corrected": fixed.auc,
        }
        rows += [
            (model.name, kind, auc.estimate, auc.ci_low, auc.ci_high) for kind, auc in kinds.items()
        ]
    table = pd.DataFrame(rows, columns=["model", "kind", "auc", "ci_low", "ci_high"])
    report.table(table, "AUC of each model, with 95% intervals.", name="auc")

    main, auc = models[0], folds.main.auc
    meaning = (
        "Given one record with the event and one without, it gives the first the higher risk in "
        f"{percent(auc.estimate)} of such pairs; a coin would manage 50%."
    )
    report.finding(
        f"{opening(title(main))} has a cross-validated AUC of {auc}. {meaning}", lead=True
    )
    if not auc.ci_low > 0.5:
        report.worry(f"The data do not show that {title(main)} ranks records better than chance.")
    elif curves[0].auc - auc.estimate > OVER_FITTED:
        report.worry(
            f"{opening(title(main))} is over-fitted: its apparent AUC of {curves[0].auc:.3f} "
            f"falls to {auc.estimate:.3f} on records that it has not seen."
        )
    notes = [*(folds.comparison or folds.main).notes]
    notes += [
        f"{opening(title(fixed.name))}, bootstrap: {note}"
        for fixed in corrected
        for note in fixed.notes
        if note not in notes
    ]
    for note in notes:
        report.say(note)
    report.figure(
        plot_roc(*curves),
        "Apparent ROC curves. Each point is one cut-off of predicted risk; the diagonal is chance.",
        alt=f"ROC curves. That of {title(main)} has an apparent AUC of {curves[0].auc:.3f}.",
        name="roc",
    )
    if len(folds.main.selection) and folds.main.selection["share"].min() < 1:
        chosen = folds.main.selection[folds.main.selection["share"] > 0].head(30)
        report.table(
            chosen,
            "How often selection chose each term, when repeated in each fold.",
            name="selection_frequency",
            decimals=2,
        )
    report.record(
        cross_validated_auc={name: result.auc for name, result in folds.results.items()},
        apparent_auc={m.name: c.auc for m, c in zip(models, curves, strict=True)},
    )


def show_comparison(report: Report, models: list[Model], folds: Folds) -> None:
    """Compare the models on the same folds, and by their likelihoods where that is valid."""
    assert folds.comparison is not None
    tests = folds.comparison.tests
    columns = [
        "first",
        "second",
        "estimate",
        "ci_low",
        "ci_high",
        "p_value",
        *["p_holm"] * (len(tests) > 1),
    ]
    report.table(
        tests[columns].rename(columns={"estimate": "difference"}),
        "Differences in cross-validated AUC: the first model's minus the second's.",
        note="95% intervals."
        + " Holm's p-value allows for the number of pairs." * (len(tests) > 1),
        name="cross_validated_differences",
    )
    report.figure(
        folds.comparison.plot(),
        "Each fold's AUC, and their mean with its 95% interval.",
        alt="The cross-validated AUC of each model.",
        name="folds",
    )
    against_main = tests.iloc[: len(models) - 1]
    rival = against_main.loc[against_main["estimate"].idxmin()]
    gap = Estimate(label="", **rival[["estimate", "ci_low", "ci_high"]])
    first, second = title(rival["first"]), title(rival["second"])
    best_other = ", the best of the others" * (len(models) > 2)
    if not rival["p_holm"] < 0.05:
        sentence = f"No clear difference is seen between {first} and {second}{best_other}"
    else:
        sentence = (
            f"{opening(first)} ranks records {'better' if rival['estimate'] > 0 else 'worse'} "
            f"than {second}{best_other}"
        )
    report.finding(f"{sentence}: the difference in cross-validated AUC is {gap}.")

    fixed = [
        model for model in models if isinstance(model.require_training("").recipe, LogisticRecipe)
    ]
    if len(fixed) > 1:
        apparent = compare_models(*fixed)
        report.table(
            apparent.models.drop(columns="n"),
            "Fit of the models whose terms were fixed beforehand.",
            note="A lower AIC or BIC is better." * ("aic" in apparent.models),
            name="fit",
        )
        report.table(
            apparent.tests.rename(columns={"statistic": "chi_square"}),
            "Tests on the records that the models were fitted to.",
            note=(
                "Where one model is a special case of the other, the test is of the extra terms; "
                "DeLong's test of apparent AUCs is not valid there."
            ),
            name="tests",
        )


def show_calibration(report: Report, folds: Folds, corrected: list[Optimism]) -> None:
    """Show the calibration of out-of-fold risks, with a verdict on the main model's."""
    measured = [result.calibration() for result in folds.results.values()]
    main = measured[0]
    _judge_calibration(report, main, "In cross-validation")
    _draw_calibration(report, main, "calibration")
    report.table(
        _calibration_table(measured),
        "Calibration of cross-validated risks, with 95% intervals.",
        note=CALIBRATION_NOTE,
        name="calibration",
    )
    test = main.hosmer_lemeshow
    if not math.isnan(test.p_value):
        report.say(
            f"For {title(main.name)}, the Hosmer-Lemeshow chi-square is {test.statistic:,.1f} on "
            f"{test.df:g} degrees of freedom "
            f"({format_p(test.p_value, named=True)}). It misses faults in small samples and finds "
            "trivial ones in large, so trust the picture more."
        )
    slope, brier = corrected[0].slope, corrected[0].brier
    if not math.isnan(slope.estimate):
        report.say(
            f"By the bootstrap, its optimism-corrected slope is {with_interval(slope)} and its "
            f"Brier score {with_interval(brier, 3)}."
        )


def show_external(report: Report, results: list[Validation], file_name: str) -> None:
    """Show how the models do on the second file."""
    main = results[0]
    overlap = main.roc.kind == "apparent"
    facts = main.measured.facts
    report.say(
        f"Scored in {file_name}: {facts['Sample']}. Left out: {facts.get('Left out', 'none')}."
    )
    if overlap:
        report.worry(
            f"{file_name} repeats records that the models were fitted to, so it is not an "
            "external test."
        )
    else:
        report.finding(
            f"On the separate file {file_name}, {title(main.roc.name)} has a held-out AUC of "
            f"{main.auc}.",
            lead=True,
        )
        _judge_calibration(report, main.measured, "On that file")
    if main.notes:
        report.say(" ".join(main.notes))
    table = pd.DataFrame(
        [
            (r.roc.name, r.roc.n, r.roc.n_events, r.auc.estimate, r.auc.ci_low, r.auc.ci_high)
            for r in results
        ],
        columns=["model", "n", "events", "auc", "ci_low", "ci_high"],
    )
    report.table(
        table, f"{main.auc.label} on {file_name}, with 95% intervals.", name="external_auc"
    )
    report.figure(
        plot_roc(*(r.roc for r in results)),
        f"ROC curves on {file_name}.",
        alt=f"ROC curves. The first has an AUC of {main.auc.estimate:.3f}.",
        name="external_roc",
    )
    _draw_calibration(report, main.measured, "external_calibration")
    report.table(
        _calibration_table([r.measured for r in results]),
        f"Calibration on {file_name}, with 95% intervals.",
        note=CALIBRATION_NOTE,
        name="external_calibration",
    )
    report.record(external_auc={result.roc.name: result.auc for result in results})


def _calibration_table(measured: list[Calibration]) -> pd.DataFrame:
    tables = [one.to_frame()[["estimate", "ci_low", "ci_high"]] for one in measured]
    return pd.concat(tables, keys=[one.name for one in measured], names=["model"]).reset_index()


def _draw_calibration(report: Report, measured: Calibration, name: str) -> None:
    report.figure(
        measured.plot(),
        f"{opening(str(measured.kind))} calibration of {title(measured.name)}: how often the "
        "event happened at each predicted risk. On the diagonal, the two agree.",
        alt=(
            "Observed against predicted risk. The calibration slope is "
            f"{format_number(measured.slope.estimate, 2)}."
        ),
        name=name,
    )


def _judge_calibration(report: Report, measured: Calibration, where: str) -> None:
    """Call a fault only where it is both clear and large, and agreement only where it is shown."""
    slope, ratio = measured.slope, measured.observed_expected
    risks = f"the risks from {title(measured.name)}"
    if math.isnan(slope.estimate):
        report.finding(
            f"{where}, calibration cannot be measured: {risks} are all alike or tell the "
            "outcome without fail.",
            lead=True,
        )
        return
    faults = [
        *_fault(
            slope,
            FAIR_SLOPE,
            "too extreme (high ones too high, low ones too low)",
            "too close to the average",
        ),
        *_fault(ratio, FAIR_RATIO, "too high on average", "too low on average"),
    ]
    spread = measured.curve["risk"].max() - measured.curve["risk"].min()
    if (
        not faults
        and measured.hosmer_lemeshow.p_value < 0.01
        and measured.mean_error > 0.03 * spread
    ):
        faults.append(
            f"right on average but off in part of their range, by {100 * measured.mean_error:.2g} "
            "percentage points on average"
        )
    if faults:
        verdict = f"{risks} are {' and '.join(faults)}"
    elif FAIR_SLOPE[0] - 0.1 < slope.ci_low and slope.ci_high < FAIR_SLOPE[1] + 0.15:
        verdict = f"{risks} agree well with how often the event happened"
    else:
        verdict = f"there are too few records to tell whether {risks} are accurate"
    report.finding(
        f"{where}, {verdict}. The calibration slope is {with_interval(slope)}, where 1 is ideal.",
        lead=True,
    )


def _fault(figure: Estimate, fair: tuple[float, float], if_low: str, if_high: str) -> list[str]:
    if figure.ci_high < 1 and figure.estimate < fair[0]:
        return [if_low]
    return [if_high] if figure.ci_low > 1 and figure.estimate > fair[1] else []
