"""The document that an executed notebook's cells and outputs amount to."""

import html
import json
import mimetypes
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pydantic_core import to_jsonable_python

from analysis.reporting.document import blocks as b
from analysis.reporting.document.brief import in_full, renumbered, shortened
from analysis.reporting.document.images import data_url
from analysis.reporting.document.markdown import read_markdown, with_pictures
from analysis.reporting.document.outline import Document, outline
from analysis.reporting.document.rewording import RecordWord
from analysis.reporting.document.tripod import with_checklist
from analysis.reporting.notebook.files import (
    INJECTED,
    Cell,
    Notebook,
    added_cells,
    has_tag,
    settings_name,
    tagged_values,
)
from analysis.reporting.notebook.outputs import carried_block
from analysis.reporting.notebook.protocol import TERMINAL_COLOURS
from analysis.reporting.record.contents import new_record

# What a cell that ends with a plot shows beside the picture.
PLOT_HANDLE = re.compile(r"\[?<(Axes\b|matplotlib\.)")
# The tag of a cell that a brief report leaves out.
DETAIL = "detail"
# Blocks that a section has even when it does not apply.
FRAME = (b.Heading, b.Code, b.Skipped)


class _Entry(NamedTuple):
    block: b.Block
    must_show: bool
    is_spare: bool


def read_document(notebook: Notebook, path: Path, *, brief: bool = False) -> Document:
    """Convert every cell and arrange the blocks. ``path`` is where the notebook came from."""
    cells = [(cell, list(_cell_blocks(cell, path.parent))) for cell in notebook["cells"]]
    closings = [block for _, blocks in cells for block in blocks if isinstance(block, b.Provenance)]
    closing = closings[-1] if closings else b.Provenance(new_record(_cell_settings(notebook)))
    added, is_bundled = added_cells(notebook), settings_name(notebook) is not None
    record_word = RecordWord.read(str(closing.record["settings"].get("record", "record")))
    entries = []
    for cell, blocks in cells:
        is_code, is_ours = cell["cell_type"] == "code", is_bundled and cell not in added
        if is_ours and not is_code:
            blocks = record_word.in_block(blocks)
        for block in blocks:
            if isinstance(block, b.Provenance):
                continue
            is_output = is_code and not isinstance(_unmarked(block), FRAME)
            is_detail = has_tag(cell, DETAIL) or (is_ours and _is_for_the_screen(block))
            marked = b.Detail([block]) if is_detail else block
            is_cut = brief and cell not in added
            for kept in shortened([marked]) if is_cut else in_full([block]):
                is_spare = is_cut and isinstance(block, b.Heading) and (is_ours or is_detail)
                entries.append(_Entry(kept, is_output or cell in added, is_spare))
    blocks = _without_empty_sections(_without_skipped(entries))
    return with_checklist(outline(renumbered(blocks) if brief else blocks, closing, path.stem))


def _unmarked(block: b.Block) -> b.Block:
    return _unmarked(block.blocks[0]) if isinstance(block, b.Detail) else block


def _is_for_the_screen(block: b.Block) -> bool:
    """Tell code and widgets, which no manuscript holds."""
    return isinstance(block, b.Code) or (isinstance(block, b.Html) and block.is_widget)


def _without_empty_sections(entries: list[_Entry]) -> list[b.Block]:
    """Leave out the spare headings under which nothing is left."""
    kept: list[b.Block] = []
    for block, _, is_spare in reversed(entries):
        if is_spare and isinstance(block, b.Heading) and block.level > 1:
            following = kept[-1] if kept else block
            if isinstance(following, b.Heading) and following.level <= block.level:
                continue
        kept.append(block)
    return kept[::-1]


def _without_skipped(entries: list[_Entry]) -> list[_Entry]:
    """Leave out each skipped section, unless it shows something or a user has written in it."""
    levels = [block.level if isinstance(block, b.Heading) else 0 for block, *_ in entries]
    left_out: set[int] = set()
    for place, (block, *_) in enumerate(entries):
        if not isinstance(block, b.Skipped):
            continue
        start = next((i for i in reversed(range(place)) if levels[i] > 1), place)
        ends = (i for i in range(place, len(entries)) if 0 < levels[i] <= levels[start])
        section = range(start, next(ends, len(entries))) if levels[start] else [place]
        if not any(entries[i].must_show for i in section):
            left_out.update(section)
    return [entry for place, entry in enumerate(entries) if place not in left_out]


def _cell_settings(notebook: Notebook) -> dict[str, Any]:
    values = tagged_values(notebook, "parameters") | tagged_values(notebook, INJECTED)
    known = {name: value for name, value in values.items() if value is not ...}
    return to_jsonable_python(known, fallback=str)


def _cell_blocks(cell: Cell, folder: Path) -> Iterator[b.Block]:
    embed = partial(_embedded, cell=cell, folder=folder)
    if cell["cell_type"] == "markdown":
        blocks = read_markdown(cell["source"], embed)
        for are_headings, group in groupby(blocks, lambda block: isinstance(block, b.Heading)):
            run = list(group)
            yield from run if are_headings else [b.Prose(run)]
    elif cell["cell_type"] == "raw" and cell["source"].strip():
        yield b.Verbatim(cell["source"].strip("\n"))
    elif cell["cell_type"] == "code" and cell["source"].strip():
        # The closing block gives the values that were used; the defaults would only mislead.
        if not (has_tag(cell, "parameters") or has_tag(cell, INJECTED)):
            yield b.Code(cell["source"].strip("\n"))
        for output in cell["outputs"]:
            if block := carried_block(output) or _other_output(output, embed):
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


def _other_output(output: Mapping[str, Any], embed: Callable[[str], str]) -> b.Block | None:
    """Convert what a cell showed without ``Report``: prints, frames, pictures and the like."""
    if output["output_type"] == "error":
        return b.Alert(_plain(f"{output['ename']}: {output['evalue']}"))
    if output["output_type"] == "stream":
        text = _plain(output["text"])
        return b.Alert(text) if output["name"] == "stderr" else b.Verbatim(text, wraps=False)
    data = output["data"]
    printed = b.Verbatim(_plain(data.get("text/plain", "")), wraps=False)
    if "text/html" in data:
        return b.Html(with_pictures(data["text/html"], embed), [printed])
    for mime in ("text/markdown", "text/latex"):
        if mime in data:
            return b.Prose(read_markdown(data[mime], embed))
    if "application/json" in data:
        return b.Verbatim(json.dumps(data["application/json"], indent=1, ensure_ascii=False))
    for mime in ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp"):
        if mime in data:
            noted = output["metadata"].get(mime, {})
            alt = noted.get("alt", "A figure drawn by the code above")
            width = int(noted["width"]) if "width" in noted else None
            return b.Figure(b.Picture(_stored_picture(mime, data[mime]), alt, width))
    return printed if printed.text and not PLOT_HANDLE.match(printed.text) else None


def _plain(text: str) -> str:
    return TERMINAL_COLOURS.sub("", text).rstrip()
