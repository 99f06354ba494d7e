"""Phone and card numbers reach no vocabulary."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyboost
from keyboost.refine.options import RefineOptions
from keyboost.refine.tfidf import Tfidf
from keyboost.settings import TextSettings
from keyboost.text.normalising import ROW_END
from keyboost.text.numbers import without_long_numbers
from keyboost.text.tokens import Tokenizer

NUMBERS = [
    "13812345678",
    "１３８１２３４５６７８",
    "138 1234 5678",
    "+86 (138) 1234-5678",
    "138.1234.5678",
    "wx13812345678abc",
    "4111-1111-1111-1111",
    "11010519491231002X",
    "555 - 0123",
    "٠١٢٣٤٥٦٧٨٩",
    "一三八一二三四五六七八",
]


def texts_with(number):
    return [f"{word} 联系{number}谢谢 {row}" for word in ("goal", "bank") for row in "abc"]


def numerals(terms):
    return [term for term in terms if any(map(str.isnumeric, term))]


@pytest.mark.parametrize("number", NUMBERS)
def test_no_vocabulary_holds_any_part_of_a_long_number(number):
    texts = texts_with(number)
    keywords = {"sport": ["goal"], "money": ["bank"]}
    bayes = keyboost.train(keywords, texts, max_df=1.0).classifier.model.vocabulary
    tfidf, _ = Tfidf.learn(texts, RefineOptions())
    for terms in (bayes.terms, tfidf.terms.terms, tfidf.pairs.terms):
        assert "联系" in terms
        assert numerals(terms) == []


def test_a_network_has_no_token_for_a_long_number():
    pytest.importorskip("torch", reason="needs the extra 'neural'")
    from keyboost.refine.neural.tokens import commonest_tokens

    texts = [text for number in NUMBERS for text in texts_with(number)]
    tokens = commonest_tokens(texts, Tokenizer(TextSettings()))
    assert "联系" in tokens
    assert numerals(tokens) == []


@pytest.mark.parametrize("text", ["600519 up 3.5%, to 1,250,000", "2019 100", "57 4466 " * 20])
def test_short_numbers_stay(text):
    assert without_long_numbers(text) == text


@pytest.mark.parametrize("number", ["13812345678", "138-1234-5678"])
def test_a_list_of_long_numbers_is_dropped(number):
    assert without_long_numbers(f"{number} " * 20).strip() == ""


def test_a_format_1_model_still_counts_long_numbers():
    assert Tokenizer(TextSettings(legacy=True)).terms("13812345678") == ["13812345678", "13812*"]


@given(
    st.sampled_from(["1234٣三 -a中", "0129 -/:a"]).flatmap(
        lambda letters: st.lists(st.text(letters, max_size=30), min_size=1)
    )
)
def test_a_large_batch_is_masked_as_its_rows_are_alone(texts):
    texts = [*texts, "12345678"] * 150
    masked = without_long_numbers(ROW_END.join(texts))
    assert masked.split(ROW_END) == list(map(without_long_numbers, texts))
