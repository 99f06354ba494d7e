"""Training with a stand-in encoder, whose embeddings are known. PyTorch is not needed."""

import random
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import keyboost
from keyboost.base.arrays import widen
from keyboost.bayes import distillation
from keyboost.bayes.similarity import keyword_similarity
from keyboost.models import encoded
from keyboost.settings import Options
from keyboost.training import teaching
from keyboost.training.preparing import build_featurizer, prepare

TOPICS = ("good", "bad", "phone", "hotel", "sport", "space")
TONE = {"good": ["goodaa"], "bad": ["badaa"]}
ENDINGS = [first + second for first in "abcde" for second in "abcdef"]


class WordEncoder:
    """Words that start with the same topic have nearly the same vector."""

    def __init__(self, settings, device=None):
        self.settings, self.identity, self.embedded = settings, b"words", []
        self.probe = np.eye(24, dtype=np.float32)[0]

    def embed(self, texts):
        self.embedded += texts
        vectors = np.array([sum(map(self.vector, f"start {text}".split())) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def count_tokens(self, texts):
        return [len(text.split()) for text in texts]

    @staticmethod
    def vector(word):
        vector = np.random.default_rng(list(word.encode())).normal(0, 0.1, 24)
        vector[: len(TOPICS)] += [word.startswith(topic) for topic in TOPICS]
        return vector


@pytest.fixture(autouse=True)
def encoders(tmp_path, monkeypatch):
    """Every encoder that has been opened."""
    opened = []

    def open_encoder(*arguments):
        opened.append(WordEncoder(*arguments))
        return opened[-1]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(teaching, "open_encoder", open_encoder)
    monkeypatch.setattr(encoded, "open_encoder", open_encoder)
    return opened


def words(rng, topic, count):
    return " ".join(topic + ending for ending in rng.sample(ENDINGS, count))


def reviews(count):
    """Texts with many words about their product, and one about their tone; and that tone."""
    rng = random.Random(0)
    tones = rng.choices(["good", "bad"], k=count)
    products = rng.choices(["phone", "hotel"], k=count)
    return [
        f"{words(rng, p, 5)} {words(rng, t, 1)}" for p, t in zip(products, tones, strict=True)
    ], tones


def accuracy(training, gold):
    return np.mean(np.array(training.predictions().predicted) == gold)


train = partial(keyboost.train, encoder="words")


def test_tone_is_not_lost_to_the_stronger_topics():
    texts, tones = reviews(600)
    assert accuracy(train(TONE, texts), tones) > 0.97
    assert accuracy(keyboost.train(TONE, texts), tones) < 0.8


def test_a_large_corpus_is_taught_from_a_sample_and_its_model_needs_no_encoder(
    encoders, monkeypatch, tmp_path
):
    monkeypatch.setattr(teaching, "WHOLE_TOKENS", 6_000)
    monkeypatch.setattr(teaching, "SAMPLE_TOKENS", 3_000)
    texts, tones = reviews(3_000)
    training = train(TONE, texts)
    assert accuracy(training, tones) > 0.97
    assert 500 <= len(encoders[0].embedded) <= 520

    training.classifier.save(tmp_path / "model.pkl")
    predicted = keyboost.Classifier(tmp_path / "model.pkl").label(texts).predicted
    assert predicted == training.predictions().predicted
    assert len(encoders) == 1

    assert train(TONE, texts[::-1]).predictions().predicted == predicted[::-1]
    assert encoders[1].embedded == []  # The same sample, from the cache.


def on_topics(topics, count):
    rng = random.Random(1)
    gold = rng.choices(topics, k=count)
    return [words(rng, topic, 4) for topic in gold], gold


def test_a_category_whose_keyword_never_occurs_is_found_and_other_topics_are_left_alone():
    texts, gold = on_topics(["sport", "space", "phone", "hotel", "good"], 2_000)
    keywords = {name: [name + "aa", name + "ab"] for name in ("sport", "phone", "good")}
    keywords["space"] = ["spacezz"]
    expected = [label if label in keywords else "" for label in gold]
    assert accuracy(train(keywords, texts), expected) > 0.95
    assert accuracy(keyboost.train(keywords, texts), expected) < 0.85


def test_with_several_labels_the_meaning_of_unknown_words_counts():
    texts, _ = on_topics(["sport", "space", "phone", "hotel"], 800)
    keywords = {name: [name + "aa", name + "ab"] for name in ("sport", "space", "phone", "hotel")}
    classifier = train(keywords, texts, multi_label=True).classifier
    assert set(classifier.label(["sportaa spaceab"]).predicted[0].split("|")) == {"sport", "space"}
    near, far = classifier.predict_proba(["sportaa spacexx spaceyy", "sportaa hotelxx hotelyy"])
    space, hotel = map(classifier.labels.index, ["space", "hotel"])
    assert near[space] > far[space]
    assert near[hotel] < far[hotel]


def test_a_veto_and_a_given_label_outrank_the_encoder():
    texts, _ = reviews(200)
    texts += ["goodab goodac never", "goodad goodae phoneaa"]
    keywords = {**TONE, "good": ["goodaa", "!never"]}
    predicted = train(keywords, texts, labels={texts[-1]: "bad"}).predictions().predicted
    assert predicted[-2] != "good"
    assert predicted[-1] == "bad"


@pytest.mark.parametrize("texts", [["goodab"], ["goodab"] * 30, ["", "?"], ["goodab", "", "badab"]])
@pytest.mark.parametrize("multi_label", [False, True])
def test_a_corpus_with_next_to_nothing_gives_finite_probabilities(texts, multi_label):
    classifier = train(TONE, texts, multi_label=multi_label).classifier
    assert np.isfinite(classifier.predict_proba(["goodac", "other", ""])).all()


@pytest.fixture
def problem():
    options, keywords = Options(encoder="words"), {**TONE, "without keywords": []}
    corpus = prepare(build_featurizer(keywords, options), reviews(120)[0], options)
    return teaching.with_encoder(corpus, options)[0]


def test_similarities_are_standardised(problem):
    weights, biases = keyword_similarity(problem)
    similarities = np.concatenate(problem.vectors) @ weights + biases
    np.testing.assert_allclose(similarities.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(similarities.std(axis=0), [1, 1, 0], atol=1e-5)


def test_the_regression_on_terms_is_scikit_learns_ridge(problem, monkeypatch):
    monkeypatch.setattr(distillation, "STEPS", 60)
    values = np.vstack([widen(f.terms, f.values, problem.n_terms).toarray() for f in problem.folds])
    rows = values * np.log((len(values) + 1) / (1 + np.count_nonzero(values, axis=0)))
    scores = np.concatenate(problem.vectors)[:, :3]
    penalty = distillation.PENALTY * (rows**2).sum(axis=1).mean()
    ridge = Ridge(penalty, fit_intercept=False).fit(rows, scores - scores.mean(axis=0))
    expected = ridge.predict(rows) - ridge.predict(rows).mean(axis=0) + scores.mean(axis=0)

    weights, biases = distillation.TermRegression(problem).fit(scores)
    np.testing.assert_allclose(values @ weights + biases, expected, atol=1e-4)
