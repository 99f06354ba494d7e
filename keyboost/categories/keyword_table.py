"""Keywords in a table, with one row for each category or one for each keyword."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from statistics import median, mode
from typing import NamedTuple

from keyboost.base.checks import as_text
from keyboost.base.errors import KeyboostError
from keyboost.categories.keyword import split_keywords
from keyboost.categories.keyword_file import (
    ORDER_HINT,
    USUAL_NAME_WORDS,
    Entry,
    Line,
    count_words,
    line_entries,
)

logger = logging.getLogger(__name__)

# Column names, as they read in lower case without spaces, digits and what is in brackets.
COLUMN_NAMES = {
    "category": r"(?:sub|main|parent|top)?(?:categor(?:y|ies)|class|label|topic|theme)(?:name)?"
    r"|name|parent|level|(?:[一二三四]级|[父子主])?(?:类别|分类|类目|类型|标签|主题)(?:名称?)?"
    r"|[大中小父子]类|名称|類別|分類|標籤",
    "keyword": r"(?:seed|key|search)?(?:words?|terms?|phrases?)(?:list)?|seeds?"
    r"|(?:关键|種子|种子|關鍵|特征)[词詞字](?:列表)?|词语?",
    "veto": r"exclu(?:de|ded|sions?)(?:(?:key)?words?)?|veto(?:es)?|排除(?:关键)?词?",
    "other": r"id|no\.?|notes?|comments?|description|weight|count|序号|编号|备注|说明|描述|权重",
    "text": r"texts?|content|body|sentence|title|正文|文本|内容|标题",
}
# Unlike "class" or "term", these are unlikely to be keywords themselves.
SURE_COLUMN_NAME = re.compile(r"(?i)categor|key ?words|关键[词字]|關鍵|类别|^分类$")
EXPECTED = "expected categories and their keywords, under the header category,keywords"

Row = list[str]


class _Columns(NamedTuple):
    levels: list[int]  # of the category's name, parent first
    keywords: list[int]
    vetoes: list[int]


def delimited_rows(text: str, source: str) -> list[Row]:
    """The rows of a CSV or TSV file, which may differ in length.

    The mark that ends the first cells is the delimiter. Counting marks, as is done for a corpus,
    would choose the one that separates the keywords.
    """
    text = re.sub(r"\Asep=.\n", "", text)
    marks = re.findall(r'(?m)^(?:"[^"]*"|[^"\n,;\t，]*)([,;\t，])', text)
    delimiter = mode(marks or ",")
    if 2 * len(re.findall(r"\t.*", text)) > len(marks):  # A name in TSV may hold a bare comma.
        delimiter = "\t"
    try:
        # The csv module of Python 3.10 refuses NUL.
        lines = io.StringIO(text.replace("\0", " "))
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise KeyboostError(f"{source} is not valid CSV ({error}); {EXPECTED}") from error


def table_entries(cells: Iterable[Sequence[object]], source: str) -> list[Entry]:
    """The categories of a table whose rows are `cells`, with any title and header among them."""
    numbered = ((number, list(map(_cell_text, row))) for number, row in enumerate(cells, 1))
    rows = {
        f"{source}, row {number}": row
        for number, row in numbered
        if any(row) and not re.match(r"[#＃](?![#＃]{2})|```", row[0])
    }
    width = max(map(len, rows.values()), default=0)
    rows = {place: row + [""] * (width - len(row)) for place, row in rows.items()}
    if sum(map(any, zip(*rows.values(), strict=True))) <= 1:
        return line_entries([Line(place, "".join(row)) for place, row in rows.items()])

    header_at = _find_header(list(rows.values()))
    if header_at is None:
        columns = _columns_by_position(list(rows.values()), source)
    else:
        header = list(rows.values())[header_at]
        rows = dict(list(rows.items())[header_at + 1 :])
        rows = {place: row for place, row in rows.items() if row != header}
        columns = _columns_by_name(header, list(rows.values()), source)
    entries = _entries(rows, columns)
    if header_at is None:  # An unfamiliar header would show here as a category.
        names = list(dict.fromkeys(entry.name for entry in entries))
        listed = ", ".join(names[:10]) + ", ..." * (len(names) > 10)
        logger.warning(
            "%s has no header, so its first column is the categories: %s", source, listed
        )
    return entries


def _cell_text(cell: object) -> str:
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        return "\n".join(map(as_text, cell))
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return as_text(cell).strip()


def _kind(name: str) -> str | None:
    """What a column of this name holds, if the name is a familiar one."""
    key = re.sub(r"[(（].*[)）]|[\s\d_:：*-]", "", name).casefold()
    return next((kind for kind, names in COLUMN_NAMES.items() if re.fullmatch(names, key)), None)


def _find_header(rows: list[Row]) -> int | None:
    """The position of the header. Only a title, of one cell a row, may stand above it."""
    for position, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        if len(filled) > 1:
            known = [cell for cell in filled if _kind(cell)]
            sure = sum(bool(SURE_COLUMN_NAME.search(cell)) for cell in known)
            is_header = known == filled or sure > 1 or (sure and 2 * len(known) >= len(filled))
            return position if is_header else None
    return None


def _columns_by_name(header: Row, rows: list[Row], source: str) -> _Columns:
    def columns_of(kind: str | None) -> list[int]:
        return [column for column, name in enumerate(header) if name and _kind(name) == kind]

    unknown = columns_of(None)
    levels = columns_of("category") or unknown[:1]
    # Beside a column of names, a column of numbers called "label" is no level of the tree.
    levels = [i for i in levels if not all(row[i].isdigit() for row in rows)] or levels
    keywords = columns_of("keyword") or [column for column in unknown if column not in levels]
    if not levels or (columns_of("text") and not columns_of("keyword")):
        raise KeyboostError(
            f"{source} has the columns {', '.join(filter(None, header))[:80]}; "
            f"{EXPECTED} {ORDER_HINT}"
        )
    # A row may go on with more keywords past the end of the header.
    last = max(column for column, name in enumerate(header) if name)
    if last in keywords:
        keywords += range(last + 1, len(header))
    return _Columns(levels, keywords, columns_of("veto"))


def _columns_by_position(rows: list[Row], source: str) -> _Columns:
    """The first column names the categories, unless the table looks laid out in another way."""
    first, *rest = (i for i in range(len(rows[0])) if any(row[i] for row in rows))
    names, seconds = [row[first] for row in rows], [row[rest[0]] for row in rows if row[rest[0]]]
    is_reversed = len(set(names)) == len(names) and 2 * len(set(seconds)) <= len(seconds)
    is_numbered = len(rest) > 1 and all(map(str.isdigit, names))
    # With a column for each category, the shorter columns leave gaps.
    has_gaps = len(rest) > 1 and any(not row[rest[0]] and any(row[rest[0] :]) for row in rows)
    if is_reversed or is_numbered or has_gaps or (len(rest) > 1 and not all(names)):
        raise KeyboostError(
            f"{source} has no header, and its first column does not look like the categories; "
            f"{EXPECTED} {ORDER_HINT}"
        )
    return _Columns([first], rest, [])


def _entries(rows: dict[str, Row], columns: _Columns) -> list[Entry]:
    entries: list[Entry] = []
    path: Row = []
    sizes = []
    for place, row in rows.items():
        levels = [row[column] for column in columns.levels]
        keywords = _keywords_in(row, columns.keywords)
        if not any(levels) and not keywords:
            continue
        # A merged cell has its value only in the first of its rows.
        inherited = next((depth for depth, name in enumerate(levels) if name), len(levels))
        path = [*path[:inherited], *filter(None, levels)]
        if not path:
            raise KeyboostError(f"{place} has keywords but no category; {EXPECTED}")
        sizes.append((max(map(count_words, [*path, *keywords])), place))
        vetoes = [f"!{word.lstrip('!！')}" for word in _keywords_in(row, columns.vetoes)]
        entries.append(Entry(place, "/".join(path), keywords + vetoes))
    if sizes and median(size for size, _ in sizes) > USUAL_NAME_WORDS:
        raise KeyboostError(
            f"{max(sizes)[1]} holds a text rather than keywords, as most rows do; expected a "
            f"category, then keywords separated by | or commas {ORDER_HINT}"
        )
    # A category that has neither keywords nor children is its own keyword.
    complete = {entry.name for entry in entries if entry.keywords}
    complete |= {entry.name.rpartition("/")[0] for entry in entries}
    return [entry if entry.name in complete else entry._replace(keywords=None) for entry in entries]


def _keywords_in(row: Row, columns: list[int]) -> list[str]:
    lines = (line for column in columns for line in row[column].splitlines())
    # pandas writes a list as ['goal', 'match'].
    lists = (line[1:-1] if re.fullmatch(r"\[(['\"].*['\"])?\]", line) else line for line in lines)
    return [
        keyword.strip() for text in lists for keyword in split_keywords(text) if keyword.strip()
    ]
