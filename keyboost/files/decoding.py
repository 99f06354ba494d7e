"""From a file's bytes to its text."""

import codecs
import gzip
import logging
import math
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.paths import StrPath, is_gzipped, is_standard_stream, source_name

logger = logging.getLogger(__name__)

# In order of trust, with the names that users know. GB18030 is a superset of GBK.
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GBK"}
BYTE_ORDER_MARK = "\ufeff"
# English in UTF-16 is also valid UTF-8, with a NUL beside each letter.
UNMARKED_UTF_16 = re.compile("\0?(?:[^\0]\0){8}")


def read_text(path: StrPath, encoding: str | None = None, noted: set[str] | None = None) -> str:
    r"""The whole of a small file, with `\n` for its line ends.

    Files that share a `noted` set get one note for each encoding, not one for each file.
    """
    text = ""
    for piece in _decode(path, encoding, set() if noted is None else noted):
        text += piece
        limits.check_document_size(len(text), source_name(path))
    return re.sub(r"\r*\n|\r", "\n", text)


def read_blocks(path: StrPath, encoding: str | None) -> Iterator[str]:
    r"""Yield a file's text in blocks of whole lines, each ending in `\n`."""
    unfinished, line_end = "", None
    for piece in _decode(path, encoding, set()):
        # A carriage return is part of the text, unless the file has no other line ends.
        line_end = line_end or ("\r" if "\r" in piece and "\n" not in piece else "\n")
        text = unfinished + piece.replace(line_end, "\n")
        # Only the first line can be longer than a piece.
        first_length = text.find("\n") if "\n" in text else len(text)
        limits.check_document_size(
            first_length, f"the line {text[:20]!r}... of {source_name(path)}"
        )
        cut = text.rfind("\n") + 1
        block, unfinished = text[:cut], text[cut:]
        if block:
            yield block
    if unfinished:
        yield unfinished + "\n"


def read_start(path: StrPath, size: int = limits.BATCH_SIZE, lines: int = 1) -> bytes:
    """The first lines of a file, cut off at `size` bytes."""
    start = bytearray()
    with reading(path), _open(path) as file:
        for _ in range(lines):
            start += file.readline(size - len(start))
    return bytes(start)


def check_gzip_size(path: StrPath) -> None:
    """Refuse a gzipped file that is too large to hold, without holding any of it."""
    if is_gzipped(path) and Path(path).is_file():
        packed_size = Path(path).stat().st_size
        with reading(path), _open(path) as file:
            reached = file.seek(limits.max_unpacked_size(packed_size) + 1)
        limits.check_unpacked_size(reached, packed_size, source_name(path))


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise KeyboostError(
            f"{source_name(path)} is not a whole gzip file ({error}); "
            "fetch it again, or drop .gz from its name if it is not packed"
        ) from error
    except OSError as error:
        raise KeyboostError(
            f"cannot read {source_name(path)}: {error.strerror or error}; check the path"
        ) from error


def _open(path: StrPath) -> AbstractContextManager[IO[bytes] | BufferedIOBase]:
    if is_standard_stream(path):
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if is_gzipped(path) else Path(path).open("rb")


def _decode(path: StrPath, encoding: str | None, noted: set[str]) -> Iterator[str]:
    """Yield the text in pieces of bounded size, cut anywhere."""
    source = source_name(path)
    with reading(path), _open(path) as file:
        data = file.read(limits.BATCH_SIZE)
        if not encoding:
            encoding = "utf_8" if is_standard_stream(path) else _detect(data)
            if encoding != "utf_8" and encoding not in noted:
                logger.info("Reading %s as %s (see --encoding)", source, ENCODINGS[encoding])
                noted.add(encoding)
        decoder = _decoder(encoding)
        lines_read, is_first = 0, True
        while True:
            is_last = len(data) < limits.BATCH_SIZE
            try:
                piece = decoder.decode(data, is_last)
            except UnicodeError as error:
                line = lines_read + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
                raise KeyboostError(
                    f"line {line:,} of {source} is not {ENCODINGS.get(encoding, encoding)} text; "
                    "save the file as UTF-8, or name its encoding with --encoding "
                    "(such as cp1252, gbk or big5)"
                ) from error
            if is_first and UNMARKED_UTF_16.match(piece):
                raise KeyboostError(
                    f"{source} looks like UTF-16 without a byte-order mark; "
                    "pass --encoding utf-16-le or --encoding utf-16-be"
                )
            yield piece.removeprefix(BYTE_ORDER_MARK) if is_first else piece
            if is_last:
                return
            lines_read, is_first = lines_read + data.count(b"\n"), False
            data = file.read(limits.BATCH_SIZE)


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Unlike the look-up below, this refuses codecs such as `hex`.
    except LookupError as error:
        raise KeyboostError(
            f"{encoding!r} is not an encoding; expected a name such as utf-8, gbk or utf-16"
        ) from error
    return codecs.getincrementaldecoder(encoding)("surrogatepass")


def _detect(start: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library scores how tidy a text looks, and by that takes emoji in UTF-8 for GBK.
    # So we ask it for every encoding that fits, tidy or not, and keep our own order.
    matches = from_bytes(
        _whole_characters(start),
        cp_isolation=list(ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    fitting = {match.encoding for match in matches}
    # If none fits, decoding as UTF-8 finds the line to complain of.
    return next((name for name in ENCODINGS if name in fitting), "utf_8")


def _whole_characters(start: bytes) -> bytes:
    """A sample that ends in half a character would fit no encoding."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return start[: len(codecs.BOM_UTF16)]
    return start if len(start) < limits.BATCH_SIZE else start[: start.rfind(b"\n") + 1]
