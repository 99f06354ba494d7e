"""Choosing an encoder for a corpus, and opening it."""

import re
from collections.abc import Sequence

from keyboost.base.extras import require
from keyboost.vectors.protocol import Encoder, EncoderSettings

AUTO = "auto"
# docs/neural.md compares the candidates.
ENGLISH_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The E5 family was trained with this before every text, but its files do not say so.
E5_NAME, E5_PROMPT = (
    re.compile(r"(^|[/\\])(multilingual-)?e5-(small|base|large)[^/\\]*/?$"),
    "query: ",
)
# The start of a text says what it is about, and the cost grows with every token.
MOST_TOKENS = 128

# The English encoder reads nothing else, so a small share of other texts decides against it.
MOST_FOREIGN_SHARE = 0.05
TEXTS_EXAMINED, CHARACTERS_EXAMINED = 2_000, 500
# A text is foreign if this share of its letters is outside ASCII.
FOREIGN_LETTERS = 0.2
# These make up about a sixth of English prose, and are rare in other languages.
ENGLISH_WORDS = frozenset({
    "the", "of", "and", "to", "for", "with", "that", "this", "it", "you", "my", "from", "what",
    "how", "not", "are", "have", "be", "at", "by",
})  # fmt: skip
LEAST_ENGLISH_SHARE = 0.05


def choose_encoder(name: str, texts: Sequence[str]) -> EncoderSettings:
    """The settings with which to train.

    Args:
        name: "auto", a name on Hugging Face, or a folder.
        texts: The corpus in random order. Its first texts decide what "auto" means.

    >>> choose_encoder("auto", ["The price of oil rose"]).name
    'intfloat/e5-small-v2'
    >>> choose_encoder("auto", ["油价上涨"]).name == MULTILINGUAL_ENCODER
    True
    """
    if name == AUTO:
        name = ENGLISH_ENCODER if is_english(texts) else MULTILINGUAL_ENCODER
    prompt = E5_PROMPT if E5_NAME.search(name) else None
    return EncoderSettings(name, prompt, MOST_TOKENS, low_precision=True)


def open_encoder(settings: EncoderSettings, device: str | None = None) -> Encoder:
    """Load the encoder, and download it first if need be."""
    require("torch", "neural")
    from keyboost.vectors.transformer import SentenceTransformerEncoder

    return SentenceTransformerEncoder(settings, device)


def is_english(texts: Sequence[str]) -> bool:
    """Whether nearly all the texts are in English. In doubt, the answer is no."""
    starts = (text[:CHARACTERS_EXAMINED].lower() for text in texts[:TEXTS_EXAMINED])
    by_text = [re.findall(r"[^\W\d_]+", start) for start in starts]
    foreign = sum(
        sum(not letter.isascii() for letter in letters) > FOREIGN_LETTERS * len(letters)
        for letters in map("".join, by_text)
    )
    words = [word for own in by_text for word in own]
    is_common = sum(word in ENGLISH_WORDS for word in words) > LEAST_ENGLISH_SHARE * len(words)
    return is_common and foreign <= MOST_FOREIGN_SHARE * len(by_text)
