"""Finding a known column in another file, whatever its case and spacing there."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable


def match_headers(names: Iterable[str], headers: Iterable[str]) -> dict[str, str]:
    """Give the header of each name: its own, or else the one header that is spelt much like it."""
    names, headers = list(names), list(headers)
    matched = {name: name for name in set(names) & set(headers)}
    wanted = [name for name in names if name not in matched]
    if wanted:
        free = [header for header in headers if header not in matched]
        n_wanted, n_free = (Counter(map(_loosely, side)) for side in (wanted, free))
        by_key = {_loosely(header): header for header in free}
        for name in wanted:
            if n_wanted[key := _loosely(name)] == n_free[key] == 1:
                matched[name] = by_key[key]
    return matched


def _loosely(header: str) -> str:
    # R writes "blood pressure" as blood.pressure, and SAS as BLOOD_PRESSURE.
    words = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"(?<!\d)[\s_.]+|[\s_.]+(?!\d)", "", words)
