"""Time each step beside its peers, on the same input, and check that the answers agree.

The exit status is 1 if any answers differ. A missed goal is only reported: a busy machine can
cause one.
"""

import argparse
import math
import sys

import numpy as np

from benchmarks import contests
from benchmarks.contests import Contest
from benchmarks.imputation_contest import IMPUTATION_CONTESTS
from benchmarks.r_peers import MissingPeerError
from benchmarks.timing import best_of, describe_machine, format_seconds

CONTESTS = contests.CONTESTS | IMPUTATION_CONTESTS


def run(name: str, contest: Contest) -> bool:
    """Print one row's times and verdict, and tell whether every peer agreed with us."""
    print(f"\n{name}: {contest.work}")
    ours = best_of(contest.ours)
    print(f"  {'auc-workbook':<28}{format_seconds(ours.seconds):>10}")
    ratios, agreed = [], True
    for peer, call in contest.peers.items():
        try:
            theirs = best_of(call)
        except (ImportError, MissingPeerError) as error:
            print(f"  {peer:<28}skipped: {error}")
            continue
        gaps = np.abs(np.subtract(np.asarray(ours.answer), theirs.answer))
        agrees = bool(np.all(gaps <= contest.tolerance))
        agreed &= agrees
        # Rounded down, so that a near miss does not read as the goal.
        ratios.append(math.floor(10 * theirs.seconds / ours.seconds) / 10)
        print(
            f"  {peer:<28}{format_seconds(theirs.seconds):>10}{ratios[-1]:>8.1f}x   "
            f"{'agrees' if agrees else 'DIFFERS'} (largest gap {gaps.max():.1g})"
        )
    print(f"  goal {contest.goal}x: {verdict(contest, ratios)}", flush=True)
    return agreed


def verdict(contest: Contest, ratios: list[float]) -> str:
    """Judge by the fastest peer. With one skipped, a goal can be missed but not met."""
    if ratios and min(ratios) < contest.goal:
        return f"MISSED, at {min(ratios):.1f}x"
    if len(ratios) < len(contest.peers):
        return "not judged, as a peer was skipped"
    return f"met, at {min(ratios):.1f}x"


def main() -> int:
    """Run the rows that the command line names, or all of them."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"Any of: {', '.join(CONTESTS)}.")
    rows = parser.parse_args().rows or list(CONTESTS)
    if unknown := [row for row in rows if row not in CONTESTS]:
        parser.error(f"there is no row {unknown[0]!r}: choose from {', '.join(CONTESTS)}")
    print(describe_machine())
    agreed = [run(row, CONTESTS[row]()) for row in rows]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
