"""The category tree with its keywords, and loading it from any source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias

from keyboost.base.checks import as_text
from keyboost.base.errors import KeyboostError
from keyboost.categories.keyword import ESCAPED, escape, split_at, tidy
from keyboost.categories.keyword import Keyword as Keyword
from keyboost.categories.keyword_file import (
    Entry,
    Line,
    content_lines,
    has_keywords,
    line_entries,
)
from keyboost.categories.tree import CategoryPath, label_of, parents_of

KeywordSource: TypeAlias = (
    "str | PathLike[str] | Mapping[str, Iterable[str]] | Iterable[str] | Taxonomy"
)

# Far above real use. The model holds a terms × categories array, and a level for each depth.
MOST_CATEGORIES = 5_000
MOST_LEVELS = 20
BETWEEN_LEVELS = "[/／]"


@dataclass(frozen=True)
class Taxonomy:
    """Each category's keywords, in the order of the file."""

    keywords: Mapping[CategoryPath, tuple[Keyword, ...]]
    leaves_only: bool = False

    def parents(self) -> set[CategoryPath]:
        """The categories that have children."""
        return parents_of(self.keywords)

    def label_paths(self) -> list[CategoryPath]:
        """The categories that a text can get. Sorted, so that the file's order changes nothing."""
        parents = self.parents()
        return sorted(
            path
            for path, keywords in self.keywords.items()
            if path not in parents
            or (not self.leaves_only and any(not keyword.veto for keyword in keywords))
        )

    def lines(self) -> list[str]:
        """A keyword file that reads back as this taxonomy."""
        return [
            "/".join(escape(name, r"[\\/／]") for name in path)
            + "###"
            + "|".join(keyword.typed() for keyword in keywords)
            for path, keywords in self.keywords.items()
        ]


def load_taxonomy(source: KeywordSource, leaves_only: bool = False) -> Taxonomy:
    """Load the categories and their keywords.

    Args:
        source: The path of a keyword file or of a table, a dict from each category to its
            keywords, a list of names, or a DataFrame. docs/keywords.md describes each.
        leaves_only: Whether a category that has children is no label itself.

    >>> load_taxonomy({"sport/football": ["goal", "keeper*"]}).lines()
    ['sport/football###goal|keeper*']
    >>> load_taxonomy(["sport/football", "finance"]).lines()
    ['sport/football###football', 'finance###finance']
    """
    if isinstance(source, Taxonomy):
        return source
    if isinstance(source, str | PathLike):
        return _build(_read(source)[0], str(source), leaves_only)
    if isinstance(source, Mapping):
        entries = (_dict_entry(name, keywords) for name, keywords in source.items())
        return _build(entries, "the keyword dict", leaves_only)
    return _build(_collection_entries(source), "keywords", leaves_only)


def parse_taxonomy(text: str, source: str = "keywords", leaves_only: bool = False) -> Taxonomy:
    """Parse the text of a keyword file. `source` names it in messages."""
    return _build(line_entries(content_lines(text, source)), source, leaves_only)


def keyword_file_text(source: KeywordSource) -> str:
    """Any source as the text of a keyword file, to which more lines can be added.

    A file that has ### on every line is returned as it is, with its comments.

    >>> keyword_file_text(["sport", "finance"]).split()
    ['sport###sport', 'finance###finance']
    """
    if isinstance(source, str | PathLike):
        entries, text = _read(source)
        taxonomy = _build(entries, str(source), leaves_only=False)
    else:
        taxonomy, text = load_taxonomy(source), ""
    return text or "".join(f"{line}\n" for line in taxonomy.lines())


def _read(path: str | PathLike[str]) -> tuple[list[Entry], str]:
    """The entries of a file, and its text if every line has ###."""
    # Imported late, since prediction needs the tree but reads no keyword file.
    from keyboost import files
    from keyboost.categories.keyword_table import delimited_rows, table_entries
    from keyboost.files.paths import extension
    from keyboost.files.table import numbered_header

    source, suffix = str(path), extension(path)
    is_delimited = suffix in (".csv", ".tsv")
    if not is_delimited and files.table_format(path):
        table = files.read_table(path, files.ReadOptions(header=False))
        has_names = table.header != numbered_header(len(table.header))  # as JSON always has
        return table_entries([*[table.header] * has_names, *table.rows()], source), ""
    text = files.read_text(path)
    lines = content_lines(text, source)
    has_tabs = any("\t" in line.text for line in lines)
    if (is_delimited or has_tabs) and not any(map(has_keywords, lines)):
        return table_entries(delimited_rows(text, source), source), ""
    return line_entries(lines), text if all(map(has_keywords, lines)) else ""


def _collection_entries(source: Any) -> list[Entry]:
    if hasattr(source, "columns"):
        from keyboost.categories.keyword_table import table_entries

        header = [name if isinstance(name, str) else "" for name in source.columns]
        return table_entries([header, *source.to_numpy().tolist()], "the keyword table")
    names = list(source) if isinstance(source, Iterable) else []
    if len(names) < 2 or not all(isinstance(name, str) for name in names):
        raise KeyboostError(
            f"keywords is of type {type(source).__name__}; expected the path of a keyword file, "
            "a dict from each category to a list of keywords, or a list of at least two names"
        )
    numbered = enumerate(map(tidy, names), 1)
    return line_entries([Line(f"keywords, item {n}", name) for n, name in numbered if name])


def _dict_entry(name: object, keywords: Iterable[str]) -> Entry:
    if isinstance(keywords, str) or not isinstance(keywords, Iterable):
        raise KeyboostError(
            f"the keywords of {name!r} are {keywords!r}; expected a list, such as [{keywords!r}]"
        )
    return Entry("the keyword dict", str(name), map(as_text, keywords))


def _build(entries: Iterable[Entry], source: str, leaves_only: bool) -> Taxonomy:
    found: dict[CategoryPath, dict[Keyword, None]] = {}
    for place, name, typed in entries:
        path = _parse_path(name, place)
        own_name = [Keyword(tidy(path[-1].replace("_", " ")))]
        keywords = own_name if typed is None else map(Keyword.parse, typed)
        found.setdefault(path, {}).update({keyword: None for keyword in keywords if keyword.text})
        if len(found) > MOST_CATEGORIES:
            raise KeyboostError(
                f"{source} has over {MOST_CATEGORIES:,} categories, the limit; "
                "label the top level first, then each branch on its own"
            )
    taxonomy = Taxonomy({path: tuple(keywords) for path, keywords in found.items()}, leaves_only)
    labels = [label_of(path) for path in taxonomy.label_paths()]
    if len(set(labels)) < len(labels):
        twice = next(label for label in labels if labels.count(label) > 1)
        raise KeyboostError(f"{source} has {twice!r} with both / and \\/; rename one of them")
    return taxonomy


def _parse_path(name: str, place: str) -> CategoryPath:
    parts = split_at(name, BETWEEN_LEVELS)
    path = tuple(ESCAPED.sub(r"\1", tidy(part)) for part in parts)
    if not all(path):
        raise KeyboostError(
            f"{place} has an empty category name in {name!r}; expected name or parent/name "
            "before ### (a comment starts with a single #)"
        )
    if len(path) > MOST_LEVELS:
        raise KeyboostError(
            f"{place} has {len(path)} levels; the limit is {MOST_LEVELS}, so flatten the tree"
        )
    return path
