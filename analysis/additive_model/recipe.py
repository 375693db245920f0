"""The additive model as validation reruns it."""

from dataclasses import dataclass

from analysis.additive_model.effects import effects_of
from analysis.additive_model.fitting.learner import Settings, learn
from analysis.additive_model.predictor import AdditivePredictor
from analysis.additive_model.uncertainty import uncertainty_of
from analysis.core.arrays import Floats
from analysis.core.errors import FitError, listing
from analysis.core.formatting import format_count
from analysis.kernels.blas import one_thread
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.recipe import Cite, Recipe

# Setting up a term takes about as long as this many multiplications in a linear fit.
TERM_COST = 500_000
# The fewest of the rarer outcome, for each predictor, with which the bootstrap is offered.
OUTCOMES_A_COLUMN = 5


@dataclass(frozen=True)
class AdditiveRecipe(Recipe[AdditiveDataset]):
    """Knots, levels, shrinkage and interactions, all learnt from the rows that are counted."""

    settings: Settings

    @one_thread()
    def fit(
        self, dataset: AdditiveDataset, counts: Floats, *, with_errors: bool = False
    ) -> AdditivePredictor:
        """Learn from the rows whose count is above 0."""
        variables, sample = dataset.resample(counts)
        if sample.events.all() or not sample.events.any():
            raise FitError("The training rows have only one outcome.")
        solver = learn(variables, sample, self.settings)
        effects = effects_of(solver, self.settings.signs)
        return AdditivePredictor(effects, uncertainty_of(solver) if with_errors else None)

    @property
    def method(self) -> str:
        """Its name in words."""
        return "Additive logistic model"

    @property
    def takes_gaps(self) -> bool:
        """A gap is information like any other."""
        return True

    def bootstrap_obstacle(self, dataset: AdditiveDataset) -> str:
        """Refuse where the model all but learns its rows by heart, as a resample holds most."""
        n_events = float(dataset.counts @ dataset.events)
        n_rarer, n_columns = min(n_events, dataset.counts.sum() - n_events), len(dataset.headers)
        if n_rarer >= OUTCOMES_A_COLUMN * n_columns:
            return ""
        return (
            f"With {format_count(n_rarer)} of the rarer outcome for "
            f"{format_count(n_columns, 'predictor')}, the bootstrap would leave much of an "
            "additive model's optimism uncorrected."
        )

    def cost(self, dataset: AdditiveDataset, fitted: AdditivePredictor) -> float:
        """Count one refit's multiplications: pairs of hats in each row, and work on each term."""
        n_hats = sum(2 ** len(effect.axes) for effect in fitted.effects)
        return len(dataset) * n_hats * min(n_hats, len(dataset)) + TERM_COST * len(fitted.effects)

    def refit_cells(self, dataset: AdditiveDataset) -> float:
        """Count the cells of the predictors, since the matrix is never stored."""
        return len(dataset) * len(dataset.headers)

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentences for a report's methods."""
        settings = self.settings
        sentences = [
            f"An additive logistic model was fitted as {title}, with a penalized curve for each "
            "number, shrunken effects for the levels of each category, and effects of their own "
            "for missing values, so that no row was left out for a missing predictor.",
            "The shrinkage was estimated from the approximate marginal likelihood.",
        ]
        for sign, verb in ((1, "rise"), (-1, "fall")):
            if names := [name for name, own in settings.signs.items() if own == sign]:
                sentences.append(f"The risk could only {verb} with {listing(names, len(names))}.")
        if pairs := [" × ".join(pair) for pair in settings.pairs]:
            sentences.append(f"The model was specified to include {listing(pairs, len(pairs))}.")
        if settings.search:
            sentences.append(
                "Two-way interactions were searched for, and added where their Bayes factor "
                "outweighed the number of pairs searched."
            )
        return " ".join(sentences)
