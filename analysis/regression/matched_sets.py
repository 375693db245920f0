"""Telling when a category is really a list of matched sets."""

import numpy as np

from analysis.core.errors import DataError
from analysis.inputs.design import Design

# With a coefficient for each set of m, log odds ratios are about m / (m - 1) times too large.
# Sets that were matched, and so hold both outcomes, are known from fewer and larger ones.
FEWEST_MATCHED_SETS, LARGEST_MATCHED_SET = 10, 11
FEWEST_SETS, LARGEST_SET = 20, 5
NEARLY_ALL = 0.9


def refuse_small_sets(design: Design) -> None:
    """Stop a model that has other terms beside a category with a level for each small set."""
    factors = design.encoding.factors
    fewest_needed = NEARLY_ALL * design.counts.sum() / LARGEST_MATCHED_SET
    for factor in factors:
        could_be_sets = len(factor.levels) >= max(FEWEST_MATCHED_SETS, fewest_needed)
        if not could_be_sets or len(factors) == 1:
            continue
        level = np.asarray(factor.read(design.predictors), np.int64)
        people = np.bincount(level, design.counts)
        events = np.bincount(level, design.counts * design.events)
        matched = (people <= LARGEST_MATCHED_SET) & (events > 0) & (events < people)
        small = (people <= LARGEST_SET) & (len(people) >= FEWEST_SETS)
        if max(people[matched].sum(), people[small].sum()) >= NEARLY_ALL * people.sum():
            raise DataError(
                f"{factor.variable} has {len(people):,} levels of about "
                f"{people.mean():.0f} records each. A coefficient for each would exaggerate the "
                "other odds ratios: with pairs, it squares them. If these are matched sets, use "
                f"an.conditional_logistic(formula, data, sets={factor.variable!r}) in Python. "
                "Otherwise leave it out of the formula, and give it as the cluster."
            )
