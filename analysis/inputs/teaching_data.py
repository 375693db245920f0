"""A made-up screening camp, for teaching."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

HEALTHY_MEAN, SPREAD = 50, 10


def make_camp(patients: int, healthy: int, separation: float) -> pd.DataFrame:
    """Give ``ill`` and ``score`` for each person: patients first, and highest scores first.

    Each group's scores are evenly spaced quantiles of a normal distribution, so nothing is random.

    Parameters
    ----------
    patients, healthy : int
    separation : float
        How many standard deviations the patients' mean lies above the healthy people's.

    Returns
    -------
    DataFrame
    """
    ill = np.repeat([True, False], [patients, healthy])
    deviations = np.concatenate([-ndtri((np.arange(n) + 0.5) / n) for n in (patients, healthy)])
    scores = HEALTHY_MEAN + SPREAD * (deviations + separation * ill)
    return pd.DataFrame({"ill": np.where(ill, "yes", "no"), "score": scores})
