"""Checksums of the files that keyboost wrote, which show whether someone has edited one since.

Text and CSV have no room for a checksum of their own, so these are kept in the user's state
folder. They are an aid and not a requirement: without one, a file is judged by its content.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from keyboost.files.paths import StrPath, follow_links

CHUNK_BYTES = 1 << 18
# Path.home() raises RuntimeError for a user who has no home folder.
UNAVAILABLE = (OSError, RuntimeError)


def record(path: StrPath) -> None:
    with suppress(*UNAVAILABLE):
        entry = _entry(path)
        entry.unlink(missing_ok=True)  # If the next lines fail, no outdated checksum remains.
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_bytes(_checksum(path))


def is_unchanged(path: StrPath) -> bool | None:
    """Whether the file is as keyboost wrote it, or None if no checksum was recorded."""
    try:
        recorded = _entry(path).read_bytes()
    except UNAVAILABLE:
        return None
    if not recorded:
        return None
    return recorded.startswith(b"%d " % Path(path).stat().st_size) and recorded == _checksum(path)


def _entry(path: StrPath) -> Path:
    from hashlib import blake2b

    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    name = blake2b(os.fsencode(os.path.normcase(follow_links(path))), digest_size=16).hexdigest()
    return Path(state or Path.home() / ".local/state", "keyboost", "checksums", name)


def _checksum(path: StrPath) -> bytes:
    crc = 0
    with Path(path).open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            crc = zlib.crc32(chunk, crc)
        return f"{file.tell()} {crc:08x}".encode()
