"""The keyword file, and the category tree that it describes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple, TypeAlias

from keyboost.base.checks import as_text
from keyboost.base.errors import KeyboostError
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
# They come along when a name is pasted, and would make a second category that looks the same.
INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
BETWEEN_LEVELS = "[/／]"
BETWEEN_KEYWORDS = r"[|｜丨，、;；\t]|(?<!\d),|,(?!\d)"  # but 1,000 is one keyword
ESCAPED = re.compile(r"\\([\\*!|/,;#＊！｜丨／，、；＃])")
# One that could start a comment or be part of ###.
LOOSE_HASH = r"(?<![^\s#＃])[#＃]"
KEYWORD = re.compile(r"(?P<veto>[!！]?) ?(?P<text>(?:\\.|.)*?) ?(?P<prefix>[*＊]?)")


class Keyword(NamedTuple):
    text: str
    prefix: bool = False  # invest*
    veto: bool = False  # !word

    @classmethod
    def parse(cls, typed: str) -> "Keyword":
        parts = KEYWORD.fullmatch(_tidy(typed))
        assert parts  # The pattern fits any one line.
        return cls(ESCAPED.sub(r"\1", parts["text"]), bool(parts["prefix"]), bool(parts["veto"]))

    def __str__(self) -> str:
        return f"{'!' * self.veto}{self.text}{'*' * self.prefix}"

    def typed(self) -> str:
        """The form that a keyword file needs, with separators escaped."""
        return str(self._replace(text=_escape(self.text, r"[\\*!|,;＊！｜丨，、；]")))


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
            "/".join(_escape(name, r"[\\/／]") for name in path)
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
    return _Entry(place, name, _split(rest[0], BETWEEN_KEYWORDS))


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
    parts = _split(name, BETWEEN_LEVELS)
    path = tuple(ESCAPED.sub(r"\1", _tidy(part)) for part in parts)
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


def _split(text: str, separator: str) -> list[str]:
    """Split at each separator that no backslash escapes."""
    cuts = [cut.start() for cut in re.finditer(rf"\\.|({separator})", text) if cut[1]]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def _escape(text: str, special: str) -> str:
    return re.sub(f"{special}|{LOOSE_HASH}", r"\\\g<0>", text)
