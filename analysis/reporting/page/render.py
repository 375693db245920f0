"""The page: title, findings, contents, the notebook's sections and the closing block."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from analysis.core.display import escape
from analysis.reporting.markup import slug, text_of
from analysis.reporting.notebook import INJECTED, Notebook, tagged_values
from analysis.reporting.page.blocks import Block, notebook_blocks
from analysis.reporting.provenance import new_record, provenance_html

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass
class _Section:
    """What follows one heading, up to the next of any rank."""

    heading: str = ""
    level: int = 0
    anchor: str = ""
    number: int = 0
    blocks: list[Block] = field(default_factory=list)


def render_page(notebook: Notebook, name: str) -> tuple[str, dict[str, Any]]:
    """Give the HTML and the contents of the JSON. ``name`` is the title of last resort."""
    blocks = notebook_blocks(notebook)
    closing = next((block for block in reversed(blocks) if block.kind == "provenance"), None)
    record = closing.marks["record"] if closing else new_record(tagged_values(notebook, INJECTED))
    blocks = [block for block in blocks if block.kind != "provenance"]

    title, lede = escape(name), ""
    if first := next((block for block in blocks if block.level == 1), None):
        place = blocks.index(first)
        title = blocks.pop(place).html
        if blocks[place:] and blocks[place].kind == "text":
            lede = blocks.pop(place).html
    if record["title"]:
        title = escape(record["title"])
    record = record | {"title": text_of(title)}

    sections = _sections(blocks)
    hoisted = {
        kind: [
            (block.marks["sentence"], section)
            for section in sections
            for block in section.blocks
            if block.kind == kind
        ]
        for kind in ("finding", "worry")
    }
    page = _TEMPLATES.get_template("page.html").render(
        title=title,
        plain_title=record["title"],
        lede=lede,
        findings=hoisted["finding"],
        worries=hoisted["worry"],
        sections=sections,
        provenance=closing.html if closing else provenance_html(record),
    )
    return page, record


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section()]
    anchors = {"findings", "provenance"}
    for block in _with_code_joined(blocks):
        if not block.level:
            sections[-1].blocks.append(block)
            continue
        anchor = slug(text_of(block.html))
        anchor += f"_{len(sections)}" if anchor in anchors else ""
        anchors.add(anchor)
        level = max(block.level, 2)
        sections.append(_Section(block.html, level, anchor, sections[-1].number + (level == 2)))
    return sections


def _with_code_joined(blocks: list[Block]) -> list[Block]:
    """Fold a run of cells that show nothing into one piece of code."""
    joined: list[Block] = []
    for is_code, run in groupby(blocks, lambda block: block.kind == "code"):
        joined += [Block("code", "\n\n".join(block.html for block in run))] if is_code else run
    return joined
