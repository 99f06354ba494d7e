"""Learning from the user's labels what naive Bayes gets wrong.

A few hundred labels vanish among the counts of a large corpus. So after each E-step, a logistic
regression on the labelled texts alone, with their held-out scores as an offset, finds what to add
to every text's scores. The next M-step spreads that to terms which no labelled text has.
"""

import numpy as np
import scipy

from keyboost.base.arrays import Floats, widen
from keyboost.bayes.problem import NONE, Parameters, Problem
from keyboost.bayes.scoring import TINY, softmax

# Tuned on review sheets of 300 rows: how firmly the offsets are read, and the prior variances
# of the correction of a typical text through its terms, and of each label's bias.
OFFSET_SHARPNESS = 1.3
TERM_VARIANCE = 2.0
BIAS_VARIANCE = 0.6
# The fit is cubic in the number of texts. More labels than this carry weight in the counts.
MOST_TEXTS = 2_000
STEPS = 30
JITTER = 1e-4


class Correction:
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

    def fit(self, given: list[Floats]) -> None:
        """`given` has the held-out scores of the labelled texts of each fold."""
        offsets = np.concatenate(given)[:MOST_TEXTS] * OFFSET_SHARPNESS
        # A label that one of the user's keywords rules out is an exception, and teaches nothing.
        targets = self._targets & np.isfinite(offsets)
        teaches = targets.any(axis=1, keepdims=True)

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(targets.shape)
            posteriors = softmax(offsets + self._root @ weights) * teaches
            # A text of no category may be in any background component.
            wanted = (posteriors + TINY) * targets
            loss = (flat @ flat) / 2 - np.log(wanted.sum(axis=1)[teaches[:, 0]]).sum()
            errors = posteriors - wanted / np.maximum(wanted.sum(axis=1, keepdims=True), TINY)
            return loss, (self._root.T @ errors + weights).ravel()

        start, options = np.zeros(targets.size), {"maxiter": STEPS}
        best = scipy.optimize.minimize(
            loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
        )
        dual = scipy.linalg.solve_triangular(self._root.T, best.x.reshape(targets.shape))
        dual /= OFFSET_SHARPNESS
        self._term_scores = (self._terms_of_texts @ dual).astype(np.float32)
        bias = BIAS_VARIANCE * dual.sum(axis=0)
        # A bias may shrink a label but not swell one, which would soon own every bland text.
        self._bias = np.minimum(bias - np.median(bias), 0).astype("f4")

    def scores(self, k: int) -> Floats:
        fold = self._folds[k]
        scores: Floats = fold.values @ self._term_scores.take(fold.terms, axis=0) + self._bias
        return scores

    def added_to(self, parameters: Parameters) -> Parameters:
        return parameters._replace(
            term_scores=parameters.term_scores + self._term_scores,
            prior_scores=parameters.prior_scores + self._bias,
        )
