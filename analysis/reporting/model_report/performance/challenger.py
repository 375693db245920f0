"""Gradient boosting on the main model's folds: is anything left on the table?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.additive_model.variables import Labels, as_variable
from analysis.core.arrays import Floats
from analysis.core.errors import AnalysisError
from analysis.core.estimate import Estimate
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.models.model import Model
from analysis.reporting.model_report.fitting import MANY_ROWS, Resampled
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.wording import title, with_interval
from analysis.reporting.report import Report
from analysis.validation.cross_validation.paired import paired_difference
from analysis.validation.cross_validation.single import CrossValidation, cross_validate

NAME = "Gradient boosting"
# A gain in AUC under this is seldom worth a model that cannot be read.
SMALL_GAIN = 0.02
# The most levels that scikit-learn's boosting takes in one category.
MOST_LEVELS = 255
# The trees grow in number and size with the rarer outcome's count, within these bounds.
OUTCOMES_A_TREE, TREES = 8, (40, 100)
OUTCOMES_A_LEAF, LEAVES = 50, (4, 31)


@dataclass(frozen=True, eq=False)
class Challenge:
    """The boosted trees and the main model on the same folds, and the gain of the trees."""

    boosted: CrossValidation
    main: CrossValidation
    gain: Estimate
    trees: str


def show_challenger(
    report: Report, settings: Settings, model: Model, refits: Resampled
) -> Challenge | None:
    """Try boosting where the settings ask for it, and give its verdict as a finding."""
    if not settings.has_challenger or not model.headers:
        return None
    try:
        result = challenge(settings, model, refits.main)
    except AnalysisError as error:
        report.say(f"Gradient boosting could not be tried as a challenger. {error}")
        return None
    report.finding(verdict(result.gain, title(model)))
    folds = "those folds" if result.main is refits.main else "the folds of the first repeat"
    report.say(
        f"In {folds}, boosting had a cross-validated AUC of {result.boosted.auc.estimate:.3f}, "
        f"and {title(model)} of {result.main.auc.estimate:.3f}. The trees were not tuned, so "
        "another learner might still do better."
    )
    aucs = {name: own.auc for name, own in refits.folds.items()}
    report.record(
        cross_validated_auc=aucs | {NAME: result.boosted.auc}, challenger_gain=result.gain
    )
    return result


def verdict(gain: Estimate, main: str) -> str:
    """Say in one sentence what the interval of the gain supports."""
    figure = f"its AUC less that of {main} is {with_interval(gain, 3)}"
    if gain.ci_low > 0:
        amount = "A little" if gain.ci_high < SMALL_GAIN else "Something"
        return (
            f"{amount} is left on the table: on the same folds, gradient boosting ranks records "
            f"better than {main}, by {with_interval(gain, 3)} in AUC."
        )
    if gain.ci_high < 0:
        return f"Gradient boosting found nothing more, and did worse: on the same folds, {figure}."
    if gain.ci_high < SMALL_GAIN:
        return f"Gradient boosting found little or nothing more: on the same folds, {figure}."
    return (
        "The data cannot tell whether gradient boosting would find more: on the same folds, "
        f"{figure}."
    )


def challenge(settings: Settings, model: Model, main: CrossValidation) -> Challenge:
    """Cross-validate boosted trees on the main model's columns, rows and folds."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    from analysis.estimators.model import from_estimator

    dataset = model.require_training("A challenger").dataset
    size = tree_settings(dataset)
    estimator = HistGradientBoostingClassifier(
        **size,
        categorical_features=[name for name in dataset.headers if dataset.is_category(name)],
        # Its own test rows would cut through clusters.
        early_stopping=False,
    )
    sampling: dict[str, Any] = settings.sampling()
    rows = dataset.used_rows[[dataset.outcome.name, *sampling.values()]]
    sampling["survey"] = dataset.sampling.survey
    numbers = {name: _as_numbers(dataset, name) for name in dataset.headers if name not in rows}
    # Its threads spin while they wait, which on a busy machine costs far more than they save.
    with threadpool_limits(1, "openmp"):
        boosted = from_estimator(
            estimator,
            write_formula(dataset.outcome.name, [(quote(name),) for name in dataset.headers]),
            pd.concat([rows, pd.DataFrame(numbers, index=rows.index)], axis=1),
            event=dataset.outcome.event,
            seed=settings.seed,
            name=NAME,
            groups=False,
            **sampling,
        ).with_prevalence(model.prevalence)
    # Boosting is slow, so it gets the first repeat alone unless more were asked for.
    repeats = settings.repeats or 1
    scheme: dict[str, Any] = {"repeats": repeats, "groups": False, "seed": settings.seed}
    if main.repeats != repeats:
        main = cross_validate(model, settings.folds, **scheme | _groups_of(main, model))
    folds = cross_validate(boosted, settings.folds, **scheme | _groups_of(main, boosted))
    trees = (
        f"{size['max_iter']} trees of up to {size['max_leaf_nodes']} leaves, at a learning rate "
        f"of {size['learning_rate']}"
    )
    return Challenge(folds, main, paired_difference(folds, main), trees)


def _groups_of(main: CrossValidation, model: Model) -> dict[str, Any]:
    """Give the subjects or copies that the main model's folds kept whole, for a model's frame."""
    if main.dataset.groups is None or main.dataset.sampling.cluster is not None:
        return {}
    dataset = model.require_training("").dataset
    groups = np.zeros(len(dataset.data), np.int64)
    groups[dataset.rows] = main.dataset.groups
    return {"groups": groups}


def tree_settings(dataset: Dataset) -> dict[str, Any]:
    """Size the trees by the sample, since tuning them in every fold would take too long."""
    people, events = dataset.counts.sum(), dataset.counts @ dataset.events
    rarer = min(events, people - events)
    # On very many rows, half the trees take steps twice as long.
    stride = 2 if people > MANY_ROWS else 1
    return {
        "max_iter": int(np.clip(rarer / OUTCOMES_A_TREE, *TREES)) // stride,
        "learning_rate": 0.1 * stride,
        "max_leaf_nodes": int(np.clip(rarer / OUTCOMES_A_LEAF, *LEAVES)),
        "min_samples_leaf": int(np.clip(people / 10, 2, 20)),
        "max_features": 0.5,
        "l2_regularization": 1.0,
    }


def _as_numbers(dataset: Dataset, name: str) -> Floats:
    """Number a category's levels, the commonest first, and keep a special code apart from a gap."""
    column = as_variable(name, dataset.predictors[name], is_category=dataset.is_category(name))
    if not isinstance(column, Labels):
        codes = gap_codes(column.values)
        return np.where(np.isnan(codes), column.values, codes)
    known = column.values >= 0
    counts = np.bincount(column.values[known], minlength=1)
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.where(known, np.minimum(places[column.values], MOST_LEVELS - 1), np.nan)
