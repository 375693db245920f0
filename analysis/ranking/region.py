"""The coefficients that the constraints allow, in coordinates where the search is well scaled."""

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import SettingError
from analysis.ranking.constraints import Constraints
from analysis.regression.solver.newton import inverse_root

# Distances under this share of a point's length are rounding.
TOUCHING = 1e-10
# Past this multiple of its shortest point, an equality would be lost in the rounding of its terms.
LONGEST = 1e6
REFINEMENTS = 4
# Predictors whose spreads differ by more than this can be too much for a constraint to relate.
WIDEST_UNITS = 1e11
INFEASIBLE = "No coefficients satisfy all the bounds and constraints. Loosen or remove one."


def null_space(rows: Floats) -> Floats:
    """Give orthonormal columns that span the moves which change none of the unit ``rows``."""
    if not rows.size:
        return np.eye(rows.shape[1])
    _, sizes, axes = np.linalg.svd(rows)
    return axes[np.count_nonzero(sizes > 1e-13) :].T


def nearest_inside(point: Floats, walls: Floats, room: Floats) -> Floats | None:
    """Give the nearest point with ``walls @ point <= room``, by least-distance programming."""
    if (walls @ point <= room).all():
        return point
    from scipy.optimize import nnls

    sizes = np.linalg.norm(walls, axis=1)
    walls, excess = walls / sizes[:, None], (walls @ point - room) / sizes
    system = np.vstack([-walls.T, excess / excess.max()])
    active = nnls(system, np.eye(len(system))[-1], maxiter=30 * len(excess))[0] > 0
    move = np.linalg.lstsq(walls[active], excess[active], rcond=1e-13)[0]
    noise = TOUCHING * (np.linalg.norm(point) + np.linalg.norm(move))
    return point - move if (excess - walls @ move <= noise).all() else None


class Region:
    """The points with ``walls @ point <= room``, which stand for ``origin + basis @ point``.

    The equalities are solved away and the rest is whitened: the root mean square of the pairs'
    margins is ``length(point)``, whatever the predictors' units and correlations.
    """

    def __init__(self, constraints: Constraints, square: Floats) -> None:
        self.constraints = constraints
        root, redundant = inverse_root(square)
        # A column that adds no variation gets an axis of its own, along which no margin moves.
        spread = np.sqrt(np.where(square.diagonal() > 0, square.diagonal(), 1))
        self._lopsided = (
            len(constraints.matrix) > len(spread) and spread.max() > WIDEST_UNITS * spread.min()
        )
        root[redundant] /= spread[redundant, None]
        self._colour = colour = root.T
        self.whiten = np.einsum("ij,jk", root, square + np.diag(redundant * spread**2))

        rows = constraints.matrix @ colour
        self._units = np.linalg.norm(rows, axis=1)
        units = np.where(self._units > 0, self._units, 1)
        rows, lower, upper = (
            rows / units[:, None],
            constraints.lower / units,
            constraints.upper / units,
        )
        equal = lower == upper
        anchor = np.linalg.lstsq(rows[equal], lower[equal], rcond=1e-13)[0]
        self._free = null_space(rows[equal])
        self.offset = float(np.linalg.norm(anchor))
        self.origin, self.basis = colour @ anchor, colour @ self._free

        walls, room = np.vstack([rows, -rows]), np.concatenate([upper, -lower])
        walls, room = walls @ self._free, room - walls @ anchor
        sizes = np.linalg.norm(walls, axis=1)
        movable = sizes > 1e-13
        if (room[~movable] < -TOUCHING * self.offset).any():
            raise self.refusal(INFEASIBLE)
        kept = movable & np.isfinite(room)
        self.walls, self.room = walls[kept] / sizes[kept, None], room[kept] / sizes[kept]
        self.n_free = self.basis.shape[1]
        shortest = self.project(np.zeros(self.n_free))
        if shortest is None:
            raise self.refusal(INFEASIBLE)
        self.shortest = shortest

    def refusal(self, reason: str) -> SettingError:
        """Give the error for an empty region, unless the predictors' units may be to blame."""
        if self._lopsided:
            reason = (
                "No score was found that satisfies the constraints, but the predictors' spreads "
                f"differ by a factor of over {WIDEST_UNITS:g}. Put them in more similar units."
            )
        return SettingError(reason)

    def length(self, point: Floats) -> float:
        """Give the root mean square margin of a point's score."""
        return float(self.offset**2 + point @ point) ** 0.5

    def locate(self, coefficients: Floats) -> Floats:
        """Give the point nearest some coefficients, walls aside."""
        return self._free.T @ (self.whiten @ coefficients)

    def least_squares(self, mean: Floats) -> Floats:
        """Give the coefficients whose margins are nearest 1, from the pairs' mean difference."""
        return self._colour @ (mean @ self._colour)

    def coefficients(self, point: Floats) -> Floats:
        """Give a point's coefficients, with those that touch a bound or zero exactly on it."""
        values = self.origin + self.basis @ point
        n = len(values)
        near = TOUCHING * self.length(point) * self._units[:n]
        lower, upper = self.constraints.lower[:n], self.constraints.upper[:n]
        values[np.abs(values) <= near] = 0
        to_lower, to_upper = values - lower, upper - values
        bound = np.where(to_lower < to_upper, lower, upper)
        values = np.where(np.minimum(to_lower, to_upper) <= near, bound, values)
        return self._mend(values) if len(self._units) > n else values

    def _mend(self, values: Floats) -> Floats:
        """Restore the constraints by the moves that change the score least.

        A point fixes the coefficient of a predictor in tiny units only roughly, since it hardly
        moves the score. A constraint that ties it to others needs all of its digits.
        """
        given, n = self.constraints, len(values)
        for _ in range(REFINEMENTS):
            if given.hold(values):
                break
            rows, levels = given.matrix @ self._colour, given.matrix @ values
            room = np.concatenate([given.upper - levels, levels - given.lower])
            kept = np.isfinite(room) & np.tile(self._units > 0, 2)
            move = nearest_inside(np.zeros(n), np.vstack([rows, -rows])[kept], room[kept])
            if move is None:
                break
            moved = values + self._colour @ move
            moved[np.abs(moved) <= TOUCHING * np.abs(values)] = 0
            values = moved.clip(given.lower[:n], given.upper[:n])
        return values

    def admits(self, point: Floats) -> bool:
        """Say whether a point is feasible."""
        length = self.length(point)
        if not length > 0 or (self.offset and length > LONGEST * self.length(self.shortest)):
            return False
        return bool((self.walls @ point - self.room <= TOUCHING * length).all())

    def rescale(self, point: Floats, length: float) -> Floats:
        """Stretch a feasible point as near to ``length`` as is allowed, which leaves its AUC."""
        if self.offset or not point.any():
            return point
        heights = self.walls @ point
        noise = TOUCHING * self.length(point)
        least = (self.room[heights < -noise] / heights[heights < -noise]).max(initial=0)
        most = (self.room[heights > noise] / heights[heights > noise]).min(initial=np.inf)
        return point * min(max(length / self.length(point), min(least, 1)), max(most, 1))

    def project(self, point: Floats, inset: float = 0.0) -> Floats | None:
        """Give the nearest point that is ``inset`` inside the walls, or None."""
        return nearest_inside(point, self.walls, self.room - inset)

    def towards(self, coefficients: Floats) -> Floats | None:
        """Give a feasible point whose score is most like that of some coefficients of any scale."""
        aim = self.whiten @ coefficients
        own = float(np.linalg.norm(aim))
        if not own > 0:
            return None
        aim /= own
        along, flat = float(self.whiten @ self.origin @ aim), self._free.T @ aim
        marks = np.abs([*self.room, self.length(self.shortest)])
        lengths = [
            own,
            *(10 ** np.unique(np.floor(np.log10(marks[marks > 0]))[:, None] + [0, 1, 2])),
        ]
        if self.offset and along > 0:
            lengths.insert(0, self.offset**2 / along)
        best, closest = None, -np.inf
        for length in lengths:
            point = self.project(length * flat)
            if point is None or self.length(point) < 1e-6 * length or not self.admits(point):
                continue
            cosine = (along + flat @ point) / self.length(point)
            if cosine > closest + 1e-12:
                best, closest = point, cosine
            if cosine > 1 - 1e-12:
                break
        return best

    def outline(self) -> list[Floats | None]:
        """Give points in order along a region whose scores differ in one dimension only."""
        if self.offset:
            far = np.full(1, LONGEST / 2 * self.length(self.shortest))
            return [self.project(-far), self.shortest, self.project(far)]
        angles = np.linspace(0, 2 * np.pi, 9)
        return [self.towards(self.basis @ [np.cos(angle), np.sin(angle)]) for angle in angles]
