"""Several ROC curves in one picture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analysis.core.errors import SettingError
from analysis.core.formatting import format_count
from analysis.discrimination.curves.base import Curve, draw_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(*curves: Any, level: float = 0.95, ax: Axes | None = None) -> Axes:
    """Overlay ROC curves: red solid, black dashed, blue dotted and so on.

    Parameters
    ----------
    *curves : RocCurve
        The curves, or one list of them, or one mapping from names to them.
    level : float
        The level of the intervals that the legend gives beside the AUCs.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> axes = an.plot_roc(an.roc("admit", "gpa", data), an.roc("admit", "gre", data))
    """
    return draw_curves(gather_curves(curves, least=1), level, ax)


def gather_curves(given: Sequence[Any], least: int) -> list[Curve]:
    """Take curves one by one, in a list or in a mapping, and give each a name of its own."""
    names = None
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = [str(name) for name in given[0]], list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple):
        given = given[0]
    for curve in given:
        if not isinstance(curve, Curve):
            raise SettingError(
                f"Expected ROC curves, from roc(...) or model.roc(), not {type(curve).__name__}."
            )
    if len(given) < least:
        raise SettingError(f"Give at least {format_count(least, 'ROC curve')}.")
    names = names or [curve.name for curve in given]
    if len(set(names)) < len(names) == len(set(zip(names, (c.kind for c in given), strict=True))):
        names = [f"{n} ({c.kind})" if c.kind else n for n, c in zip(names, given, strict=True)]
    return [
        replace(curve, name=name if names.count(name) == 1 else f"{name} {number}")
        for number, (name, curve) in enumerate(zip(names, given, strict=True), 1)
    ]
