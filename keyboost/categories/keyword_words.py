"""Splitting a keyword into its words, for a keyword that never occurs whole."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from keyboost.categories.english import STOP_WORDS
from keyboost.categories.keyword import Keyword
from keyboost.categories.taxonomy import Taxonomy
from keyboost.categories.tree import CategoryPath
from keyboost.settings import TextSettings
from keyboost.text.normalising import UNSPACED, is_spaced_letter, normalise_text
from keyboost.text.segmenters import Segmenter, build_segmenter

CHINESE_STOP_WORDS = frozenset([*"的和与及或之等类非", "以及", "其他", "其它", "相关", "有关"])
# In capitals these are no stop words, though AND and OF still are.
ABBREVIATIONS = ("IT", "US", "WHO")
# The start of a new word in EducationalInstitution or USPolitics, but not in iPhone or LEDs.
CAMEL_CASE = re.compile(r"(?<=\w[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# 类 means "kind" in a name such as 动作类, which the dictionary has as one word.
KIND_SUFFIX = re.compile("(?<=..)类$")
MOST_OWNERS = 3
CHINESE_RUN = re.compile(f"([{UNSPACED}]+)")


def with_stand_ins(
    taxonomy: Taxonomy, scarce: Collection[tuple[CategoryPath, Keyword]]
) -> Taxonomy:
    """Add the words of each `scarce` keyword to its category.

    A word that the keywords of many categories share could not tell them apart, and is left out.
    """
    split = {pair: words for pair in scarce if (words := _other_words(pair[1]))}
    owners: dict[str, set[CategoryPath]] = defaultdict(set)
    for path, own in taxonomy.keywords.items() if split else ():
        for word in (word for keyword in own for word in keyword_words(keyword)):
            owners[normalise_text(word.text)].add(path)
    keywords = dict(taxonomy.keywords)
    for (path, _), words in split.items():
        known = {normalise_text(own.text) for own in keywords[path]}
        keywords[path] += tuple(
            word._replace(stands_in=True)
            for word in words
            if (text := normalise_text(word.text)) not in known and len(owners[text]) <= MOST_OWNERS
        )
    return replace(taxonomy, keywords=keywords)


def _other_words(keyword: Keyword) -> list[Keyword]:
    whole = normalise_text(keyword.text)
    return [word for word in keyword_words(keyword) if normalise_text(word.text) != whole]


def keyword_words(keyword: Keyword) -> tuple[Keyword, ...]:
    """The distinct words of `keyword`, each as a keyword, in their order.

    Stop words, numbers and single letters are left out. So are single Chinese characters, unless
    there is nothing else. A veto has no words, since each alone would rule out too many texts.

    >>> [str(word) for word in keyword_words(Keyword("Science & Mathematics"))]
    ['science', 'mathematics']
    >>> [str(word) for word in keyword_words(Keyword("公共交通"))]
    ['公共', '交通']
    """
    if keyword.veto:
        return ()
    signs = "+#*" if keyword.wildcards else "+#"
    text = keyword.text.replace("&amp;", "&")
    words: list[str] = []
    characters: list[str] = []
    for run in CHINESE_RUN.split(CAMEL_CASE.sub(" ", text)):
        if CHINESE_RUN.match(run):
            for word in _segmenter()(KIND_SUFFIX.sub("", normalise_text(run))):
                if word not in CHINESE_STOP_WORDS:
                    (words if len(word) > 1 else characters).append(word)
        else:
            spaced = "".join(c if is_spaced_letter(c) or c in signs else " " for c in run)
            words += filter(None, map(_as_keyword_text, spaced.split()))
    last = normalise_text(text)
    return tuple(
        Keyword.parse(word + "*" * (keyword.prefix and last.endswith(normalise_text(word))))
        for word in dict.fromkeys(words or characters)
    )


def _as_keyword_text(word: str) -> str:
    """The word in lower case, or as it is if it is an abbreviation, or "" if it names nothing."""
    if len(word) < 2 or not any(map(str.isalpha, word)):
        return ""
    if word in ABBREVIATIONS:
        return word
    lower = normalise_text(word)
    return "" if lower in STOP_WORDS else word if word.isupper() else lower


@cache
def _segmenter() -> Segmenter:
    return build_segmenter(TextSettings(overlapping_words=False))
