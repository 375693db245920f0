"""Each bin's effect beside the other predictors, which one slope on its evidence cannot give."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.models.by_column.sample import Sample
from analysis.scorecards.evidence import in_order
from analysis.scorecards.rounding import Effect

# The precision of a normal prior on how far a bin moves: a standard deviation of about 0.16.
PRECISION = 40.0
SWEEPS = 3


def refined(
    effects: Sequence[Effect], design_effects: Sequence[float], log_odds: Floats, sample: Sample
) -> tuple[list[Effect], Floats]:
    """Move the bins by penalized backfitting, and give the rows' new log-odds too.

    A predictor's bins keep their order and their ties, so every direction and fallback holds.
    """
    # Bins with one effect move as one step of a ladder.
    ladders = [np.unique(own.log_odds.round(10), return_inverse=True) for own in effects]
    steps_of_rows = [steps[own.places] for own, (_, steps) in zip(effects, ladders, strict=True)]
    heights, log_odds = [start for start, _ in ladders], log_odds.copy()
    for _ in range(SWEEPS):
        for place, steps in enumerate(steps_of_rows):
            start, height = ladders[place][0], heights[place]
            risks, precision = expit(log_odds), PRECISION * design_effects[place]
            residuals = np.bincount(steps, sample.mass * (sample.events - risks), len(start))
            information = np.bincount(steps, sample.mass * risks * (1 - risks), len(start))
            gradient = residuals - precision * (height - start)
            curvature = information.astype(float) + precision
            heights[place] = in_order(height + gradient / curvature, curvature, start)
            log_odds += (heights[place] - height)[steps]
    moved = [height[steps] for height, (_, steps) in zip(heights, ladders, strict=True)]
    # The strays keep their effect, since it may be the 0 that stands for average risk.
    return [
        Effect(new - new[-1] + own.log_odds[-1], own.places)
        for own, new in zip(effects, moved, strict=True)
    ], log_odds
