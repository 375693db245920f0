"""A model as text that a reader can compute by hand or carry into a spreadsheet."""

import numpy as np

from analysis.inputs.formulas.factors import Factor
from analysis.inputs.outcome import Outcome
from analysis.regression import coefficients
from analysis.regression.fit import LinearFit


def write_equation(fit: LinearFit, outcome: Outcome) -> str:
    """Write the log-odds, the probability, and what each derived column is."""
    estimates = coefficients.estimates(fit).dropna()
    lines = [f"log-odds = {estimates.iloc[0]:.10g}"]
    lines += [f"    {_signed(value)} * {name}" for name, value in estimates.iloc[1:].items()]
    lines.append(f"P({outcome.name} = {outcome.event}) = 1 / (1 + exp(-log-odds))")
    definitions = [line for factor in fit.encoding.factors for line in _define(factor)]
    return "\n".join([*lines, *(["", "where"] if definitions else []), *definitions])


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):.10g}"


def _define(factor: Factor) -> list[str]:
    lines = [f"  {name} = {value:.10g}" for name, value in factor.constants.items()]
    if factor.levels:
        lines.append(
            f"  {factor.variable}[level] is 1 for that level and 0 otherwise; "
            f"the reference is {factor.reference}"
        )
    if not (factor.knots or factor.centres):
        return lines

    # Each column of a curve is exactly a sum of simple powers, which least squares recovers.
    low, high = (factor.knots[0], factor.knots[-1]) if factor.knots else factor.span
    width = high - low
    edges = np.array(factor.knots or np.linspace(low, high, len(factor.centres) + 1))
    edges = np.concatenate([[low - width], edges, [high + width]]) if factor.knots else edges
    x = np.linspace(edges[:-1], edges[1:], 5).ravel()
    shifted = f"({factor.variable} {_signed(-low)})"
    parts = {"": (np.ones_like(x), 1.0), f" * {shifted}": (x - low, width)}
    for knot in factor.knots:
        parts[f" * max({factor.variable} {_signed(-knot)}, 0)^3"] = (
            np.maximum(x - knot, 0) ** 3,
            width**3,
        )
    for power in range(2, len(factor.centres) + 1):
        parts[f" * {shifted}^{power}"] = ((x - low) ** power, width**power)
    scaled = np.column_stack([values / scale for values, scale in parts.values()])
    solved = np.linalg.lstsq(scaled, np.column_stack(factor.expand(x)))[0].T
    for name, amounts in zip(factor.names(), solved, strict=True):
        lines.append(f"  {name} =")
        lines += [
            f"      {_signed(amount / scale)}{text}"
            for amount, (text, (_, scale)) in zip(amounts, parts.items(), strict=True)
            if abs(amount) > 1e-11 * np.abs(amounts).max()
        ]
    return lines
