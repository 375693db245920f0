"""How a block gets from the kernel to the process that runs it: as data, beside its HTML."""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from IPython.display import display
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from analysis.core.display import Result
from analysis.reporting.document import blocks as b
from analysis.reporting.document.images import picture_of
from analysis.reporting.notebook.files import Notebook
from analysis.reporting.notebook.protocol import BLOCK_TYPE, BLOCKS_VARIABLE
from analysis.reporting.writers.html import write_html
from analysis.reporting.writers.text import write_text


def show(block: b.Block) -> None:
    """Display a block. Its data goes along only where a command is waiting to read it."""
    # The class keeps JupyterLab's MathJax away from backslashes and dollars in users' text.
    markup = f'<div class="mathjax_ignore">{write_html([block])}</div>'
    bundle = {"text/html": markup, "text/plain": write_text(block)}
    display(bundle | _as_data(block) if BLOCKS_VARIABLE in os.environ else bundle, raw=True)


def send_results_as_blocks(formatter: Any) -> None:
    """Have IPython's display formatter add a block to every result that a cell shows."""
    from matplotlib.figure import Figure

    formatter.mimebundle_formatter.for_type(Figure, _with_real_text)
    formatter.mimebundle_formatter.for_type(Result, lambda result: _as_data(_block_of(result)))


def carried_block(output: Mapping[str, Any]) -> b.Block | None:
    """Give the block that an output carries, if it has one."""
    data = output.get("data", {}).get(BLOCK_TYPE)
    return None if data is None else _reader().validate_python(data)


def without_blocks(notebook: Notebook) -> Notebook:
    """Drop the blocks once they are read, since the outputs show the same."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(BLOCK_TYPE, None)
    return notebook


def _block_of(result: Result) -> b.Block:
    summary = result.summary()
    facts = {str(name): str(fact) for name, fact in summary.facts.items()}
    printout = b.Printout(str(summary.title), facts, summary.grids(), [*map(str, summary.notes)])
    is_widget = type(result)._repr_html_ is not Result._repr_html_
    return b.Html(result._repr_html_(), [printout]) if is_widget else printout


def _with_real_text(figure: Any) -> dict[str, Any]:
    """Give the page a cell's own figure as SVG, if its pixels could lack some of its letters."""
    from analysis.plots.fonts import needs_other_fonts

    if not needs_other_fonts(figure):
        return {}
    # A notebook crops its picture to what was drawn, where an SVG needs a layout.
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")
    return _as_data(b.Figure(picture_of(figure, "A figure drawn by the code above")))


def _as_data(block: b.Block) -> dict[str, Any]:
    return {BLOCK_TYPE: to_jsonable_python(block)}


@cache
def _reader() -> TypeAdapter[b.Block]:
    return TypeAdapter(b.Block)
