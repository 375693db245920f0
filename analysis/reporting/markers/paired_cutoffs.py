"""Sensitivity and specificity compared between scores, at cut-offs that were fixed beforehand."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.core.formatting import format_estimate, format_level, format_p, format_percent
from analysis.core.labels import named
from analysis.discrimination.comparison.at_cutoffs import FEWEST_DISCORDANT, paired_shares
from analysis.discrimination.comparison.wald import holm
from analysis.inputs.privacy.cells import is_small
from analysis.reporting.markers.fixed_tests import FixedTest, fixed_tests
from analysis.reporting.markers.panel import MOST_FEATURED, Panel
from analysis.reporting.report import Report

MOST_PAIRS = 15
PAIR = ["first_test", "second_test"]
SPOKEN = {"sensitivity": ("finds", "with the event"), "specificity": ("clears", "without it")}


def pairs_of(panel: Panel) -> list[tuple[FixedTest, FixedTest]]:
    """Pair the cut-offs of different scores: all, or each score's first if they are many."""
    tests = fixed_tests(panel)
    every = (test for own in tests.values() for test in own)
    pairs = [(a, b) for a, b in combinations(every, 2) if a.score != b.score]
    if len(pairs) <= MOST_PAIRS:
        return pairs
    return list(combinations([own[0] for own in tests.values()][:MOST_FEATURED], 2))


def compare_cutoffs(panel: Panel) -> pd.DataFrame:
    """Give a row for each pair's sensitivities and specificities, but none with a small count."""
    sample, settings, rows = panel.sample, panel.settings, []
    for first, second in pairs_of(panel):
        for measure, members in zip(SPOKEN, sample.classes, strict=True):
            right = [(test.positive == sample.events)[members] for test in (first, second)]
            sampling = sample.sampling.take(members)
            cells = np.bincount(2 * right[0] + right[1], sampling.people(int(members.sum())))
            names = {"first_test": first.label, "second_test": second.label, "measure": measure}
            figures = paired_shares(right[0], right[1], sampling, settings.level)
            rows.append(names | figures | {"hidden": is_small(cells, settings.min_cell or 0).any()})
    table = pd.DataFrame(rows)
    table["p_holm"] = holm(table["p_value"].to_numpy())
    return table[~table["hidden"]].drop(columns="hidden").reset_index(drop=True)


def in_words(row: pd.Series, level: float) -> str:
    """Say what one comparison shows, by its p-value among all that were made."""
    verb, whom = SPOKEN[row["measure"]]
    first, second = row["first_test"], row["second_test"]
    shares = (
        f"Of those {whom}, {named(first)} {verb} {format_percent(row['first'])} and "
        f"{named(second)} {verb} {format_percent(row['second'])}"
    )
    if not row["only_first"] + row["only_second"]:
        return f"{shares}: here they never disagree."
    if math.isnan(row["p_holm"]):
        return f"{shares}: they disagree too seldom for a test."
    gap, low, high = (100 * row[name] for name in ("difference", "ci_low", "ci_high"))
    claim = "is more than chance explains" if row["p_holm"] < 1 - level else "could be chance"
    if row["p_holm"] >= 1 - level and (low > 0 or high < 0):
        claim += " among the comparisons that were made"
    points, p = format_estimate(gap, low, high, level, 1), format_p(row["p_holm"], named=True)
    return f"{shares}. The difference in percentage points, {points}, {claim} (Holm's {p})."


def show_paired_cutoffs(report: Report, panel: Panel) -> None:
    """Show every comparison, and put the first pair's among the findings."""
    table, settings, pairs = compare_cutoffs(panel), panel.settings, pairs_of(panel)
    if len(table) < 2 * len(pairs):
        report.say(f"A comparison is left out if it has a count under {settings.min_cell}.")
    if table.empty:
        return
    if panel.sample.sampling.independent:
        test = "The test is McNemar's exact one."
    else:
        test = (
            "McNemar's test cannot honour weights or clusters, so this is Wald's, with their "
            f"variance. It needs {FEWEST_DISCORDANT} people or clusters with a disagreement."
        )
    report.say(
        "Only first and only second count those whom one of the two alone got right. "
        f"{test} Holm's p-value allows for all the comparisons here; the intervals do not."
    )
    for place, ((first, second), rows) in enumerate(table.groupby(PAIR, sort=False)):
        words = " ".join(in_words(row, settings.level) for _, row in rows.iterrows())
        (report.finding if panel.stated and not place else report.say)(words)
        report.table(
            rows.drop(columns=PAIR).set_index("measure").rename(index=str.capitalize),
            f"{named(first)} (first) against {named(second)} (second), with "
            f"{format_level(settings.level)} intervals of the differences.",
            name=f"cut-off differences {place + 1}",
        )
    report.record(cutoff_differences=table)
