"""From a measure's bootstrap figures to its corrected value and interval."""

import math

import numpy as np

from analysis.core.arrays import Floats
from analysis.discrimination.intervals import logit_limits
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


def correct(
    measure: str, apparent: float, figures: Floats, chance: float, method: str, errors: float
) -> dict[str, float]:
    """Give a row of the table from each resample's training, test and out-of-bag figure.

    The interval reaches ``errors`` standard errors beyond the estimates.
    """
    training, test = figures[~np.isnan(figures[:, :2]).any(axis=1), :2].T
    out_of_bag = _mean(figures[~np.isnan(figures[:, 2]), 2])
    gains = training - test
    row = {
        "apparent": apparent,
        "training": _mean(training),
        "test": _mean(test),
        "out_of_bag": out_of_bag,
        "optimism": _mean(gains),
        "corrected": apparent - _mean(gains),
        "plus_632": plus_632(apparent, out_of_bag, chance),
    }
    estimate = row["corrected" if method == "optimism" else "plus_632"]
    error = low = high = math.nan
    if len(gains) > 1 and not math.isnan(apparent):
        # The second part is the noise in the fitted model, which the gains mostly cancel.
        error = math.sqrt(gains.var(ddof=1) + test.var(ddof=1))
        # The correction falls short as over-fitting grows, and the undrawn rows go too far.
        centres = [row[name] for name in ("corrected", "plus_632", "out_of_bag")]
        low, high = np.fmin.reduce(centres), np.fmax.reduce(centres)
        if measure != "brier":
            # A correction that ends below chance has overshot: it is no evidence of harm.
            high = max(high, chance)
        reach = errors * error
        if measure == "slope":
            low, high = low - reach, high + reach
        else:
            low, high = logit_limits(low, reach)[0], logit_limits(high, reach)[1]
    return row | {"estimate": estimate, "std_error": error, "ci_low": low, "ci_high": high}


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
