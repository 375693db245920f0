"""The program that a report's kernel runs: ipykernel, with the package loaded and ready."""

import gc
import json
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ipykernel.kernelapp import IPKernelApp

from analysis.core.audience import QUIET_VARIABLE
from analysis.kernels.jit import notice
from analysis.reporting.notebook.background import start_helper
from analysis.reporting.notebook.protocol import (
    ANNOUNCED_VARIABLE,
    BLOCKS_VARIABLE,
    OBJECTS_BETWEEN_COLLECTIONS,
    PRINT_VARIABLE,
    SCHEDULER_VARIABLE,
    plain_warning,
)

MAX_SHOWN_WHOLE = 200
# Loaded for as long as the kernel would otherwise be idle.
OFTEN_NEEDED = ("analysis.reporting.model_report.sections", "scipy.interpolate", "jinja2")


def _tell_terminal(words: str) -> None:
    """Speak once for all the kernels of a command."""
    with suppress(FileExistsError):
        Path(os.environ[ANNOUNCED_VARIABLE]).touch(exist_ok=False)
        os.write(2, f"{words}\n".encode())


def _cluster() -> AbstractContextManager[Any]:
    if SCHEDULER_VARIABLE not in os.environ:
        return nullcontext()
    from distributed import Client
    from joblib import parallel_config

    return parallel_config(backend="dask", client=Client(os.environ[SCHEDULER_VARIABLE]), n_jobs=-1)


def _load_libraries() -> None:
    import matplotlib.pyplot  # noqa: F401

    import analysis.inputs.readers
    import analysis.regression.logistic
    import analysis.reporting.report
    import analysis.validation.cross_validation.paired  # noqa: F401
    from analysis.discrimination.area import auc

    # numba loads most of itself at its first call.
    auc([0, 1], [0.0, 1.0])


def _wait_for_job() -> str:
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(sys.stdin.read)
        for module in OFTEN_NEEDED:
            if not job.done():
                import_module(module)
        return job.result()


def main() -> None:
    """Load what every report needs while the other process checks the settings, then serve."""
    os.environ[QUIET_VARIABLE] = os.environ[BLOCKS_VARIABLE] = "1"
    # Imports make many objects and no garbage.
    gc.disable()
    notice.tell = _tell_terminal
    _load_libraries()
    import matplotlib
    import pandas as pd

    from analysis.reporting.document.images import PRINT_DPI
    from analysis.reporting.notebook.outputs import send_results_as_blocks

    job = _wait_for_job()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    if not job:  # The command has ended.
        return
    os.environ.update(json.loads(job))
    if SCHEDULER_VARIABLE not in os.environ:  # The helper could not reach the cluster.
        start_helper()
    app = IPKernelApp.instance()
    app.initialize()
    assert app.shell is not None
    send_results_as_blocks(app.shell.display_formatter)
    # Last, so that a notebook finds its own modules but none of them hides a package.
    sys.path.append("")
    # A page's reader cannot ask for what pandas left out. Longer frames are data, not tables.
    pd.options.display.max_rows = pd.options.display.max_columns = MAX_SHOWN_WHOLE
    pd.options.display.max_colwidth = None
    if PRINT_VARIABLE in os.environ:
        # A cell's own plot is drawn as for a retina screen, at twice this.
        matplotlib.rcParams["figure.dpi"] = PRINT_DPI / 2
    warnings.formatwarning = plain_warning
    # The page keeps a figure's text as text, so the reader's fonts supply what matplotlib lacks.
    warnings.filterwarnings("ignore", "Glyph .* missing from")
    with _cluster():
        app.start()


if __name__ == "__main__":
    main()
