"""Numbers as they are shown. Rounding happens here and nowhere else."""

import math
from numbers import Integral, Real
from typing import Any

MISSING = "–"


def format_number(value: float, decimals: int = 3) -> str:
    """Show a number to ``decimals`` places, or to three digits where it is very small or large.

    Parameters
    ----------
    value : float
    decimals : int

    Returns
    -------
    str

    Examples
    --------
    >>> import analysis as an
    >>> an.format_number(0.69284)
    '0.693'
    """
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    size = abs(value)
    if size >= 1e12 or 0 < size < 10.0 ** (1 - decimals):
        return f"{value:#.3g}"
    return f"{value + 0.0:,.{decimals if size < 1000 else min(decimals, 1)}f}"


def format_p(value: float, *, named: bool = False) -> str:
    """Show a p-value to four places, or as ``< 0.0001``.

    Parameters
    ----------
    value : float
    named : bool
        Write it for a sentence: ``p = 0.0312`` or ``p < 0.0001``.

    Returns
    -------
    str

    Examples
    --------
    >>> import analysis as an
    >>> an.format_p(0.0234), an.format_p(0.00001)
    ('0.0234', '< 0.0001')
    """
    if value < 1e-4:
        return "p < 0.0001" if named else "< 0.0001"
    shown = MISSING if math.isnan(value) else f"{value:.4f}"
    return f"p = {shown}" if named else shown


def format_interval(low: float, high: float, decimals: int = 3) -> str:
    """Show an interval as ``0.730 to 0.756``.

    Parameters
    ----------
    low, high : float
    decimals : int

    Returns
    -------
    str

    Examples
    --------
    >>> import analysis as an
    >>> an.format_interval(0.7302, 0.7563)
    '0.730 to 0.756'
    """
    if math.isnan(low) and math.isnan(high):
        return "not available"
    return f"{format_number(low, decimals)} to {format_number(high, decimals)}"


def is_wide(low: Any, high: Any, decimals: int = 3) -> Any:
    """Tell whether an interval is so wide that digits past ``decimals`` would mean nothing."""
    return high - low >= 10.0 ** (1 - decimals)


def rounded_if_small(value: float, decimals: int = 3) -> str:
    """Show a number as ``format_number`` does, but never with more places."""
    small = abs(value) < 1
    return (
        f"{round(value, decimals) + 0.0:.{decimals}f}" if small else format_number(value, decimals)
    )


def format_estimate(
    estimate: float, low: float, high: float, level: float, decimals: int = 3
) -> str:
    """Show an estimate as ``0.743 (95% CI 0.730 to 0.756)``."""
    show = rounded_if_small if is_wide(low, high, decimals) else format_number
    if math.isnan(low):
        return show(estimate, decimals)
    interval = f"{show(low, decimals)} to {show(high, decimals)}"
    return f"{show(estimate, decimals)} ({format_level(level)} CI {interval})"


def format_count(value: float, noun: str = "", plural: str = "") -> str:
    """Show a count, which weights can make fractional, with its noun: ``1 row``, ``1,200 rows``."""
    shown = f"{value:,.0f}" if float(value).is_integer() else f"{value:,.1f}"
    return f"{shown} {noun if value == 1 else plural or noun + 's'}" if noun else shown


def format_percent(share: float) -> str:
    """Show a share as ``31.8%`` or ``0.35%``, and never as 0% or 100% unless it is."""
    if math.isnan(share):
        return MISSING
    share = round(share, 12) + 0.0
    if 0 < share < 0.00995:
        return f"{100 * share:#.2g}%" if share >= 1e-5 else "<0.001%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def format_share(share: float, low: float, high: float, level: float = 0.95) -> str:
    """Show a share as ``31.8% (95% CI 27.4% to 36.5%)``, or alone if it has no interval."""
    if math.isnan(low):
        return format_percent(share)
    interval = f"{format_percent(low)} to {format_percent(high)}"
    return f"{format_percent(share)} ({format_level(level)} CI {interval})"


def format_level(level: float) -> str:
    """Show a confidence level as ``95%``."""
    return f"{100 * level:g}%"


def format_cell(value: object, column: str = "", decimals: int = 3, *, rough: bool = False) -> str:
    """Show a table's cell by its type and its column's name. A rough one gets no extra places."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{int(value):,}"
    if isinstance(value, Real) and not isinstance(value, bool):
        is_p = column.startswith("p_") or column.endswith("p_value")
        show = rounded_if_small if rough else format_number
        return format_p(float(value)) if is_p else show(float(value), decimals)
    return str(value)
