"""The document that an executed notebook's cells and outputs amount to."""

import html
import mimetypes
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pydantic_core import to_jsonable_python

from analysis.reporting.document import blocks as b
from analysis.reporting.document.images import data_url
from analysis.reporting.document.markdown import read_markdown
from analysis.reporting.document.outline import Document, outline
from analysis.reporting.notebook.files import (
    INJECTED,
    Cell,
    Notebook,
    added_cells,
    has_tag,
    tagged_values,
)
from analysis.reporting.notebook.outputs import carried_block
from analysis.reporting.notebook.protocol import TERMINAL_COLOURS
from analysis.reporting.record.contents import new_record

# What a cell that ends with a plot shows beside the picture.
PLOT_HANDLE = re.compile(r"\[?<(Axes\b|matplotlib\.)")
# Blocks that a section has even when it does not apply.
FRAME = (b.Heading, b.Code, b.Skipped)


class _Entry(NamedTuple):
    block: b.Block
    must_show: bool


def read_document(notebook: Notebook, path: Path) -> Document:
    """Convert every cell and arrange the blocks. ``path`` is where the notebook came from."""
    added, entries, closing = added_cells(notebook), [], None
    for cell in notebook["cells"]:
        for block in _cell_blocks(cell, path.parent):
            if isinstance(block, b.Provenance):
                closing = block
            else:
                is_output = cell["cell_type"] == "code" and not isinstance(block, FRAME)
                entries.append(_Entry(block, must_show=is_output or cell in added))
    closing = closing or b.Provenance(new_record(_cell_settings(notebook)))
    return outline(_without_skipped(entries), closing, path.stem)


def _without_skipped(entries: list[_Entry]) -> list[b.Block]:
    """Leave out each skipped section, unless it shows something or a user has written in it."""
    levels = [block.level if isinstance(block, b.Heading) else 0 for block, _ in entries]
    left_out: set[int] = set()
    for place, (block, _) in enumerate(entries):
        if not isinstance(block, b.Skipped):
            continue
        start = next((i for i in reversed(range(place)) if levels[i] > 1), place)
        ends = (i for i in range(place, len(entries)) if 0 < levels[i] <= levels[start])
        section = range(start, next(ends, len(entries))) if levels[start] else [place]
        if not any(entries[i].must_show for i in section):
            left_out.update(section)
    return [block for place, (block, _) in enumerate(entries) if place not in left_out]


def _cell_settings(notebook: Notebook) -> dict[str, Any]:
    values = tagged_values(notebook, "parameters") | tagged_values(notebook, INJECTED)
    known = {name: value for name, value in values.items() if value is not ...}
    return to_jsonable_python(known, fallback=str)


def _cell_blocks(cell: Cell, folder: Path) -> Iterator[b.Block]:
    if cell["cell_type"] == "markdown":
        blocks = read_markdown(cell["source"], lambda source: _embedded(source, cell, folder))
        for are_headings, group in groupby(blocks, lambda block: isinstance(block, b.Heading)):
            run = list(group)
            yield from run if are_headings else [b.Prose(run)]
    elif cell["cell_type"] == "code" and cell["source"].strip():
        # The closing block gives the values that were used; the defaults would only mislead.
        if not (has_tag(cell, "parameters") or has_tag(cell, INJECTED)):
            yield b.Code(cell["source"].strip("\n"))
        for output in cell["outputs"]:
            if block := carried_block(output) or _other_output(output):
                yield block


def _embedded(source: str, cell: Cell, folder: Path) -> str:
    """Turn the address of a pasted picture, or of one beside the notebook, into its content."""
    name = unquote(html.unescape(source))
    pasted = cell.get("attachments", {}).get(name.removeprefix("attachment:"), {})
    if pasted:
        return _stored_picture(*next(iter(pasted.items())))
    mime = mimetypes.guess_type(name)[0] or ""
    if mime.startswith("image/") and not name.startswith("data:") and (folder / name).is_file():
        return data_url(mime, (folder / name).read_bytes())
    return source


def _stored_picture(mime: str, content: str) -> str:
    """A notebook holds a picture in base64, but a drawing may be its own text."""
    if content.lstrip().startswith("<"):
        return data_url(mime, content.encode())
    return f"data:{mime};base64,{content.strip()}"


def _other_output(output: Mapping[str, Any]) -> b.Block | None:
    """Convert what a cell showed without ``Report``: prints, frames, pictures and the like."""
    if output["output_type"] == "error":
        return b.Alert(_plain(f"{output['ename']}: {output['evalue']}"))
    if output["output_type"] == "stream":
        text = _plain(output["text"])
        return b.Alert(text) if output["name"] == "stderr" else b.Verbatim(text, wraps=False)
    data = output["data"]
    printed = b.Verbatim(_plain(data.get("text/plain", "")), wraps=False)
    if "text/html" in data:
        return b.Html(data["text/html"], [printed])
    for mime in ("text/markdown", "text/latex"):
        if mime in data:
            return b.Prose(read_markdown(data[mime]))
    for mime in ("image/svg+xml", "image/png", "image/jpeg"):
        if mime in data:
            noted = output["metadata"].get(mime, {})
            alt = noted.get("alt", "A figure drawn by the code above")
            width = int(noted["width"]) if "width" in noted else None
            return b.Figure(b.Picture(_stored_picture(mime, data[mime]), alt, width))
    return printed if printed.text and not PLOT_HANDLE.match(printed.text) else None


def _plain(text: str) -> str:
    return TERMINAL_COLOURS.sub("", text).rstrip()
