"""Numbers such as 999 or -99 that stand for a gap, and are no amounts."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats, Ints
from analysis.core.errors import DataError, listing
from analysis.core.formatting import format_count
from analysis.core.notes import Note
from analysis.inputs.codebook.gaps import coded_gap, gap_codes
from analysis.inputs.outcome import value_label

# 99, 999.9, 9998, -88, 7777: what people type where they have no value.
FILLER = re.compile(r"-?(9+[5-9]|9+\.9+|88+|77+|666+|999+0+)")
# Below a column with no negative amounts, one digit serves as well.
NEGATIVE_DIGITS = range(-9, 0)
# A scale of a few steps from 0 or 1 is closed with 9, and often with 8 or 7 beside it.
LAST_DIGITS, TOP_OF_SCALE = (7, 8, 9), 5
MOST_IN_A_COLUMN, SHORTEST_FILLER = 6, 77
# Fewer other rows than this show too little of the column to call anything far from it.
FEWEST_OTHERS = 10
# How far from the rest a code lies, in units of the rest's whole range.
FAR, PLAINLY_FAR, VERY_FAR = 1, 3, 10
# A value that nothing else marks as a code, or that is next to the rest, must recur this often.
OFTEN = 5
# A column with more values than this is a measurement rather than a scale.
MOST_STEPS = 12
# Where this share of the other values end in 9, they are prices, and so is 999.
LIKE_PRICES = 0.4


def is_filler(number: float) -> bool:
    """Tell whether a number is written as codes for a gap are."""
    return FILLER.fullmatch(value_label(number)) is not None


def common_fillers() -> Floats:
    """List the likely codes of up to nine digits, for programs that cannot match a pattern."""
    sizes = [str(-digit) for digit in NEGATIVE_DIGITS]
    for length in range(1, 9):
        nines = "9" * length
        sizes += [nines + last for last in "56789"]
        sizes += [digit * (length + 1) for digit in "678"]
        sizes += [f"{nines}.{'9' * decimals}" for decimals in (1, 2) if length < 6]
        sizes += [nines + "0" * zeros for zeros in range(1, 10 - length) if length > 2]
    numbers = np.unique(np.array(sizes, np.float64))
    return np.concatenate([-numbers[::-1], numbers])


@np.errstate(over="ignore", invalid="ignore")
def find_codes(numbers: Floats, labelled: Iterable[float] = ()) -> list[float]:
    """Find the values at either end of a column that are codes, from the values alone.

    A value label on one number among unlabelled ones is a sign that it is a code.
    """
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    marked = set(labelled)
    if not low + 2 < high or not any(_is_worth_a_look(numbers, end, marked) for end in (low, high)):
        return []
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    n_low, n_high = (_n_candidates(values[::way], counts[::way], marked) for way in (1, -1))
    # The widest choice comes first, since 998 hides how far 999 is from the rest.
    choices = [(below, above) for below in range(n_low + 1) for above in range(n_high + 1)]
    for below, above in sorted(choices, key=sum, reverse=True)[:-1]:
        rest = slice(below, len(values) - above)
        ends = [np.arange(below)[::-1], np.arange(len(values) - above, len(values))]
        if len(values[rest]) > 1 and all(
            _are_codes(values[end], counts[end], values[rest], counts[rest], marked)
            for end in ends
            if len(end)
        ):
            return sorted(values[np.concatenate(ends)].tolist())
    return []


def _is_worth_a_look(numbers: Floats, end: float, marked: set[float]) -> bool:
    """Spare most columns the sorting: their ends are neither fillers nor far and repeated."""
    if is_filler(end) or end in marked or end in NEGATIVE_DIGITS or end == LAST_DIGITS[-1]:
        return True
    sample = numbers[:: len(numbers) // 1000 + 1]
    others = sample[np.isfinite(sample) & (sample != end)]
    if not np.isfinite(end) or len(others) == 0:
        return True
    return bool(np.abs(others - end).min() > VERY_FAR * np.ptp(others))


def _n_candidates(values: Floats, counts: Ints, marked: set[float]) -> int:
    """Count the values, from one end inwards, that could be codes."""
    for place, (value, count) in enumerate(zip(values[:MOST_IN_A_COLUMN], counts, strict=False)):
        is_typical = is_filler(value) or value in NEGATIVE_DIGITS or value in LAST_DIGITS
        could_be = is_typical or value in marked or (place == 0 and count >= OFTEN)
        if not could_be or value == 0 or np.isnan(gap_codes(np.array([coded_gap(value)]))[0]):
            return place
    return min(len(values), MOST_IN_A_COLUMN)


def _are_codes(
    codes: Floats, n_coded: Ints, rest: Floats, n_rest: Ints, marked: set[float]
) -> bool:
    """Judge the candidates at one end, the nearest first, against the values between the ends."""
    distance = np.abs(rest[[0, -1]] - codes[0]).min() / (rest[-1] - rest[0])
    is_below_zero = codes[0] < 0 <= rest[0]
    if set(codes) <= marked:
        return bool(distance >= FAR or is_below_zero or all(map(is_filler, codes)))
    if n_rest.sum() < FEWEST_OTHERS:
        return False
    if all(map(is_filler, codes)):
        if is_below_zero:
            return True
        # Years such as 92, 95 and 99 are far apart only beside their own narrow range.
        if abs(codes[0]) < 100 and codes[0] * rest[0] > 0 and abs(codes[0]) < 2 * abs(rest).max():
            return False
        if _are_like_prices(rest) and distance < VERY_FAR:
            return False
        # One 99 may be an outlier. One 999 far from all else is a code that was needed once.
        is_plain = abs(codes[0]) >= 999 and distance >= PLAINLY_FAR
        return bool(distance >= FAR and (n_coded.sum() > 1 or is_plain))
    if is_below_zero and all(code in NEGATIVE_DIGITS or is_filler(code) for code in codes):
        step = np.median(np.diff(rest))
        is_apart = rest[0] - codes[0] >= OFTEN * step and n_coded.sum() > 1
        is_spike = len(rest) > MOST_STEPS and n_coded.sum() >= 2 * OFTEN * n_rest[:OFTEN].max()
        return bool(is_apart or is_spike)
    if set(codes) <= set(LAST_DIGITS):
        is_scale = rest[0] in (0, 1) and rest[-1] <= TOP_OF_SCALE and (np.diff(rest) == 1).all()
        # A count thins out towards its top, so that a 9 is only its tail.
        is_full = n_rest[-1] >= max(OFTEN, 0.05 * n_rest.sum())
        return bool(is_scale and is_full and codes[-1] == 9 and n_coded.sum() >= OFTEN)
    return bool(distance >= VERY_FAR and len(rest) > MOST_STEPS and n_coded.min() >= OFTEN)


def _are_like_prices(values: Floats) -> bool:
    endings = [value_label(value)[-1] for value in values[-50:]]
    return len(values) > 2 and endings.count("9") >= LIKE_PRICES * len(endings)


def stray_codes(numbers: Floats, low: float, high: float) -> Bools:
    """Mark the fillers that lie far from the range that a column is known to have."""
    reach = PLAINLY_FAR * (high - low)
    floor = 0 if low >= 0 else low - reach
    far = (numbers > high + reach) | (numbers < floor)
    if far.any() and high > low:
        found = np.unique(numbers[far])
        is_digit = np.isin(found, NEGATIVE_DIGITS) & ((low >= OFTEN) | (low - found >= high - low))
        is_long = np.abs(found) >= SHORTEST_FILLER
        return np.isin(numbers, found[is_digit | (is_long & [is_filler(x) for x in found])])
    return np.zeros(len(numbers), dtype=bool)


def suspected_codes(values: pd.Series) -> str:
    """Name the codes that reading took for gaps in a column, with their rows, or give ``""``."""
    if values.dtype != np.float64 or not values.hasnans:
        return ""
    codes = pd.Series(gap_codes(values.to_numpy(), only_suspected=True)).value_counts()
    return listing(
        f"{value_label(code)} ({format_count(count, 'row')})"
        for code, count in codes.sort_index().items()
    )


def code_notes(data: pd.DataFrame, columns: Iterable[str]) -> list[Note]:
    """Say which codes a default model takes as gaps of their own kind."""
    return [
        Note(
            f"In {name!r}, {codes} lies far from the other values, so it is taken as a gap of its "
            "own kind. If it is an amount, name the column under numbers (--numbers).",
            "special-code",
        )
        for name in columns
        if (codes := suspected_codes(data[name]))
    ]


def refuse_codes(values: pd.Series) -> None:
    """Ask what a suspected code means, before a written formula leaves its rows out."""
    codes = suspected_codes(values)
    if codes:
        found = np.unique(gap_codes(values.to_numpy(), only_suspected=True))
        gaps = [f"{values.name}={value_label(code)}" for code in found[~np.isnan(found)]]
        flags = " ".join(f'--missing "{gap}"' for gap in gaps)
        raise DataError(
            f"{values.name!r} holds {codes}, far from its other values. If that means a gap, read "
            f"the file with missing={gaps!r} ({flags}). If it is a true value, read it with "
            f'numbers={values.name!r} (--numbers "{values.name}").'
        )
