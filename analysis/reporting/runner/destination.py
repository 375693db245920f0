"""Where a report's files go. They appear together and whole, or not at all."""

import hashlib
import json
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from analysis.core.errors import AnalysisError, SettingError
from analysis.reporting.notebook.files import is_unedited_output
from analysis.reporting.notebook.protocol import RECORD_FORMAT


@dataclass(frozen=True)
class ReportFiles:
    """The files of one report.

    Attributes
    ----------
    html, notebook, json : Path
        The page, the executed notebook and the figures as JSON.
    side_files : Path
        The folder of tables, figures and models, which only the templates make.
    """

    html: Path
    notebook: Path
    json: Path
    side_files: Path


def plan_files(out: Path, source: Path, inputs: Iterable[Path]) -> ReportFiles:
    """Name a report's files, refusing to replace an input or any file that no report made."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"The report's name must end in .html, but it is {str(out)!r}.")
    executed = out.with_suffix(".ipynb")
    if _same(executed, source):
        executed = out.with_suffix(".executed.ipynb")
    files = ReportFiles(out, executed, out.with_suffix(".json"), out.parent / f"{out.stem}_files")
    with _turn(files):
        replaced = [files.html, files.notebook, files.json, *_earlier_side_files(files)]
        for path in (source, *inputs):
            if any(_same(path, target) for target in replaced):
                raise SettingError(
                    f"The report would overwrite its input {path.name}. Choose another name for it."
                )
        _refuse_foreign(files)
    return files


@contextmanager
def _turn(files: ReportFiles) -> Iterator[None]:
    """Runs with one destination take turns, so that none sees or leaves a mix of two reports."""
    key = hashlib.sha256(bytes(files.html.resolve())).hexdigest()[:20]
    try:
        with FileLock(Path(tempfile.gettempdir()) / f"workbook-{key}.lock", mode=0o666):
            yield
    except OSError as error:
        raise _unwritable(files, error) from None


def _refuse_foreign(files: ReportFiles) -> None:
    foreign = {
        files.html: files.html.is_dir(),
        files.notebook: not is_unedited_output(_peek(files.notebook)),
        files.json: _peek(files.json).get("format") != RECORD_FORMAT,
        files.side_files: not files.side_files.is_dir(),
    }
    for path, is_foreign in foreign.items():
        if is_foreign and path.exists():
            raise SettingError(
                f"The report would overwrite {path}, which is not as an earlier report left it. "
                "Move it, or choose another name for the report."
            )


@contextmanager
def drafting(files: ReportFiles) -> Iterator[Path]:
    """Yield a hidden folder beside the report, from which files can be moved in one step."""
    # Not mkdtemp: on Windows, what is made in its folder stays unreadable to other users.
    draft = files.html.absolute().with_name(f".{secrets.token_hex(4)}.draft")
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise _unwritable(files, error) from None
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(files: ReportFiles, draft: Path, contents: Mapping[Path, str]) -> None:
    """Write the contents, then move them and the draft's side files into place, the page last."""
    moves = {path: files.side_files / path.relative_to(draft) for path in sorted(draft.glob("*/*"))}
    with _turn(files):
        # The earlier notebook may have been edited and saved while this report ran.
        _refuse_foreign(files)
        for target in (files.json, files.notebook, files.html):
            (draft / target.name).write_bytes(contents[target].encode(errors="replace"))
            moves[draft / target.name] = target
        stale = set(_earlier_side_files(files)) - set(moves.values())
        _move_all({path: draft / f"stale-{n}" for n, path in enumerate(stale)} | moves, draft)
        for folder in [*{path.parent for path in stale}, files.side_files] if stale else []:
            with suppress(OSError):
                folder.rmdir()


def _move_all(moves: Mapping[Path, Path], draft: Path) -> None:
    """Make every move or none. Windows refuses one if a program such as Excel has the file open."""
    with ExitStack() as undo:
        for place, (path, target) in enumerate(moves.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            earlier = target.exists() and shutil.copy2(target, draft / f"earlier-{place}")
            path.replace(target)
            if earlier:
                undo.callback(Path(earlier).replace, target)
            else:
                undo.callback(target.replace, path)
        undo.pop_all()


def _earlier_side_files(files: ReportFiles) -> list[Path]:
    record = _peek(files.json)
    listed = record["files"] if record.get("format") == RECORD_FORMAT else []
    present = files.side_files.glob("*/*")
    return [path for path in present if path.relative_to(files.side_files).as_posix() in listed]


def _peek(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _same(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _unwritable(files: ReportFiles, error: OSError) -> AnalysisError:
    advice = ""
    if isinstance(error, PermissionError):
        advice = " If one of the report's files is open in another program, close it."
    return AnalysisError(f"Cannot write {files.html}: {error.strerror or error}.{advice}")
