"""Gradient boosting on the main model's folds: is anything left on the table?"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import AnalysisError
from analysis.core.estimate import Estimate
from analysis.inputs.codebook.gaps import gap_codes
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import write_formula
from analysis.models.by_column.variables import Labels, as_variable
from analysis.models.model import Model
from analysis.reporting.model_report.fitting import MANY_ROWS, Resampled
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.model_report.wording import title, with_interval
from analysis.reporting.notebook.background import begin
from analysis.reporting.report import Report
from analysis.validation.cross_validation.folds import with_groups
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
    report: Report,
    settings: Settings,
    model: Model,
    refits: Resampled,
    begun: "Boosting | None" = None,
) -> Challenge | None:
    """Try boosting where the settings ask for it, and give its verdict as a finding."""
    if not settings.has_challenger or not model.headers:
        return None
    try:
        result = challenge(settings, model, refits.main, begun)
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


class Boosting:
    """The cross-validation of boosted trees on a model's columns and rows, begun in the background.

    ``groups`` numbers the subjects or copies that the folds keep whole, in the rows used.
    """

    def __init__(self, settings: Settings, model: Model, groups: Ints | None) -> None:
        dataset = model.require_training("A challenger").dataset
        self.scheme, self.groups = _scheme(settings), groups
        sampling: dict[str, Any] = settings.sampling()
        rows = dataset.used_rows[[dataset.outcome.name, *sampling.values()]]
        numbers = {name: _as_numbers(dataset, name) for name in dataset.headers if name not in rows}
        trees = tree_settings(dataset) | {
            "categorical_features": [name for name in dataset.headers if dataset.is_category(name)],
            # Its own test rows would cut through clusters.
            "early_stopping": False,
        }
        fitting = sampling | {
            "formula": write_formula(dataset.outcome.name, [(quote(n),) for n in dataset.headers]),
            "data": pd.concat([rows, pd.DataFrame(numbers, index=rows.index)], axis=1),
            "event": dataset.outcome.event,
            "survey": dataset.sampling.survey,
            "seed": settings.seed,
        }
        work = partial(_cross_validate_trees, trees, fitting, model.prevalence, self.scheme, groups)
        # A large table's refits keep every core busy, and a copy of it would only take memory.
        self.result = work if len(dataset) > MANY_ROWS else begin(work)

    def suits(self, settings: Settings, groups: Ints | None) -> bool:
        """Tell whether these are the folds that it was begun on."""
        if groups is None or self.groups is None:
            return self.scheme == _scheme(settings) and groups is self.groups
        return self.scheme == _scheme(settings) and np.array_equal(groups, self.groups)


def begin_boosting(settings: Settings, model: Model, groups: Any) -> Boosting | None:
    """Start on the folds that ``cross_validate`` will draw with these ``groups``."""
    if not settings.has_challenger or not model.headers:
        return None
    try:
        dataset = with_groups(model.require_training("A challenger").dataset, groups)
        return Boosting(settings, model, _kept_whole(dataset))
    except AnalysisError:  # The challenger's own section will meet it again, and say so.
        return None


def challenge(
    settings: Settings, model: Model, main: CrossValidation, begun: Boosting | None = None
) -> Challenge:
    """Cross-validate boosted trees on the main model's columns, rows and folds."""
    groups = _kept_whole(main.dataset)
    if begun is None or not begun.suits(settings, groups):
        begun = Boosting(settings, model, groups)
    if main.repeats != begun.scheme["repeats"]:
        main = _cross_validate(model, begun.scheme, groups)
    folds, size = begun.result(), tree_settings(model.require_training("").dataset)
    trees = (
        f"{size['max_iter']} trees of up to {size['max_leaf_nodes']} leaves, at a learning rate "
        f"of {size['learning_rate']}"
    )
    return Challenge(folds, main, paired_difference(folds, main), trees)


def _scheme(settings: Settings) -> dict[str, Any]:
    # Boosting is slow, so it gets the first repeat alone unless more were asked for.
    return {"folds": settings.folds, "repeats": settings.repeats or 1, "seed": settings.seed}


def _kept_whole(dataset: Dataset) -> Ints | None:
    return dataset.groups if dataset.sampling.cluster is None else None


def _cross_validate_trees(
    trees: dict[str, Any],
    fitting: dict[str, Any],
    prevalence: float | None,
    scheme: dict[str, Any],
    groups: Ints | None,
) -> CrossValidation:
    from sklearn.ensemble import HistGradientBoostingClassifier

    from analysis.estimators.model import from_estimator

    estimator = HistGradientBoostingClassifier(**trees)
    # Its threads spin while they wait, which on a busy machine costs far more than they save.
    with threadpool_limits(1, "openmp"):
        boosted = from_estimator(estimator, name=NAME, groups=False, **fitting)
        return _cross_validate(boosted.with_prevalence(prevalence), scheme, groups)


def _cross_validate(model: Model, scheme: dict[str, Any], groups: Ints | None) -> CrossValidation:
    if groups is None:
        return cross_validate(model, groups=False, **scheme)
    dataset = model.require_training("").dataset
    of_every_row = np.zeros(len(dataset.data), np.int64)
    of_every_row[dataset.rows] = groups
    return cross_validate(model, groups=of_every_row, **scheme)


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
