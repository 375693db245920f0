"""The checked settings of one maximization."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_count, check_seed
from analysis.kernels.blas import one_thread
from analysis.ranking.constraints import (
    Bounds,
    Constraints,
    LinearConstraints,
    Vector,
    read_constraints,
    read_vector,
)
from analysis.ranking.limits import MAX_EFFORT
from analysis.ranking.pairs import Pairs
from analysis.ranking.region import Region
from analysis.ranking.search import Search
from analysis.ranking.solution import TIE_CREDIT


@dataclass(frozen=True, eq=False)
class Plan:
    """What to search for, and how hard."""

    constraints: Constraints
    start: Floats | None
    ties: str
    effort: int
    seed: int

    @classmethod
    def read(
        cls,
        names: Sequence[str],
        bounds: Bounds,
        constraints: LinearConstraints,
        start: Vector,
        ties: str,
        effort: int,
        seed: int,
    ) -> "Plan":
        """Check the settings against the coefficients' names."""
        check_choice("rule for ties", ties, TIE_CREDIT)
        check_count("effort", effort, 0, MAX_EFFORT)
        check_seed(seed)
        vector = None if start is None else read_vector(names, start, "The start")
        return cls(read_constraints(names, bounds, constraints), vector, ties, effort, seed)

    @one_thread()
    def search(self, pairs: Pairs, guess: Floats | None = None) -> Floats:
        """Search from the better of the start and a guess, by default the least-squares one."""
        region = Region(self.constraints, pairs.square)
        guess = region.least_squares(pairs.mean) if guess is None else guess
        starts = [start for start in (self.start, guess) if start is not None and start.any()]
        search = Search(pairs, region, TIE_CREDIT[self.ties], self.seed)
        return search.run(starts or [np.ones(len(guess))], self.effort)
