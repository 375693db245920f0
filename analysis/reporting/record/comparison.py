"""Telling whether two runs gave the same report, but for what depends on the machine."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from analysis.core.bundled import PACKAGE
from analysis.core.files import checksum

SOURCE_FILES = (".py", ".css", ".html", ".js")
NOT_FIGURES = dict.fromkeys(("versions", "checksums", "seal", "made_from"))
# Processors differ in the last digits of a sum.
TOLERANCE = 1e-6
# Those digits send the search for the highest AUC to another, equally good, local optimum. Its AUCs
# then move in the fourth decimal. Its coefficients cannot be compared, and nor can what follows
# from them: its buffered AUC, tests and sentences.
SEARCHED = "05_maximize_auc"
SEARCHED_TOLERANCE = 1e-3
SEARCHED_SKIPS = (".findings", ".coefficients", "[3].buffered_auc", ".statistic", ".p_value")


def made_from(*inputs: object) -> str:
    """Sum up the package's source together with whatever else makes a report."""
    files = [path for path in PACKAGE.rglob("*") if path.suffix in SOURCE_FILES]
    sources = {path.relative_to(PACKAGE).as_posix(): checksum(path) for path in files}
    return hashlib.sha256(json.dumps([sources, inputs], sort_keys=True).encode()).hexdigest()


def differences(old: Mapping[str, Any], new: Mapping[str, Any], name: str) -> list[str]:
    """List the places at which the figures of two records of the named report disagree."""
    return list(_differences({**old, **NOT_FIGURES}, {**new, **NOT_FIGURES}, name))


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    searched = place.startswith(SEARCHED)
    if searched and place.endswith(SEARCHED_SKIPS):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from _differences(old.get(key), new.get(key), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, f"{place}[{position}]")
    elif isinstance(old, float) and isinstance(new, float):
        slack = SEARCHED_TOLERANCE if searched else TOLERANCE**2
        if not math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=slack):
            yield f"{place}: {old} is now {new}"
    elif old != new:
        yield f"{place}: {old!r:.100} is now {new!r:.100}"
