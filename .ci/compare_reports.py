"""Fail if the committed reports' figures are not those of a fresh run: COMMITTED FRESH."""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Processors differ in the last digits of a sum.
TOLERANCE = 1e-6
# Those digits send the search for the highest AUC to another, equally good, local optimum. Its AUCs
# then move in the fourth decimal. Its coefficients cannot be compared, and nor can what follows
# from them: its buffered AUC, tests and sentences.
SEARCHED = "05_maximize_auc"
SEARCHED_TOLERANCE = 1e-3
SEARCHED_SKIPS = (".findings", ".coefficients", "[3].buffered_auc", ".statistic", ".p_value")


def differences(old: Any, new: Any, place: str) -> Iterator[str]:
    """Yield each place at which two JSON values disagree."""
    searched = place.startswith(SEARCHED)
    if searched and place.endswith(SEARCHED_SKIPS):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from differences(old.get(key), new.get(key), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{position}]")
    elif isinstance(old, float) and isinstance(new, float):
        slack = SEARCHED_TOLERANCE if searched else TOLERANCE**2
        if not math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=slack):
            yield f"{place}: {old} is now {new}"
    elif old != new:
        yield f"{place}: {old!r:.100} is now {new!r:.100}"


def figures(path: Path) -> Any:
    """Read a report's JSON, but for the versions that made it and its checksums."""
    ignored = dict.fromkeys(("versions", "checksums", "seal"))
    return json.loads(path.read_bytes()) | ignored if path.exists() else None


def main(committed: Path, fresh: Path) -> str | None:
    """Give a message if any report is stale."""
    names = sorted(path.name for path in fresh.glob("*.json"))
    stale = [
        line
        for name in names
        for line in differences(figures(committed / name), figures(fresh / name), name)
    ]
    if stale or not names:
        return "\n".join([*stale[:20], "The reports are stale: run make reports and commit them."])
    print(f"The {len(names)} committed reports are current.")
    return None


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
