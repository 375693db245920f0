"""The page: title, findings, contents, the notebook's sections and the closing block."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic_core import to_jsonable_python

from analysis.core.display import escape
from analysis.reporting.document.markdown import slug, text_of
from analysis.reporting.notebook.files import INJECTED, Notebook, tagged_values
from analysis.reporting.notebook.reader import Block, notebook_blocks
from analysis.reporting.record.contents import new_record, provenance_html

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


def render_page(notebook: Notebook, path: Path) -> tuple[str, dict[str, Any]]:
    """Give the HTML and the contents of the JSON. ``path`` is where the notebook came from."""
    blocks = notebook_blocks(notebook, path.parent)
    closing = next((block for block in reversed(blocks) if block.kind == "provenance"), None)
    record = closing.marks["record"] if closing else new_record(_cell_settings(notebook))
    blocks = [block for block in blocks if block.kind != "provenance"]

    title, lede = escape(path.stem), ""
    if first := next((block for block in blocks if block.level == 1), None):
        place = blocks.index(first)
        title = blocks.pop(place).html
        if blocks[place:] and blocks[place].kind == "text":
            lede = blocks.pop(place).html
    if record["title"]:
        title = escape(record["title"])
    record = record | {"title": text_of(title)}

    sections = _sections(blocks)
    page = _TEMPLATES.get_template("page.html").render(
        title=title,
        plain_title=record["title"],
        lede=lede,
        findings=_hoisted(sections, "finding"),
        worries=_hoisted(sections, "worry"),
        sections=sections,
        provenance=closing.html if closing else provenance_html(record),
    )
    return page, record


def _cell_settings(notebook: Notebook) -> dict[str, Any]:
    values = tagged_values(notebook, "parameters") | tagged_values(notebook, INJECTED)
    known = {name: value for name, value in values.items() if value is not ...}
    return to_jsonable_python(known, fallback=str)


def _hoisted(sections: list[_Section], kind: str) -> list[tuple[str, _Section]]:
    found = [(b.marks, section) for section in sections for b in section.blocks if b.kind == kind]
    found.sort(key=lambda item: not item[0]["lead"])
    first_places: dict[str, _Section] = {}
    for noted, section in found:
        first_places.setdefault(noted["sentence"], section)
    return list(first_places.items())


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section()]
    anchors = {"findings", "provenance"}
    for block in _with_code_joined(blocks):
        if not block.level:
            sections[-1].blocks.append(block)
            continue
        anchor = slug(text_of(block.html))
        anchor += f"--{len(sections)}" if anchor in anchors else ""
        anchors.add(anchor)
        level = max(block.level, 2)
        sections.append(_Section(block.html, level, anchor, sections[-1].number + (level == 2)))
    return sections


def _with_code_joined(blocks: list[Block]) -> list[Block]:
    """Fold a run of cells that show nothing into one piece of code."""
    joined: list[Block] = []
    for block in blocks:
        if joined and block.kind == joined[-1].kind == "code":
            block = Block("code", f"{joined.pop().html}\n\n{block.html}")
        joined.append(block)
    return joined
