"""Text files with one document a line: plain, in tab-separated columns, or in Toutiao's form."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from statistics import mode

from keyboost.base.errors import KeyboostError
from keyboost.files import delimited, limits, toutiao
from keyboost.files.decoding import read_blocks
from keyboost.files.header import MAX_TITLE_ROWS
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Row, Table, numbered_header

logger = logging.getLogger(__name__)

# The line that starts a record, in the reference formats that spread a record over many lines.
TAGGED_EXPORTS = {
    "Web of Science": r"FN (Clarivate|Thomson|ISI).*|PT [JBSPC]",
    "RIS": r"TY  - [A-Z]+",
    "PubMed": r"PMID- \d+",
    "EndNote": r"%0 [A-Z][A-Za-z /]+",
    "RefWorks": r"RT (Journal Article|Dissertation/Thesis|Conference Proceedings?)",
    "NoteExpress": r"\{Reference Type\}: .+",
    "BibTeX": r"(?i)@(article|book|inproceedings)\{ ?[^\s,]*,",
}


class PlainLines(Table):
    """One column, in which each record is a line."""

    def unpadded_rows(self) -> Iterator[Row]:
        return ([line] for line in self.records)

    def lines(self) -> Iterable[str]:
        return self.records

    def texts(self, indices: Sequence[int]) -> list[str]:
        return self.records


@dataclass
class TabbedLines(Table):
    """Columns with no header and no quoting. Surplus tabs belong to the longest column."""

    longest: int

    def unpadded_rows(self) -> Iterator[Row]:
        return map(self._cells_of, self.records)

    def _cells_of(self, record: str) -> Row:
        if "\t" not in record:
            return [*[""] * self.longest, record]
        *before, rest = record.split("\t", self.longest)
        return before + rest.rsplit("\t", len(self.header) - self.longest - 1)

    def lines(self) -> Iterable[str]:
        return self.records


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    source = source_name(path)
    blocks = read_blocks(path, options.encoding)
    first_block = next(blocks, "")
    blocks = chain([first_block], blocks)
    sample = sample_of(split_lines(first_block))
    if toutiao.is_form_of(sample):
        return _read_toutiao(source, blocks, sample)
    if options.header and options.column_names:
        # A column's name implies a header, as in Excel's "Unicode Text".
        return delimited.parse(source, blocks, "\t", options)
    if not options.columns:
        _check_not_a_tagged_export(source, sample)
    return map(form_of(source, sample, options), _in_batches(blocks))


def _read_toutiao(source: str, blocks: Iterable[str], sample: list[str]) -> Iterator[Table]:
    labelled = sum("\t" in line.rpartition(toutiao.SEPARATOR)[2] for line in sample)
    if is_result := 2 * labelled > len(sample):
        logger.info("Leaving out the earlier label that ends each line of %s", source)
    for block in blocks:
        if is_result or "\r" in block:
            lines = split_lines(block)
            block = _join_lines(split_labels(lines)[0] if is_result else lines)
        yield toutiao.ToutiaoLines.from_block(source, block)


def read_lines(path: StrPath, encoding: str | None) -> Iterator[str]:
    return chain.from_iterable(map(split_lines, read_blocks(path, encoding)))


def form_of(source: str, sample: list[str], options: ReadOptions) -> Callable[[list[str]], Table]:
    """Choose from a sample how a file's lines become a table, and return that function."""
    if toutiao.is_form_of(sample):
        return lambda lines: toutiao.ToutiaoLines.from_block(source, _join_lines(lines))
    if not (options.columns and sample):
        return partial(PlainLines, source, ["text"])
    rows = [line.split("\t") for line in sample]
    width = mode(map(len, rows))
    lengths = [sum(len(row[i]) for row in rows if len(row) == width) for i in range(width)]
    return partial(TabbedLines, source, numbered_header(width), longest=lengths.index(max(lengths)))


def _check_not_a_tagged_export(source: str, sample: list[str]) -> None:
    for name, pattern in TAGGED_EXPORTS.items():
        if any(re.fullmatch(pattern, line.strip()) for line in sample[:MAX_TITLE_ROWS]):
            raise KeyboostError(
                f"{source} is a tagged {name} export, in which one record spans many lines; export "
                "it as CSV, xlsx or tab-delimited text, or give --text-column 1 to label each line"
            )


def sample_of(lines: list[str]) -> list[str]:
    return list(islice(filter(str.strip, lines), limits.SAMPLE_ROWS))


def split_lines(block: str) -> list[str]:
    """Unlike `str.splitlines`, this starts no row at U+2028, a form feed or a carriage return."""
    lines = block.split("\n")[:-1]
    return [line.rstrip("\r") for line in lines] if "\r" in block else lines


def _join_lines(lines: list[str]) -> str:
    return "\n".join([*lines, ""])


def split_labels(lines: list[str]) -> tuple[list[str], list[str]]:
    """Split `<line><TAB><label>`. An editor may have trimmed the tab before an empty label."""
    inputs, labels = [], []
    for line in lines:
        start, tab, label = line.rpartition("\t")
        inputs.append(start if tab else line)
        labels.append(label if tab else "")
    return inputs, labels


def _in_batches(blocks: Iterable[str]) -> Iterator[list[str]]:
    for lines in map(split_lines, blocks):
        # Only an empty file gives a block without lines, and it is one empty batch.
        for start in range(0, len(lines) or 1, limits.BATCH_ROWS):
            yield lines[start : start + limits.BATCH_ROWS]
