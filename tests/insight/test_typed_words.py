import numpy as np
import pytest

from keyboost.insight.typed_words import are_typable, completed, is_near_copy


def typable(frequency_of, texts=()):
    marks = are_typable(list(frequency_of), np.array(list(frequency_of.values())), texts)
    return [term for term, mark in zip(frequency_of, marks, strict=True) if mark]


def test_only_real_words_are_typable():
    terms = ["invest", "inves*", "房价", "房", "2018", "三十", "x11r5", "ll", "doesn", "the", "c++"]
    assert typable(dict.fromkeys(terms, 9)) == ["invest", "房价", "c++"]


def test_a_word_needs_three_texts():
    assert typable({"twice": 2, "thrice": 3}) == ["thrice"]


def test_a_part_is_a_fragment_only_if_it_rarely_stands_alone():
    assert typable({"詹姆": 10, "詹姆斯": 9, "足球": 10, "足球队": 3}) == [
        "詹姆斯",
        "足球",
        "足球队",
    ]


def test_names_in_addresses_are_not_typable():
    texts = ["Smith@example.org wrote of orbits", "see https://example.org/smith"]
    assert typable({"smith": 3, "orbits": 3}, texts) == ["orbits"]


@pytest.mark.parametrize(
    ("word", "text", "whole"),
    [
        ("比特", "比特币涨了，买比特币。" * 4, "比特币"),
        ("荣耀", "玩王者荣耀，王者荣耀好。" * 4, "王者荣耀"),
        ("比特", "比特币，比特率。" * 9, "比特"),  # no neighbour is usual
        ("比特", "比特币。" * 7, "比特"),  # too few to tell
        ("关注", "欢迎大家关注我们的频道。" * 9, "关注"),  # a stock phrase
        ("car", "cars " * 9, "car"),
    ],
)
def test_a_cut_word_is_completed(word, text, whole):
    assert completed(word, text) == whole


@pytest.mark.parametrize(
    ("word", "other", "expected"),
    [
        ("cars", "car", True),
        ("investor", "investing", True),
        ("房地产", "地产", True),
        ("房价", "房子", False),
        ("video", "ide", False),
        ("airline", "ai", False),
    ],
)
def test_near_copies(word, other, expected):
    assert is_near_copy(word, [other]) is is_near_copy(other, [word]) is expected
