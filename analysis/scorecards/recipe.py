"""The scorecard as validation reruns it."""

from dataclasses import dataclass

from analysis.core.arrays import Floats
from analysis.core.errors import FitError
from analysis.core.labels import named_list
from analysis.kernels.blas import one_thread
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.recipe import Cite, Recipe
from analysis.scorecards.card import Card
from analysis.scorecards.learner import learn_card
from analysis.scorecards.settings import Settings

# Binning a column takes about as long as this many multiplications in a linear fit.
COLUMN_COST, CELL_COST = 300_000, 100
SIDDIQI = "Siddiqi N. Intelligent Credit Scoring. 2nd ed. Hoboken: Wiley; 2017."
YUAN_LIN = (
    "Yuan M, Lin Y. Model selection and estimation in regression with grouped variables. Journal "
    "of the Royal Statistical Society, Series B 2006;68:49–67."
)


@dataclass(frozen=True)
class ScorecardRecipe(Recipe[AdditiveDataset]):
    """Bins, predictors, coefficients and whole points, all from the rows that are counted."""

    settings: Settings

    @one_thread()
    def fit(self, dataset: AdditiveDataset, counts: Floats) -> Card:
        """Learn from the rows whose count is above 0."""
        variables, sample = dataset.resample(counts)
        if sample.events.all() or not sample.events.any():
            raise FitError("The training rows have only one outcome.")
        return learn_card(variables, sample, self.settings)

    @property
    def method(self) -> str:
        """Its name in words."""
        return "Scorecard" if self.settings.max_points is None else "Risk score"

    @property
    def takes_gaps(self) -> bool:
        """Gaps have a bin of their own."""
        return True

    def cost(self, dataset: AdditiveDataset, fitted: Card) -> float:
        """Count one refit's multiplications: binning each column, and the regression on all."""
        n_columns = len(dataset.headers)
        return n_columns * (COLUMN_COST + len(dataset) * (CELL_COST + n_columns))

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentences for a report's methods."""
        settings = self.settings
        sentences = [
            f"A {self.method.lower()} was built as {title} {cite(SIDDIQI)}.",
            f"Each predictor was cut into at most {settings.max_bins} bins by penalized "
            "likelihood, with a risk that ran one way across the ranges of a number unless the "
            "data clearly showed a turn.",
            "Missing values and special codes had bins of their own unless they were rare, and "
            "rare levels were pooled.",
        ]
        if names := list(settings.fixed):
            sentences.append(f"The bins of {named_list(names, len(names))} were set by hand.")
        for shape, words in (("up", "only rise"), ("down", "only fall"), ("any", "turn freely")):
            if names := [name for name, own in settings.monotone.items() if own == shape]:
                sentences.append(f"The risk could {words} with {named_list(names, len(names))}.")
        most = settings.max_predictors
        limit = "" if most is None else f", leaving at most {most}"
        sentences.append(
            "The bins' weights of evidence, shrunk where a bin was small, entered a penalized "
            f"logistic regression with no negative coefficients {cite(YUAN_LIN)}, from which "
            f"predictors that added little were dropped{limit}."
        )
        sentences.append(
            "Each bin's effect was then adjusted for the other predictors under a ridge penalty, "
            "keeping the order of the bins."
        )
        if settings.max_points is None:
            scale = settings.scale
            sentences.append(
                f"The effects were rounded to whole points, with {scale.points:g} points for odds "
                f"of {scale.odds:g} to 1 against the event and {scale.pdo:g} more to double them."
            )
        else:
            sentences.append(
                f"The effects were rounded to whole points from 0 to {settings.max_points}, and "
                "the log-odds were a straight line in their total."
            )
        sentences.append("All risks came from the rounded points.")
        return " ".join(sentences)
