"""A figure's side files, each drawn once, and in the background where that is possible."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from analysis.reporting.document.blocks import Picture
from analysis.reporting.document.images import figure_bytes
from analysis.reporting.notebook.background import begin

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind = Literal["svg", "png"]
KINDS: tuple[Kind, ...] = ("svg", "png")


def figure_writers(name: str, figure: "Figure", shown: Picture) -> dict[str, Callable[[Path], int]]:
    """Give a writer for each file of a figure that has been drawn as ``shown``, and closed."""
    import matplotlib
    from matplotlib.font_manager import fontManager

    style = {key: value for key, value in matplotlib.rcParams.items() if key != "backend"}
    writers: dict[str, Callable[[Path], int]] = {}
    content: Callable[[], bytes]
    for kind in KINDS:
        if shown.source.startswith(f"data:image/{kind}"):
            content = partial(base64.b64decode, shown.source.partition(",")[2])
        else:
            content = begin(partial(_draw, figure, kind, style, fontManager.ttflist))
        writers[f"figures/{name}.{kind}"] = partial(_write, content)
    return writers


def _draw(figure: "Figure", kind: Kind, style: Any, fonts: Any) -> bytes:
    """Draw with the notebook's own style and fonts, which another process lacks."""
    import matplotlib
    from matplotlib.font_manager import fontManager

    fontManager.ttflist = fonts
    with matplotlib.rc_context(style):
        return figure_bytes(figure, kind)


def _write(content: Callable[[], bytes], path: Path) -> int:
    return path.write_bytes(content())
