"""The classic method against its six steps, written out in plain loops."""

import math
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import keyboost
from keyboost.bayes.shrinkage import Counts, Shrinkage
from keyboost.settings import METHODS

# Uneven depths, a parent that is a label, one that is not, and a keyword that never matches.
KEYWORDS = {
    "art": ["paint"],
    "money": ["bank"],
    "money/stock": ["share"],
    "sport/ball/golf": ["putt"],
    "sport/ball/tennis": ["serve"],
    "sport/chess": ["gambit"],
    "sport/ski": ["slalom"],
}
LABELS = list(KEYWORDS)
# Each text with its preliminary label.
CORPUS = [
    ("the paint brush canvas canvas", "art"),
    ("the paint oil price", "art"),
    ("the bank loan rate rate rate", "money"),
    ("the bank loan rate rate rate", "money"),
    ("the bank share price", "money/stock"),
    ("the share price oil a putt", "money/stock"),
    ("the putt green club win", "sport/ball/golf"),
    ("the serve net win", "sport/ball/tennis"),
    ("the serve racket net paint", "sport/ball/tennis"),
    ("the slalom snow win", "sport/ski"),
    ("the green club club", None),
    ("the oil canvas a gallery", None),
    ("the rate price", None),
    ("snow lift", None),
    ("", None),
]
TEXTS = [text for text, _ in CORPUS]
WORDS = sorted({word for text in TEXTS for word in text.split()} - {"the"})  # "the" passes max_df
PROBES = [*TEXTS[:-1], *WORDS, "win win price unseen"]


def is_under(label, node):
    return f"{label}/".startswith(f"{node}/")


def counts_of(text):
    return Counter(word for word in text.split() if word in WORDS)


def smoothed(counts):
    return {word: (1 + counts[word]) / (len(WORDS) + counts.total()) for word in WORDS}


def soft_counts(memberships, labels):
    counts = Counter()
    for text, membership in memberships:
        for word, count in counts_of(text).items():
            counts[word] += count * sum(membership[label] for label in labels)
    return counts


def path_estimates(memberships, label):
    """Step 3: the leaf, each parent over it (itself too, if it is one), the root, uniform."""
    parents = {other[:end] for other in LABELS for end, mark in enumerate(other) if mark == "/"}
    nodes = [[label]] + [
        [other for other in LABELS if is_under(other, parent)]
        for parent in sorted(parents)
        if is_under(label, parent)
    ]
    counts = [soft_counts(memberships, node) for node in nodes]
    return list(map(smoothed, [*counts, counts_of(" ".join(TEXTS)), Counter()]))


def mixed(weights, estimates, word):
    return sum(weight * level[word] for weight, level in zip(weights, estimates, strict=True))


def relearnt(weights, estimates, counts):
    """Step 5, from the last round's weights and estimates."""
    if not counts.total():
        return weights
    return [
        sum(counts[w] * weight * level[w] / mixed(weights, estimates, w) for w in WORDS)
        / counts.total()
        for weight, level in zip(weights, estimates, strict=True)
    ]


def posterior(text, prior, word_given):
    joint = {
        label: prior[label]
        * math.prod(word_given[label][word] ** n for word, n in counts_of(text).items())
        for label in LABELS
    }
    return Counter({label: value / sum(joint.values()) for label, value in joint.items()})


def textbook(rounds):
    """P(c) and P(w|c) after so many rounds."""
    memberships = [(text, Counter([label])) for text, label in CORPUS if label]
    prior, weights, estimates, word_given = {}, {}, {}, {}
    for number in range(rounds):
        for label in LABELS:
            size = sum(membership[label] for _, membership in memberships)
            prior[label] = (1 + size) / (len(LABELS) + len(memberships))
            levels = path_estimates(memberships, label)
            weights[label] = (
                relearnt(weights[label], estimates[label], soft_counts(memberships, [label]))
                if number
                else [1 / len(levels)] * len(levels)
            )
            estimates[label] = levels
            word_given[label] = {word: mixed(weights[label], levels, word) for word in WORDS}
        memberships = [(text, posterior(text, prior, word_given)) for text in TEXTS]
    return prior, word_given


def classic(rounds, **options):
    return keyboost.train(KEYWORDS, TEXTS, iters=rounds, method="classic", **options)


def test_the_preliminary_labels_are_those_of_step_one():
    assert classic(0).predictions().predicted == [label or "" for _, label in CORPUS]


@pytest.mark.parametrize("rounds", [1, 2, 3, 6])
def test_classic_equals_the_equations(rounds):
    parameters = textbook(rounds)
    expected = [list(posterior(text, *parameters).values()) for text in PROBES]
    np.testing.assert_allclose(classic(rounds).classifier.predict_proba(PROBES), expected, 1e-4)


def test_without_shrinkage_one_round_is_multinomial_naive_bayes():
    texts, labels = zip(*(row for row in CORPUS if row[1]), strict=True)
    counts = CountVectorizer(vocabulary=WORDS, analyzer=str.split).transform
    prior = [(1 + labels.count(label)) / (len(LABELS) + len(labels)) for label in LABELS]
    bayes = MultinomialNB(alpha=1, class_prior=prior).partial_fit(counts(texts), labels, LABELS)
    ours = classic(1, shrinkage=False).classifier.predict_proba(PROBES)
    np.testing.assert_allclose(ours, bayes.predict_proba(counts(PROBES)), 1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_siblings_word_is_likelier_than_another_branchs(method):
    """The golf and art texts mirror each other, so only the tree tells their words apart."""
    keywords = {"sport/golf": ["putt"], "sport/tennis": ["serve"], "art/oil": ["paint"]}
    keywords["art/clay"] = ["kiln"]
    texts = ["putt green", "serve net", "paint canvas", "kiln pot"]

    def odds_of_tennis(**options):
        training = keyboost.train(keywords, texts, iters=1, method=method, min_df=1, **options)
        rankings = training.classifier.predict_texts(["green", "canvas"], top_n=4)
        sibling, stranger = (dict(ranking)["sport/tennis"] for ranking in rankings)
        return sibling / stranger

    assert odds_of_tennis() > 1.05
    assert odds_of_tennis(shrinkage=False) == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_weights_and_distributions_sum_to_one(method):
    by_label = np.random.default_rng(0).integers(0, 5, (30, 4)).astype(np.float32)
    counts = Counts(np.arange(30), by_label, by_label.sum(axis=0))
    ancestors = np.array([[0, 0, 0, -1], [1, 1, -1, -1]])
    shrinkage = Shrinkage(ancestors, by_label.sum(axis=1), METHODS[method])
    for _ in range(3):
        np.testing.assert_allclose(shrinkage.weights.sum(axis=0), 1, 1e-5)
        mixture = shrinkage.mixture(counts, shrinkage.weights)
        np.testing.assert_allclose(mixture.sum(axis=0), 1, 1e-5)
        shrinkage.learn(shrinkage.credit(counts, by_label))
