"""From raw columns and outcomes to a fit: knots, levels, shrinkage and interactions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.additive_model.axes import Axis, learn_knots, learn_levels
from analysis.additive_model.fitting.bases import (
    Margin,
    Term,
    intercept_term,
    main_term,
    margin,
    pair_term,
)
from analysis.additive_model.fitting.interactions import find_pairs
from analysis.additive_model.fitting.solver import Solver
from analysis.core.arrays import Floats
from analysis.core.errors import LimitError
from analysis.core.limits import MAX_LEVELS
from analysis.models.by_column.sample import Sample
from analysis.models.by_column.variables import Labels, Numbers, Variable

MOST_WAVES = 14
# The waves of all columns together: one for every two events, within these bounds.
WAVES_IN_ALL = (300, 1_000)
# The levels of all categories together, though each may keep a few.
LEVELS_IN_ALL, LEAST_LEVELS = 900, 12
PAIR_KNOTS, PAIR_LEVELS = 10, 8
# Interactions are sought among this many of the columns that matter most.
MOST_SEARCHED = 24
MOST_PAIRS = 12
# A strong interaction hides weaker ones, which a second search finds.
SEARCHES = 2
# Past this many coefficients and half as many rows, a fit would take many minutes.
MOST_COEFFICIENTS = 6_000


@dataclass(frozen=True)
class Settings:
    """What the user may decide.

    Attributes
    ----------
    signs
        1 for a column whose curve may only rise, -1 for one whose curve may only fall. Such a
        column is in no interaction, so the constraint holds whatever the other columns are.
    pairs, search
        Interactions to fit in any case, and whether to look for others.
    """

    signs: Mapping[str, int] = field(default_factory=dict)
    pairs: tuple[tuple[str, str], ...] = ()
    search: bool = True


def learn(variables: Sequence[Variable], sample: Sample, settings: Settings) -> Solver:
    """Fit the main effects, add the interactions that their residuals call for, and refit."""
    terms = [intercept_term(len(sample.mass)), *_main_terms(variables, sample)]
    _check_size(terms, sample)
    by_name, margins = {variable.name: variable for variable in variables}, {}

    def margins_of(names: Sequence[str]) -> list[Margin]:
        for name in names:
            if name not in margins:
                placed = _place(by_name[name], sample, PAIR_KNOTS, PAIR_LEVELS)
                margins[name] = margin(*placed, sample.mass)
        return [margins[name] for name in names if len(margins[name].sizes)]

    varying = {name for term in terms for name in term.columns}
    asked = [margins_of(pair) for pair in settings.pairs if varying.issuperset(pair)]
    terms += [pair_term(both[0], both[1], sample.mass) for both in asked if len(both) == 2]
    solver = Solver(terms, sample, settings.signs)
    solver.tune()
    if settings.search:
        free = [name for name in _by_importance(solver) if name not in settings.signs]
        searched = margins_of([name for name in by_name if name in free[:MOST_SEARCHED]])
        room = MOST_PAIRS
        for _ in range(SEARCHES):
            pairs = find_pairs(searched, solver.terms, sample, solver.log_odds, room)
            if not pairs:
                break
            room -= len(pairs)
            solver = Solver([*solver.terms, *pairs], sample, settings.signs, start=solver)
            solver.tune()
    solver.converge()
    return solver


def _main_terms(variables: Sequence[Variable], sample: Sample) -> list[Term]:
    """Give a term for each column that varies, with as much detail as the sample can bear."""
    n_curves = sum(isinstance(column, Numbers) and _can_bend(column) for column in variables)
    in_all = np.clip(sample.rarer_outcomes / 2, *WAVES_IN_ALL)
    bearable = 1 + np.sqrt(sample.rarer_outcomes) / 2
    n_waves = int(min(MOST_WAVES, in_all / max(n_curves, 1), bearable) + 1e-9)
    n_knots = 8 + 3 * n_waves // 2
    n_levels = _levels_each([column for column in variables if isinstance(column, Labels)], sample)
    terms = [
        main_term(*_place(column, sample, n_knots, n_levels), sample.mass, n_waves)
        for column in variables
    ]
    return [term for term in terms if term.blocks]


def _can_bend(column: Numbers) -> bool:
    low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    return bool(((column.values > low) & (column.values < high)).any())


def _levels_each(categories: Sequence[Labels], sample: Sample) -> int:
    """Give the most levels that each category may keep."""
    if sum(len(column.levels) for column in categories) <= LEVELS_IN_ALL:
        return MAX_LEVELS
    wanted = [len(learn_levels(column, sample, MAX_LEVELS).levels) for column in categories]
    totals = np.minimum.outer(np.arange(1, MAX_LEVELS + 1), wanted).sum(axis=1)
    return max(LEAST_LEVELS, int((totals <= LEVELS_IN_ALL).sum()))


def _place(column: Variable, sample: Sample, n_knots: int, n_levels: int) -> tuple[Axis, Floats]:
    axis: Axis
    if isinstance(column, Numbers):
        axis = learn_knots(column, sample, n_knots)
    else:
        axis = learn_levels(column, sample, n_levels)
    return axis, axis.positions(column)


def _by_importance(solver: Solver) -> list[str]:
    """List the columns, from the main effect that varies most."""
    sizes = {
        term.columns[0]: round(float(term.shares @ values**2), 10)
        for term, values in zip(solver.terms, solver.node_values(), strict=True)
        if len(term.axes) == 1
    }
    return sorted(sizes, key=lambda name: -sizes[name])


def _check_size(terms: Sequence[Term], sample: Sample) -> None:
    n_coefficients = sum(term.basis.shape[1] for term in terms)
    if min(n_coefficients, 2 * len(sample.mass)) > MOST_COEFFICIENTS:
        raise LimitError(
            f"An additive model of these {len(terms) - 1:,} columns needs {n_coefficients:,} "
            f"coefficients, and the limit with this many rows is {MOST_COEFFICIENTS:,}. "
            "Leave some columns out."
        )
