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


def test_other_collects_a_topic_that_has_no_category(sample, save, caplog):
    lines = sample.keywords.read_text("utf-8").splitlines()
    keywords = save("k.txt", "\n".join(line for line in lines if "美食" not in line.split("#")[0]))
    training = keyboost.train(keywords, sample.texts, other="其他")
    is_other = np.array(training.predictions().predicted) == "其他"
    is_food = np.array(sample.gold) == "生活/美食"
    assert is_other[is_food].mean() > 0.5
    assert is_other[~is_food].mean() < 0.1
    assert training.classifier.predict_text("红烧肉的家常做法")[0][0] == "其他"
    assert "no keyword matched" not in caplog.text


@pytest.mark.parametrize("name", ["a", "b", " "])
def test_other_needs_a_new_name(refusal, name):
    assert "name" in refusal(keyboost.train, {"a": ["x"], "b/c": ["y"]}, ["x", "y"], other=name)


def test_one_category_and_other_make_a_filter():
    texts = [f"{words} {n}" for n in range(30) for words in ("cat purrs", "it purrs", "oak bark")]
    labels = keyboost.train({"cat": ["cat"]}, texts, other="rest").predictions().predicted
    assert labels[:3] == ["cat", "cat", "rest"]
