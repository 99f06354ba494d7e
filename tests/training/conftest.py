import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

import keyboost

VOCABULARY = 150
KEYWORD_RANKS = (2, 5, 9)
ZIPF = 1 / np.arange(2, VOCABULARY + 2)
ZIPF /= ZIPF.sum()
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
CHARACTERS = [chr(code) for code in range(0x4E00, 0x6E00)]


@cache
def words_of(topic, chinese=False):
    """The made-up words of a topic, commonest first."""
    rng = np.random.default_rng(zlib.crc32(topic.encode()))
    pieces, length = (CHARACTERS, 2) if chinese else (SYLLABLES, 4)
    return list(map("".join, rng.choice(pieces, (VOCABULARY, length))))


class Corpus(NamedTuple):
    keywords: dict[str, list[str]]
    texts: list[str]
    topics: np.ndarray

    @property
    def gold(self):
        """Each text's topic, or "" if that is no category."""
        return np.where(np.isin(self.topics, list(self.keywords)), self.topics, "")

    def __add__(self, other):
        names = {**self.keywords, **other.keywords}
        keywords = {n: self.keywords.get(n, []) + other.keywords.get(n, []) for n in names}
        return Corpus(keywords, self.texts + other.texts, np.append(self.topics, other.topics))

    def train(self, **settings):
        return keyboost.train(self.keywords, self.texts, **settings)

    def labels(self, **settings):
        return np.array(self.train(**settings).predictions().predicted)

    def save(self, folder):
        """Write the keyword file and the corpus, and return their paths."""
        lines = [f"{name}###{'|'.join(words)}" for name, words in self.keywords.items()]
        paths = folder / "keywords.txt", folder / "corpus.txt"
        for path, content in zip(paths, (lines, self.texts), strict=True):
            path.write_text("\n".join(content), "utf-8")
        return paths


@pytest.fixture(scope="session")
def make_corpus():
    def make_corpus(
        categories, off_topic=(), *, chinese=False, own=0.55, stray=0.05, length=12, seed=0
    ):
        """Texts whose words follow Zipf's law. A keyword is in about half of a category's.

        Args:
            categories: The number of texts of each topic that has keywords.
            off_topic: The same for the topics without keywords.
            chinese: Whether words are pairs of characters, with no spaces between them.
            own: The share of a text's words that come from its topic.
            stray: The share that come from one random topic. The rest are common to all topics.
            length: The number of words in a text.
            seed: The seed of the texts. A topic's words depend only on its name.
        """
        rng = np.random.default_rng(seed)
        sizes = {**categories, **dict(off_topic)}
        words = np.array([words_of(topic, chinese) for topic in [*sizes, "common"]])
        topics = rng.permutation(np.repeat(np.arange(len(sizes)), list(sizes.values())))
        chance = rng.random((len(topics), length))
        strays = rng.permutation(topics)[:, np.newaxis]
        sources = np.select([chance < own, chance < own + stray], [topics[:, None], strays], -1)
        rows = words[sources, rng.choice(VOCABULARY, chance.shape, p=ZIPF)]
        keywords = {
            name: [words_of(name, chinese)[n] for n in KEYWORD_RANKS] for name in categories
        }
        texts = list(map(("" if chinese else " ").join, rows.tolist()))
        return Corpus(keywords, texts, np.array(list(sizes))[topics])

    return make_corpus
