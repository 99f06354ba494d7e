"""Backing off, on a keyword vote whose shares can be counted on paper."""

import csv
from pathlib import Path

import pytest

import keyboost
from keyboost.categories.taxonomy import parse_taxonomy

KEYWORDS = """
sport/ball/golf###g1|g2|g3|g4
sport/ball/tennis###t1|t2|t3
sport/ski###s1|s2
money###m1
money/stock###k1
"""
# golf 0.4, tennis 0.3, ski 0.2, money 0.1; so sport/ball 0.7 and sport 0.9.
TEXT = "g1 g2 g3 g4 t1 t2 t3 s1 s2 m1"
BACK_OFFS = [
    (0.4, "sport/ball/golf", 0.4),
    (0.41, "sport/ball", 0.7),
    (0.7, "sport/ball", 0.7),
    (0.9, "sport", 0.9),
    (0.91, "", 0),
]


@pytest.fixture(scope="module")
def classifier():
    return keyboost.train(parse_taxonomy(KEYWORDS), [TEXT], iters=0).classifier


@pytest.mark.parametrize(("least", "label", "confidence"), BACK_OFFS)
def test_python_backs_off_to_the_nearest_sure_ancestor(classifier, least, label, confidence):
    expected = [(label, pytest.approx(confidence))] if label else []
    assert classifier.predict_text(TEXT, min_confidence=least) == expected
    assert classifier.predict_texts([TEXT, ""], min_confidence=least) == [expected, []]


@pytest.mark.parametrize(("least", "label", "confidence"), BACK_OFFS)
def test_training_and_prediction_back_off_alike(command, save, least, label, confidence):
    inputs, option = (save("k.txt", KEYWORDS), save("c.txt", TEXT)), f"--min-confidence={least}"
    command("train", *inputs, "trained.csv", "model.pkl", 0, option)
    command("predict", "model.pkl", "--input", "c.txt", "--output", "predicted.csv", option)
    for name in ("trained.csv", "predicted.csv"):
        [row] = csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())
        assert (row["predicted"], float(row["confidence"] or 0)) == (label, confidence)
        assert row["runner_up"] == ("sport/ball/tennis" if least == 0.4 else "sport/ball/golf")


def test_an_ancestor_is_listed_once(classifier):
    ranking = classifier.predict_text(TEXT, top_n=9, min_confidence=0.5)
    assert ranking == [("sport/ball", pytest.approx(0.7)), ("sport", pytest.approx(0.9))]


def test_a_share_that_equals_the_threshold_reaches_it():
    keywords = {"most": list("abcdefg"), "rest": list("xyz")}
    training = keyboost.train(keywords, [" ".join("abcdefgxyz")], iters=0, min_confidence=0.7)
    assert training.predictions().predicted == ["most"]


def test_a_parent_that_is_a_label_stays_one_category(sample):
    keywords = parse_taxonomy(sample.keywords.read_text("utf-8").replace("体育/篮球", "体育"))
    training = keyboost.train(keywords, sample.texts, min_confidence=0.9)
    predictions = training.predictions()
    assert ("体育", "体育") not in zip(predictions.predicted, predictions.runner_up, strict=True)
    sizes = [size.after for size in training.sizes() if size.label == "体育"]
    assert sizes == [predictions.predicted.count("体育")]


def test_after_em_only_unsure_rows_change(sample, sample_training):
    free = sample_training.predictions()
    strict = keyboost.train(sample.keywords, sample.texts, min_confidence=0.8).predictions()
    assert {"", "体育", "体育/足球"} <= set(strict.predicted)
    for row, label in enumerate(strict.predicted):
        assert free.predicted[row].startswith(label)
        assert (label == free.predicted[row]) == (free.confidence[row] >= 0.8)
        assert not label or strict.confidence[row] >= 0.8
