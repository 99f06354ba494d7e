"""Which columns hold the text, and which the gold label."""

import logging
import re
from collections.abc import Sequence
from itertools import islice, zip_longest
from statistics import median, mode

from keyboost.base.errors import KeyboostError
from keyboost.files import limits, toutiao
from keyboost.files.options import ReadOptions
from keyboost.files.table import RESULT_COLUMNS, Row, Table, as_text, name_key

logger = logging.getLogger(__name__)

TEXT_NAMES = frozenset(
    {"text", "content", "body", "document", "sentence", "title", "headline", "abstract"}
    | {"description", "comment", "review", "message", "question", "tweet", "feedback"}
    | {"文本", "内容", "正文", "句子", "标题", "摘要", "描述", "简介", "评论", "问题"}
    | {"內容", "標題", "評論"}
)
GOLD_NAMES = frozenset(
    {"gold", "label", "category", "class", "标签", "类别", "分类", "標籤", "類別", "分類"}
)
NEVER_GUESSED = GOLD_NAMES | set(map(name_key, RESULT_COLUMNS))
# A column is obviously the text if it holds this many times the prose of any other.
OBVIOUS_LEAD = 3
# Prose is words with a space between them, or a script that needs none, unlike ids and dates.
PROSE = re.compile(r"[^\W\d]\W*\s|\s[^\W\d]|[^\x00-\x7f]{2}")
# Names of columns are shorter than this, unless they are identifiers such as `customer_remarks`.
SHORTEST_DOCUMENT = 10
NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[-+\d\s.,:/%TZ年月日]*")
# Web of Science names its columns PT, AU, TI, C1 and so on.
FIELD_TAGS = re.compile(r"[A-Z][A-Z0-9](\t[A-Z][A-Z0-9])+\s*")
# A column holds labels if each value occurs this often on average, given this many lines.
REPEATS_OF_A_LABEL, FEWEST_LABELLED_LINES = 3, 20


def gold_index(table: Table, options: ReadOptions) -> int | None:
    if options.gold_column:
        return table.index(options.gold_column)
    return table.index(toutiao.GOLD_FIELD) if toutiao.has_fields(table) else None


def text_indices(table: Table, options: ReadOptions) -> list[int]:
    """The columns that the user gave, or else the obvious one."""
    gold = gold_index(table, options)
    if options.text_columns:
        indices = list(dict.fromkeys(map(table.index, options.text_columns)))
    elif toutiao.has_fields(table):
        indices = [index for index in map(table.index, toutiao.TEXT_FIELDS) if index != gold]
    else:
        indices = [_obvious_text_index(table, gold)]
        if table.header == ["text"]:
            _check_lines_are_not_columns(table)
    if gold in indices:
        raise KeyboostError(
            f"column {table.header[gold]!r} of {table.source} holds the gold labels, so it cannot "
            f"be text; give --text-column another of: {table.list_columns()}"
        )
    if options.header and not options.column_names:
        _check_header_is_no_document(table, indices[0])
    names = tuple(table.header[index] for index in indices)
    if names != options.text_columns and table.header != ["text"]:
        logger.info("Taking the text of %s from %s", table.source, " and ".join(map(repr, names)))
    return indices


def obvious_gold_index(table: Table) -> int:
    """In a file of labels, the only column, or the one with a name such as `label`."""
    named = [index for index, name in enumerate(table.header) if name_key(name) in GOLD_NAMES]
    if len(named) == 1:
        return named[0]
    if len(table.header) > 1:
        remedy = f"one of: {table.list_columns()}"
    elif any("\t" in line for line in table.sample(0)):
        remedy = "the number of one of its tab-separated columns"
    else:
        return 0
    raise KeyboostError(
        f"it is not obvious which column of {table.source} holds the labels; "
        f"give --gold-column {remedy}"
    )


def above_numbers(header: Row, rows: Sequence[Row]) -> list[str]:
    """The header's cells in the columns in which the rows hold only numbers or dates."""
    columns = (list(filter(None, map(as_text, cells))) for cells in zip_longest(*rows))
    return [
        as_text(name)
        for name, cells in zip(header, columns, strict=False)
        if cells and all(map(NUMBER_OR_DATE.fullmatch, cells))
    ]


def _obvious_text_index(table: Table, gold: int | None) -> int:
    keys = {
        index: key
        for index, key in enumerate(map(name_key, table.header))
        if index != gold and key not in NEVER_GUESSED and index not in table.hidden
    }
    if len(keys) == 1:
        return next(iter(keys))
    prose = {index: sum(map(len, filter(PROSE.search, table.sample(index)))) for index in keys}
    most_prose = max(prose.values(), default=0)
    wordy = [index for index in keys if OBVIOUS_LEAD * prose[index] >= most_prose]
    named = [index for index in keys if keys[index] in TEXT_NAMES]
    obvious = [index for index in named if keys[index] == "text"] or named or wordy
    if len(obvious) == 1 and (obvious[0] in wordy or keys[obvious[0]] == "text"):
        return obvious[0]
    raise KeyboostError(
        f"it is not obvious which column of {table.source} holds the text; "
        f"give --text-column one or more of: {table.list_columns()}"
    )


def _check_lines_are_not_columns(lines: Table) -> None:
    """Refuse to take whole lines as text if they have a header, or a column of true labels."""
    top = [as_text(line) for (line,) in islice(lines.rows(), limits.SAMPLE_ROWS)]
    rows = [line.split("\t") for line in top if "\t" in line]
    if 2 * len(rows) <= len(list(filter(str.strip, top))):
        return
    source, width = lines.source, mode(map(len, rows))
    table = Table(source, rows[0], rows[1:])
    if _is_header(table):
        raise KeyboostError(
            f"{source} has tab-separated columns under a header; "
            f"give --text-column the name of one or more of: {table.list_columns()}"
        )
    # The last column is counted from the end, since a text before it may hold a tab.
    columns = [*map(table.sample, range(width - 1)), [row[-1] for row in rows if row[-1].strip()]]
    for number, cells in enumerate(columns if len(rows) >= FEWEST_LABELLED_LINES else [], 1):
        if 2 * len(cells) > len(rows) and REPEATS_OF_A_LABEL * len(set(cells)) <= len(rows):
            remedy = f"--text-column one or more of: {table.list_columns()}"
            if width == 2:
                remedy = f"--gold-column {number} --text-column {3 - number}, or both as text"
            raise KeyboostError(
                f"{source} has tab-separated columns, and column {number} looks like labels; "
                f"give {remedy}"
            )
    logger.warning(
        "The lines of %s have tabs, and each whole line is taken as text; "
        "if these are columns, give --text-column a number",
        source,
    )


def _is_header(table: Table) -> bool:
    """Whether a text file's first line names its columns. A label such as `review` would recur."""
    return bool(FIELD_TAGS.fullmatch("\t".join(table.header))) or any(
        name_key(name) in TEXT_NAMES | GOLD_NAMES and name not in table.sample(index)
        for index, name in enumerate(table.header)
    )


def _check_header_is_no_document(table: Table, text_index: int) -> None:
    """A first row that was wrongly taken for the header would be missing from the result."""
    name = table.header[text_index]
    if name_key(name) in TEXT_NAMES:
        return
    # A row that repeats the header, as where two files were joined, is no sample of the data.
    rows = [list(map(as_text, row)) for row in islice(table.rows(), limits.SAMPLE_ROWS)]
    rows = [row for row in rows if row != table.header]
    over_numbers = above_numbers(table.header, rows)
    if not all(map(NUMBER_OR_DATE.fullmatch, over_numbers)):
        return  # Only a header has a word above a column of numbers.
    lengths = list(map(len, table.sample(text_index))) or [0]
    is_as_long_as_a_text = len(name) >= max(SHORTEST_DOCUMENT, median(lengths) / 2)
    recurs = any(own and own == row[i] for row in rows for i, own in enumerate(table.header))
    if recurs or ((is_as_long_as_a_text or over_numbers) and PROSE.search(name)):
        raise KeyboostError(
            f"the header of {table.source} looks like a row of data ({table.list_columns()}); "
            "pass --no-header, or give --text-column a name if it is the header"
        )
