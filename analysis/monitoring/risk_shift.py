"""How far each predictor's change has moved the mean risk.

A sample of the later rows is scored twice: with the predictor as it is, and with it moved back to
its development distribution while the others stay. A number keeps its rank; a category gives up as
few rows as it can. The shifts need not add up to the whole change.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Bools, Floats, Ints
from analysis.models.model import Model
from analysis.monitoring.changes import Change, LevelChange, NumberChange

# Each predictor needs two scorings of every column, so a wide model gets a smaller sample.
MOST_ROWS, FEWEST_ROWS, CELLS = 20_000, 300, 5_000_000
CELLS_AT_ONCE = 2_000_000
# Shares that agree to this many digits are the same, but for rounding.
DIGITS = 9


def risk_shifts(
    model: Model, columns: pd.DataFrame, changes: Sequence[NumberChange | LevelChange], mass: Floats
) -> dict[str, float]:
    """Give the change in mean risk that is due to each predictor. Rows of no mass play no part."""
    shifts = {change.name: math.nan for change in changes}
    comparable = [change for change in changes if change.before.shares]
    if not comparable or not mass.any():
        return shifts
    size = int(np.clip(CELLS / len(changes) ** 2, FEWEST_ROWS, MOST_ROWS))
    rows = np.searchsorted(mass.cumsum(), (np.arange(size) + 0.5) * mass.sum() / size)
    sample, rng = columns.iloc[rows].reset_index(drop=True), np.random.default_rng(0)
    step = max(CELLS_AT_ONCE // (2 * sample.size), 1)
    for start in range(0, len(comparable), step):
        batch, frames = comparable[start : start + step], []
        for change in batch:
            if isinstance(change, NumberChange):
                pair = _numbers(change, rows, rng, model.takes_gaps)
            else:
                pair = _levels(model, change, rows, rng)
            frames += [sample.assign(**{change.name: values}) for values in pair]
        risks = expit(model.score_columns(pd.concat(frames, ignore_index=True)).log_odds)
        for change, (now, before) in zip(batch, risks.reshape(-1, 2, size), strict=True):
            shifts[change.name] = float(pd.Series(now - before).mean())
    return shifts


def _numbers(
    change: NumberChange, rows: Ints, rng: np.random.Generator, takes_gaps: bool
) -> list[pd.Series]:
    """Give the values as they are and as they were, both coarsened alike to the means of bins."""
    before, numbers, known = change.before, change.numbers[rows], change.known[rows]
    (distinct, held), ranks = change.tally, _uniform(len(rows), rng)
    place = np.searchsorted(distinct, numbers[known])
    ranks[known] = (held.cumsum()[place] - held[place] * ranks[known]) / (held.sum() or 1)
    target = np.searchsorted(np.cumsum(before.shares)[:-1], ranks)
    now, then = numbers.copy(), np.array(before.means)[target]
    if known.any():
        now[known] = _coarsened(change, ranks[known])
    was_gap = _gaps_before(change, known, rng) if takes_gaps else ~known
    # A gap that stays keeps its code.
    then = np.where(was_gap, np.where(known, np.nan, numbers), then)
    return [_like(change.values, values) for values in (now, then)]


def _coarsened(change: NumberChange, ranks: Floats) -> Floats:
    """Give for each rank the mean of the later values that share its bin, both now and before."""
    distinct, held = change.tally
    reached = np.append(0, held.cumsum() / held.sum()).round(DIGITS)
    edges = np.cumsum([change.shares, change.shares_before], axis=1)
    edges = np.unique(np.append(0, edges).round(DIGITS))
    means = []
    for low, high in pairwise(edges):
        first, last = reached.searchsorted(low, "right") - 1, reached.searchsorted(high)
        inside = np.diff(reached[first : last + 1].clip(low, high))
        means.append(inside / inside.sum() @ distinct[first:last])
    return np.array(means)[np.searchsorted(edges[1:-1], ranks)]


def _levels(
    model: Model, change: LevelChange, rows: Ints, rng: np.random.Generator
) -> list[pd.Series]:
    """Move rows at random from the levels that have gained to those that have lost."""
    now, bins, known = (
        change.values.iloc[rows].astype(object),
        change.bins[rows],
        change.known[rows],
    )
    named = pd.DataFrame({change.name: pd.Series(change.before.levels, dtype="str")})
    if change.values.dtype.kind in "iuf":
        named = named.astype(float)
    levels = model.codebook.read(named, [change.name]).data[change.name].to_numpy(object)
    gains = (change.shares - change.shares_before).round(DIGITS)
    # The pool of rare levels has no name to move a row to.
    losses, then = np.maximum(-gains[:-1], 0), now.to_numpy(copy=True)
    if losses.any():
        leaves = known & (_uniform(len(rows), rng) * change.shares[bins] < gains[bins])
        then[leaves] = _draw(levels, losses, leaves, rng)
    if model.takes_gaps:
        was_gap = _gaps_before(change, known, rng)
        filled = ~known & ~was_gap
        then[filled] = _draw(levels, change.shares_before[:-1], filled, rng)
        then[was_gap] = np.nan
    return [pd.Series(values).infer_objects() for values in (now.to_numpy(), then)]


def _gaps_before(change: Change, known: Bools, rng: np.random.Generator) -> Bools:
    """Fill or make as few gaps as will bring their share back."""
    rise, draws = change.gaps - (change.before.gaps or 0), _uniform(len(known), rng)
    if not round(rise, DIGITS):
        return ~known
    return np.where(known, draws * (1 - change.gaps) < -rise, draws * change.gaps >= rise)


def _draw(levels: np.ndarray, shares: Floats, rows: Bools, rng: np.random.Generator) -> np.ndarray:
    places = np.searchsorted(shares.cumsum()[:-1] / shares.sum(), _uniform(int(rows.sum()), rng))
    return levels[places]


def _uniform(size: int, rng: np.random.Generator) -> Floats:
    """Give evenly spaced shares in a random order, which vary less than independent ones."""
    return (rng.permutation(size) + 0.5) / max(size, 1)


def _like(original: pd.Series, numbers: Floats) -> pd.Series:
    """Turn days back into dates or durations, for a model that reads those."""
    if original.dtype.kind not in "mM":
        return pd.Series(numbers)
    days = pd.Series(pd.to_timedelta(numbers * 86_400, unit="s"))
    return days if original.dtype.kind == "m" else days + pd.Timestamp(0, tz=original.dt.tz)
