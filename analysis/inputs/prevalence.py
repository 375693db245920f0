"""From a sample that was drawn by outcome to the population whose rate of events is known."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit

from analysis.core.arrays import Bools, Floats
from analysis.core.checks import check_fraction
from analysis.inputs.sampling import Sampling


@dataclass(frozen=True)
class Reweighting:
    """The population's rate of events and the sample's.

    Drawing by outcome adds a constant to everybody's log-odds (Prentice and Pyke 1979), so risks
    are corrected by a ``shift``. Observed rates are corrected by a weight for each outcome.
    """

    prevalence: float
    sample_rate: float

    @classmethod
    def of(cls, prevalence: float, events: Bools, mass: Floats | None) -> Self:
        """Set a prevalence beside the rate in some rows."""
        check_fraction("prevalence", prevalence)
        return cls(float(prevalence), float(np.average(events, weights=mass)))

    @property
    def shift(self) -> float:
        """What to add to the sample's log-odds to give the population's."""
        return float(logit(self.prevalence) - logit(self.sample_rate))

    def weights(self, events: Bools) -> Floats:
        """Give each row the weight of its outcome. These average 1 over the sample."""
        return np.where(
            events,
            self.prevalence / self.sample_rate,
            (1 - self.prevalence) / (1 - self.sample_rate),
        )

    def applied(self, sampling: Sampling, events: Bools) -> Sampling:
        """Give a design whose sampling weights hold those of the outcomes too."""
        own = 1.0 if sampling.weights is None else sampling.weights
        return replace(sampling, weights=own * self.weights(events))

    def undone(self, sampling: Sampling, events: Bools) -> Sampling:
        """Take the outcomes' weights out of a design again."""
        own = np.asarray(sampling.weights) / self.weights(events)
        return replace(sampling, weights=None if (own == 1).all() else own)

    def fits(self, rate: float) -> bool:
        """Tell whether other rows' rate is nearer the sample's than the population's, in odds."""
        from_sample, from_population = logit(rate) - logit([self.sample_rate, self.prevalence])
        return bool(abs(from_sample) < abs(from_population))
