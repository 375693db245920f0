"""Dates, read only where the order of day and month is known."""

import re

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats

MONTH_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\.\d\d?\.\d{4}"
    rf"|\d\d\.\d\d\.\d\d|\d\d?[- ]?{MONTH_NAME}[- ]?\d\d(?:\d\d)?|{MONTH_NAME} \d\d?, \d{{4}})"
    r"(?:[T :]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
DAYS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y"),
)
TIMES = ("", " %H:%M", " %H:%M:%S", ":%H:%M:%S")
ISO = r"\d{4}[-/]\d\d?[-/]\d\d?(?:[T ].*)?"
# 01.2024 is a month, though it could pass for a number.
YEAR = "(?:19|20)[0-9][0-9]"
MONTH, MONTH_FORMAT = f"^(?:0[1-9]|1[0-2])[.]{YEAR}$", "%m.%Y"
# 2024-01, 01/2024, Jan-24 and 2024年1月31日 are not read as dates, but have that role.
DATE_OR_MONTH = re.compile(
    rf"{DATE.pattern}|{YEAR}[-/年](?:0?[1-9]|1[0-2])月?|(?:0?[1-9]|1[0-2])[-/]{YEAR}"
    rf"|{YEAR}[.年]\d\d?[.月]\d\d?日?|{MONTH_NAME}[- ]\d\d(?:\d\d)?",
    re.IGNORECASE,
)
FIRST_DATES = 50
CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"


def read_dates(found: pd.Series, date_format: str | None) -> pd.Series:
    """Read each cell that is in the given format, in ISO's, or can mean only one day."""
    dates = pd.Series(pd.NaT, index=found.index, dtype="datetime64[us]")
    if date_format:
        dates = _in_format(found, date_format)
    is_iso = dates.isna() & found.str.fullmatch(ISO)
    dates[is_iso] = _parse(found[is_iso], "ISO8601")
    rest = found[dates.isna() & found.notna()]
    rest = rest[np.array([DATE.fullmatch(cell) is not None for cell in rest], dtype=bool)]
    if len(rest):
        # A cell with the month first, in a column with the day first, is a sign of a mix-up.
        other_order = {"%d": "%m", "%m": "%d"}.get((date_format or "")[:2])
        days = [day for day in DAYS if day[:2] != other_order or "%m" not in day]
        readings = pd.concat([_in_format(rest, day) for day in days], axis=1)
        earliest = readings.min(axis=1)
        dates[rest.index] = earliest.where(earliest == readings.max(axis=1))
    return dates


def find_date_format(found: pd.Series) -> tuple[pd.Series, str | None] | None:
    """Give distinct cells as dates with their format, if all the formats that fit them agree."""
    if not DATE.fullmatch(found.iloc[0]):
        return None
    local = found[~found.str.fullmatch(ISO)]
    days = list(DAYS) if len(local) else []
    for cells in (local.head(FIRST_DATES), local):
        days = [day for day in days if _in_format(cells, day).notna().all()]
    date_format = days[0] if len(days) == 1 else None
    dates = read_dates(found, date_format)
    return (dates, date_format) if dates.notna().all() else None


def read_seconds(found: pd.Series) -> Floats:
    """Read hours and minutes such as ``99:48`` or ``09:30:15``, as other formats store them."""
    parts = found.str.extract(f"^{CLOCK}$").replace("", np.nan).astype(np.float64)
    return (3600 * parts[0] + 60 * parts[1] + parts[2].fillna(0)).to_numpy()


def _in_format(found: pd.Series, day: str) -> pd.Series:
    dates = _parse(found, day)
    for time in TIMES[1:] if "%H" not in day else ():
        timed = dates.isna() & found.str.contains(":", regex=False)
        if timed.any():
            dates[timed] = _parse(found[timed], day + time)
    return dates


def _parse(found: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(found, format=form, utc=True, errors="coerce")
    return dates.dt.tz_localize(None).dt.as_unit("us")
