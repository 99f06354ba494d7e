"""The keyword file, and the category tree that it describes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple, TypeAlias

from keyboost.base.checks import as_text
from keyboost.base.errors import KeyboostError
from keyboost.categories.keyword import ESCAPED, INVISIBLE, escape, split_at, split_keywords, tidy
from keyboost.categories.keyword import Keyword as Keyword
from keyboost.categories.tree import CategoryPath, label_of, parents_of

KeywordSource: TypeAlias = "str | PathLike[str] | Mapping[str, Iterable[str]] | Taxonomy"

# Far above real use. The model holds a terms × categories array, and a level for each depth.
MOST_CATEGORIES = 5_000
MOST_LEVELS = 20

# Full-width forms are what a Chinese input method types. The look-ahead leaves `C#` its sign.
NAME_END = re.compile(r"[#＃]{3}(?![#＃])")
COMMENT = re.compile(
    r"^[#＃](?![#＃]{2})|^[#＃\s]+$"  # a whole line
    r"|\s[#＃]\s(?![|｜])"  # keyword # comment
    r"|(?<=[^\s#＃|｜丨,，、;；!！])\s+[#＃](?!\d)[^#＃|｜]*$"  # last keyword #comment
)
BETWEEN_LEVELS = "[/／]"


@dataclass(frozen=True)
class Taxonomy:
    """Each category's keywords, in the order of the file."""

    keywords: Mapping[CategoryPath, tuple[Keyword, ...]]
    leaves_only: bool = False

    def parents(self) -> set[CategoryPath]:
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
    """Read a keyword file, or take a dict such as {"sport/football": ["goalkeeper"]}."""
    if isinstance(source, Taxonomy):
        return source
    if isinstance(source, Mapping):
        entries = (_dict_entry(name, keywords) for name, keywords in source.items())
        return _build(entries, "the keyword dict", leaves_only)
    if not isinstance(source, str | PathLike):
        raise KeyboostError(
            f"keywords is of type {type(source).__name__}; expected the path of a keyword file, "
            "or a dict from each category to a list of keywords"
        )
    from keyboost.files import read_text  # Prediction needs the tree, but reads no keyword file.

    return parse_taxonomy(read_text(source), str(source), leaves_only)


def parse_taxonomy(text: str, source: str = "keywords", leaves_only: bool = False) -> Taxonomy:
    lines = (line.strip() for line in re.split(r"\r\n?|\n", INVISIBLE.sub("", text)))
    entries = (
        _line_entry(content, f"{source}, line {number}")
        for number, line in enumerate(lines, 1)
        if (content := _without_comment(line))
    )
    return _build(entries, source, leaves_only)


class _Entry(NamedTuple):
    place: str
    name: str
    keywords: Iterable[str]


def _without_comment(line: str) -> str:
    return COMMENT.split(line, maxsplit=1)[0]


def _line_entry(line: str, place: str) -> _Entry:
    name, *rest = NAME_END.split(line)
    if len(rest) != 1:
        problem = "has ### twice" if rest else "has no ###"
        raise KeyboostError(
            f"{place} {problem}: {line[:40]!r}; expected one category a line, as "
            "name###keyword|keyword (the keyword file comes first, then the corpus)"
        )
    return _Entry(place, name, split_keywords(rest[0]))


def _dict_entry(name: object, keywords: Iterable[str]) -> _Entry:
    if isinstance(keywords, str) or not isinstance(keywords, Iterable):
        raise KeyboostError(
            f"the keywords of {name!r} are {keywords!r}; expected a list, such as [{keywords!r}]"
        )
    return _Entry("the keyword dict", str(name), map(as_text, keywords))


def _build(entries: Iterable[_Entry], source: str, leaves_only: bool) -> Taxonomy:
    found: dict[CategoryPath, dict[Keyword, None]] = {}
    for place, name, typed in entries:
        keywords = (keyword for keyword in map(Keyword.parse, typed) if keyword.text)
        found.setdefault(_parse_path(name, place), {}).update(dict.fromkeys(keywords))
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
