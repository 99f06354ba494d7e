import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from keyboost.bayes import correction
from keyboost.bayes.keywords import RuleTable
from keyboost.bayes.problem import Fold, Given, Problem


def fitted(counts, hits, labels, rules):
    n_texts, n_terms = counts.shape
    given = Given(np.arange(n_texts), labels)
    fold = Fold(np.arange(n_terms), csr_array(counts), csr_array(hits), given)
    ours = correction.Correction(Problem([fold], n_terms, None, rules, None))
    ours.fit([np.zeros((n_texts, rules.targets.shape[1]))])
    return ours


def tf_idf(counts):
    values = counts * np.log((len(counts) + 1) / (1 + (counts > 0).sum(axis=0)))
    return values * np.sqrt(correction.TERM_VARIANCE / (values**2).sum(axis=1).mean())


def test_without_offsets_the_correction_is_logistic_regression_on_tf_idf(monkeypatch):
    monkeypatch.setattr(correction, "STEPS", 500)
    rng = np.random.default_rng(0)
    counts, labels = rng.poisson(0.5, (40, 12)).astype("f4"), rng.integers(3, size=40)
    rules = RuleTable(np.zeros((0, 3), bool), np.zeros(0, bool), np.zeros(0))
    ours = fitted(counts, np.zeros((40, 0)), labels, rules)

    features = np.column_stack([tf_idf(counts), np.full(40, correction.BIAS_VARIANCE**0.5)])
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels)
    weights = theirs.coef_.T / correction.OFFSET_SHARPNESS
    biases = weights[-1] * features[0, -1]
    biases -= np.median(biases)
    biases[biases > 0] *= correction.POSITIVE_BIAS_SHARE
    expected = tf_idf(counts) @ weights[:-1] + biases
    np.testing.assert_allclose(ours.scores(0), expected, atol=2e-3)


def test_the_changes_of_the_keywords_are_coefficients_of_the_same_regression(monkeypatch):
    monkeypatch.setattr(correction, "STEPS", 500)
    rng = np.random.default_rng(0)
    counts, labels = rng.poisson(0.5, (80, 12)).astype("f4"), rng.integers(2, size=80)
    # Both are keywords of label 1. The first is mostly right, and the second mostly wrong.
    hits = (rng.random((80, 2)) < np.array([[0.1, 0.5], [0.5, 0.1]])[labels]).astype("f4")
    rules = RuleTable(np.array([[False, True]] * 2), np.zeros(2, bool), np.ones(2))
    ours = fitted(counts, hits, labels, rules)

    # The difference of two labels' coefficients has twice the variance of either.
    own, shared = correction.KEYWORD_VARIANCE**0.5, correction.ALL_KEYWORDS_VARIANCE**0.5
    of_text = np.column_stack([tf_idf(counts), np.full(80, correction.BIAS_VARIANCE**0.5)])
    features = np.column_stack([of_text * 2**0.5, hits * own, hits.sum(axis=1) * shared])
    [weights] = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels).coef_
    expected = (weights[-3:-1] * own + weights[-1] * shared) / correction.OFFSET_SHARPNESS
    np.testing.assert_allclose(ours.rule_changes, expected, atol=5e-3)
    assert ours.rule_changes[0] > 0 > ours.rule_changes[1]
