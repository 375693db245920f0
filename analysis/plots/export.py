"""A figure as SVG or PNG, the same bytes on every run.

The SVG's text stays text. The reader's browser supplies the fonts and shapes the letters, so any
script shows, whatever fonts the machine that drew it had.
"""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from analysis.plots.fonts import offer_fonts, text_width
from analysis.plots.layout import INCH

# Axes with more marks, or more points on lines, are smaller and quicker to open as pixels.
MOST_MARKS, MOST_POINTS = 2_000, 20_000
RASTER_DPI = 200
MISSING_GLYPH = "Glyph .* missing from"
# In ems: the height of a line's letters, and how far they reach below it.
LETTER_HEIGHT, DESCENT = 1.0, 0.24
BOLD_WIDTH = 1.14
SETTINGS: Any = {"svg.hashsalt": "workbook", "svg.fonttype": "none"}
# Light compression saves a third of the time.
PNG_OPTIONS: Any = {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}}
# Without it, some browsers round each letter's width to whole pixels, and text outgrows its room.
EXACT_TEXT = '<style type="text/css">text{text-rendering:geometricPrecision}'


class _Renderer(RendererSVG):
    """Measures text from a table of widths, which is quick and needs no font for its script."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        size = prop.get_size_in_points()
        stretch = 1 if prop.get_weight() in ("normal", 400) else BOLD_WIDTH
        return stretch * text_width(s, size), LETTER_HEIGHT * size, DESCENT * size


class _Canvas(FigureCanvasBase):
    """Has the layout measure with the renderer that then draws."""

    def __init__(self, figure: Figure, renderer: Any) -> None:
        super().__init__(figure)
        self.renderer = renderer

    def get_renderer(self) -> Any:
        return self.renderer


def svg_bytes(figure: Figure) -> bytes:
    """Lay a figure out and draw it in one pass. It keeps that layout from then on."""
    _rasterize_crowds(figure)
    canvas, dpi, text = figure.canvas, figure.dpi, io.StringIO()
    width, height = figure.get_size_inches()
    with matplotlib.rc_context(SETTINGS):
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        vector = _Renderer(width * INCH, height * INCH, text, None, RASTER_DPI, metadata=metadata)
        try:
            figure.dpi = INCH
            renderer: Any = MixedModeRenderer(figure, width, height, RASTER_DPI, vector)
            _Canvas(figure, renderer)
            figure.set_facecolor("white")
            figure.draw(renderer)
            vector.finalize()
        finally:
            figure.set_canvas(canvas)
            figure.dpi = dpi
    figure.set_layout_engine(None)
    return text.getvalue().replace('<style type="text/css">', EXACT_TEXT, 1).encode()


def png_bytes(figure: Figure, dpi: int = 300) -> bytes:
    """Draw a figure as pixels, with installed fonts. A letter that none of them has is a box."""
    offer_fonts(figure.findobj(Text))
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        figure.savefig(buffer, format="png", dpi=dpi, facecolor="white", **PNG_OPTIONS)
    return buffer.getvalue()


def pdf_bytes(figure: Figure) -> bytes:
    """Draw a figure for a journal, with its fonts embedded and no date."""
    offer_fonts(figure.findobj(Text))
    buffer = io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"pdf.fonttype": 42}):
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None}, facecolor="white")
    return buffer.getvalue()


def _rasterize_crowds(figure: Figure) -> None:
    for ax in figure.axes:
        points = sum(np.size(line.get_xdata()) for line in ax.lines)
        marks = sum(np.size(line.get_xdata()) for line in ax.lines if line.get_marker() != "None")
        for shapes in ax.collections:
            marks += max(np.shape(shapes.get_offsets())[0], len(shapes.get_paths()))
        if marks + len(ax.patches) > MOST_MARKS or points > MOST_POINTS:
            for artist in (*ax.lines, *ax.collections, *ax.patches):
                artist.set_rasterized(True)
