"""Everything that `keyboost keywords` says, and the keyword files that it writes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from keyboost.base.checks import as_texts, check_whole
from keyboost.base.errors import KeyboostError
from keyboost.base.frames import make_frame
from keyboost.base.signatures import signature_of
from keyboost.categories.taxonomy import Keyword, KeywordSource, Taxonomy
from keyboost.categories.tree import CategoryPath
from keyboost.insight.corpus_sample import count_sample, draw, trained_sample
from keyboost.insight.keyword_checks import KeywordCheck, check_keywords, match_corpus
from keyboost.insight.suggestions import Suggestion, suggest_keywords
from keyboost.insight.topics import (
    MOST_CLUSTERS,
    MissedTopic,
    Topic,
    find_missed_topics,
    find_topics,
)
from keyboost.settings import Options
from keyboost.training.pipeline import train_with

if TYPE_CHECKING:
    from pandas import DataFrame

# A drafted category is named after this many of its words.
NAME_WORDS = 2
# Where this share of two categories' texts is confused, suggestions would reinforce the mistakes.
BADLY_CONFUSED = 0.12


class Advice(NamedTuple):
    """What `advise` returns."""

    texts: int
    matched: int  # the texts in which a keyword votes
    checks: list[KeywordCheck]
    suggestions: dict[CategoryPath, list[Suggestion]]
    missed_topics: list[MissedTopic]

    def to_frame(self) -> DataFrame:
        """The `checks` as a pandas DataFrame, with one row for each keyword."""
        columns = [*KeywordCheck._fields, "agreement", "dead", "doubtful"]
        rows = [[getattr(check, name) for name in columns] for check in self.checks]
        return make_frame(rows, columns).astype({"agreement": float})


@dataclass(frozen=True)
class _AdviseArguments(Options):
    keywords: KeywordSource
    texts: Iterable[object]


@signature_of(_AdviseArguments)
def advise(keywords: KeywordSource, texts: Iterable[object], **settings: Any) -> Advice:
    """Train as `train` does, then check the keywords and look for more.

    Args:
        keywords: A keyword file, or a dict from each category to its keywords.
        texts: The corpus.

    >>> advice = advise({"sport": ["goal", "cricket"], "food": ["soup"]}, ["a goal", "hot soup"])
    >>> [check.keyword for check in advice.checks if check.dead]
    ['cricket']
    """
    rows, options = as_texts(texts), Options(**settings)
    _check_inputs(rows, options)
    training = train_with(keywords, rows, options)
    sample = trained_sample(training)
    confused = {
        label
        for kind, pair, share in training.suspicions()
        if kind == "confused" and share >= BADLY_CONFUSED
        for label in pair
    }
    hits = match_corpus(sample.model, rows, options.jobs)
    return Advice(
        texts=len(rows),
        matched=int(np.count_nonzero(hits @ ~sample.model.featurizer.rule_table.is_veto)),
        checks=check_keywords(sample, rows, hits, options.jobs),
        suggestions=suggest_keywords(sample, confused),
        missed_topics=find_missed_topics(sample),
    )


def draft_topics(texts: Iterable[object], count: int, **settings: Any) -> list[Topic]:
    """Find the topics of a corpus that has no keywords yet, the largest first.

    Args:
        texts: The corpus.
        count: The most topics to return.
        **settings: The keyword arguments of `train` that say how a text becomes terms.
    """
    check_whole("the number of topics", count, least=2)
    if count > MOST_CLUSTERS:
        raise KeyboostError(
            f"the number of topics is {count}; expected at most {MOST_CLUSTERS}, "
            "so draft the top level first"
        )
    rows, options = as_texts(texts), Options(**settings)
    _check_inputs(rows, options)
    topics = find_topics(count_sample(draw(rows), options), count)
    if not topics:
        raise KeyboostError(
            f"no topic stands out in the {len(rows):,} texts; expected groups of texts that share "
            "words, so give more texts or ask for fewer topics"
        )
    return topics


def extended_file(original: str, advice: Advice) -> str:
    """The user's keyword file, unchanged, followed by the suggestions as further lines."""

    def words(safe: bool) -> dict[CategoryPath, list[str]]:
        chosen = {
            path: [suggestion.word for suggestion in suggestions if suggestion.is_safe == safe]
            for path, suggestions in advice.suggestions.items()
        }
        return {path: own for path, own in chosen.items() if own}

    lines = [original.rstrip("\n")]
    if safe := words(safe=True):
        lines += ["", "# Suggested keywords. Delete those that do not fit.", *_lines(safe)]
    if unsafe := words(safe=False):
        lines += ["", "# Less certain suggestions. Keep the good ones, and remove the line's #."]
        lines += [f"# {line}" for line in _lines(unsafe)]
    if topics := [missed.topic for missed in advice.missed_topics]:
        lines += ["", "# Topics that the keywords miss. To use one, name it and remove its #."]
        lines += [f"# {line}" for line in _topic_lines(topics)]
    return "\n".join(lines) + "\n"


def drafted_file(topics: Sequence[Topic]) -> str:
    """A keyword file with one category for each topic."""
    heading = "# A draft. Rename, merge and delete categories, and delete words that do not fit."
    return "\n".join([heading, *_topic_lines(topics)]) + "\n"


def _check_inputs(texts: Sequence[str], options: Options) -> None:
    if options.chosen_method().features == "characters":
        raise KeyboostError(
            "features is 'characters'; expected words or both, since keywords are words"
        )
    if not texts:
        raise KeyboostError("the corpus has no rows; expected at least one text")


def _topic_lines(topics: Sequence[Topic]) -> list[str]:
    return [
        line
        for topic in topics
        for line in _lines({("_".join(topic.words[:NAME_WORDS]),): topic.words})
    ]


def _lines(words: dict[CategoryPath, list[str]]) -> list[str]:
    return Taxonomy({path: tuple(map(Keyword, typed)) for path, typed in words.items()}).lines()
