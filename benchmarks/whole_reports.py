"""Time the default ``workbook report`` beside that of an earlier commit.

Check that commit out first: git worktree add ../earlier 83ae114
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import panel
from benchmarks.commands import CHECKOUT, Cost, run_workbook
from benchmarks.timing import describe_machine

# Each table's outcome, and how many times as fast as release 0.1.0 its report should be.
TABLES = {"admissions": ("admit", 1.5), "caravan": ("Purchase", 2), "lending_club": ("y", 2)}


def file_of(name: str, folder: Path) -> Path:
    """Give a bundled file, or write the training rows of one of the panel's tables."""
    if (bundled := CHECKOUT / "data" / f"{name}.csv").exists():
        return bundled
    table, is_training = panel.load(panel.OPEN[name])
    table[is_training].to_csv(path := folder / f"{name}.csv", index=False)
    return path


def report(checkout: Path, file: Path, outcome: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        words = ["report", file, "--outcome", outcome, "--out", Path(folder, "report.html")]
        return run_workbook(words, checkout, memory=False)


def main() -> None:
    """Let the two take turns, and print the quickest run of each."""
    parser = argparse.ArgumentParser("python -m benchmarks.whole_reports", description=__doc__)
    parser.add_argument("earlier", type=Path, metavar="CHECKOUT")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--runs", type=int, default=2, help="The first may have to compile.")
    options = parser.parse_args()
    print(describe_machine())
    for name in options.tables:
        outcome, goal = TABLES[name]
        with tempfile.TemporaryDirectory() as folder:
            file = file_of(name, Path(folder))
            turns = [
                [report(checkout, file, outcome) for checkout in (options.earlier, CHECKOUT)]
                for _ in range(options.runs)
            ]
        earlier, now = map(min, zip(*turns, strict=True))
        ratio = earlier.seconds / now.seconds
        print(f"\n{name}\n  earlier{earlier}\n  now    {now}")
        print(
            f"  goal {goal}x: {'met' if ratio >= goal else 'MISSED'}, at {ratio:.2f}x", flush=True
        )


if __name__ == "__main__":
    main()
