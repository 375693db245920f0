"""Markdown and maths as HTML that needs no script, and users' text kept as text."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from analysis.core.display import escape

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
_markdown = mistune.create_markdown(escape=False, plugins=["table", "strikethrough"])


def maths_html(tex: str, *, block: bool, labels: Sequence[object] = ()) -> str:
    """Turn LaTeX into MathML. ``#1``, ``#2``, ... stand for the labels, which stay text."""
    source = re.sub(r"#(\d+)", lambda slot: rf"\text{{{_SLOT.format(slot[1])}}}", tex)
    try:
        tree = convert_to_element(
            source.replace("{aligned}", "{align*}"), display="block" if block else "inline"
        )
    except Exception:  # The converter's errors share no base class.
        return f"<code>{escape(tex)}</code>"
    _mend(tree)
    mathml = tostring(tree, encoding="unicode", short_empty_elements=False)
    if labels:
        mathml = _SLOTS.sub(lambda slot: escape(labels[int(slot[1]) - 1]), mathml)
    return f'<span class="equation" style="display:block">{mathml}</span>' if block else mathml


def _mend(tree: Element) -> None:
    """Decode the converter's entities, so that all text is escaped once, and space as TeX does."""
    for element in tree.iter():
        element.text = html.unescape(element.text or "")
        if element.text in ("±", "∓"):
            element.tag = "mo"
    for row in tree.iter("mrow"):
        for before, element in pairwise(row):
            follows_operator = before.tag == "mo" and before.text not in (")", "]", "}", "|", "!")
            if element.text == "−" and (follows_operator or before.tag == "mspace"):
                element.set("form", "prefix")
            if before.tag == "mi" and len(before.text or "") > 1 and element.tag != "mo":
                before.set("style", "margin-right:0.17em")


def markdown_html(source: str) -> str:
    """Turn an author's Markdown, with ``$`` and ``$$`` maths, into HTML."""
    maths: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        tex = match["block"] or match["environment"] or match["inline"]
        if tex is None:
            return match[0]
        maths.append(maths_html(tex, block=match["inline"] is None))
        return _SLOT.format(len(maths) - 1)

    page = str(_markdown(_CODE_OR_MATHS.sub(set_aside, source)))
    page = page.replace("<table>", '<div class="table"><table>').replace(
        "</table>", "</table></div>"
    )
    return _SLOTS.sub(lambda slot: maths[int(slot[1])], page)


def phrase_html(source: str) -> Markup:
    """Turn Markdown into HTML that can stand inside a sentence, keeping the spaces at its ends."""
    page = markdown_html(source).strip()
    if page.startswith("<p>") and page.count("<p>") == 1 and page.endswith("</p>"):
        page = " " * source.startswith(" ") + page[3:-4] + " " * source.endswith(" ")
    return Markup(page)


def join_html(parts: Iterable[object]) -> str:
    """Join the parts of a sentence. Whatever is not already markup is text."""
    return "".join(str(part) if isinstance(part, Markup) else escape(f"{part}") for part in parts)


def text_of(markup: str) -> str:
    """Give the words of some HTML."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def slug(text: str) -> str:
    """Make a name that is safe for a file or an anchor."""
    return "-".join(re.findall(r"\w+", text.lower()))[:60].rstrip("-") or "untitled"
