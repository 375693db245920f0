"""Where a report's files go. They appear together and whole, or not at all."""

import hashlib
import io
import json
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from analysis.core.errors import SettingError
from analysis.core.files import (
    BLANK_SEAL,
    CHECKSUM_LIST,
    check_not_input,
    check_replaceable,
    checksum,
    is_sealed,
    real_path,
    replacing,
    same_file,
    seal,
    unwritable,
)
from analysis.reporting.notebook.files import is_unedited_output
from analysis.reporting.notebook.protocol import RECORD_FORMAT
from analysis.reporting.record.comparison import differences

GENERATOR = b'<meta name="generator" content="auc-workbook">'
# The files of one run are written within this many seconds of each other.
ONE_RUN_SECONDS = 2


@dataclass(frozen=True)
class ReportFiles:
    """The files of one report.

    Attributes
    ----------
    document, notebook, json : Path
        The page or Word file, the executed notebook and the figures as JSON.
    side_files : Path
        The folder of tables, figures and models, which only the templates make.
    is_under_way : bool
        Whether they were asked for by a cell of the run that is making them.
    """

    document: Path
    notebook: Path
    json: Path
    side_files: Path
    is_under_way: bool = field(default=False, repr=False)

    def _ipython_display_(self) -> None:
        if not self.is_under_way:
            print(f"Wrote {self.document}")

    @property
    def html(self) -> Path:
        """The ``document``, by the name that suits a page."""
        return self.document

    @property
    def is_word(self) -> bool:
        """Whether the document is a Word file."""
        return self.document.suffix.lower() == ".docx"


def plan_files(out: Path, source: Path, inputs: Iterable[Path]) -> ReportFiles:
    """Name a report's files, refusing to replace an input or anything that a user wrote."""
    if out.suffix.lower() not in (".html", ".htm", ".docx"):
        raise SettingError(f"The report's name must end in .html or .docx, but it is {str(out)!r}.")
    if ".." in out.parts and not out.parent.exists():
        out = real_path(out.parent) / out.name
    executed = out.with_suffix(".ipynb")
    if same_file(executed, source):
        executed = out.with_suffix(".executed.ipynb")
    files = ReportFiles(out, executed, out.with_suffix(".json"), out.parent / f"{out.stem}_files")
    with _turn(files):
        earlier = _EarlierReport(files)
        replaced = [files.document, files.notebook, files.json, *earlier.side_files]
        check_not_input(replaced, [source, *inputs])
        earlier.check(replaced)
    return files


def is_up_to_date(files: ReportFiles, record: Mapping[str, Any]) -> bool:
    """Tell whether the report that is there came from the same code, and has the same figures."""
    earlier = _peek(files.json)
    is_whole = files.document.exists() and files.notebook.exists() and not record["files"]
    return (
        is_whole
        and earlier.get("made_from") == record["made_from"]
        and not differences(earlier, record, files.json.name)
    )


class _EarlierReport:
    """What an earlier run left at a destination, and whether it is still as it was left."""

    def __init__(self, files: ReportFiles) -> None:
        self.files = files
        record = _peek(files.json)
        self.record = record if record.get("format") == RECORD_FORMAT else {}
        self.side_files = [
            path
            for path in files.side_files.glob("*/*")
            if _side_name(files, path) in self.record.get("files", []) and path.exists()
        ]

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse to replace any of these that no report wrote, or that was edited since."""
        if not self.files.side_files.is_dir():
            check_replaceable(self.files.side_files, lambda _: False)
        # The JSON vouches for the side files, so it is checked first.
        for path in (self.files.json, *paths):
            check_replaceable(path, partial(self._is_unedited, path))

    def _is_unedited(self, path: Path, target: Path) -> bool:
        if path == self.files.notebook:
            return is_unedited_output(_peek(target))
        if path not in (self.files.document, self.files.json, *self.side_files):
            return False
        if self.record and "checksums" not in self.record:
            return is_sealed(target) or self._is_of_one_run(path)
        if path in self.side_files:
            return checksum(target) == self.record["checksums"].get(_side_name(self.files, path))
        return is_sealed(target)

    def _is_of_one_run(self, path: Path) -> bool:
        """Version 0.1.0 kept no checksums, so only a later time of saving shows an edit."""
        if path == self.files.document and GENERATOR not in path.read_bytes():
            return False
        together = filter(Path.exists, (self.files.document, self.files.json))
        written = min(file.stat().st_mtime for file in together)
        return path.stat().st_mtime <= written + ONE_RUN_SECONDS


@contextmanager
def _turn(files: ReportFiles) -> Iterator[None]:
    """Runs with one destination take turns, so that none sees or leaves a mix of two reports."""
    key = hashlib.sha256(bytes(real_path(files.json))).hexdigest()[:20]
    try:
        with FileLock(Path(tempfile.gettempdir()) / f"workbook-{key}.lock", mode=0o666):
            yield
    except OSError as error:
        raise unwritable(files.document, error) from None


@contextmanager
def drafting(files: ReportFiles) -> Iterator[Path]:
    """Yield a hidden folder beside the report, from which files can be moved in one step."""
    # Not mkdtemp: on Windows, what is made in its folder stays unreadable to other users.
    draft = files.document.absolute().with_name(f".{secrets.token_hex(4)}.draft")
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise unwritable(files.document, error) from None
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(files: ReportFiles, draft: Path, contents: Mapping[Path, str | bytes]) -> None:
    """Write the contents, then move them and the draft's side files into place, the page last."""
    drafts = {
        files.side_files / path.relative_to(draft): path
        for path in sorted(draft.glob("*/*"))
        if path.name != CHECKSUM_LIST
    }
    with _turn(files):
        checksums = {_side_name(files, target): checksum(path) for target, path in drafts.items()}
        for target, content in _sealed(files, contents, checksums).items():
            drafts[target] = draft / target.name
            drafts[target].write_bytes(content)
        # An earlier file may have been edited and saved while this report ran.
        earlier = _EarlierReport(files)
        earlier.check([*drafts, *earlier.side_files])
        stale = [path for path in earlier.side_files if not (path in drafts or path.is_symlink())]
        _replace_all(drafts, stale, draft)
        for folder in [*{path.parent for path in stale}, files.side_files] if stale else []:
            with suppress(OSError):
                folder.rmdir()


def _sealed(
    files: ReportFiles, contents: Mapping[Path, Any], checksums: Mapping[str, str]
) -> dict[Path, bytes]:
    """Give the JSON and the document their own checksums. The notebook has one of its cells."""
    record = json.loads(contents[files.json]) | {"checksums": checksums, "seal": BLANK_SEAL}
    figures = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
    return {
        files.json: seal(figures.encode(errors="replace")),
        files.notebook: contents[files.notebook].encode(errors="replace"),
        files.document: seal(_with_blank_seal(contents[files.document])),
    }


def _with_blank_seal(document: str | bytes) -> bytes:
    """A Word file is a zip archive. Its comment holds the seal, and is lost when Word saves it."""
    if isinstance(document, str):
        return f"{document}<!-- {BLANK_SEAL} -->\n".encode(errors="replace")
    content = io.BytesIO(document)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = BLANK_SEAL.encode()
    return content.getvalue()


def _replace_all(drafts: Mapping[Path, Path], stale: list[Path], spare: Path) -> None:
    """Make every change or none. Windows refuses one if a program such as Excel has the file."""
    with ExitStack() as undo:
        for place, target in enumerate([*stale, *drafts]):
            earlier = spare / f"earlier-{place}"
            if target.exists():
                shutil.copy2(target, earlier)
            if target in drafts:
                _move(drafts[target], target)
            else:
                target.unlink()
            if earlier.exists():
                undo.callback(_move, earlier, target)
            else:
                undo.callback(real_path(target).unlink)
        undo.pop_all()


def _move(source: Path, target: Path) -> None:
    with replacing(target) as draft:
        shutil.move(source, draft)


def _side_name(files: ReportFiles, path: Path) -> str:
    return path.relative_to(files.side_files).as_posix()


def _peek(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
