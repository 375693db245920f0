"""Statistics of bootstrapped curves, and the percentile intervals made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_fraction
from analysis.core.errors import DataError
from analysis.core.formatting import format_count
from analysis.discrimination.sample import Sample
from analysis.resampling.batches import run_resamples
from analysis.resampling.bootstrap import Bootstrap, check_n_boot

# Takes a stack of tallies and gives a value, or a row of values, for each.
Statistic = Callable[[Floats], Floats]

# Replicates are made a block at a time, small enough to stay in the processor's cache.
BLOCK_CELLS = 100_000
# A task is this many blocks, so that threads seldom wait for each other.
TASK_BLOCKS = 8


@dataclass(frozen=True, eq=False)
class Replicates:
    """Bootstrapped values, a row for each usable replicate and a column for each statistic."""

    values: Floats
    method: str
    notes: tuple[str, ...]

    def std_error(self) -> Floats:
        """Give each column's standard deviation."""
        with np.errstate(invalid="ignore"):
            return (self.values - self.values[0]).std(axis=0, ddof=1)

    def limits(self, level: float) -> Floats:
        """Give each column's percentile interval, as a row of lows and a row of highs."""
        check_fraction("level", level)
        return np.quantile(self.values, [(1 - level) / 2, (1 + level) / 2], axis=0)


@dataclass(frozen=True, eq=False)
class _Task:
    """Draws some replicates and measures each curve in them. It pickles, for other machines."""

    plan: Bootstrap
    cells: Sequence[Ints]
    n_cells: Sequence[int]
    weights: Floats | None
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
        counts = self.plan.block(first, size)
        if self.weights is not None:
            counts *= self.weights
        columns = []
        for cells, n_cells, statistic in zip(
            self.cells, self.n_cells, self.statistics, strict=True
        ):
            tallies = np.array([np.bincount(cells, row, n_cells) for row in counts])
            columns.append(statistic(tallies))
        return np.column_stack(columns)


def bootstrap(
    samples: Sequence[Sample],
    statistics: Sequence[Statistic],
    n_boot: int,
    seed: int,
    stratified: bool,
) -> Replicates:
    """Measure scores on the same rows, each by its own statistic, in the same replicates."""
    check_n_boot(n_boot)
    first, sampling = samples[0], samples[0].sampling
    plan = Bootstrap.plan(
        len(first),
        strata=first.events if stratified else None,
        frequency=sampling.frequency,
        cluster=sampling.cluster,
        seed=seed,
    )
    block = max(1, BLOCK_CELLS // len(first))
    cells = [sample.ranking.cells for sample in samples]
    n_cells = [len(sample.tally) for sample in samples]
    task = _Task(plan, cells, n_cells, sampling.weights, statistics, n_boot, block)
    values = np.concatenate(run_resamples(task, -(-n_boot // (block * TASK_BLOCKS)), "Bootstrap"))
    usable = ~np.isnan(values).any(axis=1)
    failed = n_boot - int(usable.sum())
    if n_boot - failed < 2:
        raise DataError("Too few bootstrap replicates could be measured: the sample is too small.")
    note = f"{failed:,} of {n_boot:,} replicates could not be measured and were left out."
    method = f"{plan}, {format_count(n_boot, 'replicate')}, seed {seed}"
    return Replicates(values[usable], method, (note,) if failed else ())
