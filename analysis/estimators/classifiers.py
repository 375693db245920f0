"""Our models as scikit-learn classifiers, for its pipelines, searches and cross-validation."""

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from analysis.additive_model.model import additive
from analysis.core.arrays import Floats
from analysis.core.errors import AnalysisWarning, DataError, listing
from analysis.fitting.logistic import logistic
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import parse_formula
from analysis.models.model import Model
from analysis.ranking.model import maximize_auc
from analysis.regression.model import LinearModel


class InputError(DataError, ValueError):
    """Bad data, as the ValueError that scikit-learn expects."""


class ModelClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """What the classifiers share. Each parameter but ``formula`` goes to the fitting function."""

    formula: str | None

    @abstractmethod
    def _fit_model(self, formula: str, data: pd.DataFrame, **options: Any) -> Model:
        """Call the fitting function."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. As everywhere in scikit-learn, the event is the later of the two classes.

        Parameters
        ----------
        X : DataFrame or array
            Text columns are categories. An array's columns are called x0, x1 and so on.
        y : array
        sample_weight : array, optional
            Whole numbers are frequencies, and any others are sampling weights.

        Returns
        -------
        self
        """
        columns = self._read(X, reset=True)
        events = self._read_classes(y)
        check_consistent_length(columns, events)
        outcome, terms = _outcome_and_terms(self.formula, list(columns))
        formula, data = f"{quote(outcome)} ~ {terms}", columns.assign(**{outcome: events})
        self._check_values(data[list(parse_formula(formula, list(data)).columns)])
        options = self.get_params() | _sampling_keyword(sample_weight, events)
        del options["formula"]
        self.model_ = self._fit_model(formula, data, **options)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Give each row's log-odds of the later class."""
        check_is_fitted(self)
        columns = self._read(X, reset=False)[self.model_.headers]
        self._check_values(columns)
        log_odds = self.model_.score_rows(columns).log_odds
        return self._score_every_row(columns, log_odds) if np.isnan(log_odds).any() else log_odds

    def predict_proba(self, X: Any) -> Floats:
        """Give each row's probability of each of ``classes_``."""
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: Any) -> np.ndarray:
        """Give each row's likelier class."""
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(np.int64)]

    def _read(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        numbered = [f"x{number}" for number in range(self.n_features_in_)]
        names = getattr(self, "feature_names_in_", numbered)
        frame = pd.DataFrame(X).set_axis(list(names), axis=1).reset_index(drop=True)
        if not isinstance(X, pd.DataFrame) and X.dtype.kind in "OU":
            # An array has one type, so numbers that stand beside text have lost theirs.
            for name in names:
                with suppress(ValueError):
                    frame[name] = frame[name].astype(np.float64)
        return with_text_headers(frame)

    def _read_classes(self, y: Any) -> np.ndarray:
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_, events = np.unique(y, return_inverse=True)
        if len(self.classes_) == 1:
            raise InputError("y has one class, so there is nothing to compare.")
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has {listing(self.classes_)}."
            )
        return events

    def _check_values(self, columns: pd.DataFrame) -> None:
        """Refuse the rows that our own functions would leave out, as scikit-learn cannot say so."""
        if self.__sklearn_tags__().input_tags.allow_nan:
            return
        for name, values in columns.items():
            if values.isna().any() or (values.dtype.kind == "f" and np.isinf(values).any()):
                raise InputError(
                    f"{name!r} has gaps (NaN) or infinite values. Drop those rows, or put an "
                    f"imputer before {type(self).__name__} in a Pipeline."
                )

    def _score_every_row(self, columns: pd.DataFrame, log_odds: Floats) -> Floats:
        """Score, with a warning, the rows that ``predict`` leaves out: one NaN voids a fold."""
        model, columns = self.model_, self._with_known_levels(columns, log_odds)
        scores = model.score_rows(columns)
        reasons = listing(reason for reason, rows in scores.unscored.items() if rows.any())
        if not reasons:
            return scores.log_odds
        if isinstance(model, LinearModel):
            rows = model.encoding.encode(model.read_columns(columns))
            if not any(unusable.any() for unusable in rows.unusable.values()):
                warnings.warn(f"Redundant terms count as 0, though {reasons}.", AnalysisWarning, 3)
                estimates = model.coefficients("wald")["estimate"].fillna(0).to_numpy()
                return (rows.xt.T + model.encoding.centres) @ estimates
        raise InputError(f"Some rows cannot be scored: {reasons}.")

    def _with_known_levels(self, columns: pd.DataFrame, log_odds: Floats) -> pd.DataFrame:
        """Put the commonest training level in place of an unseen one."""
        dataset, columns = self.model_.require_training("Prediction").dataset, columns.copy()
        for name in filter(dataset.is_category, self.model_.headers):
            seen = dataset.predictors[name]
            unseen = np.isnan(log_odds) & ~columns[name].isin(seen).to_numpy()
            if unseen.any():
                commonest = pd.Series(dataset.counts).groupby(seen.to_numpy()).sum().idxmax()
                warnings.warn(
                    f"The training rows had no {name} = {listing(columns[name][unseen].unique())}, "
                    f"so it is scored as the commonest level, {commonest}.",
                    AnalysisWarning,
                    stacklevel=3,
                )
                columns[name] = columns[name].astype(object).mask(unseen, commonest).infer_objects()
        return columns


class LogisticClassifier(ModelClassifier):
    """``logistic`` as a scikit-learn classifier: no penalty, and Firth's estimate where needed.

    Parameters
    ----------
    formula : str, optional
        The terms, as in ``"ns(age, 3) + sex"``. The default is every column.
    reference, firth
        As for ``logistic``.

    Attributes
    ----------
    model_ : LinearModel
        The fitted model, with its odds ratios and intervals.
    classes_ : array
        The second is the event.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> fitted = an.LogisticClassifier("gpa + factor(rank)").fit(data, data["admit"])
    >>> fitted.predict_proba(data).shape
    (400, 2)
    """

    def __init__(
        self,
        formula: str | None = None,
        *,
        reference: Mapping[str, object] | None = None,
        firth: bool | str = "auto",
    ) -> None:
        self.formula = formula
        self.reference = reference
        self.firth = firth

    def _fit_model(self, formula: str, data: pd.DataFrame, **options: Any) -> Model:
        return logistic(formula, data, **options)


class MaxAucClassifier(ModelClassifier):
    """``maximize_auc`` as a scikit-learn classifier.

    Parameters
    ----------
    formula : str, optional
        The terms, as in ``"age + log(dose)"``. The default is every column.
    reference, bounds, constraints, ties, effort
        As for ``maximize_auc``.
    random_state : int
        The seed of the search.

    Attributes
    ----------
    model_ : RankingModel
    classes_ : array
        The second is the event.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> classifier = an.MaxAucClassifier().fit(data[["gre", "gpa"]], data["admit"])
    >>> classifier.predict_proba(data[["gre", "gpa"]]).shape
    (400, 2)
    """

    def __init__(
        self,
        formula: str | None = None,
        *,
        reference: Mapping[str, object] | None = None,
        bounds: Any = None,
        constraints: Any = None,
        ties: str = "half",
        effort: int = 1,
        random_state: int = 0,
    ) -> None:
        self.formula = formula
        self.reference = reference
        self.bounds = bounds
        self.constraints = constraints
        self.ties = ties
        self.effort = effort
        self.random_state = random_state

    def _fit_model(self, formula: str, data: pd.DataFrame, **options: Any) -> Model:
        return maximize_auc(formula, data, seed=options.pop("random_state") or 0, **options)


class AdditiveClassifier(ModelClassifier):
    """``additive`` as a scikit-learn classifier. It takes gaps and unseen levels as they are.

    Parameters
    ----------
    formula : str, optional
        The columns, as in ``"age + factor(stage)"``. The default is every column.
    monotone, interactions, reference
        As for ``additive``.

    Attributes
    ----------
    model_ : AdditiveModel
        The fitted model, with its curves.
    classes_ : array
        The second is the event.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> classifier = an.AdditiveClassifier().fit(data[["gre", "gpa"]], data["admit"])
    >>> classifier.predict_proba(data[["gre", "gpa"]]).shape
    (400, 2)
    """

    def __init__(
        self,
        formula: str | None = None,
        *,
        monotone: Mapping[str, str] | None = None,
        interactions: Any = "auto",
        reference: Mapping[str, object] | None = None,
    ) -> None:
        self.formula = formula
        self.monotone = monotone
        self.interactions = interactions
        self.reference = reference

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit_model(self, formula: str, data: pd.DataFrame, **options: Any) -> Model:
        return additive(formula, data, groups=False, **options)


def _outcome_and_terms(formula: str | None, headers: list[str]) -> tuple[str, str]:
    """Take the outcome's name from a whole formula, or else find one that no column has."""
    left, _, terms = str("." if formula is None else formula).rpartition("~")
    if outcome := left.strip(" `"):
        return outcome, terms
    outcome = "y"
    while outcome in headers:
        outcome += "_"
    return outcome, terms


def _sampling_keyword(sample_weight: Any, events: np.ndarray) -> dict[str, Floats]:
    if sample_weight is None:
        return {}
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != events.shape:
        raise InputError(f"sample_weight has the shape {weights.shape}, and y {events.shape}.")
    if not (weights[events == 0].any() and weights[events == 1].any()):
        raise InputError("Every sample_weight of one class is zero: there is nothing to compare.")
    return {"frequency" if (weights % 1 == 0).all() else "weights": weights}
