"""From a measure's bootstrap figures to its corrected values."""

import math

import numpy as np

from analysis.core.arrays import Floats
from analysis.validation.measures import weighted_mean
from analysis.validation.risks import Risks

# The share of the people that a resample holds, as Efron and Tibshirani round it.
DRAWN = 0.632


def no_information(risks: Risks) -> dict[str, float]:
    """Give what each measure would be if the outcomes were shuffled among the rows."""
    risk, rate = risks.sample.scores, weighted_mean(risks.sample.events.astype(float), risks.mass)
    brier = weighted_mean(rate * (1 - risk) ** 2 + (1 - rate) * risk**2, risks.mass)
    return {"auc": 0.5, "slope": 0.0, "brier": brier}


def plus_632(apparent: float, out_of_bag: float, chance: float) -> float:
    """Blend as Efron and Tibshirani (1997) do: the more over-fitting, the less of the apparent."""
    plain = (1 - DRAWN) * apparent + DRAWN * out_of_bag
    if apparent == chance:
        return plain
    rate = min(max((out_of_bag - apparent) / (chance - apparent), 0), 1)
    return plain + rate * (chance - apparent) * (1 - DRAWN) * DRAWN * rate / (
        1 - (1 - DRAWN) * rate
    )


def correct(apparent: float, figures: Floats, chance: float) -> dict[str, float]:
    """Give a measure's means and corrections from its training, test and out-of-bag figures."""
    training, test = complete_pairs(figures)
    out_of_bag, gain = _mean(figures[~np.isnan(figures[:, 2]), 2]), _mean(training - test)
    return {
        "apparent": apparent,
        "training": _mean(training),
        "test": _mean(test),
        "out_of_bag": out_of_bag,
        "optimism": gain,
        "corrected": apparent - gain,
        "plus_632": plus_632(apparent, out_of_bag, chance),
    }


def complete_pairs(figures: Floats) -> Floats:
    """Give a row of training and a row of test figures, from the resamples that have both."""
    return figures[~np.isnan(figures[:, :2]).any(axis=1), :2].T


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
