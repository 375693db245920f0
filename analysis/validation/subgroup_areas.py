"""The AUC of any score within subgroups, and the test that it is the same in all."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import LimitError, listing
from analysis.core.estimate import Estimate
from analysis.core.limits import MAX_LEVELS
from analysis.discrimination.comparison.wald import overall_test
from analysis.discrimination.intervals.closed_form import delong_interval, logit_limits
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.outcome import value_label
from analysis.validation.measures import class_shares, placements_of, weighted_mean
from analysis.validation.risks import Risks

GAP = "(missing)"
# With fewer of either outcome, a subgroup's variance is too rough to enter the test.
FEW = 10


@dataclass(frozen=True, eq=False)
class SubgroupAreas:
    """Each subgroup's ``n, events, auc, std_error, ci_low, ci_high``, and their test.

    Attributes
    ----------
    codes, members
        Each row's place in the table, and each subgroup's rows.
    tested
        The subgroups that are large enough to enter the test.
    words
        The test's result.
    """

    table: pd.DataFrame
    codes: Ints
    members: list[Ints]
    test: Estimate
    tested: list[str]
    words: str
    notes: tuple[str, ...]


def areas_by_subgroup(
    risks: Risks, by: pd.Series, level: float, folds: Ints | None = None
) -> SubgroupAreas:
    """Rank by ``risks.log_odds``, given each row's subgroup and, if it has one, its fold."""
    codes, found = pd.factorize(by, sort=True)
    if len(found) > MAX_LEVELS:
        raise LimitError(
            f"{by.name!r} has {len(found):,} different values, and the limit is {MAX_LEVELS}. "
            "Cut a number into bands first, with pandas.cut."
        )
    labels = [value_label(value) for value in found]
    if (codes < 0).any():
        labels.append(GAP)
    codes = np.where(codes < 0, len(found), codes)
    members = _positions(codes)
    rows, influences, testable = [], [], []
    for own in members:
        part = risks.take(own)
        area, influence = _area(part, None if folds is None else folds[own], level)
        people = part.sample.people
        rows.append(
            (sum(people), people[0], area.estimate, area.std_error, area.ci_low, area.ci_high)
        )
        influences.append(influence)
        testable.append(min(part.sample.units) >= FEW and area.std_error > 1e-12)
    columns = ["n", "events", "auc", "std_error", "ci_low", "ci_high"]
    table = pd.DataFrame(rows, pd.Index(labels, name=by.name), columns)

    tested, sampling = np.flatnonzero(testable), risks.sample.sampling
    correlation = np.eye(len(tested))
    if sampling.is_complex and len(tested) > 1:
        # A cluster with rows in two subgroups makes their AUCs vary together.
        on_all_rows = (
            np.bincount(members[i], influences[i], len(by)).astype(float) for i in tested
        )
        covariance = sampling.covariance(on_all_rows, len(by))
        errors = np.sqrt(np.diag(covariance))
        correlation = covariance / np.outer(errors, errors)
    test, words = _test_equal(table.iloc[tested], correlation, risks.sample.df)
    untested = (
        f"The test leaves out {listing(table.index.delete(tested))}: it needs {FEW} of each "
        "outcome in a subgroup, and an AUC that has a variance."
    )
    notes = () if all(testable) else (untested,)
    return SubgroupAreas(table, codes, members, test, list(table.index[tested]), words, notes)


def _positions(codes: Ints) -> list[Ints]:
    return np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])


def _area(part: Risks, folds: Ints | None, level: float) -> tuple[Estimate, Floats]:
    """Give the AUC from pairs within folds, and how much each row pulls it up or down."""
    sample, mass = replace(part.sample, scores=part.log_odds), part.mass
    placements, shares = np.zeros((2, len(sample)))
    for rows in _positions(np.zeros(len(sample), np.int64) if folds is None else folds):
        events = sample.events[rows]
        if events.any() and not events.all():
            placements[rows] = placements_of(events, sample.scores[rows], mass[rows])
            # A fold counts by the harmonic mean of its two outcomes, as its precision does.
            worth = 1 / (1 / np.bincount(events, mass[rows])).sum()
            shares[rows] = worth * class_shares(events, mass[rows])
    if not shares.any():
        return Estimate(label="", level=level), shares
    area = weighted_mean(placements, shares)
    influence = shares * (placements - area)
    if folds is None:
        return delong_interval(sample, "", level, logit=True), influence
    sampling = replace(sample.sampling, weights=shares / sample.sampling.people(len(sample)))
    classes = (shares > 0) & sample.events, (shares > 0) & ~sample.events
    error = float(np.sqrt(max(sampling.covariance_of_means(placements[None], classes).item(), 0)))
    arm = critical_t(level, sample.df) * error
    low, high = logit_limits(area, arm) if error > 1e-12 else (np.nan,) * 2
    found = Estimate(
        label="", estimate=area, std_error=error, ci_low=low, ci_high=high, level=level
    )
    return found, influence


def _test_equal(table: pd.DataFrame, correlation: Floats, df: float) -> tuple[Estimate, str]:
    """Test on the logit scale, where an AUC's variance depends least on its size."""
    label = "Test of equal AUCs"
    if len(table) < 2:
        return Estimate(label=label), "not available"
    areas = table["auc"].to_numpy()
    errors = table["std_error"].to_numpy() / (areas * (1 - areas))
    figures, words = overall_test(logit(areas), correlation * np.outer(errors, errors), False, df)
    return Estimate(label=label, method="Wald, logit scale", **cast(Any, figures)), words
