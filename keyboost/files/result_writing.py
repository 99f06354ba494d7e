"""Writing a corpus with its predictions, in any format."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice, starmap
from typing import TYPE_CHECKING, Any, AnyStr, BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.base.frames import make_frame
from keyboost.files import excel_writing, parquet, toutiao
from keyboost.files.atomic import open_output, to_utf8
from keyboost.files.corpus import Corpus
from keyboost.files.formats import EXCEL, JSON_LINES, PARQUET, table_format
from keyboost.files.paths import StrPath
from keyboost.files.result import CONFIDENCE_DECIMALS
from keyboost.files.table import RESULT_COLUMNS, Row, Table, as_field, name_key

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

# Joining lines saves a call for each; joining few keeps them in the processor's cache.
LINES_PER_WRITE = 500


@dataclass
class Predictions:
    """The columns that a result adds, each with one item for each row of the corpus.

    Attributes:
        predicted: The label, or "" for a row without one. A text result holds only this.
        confidence: The probability of that answer.
        runner_up: The next best label.
        matched_keywords: The keywords that occur in the text, separated by `|`.
        top: If `top_n` is not 0, each row's best labels with their probabilities.
        top_n: The number of best labels that get columns. A row may have fewer.
        index: The pandas index of the texts, if they had one.
    """

    predicted: Sequence[str]
    confidence: Sequence[float]
    runner_up: Sequence[str]
    matched_keywords: Sequence[str]
    top: Sequence[Sequence[tuple[str, float]]] | None = None
    top_n: int = 0
    index: Any = field(default=None, compare=False, repr=False)

    def to_frame(self) -> DataFrame:
        """The columns as a pandas DataFrame, on the index of the texts if they had one.

        Unlike in a file, probabilities are not rounded, and a row without evidence has a
        confidence of 0.
        """
        own = (self.predicted, self.confidence, self.runner_up, self.matched_keywords)
        rows = list(zip(*own, *_top_columns(self, float), strict=True))
        names = _added_names(self.top_n)
        # The types are stated, since a column without any value would not show them.
        numbers = [name for name in names if name.startswith(("confidence", "probability"))]
        return make_frame(rows, names, self.index).astype(dict.fromkeys(numbers, float))


Batches = Iterable[tuple[Corpus, Predictions]]


def check_fits(path: StrPath, corpus: Corpus) -> None:
    """Refuse, before the work, a corpus that could not be written to `path`."""
    if table_format(path) is EXCEL:
        excel_writing.check_fits(_header(corpus.table, 0), corpus.table.rows())
    elif table_format(path) is PARQUET:
        parquet.library()


def write_result(path: StrPath, batches: Batches) -> None:
    """Write a result in the format that `path` names.

    Args:
        path: The file to write, or "-" for standard output.
        batches: One or more parts of a corpus, each with its predictions.
    """
    form, batches = table_format(path), iter(batches)
    first = next(batches)
    table, batches = first[0].table, chain([first], batches)
    header = _header(table, first[1].top_n)
    if table.hidden and form is not EXCEL:
        names = ", ".join(repr(table.header[index]) for index in sorted(table.hidden))
        logger.warning(
            "The columns %s are hidden in %s, but visible in the result; only .xlsx can hide them",
            names,
            table.source,
        )
    with open_output(path) as file:
        if form is None:
            _write_lines(file, batches)
        elif form is JSON_LINES:  # Each line names its own columns, so they may change on the way.
            for corpus, predictions in batches:
                form.write(
                    file, _header(corpus.table, predictions.top_n), _rows(corpus, predictions)
                )
        elif form is PARQUET:
            checked = _with_header(header, batches)
            parquet.write_batches(file, ((header, c.table, _arrow_columns(p)) for c, p in checked))
        else:
            rows = chain.from_iterable(starmap(_rows, _with_header(header, batches)))
            if form is EXCEL:
                excel_writing.write(file, header, rows, hidden=table.hidden)
            else:
                form.write(file, header, rows)


def _write_lines(file: BinaryIO, batches: Batches) -> None:
    for corpus, predictions in batches:
        table, labels = corpus.table, predictions.predicted
        ending_of = {label: _line_ending([label]) for label in set(labels)}
        if predictions.top_n:
            endings = map(_line_ending, zip(*_top_columns(predictions, _rounded), strict=True))
            file.writelines(map(to_utf8, _joined("", toutiao.lines_of(table), endings)))
        elif isinstance(table, toutiao.ToutiaoLines):  # Its lines are in UTF-8 already.
            encoded = {label: to_utf8(ending) for label, ending in ending_of.items()}
            file.writelines(_joined(b"", table.encoded_lines(), map(encoded.__getitem__, labels)))
        else:
            chunks = _joined("", toutiao.lines_of(table), map(ending_of.__getitem__, labels))
            file.writelines(map(to_utf8, chunks))
        file.flush()


def _joined(empty: AnyStr, lines: Iterable[AnyStr], endings: Iterable[AnyStr]) -> Iterator[AnyStr]:
    """Each line followed by its ending, in chunks of many lines."""
    parts = chain.from_iterable(zip(lines, endings, strict=True))
    while chunk := empty.join(islice(parts, 2 * LINES_PER_WRITE)):
        yield chunk


def _line_ending(cells: Row) -> str:
    return "".join(f"\t{as_field(cell)}" for cell in cells) + "\n"


def _with_header(header: list[str], batches: Batches) -> Batches:
    """The batches, as long as their columns are those that the result's header names."""
    for corpus, predictions in batches:
        if _header(corpus.table, predictions.top_n) != header:
            raise KeyboostError(
                f"the key {corpus.table.header[-1]!r} first appears late in "
                f"{corpus.table.source}, after the result's header was written; "
                "write .jsonl, or give the first line every key"
            )
        yield corpus, predictions


def _header(table: Table, top_n: int) -> list[str]:
    """An input column with one of our names is kept as, say, `input_confidence`."""
    added = _added_names(top_n)
    taken = set(map(name_key, added))
    own = [f"input_{name}" if name_key(name) in taken else name for name in table.header]
    return [*own, *added]


def _added_names(top_n: int) -> list[str]:
    top = [f"{name}_{rank}" for rank in range(1, top_n + 1) for name in ("label", "probability")]
    return [*RESULT_COLUMNS, *top]


def _rows(corpus: Corpus, predictions: Predictions) -> Iterator[Row]:
    added = zip(*_added_columns(predictions), strict=True)
    return ([*row, *cells] for row, cells in zip(corpus.table.rows(), added, strict=True))


def _added_columns(predictions: Predictions) -> list[Iterable[Any]]:
    """A row with no label and no confidence had no evidence, and its confidence stays empty."""
    pairs = zip(predictions.predicted, predictions.confidence, strict=True)
    confidence = (_rounded(value) if label or value else None for label, value in pairs)
    return [
        predictions.predicted,
        confidence,
        predictions.runner_up,
        predictions.matched_keywords,
        *_top_columns(predictions, _rounded),
    ]


def _top_columns(
    predictions: Predictions, number: Callable[[float], object]
) -> list[Iterable[Any]]:
    columns: list[Iterable[Any]] = []
    rankings = predictions.top or []
    for rank in range(predictions.top_n):
        columns.append([top[rank][0] if rank < len(top) else "" for top in rankings])
        columns.append([number(top[rank][1]) if rank < len(top) else None for top in rankings])
    return columns


def _arrow_columns(predictions: Predictions) -> list[tuple[str, list[Any]]]:
    """The types are stated, since a batch in which no row has a label would not show them."""
    types = ["string", "double", "string", "string", *["string", "double"] * predictions.top_n]
    return [
        (kind, [float(cell) if type(cell) is Decimal else cell for cell in cells])
        for kind, cells in zip(types, _added_columns(predictions), strict=True)
    ]


def _rounded(probability: float) -> Decimal:
    """A Decimal is a number to JSON and Excel, and keeps its trailing zeros in CSV."""
    return Decimal(f"{probability:.{CONFIDENCE_DECIMALS}f}")
