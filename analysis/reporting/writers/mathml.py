"""LaTeX as MathML, which needs no script."""

import html
import re
from itertools import pairwise, repeat
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from analysis.core.display import escape
from analysis.reporting.document.blocks import Maths

# Characters for private use hold a label's place while the rest is converted.
_SLOTS = re.compile("\ue000(\\d+)\ue001")
# What stands before each part of a layout when it is written on one line.
_SIGNS = {
    "mfrac": ("", " / "),
    "msub": ("", "_"),
    "munder": ("", "_"),
    "msup": ("", "^"),
    "msubsup": ("", "_", "^"),
    "munderover": ("", "_", "^"),
}
_SPACED = ("=", "+", "×", "±", "≈", "≤", "≥")
_SET_APART = ("mspace", "msubsup", "munderover", "munder")
_WORD_GAP = "margin-right:0.17em"


def maths_tree(maths: Maths) -> Element | None:
    """Convert maths, keeping its labels as text, or give None if it cannot be converted."""
    source = re.sub(r"#(\d+)", lambda slot: f"\\text{{\ue000{slot[1]}\ue001}}", maths.tex)
    try:
        tree = convert_to_element(
            source.replace("{aligned}", "{align*}"), display="block" if maths.display else "inline"
        )
    except Exception:  # The converter's errors share no base class.
        return None
    _mend(tree)
    for element in tree.iter() if maths.labels else ():
        element.text = _SLOTS.sub(lambda slot: maths.labels[int(slot[1]) - 1], element.text or "")
    return tree


def maths_html(maths: Maths) -> str:
    """Write maths as HTML. What cannot be converted is shown as code."""
    tree = maths_tree(maths)
    if tree is None:
        return f"<code>{escape(maths.tex)}</code>"
    _spell_out(tree)
    mathml = tostring(tree, encoding="unicode", short_empty_elements=False)
    # The span keeps MathJax from pairing two dollar signs.
    mathml = mathml.replace("$", "<span>$</span>")
    if maths.display:
        return f'<span class="equation" style="display:block">{mathml}</span>'
    return mathml


def _spell_out(tree: Element) -> None:
    """Add hidden signs, so that the bare text says the same: ``(a+b)/c``.

    Jupyter strips MathML's tags from a notebook that is not trusted, and keeps only their text.
    """
    for element in list(tree.iter()):
        if element.tag == "msqrt":
            element[:] = [_hidden("√("), *element, _hidden(")")]
        elif element.tag == "mtd" and len(element):
            element.append(_hidden("  "))
        elif element.tag == "mtable":
            for row in element[:-1]:
                row[-1].append(_hidden("; "))
        elif element.tag in _SIGNS and element.get("linethickness") == "0":
            element[:] = map(_marked, ("", " choose "), element, repeat(element.tag))
        elif element.tag in _SIGNS:
            element[:] = map(_marked, _SIGNS[element.tag], element, repeat(element.tag))
    for row in [*tree.iter("mrow"), *tree.iter("mtd")]:
        for place, child in reversed(list(enumerate(row))):
            if child.tag in _SET_APART or child.text in _SPACED or child.get("style") == _WORD_GAP:
                row.insert(place + 1, _hidden(" "))
            if child.text in _SPACED:
                row.insert(place, _hidden(" "))


def _marked(sign: str, part: Element, layout: str) -> Element:
    """Put a sign before a part of a fraction or a script, and brackets round a long part."""
    is_long = sum(1 for element in part.iter() if element.text) > 1
    if not sign and not (is_long and layout == "mfrac"):
        return part
    row = Element("mrow")
    if is_long:
        row.extend([_hidden(f"{sign}("), part, _hidden(")")])
    else:
        row.extend([_hidden(sign), part])
    return row


def _hidden(text: str) -> Element:
    element = Element("mtext", style="display:none")
    element.text = text
    return element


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
                before.set("style", _WORD_GAP)
