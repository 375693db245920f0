"""Looking inside an estimator: its steps, its sub-estimators and the candidates of its search."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from analysis.core.errors import listing
from analysis.resampling.splitters import seeded_splitter


def is_estimator(value: object) -> bool:
    """Tell an estimator from its class, and from any other parameter."""
    return hasattr(value, "get_params") and hasattr(value, "fit") and not isinstance(value, type)


def settings_of(estimator: Any) -> dict[str, Any]:
    """Give an estimator's own parameters, without those of its parts."""
    return estimator.get_params(deep=False)


def children_of(estimator: Any) -> list[Any]:
    """Give the estimators that it holds directly, those in a search's grid included."""
    return list(_estimators_in(settings_of(estimator)))


def parts_of(estimator: Any) -> Iterator[Any]:
    """Yield an estimator and every estimator inside it."""
    yield estimator
    for child in children_of(estimator):
        yield from parts_of(child)


def name_of(estimator: Any) -> str:
    """Name an estimator for a legend, as in ``GridSearchCV of SVC``."""
    if isinstance(estimator, Pipeline):
        return f"{name_of(estimator[-1])} pipeline"
    inner = settings_of(estimator).get("estimator")
    own = type(estimator).__name__
    return f"{own} of {name_of(inner)}" if is_estimator(inner) and is_classifier(inner) else own


def class_names(parts: list[Any]) -> str:
    """List the classes of some parts, each once."""
    return listing(dict.fromkeys(type(part).__name__ for part in parts))


def seeded(estimator: Any, seed: int) -> Any:
    """Give an unfitted copy in which every ``random_state`` that was left unset is the seed."""
    copy = clone(estimator)
    for part in parts_of(copy):
        settings = settings_of(part)
        if settings.get("random_state", seed) is None:
            part.set_params(random_state=seed)
        if "cv" in settings:
            part.set_params(cv=seeded_splitter(settings["cv"], seed))
    return copy


def _estimators_in(value: object) -> Iterator[Any]:
    if is_estimator(value):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _estimators_in(item)
