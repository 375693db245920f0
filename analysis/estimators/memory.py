"""Whether a learner remembers its rows too well for the bootstrap's optimism correction.

The correction tests each resample's model on the whole sample, 63% of which it was fitted to. That
is harmless for a smooth model. For a forest or a nearest neighbour it hides most of the optimism.
"""

import numpy as np

from analysis.inputs.dataset import Dataset
from analysis.models.recipe import Recipe
from analysis.resampling.bootstrap import Bootstrap
from analysis.validation.bootstrap.corrections import correct
from analysis.validation.bootstrap.refits import BootstrapScheme, measure_fit
from analysis.validation.refits import run_refits

TRIAL_RESAMPLES = 20
MOST_EXCESS = 0.02


def bootstrap_excess(recipe: Recipe[Dataset], dataset: Dataset) -> float:
    """Give the optimism-corrected AUC less the .632+ estimate, from a few resamples."""
    plan = Bootstrap.plan(
        len(dataset), frequency=dataset.sampling.frequency, cluster=dataset.groups
    )
    refits = run_refits(dataset, recipe, BootstrapScheme(plan), TRIAL_RESAMPLES, "Bootstrap")
    whole = measure_fit(dataset, recipe.fit(dataset, dataset.counts), [dataset.counts])
    areas = np.array([measured.figures[:, 0] for measured in refits])
    estimates = correct(whole.figures[0, 0], areas, 0.5)
    return float(estimates["corrected"] - estimates["plus_632"])


def remembers_rows(excess: float) -> bool:
    """Tell whether an excess is too large for the bootstrap to be trusted."""
    return excess > MOST_EXCESS
