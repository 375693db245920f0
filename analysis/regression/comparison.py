"""Comparing fitted models on their training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.discrimination.comparison.compare import compare_auc
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.intervals.few_clusters import df_words
from analysis.inputs.patterns import Patterns, find_patterns
from analysis.kernels.blas import one_thread
from analysis.models.model import Model
from analysis.models.rubin import PooledInference
from analysis.models.same_rows import distinct_names, on_same_rows
from analysis.regression.fit import LinearTraining
from analysis.regression.hypotheses import ChiSquare, added_columns_test, pooled_columns_test
from analysis.regression.model import LinearModel
from analysis.regression.solver.newton import independent_columns

BY_CROSS_VALIDATION = ChiSquare(np.nan, 0, np.nan, "none: compare by cross-validation")


@dataclass(frozen=True, repr=False, eq=False)
class ModelComparison(Result):
    """Models side by side, and a test for each pair.

    Attributes
    ----------
    models : DataFrame
        A row a model: ``n, parameters, deviance, aic, bic, apparent_auc``.
    tests : DataFrame
        A row a pair: ``first, second, auc_difference, method, statistic, df, p_value``.
    facts : dict
    notes : tuple of str
    """

    models: pd.DataFrame
    tests: pd.DataFrame
    facts: dict[str, str]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give the tests."""
        return self.tests.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        return Summary("Comparison of models", self.facts, (self.models, self.tests), self.notes)


@one_thread()
def compare_models(*models: Model) -> ModelComparison:
    """Compare models on the rows that they share, refitting any that had more.

    A pair in which one model is a special case of the other gets a likelihood-ratio test (a robust
    Wald test under sampling weights or clusters). Any other pair gets DeLong's test of its AUCs.
    Under imputation, a model with all the other's terms gets the pooled Wald test of the rest.

    Parameters
    ----------
    *models : Model
        Two or more, fitted to the same outcome.

    Returns
    -------
    ModelComparison

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> full = an.logistic("admit ~ gre + gpa + factor(rank)", data)
    >>> table = an.compare_models(full, an.logistic("admit ~ gre + gpa", data)).to_frame()
    """
    if len(models) < 2 or not all(isinstance(model, Model) for model in models):
        raise SettingError("compare_models takes two or more fitted models: compare_models(a, b).")
    aligned = on_same_rows(models)
    names = distinct_names(aligned)
    if any(isinstance(model.inference, PooledInference) for model in aligned):
        return _compare_pooled(models, aligned)
    curves = [model.roc() for model in aligned]
    table = pd.DataFrame(
        [(m.n, *_likelihood_figures(m), c.auc) for m, c in zip(aligned, curves, strict=True)],
        index=pd.Index(names, name="model"),
        columns=["n", "parameters", "deviance", "aic", "bic", "apparent_auc"],
    )
    tests = pd.DataFrame(
        {
            "first": names[i],
            "second": names[j],
            **_test_pair(aligned[i], aligned[j], curves[i], curves[j]),
        }
        for i, j in combinations(range(len(aligned)), 2)
    ).astype({"df": "Int64"})

    notes = _notes_on(models, aligned)
    if not aligned[0].require_training("Comparing models").dataset.independent:
        table = table.drop(columns=["deviance", "aic", "bic"])
    if tests["p_value"][tests["df"] == 1].isna().any():
        notes.append(
            "DeLong's test is withheld where a difference has no variance, or one model has all "
            "the other's terms. If such a pair lacks a likelihood-ratio test, check that no "
            "column was changed between the fits."
        )
    return ModelComparison(table, tests, _facts(aligned[0]), tuple(notes))


def _facts(model: Model) -> dict[str, str]:
    return {"Event": str(model.outcome), "Left out": str(model.left_out)}


def _notes_on(models: Sequence[Model], aligned: Sequence[Model]) -> list[str]:
    notes = [
        f"{name} was refitted without the rows that another model lacks: "
        f"{after.n:,} in place of {before.n:,}."
        for name, before, after in zip(distinct_names(aligned), models, aligned, strict=True)
        if after is not before
    ]
    if not all(m.require_training("Comparing models").recipe.prespecified for m in aligned):
        notes.append(
            "These tests take no account of the search that found a model, and so favour it. "
            "Compare such models by cross-validation."
        )
    return notes


def _compare_pooled(models: Sequence[Model], aligned: Sequence[Model]) -> ModelComparison:
    """Compare without deviances, which pooled models lack."""
    names = distinct_names(aligned)
    table = pd.DataFrame(
        [(m.n, m.n_parameters if isinstance(m, LinearModel) else np.nan) for m in aligned],
        index=pd.Index(names, name="model"),
        columns=["n", "parameters"],
    )
    tests = pd.DataFrame(
        {"first": names[i], "second": names[j], **_pooled_test(aligned[i], aligned[j])._asdict()}
        for i, j in combinations(range(len(aligned)), 2)
    )
    return ModelComparison(table, tests, _facts(aligned[0]), tuple(_notes_on(models, aligned)))


def _pooled_test(first: Model, second: Model) -> ChiSquare:
    """Test the terms that only the larger model has, in the larger model's own imputations."""
    if not (isinstance(first, LinearModel) and isinstance(second, LinearModel)):
        return BY_CROSS_VALIDATION
    smaller, larger = sorted((first, second), key=lambda model: len(model.terms))
    if smaller.inference is None or not isinstance(larger.inference, PooledInference):
        return BY_CROSS_VALIDATION
    few, many = ([frozenset(t.source) for t in m.encoding.terms] for m in (smaller, larger))
    if not set(few) < set(many) or len(smaller.encoding.offsets) < len(larger.encoding.offsets):
        return BY_CROSS_VALIDATION
    shared = larger.encoding.columns_of([many.index(term) for term in few])
    if len(shared) != len(smaller.encoding.names):
        # An interaction without its margins has other columns than it has beside them.
        return BY_CROSS_VALIDATION
    added = ~np.isin(larger.predictor.columns, shared)
    return pooled_columns_test(larger.predictor, larger.inference, added)


def _likelihood_figures(model: Model) -> tuple[float, ...]:
    if not isinstance(model, LinearModel):
        return (np.nan,) * 4
    shrunken = model.require_training("Comparing models").recipe.shrinks
    parameters = model._effective_df if shrunken else model.n_parameters
    return parameters, model.deviance, model.aic, model.bic


def _test_pair(
    first: Model, second: Model, first_curve: RocCurve, second_curve: RocCurve
) -> dict[str, Any]:
    test: ChiSquare | None
    shrunken = any(m.require_training("Comparing models").recipe.shrinks for m in (first, second))
    if isinstance(first, LinearModel) and isinstance(second, LinearModel) and not shrunken:
        test = _nested_test(*sorted((first, second), key=lambda model: model.n_parameters))
    else:
        # On its training rows, the more flexible learner wins any test.
        test = BY_CROSS_VALIDATION
    if test is None:
        delong = compare_auc(first_curve, second_curve, paired=True)
        method = "DeLong" + df_words(first_curve.sample.df)
        test = ChiSquare(delong.statistic**2, 1, delong.p_value, method)
    return {
        "auc_difference": first_curve.auc - second_curve.auc,
        "method": test.method,
        **test._asdict(),
    }


def _nested_test(smaller: LinearModel, larger: LinearModel) -> ChiSquare | None:
    """Test the larger model's extra columns, if its columns can make all those of the smaller."""
    if smaller.inference is None or larger.inference is None:
        return None
    small, large = (model.require_training("Comparing models") for model in (smaller, larger))
    if not np.array_equal(*(t.dataset.xt[t.dataset.encoding.offsets] for t in (small, large))):
        return None
    patterns, base = _side_by_side(small, large)
    added = np.setdiff1d(large.predictor.free, base)
    if len(foreign := np.setdiff1d(base, large.predictor.free)):
        ones, columns = np.ones(len(patterns.y)), np.concatenate([large.predictor.free, foreign])
        if np.isin(independent_columns(patterns, ones, columns), foreign).any():
            return None
    if smaller.n_parameters == larger.n_parameters:
        return ChiSquare(0.0, 0, np.nan, "none: the same model")
    return added_columns_test(large.dataset, patterns, base, added, larger.firth)


def _side_by_side(small: LinearTraining, large: LinearTraining) -> tuple[Patterns, Ints]:
    """Add to the larger matrix the columns that only the smaller has, and find the smaller's."""
    xt, named = large.dataset.xt, {large.dataset.encoding.names[j]: j for j in large.predictor.free}
    places, foreign = [], list[Floats]()
    for column in small.predictor.free:
        values, place = small.dataset.xt[column], named.get(small.dataset.encoding.names[column])
        if place is None or not np.array_equal(values, xt[place]):
            place = len(xt) + len(foreign)
            foreign.append(values)
        places.append(place)
    if not foreign:
        return large.dataset.patterns, np.array(places, np.int64)
    patterns = find_patterns(np.vstack([xt, *foreign]), large.dataset.events)
    return replace(patterns, offsets=large.dataset.encoding.offsets), np.array(places, np.int64)
