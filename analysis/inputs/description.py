"""A data set in aggregate: its gaps, and its characteristics by group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError
from analysis.core.formatting import MISSING, format_count, format_number
from analysis.core.labels import named, named_list
from analysis.inputs.columns import Column, as_numbers, check_frame, get_column
from analysis.inputs.outcome import find_outcome, value_label
from analysis.inputs.privacy.cells import hidden_rows, suppression_note
from analysis.inputs.privacy.disguise import POOLED, find_disguise
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS, Holders
from analysis.inputs.roles.judging import find_roles
from analysis.inputs.roles.kinds import DATES, FREE_TEXT, IDENTIFIER, STRAY_WORDS, SUBJECT, Role
from analysis.inputs.sampling import Sampling
from analysis.inputs.summaries import quantiles

# The mean and quartiles of fewer people than this give their values away.
FEWEST_PEOPLE = 5
MOST_LEVELS = 15
QUARTILES = (0.25, 0.5, 0.75)
FIGURES = ("n", "percent", "mean", "sd", "q1", "median", "q3")
PERSONAL = (SUBJECT, IDENTIFIER, FREE_TEXT, DATES, STRAY_WORDS)

ByGroup = dict[str, dict[str, float]]


def missing_values(
    data: pd.DataFrame, columns: Sequence[str] | None = None, *, frequency: Column = None
) -> pd.DataFrame:
    """Count each column's gaps.

    Parameters
    ----------
    data : DataFrame
    columns : sequence of str, optional
        All of them by default.
    frequency : column, optional
        How many people each row stands for.

    Returns
    -------
    DataFrame
        ``column``, ``missing``, ``percent`` and ``only_gap``: how many lack this column and none
        of the others, and so would be regained without it.
    """
    names = list(dict.fromkeys(check_frame(data).columns if columns is None else columns))
    people = np.nan_to_num(Sampling.read(len(data), data, frequency).people(len(data)))
    gaps = [get_column(name, data, "column").isna().to_numpy() for name in names]
    n_gaps = sum(gaps, np.zeros(len(data), dtype=np.int32))
    missing = np.array([people[gap].sum() for gap in gaps], dtype=np.int64)
    only = np.array([people[gap][n_gaps[gap] == 1].sum() for gap in gaps], dtype=np.int64)
    percent = 100 * missing / max(people.sum(), 1)
    return pd.DataFrame({"column": names, "missing": missing, "percent": percent, "only_gap": only})


@dataclass(frozen=True, repr=False, eq=False)
class Characteristics(Result):
    """The first table of a paper: each variable overall and by group.

    Attributes
    ----------
    by : str or None
        The column that gives the groups.
    titles : dict of str to str
        The heading of each group shown, ``all`` first.
    people : dict of str to float
        The size of each.
    figures : DataFrame
        As `to_frame` gives them.
    notes : tuple of str
    """

    by: str | None
    titles: dict[str, str]
    people: dict[str, float]
    figures: pd.DataFrame
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each variable, level and group, unrounded.

        ``kind`` is ``number``, ``level`` or ``missing``. ``smd`` is the standardized mean
        difference: the second group minus the first or, of more, the mean size over all pairs.
        """
        return self.figures.copy()

    def table(self) -> pd.DataFrame:
        """Lay the figures out as a journal would, as text."""
        sizes = zip(self.titles.values(), self.people.values(), strict=True)
        heads = [f"{title} {_unbroken(f'(n = {format_count(n)})')}" for title, n in sizes]
        records, lines, last = list(self.figures.itertuples()), [], None
        for start in range(0, len(records), len(heads)):
            groups = records[start : start + len(heads)]
            smd = "" if np.isnan(groups[0].smd) else f"{round(groups[0].smd, 2) + 0.0:.2f}"
            for label, cells in _lines(groups):
                variable = groups[0].variable
                lines.append(["" if variable == last else str(variable), label, *cells, smd])
                last, smd = variable, ""
        table = pd.DataFrame(lines, columns=["Variable", "Statistic", *heads, "SMD"])
        return table if len(heads) > 1 else table.drop(columns="SMD")

    def summary(self) -> Summary:
        """Gather what printing shows."""
        title = "Characteristics" if self.by is None else f"Characteristics by {self.by}"
        return Summary(title, {}, self.table(), self.notes)


def describe(
    data: pd.DataFrame,
    by: Column = None,
    columns: Sequence[str] | None = None,
    *,
    event: object = None,
    frequency: Column = None,
    weights: Column = None,
    categories: Sequence[str] = (),
    name_rare_levels: bool = False,
    min_cell: int | None = None,
) -> Characteristics:
    """Describe each column overall and by group, showing no individual's values.

    Parameters
    ----------
    data : DataFrame
    by : str or array, optional
        Each row's group, such as an arm, an exposure or the outcome.
    columns : sequence of str, optional
        By default, every column that has no other role.
    event : optional
        If ``by`` is an outcome, its event. The groups are then ``non_event`` and ``event``.
    frequency, weights : column, optional
        Counts are of people. Sampling weights act on all the other figures.
    categories : sequence of str
        Columns of numbers that are codes for levels.
    name_rare_levels : bool
        Name the levels that fewer than five subjects have, which are otherwise pooled.
    min_cell : int, optional
        Hide the counts under this, and the figures from which they would follow.

    Returns
    -------
    Characteristics

    Examples
    --------
    >>> import analysis as an
    >>> an.describe(an.load_example("admissions"), by="admit").people
    {'all': 400.0, '0': 273.0, '1': 127.0}
    """
    data = check_frame(data)
    if by is None:
        grouping = _Grouping(None, {}, {})
    else:
        grouping = _by_level(data, by) if event is None else _by_outcome(data, by, event)
    options = frequency, weights, categories, name_rare_levels, min_cell
    return _tabulate(data, grouping, columns, *options)


@dataclass(frozen=True, eq=False)
class _Grouping:
    """A column's name, each group's rows and level, and how to word a difference of two."""

    by: str | None
    rows: Mapping[str, Bools]
    levels: Mapping[str, str]
    difference: str = ""


def _by_outcome(data: pd.DataFrame, outcome: Column, event: object) -> _Grouping:
    values = get_column(outcome, data, "outcome")
    coding = find_outcome(values, event)
    events, known = coding.code(values)
    return _Grouping(
        coding.name,
        {"non_event": known & ~events, "event": known & events},
        {"non_event": coding.non_event, "event": coding.event},
        "events minus non-events",
    )


def _by_level(data: pd.DataFrame, by: Column) -> _Grouping:
    values = get_column(by, data, "group")
    codes, found = pd.factorize(values, sort=True)
    if not 0 < len(found) <= MOST_LEVELS:
        raise DataError(
            f"{values.name!r} has {len(found):,} different values, and a table takes 1 to "
            f"{MOST_LEVELS} groups. Cut a number into ranges first, as with pandas.qcut."
        )
    # "all" is the key of the whole sample.
    levels = {
        f"{values.name} = all" if level == "all" else level: level
        for level in map(value_label, found)
    }
    rows = {group: codes == code for code, group in enumerate(levels)}
    return _Grouping(str(values.name), rows, levels)


def _groups_shown(
    grouping: _Grouping, usable: Bools, people: Floats
) -> tuple[dict[str, Bools], list[str]]:
    """Give the rows of all and of each group that is large enough, and say who is left out."""
    groups, notes = {group: rows & usable for group, rows in grouping.rows.items()}, []
    used = np.any(list(groups.values()), axis=0) if groups else usable
    if not used.any():
        raise DataError("No row has both a group and a frequency or weight above 0.")
    if (usable & ~used).any():
        notes.append(f"Records with no value of {named(grouping.by)} are left out.")
    large = {group: rows for group, rows in groups.items() if people[rows].sum() >= FEWEST_PEOPLE}
    if len(large) < 2:
        if len(large) < len(groups):
            notes.append(f"A group has under {FEWEST_PEOPLE} people, so none is shown apart.")
        return {"all": used}, notes
    if len(large) < len(groups):
        # Left in the whole, their figures would follow by subtraction.
        notes.append(f"Groups of under {FEWEST_PEOPLE} people are left out, also from All.")
    if len(large) == 2:
        first, second = (grouping.levels[group] for group in large)
        difference = grouping.difference or f"{named(grouping.by)} = {second} minus {first}"
    else:
        difference = "as its mean size over all pairs of groups"
    notes.append(f"SMD is the standardized mean difference, {difference}.")
    return {"all": np.any(list(large.values()), axis=0), **large}, notes


def _tabulate(
    data: pd.DataFrame,
    grouping: _Grouping,
    columns: Sequence[str] | None,
    frequency: Column,
    weights: Column,
    categories: Sequence[str],
    name_rare_levels: bool,
    min_cell: int | None,
) -> Characteristics:
    sampling = Sampling.read(len(data), data, frequency, weights)
    usable = ~np.any([np.zeros(len(data), bool), *sampling.unusable().values()], axis=0)
    people = sampling.people(len(data))
    mass = people if weights is None else sampling.mass(len(data))
    groups, on_groups = _groups_shown(grouping, usable, people)
    used, notes = groups["all"], ["Percentages of levels are of those with a value.", *on_groups]
    columns = [columns] if isinstance(columns, str) else columns
    if weights is not None:
        notes.append("Counts are unweighted; all other figures use the sampling weights.")
    given = {
        name: Role.PREDICTOR for name in (*categories, frequency, weights) if isinstance(name, str)
    }
    if columns is None:
        roles = [role for role in (grouping.by, frequency, weights) if isinstance(role, str)]
        columns = [name for name in data.columns if name not in roles]
    else:
        # A number that was asked for by name is described, whatever it looks like.
        asked = [get_column(name, data, "column") for name in columns]
        given |= {column.name: Role.PREDICTOR for column in asked if column.dtype.kind in "iuf"}
    if isinstance(frequency, str):
        given[frequency] = Role.FREQUENCY
    found = find_roles(data, given, among=columns)
    withheld = [name for name in dict.fromkeys(columns) if found[name] in PERSONAL]
    shown = [name for name in dict.fromkeys(columns) if name not in withheld]
    if withheld:
        notes.append(f"Not described, being identifiers, dates or text: {named_list(withheld)}.")
    if not name_rare_levels:
        holders = Holders(data, frequency=sampling.frequency, used=used)
        disguise = find_disguise(holders, shown, pool=shown)
        data = disguise.apply(data)
        if disguise.columns:
            notes.append(f"{POOLED} joins those that fewer than {FEWEST_SUBJECTS} subjects have.")

    records: list[dict[str, object]] = []
    for name in shown:
        column = get_column(name, data, "column")
        records += _describe(column, name in categories, groups, people, mass)
    figures = pd.DataFrame(records, columns=["variable", "kind", "level", "group", *FIGURES, "smd"])
    if min_cell is not None and _suppress(figures, len(groups), min_cell):
        notes.append(suppression_note(min_cell))
    sizes = {group: float(people[rows].sum()) for group, rows in groups.items()}
    titles = {"all": "All"} | {
        group: f"{grouping.by} = {grouping.levels[group]}" for group in groups if group != "all"
    }
    return Characteristics(grouping.by, titles, sizes, figures, tuple(notes))


def _suppress(figures: pd.DataFrame, n_groups: int, least: int) -> bool:
    """Blank each variable's small counts and what would reveal them. Tell whether any was."""
    any_hidden = False
    for _, own in figures.groupby("variable", sort=False):
        lines = own.index.to_numpy().reshape(-1, n_groups)
        counts = own["n"].to_numpy(dtype=float).reshape(-1, n_groups)
        totals, cells = hidden_rows(counts[:, 1:] if n_groups > 1 else counts, least)
        hidden = np.column_stack([totals, *[cells] * (n_groups - 1)])
        figures.loc[lines[hidden], ["n", "percent"]] = np.nan
        kinds = own["kind"].to_numpy()[::n_groups]
        figures.loc[lines[cells & (kinds == "level")].ravel(), "smd"] = np.nan
        if cells[kinds == "missing"].any():
            # Any level's count and percentage would give the number that have a value.
            figures.loc[own.index, "percent"] = np.nan
        any_hidden |= bool(cells.any())
    return any_hidden


def _describe(
    values: pd.Series, is_category: bool, groups: dict[str, Bools], people: Floats, mass: Floats
) -> Iterator[dict[str, object]]:
    known = values.notna().to_numpy()
    with_value = {group: rows & known for group, rows in groups.items()}
    if is_category or values.dtype.kind not in "iufm" or _is_binary(values):
        kind, blocks = "level", _level_figures(values, with_value, people, mass)
    else:
        kind, blocks = "number", {"": _number_figures(values, with_value, people, mass)}
    for level, figures in blocks.items():
        smd = _smd(figures)
        for group, own in figures.items():
            shown = {key: own[key] for key in FIGURES[:2]} if kind == "level" else own
            yield {"variable": values.name, "kind": kind, "level": level, "group": group,
                   **shown, "smd": smd}  # fmt: skip
    if (groups["all"] & ~known).any():
        for group, rows in groups.items():
            gaps = rows & ~known
            yield {"variable": values.name, "kind": "missing", "level": "", "group": group,
                   "n": people[gaps].sum(), "percent": 100 * mass[gaps].sum() / mass[rows].sum(),
                   }  # fmt: skip


def _is_binary(values: pd.Series) -> bool:
    return values.head(100).nunique() <= 2 and values.nunique() <= 2


def _number_figures(
    values: pd.Series, groups: dict[str, Bools], people: Floats, mass: Floats
) -> ByGroup:
    numbers = as_numbers(values)
    groups = {group: rows & np.isfinite(numbers) for group, rows in groups.items()}
    figures = {group: {"n": people[rows].sum()} for group, rows in groups.items()}
    # Showing all and the other groups would reveal a tiny one by subtraction.
    tiny = any(0 < own["n"] < FEWEST_PEOPLE for own in figures.values())
    for group, rows in groups.items():
        n = figures[group]["n"]
        if n < FEWEST_PEOPLE or (tiny and group != "all"):
            continue
        x, weight = numbers[rows], mass[rows]
        mean = np.average(x, weights=weight)
        sd = np.sqrt(np.average((x - mean) ** 2, weights=weight) * n / (n - 1))
        if mass is people:
            q1, median, q3 = quantiles(x, weight, QUARTILES)
        else:
            q1, median, q3 = np.quantile(x, QUARTILES, weights=weight, method="inverted_cdf")
        figures[group] |= {"mean": mean, "sd": sd, "q1": q1, "median": median, "q3": q3}
    return figures


def _level_figures(
    values: pd.Series, groups: dict[str, Bools], people: Floats, mass: Floats
) -> dict[str, ByGroup]:
    codes, found = pd.factorize(values, sort=True)

    def tally(rows: Bools, amounts: Floats) -> Floats:
        return np.bincount(codes[rows], amounts[rows], len(found)).astype(float)

    totals = tally(groups["all"], people)
    present = np.flatnonzero(totals)
    if totals.sum() < FEWEST_PEOPLE:
        return {}
    commonest = present[np.argsort(-totals[present], kind="stable")]
    n_shown = len(present) if len(present) <= MOST_LEVELS else MOST_LEVELS - 1
    levels = {value_label(found[code]): [code] for code in sorted(commonest[:n_shown])}
    if rest := list(commonest[n_shown:]):
        levels[f"{len(rest):,} other levels"] = rest

    blocks: dict[str, ByGroup] = {level: {} for level in levels}
    for group, rows in groups.items():
        counts, masses = tally(rows, people), tally(rows, mass)
        for level, members in levels.items():
            share = min(masses[members].sum() / masses.sum(), 1) if rows.any() else np.nan
            blocks[level][group] = {
                "n": counts[members].sum(),
                "percent": 100 * share,
                "mean": share,
                "sd": np.sqrt(share * (1 - share)),
            }
    return blocks


def _smd(figures: ByGroup) -> float:
    """Divide the difference in means by the root of the two groups' mean variance.

    Of more than two groups, give the mean size over all pairs, as R's tableone does.
    """
    groups = [own for group, own in figures.items() if group != "all"]
    differences = []
    for first, second in combinations(groups, 2):
        spread = np.sqrt((first.get("sd", np.nan) ** 2 + second.get("sd", np.nan) ** 2) / 2)
        if spread > 0:
            differences.append((second["mean"] - first["mean"]) / spread)
        else:
            is_same = len(groups) > 2 and spread == 0 and first["mean"] == second["mean"]
            differences.append(0.0 if is_same else np.nan)
    if len(differences) > 1:
        return float(np.mean(np.abs(differences)))
    return float(differences[0]) if differences else np.nan


def _unbroken(text: str) -> str:
    """Keep a narrow column from wrapping within these words."""
    return text.replace(" ", "\xa0")


def _lines(groups: list[Any]) -> Iterator[tuple[str, list[str]]]:
    """Write one variable's or level's figures as labelled lines, with a cell for each group."""
    overall = groups[0]
    if overall.kind != "number":
        label = f"{overall.level if overall.kind == 'level' else 'Missing'}, {_unbroken('n (%)')}"
        shares = ["" if np.isnan(own.percent) else f" ({own.percent:.1f}%)" for own in groups]
        counts = [MISSING if np.isnan(own.n) else format_count(own.n) for own in groups]
        yield label, [count + share for count, share in zip(counts, shares, strict=True)]
        return
    # Two or three digits of the standard deviation are enough for every figure of a variable.
    decimals = max(1 - int(np.floor(np.log10(overall.sd))), 0) if 0 < overall.sd < np.inf else 1
    decimals += 10 <= overall.sd < 100

    def cells(template: str, *keys: str) -> list[str]:
        def number(value: float) -> str:
            plain = decimals <= 6 and abs(value) < 1e12
            return (
                f"{round(value, decimals) + 0.0:,.{decimals}f}" if plain else format_number(value)
            )

        return [
            MISSING
            if np.isnan(own.mean)
            else template.format(*(number(getattr(own, key)) for key in keys))
            for own in groups
        ]

    yield "Mean (SD)", cells("{} ({})", "mean", "sd")
    yield "Median (IQR)", cells("{} " + _unbroken("({} to {})"), "median", "q1", "q3")
