"""Blocks put in the order of a report: title, findings, cautions, sections, closing block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from analysis.reporting.document import blocks as b


@dataclass
class Section:
    """What follows one heading, up to the next of any rank. Level 0 precedes the first."""

    heading: list[b.Inline] = field(default_factory=list)
    level: int = 0
    anchor: str = ""
    number: int = 0
    blocks: list[b.Block] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    """A whole report, ready for a writer. A finding or a caution comes with its section."""

    title: list[b.Inline]
    lede: list[b.Block]
    findings: list[tuple[b.Finding, Section]]
    cautions: list[tuple[b.Caution, Section]]
    sections: list[Section]
    provenance: b.Provenance

    @property
    def record(self) -> dict[str, Any]:
        """The contents of the JSON."""
        return self.provenance.record | {"title": b.words(self.title)}


def outline(blocks: list[b.Block], provenance: b.Provenance, name: str) -> Document:
    """Arrange blocks. The title is the record's, or else the first top heading, or ``name``."""
    blocks = list(blocks)
    title: list[b.Inline] = [name]
    lede: list[b.Block] = []
    for place, block in enumerate(blocks):
        if isinstance(block, b.Heading) and block.level == 1:
            title = block.parts
            del blocks[place]
            if blocks[place:] and isinstance(blocks[place], b.Prose):
                lede = [blocks.pop(place)]
            break
    if provenance.record["title"]:
        title = [str(provenance.record["title"])]
    sections = _sections(blocks)
    placed = [(block, section) for section in sections for block in unfolded(section.blocks)]
    findings = [(block, section) for block, section in placed if isinstance(block, b.Finding)]
    findings.sort(key=lambda item: not item[0].lead)
    cautions = [(block, section) for block, section in placed if isinstance(block, b.Caution)]
    return Document(title, lede, _once(findings), _once(cautions), sections, provenance)


def slug(text: str) -> str:
    """Make a name that is safe for a file or an anchor."""
    return "-".join(re.findall(r"\w+", text.lower()))[:60].rstrip("-") or "untitled"


def unfolded(blocks: Iterable[b.Block]) -> Iterator[b.Block]:
    """Give the blocks, with those that are folded away in the place of their fold."""
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, b.Folded) else [block]


def _once(placed: list[Any]) -> list[Any]:
    """Keep the first place of a sentence that is said twice."""
    first: dict[str, Any] = {}
    for block, section in placed:
        first.setdefault(b.words(block.parts), (block, section))
    return list(first.values())


def _sections(blocks: list[b.Block]) -> list[Section]:
    sections = [Section()]
    anchors = {"findings", "provenance"}
    for block in blocks:
        own = sections[-1].blocks
        if isinstance(block, b.Heading):
            anchor = slug(b.words(block.parts))
            if anchor in anchors:
                anchor += f"--{len(sections)}"
            anchors.add(anchor)
            level = max(block.level, 2)
            sections.append(Section(block.parts, level, anchor, sections[-1].number + (level == 2)))
        elif isinstance(block, b.Code) and own and isinstance(before := own[-1], b.Code):
            # A run of cells that show nothing folds into one piece of code.
            own[-1] = b.Code(f"{before.source}\n\n{block.source}")
        else:
            own.append(block)
    return sections
