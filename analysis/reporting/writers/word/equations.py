"""MathML as Office Math, which Word shows and edits as an equation."""

from xml.etree.ElementTree import Element as MathML

from analysis.reporting.writers.word.elements import Element, element, text_element

# The Office element for each layout, and the roles of its children in MathML's order.
_LAYOUTS = {
    "mfrac": ("f", ("num", "den")),
    "msub": ("sSub", ("e", "sub")),
    "msup": ("sSup", ("e", "sup")),
    "msubsup": ("sSubSup", ("e", "sub", "sup")),
    "munder": ("limLow", ("e", "lim")),
    "mover": ("limUpp", ("e", "lim")),
    "munderover": ("sSubSup", ("e", "sub", "sup")),
}
_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "¯": "\u0305",
    "―": "\u0305",
    "˙": "\u0307",
    "→": "\u20d7",
}


def office_math(tree: MathML) -> Element:
    """Convert one equation."""
    return element("m:oMath", *_converted(tree))


def _converted(node: MathML) -> list[Element]:
    children = list(node)
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return [_run(node)] if node.text else []
        case "mspace":
            is_wide = node.get("width", "0").startswith(("1", "2"))
            return [element("m:r", text_element("m:t", "\u2003" if is_wide else "\u2009"))]
        case "msqrt":
            plain = element("m:radPr", element("m:degHide", val=1))
            return [element("m:rad", plain, element("m:deg"), _holding("e", children))]
        case "mroot":
            return [element("m:rad", _holding("deg", children[1:]), _holding("e", children[:1]))]
        case "mover" if children and children[-1].text in _ACCENTS:
            sign = element("m:accPr", element("m:chr", val=_ACCENTS[children[-1].text or ""]))
            return [element("m:acc", sign, _holding("e", children[:1]))]
        case "mtable":
            return [_matrix(children)]
        case "mphantom":
            return []
        case "mrow" if _is_fenced(children):
            return [_fenced(children)]
        case tag if tag in _LAYOUTS:
            name, roles = _LAYOUTS[tag]
            parts = [_holding(role, children[i : i + 1]) for i, role in enumerate(roles)]
            if node.get("linethickness") == "0":
                parts.insert(0, element("m:fPr", element("m:type", val="noBar")))
            return [element(f"m:{name}", *parts)]
    return _row(children)


def _row(nodes: list[MathML]) -> list[Element]:
    """Convert nodes that stand side by side. Brackets round a matrix grow with it."""
    for place in range(1, len(nodes) - 1):
        before, inner, after = nodes[place - 1 : place + 2]
        is_stack = inner.tag == "mtable" or inner.get("linethickness") == "0"
        if is_stack and f"{before.text}{after.text}" in ("()", "[]", "{}", "||"):
            grown = _fenced([before, inner, after])
            return [*_row(nodes[: place - 1]), grown, *_row(nodes[place + 2 :])]
    return [part for node in nodes for part in _converted(node)]


def _holding(role: str, nodes: list[MathML]) -> Element:
    return element(f"m:{role}", *_row(nodes))


def _run(token: MathML) -> Element:
    text = token.text or ""
    is_word = token.tag == "mtext" or (token.tag != "mn" and len(text) > 1 and text.isalpha())
    properties = [element("m:rPr", element("m:nor"))] if is_word else []
    if "margin-right" in token.get("style", ""):
        text += "\u2009"
    font = element("w:rPr", element("w:rFonts", ascii="Cambria Math", hAnsi="Cambria Math"))
    return element("m:r", *properties, font, text_element("m:t", text))


def _is_fenced(children: list[MathML]) -> bool:
    ends = children[:1] + children[-1:]
    return len(children) > 2 and all(end.get("fence") == "true" for end in ends)


def _fenced(children: list[MathML]) -> Element:
    opening = element("m:begChr", val=children[0].text or "")
    closing = element("m:endChr", val=children[-1].text or "")
    return element("m:d", element("m:dPr", opening, closing), _holding("e", children[1:-1]))


def _matrix(rows: list[MathML]) -> Element:
    width = max(map(len, rows), default=0)
    if any(cell.get("columnalign") for row in rows for cell in row):
        return element("m:eqArr", *(_holding("e", list(row)) for row in rows))
    cells = [[_holding("e", list(row)[i : i + 1]) for i in range(width)] for row in rows]
    return element("m:m", *(element("m:mr", *row) for row in cells))
