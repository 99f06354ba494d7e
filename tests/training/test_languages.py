"""Corpora that mix Chinese and English."""

import numpy as np
import pytest

import keyboost

pytestmark = pytest.mark.filterwarnings("error")

SIZES = {"a": 200, "b": 200, "c": 200}


@pytest.mark.parametrize("chinese_sizes", [SIZES, {"a": 30, "b": 60, "c": 300}])
def test_two_languages_are_labelled_by_topic(make_corpus, tmp_path, chinese_sizes):
    corpus = make_corpus(SIZES) + make_corpus(chinese_sizes, chinese=True)
    training = corpus.train()
    labels = training.predictions().predicted
    for is_right in np.split(labels == corpus.gold, [600]):
        assert is_right.mean() > 0.95

    training.classifier.save(tmp_path / "model.pkl")
    classifier = keyboost.Classifier(tmp_path / "model.pkl")
    assert classifier.label(corpus.texts).predicted == labels
    assert [classifier.predict_text(text)[0][0] for text in corpus.texts[::20]] == labels[::20]


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize("n_foreign", [1, 20, 1000])
def test_a_language_that_no_keyword_reaches_gets_no_label(make_corpus, chinese, n_foreign):
    foreign = make_corpus({}, {"foreign": n_foreign}, chinese=not chinese)
    corpus = make_corpus(SIZES, chinese=chinese) + foreign
    training = corpus.train()
    labels = training.predictions().predicted
    assert set(labels[600:]) == {""}
    assert (labels == corpus.gold)[:600].mean() > 0.95
    assert training.classifier.predict_text(foreign.texts[0]) == []


def test_a_few_foreign_rows_are_labelled_by_their_keywords(make_corpus):
    foreign = make_corpus({"a": 6, "b": 6}, chinese=True)
    labels = (make_corpus(SIZES) + foreign).labels()[600:]
    assert labels.tolist() == foreign.labels(iters=0).tolist()
    assert set(labels) == {"", "a", "b"}
