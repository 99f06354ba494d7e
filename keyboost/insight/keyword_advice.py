"""Everything that `keyboost keywords` says, and the keyword files that it writes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from keyboost.base.checks import as_texts, check_whole
from keyboost.base.errors import KeyboostError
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
from keyboost.training.pipeline import train

# A drafted category is named after so many of its words.
NAME_WORDS = 2
# Where two categories share this much doubt, suggestions would only harden their mistakes.
BADLY_CONFUSED = 0.12


class Advice(NamedTuple):
    texts: int
    matched: int  # texts in which a keyword votes
    checks: list[KeywordCheck]
    suggestions: dict[CategoryPath, list[Suggestion]]
    missed_topics: list[MissedTopic]


def advise(keywords: KeywordSource, texts: Iterable[object], **settings: Any) -> Advice:
    """Check the keywords on `texts`, and look for more. `settings` are as for `train`."""
    rows, options = as_texts(texts), Options(**settings)
    drawn = _checked_sample(rows, options)
    training = train(keywords, drawn, **{**settings, "label_all": True})
    sample = trained_sample(drawn, training)
    pairs = [
        pair
        for kind, pair, share in training.suspicions()
        if kind == "confused" and share >= BADLY_CONFUSED
    ]
    hits = match_corpus(sample.model, rows, options.jobs)
    return Advice(
        texts=len(rows),
        matched=int(np.count_nonzero(hits @ ~sample.model.featurizer.rule_table.is_veto)),
        checks=check_keywords(sample, hits),
        suggestions=suggest_keywords(sample, {label for pair in pairs for label in pair}),
        missed_topics=find_missed_topics(sample),
    )


def draft_topics(texts: Iterable[object], count: int, **settings: Any) -> list[Topic]:
    """At most `count` topics of a corpus that has no keywords yet."""
    check_whole("the number of topics", count, least=2)
    if count > MOST_CLUSTERS:
        raise KeyboostError(
            f"the number of topics is {count}; expected at most {MOST_CLUSTERS}, "
            "so draft the top level first"
        )
    rows, options = as_texts(texts), Options(**settings)
    topics = find_topics(count_sample(_checked_sample(rows, options), options), count)
    if not topics:
        raise KeyboostError(
            f"no topic stands out in the {len(rows):,} texts; expected groups of texts that share "
            "words, so give more texts or ask for fewer topics"
        )
    return topics


def extended_file(original: str, advice: Advice) -> str:
    """The user's file, untouched, then the suggestions: a category may have several lines."""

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
    heading = "# A draft. Rename, merge and delete categories, and delete words that do not fit."
    return "\n".join([heading, *_topic_lines(topics)]) + "\n"


def _checked_sample(texts: Sequence[str], options: Options) -> list[str]:
    if options.chosen_method().features == "characters":
        raise KeyboostError(
            "features is 'characters'; expected words or both, since keywords are words"
        )
    if not texts:
        raise KeyboostError("the corpus has no rows; expected at least one text")
    return draw(texts)


def _topic_lines(topics: Sequence[Topic]) -> list[str]:
    return [
        line
        for topic in topics
        for line in _lines({("_".join(topic.words[:NAME_WORDS]),): topic.words})
    ]


def _lines(words: dict[CategoryPath, list[str]]) -> list[str]:
    return Taxonomy({path: tuple(map(Keyword, typed)) for path, typed in words.items()}).lines()
