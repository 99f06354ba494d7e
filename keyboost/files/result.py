"""Reading a result back, in any format."""

import re
from dataclasses import dataclass, replace

from keyboost.base.errors import KeyboostError
from keyboost.files import columns, limits, lines, toutiao
from keyboost.files.corpus import Corpus, labels_in
from keyboost.files.decoding import check_gzip_size
from keyboost.files.formats import read_whole, table_format
from keyboost.files.options import DEFAULT_OPTIONS, ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import RESULT_COLUMNS, result_indices

CONFIDENCE_DECIMALS = 4
PROBABILITY = re.compile(rf"[01]\.\d{{{CONFIDENCE_DECIMALS}}}")


class NotAResultError(KeyboostError):
    """The file can be read, but holds no predictions."""


@dataclass
class Result:
    """A result that was read from a file. A missing column is None, and an empty confidence 0."""

    corpus: Corpus
    predicted: list[str]
    confidence: list[float] | None = None
    runner_up: list[str] | None = None
    matched_keywords: list[str] | None = None


def reading_of_result(path: StrPath, corpus: Corpus) -> ReadOptions:
    """The options that read the texts and gold labels of `corpus` back from its result."""
    table, options = corpus.table, replace(corpus.options, encoding=None)  # It is always UTF-8.
    if table_format(path) is not None or toutiao.has_fields(table):
        return options
    # A text result has no header, so its columns go by number.
    gold = columns.gold_index(table, options)
    numbers = tuple(str(index + 1) for index in corpus.text_indices if len(table.header) > 1)
    return ReadOptions(numbers, None if gold is None else str(gold + 1))


def read_result(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> Result:
    """Read a result in any format.

    Args:
        path: A result of `train` or `predict`.
        options: Its text and gold columns, where they are not obvious.

    Raises:
        NotAResultError: If the file holds no predictions.
    """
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
        Corpus(table.without(result_indices(table)), options),
        cells["predicted"],
        _parse_confidence(cells["confidence"], table.source) if "confidence" in cells else None,
        cells.get("runner_up"),
        cells.get("matched_keywords"),
    )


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
    if any(map(PROBABILITY.fullmatch, labels[: limits.SAMPLE_ROWS])):
        raise NotAResultError(
            f"the lines of {source} end in a probability, as with predict --top; "
            "write that result as a table, such as .csv, to read it back"
        )
    table = lines.form_of(source, lines.sample_of(inputs), options)(inputs)
    return Result(Corpus(table, options), [label.strip() for label in labels])


def _parse_confidence(cells: list[str], source: str) -> list[float]:
    def parse(number: int, cell: str) -> float:
        try:
            # If Excel saved the file, the number may have a decimal comma or a percent sign.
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
