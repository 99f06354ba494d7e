"""Texts as sequences of tokens, in any mix of Chinese and English."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from keyboost.settings import TextSettings
from keyboost.text.normalising import UNSPACED, normalise_text
from keyboost.text.tokens import Tokenizer

# The first two tokens of every vocabulary, with their numbers. No term is spelled like them.
MARKS = ("?", ".")
UNKNOWN, SENTENCE_END = range(len(MARKS))
# The start of a text usually shows its topic, and time grows with the length.
MOST_TOKENS = 512
# Each token needs a vector, and the rarest are too rare to learn one for.
LARGEST_VOCABULARY = 50_000

ONE_SCRIPT = re.compile(f"[{UNSPACED}]+|[^{UNSPACED}]+")
SENTENCE_BREAK = re.compile(r"[。!?;]|\.\s")


def sequence_settings(settings: TextSettings, tokens: str) -> TextSettings:
    """The user's settings, changed so that each stretch of a text gives one token."""
    return replace(settings, features=tokens, overlapping_words=False)


def tokens_of(text: str, tokenizer: Tokenizer) -> list[str]:
    """The tokenizer lists terms by script, so it is given one script at a time to keep order."""
    tokens: list[str] = []
    for sentence in SENTENCE_BREAK.split(normalise_text(text, tokenizer.settings.legacy)):
        terms = [term for run in ONE_SCRIPT.findall(sentence) for term in tokenizer.terms(run)]
        tokens += [MARKS[SENTENCE_END], *terms] if tokens and terms else terms
        if len(tokens) >= MOST_TOKENS:
            break
    return tokens[:MOST_TOKENS]


def commonest_tokens(texts: Iterable[str], tokenizer: Tokenizer) -> list[str]:
    """The two special tokens, then the tokens that get a vector of their own."""
    counts = Counter(token for text in texts for token in tokens_of(text, tokenizer))
    commonest = (token for token, _ in counts.most_common(LARGEST_VOCABULARY))
    return list(dict.fromkeys([*MARKS, *commonest]))
