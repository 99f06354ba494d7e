import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost.bayes.growth import growth_penalties


def by_a_plain_loop(scores, matches, recall):
    penalties = []
    for label, rate in enumerate(recall):
        n_matched, margins = 0, []
        for row, hits in zip(scores.tolist(), matches.tolist(), strict=True):
            if row[label] == max(row):
                if hits[label]:
                    n_matched += 1
                else:
                    margins.append(row[label] - max(row[len(recall) :]))
        allowed = int((n_matched + 1) * (1 - rate) / rate)
        refused = sorted(margins, reverse=True)[allowed:]
        penalties.append(max(refused, default=0))
    return penalties


def test_the_penalty_is_the_margin_of_the_best_text_that_does_not_fit():
    # One text matches, and one more is assumed, so a recall of a half allows two unmatched texts.
    scores = np.array([[1.0, 0], [9, 0], [7, 0], [4, 1], [2, 0], [0, 5]])
    matches = np.array([[1], [0], [0], [0], [0], [1]])
    assert growth_penalties([(scores, matches)], np.array([0.5])).tolist() == [3]
    assert growth_penalties([(scores, matches)], np.array([0.25])).tolist() == [0]


@given(
    seed=st.integers(0, 1000),
    n_texts=st.integers(0, 80),
    n_background=st.integers(1, 3),
    recall=st.lists(st.floats(0.05, 1), min_size=1, max_size=4),
    n_folds=st.integers(1, 4),
)
def test_the_penalties_equal_those_of_a_plain_loop(seed, n_texts, n_background, recall, n_folds):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(n_texts, len(recall) + n_background))
    matches = rng.random((n_texts, len(recall))) < 0.2
    scores[:, : len(recall)][rng.random(matches.shape) < 0.1] = -np.inf  # vetoes
    folds = zip(np.array_split(scores, n_folds), np.array_split(matches, n_folds), strict=True)
    expected = by_a_plain_loop(scores, matches, recall)
    assert growth_penalties(folds, np.array(recall)) == pytest.approx(expected, rel=1e-5)
