"""What a path stands for, and the checks made on paths before any work starts."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import Any, TextIO

from keyboost.base.errors import KeyboostError

StrPath = str | os.PathLike[str]


def is_standard_stream(path: StrPath) -> bool:
    return os.fspath(path) == "-"


def is_standard_output(path: StrPath) -> bool:
    return os.fspath(path) in ("-", "/dev/stdout", "/dev/fd/1")


def is_gzipped(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def is_folder(path: StrPath) -> bool:
    return not is_standard_stream(path) and os.path.isdir(path)  # noqa: PTH112 (never raises)


def is_device(path: Path) -> bool:
    """Whether the path is a terminal, a pipe or the like, which is written to and not replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def extension(path: StrPath) -> str:
    """The extension that names the format: `.csv` for `Posts.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def source_name(path: StrPath) -> str:
    """What messages call an input."""
    return "standard input" if is_standard_stream(path) else os.fspath(path)


def follow_links(path: StrPath) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links.


def folder_documents(folder: Path) -> list[Path]:
    """The files that make up a folder corpus, in the order of its rows."""
    paths = (Path(parent, name) for parent, names in _walk(folder) for name in names)
    return sorted(path for path in paths if _is_document(path, path.parent) and not is_device(path))


def _walk(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each visible folder with its files' names. Links are followed, to each folder once."""

    def refuse(error: OSError) -> None:
        raise KeyboostError(f"cannot read the folder {error.filename}: {error.strerror}") from error

    seen: set[Path] = set()
    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        is_new = follow_links(parent) not in seen
        subfolders[:] = sorted(name for name in subfolders if is_new and not name.startswith("."))
        if is_new:
            seen.add(follow_links(parent))
            yield parent, names


def _is_document(path: Path, folder: Path) -> bool:
    return (
        path.suffix.lower() == ".txt"
        and path.is_relative_to(folder)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def check_paths(inputs: Iterable[StrPath | None], outputs: Iterable[StrPath | None]) -> None:
    """Refuse a missing input, an output that cannot be written, and one that would destroy data."""
    input_names, output_names = _names(inputs), _names(outputs)
    sources = [Path(name) for name in input_names if not is_standard_stream(name)]
    targets: list[Path] = []
    try:
        for source in sources:
            if not source.exists():
                raise KeyboostError(f"{source} does not exist; check the path")
        _check_redirections(input_names, output_names)
        for name in filterfalse(is_standard_output, output_names):
            target = Path(name)
            if target.is_dir() or name.endswith(("/", os.sep)):
                raise KeyboostError(f"the output {name} is a folder; give the name of a file")
            if not is_device(target):
                _check_no_overlap(target, sources, targets)
                _check_writable(target)
                targets.append(target)
    except OSError as error:
        raise KeyboostError(f"cannot use {error.filename}: {error.strerror}") from error


def _names(paths: Iterable[StrPath | None]) -> list[str]:
    given = [path for path in paths if path is not None]
    if wrong := [path for path in given if not isinstance(path, str | os.PathLike)]:
        raise KeyboostError(f"a path is {wrong[0]!r:.40}; check the order of the arguments")
    names = [os.fspath(path) for path in given]
    if "" in names:
        raise KeyboostError("a path is empty; give the name of a file")
    return names


def _check_redirections(inputs: list[str], outputs: list[str]) -> None:
    """With `<` or `>>`, a standard stream is a file too, and may be one of the named files."""
    for target in outputs:
        written = _identity(sys.stdout if is_standard_output(target) else target)
        for source in inputs if written else ():
            if not (is_standard_stream(source) or is_standard_output(target)):
                continue
            names: list[Any] = folder_documents(Path(source)) if is_folder(source) else [source]
            if written in map(_identity, [sys.stdin] if is_standard_stream(source) else names):
                output = "standard output" if is_standard_output(target) else f"the output {target}"
                raise KeyboostError(
                    f"{output} is a file that is being read as {source_name(source)}; "
                    "choose another path"
                )


def _identity(file: StrPath | TextIO) -> tuple[int, int] | None:
    """What identifies a regular file. A pipe, a terminal or a missing file gives None."""
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError, AttributeError):  # A notebook's streams have no descriptor.
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _check_no_overlap(target: Path, sources: list[Path], other_targets: list[Path]) -> None:
    for source in sources:
        clashes = _is_member if source.is_dir() else _overlap
        if clashes(target, source):
            raise KeyboostError(
                f"the output {target} would change the input {source}; choose another path"
            )
    for other in other_targets:
        if _overlap(target, other):
            raise KeyboostError(
                f"the outputs {other} and {target} would overwrite each other; choose two paths"
            )


def _overlap(one: Path, other: Path) -> bool:
    """Whether the paths are one file, or one needs the other to be a folder."""
    if one.exists() and other.exists():
        return one.samefile(other)
    one, other = follow_links(one), follow_links(other)
    return one.is_relative_to(other) or other.is_relative_to(one)


def _is_member(target: Path, folder: Path) -> bool:
    """Whether the target is one of the folder's documents, or would become one."""
    real = follow_links(target)
    return any(_is_document(real, follow_links(parent)) for parent, _ in _walk(folder)) or (
        target.exists() and any(map(target.samefile, folder_documents(folder)))
    )


def _check_writable(target: Path) -> None:
    real = follow_links(target)
    folder = next((parent for parent in real.parents if parent.exists()), None)
    if folder is None:
        raise KeyboostError(f"cannot write {target}: its drive or share does not exist")
    if not folder.is_dir():
        raise KeyboostError(f"cannot write {target}: {folder} is not a folder; choose another path")
    for path in (folder, real):
        if path.exists() and not os.access(path, os.W_OK):
            raise KeyboostError(f"cannot write {target}: {path} is read-only; choose another path")
