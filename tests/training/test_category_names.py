"""Keywords that never occur whole, and keyword files that hold only names."""

import logging

import numpy as np
import pytest

import keyboost

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("chinese", "words", "names"),
    [
        (False, ["science", "music"], ["Science & Mathematics", "Music"]),
        (True, ["交通", "音乐"], ["公共交通", "音乐"]),
    ],
)
def test_a_name_falls_back_on_its_words(make_corpus, save, caplog, chinese, words, names):
    caplog.set_level(logging.INFO, "keyboost")
    corpus = make_corpus(dict.fromkeys(names, 200), chinese=chinese)
    texts = corpus.texts
    for name, word in zip(names, words, strict=True):
        texts = [text.replace(corpus.keywords[name][0], word) for text in texts]
    labels = keyboost.train(save("names.txt", "\n".join(names)), texts).predictions().predicted
    assert np.mean(labels == corpus.gold) > 0.9
    [line] = [line for line in caplog.messages if "stand in" in line]
    assert words[0] in line.lower()
    assert "no keyword matched" not in caplog.text


def test_the_words_of_a_keyword_that_occurs_match_nothing(make_corpus):
    corpus = make_corpus({"a": 100, "b": 100})
    corpus.keywords["a"] = ["world cup"]
    corpus.texts.extend([*(f"world cup {n}" for n in range(50)), "a cup of tea"])
    assert corpus.labels(iters=0)[-2:].tolist() == ["a", ""]
