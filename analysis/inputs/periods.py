"""A column of dates, numbers or labels as periods in the order of time."""

import calendar
import re

import numpy as np
import pandas as pd

from analysis.core.errors import DataError
from analysis.inputs.outcome import value_label

# Labels are periods as they stand, up to this many.
MOST_LABELS = 60
# Dates are cut into the shortest unit that gives at most this many periods, of this many rows.
MOST_PERIODS, ROWS_A_PERIOD = 24, 200
UNITS = {"D": "%Y-%m-%d", "W": "week to %Y-%m-%d", "M": "%Y-%m", "Q": "%Y Q%q", "Y": "%Y"}
CODED_DATES = {"%Y%m": r"(19|20)\d{4}", "%Y%m%d": r"(19|20)\d{6}"}
MOST_BANDS = 8
MONTHS = {
    name.casefold(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}


def periods_of(values: pd.Series) -> pd.Series:
    """Give each row's period, as an ordered category. A gap stays a gap."""
    if values.nunique() < 2:
        raise DataError(f"{values.name!r} has under two values, so it makes no periods.")
    if values.dtype.kind in "iuf" and values.nunique() > MOST_LABELS:
        values = _decoded_dates(values)
    if values.dtype.kind == "M":
        return _calendar_periods(values.dt.tz_localize(None))
    if values.nunique() > MOST_LABELS:
        if values.dtype.kind in "iuf":
            return _bands(values)
        raise DataError(
            f"{values.name!r} has {values.nunique():,} values that are neither dates nor numbers, "
            "too many for periods. If they are dates, give their date_format in a codebook."
        )
    labels = values.astype(object).map(value_label, na_action="ignore")
    if values.dtype.kind != "O" or (values.dtype == "category" and values.cat.ordered):
        order = list(map(value_label, values.dropna().drop_duplicates().sort_values()))
    else:
        order = _in_order_of_time(list(labels.dropna().unique()), str(values.name))
    return labels.astype(pd.CategoricalDtype(order, ordered=True))


def _decoded_dates(numbers: pd.Series) -> pd.Series:
    """Read 201801 or 20180131 as a date, if every number is one."""
    words = numbers.astype(object).map(value_label, na_action="ignore").astype("str")
    for form, pattern in CODED_DATES.items():
        if words.dropna().str.fullmatch(pattern).all():
            dates = pd.to_datetime(words, format=form, errors="coerce")
            if dates.count() == numbers.count():
                return dates
    return numbers


def _calendar_periods(dates: pd.Series) -> pd.Series:
    most = int(np.clip(dates.count() // ROWS_A_PERIOD, 2, MOST_PERIODS))
    sizes = {unit: dates.dt.to_period(unit).nunique() for unit in UNITS}
    several = [unit for unit in UNITS if sizes[unit] > 1]
    if not several:
        raise DataError(f"All of {dates.name!r} falls on one day, so it makes no periods.")
    fewest = max(most, min(sizes[unit] for unit in several))
    size = max(sizes[unit] for unit in several if sizes[unit] <= fewest)
    # Dates that all fall on the first of a month are months.
    unit = [unit for unit in several if sizes[unit] == size][-1]
    codes, found = pd.factorize(dates.dt.to_period(unit), sort=True)
    periods = pd.Categorical.from_codes(codes, found.strftime(UNITS[unit]), ordered=True)
    return pd.Series(periods, dates.index, name=dates.name)


def _bands(numbers: pd.Series) -> pd.Series:
    numbers = numbers.where(np.isfinite(numbers))
    n_bands = int(np.clip(numbers.count() // ROWS_A_PERIOD, 2, MOST_BANDS))
    starts = numbers.quantile(np.arange(1, n_bands) / n_bands, interpolation="higher")
    words = [f"{start:,.12g}" for start in starts.unique()]
    labels = [f"before {words[0]}", *(f"from {word}" for word in words)]
    return pd.cut(numbers, [-np.inf, *starts.unique(), np.inf], right=False, labels=labels)


def _in_order_of_time(labels: list[str], name: str) -> list[str]:
    """Sort labels such as 2023-Q4, Q1 2024, Mar 2024 or wave 10 by year, then by the rest."""

    def place(label: str) -> list[int]:
        parts = re.findall(r"\d+|[^\W\d_]+", label.casefold())
        years = [int(part) for part in parts if part.isdecimal() and len(part) == 4]
        numbers = [int(part) for part in parts if part.isdecimal() and len(part) != 4]
        months = [MONTHS[part] for part in parts if part in MONTHS]
        # Beside a month or a quarter, two digits are the year: Jan-24, Q1 24.
        if not years and len(months + numbers) == 2:
            years = [int(part) for part in parts if part.isdecimal() and len(part) == 2][:1]
        return years + months + numbers

    places = [tuple(place(label)) for label in labels]
    if not all(places) or len(set(places)) < len(places):
        raise DataError(
            f"The labels of {name!r} do not show their order in time. Give a column of dates or "
            "numbers, or of labels such as 2024-03 or 2024 Q1."
        )
    return sorted(labels, key=place)
