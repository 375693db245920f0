"""A figure that would not fit a page."""

from analysis.plots.rows import label_rows
from analysis.plots.style import styled_axes
from analysis.reporting.tall_figures import TALLEST, show_in_parts


class Figures(list):
    def figure(self, drawing, caption, **_):
        figure = drawing.get_figure(root=True)
        names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
        self.append((caption, names, figure.get_figheight()))


def shown(names):
    def draw(own):
        ax = styled_axes(None)
        label_rows(ax, own)
        return ax

    report = Figures()
    show_in_parts(report, draw, names, "Rows.", alt="Rows.", name="rows")
    return zip(*report, strict=True)


def test_a_short_figure_stays_whole():
    captions, _, _ = shown(["a", "b"])
    assert captions == ("Rows.",)


def test_the_parts_hold_every_row_once_and_each_fits_a_page():
    names = [f"row {number}" for number in range(80)]
    captions, parts, heights = shown(names)
    assert captions == tuple(f"Rows. Part {number} of 3." for number in (1, 2, 3))
    assert [name for part in parts for name in part] == names
    assert max(heights) < TALLEST
