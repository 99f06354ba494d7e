from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost.settings import TextSettings
from keyboost.text.counting import BATCH_CHARACTERS, count_terms, normalise_batches
from keyboost.text.normalising import normalise_text
from keyboost.text.segmenters import parse_dictionary
from keyboost.text.tokens import Tokenizer

FINEST = {"features": "words", "overlapping_words": False}


def tokenizer_with(**settings):
    return Tokenizer(TextSettings(**settings))


def assert_counts_equal_terms(tokenizer, texts):
    counted = count_terms(normalise_batches(texts), tokenizer)
    rows = [
        {term: count for term, count in zip(counted.terms, row, strict=True) if count}
        for row in counted.counts.toarray().tolist()
    ]
    assert rows == [Counter(tokenizer.terms(normalise_text(text))) for text in texts]
    frequencies = dict(zip(counted.terms, counted.frequencies.tolist(), strict=True))
    assert frequencies == Counter(term for row in rows for term in row)


@pytest.mark.parametrize(
    ("settings", "text", "terms"),
    [
        (FINEST, "我爱中华人民共和国", "我 爱 中华 人民 共和国"),
        ({"features": "words"}, "共和国", "共和 共和国"),
        ({**FINEST, "segmentation": "coarse"}, "中华人民共和国", "中华人民共和国"),
        ({**FINEST, "segmenter": "whitespace"}, "中华人 民", "中华人 民"),
        (FINEST, "15GB的5G手机", "15gb 5g 的 手机"),
        (FINEST, "C++, C#, C; 1+1 #NBA# 😀", "c++ c# c 1 1 nba"),
        ({"features": "characters"}, "Investors 足球", "inves* 足 球"),
        ({"features": "both"}, "cats 足球", "cats cat* 足球 足 球"),
        ({**FINEST, "min_token_length": 2}, "a cat 的足球", "cat 足球"),
        ({"stop_words": ("the", "的")}, "The cat 的足球", "cat cat* 足球 足 球"),
    ],
)
def test_terms_follow_the_settings(settings, text, terms):
    assert tokenizer_with(**settings).terms(normalise_text(text)) == terms.split()


def test_the_finest_words_lose_and_repeat_no_character(sample):
    chinese = [
        character
        for character in normalise_text("".join(sample.texts))
        if "一" <= character <= "鿿"
    ]
    assert "".join(tokenizer_with(**FINEST).terms("".join(chinese))) == "".join(chinese)


def test_a_user_word_belongs_to_its_own_tokenizer():
    coarse = {**FINEST, "segmentation": "coarse"}
    assert tokenizer_with(**coarse, user_words=(("云原生", None),)).terms("云原生") == ["云原生"]
    assert tokenizer_with(**coarse).terms("云原生") == ["云", "原生"]


def test_a_dictionary_line_may_have_a_frequency_and_a_tag(refusal):
    entries = parse_dictionary("雲原生 100 n\n\n区块链\t５\n 元宇宙 NZ \n大模型", "words.txt")
    assert entries == (("云原生", 100), ("区块链", 5), ("元宇宙", None), ("大模型", None))
    assert "words.txt, line 2" in refusal(parse_dictionary, "云原生\n区块链 0", "words.txt")


@pytest.mark.parametrize(
    "settings",
    [{}, FINEST, {"segmentation": "coarse", "user_words": (("海景房", None), ("煲仔", 9_000))}],
    ids=["overlapping", "finest", "coarse with user words"],
)
def test_jieba_and_rjieba_give_the_same_terms(sample, settings):
    text = normalise_text(" ".join([*sample.texts, "F-35战机 𠮷野家 刘䶮 すし"]))
    in_python = tokenizer_with(**settings, segmenter="jieba")
    assert in_python.terms(text) == tokenizer_with(**settings).terms(text)


fragments = st.characters() | st.sampled_from(
    [*" ,+#\0\1s的是𠮷", "c", "the", "investors", "足球", "中华人民共和国", "long" * 70]
)


@given(
    st.builds(
        tokenizer_with,
        features=st.sampled_from(["words", "characters", "both"]),
        segmentation=st.sampled_from(["fine", "coarse"]),
        overlapping_words=st.booleans(),
        segmenter=st.sampled_from(["rjieba", "whitespace"]),
        min_token_length=st.integers(1, 3),
        stop_words=st.sampled_from([(), ("the", "的", "足球")]),
    ),
    st.lists(st.lists(fragments).map("".join), min_size=1),
)
def test_counting_many_texts_equals_listing_each(tokenizer, texts):
    assert_counts_equal_terms(tokenizer, texts)


def test_counts_stay_in_their_rows_across_batches(sample):
    run = "".join(filter(str.isalpha, "".join(sample.texts[:20])))
    texts = [f"{run[start:]}{run * 6} row{start}" for start in range(40)]
    assert sum(map(len, texts)) > 2 * BATCH_CHARACTERS
    assert_counts_equal_terms(tokenizer_with(), texts)
