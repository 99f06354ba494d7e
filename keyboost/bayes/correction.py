"""Learning from the user's labels what naive Bayes gets wrong.

A few hundred labels vanish among the counts of a large corpus. So after each E-step, a logistic
regression on the labelled texts alone, with their held-out scores as an offset, finds what to add
to every text's scores and to each keyword's weight. The next M-step spreads that to terms which no
labelled text has.
"""

import numpy as np
import scipy

from keyboost.base.arrays import Floats, widen
from keyboost.bayes.problem import NONE, Parameters, Problem
from keyboost.bayes.scoring import TINY, softmax

# The constants were tuned on review sheets of 300 rows. The offsets are multiplied by this.
OFFSET_SHARPNESS = 1.3
# The prior variances of the corrections: of a typical text's score through its terms, of each
# label's bias, of each keyword's weight, and of the weight of all keywords together.
TERM_VARIANCE = 3.0
BIAS_VARIANCE = 0.6
KEYWORD_VARIANCE = 4.0
ALL_KEYWORDS_VARIANCE = 1.0
# A label that got all of a positive bias would soon take every bland text.
POSITIVE_BIAS_SHARE = 0.3
# The fit is cubic in the number of texts. More labels than this carry weight in the counts.
MOST_TEXTS = 2_000
STEPS = 30
JITTER = 1e-4


class Correction:
    """After `fit`, `rule_changes` has what to add to the weight of each rule."""

    def __init__(self, problem: Problem) -> None:
        self._folds = problem.folds
        frequencies = problem.document_frequencies() + 1
        blocks = [widen(f.terms, f.values[f.given.rows], problem.n_terms) for f in self._folds]
        values = scipy.sparse.vstack(blocks, format="csr")[:MOST_TEXTS]
        labels = np.concatenate([fold.given.labels for fold in self._folds])[:MOST_TEXTS]
        components = np.arange(problem.n_components)
        components[problem.n_labels :] = NONE
        self._targets = labels[:, np.newaxis] == components

        # The regression is on TF-IDF, and is solved in its dual form, with a weight for each text.
        weighted = values.multiply(np.log((problem.size + 1) / frequencies) ** 2).tocsr()
        kernel = (weighted @ values.T).toarray()
        scale = TERM_VARIANCE / max(kernel.diagonal().mean(), TINY)
        self._terms_of_texts = (weighted * scale).T.tocsr()
        self._root = np.linalg.cholesky(
            kernel * scale + BIAS_VARIANCE + JITTER * np.eye(len(labels))
        )

        hits = [fold.hits[fold.given.rows] for fold in self._folds]
        self._hits = scipy.sparse.vstack(hits, format="csr")[:MOST_TEXTS]
        self._trust = problem.rules.trust * ~problem.rules.is_veto
        self._rule_targets = np.pad(problem.rules.targets, [(0, 0), (0, problem.n_background)])

    def fit(self, given: list[Floats]) -> None:
        """`given` has the held-out scores of the labelled texts of each fold."""
        offsets = np.concatenate(given)[:MOST_TEXTS] * OFFSET_SHARPNESS
        # A label that one of the user's keywords rules out is an exception, and teaches nothing.
        targets = self._targets & np.isfinite(offsets)
        teaches = targets.any(axis=1, keepdims=True)

        own_scale, shared_scale = KEYWORD_VARIANCE**0.5, ALL_KEYWORDS_VARIANCE**0.5

        def unpack(flat: Floats) -> tuple[Floats, Floats]:
            """The weights of the texts and the changes of the rules, from standardised values."""
            weights, own, shared = np.split(flat, [targets.size, len(flat) - 1])
            changes = self._trust * (own * own_scale + shared * shared_scale)
            return weights.reshape(targets.shape), changes

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            weights, changes = unpack(flat)
            by_keywords = self._hits @ (self._rule_targets * changes[:, np.newaxis])
            posteriors = softmax(offsets + self._root @ weights + by_keywords) * teaches
            # A text of no category may be in any background component.
            wanted = (posteriors + TINY) * targets
            loss = (flat @ flat) / 2 - np.log(wanted.sum(axis=1)[teaches[:, 0]]).sum()
            errors = posteriors - wanted / np.maximum(wanted.sum(axis=1, keepdims=True), TINY)
            by_text = (self._root.T @ errors).ravel()
            by_rule = self._trust * ((self._hits.T @ errors) * self._rule_targets).sum(axis=1)
            return loss, flat + np.r_[by_text, by_rule * own_scale, by_rule.sum() * shared_scale]

        start, options = np.zeros(targets.size + len(self._trust) + 1), {"maxiter": STEPS}
        best = scipy.optimize.minimize(
            loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
        )
        weights, self.rule_changes = unpack(best.x / OFFSET_SHARPNESS)
        dual = scipy.linalg.solve_triangular(self._root.T, weights)
        self._term_scores = (self._terms_of_texts @ dual).astype(np.float32)
        bias = BIAS_VARIANCE * dual.sum(axis=0)
        bias -= np.median(bias)
        self._bias = np.minimum(bias, bias * POSITIVE_BIAS_SHARE).astype(np.float32)

    def scores(self, k: int) -> Floats:
        fold = self._folds[k]
        scores: Floats = fold.values @ self._term_scores.take(fold.terms, axis=0) + self._bias
        return scores

    def added_to(self, parameters: Parameters) -> Parameters:
        return parameters._replace(
            term_scores=parameters.term_scores + self._term_scores,
            prior_scores=parameters.prior_scores + self._bias,
        )
