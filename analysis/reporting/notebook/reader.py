"""A notebook's cells and outputs as a flat list of HTML blocks."""

import base64
import html
import mimetypes
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from analysis.reporting.document.markdown import markdown_html
from analysis.reporting.notebook.files import INJECTED, Cell, Notebook, has_tag, marks
from analysis.reporting.notebook.protocol import TERMINAL_COLOURS

IMAGE_SOURCE = re.compile(r'(<img [^>]*?src=")([^"]{1,250})"')
HEADING = re.compile(r"(<h([1-6])>(.*?)</h\2>)", re.DOTALL)
# What a cell that ends with a plot shows beside the picture.
PLOT_HANDLE = re.compile(r"\[?<(Axes\b|matplotlib\.)")
# CSS cannot tell a short label, which needs no room kept for it on a phone, from a long one.
SHORT_CELL = re.compile(r'(<t[hd] (?:scope="row" )?style="text-align:left")(?=>[^<]{0,12}</t)')


@dataclass(frozen=True)
class Block:
    """One piece of a page. ``level`` is a heading's rank, and 0 for anything else."""

    kind: str
    html: str
    level: int = 0
    marks: Mapping[str, Any] = field(default_factory=dict)


def notebook_blocks(notebook: Notebook, folder: Path) -> list[Block]:
    """Convert every cell, then leave out the sections that were skipped."""
    blocks = [block for cell in notebook["cells"] for block in _cell_blocks(cell, folder)]
    kept: list[Block] = []
    skipping = 0
    for block in blocks:
        if skipping and not (0 < block.level <= skipping or block.kind == "provenance"):
            continue
        skipping = 0
        if block.kind != "skipped":
            kept.append(block)
        elif starts := [place for place, other in enumerate(kept) if other.level > 1]:
            skipping = kept[starts[-1]].level
            del kept[starts[-1] :]
    return kept


def _cell_blocks(cell: Cell, folder: Path) -> Iterator[Block]:
    if cell["cell_type"] == "markdown":
        markup = markdown_html(cell["source"])
        markup = IMAGE_SOURCE.sub(lambda m: f'{m[1]}{_embedded(m[2], cell, folder)}"', markup)
        yield from _split_at_headings(markup)
    elif cell["cell_type"] == "code" and cell["source"].strip():
        is_setting = has_tag(cell, "parameters") or has_tag(cell, INJECTED)
        code = highlight(cell["source"], PythonLexer(), HtmlFormatter(nowrap=True))
        # The closing block gives the values that were used; the defaults would only mislead.
        if not is_setting:
            yield Block("code", code.rstrip())
        for output in cell["outputs"]:
            noted = marks(output)
            if noted.get("kind") == "heading":
                yield from (b for b in _split_at_headings(_output_html(output)) if b.level)
            else:
                yield Block(noted.get("kind", "output"), _output_html(output), marks=noted)


def _embedded(source: str, cell: Cell, folder: Path) -> str:
    """Turn the address of a pasted picture, or of one beside the notebook, into its content."""
    name = unquote(html.unescape(source))
    for mime, content in (
        cell.get("attachments", {}).get(name.removeprefix("attachment:"), {}).items()
    ):
        return f"data:{mime};base64,{content}"
    mime = mimetypes.guess_type(name)[0] or ""
    if mime.startswith("image/") and (folder / name).is_file():
        return f"data:{mime};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
    return source


def _split_at_headings(markup: str) -> Iterator[Block]:
    start = 0
    for match in HEADING.finditer(markup):
        if before := markup[start : match.start()].strip():
            yield Block("text", before)
        yield Block("heading", match[3], int(match[2]))
        start = match.end()
    if rest := markup[start:].strip():
        yield Block("text", rest)


def _output_html(output: Mapping[str, Any]) -> str:
    if output["output_type"] == "stream":
        if output["name"] == "stderr":
            return f'<p class="warning">{_terminal_text(output["text"])}</p>'
        return f"<pre>{_terminal_text(output['text'])}</pre>"
    if output["output_type"] == "error":
        return f'<p class="warning">{_terminal_text(output["ename"] + ": " + output["evalue"])}</p>'
    data = output["data"]
    if "text/html" in data:
        return SHORT_CELL.sub(r'\1 class="short"', data["text/html"])
    for mime in ("text/markdown", "text/latex"):
        if mime in data:
            return markdown_html(data[mime])
    for mime in ("image/svg+xml", "image/png", "image/jpeg"):
        if mime in data:
            return _image_html(mime, data[mime], output["metadata"].get(mime, {}))
    text = data.get("text/plain", "")
    return f"<pre>{_terminal_text(text)}</pre>" if text and not PLOT_HANDLE.match(text) else ""


def _image_html(mime: str, content: str, metadata: Mapping[str, Any]) -> str:
    if mime == "image/svg+xml":
        content = base64.b64encode(content.encode()).decode()
    width = f' width="{int(metadata["width"])}"' if "width" in metadata else ""
    alt = html.escape(metadata.get("alt", "A figure drawn by the code above"))
    return f'<figure><img alt="{alt}"{width} src="data:{mime};base64,{content.strip()}"></figure>'


def _terminal_text(text: str) -> str:
    return html.escape(TERMINAL_COLOURS.sub("", text).rstrip())
