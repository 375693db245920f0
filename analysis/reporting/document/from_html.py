"""What can be read of HTML as blocks, for a format that cannot hold markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from lxml import html

from analysis.reporting.document import blocks as b

_UNSEEN = ("script", "style", "head", "template", "button", "input", "select", "svg")
_STYLES: dict[str, Any] = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "emphasis"),
    **dict.fromkeys(("s", "del"), "strikethrough"),
    **{"code": "code", "sub": "subscript", "sup": "superscript"},
}
_WITHIN_A_LINE = {*_STYLES, "a", "br", "img", "span", "font", "small", "u", "mark", "bdi", "math"}
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SLOT = "\ue000{}\ue001"
_SLOTS = re.compile(_SLOT.format(r"(\d+)"))
MOST_SPANNED = 1000


def read_html(markup: str) -> list[b.Block]:
    """Read text, lists, tables and pictures, such as those of a DataFrame's output."""
    return list(_blocks(_parsed(markup)))


def without_tags(parts: list[b.Inline]) -> list[b.Inline]:
    """Read the tags in a sentence, such as ``<sub>``, each of which is a part of its own."""
    if not any(isinstance(part, b.Html) for part in parts):
        return parts
    markup = "".join(
        part.markup if isinstance(part, b.Html) else _SLOT.format(place)
        for place, part in enumerate(parts)
    )

    def refilled(read: Iterable[b.Inline]) -> Iterator[b.Inline]:
        for part in read:
            if isinstance(part, b.Span):
                yield b.Span(list(refilled(part.parts)), part.style)
            elif isinstance(part, str):
                for place, piece in enumerate(_SLOTS.split(part)):
                    yield parts[int(piece)] if place % 2 else piece
            else:
                yield part

    return list(refilled(map(_inline, _contents(_parsed(markup)))))


def _parsed(markup: str) -> Any:
    tree = html.document_fromstring(f"<body>{_CONTROLS.sub(chr(0xFFFD), markup)}</body>")
    for node in tree.xpath("|".join(["//comment()", *(f"//{tag}" for tag in _UNSEEN)])):
        if node.getparent() is not None:
            node.drop_tree()
    return tree.body


def _contents(node: Any) -> list[Any]:
    return node.xpath("text()|*")


def _blocks(node: Any) -> Iterator[b.Block]:
    def is_inline(child: Any) -> bool:
        return isinstance(child, str) or child.tag in _WITHIN_A_LINE

    for inline, children in groupby(_contents(node), is_inline):
        if not inline:
            for child in children:
                yield from _block(child)
        elif any(parts := [_inline(child) for child in children]) and parts != [" "]:
            yield b.Paragraph(parts)


def _block(node: Any) -> Iterator[b.Block]:
    if node.tag == "table":
        yield from (block for caption in node.findall("caption") for block in _blocks(caption))
        yield from _table(node)
    elif node.tag in ("ul", "ol"):
        items = [list(_blocks(item)) for item in node.findall("li")]
        yield b.Items(items, 1 if node.tag == "ol" else None)
    elif node.tag == "pre":
        yield b.Verbatim(str(node.text_content()))
    elif re.fullmatch("h[1-6]", node.tag):
        yield b.Heading([_inline(node)], max(int(node.tag[1]), 2))
    else:
        yield from _blocks(node)


def _inline(node: Any) -> b.Inline:
    if isinstance(node, str):
        return re.sub(r"[ \t\r\n]+", " ", node)
    if node.tag == "br":
        return b.LineBreak()
    if node.tag == "img":
        width = node.get("width", "")
        size = int(width) if width.isdecimal() else None
        return b.Picture(node.get("src", ""), node.get("alt", ""), size)
    return b.Span([_inline(child) for child in _contents(node)], _STYLES.get(node.tag, "plain"))


def _table(node: Any) -> Iterator[b.WrittenTable]:
    """A cell that spans others stands in the first of them. Several head rows become one."""
    cells: dict[tuple[int, int], list[b.Inline]] = {}
    rows = node.xpath("tr|*/tr")
    for top, row in enumerate(rows):
        left = 0
        for cell in row.xpath("td|th"):
            while (top, left) in cells:
                left += 1
            is_head = row.getparent().tag == "thead"
            for down in range(_span(cell, "rowspan")):
                for across in range(_span(cell, "colspan")):
                    is_shown = down == 0 and (across == 0 or is_head)
                    cells[top + down, left + across] = [_inline(cell)] if is_shown else []
    if not cells:
        return
    width = 1 + max(left for _, left in cells)
    grid = [[cells.get((top, left), []) for left in range(width)] for top in range(len(rows))]
    n_head = max(len(node.xpath("thead/tr")), 1)
    head: list[list[b.Inline]] = [
        [" ".join(filter(None, (b.words(row[left]) for row in grid[:n_head])))]
        for left in range(width)
    ]
    sides: list[Any] = ["left", *["right"] * (width - 1)]
    yield b.WrittenTable([head, *grid[n_head:]], sides)


def _span(cell: Any, name: str) -> int:
    given = cell.get(name, "1")
    return min(max(int(given), 1), MOST_SPANNED) if given.isdecimal() else 1
