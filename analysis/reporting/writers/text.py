"""Blocks as plain text, for whatever shows a notebook without HTML."""

from typing import Any

from analysis.core.formatting import format_count
from analysis.reporting.document import blocks as b


def write_text(block: b.Block) -> str:
    """Write one of the blocks that ``Report`` makes."""
    match block:
        case b.Finding(parts) | b.Caution(parts):
            return b.words(parts)
        case b.Verbatim(text):
            return text
        case b.Table(grid, label, caption, note):
            return f"{label}. {caption}\n{grid.text()}\n{note}".rstrip()
        case b.Figure(_, label, caption):
            return f"{label}. {caption}"
        case b.Folded(label, blocks):
            return "\n\n".join([label, *map(write_text, blocks)])
        case b.Detail(blocks):
            return "\n\n".join(map(write_text, blocks))
        case b.Checklist():
            return "The finished report lists the TRIPOD+AI items that it covers."
        case b.Skipped(reason):
            return f"Skipped. {reason}".strip()
        case b.Provenance():
            return "How this report was made"
    return b.words([block])


def data_size(data: dict[str, Any]) -> str:
    """Give the size of a file that the closing block lists."""
    if data["columns"] is None:
        return "a model"
    columns = format_count(data["columns"], "column")
    return columns if data["rows"] is None else f"{format_count(data['rows'], 'row')}, {columns}"


def versions_text(record: dict[str, Any]) -> str:
    """List the packages that made a report, with their versions."""
    return ", ".join(f"{name}\u00a0{number}" for name, number in record["versions"].items())
