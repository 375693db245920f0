"""Statistics of bootstrapped curves, and the percentile intervals made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.errors import DataError
from analysis.core.formatting import format_count
from analysis.discrimination.intervals.few_clusters import percentile_tail
from analysis.discrimination.sample import Sample
from analysis.inputs.sampling import Sampling
from analysis.resampling.batches import run_resamples
from analysis.resampling.bootstrap import Bootstrap, check_n_boot, is_crowded

# Takes a stack of tallies and gives a value, or a row of values, for each.
Statistic = Callable[[Floats], Floats]

# Replicates are made a block at a time, small enough to stay in the processor's cache.
BLOCK_CELLS = 100_000
MOST_IN_BLOCK = 1_000
# A task is this many blocks, so that handing out tasks costs little.
TASK_BLOCKS = 8


@dataclass(frozen=True, eq=False)
class Measurement:
    """A statistic, and the cell of its tally that each row adds to."""

    statistic: Statistic
    cells: Ints
    n_cells: int

    @classmethod
    def of(cls, sample: Sample, statistic: Statistic, merged: Ints | None = None) -> "Measurement":
        """Measure the sample's own tally, or a shorter one in which levels are ``merged``."""
        cells = sample.ranking.cells
        if merged is None:
            return cls(statistic, cells, len(sample.tally))
        return cls(statistic, 2 * merged[cells >> 1] + (cells & 1), 2 * int(merged[-1]) + 2)

    @classmethod
    def between(cls, sample: Sample, statistic: Statistic, points: Ints) -> "Measurement":
        """Measure a tally with one level between each two points, which include both ends."""
        return cls.of(sample, statistic, np.arange(len(points) - 1).repeat(np.diff(points)))


@dataclass(frozen=True, eq=False)
class Replicates:
    """Bootstrapped values, a row for each usable replicate and a column for each statistic."""

    values: Floats
    method: str
    notes: tuple[str, ...]
    df: float

    def std_error(self) -> Floats:
        """Give each column's standard deviation."""
        return (self.values - self.values[0]).std(axis=0, ddof=1)

    def limits(self, level: float) -> Floats:
        """Give each column's percentile interval, as a row of lows and a row of highs."""
        tail = percentile_tail(level, self.df)
        return np.quantile(self.values, [tail, 1 - tail], axis=0)


@dataclass(frozen=True, eq=False)
class _Task:
    """Draws some replicates and measures each curve in them. It pickles, for other machines."""

    tallies: Sequence[Callable[[int, int], Floats]]
    statistics: Sequence[Statistic]
    n_boot: int
    block: int

    def __call__(self, number: int) -> Floats:
        start = number * self.block * TASK_BLOCKS
        stop = min(start + self.block * TASK_BLOCKS, self.n_boot)
        with np.errstate(invalid="ignore", divide="ignore"):
            firsts = range(start, stop, self.block)
            return np.concatenate([self._measure(i, min(self.block, stop - i)) for i in firsts])

    def _measure(self, first: int, size: int) -> Floats:
        steps = zip(self.statistics, self.tallies, strict=True)
        return np.column_stack([statistic(tally(first, size)) for statistic, tally in steps])


def _plan(
    sample: Sample, measurements: Sequence[Measurement], seed: int, stratified: bool
) -> tuple[Bootstrap, list[Ints]]:
    """Plan the draws, and give the cell of each row that is drawn, for each measurement."""
    sampling, cells = sample.sampling, [m.cells for m in measurements]
    events = sample.events
    alike = len(cells) == 1 and sampling.independent
    if alike and is_crowded(sum(sample.people), measurements[0].n_cells):
        # The people in one cell are interchangeable, so a crowded cell is drawn as one row.
        people = np.bincount(cells[0], sampling.frequency).astype(np.float64)
        sampling, cells = Sampling(frequency=people), [np.arange(len(people))]
        events = cells[0] % 2 == 1
    return sampling.bootstrap(len(events), seed, within=events if stratified else None), cells


def bootstrap(
    sample: Sample, measurements: Sequence[Measurement], n_boot: int, seed: int, stratified: bool
) -> Replicates:
    """Take each measurement in the same replicates of the sample's rows."""
    check_n_boot(n_boot)
    if min(sample.units) < 2:
        raise DataError(
            "A bootstrap needs at least two events and two non-events, each from two clusters "
            f"if there are any, but {sample.score_name!r} has {sample.census()}."
        )
    plan, cells = _plan(sample, measurements, seed, stratified)
    tallies = [
        plan.by_cell(own, m.n_cells, sample.sampling.scaled_weights)
        for own, m in zip(cells, measurements, strict=True)
    ]
    block = min(max(BLOCK_CELLS // plan.n_rows, 1), MOST_IN_BLOCK)
    task = _Task(tallies, [m.statistic for m in measurements], n_boot, block)
    values = np.concatenate(run_resamples(task, -(-n_boot // (block * TASK_BLOCKS)), "Bootstrap"))
    usable = ~np.isnan(values).any(axis=1)
    failed = n_boot - int(usable.sum())
    if n_boot - failed < 2:
        raise DataError("Too few bootstrap replicates could be measured: the sample is too small.")
    note = f"{failed:,} of {n_boot:,} replicates could not be measured and were left out."
    method = f"{plan}, {format_count(n_boot, 'replicate')}, seed {seed}"
    return Replicates(values[usable], method, (note,) if failed else (), sample.df)
