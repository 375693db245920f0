"""The search for the linear score that wins the most pairs.

Every budget is a count, so the seed fixes the answer whatever the load or the number of threads.
"""

import heapq
from collections.abc import Callable
from itertools import count, pairwise

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError
from analysis.core.progress import progress_bar
from analysis.kernels.threads import inside_loop
from analysis.ranking.ascent import ascend
from analysis.ranking.pairs import Pairs
from analysis.ranking.region import Region
from analysis.ranking.walk import walk

# Widths of the smoothed step, as shares of the root mean square margin.
WIDEST, NARROWEST, NARROWING = 0.5, 1e-7, 4
# One unit of effort: at most this many rounds, this many in a row without a gain, and this many
# evaluations over the root of their cost. A large sample's objective is smooth, so it needs few.
ROUNDS, PATIENCE, WORK = 15, 7, 140_000
SCOUTS = 16
# A gain under this share of the pairs is rounding, and one under the second renews no patience.
NO_GAIN, SLIGHT_GAIN = 1e-14, 1e-6
# Of two equally good scores the less tied is kept, since rounding can break a tie either way.
TIE_AVERSION = 1e-7


class Search:
    """The pairs, the feasible region, a generator, and the best point so far."""

    def __init__(self, pairs: Pairs, region: Region, tie_credit: float, seed: int) -> None:
        self.pairs, self.region, self.tie_credit = pairs, region, tie_credit
        self.random = np.random.default_rng(seed)
        self.best, self.record = region.shortest, -np.inf
        self.evaluations, self.budget = 0, WORK / max(pairs.cost, 1) ** 0.5

    def run(self, starts: list[Floats], effort: int) -> Floats:
        """Give the best coefficients found, as near the first start's scale as is feasible."""
        region = self.region
        self.begin(starts)
        # The AUC ignores scale, so the scores that differ have one dimension fewer than w.
        dimensions = region.n_free + (region.offset > 0) - 1
        if dimensions > 0:
            self.climb(self.best, WIDEST)
        if dimensions > 1 or (dimensions == 1 and not self.bisect(effort)):
            self.explore(effort)
        length = float(np.linalg.norm(region.whiten @ starts[0]))
        scaled = region.coefficients(region.rescale(self.best, length))
        return scaled if region.constraints.hold(scaled) else region.coefficients(self.best)

    def offer(self, point: Floats | None) -> bool:
        """Count a point's pairs exactly and keep it if it is the best. Say if it is usable."""
        if point is None or not self.region.admits(point):
            return False
        coefficients = self.region.coefficients(point)
        if not self.region.constraints.hold(coefficients):
            return False
        won, tied = self.pairs.tally(coefficients, self.pairs.blur(coefficients))
        self.evaluations += 1
        if tied >= (1 - self.pairs.identical) * (1 - 1e-10):
            return False  # a constant score
        value = won + (self.tie_credit - TIE_AVERSION) * tied
        if value > self.record + NO_GAIN:
            self.best, self.record = point, value
        return True

    def begin(self, starts: list[Floats]) -> None:
        """Find a first point: like a start if that beats chance, or else like one predictor."""
        if not self.pairs.square.any():
            raise SettingError("The predictors do not vary, so every score is constant.")
        for start in starts:
            self.offer(self.region.towards(start))
        if self.record <= (1 - self.pairs.identical) / 2:
            self.offer(self.region.shortest)
            for axis in np.kron([[1.0], [-1.0]], np.eye(len(starts[0]))):
                self.offer(self.region.towards(axis))
        if self.record == -np.inf:
            raise self.region.refusal(
                "The bounds and constraints allow only a constant score, which ranks nothing."
            )

    def smooth(self, coefficients: Floats, width: float) -> tuple[float, Floats]:
        """Evaluate the smoothed AUC, and charge it to the budget."""
        self.evaluations += 1
        return self.pairs.smooth(coefficients, width)

    def climb(self, point: Floats | None, width: float) -> None:
        """Follow the optimum of the smoothed AUC while the smoothing narrows to a few pairs."""
        pairs, region = self.pairs, self.region
        few = max(pairs.count**-0.5, 1e-4)
        while point is not None and width > NARROWEST and region.admits(point):
            precision = max(0.1 / pairs.count, 1e-8, 1e-4 * width**2)
            point = ascend(self.smooth, region, point, width, precision)
            if not self.offer(point):
                return
            if pairs.tally(region.coefficients(point), width * region.length(point))[1] < few:
                return
            width /= NARROWING

    def explore(self, effort: int) -> None:
        """Alternate walks on the exact objective with restarts of the smooth climb."""
        with progress_bar(None, "Rounds of the search", quiet=inside_loop()) as bar:
            self._explore(effort, bar.update)

    def _explore(self, effort: int, count_round: Callable[[], object]) -> None:
        # Few pairs make a rough objective, and cheap rounds.
        extra = min(max((30_000 / self.pairs.count) ** 0.5, 1), 2.5)
        level, last_gain = self.record, 0
        for turn in count():
            count_round()
            self.polish(self.nudge(self.best) if turn % 2 else self.best, (1, 4, 0.25)[turn % 3])
            if self.record > level + SLIGHT_GAIN:
                level, last_gain = self.record, turn
            rounds = max(turn / ROUNDS, (turn - last_gain) / PATIENCE) / extra
            perfect = self.record > 1 - self.pairs.identical - NO_GAIN
            if perfect or max(rounds, self.evaluations / self.budget) >= effort:
                return
            self.restart_by_scale()
            if turn % 2 == 0:
                self.restart_nearby()
            elif turn == 1 or extra > 1:
                self.restart_anywhere()
            else:
                self.restart_by_scale()

    def polish(self, point: Floats, breadth: float) -> None:
        """Walk three times, each over a quarter as many pairs as the last."""
        # Chance moves the optimum by about this many pairs' swaps, as in cube-root asymptotics.
        usual = min(6 * self.pairs.count ** (2 / 3), 20_000)
        for size in usual * breadth / np.array([1, 4, 16]):
            steps = int(1_200 * min(size, usual, 10_000) / size)
            point = walk(self.pairs, self.region, point, int(size) + 50, steps, self.random)
            self.evaluations += 4
            if not self.offer(point):
                return

    def nudge(self, point: Floats) -> Floats:
        """Step off any ties, and just inside the walls, since a walk keeps to those it touches."""
        inset = self.region.length(point) * 10 ** self.random.uniform(-6, -3)
        inside = self.region.project(point + inset * self.random.normal(size=len(point)), inset)
        return inside if inside is not None and self.offer(inside) else point

    def restart_anywhere(self) -> None:
        """Climb and walk from the best of some random directions, setting the record aside."""
        region, best, record = self.region, self.best, self.record
        self.record = -np.inf
        for kick in self.random.normal(size=(SCOUTS, region.n_free)) / region.n_free**0.5:
            self.offer(region.project(region.length(best) * kick))
        self.climb(self.best, 10 ** self.random.uniform(-2, -0.7))
        if self.record > record - 10 * self.pairs.count ** (-2 / 3):  # a walk could close the gap
            self.polish(self.nudge(self.best), 1)
        if self.record <= record + NO_GAIN:
            self.best, self.record = best, record

    def restart_nearby(self) -> None:
        """Climb from a random step away from the best."""
        region, distance = self.region, 10 ** self.random.uniform(-1, 0.3)
        kick = self.random.normal(size=region.n_free) / region.n_free**0.5
        point = region.project(self.best + distance * region.length(self.best) * kick)
        self.climb(point, min(distance, 1) * 10 ** self.random.uniform(-2, -0.7))

    def restart_by_scale(self) -> None:
        """Climb after rescaling the smallest terms together.

        Where many rows share the main predictors' values, small terms serve to break the ties.
        The AUC then varies with the logarithm of their size, which no straight kick explores.
        """
        coefficients = self.region.coefficients(self.best)
        sizes = np.abs(coefficients) * np.sqrt(self.pairs.square.diagonal())
        small = sizes <= self.random.choice(np.sort(sizes)[:-1])
        logs = self.random.normal(0, 0.1, len(sizes)) + small * self.random.normal(0, 1.5)
        width = 0.3 * sizes[sizes > 0].min() / self.region.length(self.best) + 1e-5
        self.climb(self.region.towards(coefficients * np.exp(logs)), width)

    def bisect(self, effort: int) -> bool:
        """Search a one-dimensional family by branch and bound. Say if all of it was settled."""
        region, numbers = self.region, count()
        queue: list[tuple[float, int, Floats, Floats]] = []

        def enqueue(first: Floats, second: Floats) -> None:
            ends = [region.coefficients(p) / region.length(p) for p in (first, second)]
            if 1e-9 < np.linalg.norm(region.whiten @ (ends[0] - ends[1])) < 2 - 1e-12:
                heapq.heappush(queue, (-self.pairs.ceiling(*ends), next(numbers), first, second))
                self.evaluations += 1

        outline = [point for point in region.outline() if point is not None and self.offer(point)]
        for first, second in pairwise(outline):
            enqueue(first, second)
        while queue and -queue[0][0] > self.record + 100 * NO_GAIN:
            if self.evaluations > 3 * self.budget * max(effort, 1):
                return False
            _, _, first, second = heapq.heappop(queue)
            share = region.length(first) / (region.length(first) + region.length(second))
            middle = first + share * (second - first)
            if self.offer(middle):
                enqueue(first, middle)
                enqueue(middle, second)
        return True
