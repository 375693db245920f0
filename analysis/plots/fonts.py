"""How wide text is, and which installed fonts can draw it. Lengths are in points."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.text import Text

# A phone shows a figure at about a pixel to the point, so no text is smaller than this.
TEXT_SIZE = 10.0
LINE_HEIGHT = 1.25 * TEXT_SIZE
# In ems, for a letter that matplotlib's own font lacks. Few fonts are wider.
FULL_WIDTH, OTHER_WIDTH = 1.0, 0.85
NO_WIDTH = ("Mn", "Me", "Cf")


@cache
def _own_font() -> FT2Font:
    return FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))


@cache
def _ems(character: str) -> float:
    if unicodedata.category(character) in NO_WIDTH:
        return 0.0
    font = _own_font()
    if font.get_char_index(ord(character)):
        glyph = font.load_char(ord(character), LoadFlags.NO_SCALE)
        return glyph.horiAdvance / font.units_per_EM
    return FULL_WIDTH if unicodedata.east_asian_width(character) in "WF" else OTHER_WIDTH


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """Give the width of the longest line. It is the same on every machine, whatever its fonts."""
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def text_height(text: str) -> float:
    """Give the height of all the lines."""
    return LINE_HEIGHT * (text.count("\n") + 1) if text else 0.0


def needs_other_fonts(figure: Figure) -> bool:
    """Tell whether a figure has letters that matplotlib's own font lacks."""
    return any(map(_is_lacking, "".join(text.get_text() for text in figure.findobj(Text))))


def _is_lacking(character: str) -> bool:
    is_drawn = unicodedata.category(character) not in ("Cf", "Cc")
    return is_drawn and not _own_font().get_char_index(ord(character))


def offer_fonts(texts: Iterable[Text]) -> None:
    """Add installed fonts to each text that has letters which matplotlib's own font lacks."""
    for text in texts:
        if text.get_text().isascii():
            continue
        families = filter(None, map(_family_with, text.get_text()))
        text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *families])])


@cache
def _family_with(character: str) -> str | None:
    if not _is_lacking(character):
        return None
    for family, path in _installed_fonts():
        if ord(character) in _characters_in(path):
            return family
    return None


@cache
def _installed_fonts() -> list[tuple[str, str]]:
    """List the upright fonts of normal weight, sans-serif ones first."""
    # matplotlib lists the fonts once, and would never notice one that was installed for a report.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
    fonts = {
        font.name: font.fname
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    }
    return sorted(
        fonts.items(), key=lambda font: ("Sans" not in font[0], "JP" not in font[0], font)
    )


@cache
def _characters_in(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives the files in it.
        return frozenset()
