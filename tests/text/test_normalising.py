import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from keyboost.text.normalising import ROW_END, normalise_rows, normalise_text


@pytest.mark.parametrize(
    ("typed", "normalised"),
    [
        ("ＮＢＡ and Ｃ＋＋", "nba and c++"),
        ("人工智慧與經濟", "人工智慧与经济"),
        ("Straße ﬁne Ⅲ", "strasse fine iii"),
        ("Cafe\u0301", "café"),
        ("O’Neil Wi‑Fi 冯・诺伊曼", "o'neil wi-fi 冯·诺伊曼"),
        ("足\u200b球 ❤\ufe0f", "足球 ❤"),
        ("a\tb\rc\0d\u2028e\ud83df\u3000g\x01h", "a b c d e f g h"),
        ("Java™", "java™"),
        ("R&amp;D&hellip; &#39;&#x4E2D;&amp;lt;", "r&d… '中<"),
        ("AT&T; ?a&copy=1 &#1;&#9999999;", "at&t; ?a&copy=1 \ufffd"),
    ],
)
def test_spellings_normalise_to_one(typed, normalised):
    assert normalise_text(typed) == normalised


@given(st.characters())
@example("薴")
def test_a_normalised_character_stays_as_it_is(character):
    assert normalise_text(normalise_text(character)) == normalise_text(character)


@given(st.lists(st.text(st.characters() | st.sampled_from("\0\1\2e\u0301ß")), min_size=1))
def test_rows_normalise_together_as_they_do_alone(texts):
    assert normalise_rows(texts).split(ROW_END) == list(map(normalise_text, texts))
