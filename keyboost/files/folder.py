"""A folder with one document in each `.txt` file."""

from collections.abc import Iterator
from pathlib import Path

from keyboost.base.errors import KeyboostError
from keyboost.files.decoding import read_text
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, folder_documents
from keyboost.files.table import Table, in_batches


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    folder = Path(path)
    files = folder_documents(folder)
    if not files:
        raise KeyboostError(
            f"the folder {folder} has no .txt files; expected one for each document, "
            "or the path of a corpus file"
        )
    noted: set[str] = set()
    rows = (
        [file.relative_to(folder).as_posix(), read_text(file, options.encoding, noted).rstrip("\n")]
        for file in files
    )
    return (Table(str(folder), ["file", "text"], batch) for batch in in_batches(rows))
