"""Dates that are stored as whole numbers."""

import numpy as np

from analysis.core.arrays import Bools, Ints
from analysis.inputs.roles.shapes import Shape

FIRST_YEAR, LAST_YEAR = 1900, 2060
# The years 2000 to 2035 as days since 1970 (R) or 1960 (SAS, Stata), in Excel, and in Unix seconds.
DAYS, EXCEL_DAYS, SECONDS = (10_957, 27_759), (36_526, 49_674), (946_684_800, 2_082_758_400)
# With this many different days, each weekday would turn up by chance.
MANY_DAYS = 50


def is_calendar(shape: Shape, *, hinted: bool) -> bool:
    """Tell whether numbers are dates. A count of days could be an amount, so a header helps."""
    numbers = shape.distinct
    if shape.avoids_repeats and not np.diff(numbers).max() > 1:
        return False
    if _is_written_date(numbers):
        return True
    if shape.count >= MANY_DAYS or hinted:
        for per_second in (1, 1000, 10**6, 10**9):
            if _within(numbers // per_second, SECONDS):
                return shape.rows_each < 1.5 or hinted or not (numbers % 60).any()
    if not (_within(numbers, DAYS) or _within(numbers, EXCEL_DAYS)):
        return False
    if hinted:
        return True
    if shape.count < MANY_DAYS or np.gcd.reduce(np.diff(numbers)) % 5 == 0:
        return False
    skips_weekdays = len(np.unique(numbers % 7)) < 7
    # Amounts have tails, and do not keep to so narrow a band.
    is_narrow = numbers[-1] - numbers[0] < numbers[0] / 5
    return bool(skips_weekdays or (is_narrow and shape.is_even and not shape.avoids_repeats))


def are_years(numbers: Ints) -> bool:
    """Tell whether numbers could all be years, which are amounts and no keys."""
    return bool(_is_year(numbers).all())


def _is_written_date(numbers: Ints) -> bool:
    """Recognise 201801, 20181 for a quarter, 20180131, 31012018, 1312018 and 20180131235959."""
    if _is_year(numbers // 100).all() and _is_month(numbers % 100).all():
        return True
    years, quarters = np.divmod(numbers, 10)
    if _is_year(years).all() and set(quarters) == {1, 2, 3, 4} and years[0] < years[-1]:
        return True
    for days in (numbers, numbers // 10**4, numbers // 10**6):
        if (_is_year(days // 10**4) & _is_month(days // 100 % 100) & _is_day(days % 100)).all():
            return True
    if numbers[0] < 10**4 or not _is_year(numbers % 10**4).all():
        return False
    first, second = np.divmod(numbers // 10**4, 100)
    day_first = _is_month(second) & (first <= 31)
    return bool(
        len(numbers) > 2 and (day_first.all() or (_is_month(first) & _is_day(second)).all())
    )


def _within(numbers: Ints, window: tuple[int, int]) -> bool:
    return bool(window[0] <= numbers[0] and numbers[-1] <= window[1])


def _is_year(numbers: Ints) -> Bools:
    return (numbers >= FIRST_YEAR) & (numbers <= LAST_YEAR)


def _is_month(numbers: Ints) -> Bools:
    return (numbers >= 1) & (numbers <= 12)


def _is_day(numbers: Ints) -> Bools:
    return (numbers >= 1) & (numbers <= 31)
