import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost import Classifier


@pytest.fixture(scope="module")
def classifier(sample_model):
    return Classifier(sample_model)


def test_a_ranking_is_plain_strings_and_floats_best_first(classifier):
    text = "今年5G通信产业规模预计达5036亿元"
    for ranking in (classifier.predict_text(text, 3), *classifier.predict_texts([text], 3)):
        assert [tuple(map(type, pair)) for pair in ranking] == [(str, float)] * 3
        assert ranking[0][0] == "科技/手机"
        assert ranking[0][1] > ranking[1][1] > ranking[2][1]


@pytest.mark.parametrize("text", ["", " ", "😀", "zzzz", None, np.nan])
def test_no_evidence_gives_no_label_rather_than_the_prior(classifier, text):
    assert classifier.predict_text(text) == []
    assert classifier.predict_texts([text]) == [[]]
    assert not classifier.predict_proba([text]).any()


def test_no_texts_give_no_rows(classifier):
    assert classifier.predict_texts([]) == []
    assert classifier.label([]).predicted == []
    assert classifier.predict_proba([]).shape == (0, 8)


def test_a_text_is_never_taken_for_toutiaos_form(classifier):
    assert classifier.predict_text("世界杯_!_足球_!_英超_!__!_")[0][0] == "体育/足球"


fragments = st.characters() | st.sampled_from(["足球", "房价", "NBA", "火锅好吃", "的", " ", "\1"])


@given(st.lists(st.lists(fragments).map("".join)))
def test_many_texts_get_what_each_gets_alone(classifier, texts):
    for text, ranking in zip(texts, classifier.predict_texts(iter(texts), top_n=99), strict=True):
        assert dict(ranking) == pytest.approx(dict(classifier.predict_text(text, 99)), abs=1e-5)
        assert sum(dict(ranking).values()) == pytest.approx(bool(ranking) * 1.0)


def test_a_mistake_is_named(classifier, refusal):
    assert "top_n is 0" in refusal(classifier.predict_text, "足球", top_n=0)
    assert "top_n is 0" in refusal(classifier.predict_texts, ["足球"], top_n=0)
    assert "top_n is '足球'" in refusal(classifier.predict_text, 3, "足球")
    assert "from 0 to 1" in refusal(classifier.predict_text, "足球", min_confidence=np.nan)
    assert "expected a list" in refusal(classifier.predict_texts, "足球")
    assert "predict_texts" in refusal(classifier.predict_text, ["足球"])
    assert "decode bytes" in refusal(classifier.predict_text, "足球".encode())


def test_threads_share_a_classifier_from_its_first_use(sample, sample_model, sample_labels):
    shared = Classifier(sample_model)
    with ThreadPoolExecutor(8) as pool:
        in_bulk = pool.map(shared.label, [sample.texts] * 4)
        one_by_one = pool.map(shared.predict_text, sample.texts)
    assert [predictions.predicted for predictions in in_bulk] == [sample_labels] * 4
    assert [ranking[0][0] for ranking in one_by_one] == sample_labels


def test_a_classifier_goes_to_a_spawned_process(classifier, sample):
    expected = classifier.predict_texts(sample.texts)  # Its segmenter is loaded by now.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(classifier.predict_texts, sample.texts).result() == expected
