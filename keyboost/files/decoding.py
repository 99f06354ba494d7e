"""From a file's bytes to its text."""

import codecs
import gzip
import logging
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.paths import StrPath, is_gzipped, is_standard_stream, source_name

logger = logging.getLogger(__name__)

# What a file that is not UTF-8 may be, with the names that users know. With more candidates,
# short Chinese files would be misread more often, and damaged UTF-8 would always fit one.
ENCODINGS = {
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp1252": "Windows-1252",
}
BYTE_ORDER_MARK = "\ufeff"
# English in UTF-16 is also valid UTF-8, with a NUL beside each letter.
UNMARKED_UTF_16 = re.compile("\0?(?:[^\0]\0){8}")


def read_text(path: StrPath, encoding: str | None = None, noted: set[str] | None = None) -> str:
    r"""Read the whole of a small file, with `\n` for its line ends.

    Args:
        path: The file, or "-" for standard input.
        encoding: Its encoding, which is detected if None.
        noted: Files that share this set get one warning for each encoding, not one for each file.
    """
    text = ""
    for piece in decode(path, encoding, noted):
        text += piece
        limits.check_document_size(len(text), source_name(path))
    return re.sub(r"\r*\n|\r", "\n", text)


def read_blocks(path: StrPath, encoding: str | None) -> Iterator[str]:
    r"""Yield a file's text in blocks of whole lines, each ending in `\n`."""
    return in_whole_lines(decode(path, encoding), source_name(path))


def in_whole_lines(pieces: Iterable[str], source: str) -> Iterator[str]:
    r"""Regroup pieces of text into blocks that each end in `\n`."""
    unfinished, line_end = "", None
    for piece in pieces:
        # A carriage return is part of the text, unless the file has no other line ends.
        line_end = line_end or ("\r" if "\r" in piece and "\n" not in piece else "\n")
        text = unfinished + piece.replace(line_end, "\n")
        # Only the first line can be longer than a piece.
        first_length = text.find("\n") if "\n" in text else len(text)
        limits.check_document_size(first_length, f"the line {text[:20]!r}... of {source}")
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
        size = line_feeds = returns = 0
        with reading(path), _open(path) as file:
            while data := file.read(limits.BATCH_SIZE):
                size += len(data)
                line_feeds, returns = line_feeds + data.count(b"\n"), returns + data.count(b"\r")
                rows = max(line_feeds, returns)
                limits.check_unpacked_size(size, packed_size, source_name(path), rows)


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise KeyboostError(
            f"{source_name(path)} is not a whole gzip file ({error}); "
            "fetch it again, or drop .gz from its name if it is not compressed"
        ) from error
    except OSError as error:
        raise KeyboostError(
            f"cannot read {source_name(path)}: {error.strerror or error}; check the path"
        ) from error


def _open(path: StrPath) -> AbstractContextManager[IO[bytes] | BufferedIOBase]:
    if is_standard_stream(path):
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if is_gzipped(path) else Path(path).open("rb")


def decode(path: StrPath, encoding: str | None, noted: set[str] | None = None) -> Iterator[str]:
    """Yield the text in pieces of bounded size, which may end in the middle of a line."""
    source = source_name(path)
    encoding = encoding or ("UTF-8" if is_standard_stream(path) else None)
    decoder = _decoder(encoding or "ascii")
    lines_read, is_first, is_last = 0, True, False
    with reading(path), _open(path) as file:
        while not is_last:
            data = file.read(limits.BATCH_SIZE)
            is_last = len(data) < limits.BATCH_SIZE
            # ASCII is the same in every candidate, so the choice waits for some other byte.
            if not encoding and not data.isascii():
                data += file.readline(limits.BATCH_SIZE)  # To end on a whole character.
                encoding = _detect(data)
                decoder = _decoder(encoding)
                _note_encoding(source, encoding, set() if noted is None else noted)
            try:
                piece = decoder.decode(data, is_last)
            except UnicodeError as error:
                raise _undecodable(error, lines_read, source, encoding or "") from error
            if is_first and UNMARKED_UTF_16.match(piece):
                raise KeyboostError(
                    f"{source} looks like UTF-16 without a byte-order mark; "
                    "pass --encoding utf-16-le or --encoding utf-16-be"
                )
            yield piece.removeprefix(BYTE_ORDER_MARK) if is_first else piece
            lines_read, is_first = lines_read + data.count(b"\n"), False


def _note_encoding(source: str, encoding: str, noted: set[str]) -> None:
    if encoding in ENCODINGS and encoding not in noted:
        name = ENCODINGS[encoding]
        logger.warning("Reading %s as %s; if that is wrong, give --encoding", source, name)
        noted.add(encoding)


def _undecodable(error: UnicodeError, lines_read: int, source: str, encoding: str) -> KeyboostError:
    data, start = getattr(error, "object", b""), getattr(error, "start", 0)
    line = lines_read + data.count(b"\n", 0, start) + 1
    byte = data[start : start + 1].hex()
    cause = "Windows' own code for €" if (byte, encoding) == ("80", "gb18030") else "invalid"
    return KeyboostError(
        f"line {line:,} of {source} is not {ENCODINGS.get(encoding, encoding)} text (the byte "
        f"0x{byte} is {cause}); save the file as UTF-8, or name its encoding with --encoding "
        "(such as cp1252, gbk or big5)"
    )


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Unlike the look-up below, this refuses codecs such as `hex`.
    except LookupError as error:
        raise KeyboostError(
            f"{encoding!r} is not an encoding; expected a name such as utf-8, gbk or utf-16"
        ) from error
    return codecs.getincrementaldecoder(encoding)("surrogatepass")


def _detect(data: bytes) -> str:
    """The encoding. Damaged UTF-8 counts as UTF-8, so that decoding names the damaged line."""
    if _is_utf_8(data):
        return "UTF-8"
    lines = [line for line in data.split(b"\n") if not line.isascii()]
    if 2 * sum(map(_is_utf_8, lines)) >= len(lines):
        return "UTF-8"
    import chardet

    # Almost any bytes are valid Windows-1252, so chardet would choose it for damaged GBK and for
    # English with a few Chinese words. In real Windows-1252, most non-ASCII bytes stand alone.
    runs = re.findall(rb"[\x80-\xff]+", data)
    is_western = 2 * sum(len(run) == 1 for run in runs) > len(runs)
    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=ENCODINGS,
        exclude_encodings=None if is_western else ["cp1252"],
        no_match_encoding="gb18030",  # chardet matches nothing to very few distinct characters.
        compat_names=False,
    )
    return found["encoding"] or "UTF-8"


def _is_utf_8(data: bytes) -> bool:
    try:  # A long piece may end in the middle of a character.
        codecs.utf_8_decode(data, "surrogatepass", len(data) < limits.BATCH_SIZE)
    except UnicodeDecodeError:
        return False
    return True
