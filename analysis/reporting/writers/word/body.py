"""Blocks as Word's paragraphs and tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, assert_never

from analysis.core.display import Grid, heading
from analysis.reporting.document import blocks as b
from analysis.reporting.document.anchors import anchor_of
from analysis.reporting.document.from_html import read_html, without_tags
from analysis.reporting.document.intervals import with_joined_intervals
from analysis.reporting.writers.word.elements import Element, element, field, paragraph
from analysis.reporting.writers.word.package import LIST_INDENT_TWIPS, Package
from analysis.reporting.writers.word.runs import inline_runs, text_runs, with_minus_signs
from analysis.reporting.writers.word.tables import table_parts

LOWEST_HEADING = 5


@dataclass(frozen=True)
class Body:
    """Writes blocks, with running text in ``style``, within ``depth`` lists."""

    package: Package
    style: str = "Normal"
    depth: int = 0

    def write(self, blocks: Iterable[b.Block]) -> list[Element]:
        """Write blocks one after another."""
        return [made for block in blocks for made in self._block(block)]

    def runs(self, parts: list[b.Inline]) -> list[Element]:
        """Write the parts of a sentence."""
        return inline_runs(without_tags(parts), self.package)

    def _block(self, block: b.Block) -> Iterator[Element]:
        match block:
            case b.Heading(parts, level):
                # The title has a style of its own, so the sections are Word's first level.
                rank = min(max(level - 1, 1), LOWEST_HEADING)
                yield paragraph(f"Heading{rank}", self.runs(parts))
            case b.Paragraph(parts) | b.Finding(parts):
                yield from self._text(parts)
            case b.Span():
                yield from self._text([block] if block.style != "plain" else block.parts)
            case b.Caution(parts):
                yield paragraph("Caution", self.runs([b.Span(["Caution. "], "strong"), *parts]))
            case b.Alert(text):
                yield paragraph("Caution", text_runs(text))
            case b.Maths():
                yield self._equation(block)
            case b.Verbatim(text):
                yield paragraph("Verbatim", text_runs(text))
            case b.Table():
                yield from self._captioned_table(block)
            case b.WrittenTable():
                for part in table_parts(self._without_tags(block), self.package):
                    yield from (part, paragraph("AfterTable", []))
            case b.Figure(picture, label):
                keep = [element("w:keepNext")] if label else []
                yield paragraph("Figure", self.runs([picture]), *keep)
                if label:
                    yield paragraph("Caption", _caption(block, self.package))
            case b.Printout():
                yield from self._printout(block)
            case b.Items():
                yield from self._list(block)
            case b.Quotation(blocks):
                yield from replace(self, style="Quote").write(blocks)
            case b.Prose(blocks) | b.Detail(blocks):
                yield from self.write(blocks)
            case b.Folded(label, blocks):
                yield _run_in_heading(label)
                yield from self.write(blocks)
            case b.Html(markup, fallback):
                yield from self.write(
                    fallback if block.is_widget else read_html(markup) or fallback
                )
            case b.Rule():
                yield paragraph("Rule", [])
            case b.Skipped(reason):
                yield paragraph(self.style, text_runs(f"Skipped. {reason}", ["emphasis"]))
            case b.Code() | b.Provenance() | b.Checklist():
                pass  # Each has its place at the end of the document.
            case _:
                assert_never(block)

    def _text(self, parts: list[b.Inline]) -> Iterator[Element]:
        """Write a paragraph, which a displayed equation or an author's own blocks may divide."""
        for stands_alone, group in groupby(without_tags(parts), _stands_alone):
            run: list[Any] = list(group)
            if stands_alone:
                yield from self.write(run)
            elif not all(isinstance(part, str) and not part.strip() for part in run):
                yield paragraph(self.style, self.runs(run))

    def _equation(self, maths: b.Maths) -> Element:
        (made, *rest) = self.runs([maths])
        if made.tag.endswith("oMath"):
            made = element("m:oMathPara", made)
        return paragraph("Normal", [made, *rest])

    def _without_tags(self, table: b.WrittenTable) -> b.WrittenTable:
        return replace(table, rows=[[without_tags(cell) for cell in row] for row in table.rows])

    def _captioned_table(self, table: b.Table) -> Iterator[Element]:
        yield paragraph("Caption", _caption(table, self.package), element("w:keepNext"))
        described_by = f"{table.caption} {table.note}"
        for place, part in enumerate(self._grid(table.grid, described_by, bool(table.note))):
            if place:
                continued = text_runs(f"{table.label}, continued.", ["emphasis"])
                yield paragraph("TableNote", continued, element("w:keepNext"))
            yield part
        yield paragraph(
            "TableNote" if table.note else "AfterTable", text_runs(with_minus_signs(table.note))
        )

    def _grid(self, grid: Grid, described_by: str, has_note: bool) -> Iterator[Element]:
        columns = with_joined_intervals(grid, described_by).columns
        if not columns:
            return
        lines = zip(*([heading(column.name), *column.cells] for column in columns), strict=True)
        table = b.WrittenTable(
            [[[cell] for cell in line] for line in lines],
            ["right" if column.is_numeric else "left" for column in columns],
        )
        yield from table_parts(table, self.package, has_note=has_note)

    def _printout(self, result: b.Printout) -> Iterator[Element]:
        yield _run_in_heading(result.title)
        for name, fact in result.facts.items():
            runs = text_runs(f"{name}: ", ["emphasis"]) + text_runs(fact)
            yield paragraph("TableText", runs, element("w:keepNext"))
        described_by = " ".join([result.title, *result.facts, *result.facts.values()])
        for grid in result.grids:
            for part in self._grid(grid, described_by, has_note=False):
                yield from (paragraph("AfterTable", [], element("w:keepNext")), part)
        yield paragraph("TableNote", text_runs("\n".join(result.notes)))

    def _list(self, items: b.Items) -> Iterator[Element]:
        inner = replace(self, style="ListParagraph", depth=self.depth + 1)
        number = self.package.new_list(items.start, inner.depth)
        for item in items.items:
            made = inner.write(item)
            # A paragraph with no property but this style belongs to no deeper list.
            own = [p[0] for p in made if len(p[0]) == 1 and p[0].style == inner.style]
            for properties in own[:1]:
                mark = element("w:numPr", element("w:ilvl", val=0), element("w:numId", val=number))
                properties.append(mark)
            for properties in own[1:]:
                properties.append(element("w:ind", left=LIST_INDENT_TWIPS * inner.depth))
            yield from made


def _stands_alone(part: b.Inline) -> bool:
    return isinstance(part, b.Prose) or (isinstance(part, b.Maths) and part.display)


def _run_in_heading(text: str) -> Element:
    return paragraph("Normal", text_runs(text, ["strong"]), element("w:keepNext"))


def _caption(block: b.Table | b.Figure, package: Package) -> list[Element]:
    kind, _, number = block.label.partition(" ")
    counter = field(rf"SEQ {kind} \* ARABIC", number)
    counter[0].insert(0, element("w:rPr", element("w:b")))
    bold = ["strong"]
    return [
        *package.bookmarked(anchor_of(block.label), [*text_runs(f"{kind} ", bold), counter]),
        *text_runs(". ", bold),
        *text_runs(with_minus_signs(block.caption)),
    ]
