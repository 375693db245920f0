"""A verdict on calibration as sentences that claim no more than its intervals show."""

import math

import pandas as pd

from analysis.core.formatting import format_count, format_percent
from analysis.validation.calibration.verdict import RULED_OUT, Verdict, largest


def claim(verdict: Verdict, risks: str) -> str:
    """Give the verdict as a clause. ``risks`` names them, as in "the risks from model A"."""
    if verdict.reason == "supported":
        return f"{risks} agree well with how often the event happened"
    if verdict.reason == "slight":
        return f"{risks} are a little {_direction(verdict.deciding)} {_where(verdict.deciding)}"
    if verdict.reason == "imprecise":
        return f"the data do not settle whether {risks} are accurate"
    if verdict.reason == "apparent":
        return f"these rows cannot show that {risks} are accurate, since they were fitted to them"
    if verdict.reason == "inputs":
        return f"{risks} cannot be relied on while a predictor is in doubt"
    found, (too_high, too_low) = verdict.departures, _by_direction(verdict)
    if too_high.empty or too_low.empty:
        is_everyone = (found["is_top"] & found["is_bottom"]).any()
        where = "on average" if is_everyone else _where(verdict.deciding)
        return f"{risks} are {_direction(verdict.deciding)} {where}"
    if too_high["risk"].min() > too_low["risk"].max():
        return f"{risks} are too extreme: high ones are too high, and low ones too low"
    if too_low["risk"].min() > too_high["risk"].max():
        return f"{risks} are too close to the average: high ones are too low, and low ones too high"
    return f"{risks} are too high in some ranges and too low in others"


def evidence(verdict: Verdict, min_cell: int | None = None) -> str:
    """Give the figures that decided the verdict, unless a count under ``min_cell`` would follow."""
    if verdict.reason in ("apparent", "inputs"):
        return ""
    if verdict.reason == "supported":
        margin = math.ceil(100 * (min(verdict.deciding["greatest_ratio"], RULED_OUT) - 1))
        return (
            "In every fifth of the records by risk, the whole 95% interval of the observed rate "
            f"is within {margin}% of the predicted one."
        )
    least = min_cell or 0
    sides = [side[side["smallest_count"] >= least] for side in _by_direction(verdict)]
    ranges = [largest(side, "least_ratio") for side in sides if len(side)] or [verdict.deciding]
    if ranges[0]["smallest_count"] < least:
        return f"The figures behind this are hidden, as they would give away a count under {least}."
    if verdict.reason == "imprecise":
        return f"{_figures(verdict.deciding)}, which leaves room for an error that matters."
    return " ".join(f"{_figures(own)}." for own in ranges)


def _by_direction(verdict: Verdict) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Part the departures into those where the risks are too high, and too low."""
    is_high = verdict.departures["risk"] > verdict.departures["estimate"]
    return verdict.departures[is_high], verdict.departures[~is_high]


def _figures(own: pd.Series) -> str:
    low, high, risk, rate = (
        format_percent(own[name]) for name in ("ci_low", "ci_high", "risk", "estimate")
    )
    among = "Among all" if _is_everyone(own) else "Among the"
    return (
        f"{among} {format_count(own['n'], 'record')}{_with_risks(own)}, {risk} was predicted and "
        f"{rate} observed (95% CI {low} to {high})"
    )


def _is_everyone(own: pd.Series) -> bool:
    return bool(own["is_top"] and own["is_bottom"])


def _direction(own: pd.Series) -> str:
    return "too high" if own["risk"] > own["estimate"] else "too low"


def _where(own: pd.Series) -> str:
    if _is_everyone(own):
        return "on average"
    if own["is_top"] or own["is_bottom"]:
        return "at the top of their range" if own["is_top"] else "at the bottom of their range"
    return "in part of their range"


def _with_risks(own: pd.Series) -> str:
    first, last = format_percent(own["risk_from"]), format_percent(own["risk_to"])
    if _is_everyone(own):
        return ""
    if first == last:
        return f" with a risk of {first}"
    # The highest and the lowest risk are single people's.
    if own["is_top"]:
        return f" with risks of {first} or more"
    return f" with risks up to {last}" if own["is_bottom"] else f" with risks of {first} to {last}"
