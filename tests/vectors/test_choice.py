"""What --encoder auto picks."""

import pytest

from keyboost.vectors.choice import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, choose_encoder

ENGLISH = ["The bank cut its rates", "Café owners protest", "how to boil pasta", "Stocks fall"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH, ENGLISH_ENCODER),
        ([*ENGLISH * 10, "央行下调利率", "", "42"], ENGLISH_ENCODER),
        ([*ENGLISH * 2, "央行下调利率"], MULTILINGUAL_ENCODER),
        (["iPhone 发布会 the end", "NBA总决赛"], MULTILINGUAL_ENCODER),
        (["Die Bank senkt die Zinsen", "Was kostet das in Berlin"], MULTILINGUAL_ENCODER),
        (["El banco baja los tipos", "Le match est fini"], MULTILINGUAL_ENCODER),
        (["Банк снизил ставку"], MULTILINGUAL_ENCODER),
        ([""], MULTILINGUAL_ENCODER),
    ],
)
def test_only_an_english_corpus_gets_the_english_encoder(texts, expected):
    assert choose_encoder("auto", texts).name == expected


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("intfloat/multilingual-e5-base", "query: "),
        ("models/e5-small-v2/", "query: "),
        ("models/base5-small", None),
        (MULTILINGUAL_ENCODER, None),
    ],
)
def test_a_named_encoder_is_kept_and_gets_its_prompt(name, prompt):
    assert choose_encoder(name, ENGLISH)[:2] == (name, prompt)
