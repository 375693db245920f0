"""Blocks as HTML, for a notebook's outputs and for the page."""

import html
from collections.abc import Iterable
from typing import Any, assert_never

from mistune import HTMLRenderer
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from analysis.core.display import escape
from analysis.core.yaml_text import to_yaml
from analysis.reporting.document import blocks as b
from analysis.reporting.document.anchors import anchor_of
from analysis.reporting.writers.mathml import maths_html
from analysis.reporting.writers.text import data_size, versions_text, write_text

_TAGS = {
    "emphasis": "em",
    "strong": "strong",
    "strikethrough": "del",
    "code": "code",
    "subscript": "sub",
    "superscript": "sup",
}
# Styles are inline, since JupyterLab has no style sheet of ours.
_CALLOUT = '<p class="{}" style="border-left:3px solid {};padding-left:0.8em">{}</p>'


def write_html(blocks: Iterable[b.Block | b.Inline]) -> str:
    """Write blocks, or the parts of a sentence, one after another."""
    return "".join(map(_html, blocks))


def _html(block: b.Block | b.Inline) -> str:
    match block:
        case str():
            return escape(block)
        case b.Span(parts, "plain") | b.Prose(parts) | b.Detail(parts):
            return write_html(parts)
        case b.Span(parts, style):
            return _element(_TAGS[style], parts)
        case b.Link(parts, address):
            return f'<a href="{HTMLRenderer().safe_url(address)}">{write_html(parts)}</a>'
        case b.LineBreak():
            return "<br>"
        case b.Maths():
            return maths_html(block)
        case b.Picture(source, alt, width):
            size = f' width="{width}"' if width else ""
            css = f"max-width:100%;--width:{width}px" if width else "max-width:100%"
            return f'<img alt="{html.escape(alt)}"{size} style="{css}" src="{html.escape(source)}">'
        case b.Html(markup, fallback):
            # An author's own tag may open in one block and close in another.
            return f'<div class="output">{markup}</div>' if fallback else markup
        case b.Heading(parts, level):
            return _element(f"h{level}", parts)
        case b.Paragraph(parts):
            return _element("p", parts)
        case b.Finding(parts):
            return _CALLOUT.format("finding", "#1565c0", write_html(parts))
        case b.Caution(parts):
            return _CALLOUT.format("worry", "#e08a00", write_html(parts))
        case b.Verbatim(text, wraps):
            start = '<pre style="white-space:pre-wrap">' if wraps else "<pre>"
            return f"{start}{escape(text)}</pre>"
        case b.Table(grid, note=note):
            small_print = f'<p class="note"><small>{escape(note)}</small></p>' if note else ""
            inner = f"{_caption(block)}{grid.html()}{small_print}"
            return f'<figure class="tabular" {_figure_attributes(block)}>{inner}</figure>'
        case b.Figure(picture):
            return f"<figure {_figure_attributes(block)}>{_html(picture)}{_caption(block)}</figure>"
        case b.Printout():
            return block.summary().html()
        case b.Items(items, start_at):
            listed = "".join(_element("li", item) for item in items)
            if start_at is None:
                return f"<ul>{listed}</ul>"
            return f'<ol start="{start_at}">{listed}</ol>'
        case b.WrittenTable():
            return _written_table(block)
        case b.Quotation(blocks):
            return _element("blockquote", blocks)
        case b.Rule():
            return "<hr>"
        case b.Folded(label, blocks):
            summary = _element("summary", [label])
            return f'<details class="long">{summary}{write_html(blocks)}</details>'
        case b.Code(source):
            code = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip()
            return f'<details class="code"><summary>Code</summary><pre>{code}</pre></details>'
        case b.Alert(text):
            return f'<p class="warning">{escape(text)}</p>'
        case b.Skipped(reason):
            return f"<p><em>{escape(f'Skipped. {reason}'.strip())}</em></p>"
        case b.Checklist():
            return f"<p><em>{write_text(block)}</em></p>"
        case b.Provenance(record, advice):
            return _provenance(record, advice)
    assert_never(block)


def _element(tag: str, contents: Iterable[b.Block | b.Inline]) -> str:
    return f"<{tag}>{write_html(contents)}</{tag}>"


def _figure_attributes(block: b.Table | b.Figure) -> str:
    anchor = f' id="{anchor_of(block.label)}"' if block.label else ""
    return f'style="margin-inline:0"{anchor}'


def _caption(block: b.Table | b.Figure) -> str:
    if not block.label:
        return ""
    return f"<figcaption><strong>{block.label}.</strong> {escape(block.caption)}</figcaption>"


def _written_table(table: b.WrittenTable) -> str:
    def row(tag: str, cells: list[list[b.Inline]]) -> str:
        written = (
            f'<{tag} style="text-align:{side}">{write_html(cell)}</{tag}>'
            for cell, side in zip(cells, table.sides, strict=False)
        )
        return f"<tr>{''.join(written)}</tr>"

    head, body = row("th", table.rows[0]), "".join(row("td", cells) for cells in table.rows[1:])
    return f'<div class="table"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _provenance(record: dict[str, Any], advice: str) -> str:
    facts = [
        (
            "Data",
            f"{escape(data['name'])}: {data_size(data)}<br>"
            f'<code class="checksum">SHA-256 {data["sha256"]}</code>',
        )
        for data in record["data"]
    ]
    if record["settings"] or advice:
        settings = escape(to_yaml(record["settings"]).rstrip())
        facts.append(("Settings", f"<pre>{settings}</pre>{escape(advice)}"))
    facts.append(("Versions", escape(versions_text(record))))
    listed = "".join(f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts)
    return f'<div class="provenance"><h2>How this report was made</h2><dl>{listed}</dl></div>'
