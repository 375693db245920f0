"""A matplotlib figure as the same bytes on every run."""

import base64
import io
import os
import warnings
from typing import TYPE_CHECKING, Literal

from analysis.reporting.document.blocks import Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A drawing with more marks than fit in this is smaller, and quicker to open, as pixels.
MAX_SVG_BYTES = 200_000
PIXELS_PER_INCH = 96
PRINT_DPI = 300
# Set in the kernel of a report that is meant for print.
PRINT_VARIABLE = "WORKBOOK_PRINT"
# matplotlib's own font ends where the Chinese, Japanese and Korean scripts begin.
FIRST_CJK = "\u2e80"
CJK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans CJK KR"),  # Linux
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),  # Windows
    *("Hiragino Sans GB", "Apple SD Gothic Neo", "Arial Unicode MS"),  # macOS
)


def figure_bytes(figure: "Figure", kind: Literal["svg", "png"], dpi: int = 300) -> bytes:
    """Draw a figure with no date and no random identifiers."""
    import matplotlib

    _offer_cjk_fonts(figure)
    buffer = io.BytesIO()
    metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
    style = matplotlib.rc_context({"svg.hashsalt": "workbook", "svg.fonttype": "none"})
    with style, warnings.catch_warnings():
        if kind == "svg":  # Its text stays text, so the reader's fonts supply any script.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=metadata, facecolor="white")
    return buffer.getvalue()


def _offer_cjk_fonts(figure: "Figure") -> None:
    from matplotlib.font_manager import get_font_names
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        if max(text.get_text(), default="") >= FIRST_CJK:
            installed = filter(get_font_names().__contains__, CJK_FONTS)
            text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *installed])])


def picture_of(figure: "Figure", alt: str) -> Picture:
    """Draw a figure for the screen, or for print where a command has asked for that."""
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    if PRINT_VARIABLE in os.environ:
        return Picture(data_url("image/png", figure_bytes(figure, "png", PRINT_DPI)), alt, width)
    content, mime = figure_bytes(figure, "svg", dpi=160), "image/svg+xml"
    if len(content) > MAX_SVG_BYTES:
        content, mime = figure_bytes(figure, "png", dpi=160), "image/png"
    return Picture(data_url(mime, content), alt, width)


def data_url(mime: str, content: bytes) -> str:
    """Write an address that holds the picture itself."""
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"
