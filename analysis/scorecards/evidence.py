"""Weight of evidence and information value, from the events and non-events of each bin."""

import numpy as np
from scipy.special import logit

from analysis.core.arrays import Floats

# Added to both counts of a bin that lacks an outcome, whose weight would be infinite.
HALF = 0.5
# A bin's rate is pulled towards the overall one by people who carry this much information.
PRIOR_INFORMATION = 2.0


def weight_of_evidence(events: Floats, non_events: Floats) -> Floats:
    """Give ``ln(share of non-events / share of events)``: above 0 is safer than average."""
    added = np.where((events == 0) | (non_events == 0), HALF, 0)
    woe = np.log((non_events + added) / non_events.sum() * events.sum() / (events + added))
    return np.where(events + non_events > 0, woe, 0.0)


def information_values(events: Floats, non_events: Floats) -> Floats:
    """Give each bin's part of the information value."""
    difference = non_events / non_events.sum() - events / events.sum()
    return difference * weight_of_evidence(events, non_events)


def steadied_log_odds(events: Floats, totals: Floats, rate: float) -> Floats:
    """Give each bin's log-odds ratio against the overall ``rate``, shrunk where it is small."""
    prior = PRIOR_INFORMATION / (rate * (1 - rate))
    return logit((events + prior * rate) / (totals + prior)) - logit(rate)


def in_order(values: Floats, weights: Floats, order: Floats) -> Floats:
    """Give the nearest values that never fall as ``order`` rises."""
    from scipy.optimize import isotonic_regression

    ranks = np.lexsort((values, order))
    ordered = values.copy()
    if (np.diff(values[ranks]) < 0).any():
        ordered[ranks] = isotonic_regression(values[ranks], weights=weights[ranks]).x
    return ordered
