"""The cut-offs that the report gives for each score, with their intervals and optimism."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.csv_export import write_csv
from analysis.core.errors import SettingError
from analysis.core.formatting import format_count, format_number, format_percent
from analysis.core.provenance import arguments_of, check_arguments
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.cutoffs.best import Criterion, CutoffOptimism
from analysis.discrimination.cutoffs.measures import locate
from analysis.discrimination.explorer.thresholds import LEAST_PEOPLE, round_threshold, rule_text
from analysis.discrimination.explorer.widget import CutoffExplorer, explore_cutoffs
from analysis.reporting.markers.panel import Panel, n_values
from analysis.reporting.small_cells import can_show_cutoffs

STATED, ONLY = "Stated", "The only one"
YOUDEN, LEAST_COST, TOP_LEFT = "Youden", "Least cost", "Top left"
CRITERIA = {"youden": YOUDEN, "cost": LEAST_COST, "topleft": TOP_LEFT}
# The cut-offs that are found by reaching a target, and the measure that must reach it.
TARGETED = {"Rule out": "sensitivity", "Rule in": "specificity"}
MOST_TIES = 5
MOST_COLUMNS = 4
SHARES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
CELLS = {"tp": "Found", "fn": "Missed", "tn": "Cleared", "fp": "False alarms"}
RATIOS = {"lr_positive": "LR+", "lr_negative": "LR−"}


@dataclass(frozen=True, eq=False)
class Choices:
    """One score's cut-offs.

    Attributes
    ----------
    curve : RocCurve
    table : DataFrame
        A row for each: its ``basis`` and ``rule``, the columns of ``RocCurve.at``, and the limits
        of each measure as ``sensitivity_low`` and so on.
    criterion : str
        The basis of the best cut-offs.
    n_best : int
        How many cut-offs tie for best: 0 if none beats treating everybody alike.
    optimism : CutoffOptimism or None
    withheld : bool
        Whether some were left out for a small count.
    """

    curve: RocCurve
    table: pd.DataFrame
    criterion: str
    n_best: int
    optimism: CutoffOptimism | None
    withheld: bool = False

    def leading(self) -> pd.DataFrame:
        """Give the row that sums the score up, if any: the first stated, or else the first best."""
        return self.table[self.table["basis"].isin([STATED, ONLY, self.criterion])].head(1)

    def shown(self) -> list[pd.DataFrame]:
        """Lay the table out for reading: a column for each cut-off, in parts that fit a page."""
        columns = {}
        for rule, same in self.table.groupby("rule", sort=False):
            row = same.iloc[0].to_dict()
            if STATED not in same["basis"].to_numpy():
                # A cut-off that was found in two ways takes the wider limits.
                row |= {**same.filter(like="_low").min(), **same.filter(like="_high").max()}
            cells = {
                title: _with_limits(row, name, format_percent) for name, title in SHARES.items()
            }
            cells |= {title: _with_limits(row, name, _ratio) for name, title in RATIOS.items()}
            cells |= {title: format_count(row[name]) for name, title in CELLS.items()}
            columns[f"{', '.join(same['basis'].unique())}: {rule}"] = cells
        table = pd.DataFrame(columns)
        starts = range(0, len(columns), MOST_COLUMNS)
        return [table.iloc[:, start : start + MOST_COLUMNS] for start in starts]

    def save(self, path: Path) -> None:
        """Write the table, unrounded, as CSV."""
        write_csv(self.table, path)

    def explorer(self, panel: Panel) -> CutoffExplorer | None:
        """Give an explorer that starts at the leading cut-off, if there is room to move."""
        start = next(iter(self.leading()["threshold"]), None)
        curve = self.curve
        if panel.settings.min_cell is not None:
            return None
        if curve.name not in panel.featured or n_values(curve) <= 2 or curve.n < 3 * LEAST_PEOPLE:
            return None
        listed = self.table["threshold"]
        return explore_cutoffs(curve, start, include=listed, prevalence=panel.settings.prevalence)


def _ratio(value: float) -> str:
    return format_number(value, 2)


def _with_limits(row: dict[str, Any], name: str, show: Any) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    if np.isnan([row[name], low, high]).any():
        return show(row[name])
    # Spaces that do not break keep an interval on one line.
    return f"{show(row[name])} " + f"({show(low)}\xa0to\xa0{show(high)})".replace("%", "")


def rule_at(curve: RocCurve, threshold: Any) -> str:
    """Write a threshold that was found in the data as the roundest rule with the same table."""
    point = _point(curve, threshold)
    if not 0 < point < n_values(curve):
        return "everybody" if point else "nobody"
    return rule_text(curve.sample, round_threshold(curve.sample, point, point))


def _point(curve: RocCurve, threshold: Any) -> int:
    return 0 if pd.isna(threshold) else int(locate(curve.sample, threshold)[0][0])


def _rounded(curve: RocCurve, found: pd.DataFrame) -> list[Any]:
    """Give round thresholds for the rows of a table that call some positive and some not."""
    sample, rounded = curve.sample, []
    for point in (_point(curve, threshold) for threshold in found["threshold"]):
        if 0 < point < n_values(curve):
            value = round_threshold(sample, point, point)
            rounded.append(value if sample.grades is None else sample.grades[int(value)])
    return rounded


@dataclass(frozen=True, eq=False)
class Listed:
    """One score's cut-offs before they are measured: each one's basis and threshold."""

    curve: RocCurve
    method: str
    bases: list[str]
    thresholds: list[Any]
    n_best: int
    withheld: bool
    has_intervals: bool
    has_optimism: bool


def searchable(panel: Panel) -> list[RocCurve]:
    """Give the featured curves that have more than one cut-off to choose from."""
    return [curve for curve in panel.featured.values() if n_values(curve) > 2]


def rule_of(panel: Panel, best: Mapping[str, pd.DataFrame]) -> tuple[str, float | None]:
    """Give the method and the cost with which ``best_cutoffs`` made these tables."""
    if best.keys() != {curve.name for curve in searchable(panel)}:
        raise SettingError("Give best_cutoffs for each curve of report.worth_searching, by name.")
    settings, rules = panel.settings, set()
    for table in best.values():
        check_arguments(table, "best_cutoffs", prevalence=settings.prevalence)
        given = arguments_of(table, "best_cutoffs")
        rules.add((given["method"], given.get("cost")))
    if len(rules) > 1:
        raise SettingError("Choose every score's best cut-off by the same method and cost.")
    usual = ("youden" if settings.cost is None else "cost", settings.cost)
    method, cost = next(iter(rules), usual)
    if (method == "cost") != (cost is not None):
        raise SettingError('In a report, method="cost" needs a cost, and no other method has one.')
    return method, cost


def list_cutoffs(panel: Panel, best: Mapping[str, pd.DataFrame]) -> dict[str, Listed]:
    """Give the cut-offs of the featured scores, and of any other that has one stated."""
    method, _ = rule_of(panel, best)
    return {
        name: _list(curve, panel, method, best.get(name))
        for name, curve in panel.curves.items()
        if name in panel.stated or (name in panel.featured and n_values(curve) > 1)
    }


def _list(curve: RocCurve, panel: Panel, method: str, found: pd.DataFrame | None) -> Listed:
    settings, stated = panel.settings, panel.stated.get(curve.name, [])
    cutoffs, best = [(STATED, value) for value in stated], []
    if found is not None:
        best = _rounded(curve, found)
        # One that only ties with calling everybody the same is no use.
        best = best if len(best) == len(found) else []
        cutoffs += [(CRITERIA[method], value) for value in best[:MOST_TIES]]
        for basis, measure in TARGETED.items():
            target: dict[str, Any] = {measure: settings.target}
            cutoffs += [(basis, value) for value in _rounded(curve, curve.at(**target))]
    elif not stated:
        cutoffs += [(ONLY, value) for value in _rounded(curve, curve.to_frame())]
    shown = can_show_cutoffs(curve, [value for _, value in cutoffs], settings.min_cell)
    is_best_shown = bool(best) and bool(can_show_cutoffs(curve, best, settings.min_cell).all())
    kept = list(compress(cutoffs, shown))
    return Listed(
        curve,
        method,
        bases=[basis for basis, _ in kept],
        thresholds=[value for _, value in kept],
        n_best=len(best),
        withheld=not shown.all(),
        has_intervals=bool(kept) and (curve.sample.sampling.independent or panel.can_resample),
        has_optimism=is_best_shown and panel.can_resample,
    )


def choices_of(
    panel: Panel,
    listed: Mapping[str, Listed],
    intervals: Mapping[str, pd.DataFrame],
    optimism: Mapping[str, CutoffOptimism],
) -> dict[str, Choices]:
    """Put each score's ``at_ci`` and ``cutoff_optimism`` with its cut-offs."""
    if intervals.keys() != {name for name, own in listed.items() if own.has_intervals}:
        raise SettingError("Give at_ci for each score of report.list_cutoffs, by name.")
    if not optimism.keys() <= {name for name, own in listed.items() if own.has_optimism}:
        raise SettingError("Give cutoff_optimism only for the curves of report.worth_correcting.")
    choices = {}
    for name, own in listed.items():
        if name in optimism:
            _check_optimism(optimism[name], own, panel)
        table = _measured(own, intervals.get(name), panel)
        choices[name] = Choices(
            own.curve, table, CRITERIA[own.method], own.n_best, optimism.get(name), own.withheld
        )
    return choices


def _check_optimism(optimism: CutoffOptimism, listed: Listed, panel: Panel) -> None:
    sample, settings = listed.curve.sample, panel.settings
    criterion = Criterion.read(sample, listed.method, settings.cost, settings.prevalence)
    if optimism.facts["Chosen by"] != criterion.name:
        raise SettingError("Give best_cutoffs and cutoff_optimism the same method and cost.")
    check_arguments(optimism.table, "cutoff_optimism", stratified=True, **panel.resampling)


def _check_intervals(limits: pd.DataFrame, table: pd.DataFrame, panel: Panel) -> None:
    prevalence = panel.settings.prevalence or panel.sample.prevalence
    check_arguments(
        limits, "at_ci", prevalence=prevalence, method=None, stratified=False, **panel.resampling
    )
    if list(limits.loc[["sensitivity"], "threshold"]) != list(table["threshold"]):
        raise SettingError(
            "at_ci was not given the cut-offs of report.list_cutoffs. To add one of your own, put "
            "it in the parameter threshold, so that the report calls it stated."
        )


def _measured(listed: Listed, limits: pd.DataFrame | None, panel: Panel) -> pd.DataFrame:
    curve, bases, thresholds = listed.curve, listed.bases, listed.thresholds
    if not thresholds:
        return pd.DataFrame(columns=["basis", "rule", "threshold"])
    sample = curve.sample
    table = curve.at(thresholds, prevalence=panel.settings.prevalence)
    places = thresholds if sample.grades is None else sample.grades.get_indexer(thresholds)
    table.insert(0, "basis", bases)
    table.insert(1, "rule", [rule_text(sample, place) for place in places])
    if limits is not None:
        _check_intervals(limits, table, panel)
    for name in SHARES | RATIOS:
        for end in ("low", "high"):
            found = np.nan if limits is None else limits.loc[[name], f"ci_{end}"].to_numpy()
            table[f"{name}_{end}"] = found
    if panel.can_resample:
        for basis in TARGETED.keys() & set(bases):
            _widen_for_search(table, basis, curve, panel)
    return table


def _widen_for_search(table: pd.DataFrame, basis: str, curve: RocCurve, panel: Panel) -> None:
    """Allow for where the target is reached, which differs from sample to sample."""
    target: dict[str, Any] = {TARGETED[basis]: panel.settings.target}
    afresh = curve.at_ci(**target, prevalence=panel.settings.prevalence, **panel.resampling)
    rows = table["basis"] == basis
    for name in (SHARES | RATIOS).keys() - target.keys():
        # With ties the cut-off overshoots the target, so its own interval must stay inside.
        for end, widest in (("low", np.fmin), ("high", np.fmax)):
            column = f"{name}_{end}"
            table.loc[rows, column] = widest(table.loc[rows, column], afresh.loc[name, f"ci_{end}"])
