"""Fail if the committed reports' figures are not those of a fresh run: COMMITTED FRESH."""

import json
import sys
from pathlib import Path
from typing import Any

from analysis.reporting.record.comparison import differences


def record(path: Path) -> Any:
    """Read a report's JSON."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def main(committed: Path, fresh: Path) -> str | None:
    """Give a message if any report is stale."""
    names = sorted(path.name for path in fresh.glob("*.json"))
    stale = [
        line
        for name in names
        for line in differences(record(committed / name), record(fresh / name), name)
    ]
    if stale or not names:
        return "\n".join([*stale[:20], "The reports are stale: run make reports and commit them."])
    print(f"The {len(names)} committed reports are current.")
    return None


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
