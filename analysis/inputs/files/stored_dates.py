"""Dates in SAS, Stata and SPSS files, where only a column's format tells them from numbers.

Times of day and durations stay numbers, in seconds.
"""

import re
from typing import Literal

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Floats

Program = Literal["SAS", "Stata", "SPSS"]

DAY = 86_400
# Seconds from 1970 to each program's day 0, and to the ends of the years 1 to 9999.
SAS_AND_STATA_ZERO, SPSS_ZERO = -3_653 * DAY, -141_428 * DAY
EARLIEST, LATEST = -719_162 * DAY, 2_932_897 * DAY

# The prefix of a date format in one of SAS's languages, such as EURDFDE or DEUDFDE.
_LANGUAGE = "[A-Z]{3}DF"
SAS_DAYS = re.compile(
    r"DATE|DAY|DOWNAME|JULDAY|JULIAN|MINGUO|MONNAME|MONTH|MONYY|NENGO|PDJUL[GI]|QTRR?|YEAR|YYMON"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYQZ|WEEK(DATE|DATX|DAY|[UVW])|YYWEEK[UVW]"
    rf"|WORDDAT[EX]|HDATE|HEBDATE|[BE]8601DA|[IN][SD]8601DA|NLDATE\w*|JDATE\w+|JNENGOW?"
    rf"|{_LANGUAGE}(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
SAS_SECONDS = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|NLDATM\w*|JNENGOTW?"
    rf"|([BE]|[IN][SD])8601(D[NTXZ]|LX)|{_LANGUAGE}DT"
)
SAS_TIMES = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM\w+|([BE]|[IN][SD])8601(T[MXZ]|LZ)")
SPSS_SECONDS = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR")
SPSS_TIMES = re.compile(r"[DM]?TIME")

# %td is also written %d. A year (%ty) is stored as the number that it shows, and stays one.
STATA_UNIT = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
STATA_CLOCK = re.compile(r"(?:[Hh][Hh]|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[:_. ]|!.)+")
STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
# Stata's %tC counts the leap second that came just before each of these months.
LEAP_MONTHS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    "datetime64[s]",
)


def format_name(form: str) -> str:
    """``yesno3.`` is the format YESNO at a width of 3. No name ends in a digit."""
    return form.upper().rstrip("0123456789.")


def as_seconds(values: Floats, form: str, program: Program) -> Floats | None:
    """Give times of day or durations in seconds, or None if the format shows something else."""
    if program != "Stata":
        times = SAS_TIMES if program == "SAS" else SPSS_TIMES
        return values if times.fullmatch(format_name(form)) else None
    # Stata has no durations. They are kept as moments early in 1960, of which the clock is shown.
    unit = STATA_UNIT.fullmatch(form)
    shows_clock = unit and unit[1] in ("c", "C") and STATA_CLOCK.fullmatch(unit[2])
    return values / 1000 if shows_clock and not (abs(values) > 366_000 * DAY).any() else None


def as_dates(values: Floats, form: str, program: Program) -> pa.Array | None:
    """Give the dates, or None if the format shows something else. Impossible ones become gaps."""
    seconds = _since_1970(values, form, program)
    if seconds is None:
        return None
    possible = (seconds >= EARLIEST) & (seconds < LATEST)
    fraction, whole = np.modf(np.where(possible, seconds, 0))
    # A double holds a moment of our own time to a few microseconds only.
    microseconds = whole.astype(np.int64) * 10**6 + 10 * np.round(fraction * 1e5).astype(np.int64)
    return pa.array(microseconds, pa.timestamp("us"), mask=~possible)


def _since_1970(values: Floats, form: str, program: Program) -> Floats | None:
    name = format_name(form)
    if program == "SPSS" and SPSS_SECONDS.fullmatch(name):
        return values + SPSS_ZERO
    if program == "SAS" and SAS_SECONDS.fullmatch(name):
        return _from_sas_calendar(values + SAS_AND_STATA_ZERO)
    if program == "SAS" and SAS_DAYS.fullmatch(name):
        return _from_sas_calendar(np.floor(values) * DAY + SAS_AND_STATA_ZERO)
    if program == "Stata" and (unit := STATA_UNIT.fullmatch(form)):
        return _stata_seconds(values, unit[1] or "d")
    return None


def _from_sas_calendar(seconds: Floats) -> Floats:
    """SAS has no leap day in 4000 or 8000, which would shift its much-used 31DEC9999."""
    skipped = np.array(["4000-02-29", "8000-02-28"], "datetime64[s]").astype(np.int64)
    return seconds + DAY * np.searchsorted(skipped, seconds, side="right")


def _stata_seconds(values: Floats, unit: str) -> Floats:
    if unit in "cC":
        seconds = values / 1000 + SAS_AND_STATA_ZERO
        if unit == "C":
            leaps = np.sort(LEAP_MONTHS).astype(np.int64) + np.arange(len(LEAP_MONTHS))
            seconds -= np.searchsorted(leaps, seconds, side="right")
        return seconds
    periods = np.floor(values)
    if unit == "d":
        return periods * DAY + SAS_AND_STATA_ZERO
    if unit == "w":
        # Every year has 52 weeks, of which the first starts on 1 January.
        years, weeks = np.divmod(periods, 52)
        return _month_starts(12 * years) + weeks * 7 * DAY
    return _month_starts(periods * STATA_MONTHS[unit])


def _month_starts(months_since_1960: Floats) -> Floats:
    known = abs(months_since_1960) < 12 * 10_000
    months = np.datetime64("1960-01") + np.where(known, months_since_1960, 0).astype(np.int64)
    return np.where(known, months.astype("datetime64[s]").astype(np.int64), np.nan)
