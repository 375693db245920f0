"""One printer for every result: a title, facts, a table and notes, as text or as HTML."""

from __future__ import annotations

import html
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from analysis.core.bidi import RIGHT_TO_LEFT_RUN, without_direction_controls
from analysis.core.formatting import MISSING, format_cell, is_wide

# The process that writes a report's page reads grids, and need not wait for pandas.
if TYPE_CHECKING:
    import pandas as pd

HEADINGS = {
    "ci_low": "CI low",
    "ci_high": "CI high",
    "std_error": "Std. error",
    "p_value": "p-value",
    "p_holm": "Holm p-value",
    "monte_carlo_error": "Monte Carlo error",
    "complete_cases_std_error": "Their std. error",
    "chi_square": "Chi-square",
    "lr_positive": "LR+",
    "lr_negative": "LR−",
    "df": "df",
    "n": "n",
}
ACRONYMS = {
    "aic",
    "auc",
    "bic",
    "ci",
    "fn",
    "fp",
    "ks",
    "lr",
    "npv",
    "ppv",
    "psi",
    "tn",
    "tp",
    "vif",
}
# On a phone, a label up to this long needs no room kept for it. CSS cannot tell it from a long one.
SHORT_LABEL = 12
# A cell with a longer word may break it, so that the table stays on the page.
LONG_WORD = 14
FACT_LIST = "<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"
FACT_TABLE = (
    "<table>{}</table>",
    '<tr><th style="text-align:left">{}</th><td style="text-align:left">{}</td></tr>',
)


def escape(text: object) -> str:
    """Make text safe in HTML, and keep a right-to-left name from reordering what is beside it."""
    words = str(text)
    if words.isascii():
        markup = html.escape(words)
    else:
        pieces = re.split(f"({RIGHT_TO_LEFT_RUN.pattern})", without_direction_controls(words))
        markup = "".join(
            f"<bdi>{html.escape(piece)}</bdi>" if place % 2 else html.escape(piece)
            for place, piece in enumerate(pieces)
        )
    # The span keeps MathJax from pairing two dollar signs.
    return markup.replace("$", "<span>$</span>")


def heading(column: object) -> str:
    """Turn one of our column names into words. Anything but a lower-case name stays as it is."""
    name = str(column)
    if name in HEADINGS or not (name.isidentifier() and name.islower()):
        return HEADINGS.get(name, name)
    words = " ".join(word.upper() if word in ACRONYMS else word for word in name.split("_"))
    words = re.sub(r"\b(held|cross) (out|validated)\b", r"\1-\2", words)
    return words[0].upper() + words[1:]


def _with_labels(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Move the row labels, if they are more than row numbers, into the leading columns."""
    import pandas as pd

    if frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index):
        return frame, 0
    labels = frame.index.to_frame(index=False).astype(str)
    labels.columns = ["" if name is None else name for name in frame.index.names]
    return pd.concat([labels, frame.reset_index(drop=True)], axis=1), labels.shape[1]


def _rough_rows(frame: pd.DataFrame, decimals: int) -> list[bool]:
    """Mark the rows with a wide interval, unless rounding would show a positive limit as 0."""
    ends = frame.select_dtypes("number")
    if not ends.columns.is_unique or not {"ci_low", "ci_high"} <= set(ends):
        return [False] * len(frame)
    wide = is_wide(ends["ci_low"], ends["ci_high"], decimals)
    return (wide & ~ends["ci_low"].between(0, 10.0**-decimals, "right")).fillna(False).tolist()


def _cells(column: pd.Series, decimals: int, rough: list[bool]) -> list[str]:
    from pandas.api.types import is_bool_dtype

    if is_bool_dtype(column):
        column = column.map({True: "yes", False: "no"})
    name = str(column.name)
    return [
        MISSING if gap else format_cell(value, name, decimals, rough=is_rough)
        for value, gap, is_rough in zip(column.tolist(), column.isna(), rough, strict=True)
    ]


def _cell_html(start: str, text: str, end: str, *, is_short: bool = False) -> str:
    if is_short:
        return f'<{start} class="short">{escape(text)}</{end}>'
    if max(map(len, text.split()), default=0) > LONG_WORD:
        return f'<{start} class="long">{escape(text).replace("_", "_<wbr>")}</{end}>'
    return f"<{start}>{escape(text)}</{end}>"


@dataclass(frozen=True)
class Column:
    """A table's column as it is printed, under the name that code uses."""

    name: str
    cells: list[str]
    is_numeric: bool = False
    is_label: bool = False

    def cell_html(self, cell: str) -> str:
        """Write one of the column's cells."""
        start, end = ('th scope="row"', "th") if self.is_label else ("td", "td")
        is_short = len(cell) <= SHORT_LABEL and not self.is_numeric
        return _cell_html(f"{start} {self.style()}", cell, end, is_short=is_short)

    def style(self) -> str:
        """Align the column inline, since JupyterLab has no style sheet of ours."""
        return f'style="text-align:{"right" if self.is_numeric else "left"}"'


@dataclass(frozen=True)
class Grid:
    """A table with every figure already written out, so that all formats round it alike."""

    columns: list[Column]

    @classmethod
    def of(cls, frame: pd.DataFrame, decimals: int = 3, *, rounded: bool = False) -> Self:
        """Write out a whole frame. If it is ``rounded``, small numbers get no extra places."""
        from pandas.api.types import is_numeric_dtype

        rough = [True] * len(frame) if rounded else _rough_rows(frame, decimals)
        frame, n_labels = _with_labels(frame)
        columns = []
        for place, (name, values) in enumerate(frame.items()):
            cells, is_numeric = _cells(values, decimals, rough), is_numeric_dtype(values)
            columns.append(Column(str(name), cells, is_numeric, is_label=place < n_labels))
        return cls(columns)

    def text(self) -> str:
        """Lay the table out for a terminal."""
        columns = []
        for column in self.columns:
            cells = [column.name, *column.cells]
            align, width = str.rjust if column.is_numeric else str.ljust, max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
        return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))

    def html(self) -> str:
        """Lay the table out as HTML, with every cell escaped."""
        head = "".join(
            _cell_html(f'th scope="col" {column.style()}', heading(column.name), "th")
            for column in self.columns
        )
        columns = [map(column.cell_html, column.cells) for column in self.columns]
        body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
        return (
            f'<div class="table"><table><thead><tr>{head}</tr></thead>\n'
            f"<tbody>{body}</tbody></table></div>"
        )


def table_html(frame: pd.DataFrame) -> str:
    """Lay out a whole frame as an HTML table."""
    return Grid.of(frame).html()


@dataclass(frozen=True)
class Summary:
    """What a result shows. All of it is plain text; the printer does the escaping."""

    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    table: pd.DataFrame | tuple[pd.DataFrame | Grid, ...] | None = None
    notes: Sequence[str] = ()

    def _tables(self) -> tuple[pd.DataFrame | Grid, ...]:
        if isinstance(self.table, Sequence):
            return tuple(self.table)
        return () if self.table is None else (self.table,)

    def grids(self) -> list[Grid]:
        """Write out the tables."""
        return [table if isinstance(table, Grid) else Grid.of(table) for table in self._tables()]

    def text(self) -> str:
        """Lay the summary out for a terminal."""
        width = max(map(len, self.facts), default=0)
        lines = [self.title, *(f"  {name:<{width}}  {fact}" for name, fact in self.facts.items())]
        lines += ["\n" + grid.text() for grid in self.grids()]
        lines += [textwrap.fill(f"Note: {note}", 100) for note in self.notes]
        return "\n".join(lines)

    def html(self, *, has_style_sheet: bool = True) -> str:
        """Lay the summary out for a report, or for a notebook, which lacks our style sheet."""
        # JupyterLab floats a list's labels, so a long one takes its neighbour's value.
        whole, row = FACT_LIST if has_style_sheet else FACT_TABLE
        facts = "".join(row.format(escape(name), escape(fact)) for name, fact in self.facts.items())
        parts = [
            f'<p class="title"><strong>{escape(self.title)}</strong></p>',
            whole.format(facts) if facts else "",
            *(grid.html() for grid in self.grids()),
            *(f'<p class="note">{escape(note)}</p>' for note in self.notes),
        ]
        return f'<div class="result">{"".join(parts)}</div>'


class Result:
    """Base of every result. Declare one with ``@dataclass(frozen=True, repr=False, eq=False)``."""

    def summary(self) -> Summary:
        """Gather what printing shows. This never starts slow work."""
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """Give the figures as a plain, unrounded frame."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html(has_style_sheet=False)
