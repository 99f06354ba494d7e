"""Atomic writes: a path holds either the earlier file or the complete new one."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from keyboost.base.errors import KeyboostError, is_closed_pipe
from keyboost.files import checksums
from keyboost.files.paths import StrPath, follow_links, is_device, is_gzipped, is_standard_output

GZIP_LEVEL = 6  # The gzip command's own default; Python's 9 is much slower for little gain.


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the `with` block ends without an error."""
    try:
        with _open(path) as file:
            yield file
            file.flush()
    except OSError as error:
        if is_closed_pipe(error) and (is_standard_output(path) or is_device(Path(path))):
            raise BrokenPipeError(*error.args) from error  # This is nobody's mistake.
        raise KeyboostError(
            f"cannot write {os.fspath(path)}: {error.strerror or error}; check that there is free "
            "space and that the file is neither read-only nor open in another program"
        ) from error


@contextmanager
def open_output(path: StrPath) -> Iterator[BinaryIO]:
    """Like `atomic_write`, but compress a `.gz` file, and record the checksum."""
    with atomic_write(path) as file:
        if is_gzipped(path):
            # With no name and no time in the header, equal content gives equal bytes.
            with gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file
    if not is_standard_output(path) and Path(path).is_file():
        checksums.record(path)


def write_text(path: StrPath, text: str) -> None:
    """Write `text` as UTF-8, atomically. The path "-" is standard output."""
    with open_output(path) as file:
        file.write(to_utf8(text))


def to_utf8(text: str) -> bytes:
    r"""Encode as UTF-8. A lone surrogate, which UTF-8 cannot hold, is escaped as `\ud83d`."""
    return text.encode("utf-8", "backslashreplace")


def _open(path: StrPath) -> AbstractContextManager[BinaryIO]:
    if is_standard_output(path):
        return _standard_output()  # Opening it again would empty a file that `>>` appends to.
    if is_device(Path(path)):
        return Path(path).open("wb")
    return _replacement(follow_links(path))


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    sys.stdout.flush()
    yield sys.stdout.buffer


@contextmanager
def _replacement(target: Path) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    # `tempfile` is not used, because its files ignore the umask.
    draft = target.with_name(f".keyboost-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # No earlier file, or a disk that keeps no permissions.
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
