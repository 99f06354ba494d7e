"""The user's own labels: a filled-in review sheet, or any table of texts and labels."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from keyboost import files
from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import meanings
from keyboost.files import ReadOptions, StrPath, Table
from keyboost.files.columns import obvious_gold_index

REVIEW, AUDIT = "review", "audit"
# A sheet cuts a longer text short, to fit a cell of Excel. Its start still tells it from others.
MOST_CHARACTERS = 16_000
KEY_CHARACTERS = 10_000


class Entry(NamedTuple):
    text: str
    label: str  # as the user typed it
    is_audit: bool = False
    row: int | None = None  # in the result that the sheet came from, counted from 1


def read_sheet(path: StrPath) -> list[Entry]:
    """The rows that have a label."""
    table = files.read_table(path)
    if table.find("purpose") and table.find("row"):
        entries = _sheet_entries(table)
    else:
        entries = _table_entries(table)
    return [entry for entry in entries if entry.label]


def text_key(text: str) -> str:
    """What stays of a text in a sheet: spreadsheets change line breaks and spaces at the ends."""
    return "".join(text.split())[:KEY_CHARACTERS]


def resolve_label(typed: str, labels: Collection[str]) -> str:
    """The label that the user meant: `Stock` is `news_finance/stock`, if no other ends so."""
    if typed in labels:
        return typed
    matches = meanings([typed], labels)[typed]
    if len(matches) == 1:
        return matches[0]
    meant = matches or get_close_matches(typed, labels, cutoff=0) or labels
    raise KeyboostError(
        f"the label {typed!r} is {'ambiguous' if matches else 'no category'}; "
        f"expected a category of the keywords, such as {', '.join(meant)}"
    )


def _table_entries(table: Table) -> list[Entry]:
    try:
        label_column = table.header[obvious_gold_index(table)]
        corpus = files.Corpus(table, ReadOptions(gold_column=label_column))
        return list(map(Entry, corpus.texts, corpus.gold or []))
    except KeyboostError as error:  # Its advice is about options that only the corpus has.
        raise KeyboostError(
            f"{table.source} has the columns {table.list_columns()}; "
            "expected a header that names one of them 'text' and one 'label'"
        ) from error


def _sheet_entries(table: Table) -> list[Entry]:
    entries = []
    for row, purpose, text, label in zip(
        *map(table.column, ("row", "purpose", "text", "label")), strict=True
    ):
        purpose = purpose.strip().lower()
        if purpose not in (REVIEW, AUDIT, ""):
            raise KeyboostError(
                f"{table.source} has the purpose {purpose!r}; expected {REVIEW} or {AUDIT}"
            )
        number = row.strip().replace(",", "").removesuffix(".0")  # as a spreadsheet may save it
        entries.append(
            Entry(
                text, label.strip(), purpose == AUDIT, int(number) if number.isdecimal() else None
            )
        )
    return entries
