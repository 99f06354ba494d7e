"""A corpus with its predictions: written in any format, and read back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, islice
from typing import BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files import columns, excel, lines, toutiao
from keyboost.files.atomic import open_output, to_utf8
from keyboost.files.corpus import Corpus, labels_in
from keyboost.files.decoding import check_gzip_size
from keyboost.files.formats import EXCEL, JSON_LINES, TableFormat, read_whole, table_format
from keyboost.files.options import DEFAULT_OPTIONS, ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import RESULT_COLUMNS, Row, Table, as_field, name_key

CONFIDENCE_DECIMALS = 4
# Joining lines saves a call for each; joining few keeps them in the processor's cache.
LINES_PER_WRITE = 500


class NotAResultError(KeyboostError):
    """The file can be read, but holds no predictions."""


@dataclass
class Predictions:
    """One item for each row of a corpus. A text result only looks at `predicted`."""

    predicted: Sequence[str]
    confidence: Sequence[float]
    runner_up: Sequence[str]
    matched_keywords: Sequence[str]
    # With `top_n`, each row's best labels and their probabilities. A row may have fewer.
    top: Sequence[Sequence[tuple[str, float]]] | None = None
    top_n: int = 0


@dataclass
class Result:
    """A result as read back. What the file does not hold is None, and an empty confidence is 0."""

    corpus: Corpus
    predicted: list[str]
    confidence: list[float] | None = None
    runner_up: list[str] | None = None
    matched_keywords: list[str] | None = None


Batches = Iterable[tuple[Corpus, Predictions]]


def check_fits(path: StrPath, corpus: Corpus) -> None:
    """Refuse a corpus that the format of `path` cannot hold."""
    if table_format(path) is EXCEL:
        excel.check_fits(_result_header(corpus.table), corpus.table.rows())


def reading_of_result(path: StrPath, corpus: Corpus) -> ReadOptions:
    """The options that read the texts and gold labels of `corpus` back from its result."""
    table, options = corpus.table, replace(corpus.options, encoding=None)  # It is always UTF-8.
    if table_format(path) is not None or toutiao.has_fields(table):
        return options
    # A text result has no header, so its columns go by number.
    gold = columns.gold_index(table, options)
    numbers = tuple(str(index + 1) for index in corpus.text_indices if len(table.header) > 1)
    return ReadOptions(numbers, None if gold is None else str(gold + 1))


def write_result(path: StrPath, batches: Batches) -> None:
    form = table_format(path)
    with open_output(path) as file:
        if form is None:
            _write_lines(file, batches)
        else:
            _write_table(file, batches, form)


def read_result(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> Result:
    if table_format(path) is None:
        return _read_lines(path, options)
    options = replace(options, header=True)  # A result has one, even if its corpus had none.
    table = read_whole(path, options)
    ours = {name: table.index(name) for name in RESULT_COLUMNS if table.find(name)}
    if "predicted" not in ours:
        raise NotAResultError(
            f"{table.source} has no column 'predicted', only {table.list_columns()}; "
            "expected a result that keyboost wrote"
        )
    cells = {name: labels_in(table, index) for name, index in ours.items()}
    return Result(
        Corpus(table.without(ours.values()), options),
        cells["predicted"],
        _parse_confidence(cells["confidence"], table.source) if "confidence" in cells else None,
        cells.get("runner_up"),
        cells.get("matched_keywords"),
    )


def _write_lines(file: BinaryIO, batches: Batches) -> None:
    for corpus, predictions in batches:
        ending_of = {label: f"\t{as_field(label)}\n" for label in set(predictions.predicted)}
        endings = map(ending_of.__getitem__, predictions.predicted)
        parts = chain.from_iterable(zip(toutiao.lines_of(corpus.table), endings, strict=True))
        while text := "".join(islice(parts, 2 * LINES_PER_WRITE)):
            file.write(to_utf8(text))
        file.flush()


def _write_table(file: BinaryIO, batches: Batches, form: TableFormat) -> None:
    if form is JSON_LINES:  # Each line names its own columns, so they may change on the way.
        for corpus, predictions in batches:
            form.write(file, _result_header(corpus.table), _result_rows(corpus, predictions))
        return
    batches = iter(batches)
    first = list(islice(batches, 1))
    header = _result_header(first[0][0].table) if first else list(RESULT_COLUMNS)

    def rows() -> Iterator[Row]:
        for corpus, predictions in chain(first, batches):
            if _result_header(corpus.table) != header:
                raise KeyboostError(
                    f"the key {corpus.table.header[-1]!r} first appears late in "
                    f"{corpus.table.source}, after the result's header was written; "
                    "write .jsonl, or give the first line every key"
                )
            yield from _result_rows(corpus, predictions)

    form.write(file, header, rows())


def _result_header(table: Table) -> list[str]:
    """The user's own `confidence` column, say, is kept as `input_confidence`."""
    taken = set(map(name_key, RESULT_COLUMNS))
    own = [f"input_{name}" if name_key(name) in taken else name for name in table.header]
    return [*own, *RESULT_COLUMNS]


def _result_rows(corpus: Corpus, predictions: Predictions) -> Iterator[Row]:
    for row, label, confidence, runner_up, keywords in zip(
        corpus.table.rows(),
        predictions.predicted,
        predictions.confidence,
        predictions.runner_up,
        predictions.matched_keywords,
        strict=True,
    ):
        # A Decimal is a number to JSON and Excel, and keeps its zeros in CSV.
        rounded = Decimal(f"{confidence:.{CONFIDENCE_DECIMALS}f}") if label or confidence else None
        yield [*row, label, rounded, runner_up, keywords]


def _read_lines(path: StrPath, options: ReadOptions) -> Result:
    source = source_name(path)
    check_gzip_size(path)
    labelled = list(lines.read_lines(path, options.encoding))
    if labelled and not any("\t" in line for line in labelled):
        raise NotAResultError(
            f"{source} has no labels; expected a result that keyboost wrote, "
            "with a tab and a label at the end of each line"
        )
    inputs, labels = lines.split_labels(labelled)
    table = lines.form_of(source, lines.sample_of(inputs), options)(inputs)
    return Result(Corpus(table, options), [label.strip() for label in labels])


def _parse_confidence(cells: list[str], source: str) -> list[float]:
    def parse(number: int, cell: str) -> float:
        try:
            # Saved again by Excel, it may have a decimal comma or a percent sign.
            value = float(cell.replace(",", ".").replace("%", "e-2") or 0)
        except ValueError:
            value = -1
        if not 0 <= value <= 1:
            raise KeyboostError(
                f"row {number:,} of {source} has the confidence {cell!r}; "
                "expected a number from 0 to 1"
            )
        return value

    return [parse(number, cell) for number, cell in enumerate(cells, 1)]
