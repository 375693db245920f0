"""Writing files: each is whole or as it was, and none replaces what a user wrote or edited.

An output is known by its checksum. A page or a JSON file can carry its own (`seal`). Other files
have theirs in a hidden list in their folder (`write_outputs`).
"""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from analysis.core.errors import AnalysisError, SettingError

CHECKSUM_LIST = ".workbook-checksums"
BLANK_SEAL = "unedited:" + "0" * 64
_SEAL = re.compile(rb"unedited:[0-9a-f]{64}")
BLOCK_BYTES = 2**22

FileTest = Callable[[Path], bool]


@contextmanager
def replacing(path: Path, only_if: FileTest | None = None) -> Iterator[Path]:
    """Yield a draft path, and move it into place only if the block succeeds.

    A file that is already there must pass ``only_if``. It keeps its mode, and a link to it stays.
    """
    target = real_path(path)
    draft = target.parent / f".{uuid.uuid4().hex}.draft"
    try:
        check_replaceable(path, only_if or Path.is_file)
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            # What replaces a private file is private from its first byte.
            draft.touch(0o600)
        yield draft
        if target.exists():
            _copy_access(target, draft)
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_outputs(
    writers: Mapping[Path, Callable[[Path], object]], *, unlisted: FileTest | None = None
) -> None:
    """Write each file with its function, or none if one would replace a user's work.

    A file is replaced if this function wrote it and it is unchanged, or if nothing in it would
    change. ``unlisted`` may recognise an earlier output that has no checksum on record.
    """
    checksums = {}
    with ExitStack() as drafts:
        for path, write in writers.items():
            draft, target = drafts.enter_context(replacing(path)), real_path(path)
            write(draft)
            checksums[target] = checksum(draft)
            if target.exists() and checksum(target) != checksums[target]:
                check_replaceable(path, lambda old: _is_earlier_output(old, unlisted))
    for target, digest in checksums.items():
        # Appending lets runs in one folder go on side by side. Without its line a file is only
        # kept more strictly, so a list that cannot be written is no reason to fail.
        if digest not in _listed_checksums(target):
            with suppress(OSError), target.with_name(CHECKSUM_LIST).open("ab") as lines:
                lines.write(digest.encode() + b"  " + os.fsencode(target.name) + b"\n")


def check_replaceable(path: Path, is_output: FileTest) -> None:
    """Refuse a path that holds anything but a file that passes the test."""
    target = real_path(path)
    if target.exists() and not target.is_file():
        raise SettingError(f"Cannot write {path}: it is a folder or a device, not a file.")
    if target.exists() and not is_output(target):
        raise SettingError(
            f"This would overwrite {path}, which is not as an earlier run left it. "
            "Move or delete it, or choose another name for the output."
        )


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write over an input, under whatever name or link."""
    targets = list(outputs)
    for path in inputs:
        if any(same_file(path, target) for target in targets):
            raise SettingError(
                f"The output would overwrite its input {path.name}. Choose another name for it."
            )


def real_path(path: Path) -> Path:
    """Give the file that writing would reach, also through a folder that is not there yet."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def same_file(first: Path, second: Path) -> bool:
    """Tell whether two paths lead to one existing file."""
    try:
        return real_path(first).samefile(real_path(second))
    except OSError:
        return False


def checksum(path: Path) -> str:
    """Sum up a file's content."""
    digest, left = hashlib.sha256(), b""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            # A block may end in the middle of a line's end.
            content = left + block
            left = b"\r" if content.endswith(b"\r") else b""
            digest.update(_plain_line_ends(content.removesuffix(left)))
    digest.update(left)
    return digest.hexdigest()


def seal(content: bytes) -> bytes:
    """Put the content's checksum in the place of its last `BLANK_SEAL`."""
    before, _, after = content.rpartition(BLANK_SEAL.encode())
    return before + f"unedited:{_digest(before + after)}".encode() + after


def is_sealed(path: Path) -> bool:
    """Tell whether a file is as `seal` left it."""
    content = path.read_bytes()
    seals = _SEAL.findall(content)
    if not seals:
        return False
    before, last, after = content.rpartition(seals[-1])
    return last.endswith(_digest(before + after).encode())


def unwritable(path: Path, error: OSError) -> AnalysisError:
    """Word the error for a file that the system would not let be written."""
    advice = ""
    if isinstance(error, PermissionError):
        advice = " If it is open in another program, close it."
    return AnalysisError(f"Cannot write {path}: {error.strerror or error}.{advice}")


def _digest(content: bytes) -> str:
    return hashlib.sha256(_plain_line_ends(content)).hexdigest()


def _plain_line_ends(content: bytes) -> bytes:
    # Git may change a file's line ends, which is nobody's edit.
    return content.replace(b"\r\n", b"\n")


def _is_earlier_output(path: Path, unlisted: FileTest | None) -> bool:
    if listed := _listed_checksums(path):
        return checksum(path) in listed
    # Had a run written the file since the list was last saved, it would be on the list.
    checksums = path.with_name(CHECKSUM_LIST)
    is_newer = checksums.exists() and path.stat().st_mtime >= checksums.stat().st_mtime
    return unlisted is not None and not is_newer and unlisted(path)


def _listed_checksums(path: Path) -> set[str]:
    try:
        lines = os.fsdecode(path.with_name(CHECKSUM_LIST).read_bytes()).splitlines()
    except OSError:
        return set()
    entries = (line.partition("  ") for line in lines)
    return {digest for digest, _, name in entries if name == path.name}


def _copy_access(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        # Only a member of the group may give a file to it.
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
    with suppress(PermissionError):  # Some network drives have no modes.
        shutil.copymode(source, target)
