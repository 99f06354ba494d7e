"""Reading corpora and writing results. Every format is read into a `Table` and written from one.

>>> from tempfile import TemporaryDirectory
>>> with TemporaryDirectory() as folder:
...     write_table(f"{folder}/posts.csv", ["id", "text"], [[1, "A late goal"], [2, None]])
...     read_corpus(f"{folder}/posts.csv").texts
['A late goal', '']
"""

from keyboost.files.atomic import atomic_write, write_text
from keyboost.files.corpus import Corpus, read_corpus, read_labels, stream_corpus
from keyboost.files.decoding import read_text
from keyboost.files.formats import read_table, table_format, write_table
from keyboost.files.options import ReadOptions
from keyboost.files.outputs import (
    KEYWORD_FILE,
    MODEL,
    PAGE,
    OutputKind,
    check_replaceable,
    result_kind,
    table_kind,
)
from keyboost.files.paths import StrPath, check_paths
from keyboost.files.result import NotAResultError, Result, read_result, reading_of_result
from keyboost.files.result_writing import Predictions, check_fits, write_result
from keyboost.files.table import Table

__all__ = [
    "KEYWORD_FILE",
    "MODEL",
    "PAGE",
    "Corpus",
    "NotAResultError",
    "OutputKind",
    "Predictions",
    "ReadOptions",
    "Result",
    "StrPath",
    "Table",
    "atomic_write",
    "check_fits",
    "check_paths",
    "check_replaceable",
    "read_corpus",
    "read_labels",
    "read_result",
    "read_table",
    "read_text",
    "reading_of_result",
    "result_kind",
    "stream_corpus",
    "table_format",
    "table_kind",
    "write_result",
    "write_table",
    "write_text",
]
