"""A model as text that a reader can compute by hand or carry into a spreadsheet."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial import Polynomial

from analysis.inputs.outcome import Outcome
from analysis.models.plain_terms import Levels, Part, Pieces, PlainTerms

# A power whose largest value, beside that of the others, is under this is left by rounding.
ROUNDING = 1e-11


def write_equation(terms: PlainTerms, outcome: Outcome) -> str:
    """Write the log-odds, the probability, and what each derived column is."""
    lines = [f"log-odds = {terms.intercept:.10g}"]
    for product in terms.products:
        names = ":".join(part.name for part in product.parts)
        times = "+" if product.coefficient == 1 else f"{_signed(product.coefficient)} *"
        lines.append(f"    {times} {names}")
    lines.append(f"P({outcome.name} = {outcome.event}) = 1 / (1 + exp(-log-odds))")
    if definitions := dict.fromkeys(text for part in terms.parts for text in _define(part, terms)):
        lines += ["", "where", *definitions]
    return "\n".join(lines)


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):.10g}"


def _define(part: Part, terms: PlainTerms) -> Iterator[str]:
    for name, value in part.input.constants.items():
        yield f"  {name} = {value:.10g}"
    if isinstance(part, Levels) and _is_indicator(part):
        yield _define_indicators(part, terms)
    elif isinstance(part, Levels):
        cases = {f"is {level}": value for level, value in part.values.items()}
        cases = cases | _present({"is anything else": part.other, "is missing": part.missing})
        yield "\n".join([f"  {part.name} =", *_cases(part, cases)])
    elif isinstance(part, Pieces):
        cases = {f"is {code:.15g}": value for code, value in part.codes.items()}
        lines = _cases(part, cases | _present({"is missing": part.missing}))
        if lines:
            lines.append("      and otherwise")
        yield "\n".join([f"  {part.name} =", *lines, *_powers(part)])


def _present(cases: dict[str, float | None]) -> dict[str, float]:
    return {words: value for words, value in cases.items() if value is not None}


def _cases(part: Part, cases: dict[str, float]) -> list[str]:
    return [f"      {value:.10g} if {part.input.label} {words}" for words, value in cases.items()]


def _is_indicator(part: Levels) -> bool:
    is_one_level = sorted(part.values.values()) == [0] * (len(part.values) - 1) + [1]
    return is_one_level and part.other is None and part.missing is None


def _define_indicators(part: Levels, terms: PlainTerms) -> str:
    """One sentence serves all the indicators of an input."""
    siblings = [own for own in terms.parts if isinstance(own, Levels) and own.input == part.input]
    words = f"  {part.input.label}[level] is 1 for that level and 0 otherwise"
    uncoded = [level for level in part.values if not any(own.values.get(level) for own in siblings)]
    return f"{words}; the reference is {uncoded[0]}" if len(uncoded) == 1 else words


def _powers(part: Pieces) -> list[str]:
    """Write the first piece, then what each edge adds from there on, as truncated powers."""
    label, origin = part.input.label, part.origins[0]
    summands = [
        (amount, power, _power(f"({label} {_signed(-origin)})", power))
        for power, amount in enumerate(part.coefficients[0])
    ]
    for below, edge in enumerate(part.edges):
        step = _about(part, below + 1, edge) - _about(part, below, edge)
        for power in range(part.smoothness, len(step)):
            beyond = _power(f"max({label} {_signed(-edge)}, 0)", power)
            summands.append((step[power], power, beyond or f" * ({label} >= {edge:.15g})"))
    width = np.ptp(part.edges) if len(part.edges) > 1 else 0
    sizes = [abs(amount) * width**power for amount, power, _ in summands]
    least = ROUNDING * max(sizes)
    lines = [
        f"      {_signed(amount)}{text}"
        for (amount, _, text), size in zip(summands, sizes, strict=True)
        if amount and (size > least or not width)
    ]
    return lines or ["      0"]


def _power(base: str, power: int) -> str:
    return {0: "", 1: f" * {base}"}.get(power, f" * {base}^{power}")


def _about(part: Pieces, piece: int, point: float) -> np.ndarray:
    """Give a piece's multipliers of the powers of the distance from another point."""
    own = part.coefficients[piece]
    moved = Polynomial(own)(Polynomial([point - part.origins[piece], 1])).coef
    return np.pad(moved, (0, len(own) - len(moved)))
