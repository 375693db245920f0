"""One model's risks on some rows, with the words that say which rows."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Floats
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.explorer.thresholds import roundest
from analysis.models.model import Model
from analysis.reporting.model_report.wording import title
from analysis.validation.cross_validation.single import KIND, CrossValidation
from analysis.validation.external import Validation
from analysis.validation.risks import FEW_RISKS, Risks


@dataclass(frozen=True, eq=False)
class Assessed:
    """What the sections need of a cross-validation or a validation.

    Attributes
    ----------
    kind
        "cross-validated", "held-out" or "apparent".
    place
        Names the rows in a sentence: "in cross-validation", or "in later.csv".
    prefix
        Starts the names of tables and figures, where a report assesses two sets of rows.
    steps
        For a model that gives only a few risks, the cut-offs between them.
    remark
        What a table's note must say about the risks.
    """

    result: CrossValidation | Validation
    name: str
    risks: Risks
    kind: str
    place: str
    prefix: str = ""
    steps: frozenset[float] = frozenset()
    remark: str = ""

    @classmethod
    def of_folds(cls, folds: CrossValidation, model: Model | None = None) -> Self:
        """Take out-of-fold risks. Given the model, keep together the rows that it scores alike."""
        assessed = cls(folds, folds.name, folds.risks, KIND, "in cross-validation")
        own = folds.few_risks
        if model is None or own is None:
            return assessed
        training, risks = model.require_training(""), folds.risks_to_act_on()
        fitted, nearest = expit(training.log_odds), risks.sample.scores
        mass = training.dataset.population_mass(training.dataset.counts)

        def is_stable(cut: float) -> bool:
            flagged = np.average(nearest >= cut, weights=risks.mass)
            return bool(np.isclose(flagged, np.average(fitted >= cut, weights=mass)))

        steps = _between(own)
        remark = (
            f"The model gives only {len(own)} risks, and each record takes the one nearest its "
            "cross-validated risk."
        )
        stable = frozenset(filter(is_stable, steps))
        return replace(assessed, risks=risks, steps=stable or steps, remark=remark)

    @classmethod
    def of_file(
        cls, validation: Validation, file_name: str, *, prefix: str = "", kind: str | None = None
    ) -> Self:
        """Take a frozen model's risks on a file."""
        risks, kind = validation.risks, kind or validation.roc.kind or "held-out"
        distinct = pd.unique(risks.sample.scores)
        steps = _between(np.sort(distinct)) if len(distinct) <= FEW_RISKS else frozenset()
        place = f"in {file_name}"
        if kind == "apparent":
            place += " (which holds rows that the model was fitted to)"
        return cls(validation, validation.roc.name, risks, kind, place, prefix, steps)

    @property
    def title(self) -> str:
        """The model, as a sentence names it."""
        return title(self.name)

    @property
    def curve(self) -> RocCurve:
        """The ROC curve of the risks."""
        return RocCurve(self.risks.sample, self.name)

    @property
    def is_weighted(self) -> bool:
        """Whether rates are weighted, and so differ from the ratios of the counts of records."""
        return self.risks.sample.sampling.weights is not None


def _between(risks: Floats) -> frozenset[float]:
    return frozenset(roundest(low, high) for low, high in pairwise(risks))
