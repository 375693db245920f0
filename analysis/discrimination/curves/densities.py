"""Smooth distributions for the two classes, each turned into a tally of fine steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.core.arrays import Floats
from analysis.core.errors import FitError
from analysis.discrimination.tally import rates

# The normal distribution's mass beyond this many standard deviations is lost in rounding.
TAIL_SDS = 7.0
MOST_GRID_POINTS = 2**21
# In bandwidths. A coarser grid would itself blur the scores.
COARSEST_STEP = 0.5
# Where the logarithm of a gamma or Weibull shape is sought.
LOG_SHAPES = (-12, 25)
# The largest slope of a log-likelihood at its maximum.
CONVERGED = 1e-8


def _steps(tpr: Floats, fpr: Floats) -> Floats:
    """Turn points of a rising curve into a tally that runs from corner to corner."""
    points = np.column_stack([fpr, tpr])
    return np.maximum(np.diff(points, axis=0, prepend=0, append=1), 0).ravel()


def _moments(values: Floats, mass: Floats) -> tuple[float, float]:
    mean = float(values @ mass / mass.sum())
    return mean, float(np.sqrt((values - mean) ** 2 @ mass / mass.sum()))


def binormal(tally: Floats, points: int) -> tuple[Floats, dict[str, float]]:
    """Fit a line to the curve's points on probit axes, giving ``Φ(a + b Φ⁻¹(fpr))``."""
    tpr, fpr = (rate[1:][tally[0::2] + tally[1::2] > 0] for rate in rates(tally))
    inside = (tpr > 0) & (tpr < 1) & (fpr > 0) & (fpr < 1)
    x, y = special.ndtri(tpr[inside]), special.ndtri(fpr[inside])
    if len(x) < 2 or x[0] == x[-1] or y[0] == y[-1]:
        raise FitError("too few of its points lie away from the edges of the square")
    # The false positive rate is regressed on the true one, as pROC does.
    b = float((x - x.mean()) @ (x - x.mean()) / ((x - x.mean()) @ y))
    a = float(x.mean() - b * y.mean())
    grid = np.linspace(-TAIL_SDS, TAIL_SDS, points)
    probits = np.sort(np.concatenate([grid, (grid - a) / b]))
    return _steps(special.ndtr(a + b * probits), special.ndtr(probits)), {"a": a, "b": b}


def silverman(levels: Floats, mass: Floats, people: float) -> float:
    """Give Silverman's rule-of-thumb bandwidth (R's ``bw.nrd0``) for rising, weighted scores."""
    spread = _moments(levels, mass)[1] * np.sqrt(people / (people - 1))
    last = np.cumsum(mass) * (people / mass.sum()) - 1
    wanted = (people - 1) * np.array([0.25, 0.75])
    below, above = (
        levels[np.searchsorted(last, side(wanted) - 1e-6).clip(max=len(levels) - 1)]
        for side in (np.floor, np.ceil)
    )
    lower, upper = below + (wanted % 1) * (above - below)
    return float(0.9 * (min(spread, (upper - lower) / 1.34) or spread) * people**-0.2)


def kernel_density(
    tally: Floats, levels: Floats, people: float, bandwidth: float | None, points: int
) -> tuple[Floats, dict[str, float]]:
    """Blur both classes with one normal kernel."""
    from scipy.fft import irfft, next_fast_len, rfft

    if bandwidth is None:
        bandwidth = silverman(levels[::-1], (tally[0::2] + tally[1::2])[::-1], people)
    if not bandwidth > 0:
        raise FitError("the score is constant")
    # Closing gaps that no kernel spans changes nothing, and stops outliers coarsening the grid.
    gaps = np.minimum(-np.diff(levels) / bandwidth, 2 * TAIL_SDS)
    places = TAIL_SDS + np.concatenate([[0], np.cumsum(gaps)])
    step = max(64 / points, (places[-1] + TAIL_SDS) / MOST_GRID_POINTS)
    if step > COARSEST_STEP:
        raise FitError("the bandwidth is too small for so many scores")
    size = next_fast_len(int((places[-1] + TAIL_SDS) / step) + 2, real=True)
    share, cell = np.modf(places / step)
    cell = cell.astype(np.int64)
    # Sharing a score between two grid points, and counting a step as tied, blur it a little too.
    blur = np.exp(-2 * (np.pi * np.arange(size // 2 + 1) / size) ** 2 * (step**-2 - 1 / 4))
    smooth = np.empty(2 * size)
    for side in (0, 1):
        mass = tally[side::2]
        binned = np.bincount(cell, mass * (1 - share), size) + np.bincount(
            cell + 1, mass * share, size
        )
        smooth[side::2] = np.maximum(irfft(rfft(binned) * blur, size), 0)
    return smooth, {"bandwidth": bandwidth}


def _solve(equation: Callable[[float], float]) -> float:
    """Find the positive shape at which a monotone equation is 0."""
    from scipy.optimize import brentq

    try:
        return float(np.exp(brentq(lambda log: equation(np.exp(log)), *LOG_SHAPES, xtol=1e-13)))
    except ValueError:
        raise FitError("the scores of one outcome barely vary") from None


def _fit_gamma(values: Floats, mass: Floats) -> tuple[float, float]:
    mean = values @ mass
    gap = -np.log(values / mean) @ mass
    shape = _solve(lambda shape: np.log(shape) - special.digamma(shape) - gap)
    return shape, float(mean / shape)


def _fit_weibull(values: Floats, mass: Floats) -> tuple[float, float]:
    logs = np.log(values / values.max())

    def slope(shape: float) -> float:
        tilted = mass * np.exp(shape * logs)
        return float(1 / shape + logs @ mass - logs @ tilted / tilted.sum())

    shape = _solve(slope)
    return shape, float(values.max() * (mass @ np.exp(shape * logs)) ** (1 / shape))


def _fit_logistic(values: Floats, mass: Floats) -> tuple[float, float]:
    from scipy.optimize import root

    mean, spread = _moments(values, mass)
    standard = (values - mean) / spread

    def slopes(guess: Floats) -> list[float]:
        z = (standard - guess[0] + 1) / np.exp(guess[1])
        pull = mass * np.tanh(z / 2)
        return [pull.sum(), pull @ z - 1]

    # The location is offset by 1, since the solver sizes its first step by the starting point.
    found = root(slopes, [1, -0.6], tol=1e-12)
    if not np.abs(found.fun).max() < CONVERGED:
        raise FitError("the logistic distribution's fit did not converge")
    return float(mean + spread * (found.x[0] - 1)), float(spread * np.exp(found.x[1]))


@dataclass(frozen=True)
class Family:
    """A distribution: its maximum-likelihood fit to scores and shares, its cdf and its inverse."""

    parameters: tuple[str, ...]
    positive: bool
    fit: Callable[[Floats, Floats], tuple[float, ...]]
    cdf: Callable[..., Floats]
    quantile: Callable[..., Floats]


FAMILIES = {
    "normal": Family(
        ("mean", "sd"),
        False,
        _moments,
        lambda x, mean, sd: special.ndtr((x - mean) / sd),
        lambda p, mean, sd: mean + sd * special.ndtri(p),
    ),
    "lognormal": Family(
        ("meanlog", "sdlog"),
        True,
        lambda values, mass: _moments(np.log(values), mass),
        lambda x, mean, sd: special.ndtr((np.log(x) - mean) / sd),
        lambda p, mean, sd: np.exp(mean + sd * special.ndtri(p)),
    ),
    "logistic": Family(
        ("location", "scale"),
        False,
        _fit_logistic,
        lambda x, location, scale: special.expit((x - location) / scale),
        lambda p, location, scale: location + scale * special.logit(p),
    ),
    "exponential": Family(
        ("scale",),
        True,
        lambda values, mass: (float(values @ mass),),
        lambda x, scale: -np.expm1(-x / scale),
        lambda p, scale: -scale * np.log1p(-p),
    ),
    "gamma": Family(
        ("shape", "scale"),
        True,
        _fit_gamma,
        lambda x, shape, scale: special.gammainc(shape, x / scale),
        lambda p, shape, scale: scale * special.gammaincinv(shape, p),
    ),
    "weibull": Family(
        ("shape", "scale"),
        True,
        _fit_weibull,
        lambda x, shape, scale: -np.expm1(-((x / scale) ** shape)),
        lambda p, shape, scale: scale * (-np.log1p(-p)) ** (1 / shape),
    ),
}


def fitted_distribution(
    tally: Floats, levels: Floats, sign: float, name: str, points: int
) -> tuple[Floats, dict[str, float]]:
    """Fit the named family to each class, on the user's own scale."""
    family, fits = FAMILIES[name], {}
    for group, mass in (("events", tally[1::2]), ("non_events", tally[0::2])):
        values, mass = sign * levels[mass > 0], mass[mass > 0]
        if len(values) < 2:
            raise FitError("the scores of one outcome do not vary")
        fits[group] = family.fit(values, mass / mass.sum())
    shares = special.ndtr(np.linspace(-TAIL_SDS, TAIL_SDS, points))
    with np.errstate(over="ignore", divide="ignore"):
        cuts = np.sort(np.concatenate([family.quantile(shares, *fit) for fit in fits.values()]))
        below = [family.cdf(cuts, *fit) for fit in fits.values()]
    parameters = {
        f"{group}_{parameter}": value
        for group, fit in fits.items()
        for parameter, value in zip(family.parameters, fit, strict=True)
    }
    tpr, fpr = (1 - share[::-1] if sign > 0 else share for share in below)
    return _steps(tpr, fpr), parameters
