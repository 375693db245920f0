"""Power and sample size for one AUC against chance, and for two AUCs against each other."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, SettingError
from analysis.core.formatting import format_count, format_number
from analysis.discrimination.comparison.pairing import pair_curves
from analysis.discrimination.comparison.wald import NEGLIGIBLE
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.curves.overlay import gather_curves
from analysis.discrimination.quantities import PartialArea

NORMAL = NormalDist()
SIDES = {"two-sided": 2, "one-sided": 1}
FIGURES = ("auc", "difference", "n_events", "n_non_events", "alpha", "power")
HIGHEST_AUC = 0.9999
# A size that is over a whole number by no more than this is not rounded up.
SLACK = 1e-9
PILOT = "A pilot's AUCs are uncertain too: plan for the smallest effect that would matter."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Power(Result):
    """A study's size, significance level and power, one of which was solved for.

    Attributes
    ----------
    auc : float
        The true AUC, or the first of two whole or partial areas.
    difference : float
        Its distance above 0.5, or above the second.
    n_events, n_non_events : float
        Unrounded: round them up. For unpaired curves, they are the numbers in each sample.
    alpha, power : float
    """

    title: str
    auc: float
    difference: float
    n_events: float
    n_non_events: float
    alpha: float
    power: float
    facts: Mapping[str, str]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give the figures as one row."""
        return pd.DataFrame([{name: getattr(self, name) for name in FIGURES}])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        figures = {
            "Events": format_count(math.ceil(self.n_events - SLACK)),
            "Non-events": format_count(math.ceil(self.n_non_events - SLACK)),
            "Significance level": format_number(self.alpha),
            "Power": format_number(self.power),
        }
        return Summary(self.title, {**self.facts, **figures}, notes=self.notes)


def power_auc(
    auc: float | RocCurve | None = None,
    *,
    n_events: float | None = None,
    n_non_events: float | None = None,
    ratio: float | None = None,
    power: float | None = None,
    alpha: float | None = 0.05,
    alternative: str = "two-sided",
) -> Power:
    """Plan a test of one AUC against 0.5, by Obuchowski, Lieber and Wians (2004).

    Leave out one of ``auc``, ``n_events``, ``power`` and ``alpha`` (pass None), and it is found.

    Parameters
    ----------
    auc : float or RocCurve, optional
        The true AUC, or a pilot curve, which also lends its sizes unless ``power`` is given.
    n_events, n_non_events : float, optional
    ratio : float, optional
        Non-events to each event, in place of ``n_non_events``. The default is 1, or the pilot's.
    power, alpha : float, optional
    alternative : {"two-sided", "one-sided"}

    Returns
    -------
    Power

    Examples
    --------
    >>> import analysis as an
    >>> round(an.power_auc(0.73, n_events=41, ratio=72 / 41).power, 2)
    0.99
    """
    pilot = None
    if isinstance(auc, RocCurve):
        auc.sample.refuse_design("A power calculation", "Give the AUC and effective sizes.")
        pilot, auc = auc.sample.people, auc.auc
    n_events, ratio = _sizes(n_events, n_non_events, ratio, pilot, None in (power, alpha))
    _check_one_unknown(auc=auc, n_events=n_events, power=power, alpha=alpha)

    def solve(area: float, events: float | None, chance: float | None) -> dict[str, float]:
        # The constants are the paper's, for normal scores with equal spread.
        a = 1.414 * NORMAL.inv_cdf(area)
        variance = 0.0099 * math.exp(-(a**2) / 2) * (5 * a**2 + 8 + (a**2 + 8) / ratio)
        null = 0.0792 * (1 + 1 / ratio)
        return _solve(area - 0.5, null, variance, events, ratio, chance, alpha, alternative)

    if auc is None:
        assert n_events is not None
        auc = _least_auc(lambda area: solve(area, None, power)["n_events"] - n_events)
        figures = solve(auc, n_events, None)
    else:
        check_fraction("auc", auc)
        if auc <= 0.5:
            raise SettingError(f"auc must be above 0.5, not {auc:g}. Check the direction.")
        figures = solve(auc, n_events, power)
    facts = {"AUC": format_number(auc), "Test": f"{alternative}, against 0.5"}
    notes = (PILOT,) if pilot else ()
    return Power(title="Power for one AUC", auc=auc, facts=facts, notes=notes, **figures)


def power_compare_auc(
    first: float | RocCurve,
    second: float | RocCurve,
    *,
    correlation: float | None = None,
    paired: bool | None = None,
    specificity: Any = None,
    sensitivity: Any = None,
    n_events: float | None = None,
    n_non_events: float | None = None,
    ratio: float | None = None,
    power: float | None = None,
    alpha: float | None = 0.05,
    alternative: str = "two-sided",
) -> Power:
    """Plan DeLong's test of two AUCs, or the bootstrap test of two partial areas.

    Leave out one of ``n_events``, ``power`` and ``alpha`` (pass None), and it is found.

    Parameters
    ----------
    first, second : float or RocCurve
        Two true AUCs, of normal scores with equal spread in both classes. Or two pilot curves,
        which lend their variances, and their sizes unless ``power`` is given.
    correlation : float, optional
        With two numbers: the correlation of the two scores within each class. 0 is unpaired.
    paired : bool, optional
        With two curves: as in ``compare_auc``.
    specificity, sensitivity : (float, float), optional
        The range of a partial area. Two numbers are still the whole AUCs.
    n_events, n_non_events, ratio, power, alpha, alternative
        As in ``power_auc``.

    Returns
    -------
    Power

    Examples
    --------
    >>> import analysis as an
    >>> plan = an.power_compare_auc(0.80, 0.75, correlation=0.6, power=0.8)
    >>> plan.n_events > 100
    True
    """
    pilot, whole = None, specificity is None and sensitivity is None
    span = PartialArea.read((0, 1) if whole else specificity, sensitivity, standardize=False)
    if isinstance(first, Real) and isinstance(second, Real):
        if paired is not None or not (isinstance(correlation, Real) and -1 <= correlation <= 1):
            raise SettingError(
                "With two AUCs, give correlation (not paired): from -1 to 1 for two scores on the "
                "same people, or 0 for separate samples."
            )
        areas, parts = _binormal(float(first), float(second), float(correlation), span)
        design = f"normal scores with a correlation of {correlation:g}"
    elif correlation is not None:
        raise SettingError("Pilot curves have their own correlation, so leave it out.")
    else:
        areas, parts, pilot, design = _from_pilot(first, second, paired, span)
    difference = areas[0] - areas[1]
    if abs(difference) < NEGLIGIBLE:
        raise SettingError("The two AUCs are equal, so there is no difference to detect.")
    n_events, ratio = _sizes(n_events, n_non_events, ratio, pilot, None in (power, alpha))
    _check_one_unknown(n_events=n_events, power=power, alpha=alpha)
    # DeLong's test divides by the variance that the data show, not by one under equal AUCs.
    variance = parts[0] + parts[1] / ratio
    figures = _solve(difference, variance, variance, n_events, ratio, power, alpha, alternative)
    facts = {
        "AUCs" if whole else f"Each {span.name}": " and ".join(map(format_number, areas)),
        "Design": design,
        "Test": f"{'DeLong' if whole else 'Bootstrap'}, {alternative}",
    }
    notes = (PILOT,) if pilot else ()
    return Power(title="Power for two AUCs", auc=areas[0], facts=facts, notes=notes, **figures)


def _sizes(
    n_events: float | None,
    n_non_events: float | None,
    ratio: float | None,
    pilot: tuple[float, float] | None,
    borrow: bool,
) -> tuple[float | None, float]:
    """Settle the number of events, if it is known, and the non-events to each."""
    for name, value in {"n_events": n_events, "n_non_events": n_non_events, "ratio": ratio}.items():
        if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
            raise SettingError(f"{name} must be a number above 0, not {value!r}.")
    if n_non_events is not None:
        if n_events is None or ratio is not None:
            raise SettingError("Give n_non_events together with n_events, or else give ratio.")
        ratio = n_non_events / n_events
    if pilot and borrow and n_events is None:
        n_events = pilot[0]
    return n_events, ratio or (pilot[1] / pilot[0] if pilot else 1.0)


def _check_one_unknown(**given: Any) -> None:
    if sum(value is None for value in given.values()) != 1:
        raise SettingError(f"Exactly one of these must be None, to be found: {', '.join(given)}.")


def _solve(
    difference: float,
    null_variance: float,
    variance: float,
    n_events: float | None,
    ratio: float,
    power: float | None,
    alpha: float | None,
    alternative: str,
) -> dict[str, float]:
    """Solve ``|difference| √n = z_alpha √null_variance + z_power √variance`` for its unknown."""
    check_choice("alternative", alternative, SIDES)
    needed = 0.0
    if alpha is not None:
        check_fraction("alpha", alpha)
        needed -= NORMAL.inv_cdf(alpha / SIDES[alternative]) * math.sqrt(null_variance)
    if power is not None:
        check_fraction("power", power)
        needed += NORMAL.inv_cdf(power) * math.sqrt(variance)
    if n_events is None:
        if needed <= 0:
            raise SettingError("Chance alone gives this much power. Ask for more.")
        n_events = (needed / difference) ** 2
    spare = abs(difference) * math.sqrt(n_events) - needed
    if power is None:
        power = NORMAL.cdf(spare / math.sqrt(variance))
    if alpha is None:
        alpha = min(SIDES[alternative] * NORMAL.cdf(-spare / math.sqrt(null_variance)), 1.0)
    sizes = {"n_events": float(n_events), "n_non_events": float(n_events * ratio)}
    return {"difference": difference, "alpha": alpha, "power": power} | sizes


def _least_auc(shortfall: Callable[[float], float]) -> float:
    from scipy.optimize import brentq

    if shortfall(HIGHEST_AUC) > 0:
        raise SettingError("No AUC gives this much power with so few people.")
    return float(brentq(shortfall, 0.5 + SLACK, HIGHEST_AUC, xtol=1e-14))


def _binormal(
    first: float, second: float, correlation: float, span: PartialArea
) -> tuple[tuple[float, float], tuple[float, ...]]:
    """Give the areas for normal scores, and the variance from one event and from one non-event.

    A person's part in a partial area is their placement value, held within the range.
    """
    from scipy.special import ndtr, ndtri

    check_fraction("first", first)
    check_fraction("second", second)
    grid = np.linspace(-8, 8, 801)
    density = np.exp(-(grid[:, None] ** 2 + grid**2) / 2)
    density /= density.sum()
    noises = grid[:, None], correlation * grid[:, None] + math.sqrt(1 - correlation**2) * grid
    ends, across, along = np.array([span.low, span.high]), [], []
    for area, noise in zip((first, second), noises, strict=True):
        shift = math.sqrt(2) * NORMAL.inv_cdf(area)
        placement = ndtr(shift + noise)
        across.append(placement.clip(*ends) - span.low)
        along.append(placement.clip(*ndtr(shift - ndtri(ends[::-1]))))
    gaps = [one - other for one, other in (across, along)]
    parts = tuple(float((density * (gap - (density * gap).sum()) ** 2).sum()) for gap in gaps)
    one, other = (float((density * values).sum()) for values in across)
    return (one, other), parts if span.axis == "specificity" else parts[::-1]


def _from_pilot(
    first: Any, second: Any, paired: bool | None, span: PartialArea
) -> tuple[tuple[float, float], tuple[float, ...], tuple[float, float], str]:
    """Give the AUCs, the variance from one event and from one non-event, the sizes and design."""
    pairing = pair_curves(gather_curves([first, second], least=2), paired)
    one, other = pairing.curves
    if not (isinstance(one, RocCurve) and isinstance(other, RocCurve)):
        raise SettingError("Pilot curves must be unsmoothed.")
    samples = [one.sample, other.sample]
    for sample in samples:
        sample.refuse_design("A power calculation", "Give the AUCs and effective sizes.")
    values = [span.placements(sample.tally)[sample.ranking.cells] for sample in samples]
    if pairing.paired:
        samples, values = samples[:1], [values[0] - values[1]]
    parts = np.zeros(2)
    for sample, value in zip(samples, values, strict=True):
        for side, members in enumerate(sample.classes):
            spread = sample.sampling.covariance_of_means(value[None], [members]).item()
            parts[side] += spread * sample.people[side]
    if not parts.sum() > 0:
        raise DataError("The pilot gives no estimate of how much the difference varies.")
    events, non_events = np.mean([sample.people for sample in samples], axis=0)
    design = f"pilot curves, {pairing}"
    areas = float(span(one.tally)), float(span(other.tally))
    return areas, tuple(parts.tolist()), (float(events), float(non_events)), design
