"""Toutiao's form: `id_!_code_!_label_!_title_!_tags`."""

import logging
from collections.abc import Iterable, Sequence

from keyboost.files.table import Row, Table, as_field

logger = logging.getLogger(__name__)

SEPARATOR = "_!_"
FIELDS = ("id", "code", "label", "title", "tags")
GOLD_FIELD = "label"
TEXT_FIELDS = ("title", "tags")
TITLE, TAGS = map(FIELDS.index, TEXT_FIELDS)


def is_form_of(lines: Sequence[str]) -> bool:
    """Most lines must have all five fields, since ordinary posts contain the separator too."""
    return 2 * sum(line.count(SEPARATOR) >= TAGS for line in lines) > len(lines)


def has_fields(table: Table) -> bool:
    """True for a Toutiao file, and for any table that was written from one."""
    return all(len(table.find(field)) == 1 for field in FIELDS)


def lines_of(table: Table) -> Iterable[str]:
    """A table's lines; in Toutiao's form if it has just those fields, so that it stays known."""
    if isinstance(table, ToutiaoLines) or len(table.header) != len(FIELDS) or not has_fields(table):
        return table.lines()
    indices = list(map(table.index, FIELDS))
    return (SEPARATOR.join(as_field(row[index]) for index in indices) for row in table.rows())


class ToutiaoLines(Table):
    def cells_of(self, record: str) -> Row:
        if SEPARATOR not in record:
            return [*[""] * TITLE, record]
        return record.split(SEPARATOR, TAGS)

    def lines(self) -> Iterable[str]:
        return self.records

    def texts(self, indices: Sequence[int]) -> list[str]:
        if list(indices) != [TITLE, TAGS]:
            return super().texts(indices)
        # The same texts as the general way gives, several times faster.
        texts = []
        for line in self.records:
            fields = line.split(SEPARATOR, TAGS)
            if len(fields) == len(FIELDS):
                title, tags = fields[TITLE], fields[TAGS]
                texts.append(f"{title} {tags}" if title and tags else title or tags)
            else:
                texts.append(self._text_of_incomplete(line))
        return texts

    def _text_of_incomplete(self, line: str) -> str:
        cells = self.cells_of(line)
        if len(cells) > TITLE:
            return str(cells[TITLE])
        logger.warning("A line of %s has no title field, so no text: %.60r", self.source, line)
        return ""
