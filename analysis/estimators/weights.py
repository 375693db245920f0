"""Getting sampling weights to every part of an estimator that learns from the outcome."""

from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError
from analysis.estimators.parts import children_of, class_names, is_estimator, parts_of, settings_of


def check_takes_weights(estimator: Any) -> None:
    """Refuse an estimator whose classifier would pass over the weights."""
    learners = [p for p in parts_of(estimator) if not children_of(p) and is_classifier(p)]
    if unable := [part for part in learners if not has_fit_parameter(part, "sample_weight")]:
        raise SettingError(
            f"{class_names(unable)} takes no sample_weight, so the weights cannot be honoured. "
            "Use a classifier that takes them."
        )


def fit_weighted(estimator: Any, columns: Any, outcomes: Any, weights: Floats) -> None:
    """Fit with weights, which also reach the steps of a pipeline and the scores of a search."""
    if keywords := _direct_keywords(estimator):
        estimator.fit(columns, outcomes, **dict.fromkeys(keywords, weights))
        return
    with config_context(enable_metadata_routing=True):
        for part in parts_of(estimator):
            _request_weights(part)
        estimator.fit(columns, outcomes, sample_weight=weights)


def _direct_keywords(estimator: Any) -> list[str]:
    """Name the arguments that reach every part without routing, which not all parts support."""
    if _takes_weights_throughout(estimator):
        return ["sample_weight"]
    if not isinstance(estimator, Pipeline):
        return []
    steps = {name: step for name, step in estimator.steps if is_estimator(step)}
    if any(children_of(step) and not _takes_weights_throughout(step) for step in steps.values()):
        return []
    return [f"{name}__sample_weight" for name in steps if _takes_weights_throughout(steps[name])]


def _takes_weights_throughout(estimator: Any) -> bool:
    return all(has_fit_parameter(part, "sample_weight") for part in parts_of(estimator))


def _request_weights(part: Any) -> None:
    for method in ("set_fit_request", "set_score_request"):
        request = getattr(part, method, None)
        if request and "sample_weight" in signature(request).parameters:
            request(sample_weight=True)
    scoring = settings_of(part).get("scoring")
    if isinstance(part, LogisticRegressionCV) and scoring in (None, "warn"):
        scoring = "accuracy"
    if scoring is None or "cv" not in settings_of(part):
        return
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        part.set_params(scoring={name: _weighted(scorer) for name, scorer in scoring.items()})
    else:
        part.set_params(scoring=_weighted(scoring))


def _weighted(scoring: Any) -> Any:
    scorer = get_scorer(scoring)
    if not hasattr(scorer, "set_score_request"):
        raise SettingError(
            "A scoring function of your own cannot be given the weights. Wrap its metric in "
            "make_scorer, or name one of scikit-learn's."
        )
    return scorer.set_score_request(sample_weight=True)
