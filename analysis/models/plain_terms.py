"""The few plain terms to which every kind of model lowers: levels, polynomial pieces and products.

Whatever hands a model over, such as its equation, is written from these and knows no kind.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from analysis.core.arrays import Floats

# Above rounding, and above what a column that counts as redundant can differ by.
OFF_THE_DATA = 1e-5


@dataclass(frozen=True)
class Input:
    """A column, or arithmetic on columns.

    Attributes
    ----------
    label, text
        Its name for a reader, and as a formula writes it.
    constants
        The training rows' summaries that the arithmetic uses, such as ``mean(age)``.
    span
        Its lowest and highest training values, if it is a number and they are known.
    """

    label: str
    text: str
    constants: Mapping[str, float] = field(default_factory=dict)
    span: tuple[float, float] | None = None


@dataclass(frozen=True)
class Amount:
    """An input as it is. A gap has no value."""

    name: str
    input: Input


@dataclass(frozen=True)
class Levels:
    """A value for each level of an input.

    ``other`` is that of any further level, and ``missing`` that of a gap. None means no risk.
    """

    name: str
    input: Input
    values: Mapping[str, float]
    other: float | None = None
    missing: float | None = None


@dataclass(frozen=True, eq=False)
class Pieces:
    """A polynomial of an input between each two edges. Bins are pieces of degree 0.

    Attributes
    ----------
    edges
        Where one piece ends and the next begins. An edge belongs to the piece above it.
    origins, coefficients
        A value and a row for each piece: the multipliers of ``(x - origin) ** 0``, ``** 1``, ...
    smoothness
        How many of the value, the slope and the higher derivatives run on across an edge.
    codes, missing
        The value for each special code, such as 999, and for a gap. None means no risk.
    labels
        What each piece is called, if they are a card's bins.
    """

    name: str
    input: Input
    edges: Floats
    origins: Floats
    coefficients: Floats
    smoothness: int = 0
    codes: Mapping[float, float] = field(default_factory=dict)
    missing: float | None = None
    labels: tuple[str, ...] = ()


Part = Amount | Levels | Pieces


@dataclass(frozen=True)
class Product:
    """A coefficient times some parts. ``term`` names the term of the model that it belongs to."""

    term: str
    coefficient: float
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class PointScale:
    """How a card's total of whole points gives the log-odds: ``offset + per_point * total``.

    ``per_point`` is negative where more points mean less risk, as in a credit score.
    """

    offset: float
    per_point: float

    def points(self, log_odds: float) -> int:
        """Give the points for a product's value, or for the intercept less the offset."""
        return round(log_odds / self.per_point)


@dataclass(frozen=True, eq=False)
class Covariance:
    """The variance of the log-odds as ``x' matrix x``.

    ``x`` is 1 and then, for each product, its parts multiplied together, less its centre.

    If gaps were imputed, ``from_gaps`` is the part of the matrix that is due to them. ``df_at``
    then gives a row's degrees of freedom from that part's share of its variance.
    """

    centres: Floats
    matrix: Floats
    from_gaps: Floats | None = None
    df_at: Callable[[Floats], Floats] | None = None


@dataclass(frozen=True, eq=False)
class ErrorTable:
    """How far each of some errors of variance 1 moves the log-odds, at the nodes of a grid.

    Attributes
    ----------
    places
        For each axis of the grid, a part whose value is a row's place among the nodes, from 0.
        Between two nodes the moves are interpolated linearly.
    moves
        A dimension for each axis, and a last one for the errors.
    """

    places: tuple[Part, ...]
    moves: Floats


@dataclass(frozen=True, eq=False)
class TabledCovariance:
    """The variance of the log-odds as ``|m|² - |m lessons|²``, where a matrix would be too large.

    ``m`` is a row's moves in all the ``tables``, end to end.
    """

    tables: tuple[ErrorTable, ...]
    lessons: Floats


@dataclass(frozen=True)
class PlainTerms:
    """A model's log-odds: the intercept plus the products.

    A scorecard also has ``points``. Each of its products is then one part with a coefficient of 1.
    Every value of that part, and the intercept less the offset, is a whole number of points.

    ``undetermined`` are sums that were 0 in every training row. A row in which one is further from
    0 than ``OFF_THE_DATA``, or has no value, has no risk.

    ``covariance`` gives the variance of the log-odds. It is None if the model has no intervals.

    ``reading_rule`` is what a card's reader must be told beside the names of its bins.
    """

    intercept: float
    products: tuple[Product, ...]
    points: PointScale | None = None
    undetermined: tuple["PlainTerms", ...] = ()
    covariance: Covariance | TabledCovariance | None = None
    reading_rule: str = ""

    @property
    def parts(self) -> list[Part]:
        """Each part once, in order of first use."""
        return list({part.name: part for own in self.products for part in own.parts}.values())
