"""The AUC of an outcome with more than two classes, by Hand and Till (2001)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Summary
from analysis.core.errors import DataError, LimitError, SettingError, listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count
from analysis.discrimination.intervals.closed_form import NO_SPREAD, NO_VARIANCE, logit_limits
from analysis.discrimination.intervals.delong import cell_placements
from analysis.discrimination.intervals.few_clusters import critical_t, df_words
from analysis.discrimination.sample import SIGNS, as_scores, omissions, shared_index, usable_rows
from analysis.discrimination.tally import Ranking, tally_area
from analysis.inputs.columns import Column, get_column
from analysis.inputs.outcome import value_label
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey import Survey

MOST_CLASSES = 100


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MulticlassAuc(Estimate):
    """The mean AUC over every two classes.

    Attributes
    ----------
    pairs : DataFrame
        The ``estimate`` for each ``first`` and ``second`` class.
    """

    pairs: pd.DataFrame

    def summary(self) -> Summary:
        """Gather what printing shows."""
        shown = super().summary()
        return replace(shown, facts={**shown.facts, "Mean AUC": f"{self}"}, table=self.pairs)


def multiclass_auc(
    outcome: Column,
    score: Any,
    data: pd.DataFrame | None = None,
    *,
    classes: Sequence[object] | None = None,
    direction: str = "higher",
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    level: float = 0.95,
) -> MulticlassAuc:
    """Average the AUC over every two classes of an outcome.

    Parameters
    ----------
    outcome : array or str
    score : array, str, DataFrame, 2-D array or mapping
        Either a score for each class (a frame whose columns are the classes, a mapping from class
        to column, or a matrix with columns in the order of ``classes``), or one score that should
        rise with the classes.
    data : DataFrame, optional
    classes : sequence, optional
        The classes in order. Numbers and ordered categories have their own order, and the columns
        of a matrix are otherwise taken to be in sorted order, as scikit-learn gives them.
    direction : {"higher", "lower"}
        Which scores point to their class or, with one score, to the later class.
    frequency, weights, cluster, strata, survey : optional
        As in ``roc``.
    level : float

    Returns
    -------
    MulticlassAuc
        With an interval from DeLong's placement values, on the logit scale.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> len(an.multiclass_auc("rank", "gre", data, direction="lower").pairs)
    6
    """
    check_choice("direction", direction, SIGNS)
    check_fraction("level", level)
    outcomes = get_column(outcome, data, "outcome")
    single = not isinstance(score, Mapping) and np.ndim(score) < 2
    codes, names = _number_classes(outcomes, classes, single)
    columns = {"score": score} if single else _class_columns(score, names)
    series = [get_column(column, data, role) for role, column in columns.items()]
    if any(len(column) != len(codes) for column in series):
        raise DataError(f"Each score must have a value for each of the {len(codes):,} outcomes.")
    extras = {
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    sampling = Sampling.read(len(codes), data, **extras)
    shared_index({"outcome": outcome, **columns, **extras}, data)
    scores = SIGNS[direction] * np.array([as_scores(column)[0] for column in series])
    used, left_out = usable_rows(codes >= 0, np.isnan(scores).sum(axis=0) > 0, sampling)
    codes, scores, sampling = codes[used], scores[:, used], sampling.take(used)
    people = np.bincount(codes, sampling.people(len(codes)), len(names))
    if not people.all():
        raise DataError(f"No usable row of {outcomes.name!r} is {names[people.argmin()]!r}.")

    areas, placements = _pair_areas(codes, scores, sampling.mass(len(codes)), len(names))
    members = [codes == number for number in range(len(names))]
    variance = sampling.covariance_of_means(placements[None], members).item()
    error = float(np.sqrt(np.maximum(variance, 0)))
    couples = list(combinations(range(len(names)), 2))
    by_pair = [np.nanmean([areas[i, j], areas[j, i]]) for i, j in couples]
    pairs = pd.DataFrame([(names[i], names[j]) for i, j in couples], columns=["first", "second"])
    mean, df = float(np.mean(by_pair)), sampling.df(members)
    low, high = logit_limits(mean, critical_t(level, df) * error)
    notes: tuple[str, ...] = ()
    if np.isnan(error):
        low, high, notes = np.nan, np.nan, (NO_VARIANCE,)
    elif error == 0:
        notes = (NO_SPREAD,)
    facts = {
        "Classes": listing(f"{c} ({format_count(n)})" for c, n in zip(names, people, strict=True)),
        "Direction": f"{direction} scores point to {'the later' if single else 'their own'} class",
    }
    return MulticlassAuc(
        label=f"Multiclass AUC for {outcomes.name}",
        method=f"Hand and Till; DeLong, logit scale{df_words(df)}",
        estimate=mean,
        std_error=error,
        ci_low=low,
        ci_high=high,
        level=level,
        facts=facts | ({"Left out": omissions(left_out)} if left_out else {}),
        notes=notes,
        pairs=pairs.assign(estimate=by_pair),
    )


def _number_classes(
    outcomes: pd.Series, classes: Sequence[object] | None, need_order: bool
) -> tuple[Ints, list[str]]:
    codes, found = pd.factorize(outcomes, sort=True)
    if len(found) > MOST_CLASSES:
        raise LimitError(
            f"{outcomes.name!r} has {len(found):,} classes; the most is {MOST_CLASSES}."
        )
    labels = [value_label(value) for value in found]
    if len(labels) < 2:
        raise DataError(f"The outcome {outcomes.name!r} must have at least two classes.")
    if classes is None:
        ordered = getattr(outcomes.dtype, "ordered", False)
        if need_order and not (ordered or pd.api.types.is_numeric_dtype(outcomes)):
            raise SettingError(
                f"One score needs the order of {outcomes.name!r}. List {listing(labels)} in "
                "classes, from the lowest to the highest."
            )
        return codes, labels
    names = [value_label(value) for value in classes]
    if sorted(names) != sorted(labels):
        raise SettingError(f"classes must list each of {listing(labels)} once.")
    return np.array([*map(names.index, labels), -1])[codes], names


def _class_columns(score: Any, names: list[str]) -> dict[str, Column]:
    if isinstance(score, Mapping | pd.DataFrame):
        given = [(value_label(name), column) for name, column in score.items()]
    elif np.ndim(score) == 2 and np.shape(score)[1] == len(names):
        given = list(zip(names, np.transpose(score), strict=True))
    else:
        given = []
    if sorted(name for name, _ in given) != sorted(names):
        raise DataError(f"There must be one column of scores for each of {listing(names)}.")
    return {f"score for {name}": dict(given)[name] for name in names}


def _pair_areas(codes: Ints, scores: Floats, mass: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """Give the AUC of each class against each other, and each row's part in their mean."""
    rows_of = [np.flatnonzero(codes == number) for number in range(n_classes)]
    single = len(scores) == 1
    couples = list((combinations if single else permutations)(range(n_classes), 2))
    areas, placements = np.full((n_classes, n_classes), np.nan), np.zeros(len(codes))
    for other, own in couples:
        rows = np.concatenate([rows_of[own], rows_of[other]])
        ranking = Ranking.of(codes[rows] == own, scores[0 if single else own, rows])
        tally = ranking.tally(mass[rows])
        areas[own, other] = tally_area(tally)
        placements[rows] += cell_placements(tally)[ranking.cells] / len(couples)
    return areas, placements
