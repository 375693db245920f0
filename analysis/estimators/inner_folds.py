"""The splits that an estimator makes of its own training rows, to tune or calibrate itself.

With copies of one row, or rows of one cluster, on both sides of such a split, it would reward
whichever setting remembers its rows best.
"""

from collections.abc import Iterator
from typing import Any

import sklearn
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import PredefinedSplit, check_cv
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import TargetEncoder

from analysis.core.arrays import Bools, Ints
from analysis.core.errors import SettingError
from analysis.estimators.parts import children_of, parts_of, settings_of
from analysis.resampling.splitters import is_splitter, needs_groups, split_units

# These hand all their rows, in order, to each of their parts.
PASS_ALL_ROWS = (Pipeline, ColumnTransformer, FeatureUnion, VotingClassifier)
# With early_stopping="auto", scikit-learn's boosters hold rows out once they have more than this.
AUTO_STOPPING_ROWS = 10_000
ENCODER_TAKES_SPLITS = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def check_inner_folds(estimator: Any, *, grouped: bool) -> None:
    """Refuse a ``cv`` that cannot be drawn afresh in each resample."""
    for part in parts_of(estimator):
        cv, name = settings_of(part).get("cv"), type(part).__name__
        if isinstance(cv, PredefinedSplit) or (hasattr(cv, "__iter__") and not is_splitter(cv)):
            raise SettingError(
                f"The cv of {name} is fixed to certain rows, and each resample has other rows. "
                "Give it a number of folds or a splitter such as StratifiedKFold."
            )
        if needs_groups(cv) and not grouped:
            raise SettingError(
                f"The cv of {name} is {type(cv).__name__}, which needs groups. "
                "Name their column with cluster=."
            )


def keep_units_whole(estimator: Any, events: Bools, units: Ints) -> None:
    """Replace each ``cv`` within reach by the same kind of splits, made of whole units."""
    for part in _within_reach(estimator):
        splitter = check_cv(part.cv, events, classifier=True)
        part.set_params(cv=list(split_units(splitter, events, units)))


def beyond_reach(estimator: Any, n_rows: float) -> list[Any]:
    """Give the parts that split their rows in a way that cannot be set from outside."""
    reached = {id(part) for part in _within_reach(estimator)}
    return [p for p in parts_of(estimator) if _splits_rows(p, n_rows) and id(p) not in reached]


def _within_reach(estimator: Any) -> Iterator[Any]:
    """Yield the parts with a ``cv`` that get all the rows, so that positions mean the same."""
    if "cv" in settings_of(estimator):
        if ENCODER_TAKES_SPLITS or not isinstance(estimator, TargetEncoder):
            yield estimator
    elif isinstance(estimator, PASS_ALL_ROWS):
        for child in children_of(estimator):
            if hasattr(child, "fit_resample"):
                return
            yield from _within_reach(child)


def _splits_rows(part: Any, n_rows: float) -> bool:
    settings = settings_of(part)
    if "cv" in settings or settings.get("probability") is True:
        return True
    if "early_stopping" in settings:
        stopping = settings["early_stopping"]
        return n_rows > AUTO_STOPPING_ROWS if stopping == "auto" else bool(stopping)
    return "validation_fraction" in settings and settings.get("n_iter_no_change") is not None
