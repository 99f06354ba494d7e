"""The user's own labels: a filled-in review sheet, or any table of texts and labels."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from keyboost import files
from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import meanings
from keyboost.files import ReadOptions, StrPath, Table
from keyboost.files.columns import obvious_gold_index

REVIEW, AUDIT = "review", "audit"
# A longer text is cut short to fit a cell of Excel. Its start is still enough to identify it.
MOST_CHARACTERS = 16_000
KEY_CHARACTERS = 10_000


class Entry(NamedTuple):
    """One labelled row of a sheet."""

    text: str
    label: str  # the cell as the user typed it; `labels.split_labels` reads it
    is_audit: bool = False
    row: int | None = None  # in the result that the sheet came from, counted from 1
    weight: float | None = None  # how many rows of the corpus an audit row represents


def read_sheet(path: StrPath) -> list[Entry]:
    """Read the rows that have a label from a review sheet, or from a table of texts and labels."""
    table = files.read_table(path)
    if table.find("purpose") and table.find("row"):
        entries = _sheet_entries(table)
    else:
        entries = _table_entries(table)
    return [entry for entry in entries if entry.label]


def text_key(text: str) -> str:
    """A key to find a text by. It ignores white space, which spreadsheets change."""
    return "".join(text.split())[:KEY_CHARACTERS]


def resolve_label(typed: str, labels: Collection[str]) -> str:
    """Find the one of `labels` that the user meant. The end of a path is enough if it is unique.

    >>> resolve_label("Stock", ["finance/stock", "sport"])
    'finance/stock'
    """
    if typed in labels:
        return typed
    matches = meanings([typed], labels)[typed]
    if len(matches) == 1:
        return matches[0]
    meant = matches or get_close_matches(typed, labels, cutoff=0) or labels
    raise KeyboostError(
        f"the label {typed!r} is {'ambiguous' if matches else 'no category'}; "
        f"expected a category of the keywords, such as {', '.join(meant)}, or else none"
    )


def _table_entries(table: Table) -> list[Entry]:
    try:
        label_column = table.header[obvious_gold_index(table)]
        corpus = files.Corpus(table, ReadOptions(gold_column=label_column))
        return list(map(Entry, corpus.texts, corpus.gold or []))
    except KeyboostError as error:  # Its message suggests options that apply only to a corpus.
        raise KeyboostError(
            f"{table.source} has the columns {table.list_columns()}; "
            "expected a header that names one of them 'text' and one 'label'"
        ) from error


def _sheet_entries(table: Table) -> list[Entry]:
    entries = []
    columns = map(table.column, ("row", "purpose", "text", "label"))
    # A sheet without this column holds a simple random sample, whose rows all weigh the same.
    weights = table.column("weight") if table.find("weight") else [""] * len(table)
    for row, purpose, text, label, weight in zip(*columns, weights, strict=True):
        purpose = purpose.strip().lower()
        if purpose not in (REVIEW, AUDIT, ""):
            raise KeyboostError(
                f"{table.source} has the purpose {purpose!r}; expected {REVIEW} or {AUDIT}"
            )
        digits = row.strip().replace(",", "").removesuffix(".0")  # as a spreadsheet may save it
        number = int(digits) if digits.isdecimal() else None
        entries.append(Entry(text, label.strip(), purpose == AUDIT, number, _parse_weight(weight)))
    return entries


def _parse_weight(cell: str) -> float | None:
    """A spreadsheet may save 1234.5 as 1,234.50 or as 1234,5. Weights have two decimals at most."""
    try:
        weight = float(re.sub(r"[,.\s](?=\d{3}(?!\d))", "", cell).replace(",", "."))
    except ValueError:
        return None
    return weight if 0 < weight < math.inf else None
