"""From the bytes of a text file, compressed or not, to UTF-8: whole, or a block at a time."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import chardet
import pyarrow as pa

from analysis.core.errors import DataError
from analysis.inputs.files.table import check_size

# A file of numbers has too few letters to tell one code page from another: given a free choice,
# the detector takes many Western European files for Thai or Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
UNPACKED_BYTES = 2**22
# The detector makes several passes, which are three times as fast over what stays in cache.
DETECTED_BYTES = 2**20
NOT_ASCII = bytes(range(128, 256))


def read_text(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """Give the whole file as UTF-8, and the encoding that it was in."""
    content = _unpack(path)
    encoding = encoding or find_encoding(_even_blocks(content))
    return ended(b"".join(as_utf8([content], encoding))), encoding


def byte_blocks(path: Path, size: int) -> Iterator[bytes]:
    """Give the file's bytes, unpacked."""
    codec = COMPRESSIONS.get(path.suffix.lower())
    # Python opens the file, so that any name works whatever the system's locale.
    with path.open("rb") as file, pa.input_stream(file, compression=codec) as stream:
        while block := stream.read(size):
            yield block


def find_encoding(blocks: Iterable[bytes]) -> str:
    """Find the encoding of a file from all of it, since its only accent may be at its end."""
    found, left = "", b""
    for block in blocks:
        # A block may end within a letter, which then goes with the next.
        joined = left + block
        whole = joined.rstrip(NOT_ASCII) or joined
        left, own = joined[len(whole) :], _detect(whole)
        if own not in ("ascii", "utf-8"):
            return own
        found = "utf-8" if "utf-8" in (own, found) else own
    return _detect(left) if left or not found else found


def as_utf8(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Recode each block, without the marks and padding that are no part of a cell."""
    decoder, n_lines, block = codecs.getincrementaldecoder(encoding)(), 0, b""
    try:
        for following in blocks:
            n_lines, block = n_lines + block.count(b"\n"), following
            if encoding == "ascii" and block.isascii():
                utf8 = block
            else:
                utf8 = decoder.decode(block).replace("\ufeff", "").encode()
            # Fixed-width exports pad with NUL.
            yield utf8.replace(b"\0", b"")
        if not block:
            raise DataError("The file is empty.")
        n_lines += block.count(b"\n") if decoder.getstate()[0] else 0
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = n_lines + before.count(b"\n") + 1
        raise DataError(
            f"Line {line:,} is not {encoding} text. Give the file's encoding (--encoding), "
            "or save it as UTF-8."
        ) from None


def ended(utf8: bytes) -> bytes:
    """End a file's last line. DOS ends a file with Ctrl-Z."""
    utf8 = utf8.removesuffix(b"\x1a")
    return utf8 if utf8.endswith(b"\n") else utf8 + b"\n"


def _unpack(path: Path) -> bytes:
    if path.suffix.lower() not in COMPRESSIONS:
        return path.read_bytes()
    blocks, size = [], 0
    for block in byte_blocks(path, UNPACKED_BYTES):
        blocks.append(block)
        size += len(block)
        check_size(n_bytes=size)
    return b"".join(blocks)


def _even_blocks(content: bytes) -> Iterator[bytes]:
    """Cut so that no block is short: a last one of mere padding would not look like text."""
    n_blocks = max(len(content) // DETECTED_BYTES, 1)
    ends = [len(content) * number // n_blocks for number in range(n_blocks + 1)]
    return (content[start:end] for start, end in pairwise(ends))


def _detect(content: bytes) -> str:
    if not content:
        raise DataError("The file is empty.")
    found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise DataError(
            "The file does not look like text. Its name should end as its format does (.xlsx, "
            ".parquet, .sas7bdat, .xpt, .dta, .sav, .csv.gz). If it is text, give its encoding "
            "(--encoding)."
        )
    return found["encoding"]
