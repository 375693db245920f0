"""The pieces that a report is made of. They are plain data, and every string in them is text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from analysis.core.display import Grid, Summary

Style = Literal["plain", "emphasis", "strong", "strikethrough", "code", "subscript", "superscript"]


@dataclass(frozen=True)
class Span:
    """A run of parts in one style."""

    parts: list["Inline"]
    style: Style = "plain"
    kind: Literal["span"] = "span"


@dataclass(frozen=True)
class Link:
    """Parts that lead to an address."""

    parts: list["Inline"]
    address: str
    kind: Literal["link"] = "link"


@dataclass(frozen=True)
class LineBreak:
    """A new line within a paragraph."""

    kind: Literal["line_break"] = "line_break"


@dataclass(frozen=True)
class Maths:
    """LaTeX, in a sentence or displayed. ``#1``, ``#2``, ... stand for labels, which are text."""

    tex: str
    display: bool = False
    labels: list[str] = field(default_factory=list)
    kind: Literal["maths"] = "maths"


@dataclass(frozen=True)
class Picture:
    """An image. ``source`` is a data URL if its file was found, and ``width`` is in pixels."""

    source: str
    alt: str
    width: int | None = None
    kind: Literal["picture"] = "picture"


@dataclass(frozen=True)
class Html:
    """Markup from an author or a widget. A format that cannot hold it shows ``fallback``."""

    markup: str
    fallback: list["Block"] = field(default_factory=list)
    kind: Literal["html"] = "html"

    @property
    def is_widget(self) -> bool:
        """Whether it is a result that answers to the reader, with its figures as the fallback."""
        return any(isinstance(block, Printout) for block in self.fallback)


@dataclass(frozen=True)
class Heading:
    """The start of a section. Level 1 is the title."""

    parts: list["Inline"]
    level: int
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    parts: list["Inline"]
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Finding:
    """A paragraph that is repeated on the first screen. ``code`` is that of its note, if any."""

    parts: list["Inline"]
    lead: bool = False
    code: str = ""
    kind: Literal["finding"] = "finding"


@dataclass(frozen=True)
class Caution:
    """A reason to distrust a finding, which is repeated on the first screen."""

    parts: list["Inline"]
    code: str = ""
    kind: Literal["caution"] = "caution"


@dataclass(frozen=True)
class Verbatim:
    """Text in a fixed width."""

    text: str
    wraps: bool = True
    kind: Literal["verbatim"] = "verbatim"


@dataclass(frozen=True)
class Table:
    """A numbered table. Its unrounded rows are in the record's ``tables``, under ``name``."""

    grid: Grid
    label: str
    caption: str
    note: str
    name: str
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Figure:
    """A picture on its own. One that a cell drew without ``Report`` has no label or caption."""

    picture: Picture
    label: str = ""
    caption: str = ""
    name: str = ""
    kind: Literal["figure"] = "figure"


@dataclass(frozen=True)
class Printout:
    """A result as a cell shows it."""

    title: str
    facts: dict[str, str]
    grids: list[Grid]
    notes: list[str]
    kind: Literal["printout"] = "printout"

    def summary(self) -> Summary:
        """Give it back to the printer of results."""
        return Summary(self.title, self.facts, tuple(self.grids), self.notes)


@dataclass(frozen=True)
class Items:
    """A list, numbered from ``start``, or with bullets if that is None."""

    items: list[list["Block"]]
    start: int | None
    kind: Literal["items"] = "items"


@dataclass(frozen=True)
class WrittenTable:
    """An author's table: its head, its other rows, and the side to which each column keeps."""

    rows: list[list[list["Inline"]]]
    sides: list[Literal["left", "center", "right"]]
    kind: Literal["written_table"] = "written_table"


@dataclass(frozen=True)
class Quotation:
    """Blocks that are set in from the margin."""

    blocks: list["Block"]
    kind: Literal["quotation"] = "quotation"


@dataclass(frozen=True)
class Rule:
    """A line across the page."""

    kind: Literal["rule"] = "rule"


@dataclass(frozen=True)
class Prose:
    """What an author wrote in Markdown between two headings, as against what was computed."""

    blocks: list["Block"]
    kind: Literal["prose"] = "prose"


@dataclass(frozen=True)
class Folded:
    """Detail that a screen shows only when asked."""

    label: str
    blocks: list["Block"]
    kind: Literal["folded"] = "folded"


@dataclass(frozen=True)
class Detail:
    """Teaching or a side table, which a brief report leaves out. Its cautions always stay."""

    blocks: list["Block"]
    kind: Literal["detail"] = "detail"


@dataclass(frozen=True)
class Checklist:
    """A request for the TRIPOD+AI list, which can be made only once the report is whole."""

    develops: bool
    kind: Literal["checklist"] = "checklist"


@dataclass(frozen=True)
class Code:
    """The Python of one cell or more."""

    source: str
    kind: Literal["code"] = "code"


@dataclass(frozen=True)
class Alert:
    """A warning or an error that a cell printed."""

    text: str
    kind: Literal["alert"] = "alert"


@dataclass(frozen=True)
class Skipped:
    """The mark of a section that does not apply."""

    reason: str
    kind: Literal["skipped"] = "skipped"


@dataclass(frozen=True)
class Provenance:
    """The closing block, with all that the JSON holds and advice on making the report again."""

    record: dict[str, Any]
    advice: str = ""
    kind: Literal["provenance"] = "provenance"


Inline = (
    str
    | Annotated[
        Span | Link | LineBreak | Maths | Picture | Html | Prose, Field(discriminator="kind")
    ]
)
Block = Annotated[
    Heading | Paragraph | Finding | Caution | Maths | Verbatim | Table | Figure | Printout
    | Items | WrittenTable | Quotation | Rule | Span | Prose | Folded | Detail | Checklist
    | Code | Html | Alert | Skipped | Provenance,
    Field(discriminator="kind"),
]  # fmt: skip


def words(parts: Iterable[Inline | Block]) -> str:
    """Give a sentence's words on one line, without their styles."""
    return " ".join("".join(map(_words, parts)).split())


def _words(part: Inline | Block) -> str:
    match part:
        case str():
            return part
        case Span(parts) | Link(parts):
            return "".join(map(_words, parts))
        case Maths(tex, labels=labels):
            return re.sub(r"#(\d+)", lambda slot: labels[int(slot[1]) - 1], tex) if labels else tex
        case Prose(parts) | Quotation(parts) | Paragraph(parts) | Heading(parts):
            return f" {words(parts)} "
        case Items(items):
            return " ".join(map(words, items))
    return " " if isinstance(part, LineBreak) else ""
