"""The nomogram as a result: its points as a table, and its picture."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from analysis.core.arrays import Floats
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.files import write_outputs
from analysis.core.formatting import format_level
from analysis.handover.fields import fields_of, outcome_words, round_step
from analysis.handover.nomogram.readings import readings_of
from analysis.handover.nomogram.scales import Chart, chart_of
from analysis.handover.plain_model import PlainModel
from analysis.plots.export import pdf_bytes, png_bytes, svg_bytes
from analysis.plots.nomogram import Scale, Tick, draw_nomogram

LOW_RISKS = (0.0001, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)
RISKS = (*LOW_RISKS, 0.5, *(1 - risk for risk in LOW_RISKS[:0:-1]))
FEWEST_RISKS = 5
WRITERS: dict[str, Callable[[Figure], bytes]] = {
    ".png": png_bytes,
    ".svg": svg_bytes,
    ".pdf": pdf_bytes,
}


@dataclass(frozen=True, repr=False, eq=False)
class Nomogram(Result):
    """A model as scales of points. Make one with ``model.nomogram()``.

    Attributes
    ----------
    outcome : str
        What the risk is of.
    chart : Chart
        The ``scales``, and the ``origin`` and log-odds ``per_point`` of their total.
    notes : tuple of str
        How to read it.
    footnote : str
        The note that the picture must carry itself, if any.
    """

    outcome: str
    chart: Chart
    notes: tuple[str, ...]
    footnote: str = ""

    def to_frame(self) -> pd.DataFrame:
        """Give each tick's ``predictor``, ``where`` its scale applies, ``label`` and ``points``.

        A tick on a scale of numbers also has its ``value``.
        """
        rows = [
            (scale.title, _where(scale), tick.label, tick.value, tick.position)
            for scale in self.chart.scales
            for tick in scale.ticks
        ]
        return pd.DataFrame(rows, columns=["predictor", "where", "label", "value", "points"])

    def risk(self, total: ArrayLike) -> Floats:
        """Give the risk at a total of points.

        Parameters
        ----------
        total : float or array

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import analysis as an
        >>> nomogram = an.logistic("admit ~ gre + gpa", an.load_example("admissions")).nomogram()
        >>> bool(nomogram.risk(50) < nomogram.risk(150))
        True
        """
        return expit(self.chart.origin + self.chart.per_point * np.asarray(total))

    def _risk_ticks(self) -> list[Tick]:
        low, high = np.sort(self.risk(self.chart.totals))
        risks = [risk for risk in RISKS if low <= risk <= high]
        if len(risks) < FEWEST_RISKS and low < high:
            step = round_step((high - low) / FEWEST_RISKS)
            risks = (step * np.arange(np.ceil(low / step), high / step)).tolist()
        return [
            Tick(format_level(risk), (logit(risk) - self.chart.origin) / self.chart.per_point, risk)
            for risk in risks
            if 0 < risk < 1
        ]

    def summary(self) -> Summary:
        """Gather what printing shows."""
        points = self.to_frame().drop(columns="value").rename(columns={"label": "value"})
        if not points["where"].any():
            points = points.drop(columns="where")
        risks = pd.DataFrame(
            [(round(tick.position), tick.label) for tick in self._risk_ticks()],
            columns=["total_points", "risk"],
        )
        tables = (points.assign(points=points["points"].round().astype(int)), risks)
        notes = (*self.notes, self.footnote) if self.footnote else self.notes
        return Summary("Nomogram", {"Risk of": self.outcome}, tables, notes)

    def plot(self) -> Axes:
        """Draw the nomogram.

        Returns
        -------
        Axes

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + gpa", an.load_example("admissions"))
        >>> ax = model.nomogram().plot()
        """
        chart, ticks = self.chart, self._risk_ticks()
        low, high = chart.totals
        if ticks:
            # Totals far past the last risk would only squeeze the ones that are read.
            marked = [tick.position for tick in ticks]
            margin = 1 / abs(chart.per_point)
            low, high = max(low, min(marked) - 2 * margin), min(high, max(marked) + 2 * margin)
        base = f"starting from {chart.base}" if chart.base else ""
        risks = Scale(f"Risk of {self.outcome}", tuple(ticks), is_continuous=True)
        return draw_nomogram(chart.scales, (low, high), base, risks, self.footnote)

    def save(self, path: str | Path) -> None:
        """Write the picture as PNG, PDF or SVG. A file that was edited is kept.

        Parameters
        ----------
        path : str or Path

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + gpa", an.load_example("admissions"))
        >>> model.nomogram().save("nomogram.pdf")  # doctest: +SKIP
        """
        suffix = Path(path).suffix.lower()
        if suffix not in WRITERS:
            raise SettingError(f"A nomogram's name must end in .png, .pdf or .svg, unlike {path}.")
        figure = self.plot().get_figure(root=True)
        assert figure is not None
        plt.close(figure)
        write_outputs({Path(path): lambda draft: draft.write_bytes(WRITERS[suffix](figure))})


def _where(scale: Scale) -> str:
    return ", ".join(filter(None, [*scale.conditions, scale.part]))


def nomogram_of(model: PlainModel, at: Mapping[str, Any]) -> Nomogram:
    """Lay a model out as a nomogram, or say which term cannot be drawn."""
    if not isinstance(at, Mapping):
        raise SettingError("at must give values by column, as in {'age': [20, 90]}.")
    readings = readings_of(model.terms, fields_of(model), at)
    chart = chart_of(model.terms, readings)
    notes = ["Read each value's points on the top scale, add them, and read the total's risk."]
    if chart.base:
        notes.append(f"The total starts from {chart.base} base points.")
    if any(map(_where, chart.scales)):
        notes.append("Of the lines under one heading, use only the one that fits the person.")
    if model.terms.undetermined:
        notes.append("It holds only for combinations of values like those it was developed on.")
    if model.prevalence is not None:
        share = format_level(model.prevalence)
        notes.append(f"The risks are for a population in which {share} have the event.")
    return Nomogram(outcome_words(model), chart, tuple(notes), model.terms.reading_rule)
