"""Fail if the figures of the reports in one folder are not those of fresh ones in another."""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

COMPARED = ("title", "findings", "worries", "values", "tables", "data", "settings")


def differences(kept: Any, fresh: Any, where: str) -> Iterator[str]:
    """Name each place that differs by more than another processor's rounding."""
    if isinstance(kept, dict) and isinstance(fresh, dict) and kept.keys() == fresh.keys():
        for key in kept:
            yield from differences(kept[key], fresh[key], f"{where}/{key}")
    elif isinstance(kept, list) and isinstance(fresh, list) and len(kept) == len(fresh):
        for place, pair in enumerate(zip(kept, fresh, strict=True)):
            yield from differences(*pair, f"{where}/{place}")
    elif isinstance(kept, float) and isinstance(fresh, float):
        if not math.isclose(kept, fresh, rel_tol=1e-6, abs_tol=1e-9):
            yield f"{where}: {kept} is now {fresh}"
    elif kept != fresh:
        yield f"{where}: {kept!r:.100} is now {fresh!r:.100}"


def figures(folder: Path, names: list[str]) -> dict[str, Any]:
    """Read what is compared from each report that the folder has."""
    paths = [folder / name for name in names if (folder / name).exists()]
    records = {path.name: json.loads(path.read_bytes()) for path in paths}
    return {
        name: name in records and {key: records[name][key] for key in COMPARED} for name in names
    }


if __name__ == "__main__":
    kept, fresh = map(Path, sys.argv[1:])
    names = sorted(path.name for path in fresh.glob("*.json"))
    stale = list(differences(figures(kept, names), figures(fresh, names), "reports"))
    if stale or not names:
        sys.exit("\n".join([*stale[:20], "The committed reports are stale. Run: make reports"]))
    print(f"The {len(names)} committed reports are current.")
