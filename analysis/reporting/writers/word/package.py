"""The Word file around a document's body: its styles, page, lists, links and pictures."""

import base64
import io
import zipfile
from itertools import count
from pathlib import Path
from urllib.parse import unquote_to_bytes

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.shared import Pt
from PIL import Image
from resvg_py import svg_to_bytes

from analysis.reporting.document.blocks import Picture
from analysis.reporting.document.images import PIXELS_PER_INCH, PRINT_DPI
from analysis.reporting.writers.word.elements import (
    MARGIN,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    TEXT_WIDTH,
    Element,
    element,
    field,
    legible,
)

POINTS_PER_INCH = 72
# It leaves room on the page for a caption.
TALLEST_PICTURE = PAGE_HEIGHT - 2 * MARGIN - 110
# A plot's lettering is sized for a screen. At this scale it is that of the tables.
PRINT_SCALE = 0.82
LIST_INDENT_TWIPS = 360
LONGEST_PROPERTY = 255
# Parts of python-docx's blank file that would describe some other document.
_UNWANTED_PARTS = ("/thumbnail", "/stylesWithEffects", "/customXml")


class Package:
    """A Word file that is being written."""

    def __init__(self, title: str) -> None:
        self._file = docx.Document()
        self._picture_ids = count(1)
        self._list_ids = count(1)
        self._bookmark_ids = count(1)
        self._numbering = self._file.part.numbering_part.element
        self._numbering[:] = []
        styles = parse_xml(Path(__file__).with_name("styles.xml").read_bytes())
        self._file.styles.element[:] = list(styles)
        self._describe(title)
        self._set_page()

    def _describe(self, title: str) -> None:
        for owner in (self._file.part, self._file.part.package):
            for key, relation in list(owner.rels.items()):
                if relation.reltype.endswith(_UNWANTED_PARTS):
                    del owner.rels[key]
        core = self._file.part.package.part_related_by(RELATIONSHIP_TYPE.CORE_PROPERTIES)
        core.element[:] = []
        self._file.core_properties.title = legible(title)[:LONGEST_PROPERTY]
        # Without this, Word opens the file in the mode of its 2007 version.
        uri = "http://schemas.microsoft.com/office/word"
        mode = element("w:compatSetting", name="compatibilityMode", uri=uri, val=15)
        self._file.settings.element.find(qn("w:compat"))[:] = [mode]

    def _set_page(self) -> None:
        page = self._file.sections[0]
        page.page_width, page.page_height = Pt(PAGE_WIDTH), Pt(PAGE_HEIGHT)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(MARGIN)
        page.footer.part.element.find(qn("w:p")).append(field("PAGE", "1"))

    def new_list(self, start: int | None, depth: int) -> int:
        """Define a list that is numbered from ``start``, or has bullets, and give its number."""
        number = next(self._list_ids)
        indent = element("w:ind", left=LIST_INDENT_TWIPS * depth, hanging=LIST_INDENT_TWIPS)
        level = element(
            "w:lvl",
            element("w:start", val=1 if start is None else start),
            element("w:numFmt", val="bullet" if start is None else "decimal"),
            element("w:lvlText", val="•" if start is None else "%1."),
            element("w:pPr", indent),
            ilvl=0,
        )
        self._numbering.insert(0, element("w:abstractNum", level, abstractNumId=number))
        use = element("w:num", element("w:abstractNumId", val=number), numId=number)
        self._numbering.append(use)
        return number

    def link(self, address: str, runs: list[Element]) -> Element:
        """Make runs lead to an address."""
        link = element("w:hyperlink", *runs)
        kind = RELATIONSHIP_TYPE.HYPERLINK
        link.set(qn("r:id"), self._file.part.relate_to(legible(address), kind, is_external=True))
        return link

    def bookmarked(self, name: str, runs: list[Element]) -> list[Element]:
        """Mark runs as a place that a cross-reference can quote."""
        number = next(self._bookmark_ids)
        start = element("w:bookmarkStart", id=number, name=name)
        return [start, *runs, element("w:bookmarkEnd", id=number)]

    def drawing(self, picture: Picture) -> Element | None:
        """Embed a picture at a size that fits the page, or give None if there is none to read."""
        try:
            content, pixels_per_inch = _pixels(picture.source)
        except (OSError, ValueError):
            return None
        key, image = self._file.part.get_or_add_image(io.BytesIO(content))
        inches = image.px_width / max(pixels_per_inch, image.horz_dpi)
        if image.horz_dpi >= PRINT_DPI:
            inches *= PRINT_SCALE
        elif picture.width:
            inches = picture.width / PIXELS_PER_INCH
        shape = image.px_height / image.px_width
        width = min(inches * POINTS_PER_INCH, TEXT_WIDTH, TALLEST_PICTURE / shape)
        inline = CT_Inline.new_pic_inline(
            next(self._picture_ids), key, image.filename, Pt(width), Pt(width * shape)
        )
        inline.docPr.set("descr", legible(picture.alt))
        return element("w:r", element("w:drawing", inline))

    def save(self, body: list[Element]) -> bytes:
        """Give the file with this body, as the same bytes on every run."""
        self._file.element.body[:0] = body
        dated, undated = io.BytesIO(), io.BytesIO()
        self._file.save(dated)
        with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
            for name in source.namelist():
                target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        return undated.getvalue()


def _pixels(source: str) -> tuple[bytes, int]:
    """Give a data URL's picture in a format that Word shows, and the least density to assume."""
    kind, _, encoded = source.partition(",")
    if not kind.startswith("data:"):
        raise ValueError("The picture was not found, and nothing is fetched.")
    content = base64.b64decode(encoded) if kind.endswith("base64") else unquote_to_bytes(encoded)
    if "svg" in kind:
        zoom = PRINT_DPI / PIXELS_PER_INCH
        return bytes(svg_to_bytes(content.decode(), zoom=zoom, dpi=PIXELS_PER_INCH)), PRINT_DPI
    image = Image.open(io.BytesIO(content))
    if image.format != "PNG":
        converted = io.BytesIO()
        image.convert("RGBA").save(converted, "PNG")
        content = converted.getvalue()
    return content, PIXELS_PER_INCH
