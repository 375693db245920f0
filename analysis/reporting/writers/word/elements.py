"""Word's XML elements, and the size of the page that holds them."""

import re
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

Element = Any

# In points: A4 with margins that also leave the text room on US Letter.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595.3, 841.9, 62
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TWIPS_PER_POINT = 20

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


def element(tag: str, *children: Element, **attributes: object) -> Element:
    """Make an element such as ``w:p``. Its attributes are in the tag's own namespace."""
    made = OxmlElement(tag)
    prefix = tag.partition(":")[0]
    for name, value in attributes.items():
        made.set(qn(f"{prefix}:{name}"), legible(str(value)))
    made.extend(children)
    return made


def text_element(tag: str, text: str) -> Element:
    """Make an element that holds text, with its spaces."""
    made = element(tag)
    made.text = legible(text)
    made.set(qn("xml:space"), "preserve")
    return made


def paragraph(style: str, contents: list[Element], *properties: Element) -> Element:
    """Make a paragraph in a style of styles.xml. Properties must come in the standard's order."""
    own = element("w:pPr", element("w:pStyle", val=style), *properties)
    return element("w:p", own, *contents)


def field(instruction: str, shown: str) -> Element:
    """Make a field that Word keeps up to date, such as a caption's number."""
    return element("w:fldSimple", element("w:r", text_element("w:t", shown)), instr=instruction)


def legible(text: str) -> str:
    """Put a visible sign in the place of each character that XML cannot hold."""
    return _NOT_IN_XML.sub(
        lambda match: chr(_CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd", text
    )
