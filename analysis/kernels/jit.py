"""How every kernel is compiled: once, cached on disk, and free of the GIL."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from analysis.core.audience import is_watched

Function = TypeVar("Function", bound=Callable[..., Any])

CACHED = "Compiling the numerical routines. Later runs skip this step."
UNCACHED = (
    "Compiling the numerical routines. To skip this step in later runs, set NUMBA_CACHE_DIR to a "
    "folder that you can write to."
)


def _tell_watcher(words: str) -> None:
    if is_watched():
        print(words, file=sys.stderr)


class CompilationNotice(event.Listener):
    """Says once why a first run is slow. Replace ``tell`` to say it somewhere else."""

    def __init__(self) -> None:
        self.words, self.told = CACHED, False
        self.tell: Callable[[str], None] = _tell_watcher

    def on_start(self, event: Any) -> None:
        """Speak if it is one of these kernels that numba has begun."""
        if not self.told and event.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.told = True
            self.tell(self.words)

    def on_end(self, event: Any) -> None:
        """Say nothing more."""


notice = CompilationNotice()
event.register("numba:compile", notice)


def kernel(function: Function) -> Function:
    """Compile with strict floating point, so that equal inputs give bit-equal outputs."""
    return _compiled(function)


def summing_kernel(function: Function) -> Function:
    """Compile with sums reordered and fused for vector units. NaN and infinity still work."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def _compiled(function: Function, **options: Any) -> Function:
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, jit(cache=True))
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written to.
        notice.words = UNCACHED
        return cast(Function, jit())
