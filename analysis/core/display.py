"""One printer for every result: a title, facts, a table and notes, as text or as HTML."""

import html
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from analysis.core.formatting import MISSING, format_cell, is_wide

HEADINGS = {
    "ci_low": "CI low",
    "ci_high": "CI high",
    "std_error": "Std. error",
    "p_value": "p-value",
    "p_holm": "Holm p-value",
    "chi_square": "Chi-square",
    "lr_positive": "LR+",
    "lr_negative": "LR−",
    "df": "df",
    "n": "n",
}
ACRONYMS = {"aic", "auc", "bic", "ci", "fn", "fp", "ks", "lr", "npv", "ppv", "tn", "tp", "vif"}


def escape(text: object) -> str:
    """Make text safe in HTML. The span keeps MathJax from pairing two dollar signs."""
    return html.escape(str(text)).replace("$", "<span>$</span>")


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
    if pd.api.types.is_bool_dtype(column):
        column = column.map({True: "yes", False: "no"})
    name = str(column.name)
    return [
        MISSING if gap else format_cell(value, name, decimals, rough=is_rough)
        for value, gap, is_rough in zip(column.tolist(), column.isna(), rough, strict=True)
    ]


def table_text(frame: pd.DataFrame, decimals: int = 3) -> str:
    """Lay out a whole frame for a terminal, under the column names that code uses."""
    columns, rough = [], _rough_rows(frame, decimals)
    for name, column in _with_labels(frame)[0].items():
        cells = [str(name), *_cells(column, decimals, rough)]
        align = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def table_html(frame: pd.DataFrame, caption: str = "", decimals: int = 3) -> str:
    """Lay out a whole frame as an HTML table with every cell escaped."""
    rough = _rough_rows(frame, decimals)
    frame, n_labels = _with_labels(frame)
    head, columns = [], []
    for position, (name, column) in enumerate(frame.items()):
        side = "right" if pd.api.types.is_numeric_dtype(column) else "left"
        style = f'style="text-align:{side}"'
        start, end = ('th scope="row"', "th") if position < n_labels else ("td", "td")
        head.append(f'<th scope="col" {style}>{escape(heading(name))}</th>')
        columns.append(
            [f"<{start} {style}>{escape(c)}</{end}>" for c in _cells(column, decimals, rough)]
        )
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    return (
        f'<div class="table"><table>{title}<thead><tr>{"".join(head)}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )


@dataclass(frozen=True)
class Summary:
    """What a result shows. All of it is plain text; the printer does the escaping."""

    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    table: pd.DataFrame | tuple[pd.DataFrame, ...] | None = None
    notes: Sequence[str] = ()

    def _tables(self) -> tuple[pd.DataFrame, ...]:
        return (self.table,) if isinstance(self.table, pd.DataFrame) else self.table or ()

    def text(self) -> str:
        """Lay the summary out for a terminal."""
        width = max(map(len, self.facts), default=0)
        lines = [self.title, *(f"  {name:<{width}}  {fact}" for name, fact in self.facts.items())]
        lines += ["\n" + table_text(table) for table in self._tables()]
        lines += [textwrap.fill(f"Note: {note}", 100) for note in self.notes]
        return "\n".join(lines)

    def html(self) -> str:
        """Lay the summary out for a notebook or a report."""
        facts = "".join(
            f"<dt>{escape(name)}</dt><dd>{escape(fact)}</dd>" for name, fact in self.facts.items()
        )
        parts = [
            f'<p class="title"><strong>{escape(self.title)}</strong></p>',
            f"<dl>{facts}</dl>" if facts else "",
            *map(table_html, self._tables()),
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
        return self.summary().html()
