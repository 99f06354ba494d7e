"""Toutiao's form: `id_!_code_!_label_!_title_!_tags`."""

import logging
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any

from keyboost.files.atomic import to_utf8
from keyboost.files.table import Row, Table, as_field

logger = logging.getLogger(__name__)

SEPARATOR = "_!_"
FIELDS = ("id", "code", "label", "title", "tags")
GOLD_FIELD = "label"
TEXT_FIELDS = ("title", "tags")
TITLE, TAGS = map(FIELDS.index, TEXT_FIELDS)
# From here on, a second copy of the texts costs more in memory than it saves in time.
FEWEST_COMPACT_LINES = 1_000_000


def is_form_of(lines: Sequence[str]) -> bool:
    """Whether most lines have all five fields. Ordinary posts may contain the separator too."""
    return 2 * sum(line.count(SEPARATOR) >= TAGS for line in lines) > len(lines)


def has_fields(table: Table) -> bool:
    """True for a Toutiao file, and for any table that was written from one."""
    return all(len(table.find(field)) == 1 for field in FIELDS)


def lines_of(table: Table) -> Iterable[str]:
    """A table's lines. One with just Toutiao's fields is put back in Toutiao's form."""
    if isinstance(table, ToutiaoLines) or len(table.header) != len(FIELDS) or not has_fields(table):
        return table.lines()
    indices = list(map(table.index, FIELDS))
    return (SEPARATOR.join(as_field(row[i]) for i in indices) for row in table.rows())


@dataclass
class ToutiaoLines(Table):
    """The lines stay in blocks of UTF-8, which take half the memory of one string for each line.

    Training holds them from start to end, only to repeat them in the result.
    """

    line_count: int

    @classmethod
    def from_block(cls, source: str, block: str) -> "ToutiaoLines":
        r"""`block` is whole lines, each ending in `\n`."""
        record: bytes | str = block
        with suppress(UnicodeEncodeError):  # A block with a lone surrogate stays a string.
            record = block.encode()
        return cls(source, list(FIELDS), [record], block.count("\n"))

    def __len__(self) -> int:
        return self.line_count

    def extend(self, batch: Table) -> None:
        super().extend(batch)
        self.line_count += len(batch)

    def unpadded_rows(self) -> Iterator[Row]:
        return map(_fields_of, self.lines())

    def lines(self) -> Iterable[str]:
        blocks = (one if isinstance(one, str) else one.decode() for one in self.records)
        return chain.from_iterable(block.split("\n")[:-1] for block in blocks)

    def encoded_lines(self) -> Iterable[bytes]:
        blocks = (to_utf8(one) if isinstance(one, str) else one for one in self.records)
        return chain.from_iterable(block.split(b"\n")[:-1] for block in blocks)

    def texts(self, indices: Sequence[int]) -> list[str]:
        if list(indices) != [TITLE, TAGS]:
            return super().texts(indices)
        # This gives the same texts as `Table.texts`, several times faster.
        return self.texts_of(self.lines())

    def texts_of(self, lines: Iterable[str]) -> list[str]:
        """The title and tags of each line."""
        texts = []
        for line in lines:
            fields = line.split(SEPARATOR, TAGS)
            if len(fields) == len(FIELDS):
                title, tags = fields[TITLE], fields[TAGS]
                texts.append(f"{title} {tags}" if title and tags else title or tags)
            else:
                texts.append(self._text_of_incomplete(line))
        return texts

    def compact_texts(self, indices: Sequence[int]) -> Sequence[str]:
        if self.line_count < FEWEST_COMPACT_LINES or list(indices) != [TITLE, TAGS]:
            return self.texts(indices)
        return _LinesAsTexts(self)

    def _text_of_incomplete(self, line: str) -> str:
        cells = _fields_of(line)
        if len(cells) > TITLE:
            return str(cells[TITLE])
        logger.warning("A line of %s has no title field, so no text: %.60r", self.source, line)
        return ""


class _LinesAsTexts(Sequence[str]):
    """The texts of a table, each cut out of its block when it is asked for."""

    def __init__(self, table: ToutiaoLines) -> None:
        self._table = table
        self._blocks = [to_utf8(one) if isinstance(one, str) else one for one in table.records]
        # For each block, where each line starts and where the last one ends.
        self._starts = [
            array(
                "I",
                accumulate(map(len, block.split(b"\n")[:-1]), lambda at, n: at + n + 1, initial=0),
            )
            for block in self._blocks
        ]
        self._first_rows = list(accumulate((len(own) - 1 for own in self._starts), initial=0))

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from self._table.texts_of(block.decode().split("\n")[:-1])

    def __getitem__(self, row: Any) -> Any:
        block = bisect_right(self._first_rows, row) - 1
        starts, line = self._starts[block], row - self._first_rows[block]
        return self._table.texts_of(
            [self._blocks[block][starts[line] : starts[line + 1] - 1].decode()]
        )[0]


def _fields_of(line: str) -> Row:
    return line.split(SEPARATOR, TAGS) if SEPARATOR in line else [*[""] * TITLE, line]
