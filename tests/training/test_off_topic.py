"""Rows of no category."""

import logging
import re

import numpy as np
import pytest

import keyboost
from keyboost.settings import Method

pytestmark = pytest.mark.filterwarnings("error")

CATEGORIES = {"a": 150, "b": 150, "c": 150}


def other_topics(count, size=200):
    return {f"topic {n}": size for n in range(count)}


@pytest.fixture(scope="module")
def pile(make_corpus):
    return make_corpus(CATEGORIES, other_topics(8))


@pytest.fixture(scope="module")
def training(pile):
    return pile.train()


@pytest.fixture(scope="module")
def result(training):
    return training.predictions()


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize(
    ("categories", "n_other"),
    [
        ({"a": 300, "b": 300, "c": 300}, 2),
        (CATEGORIES, 8),
        ({"a": 150}, 5),
    ],
    ids=["some", "most", "one category"],
)
def test_off_topic_rows_get_no_label(make_corpus, categories, n_other, chinese):
    pile = make_corpus(categories, other_topics(n_other), chinese=chinese)
    is_right, is_off = pile.labels() == pile.gold, pile.gold == ""
    assert is_right[is_off].mean() > 0.95
    assert is_right[~is_off].mean() > 0.85
    assert (pile.labels(iters=0) == pile.gold)[~is_off].mean() < 0.6


@pytest.mark.parametrize("seed", range(4))
def test_rare_categories_find_more_of_their_rows_than_the_keywords_do(make_corpus, seed):
    pile = make_corpus({"a": 80, "b": 80}, other_topics(14), seed=seed)
    is_right, is_off = pile.labels() == pile.gold, pile.gold == ""
    assert is_right[is_off].mean() > 0.99
    assert is_right[~is_off].mean() > (pile.labels(iters=0) == pile.gold)[~is_off].mean() + 0.15


def test_a_rare_category_loses_no_cluster_to_the_background(make_corpus):
    pile = make_corpus({"a": 80, "b": 80}, other_topics(14))
    assert (pile.labels() == pile.gold)[pile.gold != ""].mean() > 0.85


def test_off_topic_rows_are_found_although_some_mention_a_category(make_corpus):
    pile = make_corpus(dict.fromkeys("abcdef", 300), other_topics(6, 300), own=0.4, stray=0.1)
    assert (pile.labels() == pile.gold).mean() > (pile.labels(iters=0) == pile.gold).mean()


@pytest.mark.parametrize("sizes", [CATEGORIES, {"a": 1500, "b": 600, "c": 40}, {"a": 600}])
def test_a_corpus_that_is_all_on_topic_loses_no_rows(make_corpus, sizes):
    corpus = make_corpus(sizes)
    labels = corpus.labels()
    assert "" not in labels
    assert (labels == corpus.gold).mean() > 0.95


def test_a_row_of_no_category_has_the_probability_of_none(pile, training, result):
    is_none = np.array(result.predicted) == ""
    probabilities = training.classifier.predict_proba(pile.texts)[is_none]
    fresh = training.classifier.label(pile.texts)
    none = 1 - probabilities.sum(axis=1)
    np.testing.assert_allclose(np.array(fresh.confidence)[is_none], none, atol=1e-4)
    assert (none >= probabilities.max(axis=1)).all()
    nearest = np.array(training.classifier.labels)[probabilities.argmax(axis=1)]
    assert np.array(fresh.runner_up)[is_none].tolist() == nearest.tolist()
    assert np.array(result.confidence)[is_none].mean() > 0.9


def test_the_command_line_and_the_saved_model_agree_with_the_result(
    pile, result, command, labels_in, tmp_path
):
    keywords, corpus = pile.save(tmp_path)
    assert command("train", keywords, corpus, "out.txt", "model.pkl").status == 0
    assert labels_in("out.txt") == result.predicted
    assert command("predict", "model.pkl", "--input", corpus, "--output", "again.txt").status == 0
    assert labels_in("again.txt") == result.predicted

    classifier = keyboost.Classifier("model.pkl")
    expected = [[label] if label else [] for label in result.predicted]
    for rankings in (
        classifier.predict_texts(pile.texts),
        map(classifier.predict_text, pile.texts),
    ):
        assert [[label for label, _ in ranking] for ranking in rankings] == expected


def test_the_estimator_agrees_with_the_result(pile, result):
    estimator = keyboost.KeywordClassifier(pile.keywords).fit(pile.texts)
    assert estimator.labels_.tolist() == estimator.predict(pile.texts).tolist() == result.predicted


def test_a_vote_leaves_off_topic_rows_without_a_label(pile, training, result):
    first, second = training.classifier.model, pile.train(iters=1).classifier.model
    assert keyboost.Classifier(first, first).label(pile.texts).predicted == result.predicted
    voted = np.array(keyboost.Classifier(first, second).label(pile.texts).predicted)
    assert (voted == pile.gold).mean() > 0.97


def test_the_model_knows_off_topic_texts_that_it_has_not_seen(make_corpus, training):
    new = make_corpus(CATEGORIES, other_topics(8), seed=1)
    assert (training.classifier.label(new.texts).predicted == new.gold).mean() > 0.97


@pytest.mark.parametrize("name", ["aardvark", "rest"], ids=["sorts inside", "sorts last"])
def test_other_is_the_same_model_with_a_name(pile, training, result, name):
    named = pile.train(other=name)
    expected = [label or name for label in result.predicted]
    assert named.predictions().predicted == expected
    assert named.classifier.label(pile.texts).predicted == expected
    np.testing.assert_allclose(named.predictions().confidence, result.confidence, atol=1e-4)

    plain = training.classifier.predict_proba(pile.texts)
    column = named.classifier.labels.index(name)
    with_none = np.insert(plain, column, 1 - plain.sum(axis=1), axis=1)
    np.testing.assert_allclose(named.classifier.predict_proba(pile.texts), with_none, atol=1e-5)


def test_label_all_gives_every_row_a_category(pile):
    training = pile.train(label_all=True)
    labels = np.array(training.predictions().predicted)
    assert "" not in labels
    assert (labels == pile.gold)[pile.gold != ""].mean() > 0.85
    np.testing.assert_allclose(training.classifier.predict_proba(pile.texts).sum(axis=1), 1, 1e-5)


def test_label_all_needs_two_categories(make_corpus, refusal):
    assert "--label-all" in refusal(make_corpus({"a": 20}).train, label_all=True)


@pytest.mark.parametrize(("other", "outcome"), [(None, "no label"), ("rest", "the label rest")])
def test_training_says_in_one_line_how_much_is_off_topic(pile, caplog, other, outcome):
    caplog.set_level(logging.INFO, "keyboost")
    pile.train(other=other)
    [line] = [line for line in caplog.messages if "--label-all" in line]
    assert outcome in line
    share = int(re.search(r"(\d+)% of the rows belong to no category", line)[1])
    assert share == pytest.approx(100 * np.mean(pile.gold == ""), abs=2)
    assert "no keyword matched" not in caplog.text


def test_training_says_when_nothing_is_off_topic(make_corpus, caplog):
    caplog.set_level(logging.INFO, "keyboost")
    make_corpus(CATEGORIES).train()
    [line] = [line for line in caplog.messages if "--label-all" in line]
    assert "No off-topic rows" in line


@pytest.mark.parametrize("word", ["none", "无"])
def test_rows_labelled_none_teach_the_model(make_corpus, save, word):
    corpus = make_corpus({"a": 300, "b": 300, "c": 300, "unwanted": 300})
    # The keywords of an unwanted topic have strayed into a category, so it looks on topic.
    corpus.keywords["a"] += corpus.keywords.pop("unwanted")[:2]
    is_unwanted = corpus.gold == ""
    assert (corpus.labels() == "")[is_unwanted].mean() < 0.1

    rows = [f"{corpus.texts[n]},{corpus.gold[n] or word}\n" for n in range(100)]
    labels = corpus.labels(labels=save("sheet.csv", "text,label\n" + "".join(rows)))
    assert labels[:100].tolist() == corpus.gold[:100].tolist()
    assert (labels == corpus.gold)[is_unwanted].mean() > 0.8
    assert (labels == corpus.gold)[~is_unwanted].mean() > 0.9


@pytest.mark.parametrize("other", [None, "rest"])
def test_one_row_labelled_none_takes_no_category_with_it(make_corpus, other):
    corpus = make_corpus(CATEGORIES)
    result = corpus.train(labels={corpus.texts[0]: "none"}, other=other).predictions()
    assert result.predicted[0] == (other or "")
    assert result.confidence[0] == pytest.approx(1)
    assert (result.predicted == corpus.gold).mean() > 0.9


@pytest.mark.parametrize("most_texts", [None, 1000])
def test_the_order_of_rows_changes_nothing(pile, most_texts):
    method = Method(most_texts=most_texts)
    order = np.random.default_rng(0).permutation(len(pile.texts))
    first = pile.train(method=method).to_frame()
    second = pile._replace(texts=[pile.texts[row] for row in order]).train(method=method).to_frame()
    assert first.to_numpy()[order].tolist() == second.to_numpy().tolist()


def test_rows_beyond_the_training_sample_get_the_labels_of_the_saved_model(pile, tmp_path):
    training = pile.train(method=Method(most_texts=1000))
    rest = training.corpus.rest
    assert len(rest) == len(pile.texts) - 1000
    training.classifier.save(tmp_path / "model.pkl")
    ours, saved = (
        training.predictions(),
        keyboost.Classifier(tmp_path / "model.pkl").label(pile.texts),
    )
    assert ours.predicted == saved.predicted
    assert ours.matched_keywords == saved.matched_keywords
    np.testing.assert_allclose(
        np.take(ours.confidence, rest), np.take(saved.confidence, rest), 1e-5
    )
    assert (ours.predicted == pile.gold)[rest].mean() > 0.95


def test_a_labelled_row_is_always_in_the_training_sample(pile):
    method = Method(most_texts=1000)
    row = pile.train(method=method).corpus.rest[0]
    wrong = "a" if pile.gold[row] != "a" else "b"
    assert pile.labels(method=method, labels={pile.texts[row]: wrong})[row] == wrong
