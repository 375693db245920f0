"""Comparing models by cross-validation on the same folds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.estimate import FIGURES, Estimate
from analysis.core.formatting import format_level
from analysis.core.notes import prefixed
from analysis.discrimination.comparison.wald import holm
from analysis.inputs.columns import Column
from analysis.models.model import Model
from analysis.models.same_rows import distinct_names, on_same_rows
from analysis.resampling.splitters import Splitter
from analysis.validation.cross_validation.folds import FoldScheme, HeldOut, plan_folds, with_groups
from analysis.validation.cross_validation.intervals import difference_figures, shortfall
from analysis.validation.cross_validation.single import (
    KIND,
    CrossValidation,
    plot_folds,
    summarize_folds,
)
from analysis.validation.cross_validation.variance import spread_of
from analysis.validation.decision import DecisionCurve, net_benefit
from analysis.validation.refits import Refits, training_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METHOD = "Paired DeLong within folds, widened for the noise in the fitted models"
SHARED_GAPS = "Rows that one model could not score in a fold were left out there for every model."


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidatedComparison(Result):
    """Models that were cross-validated on the same folds, and the difference for each pair.

    Attributes
    ----------
    results : dict of str to CrossValidation
    models : DataFrame
        A row a model: ``apparent_auc, cross_validated_auc, ci_low, ci_high, brier``.
    tests : DataFrame
        A row a pair, the first's AUC minus the second's: ``first, second, estimate, std_error,
        ci_low, ci_high, statistic, df, p_value``, and ``p_holm``, adjusted for the other pairs.
    """

    results: dict[str, CrossValidation]
    models: pd.DataFrame
    tests: pd.DataFrame
    level: float
    facts: dict[str, str]
    notes: tuple[str, ...]

    @property
    def n(self) -> int:
        """The people that all the models share, on whom they were compared."""
        return int(next(iter(self.results.values())).dataset.counts.sum())

    @property
    def difference(self) -> Estimate:
        """The first model's cross-validated AUC minus the second's."""
        return paired_difference(*list(self.results.values())[:2])

    def decision_curve(
        self, thresholds: Any = None, prevalence: float | None = None
    ) -> DecisionCurve:
        """Give each model's net benefit, from the out-of-fold risks of the first repeat.

        Parameters
        ----------
        thresholds, prevalence : optional
            As for ``decision_curve``.

        Returns
        -------
        DecisionCurve
        """
        risks = {name: result.risks_to_act_on() for name, result in self.results.items()}
        return net_benefit(risks, KIND, thresholds, prevalence, self.level)

    def to_frame(self) -> pd.DataFrame:
        """Give the tests."""
        return self.tests.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each model's folds, their mean with its interval, and its apparent AUC."""
        return plot_folds(self.results, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        hidden = ["std_error", "statistic", "df"]
        if len(self.tests) == 1:
            hidden.append("p_holm")
        tests = self.tests.drop(columns=hidden).rename(columns={"estimate": "auc_difference"})
        facts = self.facts | {"Differences": METHOD, "Level": format_level(self.level)}
        return Summary("Cross-validated comparison", facts, (self.models, tests), self.notes)


def compare_cross_validated(
    *models: Model,
    folds: int | Column | Splitter = 10,
    repeats: int = 5,
    groups: Column = None,
    seed: int = 0,
    level: float = 0.95,
) -> CrossValidatedComparison:
    """Cross-validate models on the same rows and folds, and compare their AUCs in pairs.

    Parameters
    ----------
    *models : Model
        Two or more, fitted to the same outcome. They may be nested, or found by a search.
    folds, repeats, groups, seed, level
        As for ``cross_validate``.

    Returns
    -------
    CrossValidatedComparison

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> full = an.logistic("admit ~ gre + gpa + factor(rank)", data)
    >>> both = an.compare_cross_validated(full, an.logistic("admit ~ gre", data))
    >>> both.difference.estimate > 0
    True
    """
    if len(models) < 2:
        raise SettingError("compare_cross_validated takes two or more fitted models.")
    for model in models:
        training_of(model, "Cross-validation")
    check_fraction("level", level)
    aligned = on_same_rows(models)
    names = distinct_names(aligned)
    trainings = [model.require_training("") for model in aligned]
    datasets = [training.dataset for training in trainings]
    # Given groups are read from the first model's frame. A subject may be found in any.
    searched = len(datasets) if groups is None or groups is False else 1
    datasets[:searched] = [with_groups(dataset, groups, folds) for dataset in datasets[:searched]]
    first = next((dataset for dataset in datasets if dataset.groups is not None), datasets[0])
    if first.groups is not None:
        datasets = [dataset.grouped_like(first) for dataset in datasets]
    scheme = plan_folds(first, folds, repeats, seed, groups)

    def run(scheme: FoldScheme) -> list[Refits[HeldOut]]:
        return [scheme.run(d, t.recipe) for d, t in zip(datasets, trainings, strict=True)]

    runs, notes = run(scheme), []
    if withheld := _unshared_gaps(runs, scheme):
        runs, notes = run(replace(scheme, withheld=withheld)), [SHARED_GAPS]
    results = {
        name: replace(summarize_folds(model, dataset, scheme, refits, "adjusted", level), name=name)
        for name, model, dataset, refits in zip(names, aligned, datasets, runs, strict=True)
    }
    tests = pd.DataFrame(_test_pair(a, b, level) for a, b in combinations(results.values(), 2))
    tests["p_holm"] = holm(tests["p_value"].to_numpy())
    table = pd.DataFrame(
        [
            (r.apparent_auc, r.auc.estimate, r.auc.ci_low, r.auc.ci_high, r.brier)
            for r in results.values()
        ],
        pd.Index(names, name="model"),
        ["apparent_auc", "cross_validated_auc", "ci_low", "ci_high", "brier"],
    )
    for name, result in results.items():
        notes += [
            note
            if all(note in other.notes for other in results.values())
            else prefixed(f"{name}: ", note)
            for note in result.notes
        ]
    facts = dict(results[names[0]].auc.facts)
    return CrossValidatedComparison(
        results, table, tests, level, facts, tuple(dict.fromkeys(notes))
    )


def paired_difference(first: CrossValidation, second: CrossValidation) -> Estimate:
    """Give one AUC minus another, from two cross-validations on the same rows and folds."""
    level, facts = first.auc.level, dict(first.auc.facts)
    pair = _test_pair(first, second, level)
    figures: dict[str, Any] = {name: float(pair[name]) for name in FIGURES}
    label = f"Difference in cross-validated AUC: {first.name} minus {second.name}"
    return Estimate(label=label, method=METHOD, level=level, facts=facts, **figures)


def _test_pair(a: CrossValidation, b: CrossValidation, level: float) -> dict[str, Any]:
    spread = spread_of(a.dataset, a.influence - b.influence, paired=True)
    lost = [shortfall(r.auc.estimate, r.apparent_auc, r.n_folds) for r in (a, b)]
    figures = difference_figures(a.auc.estimate - b.auc.estimate, lost[0] - lost[1], spread, level)
    return {"first": a.name, "second": b.name} | figures


def _unshared_gaps(runs: list[Refits[HeldOut]], scheme: FoldScheme) -> dict[int, Ints]:
    """Find, fold by fold, the rows that some of the models could score and others could not."""
    gaps = [{refit.number: refit.measured.unscored for refit in run.done} for run in runs]
    withheld = {}
    for number in range(len(scheme.folds)):
        own = [found.get(number) for found in gaps]
        fitted = [rows for rows in own if rows is not None]
        if 0 < len(fitted) < len(own):
            withheld[number] = np.flatnonzero(scheme.folds.held_out(number))
        elif not all(np.array_equal(rows, fitted[0]) for rows in fitted):
            withheld[number] = np.concatenate(fitted)
    return withheld
