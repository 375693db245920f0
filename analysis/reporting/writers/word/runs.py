"""The parts of a sentence as Word's runs of text."""

import re
from collections.abc import Iterable

from analysis.core.bidi import RIGHT_TO_LEFT_RUN, without_direction_controls
from analysis.reporting.document import blocks as b
from analysis.reporting.document.anchors import PREFIX
from analysis.reporting.writers.mathml import maths_tree
from analysis.reporting.writers.word.elements import Element, element, field, text_element
from analysis.reporting.writers.word.equations import office_math
from analysis.reporting.writers.word.package import Package

LEFT_TO_RIGHT_MARK = "\u200e"
_SAFE_ADDRESS = re.compile("https?://|mailto:", re.IGNORECASE)
# A whole number may be part of a name or a command, as in --missing -99.
_HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(])-(?=\d[\d,]*\.\d)")
_CROSS_REFERENCE = re.compile(rf"#({PREFIX}\w+)")
# In the order that the standard requires.
_PROPERTIES: dict[str, list[tuple[str, object]]] = {
    "code": [("w:rStyle", "InlineCode")],
    "link": [("w:rStyle", "Hyperlink")],
    "strong": [("w:b", 1), ("w:bCs", 1)],
    "emphasis": [("w:i", 1), ("w:iCs", 1)],
    "strikethrough": [("w:strike", 1)],
    "subscript": [("w:vertAlign", "subscript")],
    "superscript": [("w:vertAlign", "superscript")],
    "right_to_left": [("w:rtl", 1)],
}

Styles = frozenset[str]


def text_runs(text: str, styles: Iterable[str] = ()) -> list[Element]:
    """Write text. A right-to-left label keeps to itself, and leaves the figures beside it alone."""
    text, own = without_direction_controls(text), frozenset(styles)
    runs, done, mark = [], 0, ""
    for label in RIGHT_TO_LEFT_RUN.finditer(text):
        runs.append(_run(mark + text[done : label.start()], own))
        runs.append(_run(label[0], own | {"right_to_left"}))
        done, mark = label.end(), LEFT_TO_RIGHT_MARK
    return [*runs, _run(mark + text[done:], own)]


def with_minus_signs(text: str) -> str:
    """Give negative figures a true minus sign, since a line can break after a hyphen."""
    return _HYPHEN_AS_MINUS.sub("−", text)


def _run(text: str, styles: Styles) -> Element:
    chosen = dict(pair for style, pairs in _PROPERTIES.items() if style in styles for pair in pairs)
    run = element("w:r")
    if chosen:
        run.append(element("w:rPr", *(element(tag, val=value) for tag, value in chosen.items())))
    for piece in filter(None, re.split(r"(\r\n|[\n\r\t])", text)):
        if piece == "\t":
            run.append(element("w:tab"))
        elif piece in ("\r\n", "\n", "\r"):
            run.append(element("w:br"))
        else:
            run.append(text_element("w:t", piece))
    return run


def inline_runs(
    parts: Iterable[b.Inline], package: Package, styles: Styles = frozenset()
) -> list[Element]:
    """Write the parts of a sentence."""
    return [run for part in parts for run in _inline(part, package, styles)]


def _inline(part: b.Inline, package: Package, styles: Styles) -> list[Element]:
    match part:
        case str():
            text = part if "code" in styles else with_minus_signs(part)
            return text_runs(text.replace("\n", " "), styles) if part else []
        case b.Span(parts, style):
            return inline_runs(parts, package, styles | {style})
        case b.Link(parts, address) if _SAFE_ADDRESS.match(address):
            return [package.link(address, inline_runs(parts, package, styles | {"link"}))]
        case b.Link(parts, address) if target := _CROSS_REFERENCE.fullmatch(address):
            return [field(rf"REF {target[1]} \h \* MERGEFORMAT", b.words(parts))]
        case b.Link(parts):
            return inline_runs(parts, package, styles)
        case b.LineBreak():
            return text_runs("\n")
        case b.Maths():
            tree = maths_tree(part)
            return text_runs(b.words([part]), {"code"}) if tree is None else [office_math(tree)]
        case b.Picture():
            drawing = package.drawing(part)
            return text_runs(f"[Picture: {part.alt}]") if drawing is None else [drawing]
    return text_runs(b.words([part]), styles)
