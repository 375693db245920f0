"""A matplotlib figure as a picture in a document."""

import base64
import os
from typing import TYPE_CHECKING, Literal

from analysis.reporting.document.blocks import Picture
from analysis.reporting.notebook.protocol import PRINT_VARIABLE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PIXELS_PER_INCH = 96
PRINT_DPI = 300


def figure_bytes(figure: "Figure", kind: Literal["svg", "png"], dpi: int = PRINT_DPI) -> bytes:
    """Draw a figure with no date and no random identifiers."""
    from analysis.plots.export import png_bytes, svg_bytes

    return svg_bytes(figure) if kind == "svg" else png_bytes(figure, dpi)


def picture_of(figure: "Figure", alt: str) -> Picture:
    """Draw a figure for the screen, or for print where a command has asked for that."""
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    if PRINT_VARIABLE in os.environ:
        return Picture(data_url("image/png", figure_bytes(figure, "png", PRINT_DPI)), alt, width)
    return Picture(data_url("image/svg+xml", figure_bytes(figure, "svg")), alt, width)


def data_url(mime: str, content: bytes) -> str:
    """Write an address that holds the picture itself."""
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"
