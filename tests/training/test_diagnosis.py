import logging

import numpy as np
import pytest

import keyboost
from keyboost.models.ranking import Decisions, Ranker
from keyboost.training.diagnosis import Suspicion, suspicions

RANKER = Ranker([("a",), ("b",), ("c",), ("d",)])


def rows(*counts):
    return np.repeat(np.arange(len(counts)), counts)


def test_growth_is_judged_against_the_usual():
    before, after = np.array([10.0, 50, 70, 70, 200]), rows(120, 20, 130, 130)  # twice as many
    found = suspicions(RANKER, before, Decisions(after, np.ones(400), (after + 1) % 4, None))
    assert found == [Suspicion("swelled", ("a",), 6), Suspicion("shrank", ("b",), 0.2)]


def test_a_pair_is_confused_where_it_shares_unsure_rows():
    labels = rows(100, 100, 100, 100)
    confidence = np.ones(400)
    confidence[75:125] = confidence[295:305] = 0.5
    found = suspicions(RANKER, np.full(5, 50.0), Decisions(labels, confidence, labels ^ 1, None))
    assert found == [Suspicion("confused", ("a", "b"), 0.25)]


def test_training_names_a_category_that_loses_its_rows_to_a_twin(sample, command, save):
    keywords = sample.keywords.read_text("utf-8")
    twin = keywords.splitlines()[-1].partition("###")[2]
    outcome = command("train", save("k.txt", f"{keywords}\ntwin###{twin}"), sample.corpus, "o.txt")
    [warning] = [line for line in outcome.err.splitlines() if "shrank" in line]
    assert "生活/旅游" in warning


def test_other_collects_a_topic_that_has_no_category(make_corpus, caplog):
    corpus = make_corpus({"a": 300, "b": 300, "c": 300}, {"food": 300}, chinese=True)
    training = corpus.train(other="其他")
    is_other = np.array(training.predictions().predicted) == "其他"
    assert is_other[corpus.topics == "food"].mean() > 0.9
    assert is_other[corpus.topics != "food"].mean() < 0.05
    [new] = make_corpus({}, {"food": 1}, chinese=True, seed=1).texts
    assert training.classifier.predict_text(new)[0][0] == "其他"
    assert training.suspicions() == []
    assert "no keyword matched" not in caplog.text


@pytest.mark.parametrize("name", ["a", "b", " "])
def test_other_needs_a_new_name(refusal, name):
    assert "name" in refusal(keyboost.train, {"a": ["x"], "b/c": ["y"]}, ["x", "y"], other=name)


def test_one_category_and_other_make_a_filter(make_corpus):
    corpus = make_corpus({"cat": 100}, {"oak": 200, "sea": 200})
    expected = np.where(corpus.topics == "cat", "cat", "rest")
    assert (corpus.labels(other="rest") == expected).mean() > 0.95


def test_a_category_that_nothing_reaches_is_named_with_the_encoder(make_corpus, caplog):
    corpus = make_corpus({"a": 50, "b": 50})
    corpus.keywords["lost"] = ["absent"]
    notices = corpus.train().classifier.model.notices
    [warning] = [line for line in caplog.messages if "--encoder auto" in line]
    assert "no keyword matched for lost;" in warning
    assert (("lost",), warning) in notices


@pytest.mark.parametrize(
    ("dead", "expected"),
    [
        ([], []),
        (["absent", "missing"], ["2 of 8 keywords do not occur in any text: absent, missing"]),
    ],
)
def test_training_says_how_many_keywords_are_dead(make_corpus, caplog, dead, expected):
    caplog.set_level(logging.INFO, "keyboost")
    corpus = make_corpus({"a": 100, "b": 100})
    corpus.keywords["a"] += dead
    corpus.train()
    assert [line for line in caplog.messages if "not occur" in line] == expected


@pytest.mark.parametrize(
    ("names", "stray", "multi_label", "is_named"),
    [
        (["a", "b", "c"], 0.5, False, True),
        (["a", "b", "c"], 0.5, True, False),
        (["a", "b", "c"], 0.02, False, False),
        (["parent/a", "parent/b", "parent/c"], 0.5, False, False),
    ],
    ids=["two topics", "option given", "one topic", "siblings"],
)
def test_texts_of_several_topics_bring_up_multi_label(
    make_corpus, caplog, names, stray, multi_label, is_named
):
    make_corpus(dict.fromkeys(names, 100), own=0.5, stray=stray, length=24).train(
        multi_label=multi_label
    )
    assert ("--multi-label" in caplog.text) == is_named
