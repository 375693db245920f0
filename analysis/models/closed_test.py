"""How much updating new rows call for: the closed test of Vergouwe and others (2017)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.special import chdtrc

from analysis.core.arrays import Floats
from analysis.core.display import Result, Summary
from analysis.core.formatting import format_count
from analysis.inputs.dataset import Dataset
from analysis.models.inference import Inference
from analysis.models.recalibration import deviance_of, recalibrate

UPDATES = ("none", "intercept", "slope", "refit")
TOO_FEW_CLUSTERS = "The clusters are too few to test a refit, so none was considered."
NO_REFIT = (
    "A refit was not tested: that takes a model of unshrunken coefficients, and enough rows to "
    "estimate them all, with no gaps."
)
ADVICE = {
    "none": "These rows do not show that the model needs updating.",
    "intercept": "The model needs a new intercept, and these rows do not show that it needs more.",
    "slope": "The model needs a new intercept and slope.",
    "refit": "The model needs all its coefficients refitted.",
}


@dataclass(frozen=True, repr=False, eq=False)
class ClosedTest(Result):
    """Each update, tested against the fullest one.

    Attributes
    ----------
    choice : {"none", "intercept", "slope", "refit"}
        The least update that is not clearly worse than the fullest.
    tests : DataFrame
        ``statistic, df, p_value`` for each update but the fullest.
    fullest : str
    """

    choice: str
    tests: pd.DataFrame
    fullest: str
    facts: dict[str, str]
    notes: tuple[str, ...]

    @property
    def advice(self) -> str:
        """The choice as a sentence."""
        return ADVICE[self.choice]

    def to_frame(self) -> pd.DataFrame:
        """Give the tests."""
        return self.tests.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {**self.facts, "Choice": f"{self.choice}. {self.advice}"}
        return Summary(f"Each update against: {self.fullest}", facts, self.tests, self.notes)


@dataclass(frozen=True, eq=False)
class Fullest:
    """The fullest update, of which the others are special cases.

    Attributes
    ----------
    coefficients, original
        Its estimated coefficients, the intercept first, and their values with no update.
    inference
        Of those coefficients.
    """

    name: str
    coefficients: Floats
    original: Floats
    inference: Inference
    deviance: float

    def freed_by(self, update: str) -> Floats:
        """Give the directions, one a row, in which an update can move the coefficients."""
        intercept = np.eye(len(self.original))[0]
        slopes = self.original * (1 - intercept)
        directions = [intercept, slopes][: UPDATES.index(update)]
        return np.reshape(directions, (-1, len(intercept)))


def closed_test(
    dataset: Dataset, log_odds: Floats, refit: Fullest | None, alpha: float
) -> ClosedTest:
    """Test each lesser update of some log-odds, by likelihood ratio or by robust Wald test."""
    line = recalibrate(dataset, log_odds, with_slope=True)
    deviances = {
        "none": deviance_of(dataset, log_odds),
        "intercept": recalibrate(dataset, log_odds, with_slope=False).deviance,
    }
    notes = () if refit else (NO_REFIT,)
    if refit and not refit.inference.reference.allows(len(refit.coefficients)):
        refit, notes = None, (TOO_FEW_CLUSTERS,)
    if refit is None:
        fitted, unchanged = np.array([line.intercept, line.slope]), np.array([0.0, 1.0])
        fullest = Fullest("slope", fitted, unchanged, line.inference, line.deviance)
    else:
        fullest, deviances["slope"] = refit, line.deviance
    by_likelihood, rows = fullest.inference.from_likelihood, {}
    # On this scale no column's unit decides what counts as rounding.
    errors = np.sqrt(fullest.inference.covariance.diagonal())
    for update, deviance in deviances.items():
        freed = fullest.freed_by(update) / errors
        held = (null_space(freed).T if len(freed) else np.eye(len(errors))) / errors
        if not len(held):
            continue
        if by_likelihood:
            statistic = max(deviance - fullest.deviance, 0.0)
            rows[update] = statistic, len(held), float(chdtrc(len(held), statistic))
        else:
            moves = held @ (fullest.coefficients - fullest.original)
            test = fullest.inference.wald_test(moves, held, update)
            rows[update] = test.statistic, len(held), test.p_value
    index = pd.Index(list(rows), name="update")
    tests = pd.DataFrame(list(rows.values()), index, ["statistic", "df", "p_value"])
    # An update that leaves nothing to test is the fullest under another name.
    kept = (update for update in deviances if update not in rows or not rows[update][2] < alpha)
    robust = "robust Wald" if math.isinf(fullest.inference.test_df) else "robust Wald F"
    facts = {
        "Used": format_count(dataset.counts.sum(), "record"),
        "Left out": str(dataset.left_out),
        "Tests": "likelihood ratio" if by_likelihood else robust,
    }
    return ClosedTest(next(kept, fullest.name), tests, fullest.name, facts, notes)
