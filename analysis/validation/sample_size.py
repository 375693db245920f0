"""The smallest sample on which to develop a model, by Riley and others' (2019) three criteria."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit, logit, ndtri

from analysis.core.checks import check_count, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.estimate import critical_z
from analysis.core.formatting import format_count, format_number
from analysis.models.model import Model
from analysis.pooled.model import PooledModel
from analysis.regression.model import LinearModel
from analysis.validation.refits import training_of

# The most by which the apparent Nagelkerke R-squared may exceed the adjusted one.
R_SQUARED_GAP = 0.05
# Riley's assumption where nothing is known: this share of the greatest possible R-squared.
CAUTIOUS_SHARE = 0.15
# Below this, the sizes pass any sample that there could be.
LEAST_R_SQUARED = 1e-12


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SampleSize(Result):
    """How many people a model needs.

    Attributes
    ----------
    n, events : int
        The smallest sample that meets all three criteria, and the events expected in it.
    available : int or None
        The people that the model in hand was fitted on.
    parameters : int
        The candidate coefficients, without the intercept.
    prevalence, r_squared : float
        The rate of events and the Cox-Snell R-squared that were assumed.
    criteria : DataFrame
        ``n, events, events_per_parameter`` for each criterion.
    """

    n: int
    events: int
    available: int | None
    parameters: int
    prevalence: float
    r_squared: float
    criteria: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def enough(self) -> bool | None:
        """Whether the model in hand has that many people, or None without a model."""
        return None if self.available is None else self.available >= self.n

    def to_frame(self) -> pd.DataFrame:
        """Give the criteria."""
        return self.criteria.copy()

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {"Needed": f"{self.n:,}, with {format_count(self.events, 'event')}"}
        if self.available is not None:
            facts["Available"] = f"{self.available:,}: {'enough' if self.enough else 'too few'}"
        facts |= {
            "Candidate parameters": f"{self.parameters:,}",
            "Rate of events": format_number(self.prevalence),
            "Cox-Snell R-squared": format_number(self.r_squared),
        }
        return Summary("Minimum sample size", facts, self.criteria, self.notes)


def minimum_sample_size(
    model: Model | None = None,
    *,
    parameters: int | None = None,
    prevalence: float | None = None,
    auc: float | None = None,
    r_squared: float | None = None,
    shrinkage: float = 0.9,
    margin: float = 0.05,
) -> SampleSize:
    """Find the fewest people on whom a model can be developed with little over-fitting.

    Parameters
    ----------
    model : Model, optional
        Supplies whichever of the next four are not given.
    parameters : int, optional
        The coefficients of every candidate term, chosen or not, without the intercept.
    prevalence : float, optional
        The rate of events.
    auc, r_squared : float, optional
        The expected AUC, or the expected Cox-Snell R-squared. The default is the model's
        R-squared less its optimism, or else 15% of the greatest that is possible.
    shrinkage : float
        The lowest acceptable calibration slope.
    margin : float
        The half-width of the 95% interval for the overall risk.

    Returns
    -------
    SampleSize

    Examples
    --------
    >>> import analysis as an
    >>> an.minimum_sample_size(parameters=10, prevalence=0.2, auc=0.75).n > 10 * 10 / 0.2
    True
    """
    check_fraction("shrinkage", shrinkage)
    check_fraction("margin", margin)
    if auc is not None and r_squared is not None:
        raise SettingError("Give auc or r_squared, not both.")
    own = {} if model is None else _read_model(model)
    count: Any = own.get("parameters") if parameters is None else parameters
    rate: Any = own.get("prevalence") if prevalence is None else prevalence
    if count is None or rate is None:
        raise SettingError("Give a fitted model, or else parameters and prevalence.")
    check_count("The number of parameters", count)
    check_fraction("prevalence", rate)

    most, notes = -math.expm1(-2 * _entropy(rate)), []
    if auc is not None:
        r_squared = _r_squared_of_auc(auc, rate)
    elif r_squared is None and own.get("r_squared", 0) > LEAST_R_SQUARED:
        r_squared = own["r_squared"]
        notes.append("The R-squared is the model's own, less the optimism of its candidates.")
    elif r_squared is None:
        r_squared = CAUTIOUS_SHARE * most
        why = "The model does no better than chance would, so the" if own else "The"
        notes.append(f"{why} R-squared is taken as {CAUTIOUS_SHARE:.0%} of the greatest possible.")
    if isinstance(model, PooledModel):
        notes.append("The criteria are for records without gaps, so with gaps more are needed.")
    check_fraction("r_squared", r_squared)
    if not LEAST_R_SQUARED <= r_squared < min(most, shrinkage):
        raise SettingError(
            f"With this prevalence and shrinkage, the Cox-Snell R-squared must be above 0 and "
            f"under {min(most, shrinkage):.3f}, not {r_squared:g}."
        )

    def keeping(slope: float) -> float:
        return count / ((slope - 1) * math.log1p(-r_squared / slope))

    sizes = {
        f"Calibration slope of at least {shrinkage:g}": keeping(shrinkage),
        f"Optimism in R-squared of at most {R_SQUARED_GAP:g}": keeping(
            r_squared / (r_squared + R_SQUARED_GAP * most)
        ),
    }
    if model is None or model.prevalence is None:
        overall = (critical_z(0.95) / margin) ** 2 * rate * (1 - rate)
        sizes[f"Overall risk within ±{margin:g}"] = overall
    else:
        notes.append("The overall risk was given. The counts keep the sample's share of events.")
    n = pd.Series({name: math.ceil(size) for name, size in sizes.items()}).rename_axis("criterion")
    events = (n * rate).map(lambda expected: math.ceil(expected - 1e-9))
    return SampleSize(
        n=int(n.max()),
        events=int(events.max()),
        available=None if model is None else model.n,
        parameters=int(count),
        prevalence=float(rate),
        r_squared=float(r_squared),
        criteria=pd.DataFrame({"n": n, "events": events, "events_per_parameter": n * rate / count}),
        notes=tuple(notes),
    )


def _read_model(model: Model) -> dict[str, float]:
    dataset = training_of(model, "The minimum sample size").dataset
    if not isinstance(model, LinearModel):
        raise SettingError(
            f"Riley's criteria count coefficients, and {model.name} has no fixed number of them. "
            "Give parameters, prevalence and auc in place of the model."
        )
    if not dataset.independent:
        raise SettingError(
            "Riley's criteria are for independent people, and cannot honour weights or cluster. "
            "Give parameters, prevalence and auc in place of the model."
        )
    candidates = model.n_candidate_parameters
    # Van Houwelingen and le Cessie's shrinkage, from the likelihood ratio.
    ratio = model.likelihood_ratio
    kept = 1 - candidates / ratio if ratio > candidates else 0
    return {
        "parameters": candidates,
        "prevalence": model.events / model.n,
        "r_squared": -kept * math.expm1(-ratio / model.n),
    }


def _entropy(rate: float) -> float:
    return -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)


def _r_squared_of_auc(auc: float, rate: float) -> float:
    """Integrate the likelihood of a score that is normal, with one variance, in both outcomes."""
    check_fraction("auc", auc)
    if auc <= 0.5:
        raise SettingError(f"auc must be above 0.5, not {auc!r}.")
    gap = math.sqrt(2) * float(ndtri(auc))
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    of_events, of_others = (logit(rate) + gap * nodes + side * gap**2 / 2 for side in (1, -1))
    fit = rate * log_expit(of_events) + (1 - rate) * log_expit(-of_others)
    return -math.expm1(-2 * (_entropy(rate) + float(np.average(fit, weights=weights))))
