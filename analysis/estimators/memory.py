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
# The corrected AUC less the .632+ estimate, which in simulations is close to its bias.
MOST_EXCESS = 0.04
# The AUC on the rows drawn less that on the others. It catches nearest neighbours.
MOST_GAP = 0.2


def memory_obstacle(recipe: Recipe[Dataset], dataset: Dataset) -> str:
    """Try a few resamples, and say if they show that the correction would fall short."""
    plan = Bootstrap.plan(
        len(dataset), frequency=dataset.sampling.frequency, cluster=dataset.groups
    )
    refits = run_refits(dataset, recipe, BootstrapScheme(plan), TRIAL_RESAMPLES, "Bootstrap")
    whole = measure_fit(dataset, recipe.fit(dataset, dataset.counts), [dataset.counts])
    areas = np.array([measured.figures[:, 0] for measured in refits])
    estimates = correct(whole.figures[0, 0], areas, 0.5)
    excess = estimates["corrected"] - estimates["plus_632"]
    seen, unseen = estimates["training"], estimates["out_of_bag"]
    if not (excess > MOST_EXCESS or seen - unseen > MOST_GAP):
        return ""
    return (
        f"{recipe.method} partly learns its rows by heart: its AUC is {seen:.2f} on the rows of a "
        f"resample and {unseen:.2f} on the others. The bootstrap tests a model on rows that it has "
        "mostly seen, so it would flatter this one."
    )
