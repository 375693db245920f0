"""LaTeX as MathML, which needs no script."""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from analysis.core.display import escape
from analysis.reporting.document.blocks import Maths

# Characters for private use hold a label's place while the rest is converted.
_SLOTS = re.compile("\ue000(\\d+)\ue001")


def maths_html(maths: Maths) -> str:
    """Convert maths, keeping its labels as text. What cannot be converted is shown as code."""
    source = re.sub(r"#(\d+)", lambda slot: f"\\text{{\ue000{slot[1]}\ue001}}", maths.tex)
    try:
        tree = convert_to_element(
            source.replace("{aligned}", "{align*}"), display="block" if maths.display else "inline"
        )
    except Exception:  # The converter's errors share no base class.
        return f"<code>{escape(maths.tex)}</code>"
    _mend(tree)
    mathml = tostring(tree, encoding="unicode", short_empty_elements=False)
    if maths.labels:
        mathml = _SLOTS.sub(lambda slot: escape(maths.labels[int(slot[1]) - 1]), mathml)
    if maths.display:
        return f'<span class="equation" style="display:block">{mathml}</span>'
    return mathml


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
