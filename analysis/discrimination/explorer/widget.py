"""The cut-off explorer: move a threshold, and its table and its point on the curve follow."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.display import Result, Summary, escape, table_html
from analysis.core.errors import SettingError
from analysis.core.formatting import format_count, format_number, format_percent
from analysis.core.labels import named
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.cutoffs import measures
from analysis.discrimination.cutoffs.measures import CELLS
from analysis.discrimination.explorer.thresholds import LEAST_PEOPLE, inner_stops, rule_text
from analysis.discrimination.sample import Sample

SHARES = {
    "sensitivity": ("Sensitivity", "of events are positive"),
    "specificity": ("Specificity", "of non-events are negative"),
    "ppv": ("PPV", "of positives have the event"),
    "npv": ("NPV", "of negatives do not"),
    "accuracy": ("Accuracy", "of all are classed rightly"),
}
RATIOS = {
    "lr_positive": ("LR+", "× the odds, if positive"),
    "lr_negative": ("LR−", "× the odds, if negative"),
}
PRINTED_ROWS = 9


@dataclass(frozen=True, repr=False, eq=False)
class CutoffExplorer(Result):
    """A table of cut-offs that shows as an interactive picture. Make one with ``explore_cutoffs``.

    Attributes
    ----------
    table : DataFrame
        ``rule`` and the measures and counts of ``RocCurve.at``, from the lowest threshold up.
    start : int
        The row that is shown first, and in print.
    label, outcome, event, non_event : str
    notes : tuple of str
    """

    table: pd.DataFrame
    start: int
    label: str
    outcome: str
    event: str
    non_event: str
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give the cut-offs: everything that the page holds about the data."""
        return self.table.copy()

    def summary(self) -> Summary:
        """Gather what a terminal shows."""
        table = self.table.loc[self._printed(), ["rule", *CELLS, *SHARES]]
        facts = {"Event": f"{self.outcome} = {self.event}"}
        return Summary(f"Cut-offs of {self.label}", facts, table, self.notes)

    def html(self) -> str:
        """Give the explorer as a piece of HTML that needs nothing else."""
        texts = self._texts()
        x, y = (100 * (1 - self.table[name]).round(4) for name in ("specificity", "sensitivity"))
        points = np.column_stack([x, y]).round(2).tolist()
        printed = texts.loc[self._printed(), ["rule", "sensitivity", "specificity", "ppv", "npv"]]
        return _template().render(
            explorer=self,
            stops=json.dumps(texts.to_dict("list") | {"points": points}, separators=(",", ":")),
            now=texts.loc[self.start],
            longest=max(texts["rule"], key=len),
            points=points,
            measures=SHARES | RATIOS,
            printed=table_html(printed.rename(columns={"rule": "Positive"})),
            text=escape,
        )

    def _repr_html_(self) -> str:
        return self.html()

    def _printed(self) -> list[int]:
        last = len(self.table) - 1
        spread = np.linspace(0, last, PRINTED_ROWS + 2).round().astype(int)
        return sorted({self.start, *spread.tolist()} - ({0, last} - {self.start}))

    def _texts(self) -> pd.DataFrame:
        """Format every figure here, so that the script holds no statistics of its own."""
        table = self.table
        return pd.DataFrame(
            {"rule": table["rule"]}
            | {name: table[name].map(format_count) for name in CELLS}
            | {name: table[name].map(format_percent) for name in SHARES}
            | {name: table[name].map(lambda ratio: format_number(ratio, 2)) for name in RATIOS}
        )


@cache
def _template() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("explorer.html")


def _stop(sample: Sample, threshold: Any) -> tuple[int, float]:
    points, values = measures.locate(sample, threshold)
    value = values[0] if sample.grades is None else sample.grades.get_loc(threshold)
    return int(points[0]), value


def explore_cutoffs(
    curve: RocCurve,
    threshold: Any = None,
    *,
    include: Iterable[Any] = (),
    prevalence: float | None = None,
    label: str | None = None,
) -> CutoffExplorer:
    """Make a picture in which the reader moves the threshold, for Jupyter or a report.

    It holds the counts at about 200 round thresholds at most, with five people or more between
    neighbours, and no scores.

    Parameters
    ----------
    curve : RocCurve
    threshold : float or grade, optional
        Where to start. The default is the listed threshold with the highest Youden index.
    include : list of floats or grades, optional
        Further thresholds at which the slider must stop, such as those of a table beside it.
    prevalence : float, optional
        Give predictive values and accuracy at this prevalence, not at the sample's.
    label : str, optional
        What to call the score. The default is its column's name, or "predicted risk".

    Returns
    -------
    CutoffExplorer
        Show it on a cell's last line, or with ``display``.

    Examples
    --------
    >>> import analysis as an
    >>> curve = an.roc("admit", "gpa", an.load_example("admissions"))
    >>> explorer = an.explore_cutoffs(curve, 3.5)
    """
    if not isinstance(curve, RocCurve):
        raise SettingError("explore_cutoffs takes a curve from an.roc(...) or model.roc().")
    if np.ndim(threshold):
        raise SettingError(f"threshold must be one value to start from, not {threshold!r}.")
    sample, label = curve.sample, curve.sample.score_name if label is None else str(label)

    # Each stop is a point of the curve and a threshold. Stated thresholds may share a point.
    stated = [_stop(sample, value) for value in ([] if threshold is None else [threshold])]
    stated += [_stop(sample, value) for value in include]
    through = {point for point, _ in stated}
    inner = [stop for stop in inner_stops(sample, through).items() if stop[0] not in through]
    rules = {stop: rule_text(sample, stop[1]) for stop in [*inner, *stated]}
    for point, rule in ((0, "nobody"), (len(sample.ranking.levels), "everybody")):
        if point not in through:
            rules[point, 0.0] = rule
    stops = sorted(rules, key=lambda stop: (-sample.sign * stop[0], stop[1]))
    points = np.array([point for point, _ in stops])
    table = measures.cutoff_frame(sample, points, [rules[stop] for stop in stops], prevalence)

    step = "Each step of the threshold"
    if len(set(stated)) > 1:
        step += ", except between listed cut-offs,"
    notes = [
        f"{step} passes at least {LEAST_PEOPLE} people, so that no one "
        "person's score can be read off, and the line joins those steps."
    ]
    if sample.sampling.weights is not None:
        notes.append("The counts are sums of sampling weights.")
    if prevalence is not None:
        notes.append(f"PPV, NPV and accuracy are for a prevalence of {100 * prevalence:g}%.")
    if curve.kind:
        notes.append(f"These figures are {curve.kind}.")
    youden = table["youden"].iloc[1:-1] if len(table) > 2 else table["youden"]
    start = int(youden.idxmax()) if threshold is None else stops.index(stated[0])
    outcome = sample.outcome
    return CutoffExplorer(
        table.rename(columns={"threshold": "rule"}),
        start,
        named(label),
        named(outcome.name),
        str(outcome.event),
        str(outcome.non_event),
        tuple(notes),
    )
