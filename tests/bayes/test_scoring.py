import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost.bayes.scoring import DOUBTFUL_SHARPNESS, FIRM_SHARPNESS, calibrate

pytestmark = pytest.mark.filterwarnings("error")


def by_a_plain_loop(scores, keyword_scores, doubt, none_doubt):
    n_labels = len(keyword_scores)
    totals = [scores[n] + keyword_scores[n] for n in range(n_labels)]
    if background := scores[n_labels:]:
        if doubt is not None and max(background) > max(totals):
            doubt = none_doubt
        totals.append(max(background))

    def posterior(label, sharpness):
        total = sum(math.exp(sharpness * score) for score in totals)
        return math.exp(sharpness * totals[label]) / total if total else 0

    if doubt is None:
        return [posterior(n, 1) for n in range(n_labels)]
    return [
        (1 - doubt) * posterior(n, FIRM_SHARPNESS) + doubt * posterior(n, DOUBTFUL_SHARPNESS)
        for n in range(n_labels)
    ]


def test_none_is_as_likely_as_the_best_background_component():
    scores, keyword_scores = np.log([1, 1, 4, 2]), np.log([3, 1])
    assert calibrate(scores, keyword_scores, None) == pytest.approx([3 / 8, 1 / 8])


@given(
    seed=st.integers(0, 1000),
    n_labels=st.integers(1, 4),
    n_background=st.integers(0, 3),
    doubt=st.none() | st.floats(0, 1),
    none_doubt=st.floats(0, 1),
)
def test_calibration_equals_a_plain_loop(seed, n_labels, n_background, doubt, none_doubt):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 3, (10, n_labels + n_background))
    keyword_scores = rng.choice([0, 0, 2, -np.inf], (10, n_labels))
    rows = list(zip(scores, keyword_scores, strict=True))
    expected = [by_a_plain_loop(a.tolist(), b.tolist(), doubt, none_doubt) for a, b in rows]
    one_by_one = [calibrate(a, b, doubt, none_doubt) for a, b in rows]
    np.testing.assert_allclose(one_by_one, expected, atol=1e-9)
    np.testing.assert_allclose(
        calibrate(scores, keyword_scores, doubt, none_doubt), expected, 0, 1e-9
    )


def test_large_scores_do_not_overflow():
    scores = np.array([[1e6, -1e6, 0], [-1e6, -1e6, 1e6]], np.float32)
    probabilities = calibrate(scores, np.zeros((2, 2), np.float32), 0.3, 0.1)
    np.testing.assert_allclose(probabilities, [[1, 0], [0, 0]], atol=1e-6)
