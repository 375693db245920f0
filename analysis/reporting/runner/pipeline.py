"""From a notebook and its settings to a finished report."""

import json
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from analysis.core.errors import AnalysisError, SettingError
from analysis.core.files import checksum
from analysis.reporting.notebook.files import shareable, with_closing_last, with_parameters
from analysis.reporting.notebook.protocol import (
    FILES_VARIABLE,
    PRINT_VARIABLE,
    RUNNING_VARIABLE,
    SCHEDULER_VARIABLE,
)
from analysis.reporting.record.comparison import made_from
from analysis.reporting.runner.destination import ReportFiles, drafting, is_up_to_date, publish
from analysis.reporting.runner.papermill_run import Kernel
from analysis.reporting.runner.planning import Job, Source

SCHEDULER_SECONDS = 10


def run_report(
    notebook: str | Path, out: str | Path, *, scheduler: str | None = None, **settings: Any
) -> ReportFiles:
    """Run a notebook and write its page or Word file, its executed copy and its figures as JSON.

    A saved notebook can make its own page from one of its cells. In the run that this starts, the
    call does nothing.

    Parameters
    ----------
    notebook : str or Path
        A bundled notebook, such as "smoking" or "model_report", or the path of an .ipynb file.
    out : str or Path
        The .html or .docx file. The others go beside it.
    scheduler : str, optional
        The address of a Dask scheduler on which to resample.
    **settings
        The notebook's parameters. Any notebook takes ``brief=True``.

    Returns
    -------
    ReportFiles
        The paths ``document`` (or ``html``), ``notebook``, ``json`` and ``side_files``.

    Examples
    --------
    >>> import analysis as an
    >>> files = an.run_report(  # doctest: +SKIP
    ...     "model_report", "trial.html", file="trial.csv", outcome="died"
    ... )
    """
    job = Job.plan(Source.open(notebook), Path(out), settings)
    if is_under_way(job.source):
        return replace(job.files, is_under_way=True)
    for _, error in run_jobs([job], scheduler):
        if error is not None:
            raise error
    return job.files


def run_jobs(
    jobs: Sequence[Job], scheduler: str | None = None, ahead: Kernel | None = None
) -> Iterator[tuple[Job, AnalysisError | None]]:
    """Run jobs side by side, yielding each as it ends, with its error if it failed.

    ``ahead`` is a kernel that has been launched already, for the first job.
    """
    if scheduler:
        _check_scheduler(scheduler)
    stopped = threading.Event()
    kernels = [Kernel() for _ in jobs]
    if ahead and jobs[0].source.folder == ahead.folder:
        kernels[0] = ahead
    with (
        tempfile.TemporaryDirectory(prefix="wb", ignore_cleanup_errors=True) as scratch,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        announced = ahead.announced if ahead else Path(scratch, "announced")
        variables = {SCHEDULER_VARIABLE: scheduler} if scheduler else {}

        def run(job: Job, kernel: Kernel, own_scratch: Path) -> None:
            try:
                if kernel is not ahead:
                    own_scratch.mkdir()
                    kernel.launch(own_scratch, job.source.folder, announced)
                _run(job, kernel, variables, stopped)
            finally:
                kernel.close()

        running = {
            pool.submit(run, job, kernel, Path(scratch, str(place))): job
            for place, (job, kernel) in enumerate(zip(jobs, kernels, strict=True))
        }
        try:
            while running:
                # On Windows, Ctrl-C cannot break a wait that has no timeout.
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    job = running.pop(future)
                    try:
                        future.result()
                    except AnalysisError as error:
                        yield job, error
                    else:
                        yield job, None
        finally:
            stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)
            for kernel in kernels:
                kernel.abort()


def is_under_way(source: Source) -> bool:
    """Tell whether this is a cell of that very notebook's run, which would start runs for ever."""
    return str(source.path.resolve()) in _running()


def _running() -> list[str]:
    return json.loads(os.environ.get(RUNNING_VARIABLE, "[]"))


def _check_scheduler(address: str) -> None:
    if not find_spec("distributed"):
        raise SettingError('A scheduler needs Dask: pip install "auc-workbook[dask]".')
    from distributed import Client

    try:
        with Client(address, timeout=SCHEDULER_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=SCHEDULER_SECONDS)
    except (OSError, ValueError) as error:
        raise SettingError(f"Cannot use the Dask scheduler at {address}: {error}") from None


def _run(job: Job, kernel: Kernel, variables: dict[str, str], stopped: threading.Event) -> None:
    source, files = job.source, job.files
    with drafting(files) as draft:
        for_print = {PRINT_VARIABLE: "1"} if files.is_word else {}
        running = json.dumps([*_running(), str(source.path.resolve())])
        kernel.assign(
            variables | for_print | {FILES_VARIABLE: str(draft), RUNNING_VARIABLE: running}
        )
        try:
            # Imported only now, so that the kernel starts in the meantime.
            from analysis.reporting.notebook.outputs import without_blocks
            from analysis.reporting.notebook.reader import read_document

            write = _writer(files)
            if stopped.is_set():
                return
            notebook = with_parameters(with_closing_last(source.notebook), job.injected)
            notebook = kernel.execute(notebook, source.path.name)
        except BaseException:
            kernel.close()
            raise
        # It has nothing more to write, and ends while the page is made.
        kernel.abort()
        paths = job.settings.input_files()
        shown = job.settings.shareable()
        values = {
            name: shown[name] if name in paths else job.injected[name] for name in job.injected
        }
        notebook = shareable(notebook, values, job.private_folders())
        document = read_document(notebook, source.path, brief=job.brief)
        record = dict(document.record)
        if job.keeps_equal:
            record["made_from"] = made_from(checksum(source.path), files.document.name, job.brief)
            if is_up_to_date(files, record):
                return
        contents = {
            files.document: write(document),
            files.notebook: _json(without_blocks(notebook)),
            files.json: _json(record),
        }
        if not stopped.is_set():
            publish(files, draft, contents)


def _writer(files: ReportFiles) -> Callable[[Any], str | bytes]:
    if files.is_word:
        from analysis.reporting.writers.word.manuscript import write_word

        return write_word
    from analysis.reporting.writers.page import write_page

    return write_page


def _json(content: object) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"
