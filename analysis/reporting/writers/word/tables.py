"""Tables that can be edited, repeat their head on each page, and fit its width."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from analysis.reporting.document import blocks as b
from analysis.reporting.writers.word.elements import (
    TEXT_WIDTH,
    TWIPS_PER_POINT,
    Element,
    element,
    paragraph,
)
from analysis.reporting.writers.word.package import Package
from analysis.reporting.writers.word.runs import inline_runs, with_minus_signs

# In points. A table takes the first size at which it fits.
FONT_SIZES = {"TableText": 9, "TableTextSmall": 8}
CELL_PADDING = 9
# Text that follows a column of figures would otherwise run on from them.
GUTTER = 9
# A longer word is broken, so that it cannot crowd out the other columns.
WIDEST_WORD = 130
# The rows' labels are squeezed to this before a table is cut into parts.
NARROWEST_LABEL = 70
MOST_LABELS = 3
# Text up to this wide is not wrapped just to keep a table in one part.
SHORT_TEXT = 60
# A table with no more rows than this stays on one page.
MOST_ROWS_KEPT_TOGETHER = 25


@dataclass(frozen=True)
class _Column:
    """A column's place, and its widths in ems: with all its text wrapped, and with none."""

    place: int
    least: float
    most: float
    indent: int
    widest_word: int = WIDEST_WORD

    def widths(self, size: int) -> tuple[float, float]:
        least = max(min(self.least * size, self.widest_word), min(self.most * size, SHORT_TEXT))
        padding = CELL_PADDING + self.indent
        return least + padding, max(least, self.most * size) + padding


def table_parts(
    table: b.WrittenTable, package: Package, *, has_note: bool = False
) -> Iterator[Element]:
    """Write a table. One that is too wide comes in parts, each with the leading label columns."""
    columns = [_measure(table, place) for place in range(len(table.sides))]
    n_labels = _count_labels(table)
    if not _fits(columns, min(FONT_SIZES.values())):
        columns[:n_labels] = [
            replace(column, widest_word=NARROWEST_LABEL) for column in columns[:n_labels]
        ]
    for part in _parts(columns, n_labels):
        fitting = (style for style, size in FONT_SIZES.items() if _fits(part, size))
        yield _table(table, part, next(fitting, "TableTextSmall"), package, has_note=has_note)


def _count_labels(table: b.WrittenTable) -> int:
    """Count the leading columns of text that it takes to tell each row from the others."""
    texts = [[b.words(cell) for cell in row[:MOST_LABELS]] for row in table.rows[1:]]
    # A blank first cell stands for the one above it.
    for above, row in pairwise(texts):
        row[0] = row[0] or above[0]
    count = 1
    while count < MOST_LABELS and table.sides[count : count + 1] == ["left"]:
        if len({tuple(row[:count]) for row in texts}) == len(texts):
            break
        count += 1
    return count


def _ems(text: str) -> float:
    """Estimate the width of text in Arial, erring on the wide side."""
    return sum(map(_character_ems, text))


def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw%−":
        return 1.0
    if character in " \u00a0.,:;()[]/'-fijlrtI":
        return 0.32
    return 0.74 if character.isupper() else 0.58


def _measure(table: b.WrittenTable, place: int) -> _Column:
    # Only a plain space lets a line break, so the others must not be taken for one.
    head, *cells = ("".join(map(_plain, row[place])) for row in table.rows)
    body = max((_ems(word) for cell in cells for word in cell.split(" ")), default=0)
    bold = 1.08
    least = max(body, *(bold * _ems(word) for word in head.split(" ")))
    most = max(least, bold * _ems(head) / 2, *map(_ems, cells))
    follows_figures = place > 0 and table.sides[place - 1 : place + 1] == ["right", "left"]
    return _Column(place, least, most, GUTTER if follows_figures else 0)


def _plain(part: b.Inline) -> str:
    return with_minus_signs(part) if isinstance(part, str) else b.words([part])


def _fits(columns: list[_Column], size: int) -> bool:
    return sum(column.widths(size)[0] for column in columns) <= TEXT_WIDTH


def _parts(columns: list[_Column], n_labels: int) -> Iterator[list[_Column]]:
    size = min(FONT_SIZES.values())
    labels = columns[:n_labels]
    part = list(labels)
    for column in columns[len(labels) :]:
        if not _fits([*part, column], size):
            yield part
            part = list(labels)
        part.append(column)
    yield part


def _shared_widths(columns: list[_Column], size: int) -> list[float]:
    """Give each column its least width. What is left goes first to those that need little."""
    widths, wanted = map(list, zip(*(column.widths(size) for column in columns), strict=True))
    places = sorted(range(len(columns)), key=lambda place: wanted[place] - widths[place])
    for done, place in enumerate(places):
        share = (TEXT_WIDTH - sum(widths)) / (len(places) - done)
        widths[place] += min(wanted[place] - widths[place], share)
    spare = (TEXT_WIDTH - sum(widths)) / len(widths)
    return [width + spare for width in widths]


def _table(
    table: b.WrittenTable, columns: list[_Column], style: str, package: Package, *, has_note: bool
) -> Element:
    widths = [int(TWIPS_PER_POINT * w) for w in _shared_widths(columns, FONT_SIZES[style])]
    made = element(
        "w:tbl",
        element(
            "w:tblPr",
            element("w:tblStyle", val="ReportTable"),
            element("w:tblW", w=sum(widths), type="dxa"),
            element("w:tblLayout", type="fixed"),
            element("w:tblLook", val="0620", firstRow=1),
        ),
        element("w:tblGrid", *(element("w:gridCol", w=width) for width in widths)),
    )
    is_short = len(table.rows) <= MOST_ROWS_KEPT_TOGETHER
    for number, cells in enumerate(table.rows):
        is_head, is_last = number == 0, number == len(table.rows) - 1
        stays_with_next = has_note if is_last else is_head or is_short
        row = element("w:tr", element("w:trPr", element("w:cantSplit")))
        if is_head:
            row[0].append(element("w:tblHeader"))
        for column, width in zip(columns, widths, strict=True):
            own = element("w:tcPr", element("w:tcW", w=width, type="dxa"))
            if is_head:
                own.append(element("w:vAlign", val="bottom"))
            weight = frozenset(["strong"] if is_head else [])
            text = paragraph(
                style,
                inline_runs(cells[column.place], package, weight),
                *([element("w:keepNext")] if stays_with_next else []),
                *(
                    [element("w:ind", left=TWIPS_PER_POINT * column.indent)]
                    if column.indent
                    else []
                ),
                element("w:jc", val=table.sides[column.place]),
            )
            row.append(element("w:tc", own, text))
        made.append(row)
    return made
