"""Whether a validation sample is large enough to tell, by Riley and others' (2021) criteria."""

import math

import numpy as np
import pandas as pd

from analysis.core.estimate import Estimate, critical_z
from analysis.core.limits import EXACT_WHOLE

# The widest 95% intervals that they accept. That of observed/expected is for a ratio of 1.
TARGETS = {"AUC": 0.1, "Observed/expected": 0.2, "Calibration slope": 0.2}


def precision_table(
    auc: Estimate, observed_expected: Estimate, slope: Estimate, n: float, events: float
) -> pd.DataFrame:
    """Give each interval's width, its target, and the sample like this one that would meet it.

    The standard errors are the sample's own, so they allow for weights and clusters.
    """
    errors = (
        auc.std_error,
        observed_expected.std_error / observed_expected.estimate,
        slope.std_error,
    )
    table = pd.DataFrame(
        {"width": [2 * critical_z(0.95) * error for error in errors], "target": TARGETS.values()},
        pd.Index(TARGETS, name="measure"),
    )
    # An AUC of 1 has no variance, which says nothing of its precision.
    table["width"] = table["width"].where(table["width"].between(0, math.inf, "neither"))
    times = (table["width"] / table["target"]) ** 2
    needed = {"n_needed": n * times, "events_needed": events * times}
    whole = {name: np.ceil(count.clip(upper=EXACT_WHOLE)) for name, count in needed.items()}
    return table.assign(**{name: count.astype("Int64") for name, count in whole.items()})
