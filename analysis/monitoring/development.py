"""What is known of a model's development data: its baseline, or else what its terms show."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.inputs.formulas.encoding import Encoding
from analysis.inputs.formulas.expressions import function_of
from analysis.inputs.formulas.factors import LARGEST, Factor
from analysis.inputs.outcome import meaning_of
from analysis.models.distributions import Distribution
from analysis.models.model import Model
from analysis.regression.model import LinearModel

INVERSES: dict[str, Callable[[float], float]] = {
    "log": math.exp,
    "log1p": math.expm1,
    "log2": math.exp2,
    "log10": lambda value: 10**value,
    "sqrt": lambda value: value**2,
}
# What undoing a logarithm can lose.
ROUNDING = 1e-12
# With no baseline, the commonest value is taken to have had this share: of a flag or a category,
# and of any other number.
COMMONEST_LEVEL, COMMONEST_NUMBER = 0.95, 0.7


@dataclass(frozen=True, eq=False)
class Development:
    """One column in the development data.

    Attributes
    ----------
    distribution
        Without a baseline it has no bins.
    effective_n
        Infinite where it is not known.
    median
    known_levels
        The meanings of all the levels that the model has seen, rare ones included.
    """

    distribution: Distribution
    effective_n: float
    median: float = math.nan
    known_levels: frozenset[str] = frozenset()


def development_of(model: Model) -> dict[str, Development]:
    """Gather what is known of each predictor."""
    encoding = model.encoding if isinstance(model, LinearModel) else Encoding(())
    found = {}
    for name in model.headers:
        factors = [factor for factor in encoding.factors if factor.columns == [name]]
        levels = frozenset(map(meaning_of, _levels_of(model, name, factors)))
        if model.baseline is None:
            distribution, median = _from_terms(encoding, factors, has_levels=bool(levels))
            median = median if model.n else math.nan
            found[name] = Development(distribution, model.n or math.inf, median, levels)
        else:
            distribution = model.baseline.predictors[name]
            median = distribution.quartiles[1] if distribution.quartiles else math.nan
            found[name] = Development(distribution, model.baseline.effective_n, median, levels)
    return found


def _levels_of(model: Model, name: str, factors: list[Factor]) -> list[str]:
    levels = [x for factor in factors if isinstance(factor.inner, ast.Name) for x in factor.levels]
    if levels:
        return levels
    if name in model.codebook:
        levels += model.codebook[name].levels
    if model.disguise is not None:
        levels += model.disguise.placeholders.get(name, {}).values()
    return [*levels, *(model.baseline.predictors[name].levels if model.baseline else ())]


def _from_terms(
    encoding: Encoding, factors: list[Factor], *, has_levels: bool
) -> tuple[Distribution, float]:
    """Read a number's span off its term, and its median off the value that centres the term."""
    if has_levels or all(factor.levels for factor in factors):
        return Distribution(kind="category", commonest=COMMONEST_LEVEL), math.nan
    for factor in sorted(factors, key=lambda factor: not isinstance(factor.inner, ast.Name)):
        undo = _inverse_of(factor.inner)
        if undo is None or factor.levels or factor.span[1] >= LARGEST:
            continue
        low, high = map(undo, factor.span)
        slack = 0.0 if undo is float else ROUNDING * max(abs(low), abs(high))
        centres = [term.centres for term in encoding.terms if term.source == (factor.text,)]
        is_straight = centres and not (factor.knots or factor.centres)
        distribution = Distribution(
            kind="number",
            span=(low - slack, high + slack),
            commonest=COMMONEST_LEVEL if (low, high) == (0, 1) else COMMONEST_NUMBER,
        )
        middle = centres[0][0] if is_straight else np.median(factor.knots[1:-1] or math.nan)
        return distribution, undo(float(middle))
    return Distribution(kind="number", commonest=COMMONEST_LEVEL), math.nan


def _inverse_of(expression: ast.expr) -> Callable[[float], float] | None:
    match expression:
        case ast.Name():
            return float
        case ast.Call(args=[ast.Name()], keywords=[]):
            return INVERSES.get(function_of(expression))
    return None
