"""Finding keywords in normalised text, however a segmenter would split it."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from keyboost.categories.keyword import Keyword
from keyboost.categories.patterns import letter_test, pattern_of
from keyboost.text.normalising import (
    CAPITAL,
    ROW_END,
    is_unspaced,
    mark_capitals,
    normalise_text,
    to_codes,
)

Found = tuple[int, ...]  # The indices of the keywords found, in the order of the text.
Span = tuple[int, int, int]  # The start and end of a match, and the index of its keyword.

# The fastest automaton takes a kilobyte for each character of the keywords.
MOST_FOR_DFA = 2_000
SPACE_IN_CHINESE = re.compile("(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])")
# What makes C a different word in C++11 and C#, but leaves NBA itself in the hashtag #NBA#.
SIGN_ENDING = re.compile(r"(?:\+\+|(?<![a-z0-9].)#)(?![a-z])")


class KeywordMatcher:
    """Finds all the keywords in one pass over a text.

    Args:
        keywords: What to look for. A match is reported as an index into this list.
        presegmented: Whether to ignore spaces between Chinese characters.
        legacy: Whether to match as models of format 1 do; see `TextSettings.legacy`.

    >>> KeywordMatcher([Keyword("long term"), Keyword("A股")]).find("a 股 is long-term")
    [(1, 0)]
    """

    def __init__(
        self, keywords: list[Keyword], presegmented: bool = False, legacy: bool = False
    ) -> None:
        self._presegmented = presegmented
        self._is_letter = letter_test(legacy)
        self._vetoes = {number for number, keyword in enumerate(keywords) if keyword.veto}
        self._compile = cache(re.compile)  # Each is compiled when first needed.
        self._lengths = []
        # For each string in the automaton, the keywords that start with it and what they need.
        candidates: dict[str, list[Any]] = defaultdict(list)
        for number, keyword in enumerate(keywords):
            text = self._joined(" ".join(normalise_text(keyword.text, legacy).split()))
            self._lengths.append(len(text))
            if text:
                beginnings, *needs = pattern_of(keyword, text, legacy)
                for beginning in beginnings:
                    candidates[beginning].append((number, *needs))
        self._candidates = list(candidates.values())
        self._automaton = AhoCorasick(
            list(candidates),
            implementation=Implementation.DFA if len(candidates) < MOST_FOR_DFA else None,
        )

    def find(self, normalised: str, rows: int = 1, original: str = "") -> list[Found]:
        """The keywords in each row of a batch.

        Args:
            normalised: The normalised texts, joined by ROW_END.
            rows: How many texts there are.
            original: The same before normalising, which a keyword in capitals such as IT needs.
        """
        text = self._joined(normalised) + ROW_END  # So text[-1] and text[end] are no letters.
        is_letter, marked = self._is_letter, ""
        spans_of: dict[int, list[Span]] = {}
        row_ends, row_end = [len(text)], -1
        if rows > 1:
            row_ends = np.flatnonzero(to_codes(text) == ord(ROW_END)).tolist()
        for index, start, stop in self._automaton.find_matches_as_indexes(text, overlapping=True):
            for keyword, regex, starts_word, ends_word, capitals in self._candidates[index]:
                if starts_word and is_letter(text[start - 1]):
                    continue
                end = stop
                if regex:
                    if not (whole := self._compile(regex).match(text, start)):
                        continue
                    end = whole.end()
                if ends_word and (is_letter(text[end]) or SIGN_ENDING.match(text, end)):
                    continue
                if capitals and not (is_unspaced(text[start - 1]) or is_unspaced(text[end])):
                    # Next to Chinese, as in led灯, it is not the English word in any case.
                    marked = marked or self._joined(mark_capitals(original or normalised))
                    if not all(CAPITAL * len(word) in marked[start:end] for word in capitals):
                        continue
                if start > row_end:  # Matches come in the order of the rows.
                    row = bisect_left(row_ends, start)
                    row_end = row_ends[row]
                    spans = spans_of[row] = []
                spans.append((start, end, keyword))
        found: list[Found] = [()] * rows
        for row, spans in spans_of.items():
            found[row] = (spans[0][2],) if len(spans) == 1 else self._longest(spans)
        return found

    def _longest(self, spans: list[Span]) -> Found:
        """Of overlapping matches keep the longest, then the first. A veto displaces nothing."""
        spans.sort()
        previous_end = 0
        for start, end, _ in spans:
            if start < previous_end:
                break
            previous_end = end
        else:
            return tuple([keyword for _, _, keyword in spans])

        owner: dict[int, tuple[int, int]] = {}  # The match that covers each position.
        kept = []
        for start, end, keyword in sorted(spans, key=lambda span: -self._lengths[span[2]]):
            span, positions = (start, end), range(start, end)
            if all(owner.get(position, span) == span for position in positions):
                kept.append((start, keyword))
                if keyword not in self._vetoes:
                    owner.update(dict.fromkeys(positions, span))
        return tuple(keyword for _, keyword in sorted(kept))

    def _joined(self, normalised: str) -> str:
        return SPACE_IN_CHINESE.sub("", normalised) if self._presegmented else normalised
