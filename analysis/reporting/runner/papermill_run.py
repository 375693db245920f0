"""Running a notebook with papermill, in a kernel of this very Python."""

import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_client.client import KernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from analysis.core import errors
from analysis.core.errors import AnalysisError
from analysis.reporting.notebook.protocol import ANNOUNCED_VARIABLE, TERMINAL_COLOURS

if TYPE_CHECKING:
    from analysis.reporting.notebook.files import Notebook

KERNEL_COMMAND = [
    *(sys.executable, "-P", "-m", "analysis.reporting.runner.kernel", "-f", "{connection_file}"),
    "--HistoryManager.enabled=False",
    "--InteractiveShell.xmode=Plain",
    "--InlineBackend.figure_formats=retina",
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.capture_fd_output=False",
    "--IPKernelApp.log_level=ERROR",
]
_SILENCE = logging.NullHandler()
# The path of a Unix socket must fit in about 100 bytes.
MAX_SOCKET_FOLDER = 90
# papermill's own limits, 60 s to start and 4 s for a cell's outputs, can fail a busy machine.
PATIENCE_SECONDS = 300
# The client connects before the kernel listens, and by default tries again only after 100 ms.
RECONNECT_MS = 10


class NotebookError(AnalysisError):
    """A notebook's own code failed."""


class Kernel(KernelManager):
    """A kernel for one run. No installed kernelspec or IPython profile has a say in it."""

    _connected: KernelClient | None = None

    @property
    def kernel_spec(self) -> KernelSpec:
        """Name the interpreter that is running now."""
        return KernelSpec(argv=KERNEL_COMMAND, language="python")

    def launch(self, scratch: Path, folder: Path, announced: Path) -> None:
        """Start in ``folder``, without waiting. The kernel loads its libraries until ``assign``.

        ``announced`` is a file by which the kernels of one command share their notices.
        """
        self.folder, self.announced = folder, announced
        self.client_class = "jupyter_client.asynchronous.AsyncKernelClient"
        self.connection_file = str(scratch / "kernel.json")
        if os.name == "posix" and len(bytes(scratch)) < MAX_SOCKET_FOLDER:
            # Sockets in a private folder cannot clash with another run's ports.
            self.transport, self.ip = "ipc", str(scratch / "s")
        fixed = {
            "IPYTHONDIR": str(scratch),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PYTHONHASHSEED": "0",
            "TQDM_DISABLE": "1",
            ANNOUNCED_VARIABLE: str(announced),
        }
        self.start_kernel(cwd=str(folder), env=os.environ | fixed, stdin=subprocess.PIPE)

    def assign(self, variables: dict[str, str]) -> None:
        """Send the environment variables of the kernel's job."""
        # If the kernel has died, ``execute`` says so.
        with suppress(OSError), self._process.stdin as pipe:
            pipe.write(json.dumps(variables).encode())

    @property
    def _process(self) -> Any:
        return getattr(self.provisioner, "process", None)

    def client(self, **options: Any) -> Any:
        """Remember the client, which nbclient leaves open when it is lent a kernel."""
        self._connected = super().client(**options)
        self._connected.context.reconnect_ivl = RECONNECT_MS
        return self._connected

    def close(self) -> None:
        """End the kernel, and release the sockets and the thread that spoke to it."""
        if self._connected is not None:
            self._connected.stop_channels()
            self._connected = None
        if self.has_kernel:
            self.shutdown_kernel(now=True)

    def abort(self) -> None:
        """End the kernel's process from another thread, which makes ``execute`` fail."""
        if process := self._process:
            process.kill()

    def execute(self, notebook: "Notebook", name: str) -> "Notebook":
        """Run every cell, and give the notebook with its outputs."""
        import nbformat
        import papermill
        from nbclient.exceptions import DeadKernelError

        # Its log only repeats what the errors below say.
        logging.getLogger("papermill").addHandler(_SILENCE)
        try:
            executed = papermill.execute_notebook(
                nbformat.reads(json.dumps(notebook), as_version=4),
                None,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                km=self,
                start_timeout=PATIENCE_SECONDS,
                iopub_timeout=PATIENCE_SECONDS,
                record_timing=False,
                coalesce_streams=True,
            )
        except papermill.PapermillExecutionError as error:
            raise _failure(error, notebook, name) from None
        except (DeadKernelError, RuntimeError) as error:
            raise NotebookError(
                f"The kernel running {name} stopped ({error}). It may have run out of memory."
            ) from None
        # papermill counts sys.exit() as success, although it leaves the later cells unrun.
        if any(cell.metadata.papermill.status == "pending" for cell in executed.cells):
            raise NotebookError(f"{name} exited before its last cell.")
        return json.loads(json.dumps(executed))


@contextmanager
def kernel_ahead() -> Iterator[Kernel]:
    """Start a kernel in this folder, so that it loads while its job is planned and checked."""
    kernel = Kernel()
    with tempfile.TemporaryDirectory(prefix="wb", ignore_cleanup_errors=True) as scratch:
        try:
            kernel.launch(Path(scratch), Path.cwd(), Path(scratch, "announced"))
            yield kernel
        finally:
            kernel.close()


def _failure(error: Any, notebook: "Notebook", name: str) -> AnalysisError:
    """Raise again what the user can mend. For a fault in code, show where it happened."""
    from analysis.reporting.notebook.files import imports_private_names

    kind = getattr(errors, error.ename, None)
    if isinstance(kind, type) and issubclass(kind, AnalysisError):
        return kind(error.evalue)
    trace = TERMINAL_COLOURS.sub("", "\n".join(error.traceback))
    message = f"Code cell {error.exec_count} of {name} failed.\n{trace}".rstrip()
    if imports_private_names(notebook):
        message += (
            f"\n{name} imports private parts of auc-workbook, as a copy from an earlier release "
            "does, and those have changed. Run workbook init in a new folder, and carry your "
            "parameters and cells over to the copy there."
        )
    return NotebookError(message)
