"""The lines of a keyword file: `name###keyword|keyword`, or a name alone."""

import logging
import re
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.keyword import INVISIBLE, split_keywords

logger = logging.getLogger(__name__)

# These patterns are not compiled here, since prediction imports them and should start quickly.
# Full-width forms are what a Chinese input method types. The look-ahead leaves `C#` its sign.
NAME_END = r"[#＃]{3}(?![#＃])"
COMMENT = (
    r"^[#＃](?![#＃]{2})|^[#＃\s]+$|^```\w*$"  # a whole line, or a Markdown fence
    r"|\s[#＃]\s(?![|｜])"  # keyword # comment
    r"|(?<=[^\s#＃|｜丨,，、;；!！])\s+[#＃](?!\d)[^#＃|｜]*$"  # last keyword #comment
)
# How a spreadsheet saves a line that has a comma or a quote in it.
QUOTED_LINE = r'"((?:[^"]|"")*)"[,;\t]*'
LIST_MARK = r"^(?:[-*•] |\d{1,4}[.、)）](?!\d)) *"
# No name has these, so they show a mistyped ### or a sentence.
NOT_IN_A_NAME = r"[|｜丨\t。？?]|[#＃]\S|^[^\w(（.\\]"
# "Arts, Crafts & Sewing" is a name, but if most lines are like that, they list keywords.
RARE_IN_A_NAME = r"[,，、;；:：=]"
TITLE = r"(?i)keywords|categories|关键[词字]|[分类][类别](?:列?表|体系)?$"
HEADING = r"(?i)categor(?:y|ies)|class(?:es)?|labels?|names?|类别|分类|标签|类别名称"

# These tell names from a corpus given by mistake. Two Chinese characters count as one word.
WORD = r"[\u3041-\u9fff]{1,2}|[^\W\u3041-\u9fff]+"
USUAL_NAME_WORDS, MOST_NAME_WORDS = 4, 15
MOST_BARE_NAMES = 1_000
# A longer corpus is not checked for being a keyword file.
MOST_SWAPPED_LINES = 1_000
ORDER_HINT = "(the keyword file comes first, then the corpus)"


class Entry(NamedTuple):
    """One category as it was typed."""

    place: str  # where it stands, for messages
    name: str
    keywords: Iterable[str] | None  # None if the name is its own keyword


class Line(NamedTuple):
    """A line that is not blank, without its comment."""

    place: str
    text: str


def content_lines(text: str, source: str) -> list[Line]:
    """The lines of a keyword file that hold more than a comment."""
    lines = []
    for number, line in enumerate(re.split(r"\r\n?|\n", INVISIBLE.sub("", text)), 1):
        if quoted := re.fullmatch(QUOTED_LINE, line.strip()):
            line = quoted[1].replace('""', '"')
        if content := re.split(COMMENT, line.strip(), maxsplit=1)[0].strip():
            lines.append(Line(f"{source}, line {number}", content))
    return lines


def has_keywords(line: Line) -> bool:
    """Whether the line has ###."""
    return bool(re.search(NAME_END, line.text))


def line_entries(lines: Sequence[Line]) -> list[Entry]:
    """The category on each line. A line without ### must clearly be a name."""
    if not any(map(has_keywords, lines)):
        lines = lines[1:] if len(lines) > 2 and re.fullmatch(HEADING, lines[0].text) else lines
        names = [line._replace(text=re.sub(LIST_MARK, "", line.text)) for line in lines]
        _check_names(names)
        return [Entry(*line, None) for line in names]

    entries = list(map(_entry, lines))
    parents = {entry.name.partition("/")[0] for entry in entries if "/" in entry.name}
    for number, line in enumerate(lines):
        if entries[number].keywords is None:
            continues = number > 0 and lines[number - 1].text[-1] in "|｜丨,，、;；#＃"
            is_heading = line.text in parents or (number == 0 and re.search(TITLE, line.text))
            if continues or is_heading or re.search(RARE_IN_A_NAME, line.text):
                raise _no_separator(line)
    if names := [line for line in lines if not has_keywords(line)]:
        _check_names(names)
        listed = ", ".join(repr(line.text) for line in names[:10]) + ", ..." * (len(names) > 10)
        logger.warning("each line without ### is a category with its name as keyword: %s", listed)
    return entries


def check_not_keyword_file(texts: Sequence[str]) -> None:
    """Refuse a corpus that is a keyword file. A corpus of very short texts can pass for names."""
    if len(texts) > MOST_SWAPPED_LINES or not re.search(NAME_END, "\n".join(texts)):
        return
    lines = content_lines("\n".join(text[:200] for text in texts), "the corpus")
    categories = [line for line in lines if re.fullmatch(rf"[^#＃]+{NAME_END}[^#＃]*", line.text)]
    if 2 * len(categories) > len(lines):
        raise KeyboostError(
            f"the corpus has lines such as name###keyword; expected texts {ORDER_HINT}"
        )


def count_words(text: str) -> int:
    """About how many words a text has, in any script."""
    return len(re.findall(WORD, text))


def _entry(line: Line) -> Entry:
    name, *rest = re.split(NAME_END, line.text)
    if len(rest) > 1:
        raise _malformed(line, "has ### twice")
    return Entry(line.place, name, split_keywords(rest[0]) if rest else None)


def _check_names(names: Sequence[Line]) -> None:
    """Refuse lines that are texts, or keywords typed in another syntax."""
    if not names:
        return
    sizes = [max(map(count_words, re.split("[/／]", line.text))) for line in names]
    for line, size in zip(names, sizes, strict=True):
        if size > MOST_NAME_WORDS or re.search(NOT_IN_A_NAME, line.text):
            raise _no_separator(line)
    if median(sizes) > USUAL_NAME_WORDS:
        raise _no_separator(names[sizes.index(max(sizes))])
    lists = [line for line in names if re.search(RARE_IN_A_NAME, line.text)]
    if 2 * len(lists) > len(names):
        raise _no_separator(lists[0])
    if len(names) > MOST_BARE_NAMES:
        raise _malformed(names[-1], f"has no ###, like over {MOST_BARE_NAMES:,} other lines")


def _no_separator(line: Line) -> KeyboostError:
    return _malformed(line, "has no ###, and is not clearly a category's name")


def _malformed(line: Line, problem: str) -> KeyboostError:
    return KeyboostError(
        f"{line.place} {problem}: {line.text[:40]!r}; expected one category a line, as "
        f"name###keyword|keyword {ORDER_HINT}"
    )
