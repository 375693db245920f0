"""Progress bars for a terminal or an open notebook, which leave nothing behind."""

import sys
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from tqdm import tqdm

from analysis.core.audience import is_watched

T = TypeVar("T")

# Work that ends sooner than this shows no progress bar.
PATIENCE_SECONDS = 1


class _NotebookLine:
    """One output that is rewritten. JupyterLab paints standard error red, even once it is blank."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        if not text.strip("\r\n"):
            return
        bundle = {"text/plain": text.strip()} if text.strip() else {}
        if self._output is not None:
            self._output.update(bundle, raw=True)
        elif bundle:
            self._output = display(bundle, raw=True, display_id=True)

    def flush(self) -> None:
        pass


def progress_bar(count: int | None, label: str, *, quiet: bool = False) -> tqdm:
    """Give a bar that appears only if the work is slow and somebody is watching."""
    where: dict[str, Any] = {}
    if "ipykernel" in sys.modules:
        where = {"file": _NotebookLine(), "position": 0, "ncols": 90}
    disable = quiet or not is_watched()
    return tqdm(
        total=count, desc=label, delay=PATIENCE_SECONDS, leave=False, disable=disable, **where
    )


def progress(items: Collection[T], label: str) -> Iterator[T]:
    """Go through some items, with a progress bar if that turns out to be slow."""
    with progress_bar(len(items), label) as bar:
        for item in items:
            yield item
            bar.update()
