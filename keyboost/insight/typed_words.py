"""Which terms are words that a person would type as keywords."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from keyboost.base.arrays import Bools, Ints
from keyboost.text.normalising import is_unspaced
from keyboost.text.segmenters import PART_LENGTHS
from keyboost.text.tokens import STEM_MARK, stem

# A word in fewer texts says too little about where it belongs.
LEAST_TEXTS = 3
# The segmenter also gives the parts of a word. A part that comes from one longer word this often
# is a fragment, as 詹姆 is of 詹姆斯.
FRAGMENT_SHARE = 0.6
# A word that is this often part of an email or web address is the name of a person or a machine.
ADDRESS_SHARE = 0.3
LATIN_WORD = re.compile("[a-z]+")
# The segmenter splits words that it does not know, as 比特 + 币. A character that is next to a word
# this often belongs to it, if there are enough cases and the whole is too short to be a set phrase.
NEIGHBOUR_SHARE = 0.8
LEAST_NEIGHBOURS = 8
LONGEST_COMPLETED = 6
# What is left of contractions such as don't, once they are split at the apostrophe.
CONTRACTED = re.compile("(do|does|did|is|are|was|were|has|have|had|would|could|should)n")
CHINESE_NUMERALS = frozenset("〇零一二两三四五六七八九十百千万亿")


def are_typable(terms: Sequence[str], frequencies: Ints, texts: Iterable[str]) -> Bools:
    """Which terms could be keywords, given their document `frequencies` in `texts`.

    It rules out stems, single characters, numbers, stop words, fragments of words, parts of
    addresses and rare words.
    """
    counts = zip(terms, frequencies.tolist(), strict=True)
    frequency_of = {term: count for term, count in counts if count >= LEAST_TEXTS}
    words = set(filter(_is_word, frequency_of))
    for word, count in frequency_of.items():
        words.difference_update(
            part for part in _parts(word) if count >= FRAGMENT_SHARE * frequency_of.get(part, 0)
        )
    in_addresses = Counter(word for text in texts for word in _address_words(text))
    words -= {word for word in words if in_addresses[word] >= ADDRESS_SHARE * frequency_of[word]}
    return np.fromiter(map(words.__contains__, terms), bool, len(terms))


def completed(word: str, normalised: str) -> str:
    """A Chinese word with the characters that nearly always stand beside it in `normalised`."""
    whole = word
    while is_unspaced(word[0]) and len(whole) <= LONGEST_COMPLETED:
        longer = Counter(re.findall(f".{re.escape(whole)}", normalised))
        longer.update(re.findall(f"{re.escape(whole)}.", normalised))
        least = max(NEIGHBOUR_SHARE * normalised.count(whole), LEAST_NEIGHBOURS)
        usual = [text for text, n in longer.items() if n >= least and all(map(is_unspaced, text))]
        if not usual:
            return whole
        whole = usual[0]
    return word


def is_near_copy(word: str, others: Iterable[str]) -> bool:
    """Whether one of `others` is a form of `word`, as cars is of car. All are normalised."""
    if is_unspaced(word[0]):
        return any(word in other or other in word for other in others)
    root = _root(word)
    return any(other.startswith(root) or word.startswith(_root(other)) for other in others)


def _is_word(term: str) -> bool:
    if len(term) < 2 or term.endswith(STEM_MARK):
        return False
    if is_unspaced(term[0]):
        return not CHINESE_NUMERALS.issuperset(term)
    if term in ENGLISH_STOP_WORDS or CONTRACTED.fullmatch(term):
        return False
    # Two letters are mostly the end of a contraction, and a word with digits is mostly a code.
    return len(term) > 2 and not any(map(str.isdigit, term))


def _address_words(text: str) -> set[str]:
    if "@" not in text and "://" not in text:
        return set()
    addresses = " ".join(part for part in text.split() if "@" in part or "://" in part)
    return set(LATIN_WORD.findall(addresses.lower()))


def _parts(word: str) -> Iterator[str]:
    for length in PART_LENGTHS if is_unspaced(word[0]) else ():
        if length < len(word):
            yield from (word[start : start + length] for start in range(len(word) - length + 1))


def _root(word: str) -> str:
    """The stem, unless it is so short that unrelated words start with it."""
    root = stem(word).removesuffix(STEM_MARK)
    return root if len(root) > 2 else word + STEM_MARK
