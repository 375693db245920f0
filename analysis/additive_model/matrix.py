"""An additive model's matrix, kept as positions among nodes and multiplied out on demand."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.additive_model.axes import Axis
from analysis.core.arrays import Floats, Ints
from analysis.kernels import hats

# The most cells of the matrix that are written out at a time.
CHUNK_CELLS = 2**20
# With fewer columns a term than this, writing out the matrix beats cross-tables of nodes.
FEWEST_COLUMNS_FOR_TABLES = 4
# From twice this many rows, a rough X'WX is estimated from about this many.
THINNED_ROWS = 50_000
# Up to this size, the checks of a sparse matrix cost more than multiplying by its zeros.
DENSE_BASIS_CELLS = 20_000


class Hats:
    """The hat functions of several terms on some rows. The intercept has no axis and one node."""

    def __init__(
        self, axes: Sequence[Sequence[Axis]], positions: Sequence[Sequence[Floats]]
    ) -> None:
        distinct = {id(values): values for term in positions for values in term}
        row = {key: place for place, key in enumerate(distinct)}
        self.positions = np.array(list(distinct.values()))
        self.terms = np.empty((len(axes), 4), dtype=np.int64)
        self.n_nodes = 0
        for place, (own, values) in enumerate(zip(axes, positions, strict=True)):
            second, width = (row[id(values[1])], len(own[1])) if len(own) == 2 else (-1, 1)
            self.terms[place] = row[id(values[0])], second, width, self.n_nodes
            self.n_nodes += len(own[0]) * width if own else 1

    def __len__(self) -> int:
        return self.positions.shape[1]

    def evaluate(self, values: Floats) -> Floats:
        """Give each row's sum over the terms, from the values at the nodes."""
        out = np.zeros(len(self))
        hats.add_terms(self.positions, self.terms, values, out)
        return out

    def evaluate_term(self, term: int, values: Floats) -> Floats:
        """Give one term's value in each row."""
        out = np.zeros(len(self))
        hats.add_terms(self.positions, self.terms[term : term + 1], values, out)
        return out

    def sums(self, amounts: Floats) -> Floats:
        """Share each row's amount among its nodes."""
        out = np.zeros(self.n_nodes)
        hats.node_sums(self.positions, self.terms, amounts, out)
        return out

    def cross_table(self, amounts: Floats) -> Floats:
        """Share each row's amount among its pairs of nodes."""
        out = np.zeros((self.n_nodes, self.n_nodes))
        hats.cross_table(self.positions, self.terms, amounts, out)
        return out

    def quadratic_forms(self, matrix: Floats) -> Floats:
        """Give h' M h for each row's hats h, and a symmetric M."""
        out = np.empty(len(self))
        hats.quadratic_forms(self.positions, self.terms, matrix, out)
        return out

    def thinned(self, weights: Floats) -> Floats:
        """Give weights that are 0 in most rows of a large table, with the same expected sums.

        Rows at thinly held nodes are the likeliest to stay, so that no rare level is lost.
        """
        if len(self) < 2 * THINNED_ROWS:
            return weights
        leverage = weights * self.evaluate(1 / (1 + self.sums(weights)))
        chances = np.minimum(1, THINNED_ROWS * leverage / leverage.sum())
        stays = np.random.default_rng(0).random(len(self)) < chances
        return np.divide(weights, chances, out=np.zeros(len(self)), where=stays)


class ModelMatrix:
    """The matrix X, with a column for each shape: the hats times each term's basis."""

    def __init__(self, hats: Hats, bases: Sequence[Floats]) -> None:
        self.hats = hats
        heights, widths = np.array([basis.shape for basis in bases]).T
        self.n_columns = int(widths.sum())
        self.column_starts = np.cumsum(widths) - widths
        lengths = np.repeat(widths, heights)
        self._starts = np.append(0, np.cumsum(lengths))
        shifts = np.repeat(self.column_starts, heights) - self._starts[:-1]
        self._columns = np.arange(self._starts[-1]) + np.repeat(shifts, lengths)
        self._values = np.concatenate([basis.ravel() for basis in bases])
        shape = hats.n_nodes, self.n_columns
        self.basis: Floats | sparse.csr_array
        if hats.n_nodes * self.n_columns > DENSE_BASIS_CELLS:
            self.basis = sparse.csr_array((self._values, self._columns, self._starts), shape=shape)
        else:
            self.basis = np.zeros(shape)
            self.basis[np.arange(hats.n_nodes).repeat(lengths), self._columns] = self._values

    def __len__(self) -> int:
        return len(self.hats)

    def times(self, coefficients: Floats) -> Floats:
        """Give X b."""
        return self.hats.evaluate(self.basis @ coefficients)

    def score(self, residuals: Floats) -> Floats:
        """Give X' r."""
        return self._transposed_basis @ self.hats.sums(residuals)

    def products(self, amounts: Floats) -> Floats:
        """Give X' diag(amounts) X, from the cross-table of the nodes."""
        half = self._transposed_basis @ self.hats.cross_table(amounts)
        return self._transposed_basis @ np.ascontiguousarray(half.T)

    def information(self, weights: Floats) -> Floats:
        """Give X'WX for weights of 0 or more, in the faster way."""
        if self.n_columns >= FEWEST_COLUMNS_FOR_TABLES * len(self.hats.terms):
            return self.products(weights)
        total = np.zeros((self.n_columns, self.n_columns))
        for rows, chunk in self.chunks(np.flatnonzero(weights)):
            chunk *= np.sqrt(weights[rows])[:, None]
            total += chunk.T @ chunk
        return total

    def rows(self, rows: Ints) -> Floats:
        """Write out some rows."""
        out = np.zeros((len(rows), self.n_columns))
        positions, terms = self.hats.positions, self.hats.terms
        hats.expand_rows(positions, terms, rows, self._starts, self._columns, self._values, out)
        return out

    def chunks(self, rows: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Write out many rows, a few at a time."""
        size = max(1, CHUNK_CELLS // self.n_columns)
        for start in range(0, len(rows), size):
            yield rows[start : start + size], self.rows(rows[start : start + size])

    @cached_property
    def dense(self) -> Floats:
        """The whole matrix."""
        return self.rows(np.arange(len(self)))

    @cached_property
    def _transposed_basis(self) -> Floats | sparse.csc_array:
        return self.basis.T
