"""Finding keywords in normalised text, however a segmenter would cut it."""

import re
from collections import defaultdict

from ahocorasick_rs import AhoCorasick, Implementation

from keyboost.categories.taxonomy import Keyword
from keyboost.text.normalising import ROW_END, is_spaced_letter, normalise_text

Found = tuple[int, ...]  # numbers of keywords, in the order of the text

ROW_END_SPELLING = 0  # Matches come in the order of their ends, so it tells the rows apart.
# The fastest automaton takes a kilobyte for each character of the keywords.
MOST_FOR_DFA = 2_000
EXTRA_SPACES = re.compile("  +")
SPACE_IN_CHINESE = re.compile("(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])")
# What makes C a different word in C++11 and C#, but leaves NBA itself in the hashtag #NBA#.
SIGN_ENDING = re.compile(r"(?:\+\+|(?<![a-z0-9].)#)(?![a-z])")


class KeywordMatcher:
    def __init__(self, keywords: list[Keyword], presegmented: bool = False) -> None:
        """With `presegmented`, spaces between Chinese characters are skipped."""
        self._presegmented = presegmented
        self._vetoes = {number for number, keyword in enumerate(keywords) if keyword.veto}
        # For each spelling, its keywords, and whether each needs a boundary before and after.
        spellings: dict[str, list[tuple[int, bool, bool]]] = defaultdict(list, {ROW_END: []})
        self._has_phrases = any(" " in normalise_text(keyword.text) for keyword in keywords)
        for number, keyword in enumerate(keywords):
            if text := self._closed_up(normalise_text(keyword.text)).strip():
                ends_word = is_spaced_letter(text[-1]) and not keyword.prefix
                spellings[text].append((number, is_spaced_letter(text[0]), ends_word))
        self._keywords_of = list(spellings.values())
        self._automaton = AhoCorasick(
            list(spellings),
            implementation=Implementation.DFA if len(spellings) < MOST_FOR_DFA else None,
        )

    def find(self, normalised: str, rows: int = 1) -> list[Found]:
        """The keywords in each row of `normalised`."""
        text = self._closed_up(normalised) + ROW_END  # text[-1] and text[end] are then no letters
        found: list[Found] = []
        spans: list[tuple[int, int, int]] = []
        for spelling, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if spelling == ROW_END_SPELLING:
                found.append(self._longest(spans) if spans else ())
                spans.clear()
                continue
            for keyword, starts_word, ends_word in self._keywords_of[spelling]:
                if starts_word and is_spaced_letter(text[start - 1]):
                    continue
                if ends_word and (is_spaced_letter(text[end]) or SIGN_ENDING.match(text, end)):
                    continue
                spans.append((start, end, keyword))
        assert len(found) == rows
        return found

    def _longest(self, spans: list[tuple[int, int, int]]) -> Found:
        """Of overlapping matches keep the longest, then the first. A veto displaces nothing."""
        if len(spans) == 1:
            return (spans[0][2],)
        spans.sort()
        reach = 0
        for start, end, _ in spans:
            if start < reach:
                break
            reach = end
        else:
            return tuple([keyword for _, _, keyword in spans])

        owner: dict[int, tuple[int, int]] = {}  # the span that holds each position
        kept = []
        for start, end, keyword in sorted(spans, key=lambda span: span[0] - span[1]):
            span, positions = (start, end), range(start, end)
            if all(owner.get(position, span) == span for position in positions):
                kept.append((start, keyword))
                if keyword not in self._vetoes:
                    owner.update(dict.fromkeys(positions, span))
        return tuple(keyword for _, keyword in sorted(kept))

    def _closed_up(self, normalised: str) -> str:
        if self._presegmented:
            normalised = SPACE_IN_CHINESE.sub("", normalised)
        return EXTRA_SPACES.sub(" ", normalised) if self._has_phrases else normalised
