"""An author's Markdown, with ``$`` and ``$$`` maths, as blocks."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any

import mistune

from analysis.reporting.document import blocks as b

# Code comes first so that its dollars are passed over. Inline maths follows Pandoc's rule, under
# which "$10 to $20" is text.
_CODE_OR_MATHS = re.compile(
    r"(?P<code>`+).+?(?P=code)|\\\$"
    r"|\$\$(?P<block>.+?)\$\$"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
    r"|\$(?=\S)(?P<inline>[^$`]+?)(?<=\S)\$(?!\d)",
    re.DOTALL,
)
_SLOT = "\ue000{}\ue001"
_SLOTS = re.compile(_SLOT.format(r"(\d+)"))
_IMAGE_SOURCE = re.compile(r"""(<img [^>]*?src=)(["'])((?:(?!\2).){1,250})\2""")
_parse = mistune.create_markdown(renderer=None, plugins=["table", "strikethrough"])

Token = dict[str, Any]


def read_markdown(source: str, embed: Callable[[str], str] = str) -> list[b.Block]:
    """Read Markdown. ``embed`` turns a picture's address into the one that the document holds."""
    reader = _Reader(embed)
    tokens: Any = _parse(_CODE_OR_MATHS.sub(reader.set_aside, source))
    return reader.blocks(tokens)


def with_pictures(markup: str, embed: Callable[[str], str]) -> str:
    """Pass the address of each picture in some HTML through ``embed``."""
    return _IMAGE_SOURCE.sub(lambda m: f"{m[1]}{m[2]}{embed(m[3])}{m[2]}", markup)


def read_phrase(source: str) -> b.Inline:
    """Read Markdown that stands inside a sentence, keeping the spaces at its ends."""
    match read_markdown(source):
        case [b.Paragraph(parts)]:
            before, after = (" " if end == " " else "" for end in (source[0], source[-1]))
            return b.Span([before, *parts, after])
        case blocks:
            return b.Prose(blocks)


class _Reader:
    """Walks mistune's syntax tree. Maths is set aside first, since Markdown would mangle it."""

    def __init__(self, embed: Callable[[str], str]) -> None:
        self.embed = embed
        self.maths: list[tuple[str, b.Maths]] = []

    def set_aside(self, match: re.Match[str]) -> str:
        tex = match["block"] or match["environment"] or match["inline"]
        if tex is None:
            return match[0]
        self.maths.append((match[0], b.Maths(tex, display=match["inline"] is None)))
        return _SLOT.format(len(self.maths) - 1)

    def blocks(self, tokens: list[Token]) -> list[b.Block]:
        return [block for token in tokens for block in self._block(token)]

    def parts(self, token: Token) -> list[b.Inline]:
        return [part for child in token["children"] for part in self._inline(child)]

    def _block(self, token: Token) -> Iterator[b.Block]:
        options = token.get("attrs", {})
        match token["type"]:
            case "heading":
                yield b.Heading(self.parts(token), options["level"])
            case "paragraph":
                yield b.Paragraph(self.parts(token))
            case "block_text":
                yield b.Span(self.parts(token))
            case "block_code":
                yield b.Verbatim(self._as_typed(token["raw"]).rstrip("\n"), wraps=False)
            case "block_quote":
                yield b.Quotation(self.blocks(token["children"]))
            case "list":
                items = [self.blocks(item["children"]) for item in token["children"]]
                yield b.Items(items, options.get("start", 1) if options["ordered"] else None)
            case "table":
                head, body = token["children"]
                rows = [row["children"] for row in (head, *body["children"])]
                sides: list[Any] = [cell["attrs"]["align"] or "left" for cell in rows[0]]
                yield b.WrittenTable([[self.parts(cell) for cell in row] for row in rows], sides)
            case "thematic_break":
                yield b.Rule()
            case "block_html":
                yield from self._with_maths(token["raw"], self._html)

    def _inline(self, token: Token) -> Iterator[b.Inline]:
        match token["type"]:
            case "text":
                yield from self._with_maths(token["raw"], html.unescape)
            case "emphasis" | "strong" | "strikethrough" as style:
                yield b.Span(self.parts(token), style)
            case "codespan":
                yield b.Span([self._as_typed(token["raw"])], "code")
            case "link":
                yield b.Link(self.parts(token), token["attrs"]["url"])
            case "image":
                alt = b.words(self.parts(token))
                yield b.Picture(self.embed(token["attrs"]["url"]), alt)
            case "softbreak":
                yield "\n"
            case "linebreak":
                yield b.LineBreak()
            case "inline_html":
                yield self._html(self._as_typed(token["raw"]))

    def _with_maths(self, text: str, convert: Callable[[str], Any]) -> Iterator[Any]:
        for place, piece in enumerate(_SLOTS.split(text)):
            yield self.maths[int(piece)][1] if place % 2 else convert(piece)

    def _as_typed(self, text: str) -> str:
        return _SLOTS.sub(lambda slot: self.maths[int(slot[1])][0], text)

    def _html(self, markup: str) -> b.Html:
        return b.Html(with_pictures(markup, self.embed))
