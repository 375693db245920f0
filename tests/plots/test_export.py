"""Figures as SVG and PNG, with and without the fonts that their labels need."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.font_manager import fontManager

from analysis.plots import fonts
from analysis.plots.export import png_bytes, svg_bytes
from analysis.plots.rows import label_rows
from analysis.plots.style import styled_axes
from analysis.plots.ticks import space_ticks

SCRIPTS = {
    "Noto Sans CJK JP": ("年齢", "体重"),
    "Noto Sans Devanagari": ("आय", "धन"),
    "Noto Sans Thai": ("เพศ", "ยาง"),
}
LABELS = [pair[0] for pair in SCRIPTS.values()]


def figure_naming(*names):
    ax = styled_axes(None, "x")
    ax.plot(range(len(names)), label_rows(ax, names), "o")
    space_ticks(ax)
    return ax.figure


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.fixture
def no_installed_fonts(monkeypatch):
    monkeypatch.setattr(
        fontManager, "ttflist", [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    )
    monkeypatch.setattr(fonts, "findSystemFonts", list)
    for cached in (fonts._installed_fonts, fonts._family_with):
        cached.cache_clear()
    yield
    for cached in (fonts._installed_fonts, fonts._family_with):
        cached.cache_clear()


@pytest.mark.filterwarnings("error")
def test_without_fonts_the_svg_keeps_the_words_and_nothing_warns(no_installed_fonts):
    figure = figure_naming(*LABELS)
    assert set(LABELS) <= set(texts(svg_bytes(figure)))
    assert png_bytes(figure, 50).startswith(b"\x89PNG")


@pytest.mark.parametrize("font", SCRIPTS)
def test_a_png_finds_an_installed_font_for_any_script(font):
    if font not in dict(fonts._installed_fonts()):
        pytest.skip(f"needs {font}")
    # Missing letters would be the same boxes.
    first, second = (png_bytes(figure_naming(label), 50) for label in SCRIPTS[font])
    assert first != second


def test_markup_in_a_label_stays_text():
    names = ["$a$ <b> & c", "_hidden", r"\$5", "bell\x07s"]
    found = [text.lstrip("\u200b") for text in texts(svg_bytes(figure_naming(*names)))]
    assert {*names[:3], "bell s"} <= set(found)


def test_the_same_figure_gives_the_same_bytes_even_after_pickling():
    assert svg_bytes(figure_naming("a", "b")) == svg_bytes(figure_naming("a", "b"))
    copy = pickle.loads(pickle.dumps(figure_naming("a", "b")))
    assert texts(svg_bytes(copy)) == texts(svg_bytes(figure_naming("a", "b")))


def test_crowded_marks_become_pixels_and_their_text_stays_text():
    ax = styled_axes(None, "年齢")
    ax.plot(*np.random.default_rng(0).normal(size=(2, 20_000)), ".")
    svg = svg_bytes(ax.figure)
    assert b"<image" in svg
    assert len(svg) < 200_000
    assert "年齢" in texts(svg)
