"""Dates, read only where their order of day and month is certain."""

import re

import pandas as pd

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
FORMATS = (
    *("ISO8601", "%d%b%Y:%H:%M:%S"),
    *(day + time for day in DAYS for time in ("", " %H:%M", " %H:%M:%S")),
)


def read_dates(found: pd.Index) -> pd.DatetimeIndex | None:
    """Read distinct cells as dates, if all the formats that fit them agree."""
    if not DATE.fullmatch(found[0]):
        return None
    readings = []
    for form in FORMATS:
        try:
            readings.append(pd.to_datetime(found, format=form, utc=True).tz_localize(None))
        except ValueError:
            continue
    return readings[0] if readings and all(map(readings[0].equals, readings)) else None
