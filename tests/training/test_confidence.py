"""Held-out scores and calibration, on corpora that are hard enough to have errors."""

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("error")


def calibration_error(confidence, is_right):
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins)


@pytest.mark.parametrize(
    ("n_other", "stray"), [(0, 0.15), (6, 0.05)], ids=["all on topic", "half off topic"]
)
def test_the_confidence_is_the_share_of_right_labels(make_corpus, n_other, stray):
    off_topic = {f"topic {n}": 300 for n in range(n_other)}
    corpus = make_corpus(dict.fromkeys("abcdef", 300), off_topic, own=0.4, stray=stray)
    result = corpus.train().predictions()
    is_right = result.predicted == corpus.gold
    assert 0.8 < is_right.mean() < 0.99
    assert calibration_error(np.array(result.confidence), is_right) < 0.08


def test_a_small_corpus_does_not_freeze_its_first_mistakes(make_corpus):
    """Scored by counts that include it, a text confirms whatever label it got first."""
    corpus = make_corpus(dict.fromkeys("abcdef", 40), own=0.3)
    assert (corpus.labels(iters=0) == corpus.gold).mean() < 0.35
    assert (corpus.labels() == corpus.gold).mean() > 0.6


def test_a_category_that_nothing_reaches_lowers_the_confidence(make_corpus):
    corpus = make_corpus({"a": 200, "b": 200, "c": 200})
    before = corpus.train().predictions()
    corpus.keywords.update(d=["absent"], e=["missing"])
    after = corpus.train().predictions()
    assert (after.predicted == corpus.gold).mean() > 0.95
    assert np.mean(after.confidence) < np.mean(before.confidence) - 0.1
