"""The default: one linear model on TF-IDF, a blend of an SVM and multinomial naive Bayes.

The two err on different texts, so the blend beats both. Its shares are fitted on held-out rows,
which also turns the scores into probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.progress import track
from keyboost.bayes.scoring import softmax
from keyboost.categories.tree import CategoryPath
from keyboost.models.model import Model, Reason
from keyboost.refine.blending import fit_blend
from keyboost.refine.estimators import MULTINOMIAL, SVM, train
from keyboost.refine.examples import Examples
from keyboost.refine.options import RefineOptions
from keyboost.refine.scorer import Scorer
from keyboost.refine.splits import FOLDS, split
from keyboost.refine.tfidf import Tfidf

ESTIMATORS = (SVM, MULTINOMIAL)
# The shares change little with more rows than the larger of these, and the time does.
TRIAL_SHARE, TRIAL_ROWS_PER_LABEL = 0.25, 100
# Scores grow about as this power of the rows seen, so the full model needs smaller shares.
SCORE_GROWTH = 0.3


@dataclass
class LinearModel(Model):
    kind = "linear"

    paths: list[CategoryPath]
    tfidf: Tfidf
    weights: Floats  # (features, labels)
    bias: Floats

    def probabilities(self, texts: Sequence[str]) -> Floats:
        rows = self.tfidf.transform(texts)
        scores = Scorer([self.weights], [self.bias]).scores(rows)
        return softmax(scores) * self.tfidf.has_evidence(rows)[:, np.newaxis]

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        row = self.tfidf.transform([text])
        leads = row.data * (self.weights[row.indices, label] - self.weights[row.indices, rival])
        names = self.tfidf.terms.terms + self.tfidf.pairs.terms
        lead_of: dict[str, float] = {}  # A word of two characters is also a pair.
        for column, lead in zip(row.indices.tolist(), leads.tolist(), strict=True):
            lead_of[names[column]] = lead_of.get(names[column], 0.0) + lead
        prior = Reason("prior", "category size", float(self.bias[label] - self.bias[rival]))
        return [*(Reason("term", name, lead) for name, lead in lead_of.items()), prior]

    def to_data(self) -> dict[str, Any]:
        arrays = {"weights": self.weights, "bias": self.bias}
        return {"paths": self.paths, **self.tfidf.to_data(), **arrays}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "LinearModel":
        paths = list(map(tuple, data["paths"]))
        return cls(paths, Tfidf.from_data(data), data["weights"], data["bias"])


def fit(examples: Examples, options: RefineOptions) -> LinearModel:
    tfidf, rows = Tfidf.learn(examples.texts, options)
    seen, held_out = _trial_rows(examples, options.seed)
    scores, scorers = [], []
    for estimator in track(ESTIMATORS, "Training", len(ESTIMATORS), options.progress):
        trial = train(estimator, rows[seen], examples.take(seen), options.seed)
        scores.append(trial.scores(rows[held_out]))
        scorers.append(train(estimator, rows, examples, options.seed))
    shares = fit_blend(np.stack(scores, axis=-1), examples.take(held_out)).astype(np.float32)
    shares *= (max(len(seen), 1) / len(examples)) ** SCORE_GROWTH
    (svm, bayes), (svm_share, bayes_share) = scorers, shares
    weights = svm_share * svm.weights[0] + bayes_share * bayes.weights[0]
    bias = svm_share * svm.biases[0] + bayes_share * bayes.biases[0]
    return LinearModel(examples.paths, tfidf, weights, bias + examples.vetoes())


def _trial_rows(examples: Examples, seed: int) -> tuple[Ints, Ints]:
    """Rows to train on and rows to hold out, only as many as two shares need."""
    seen, held_out = split(examples.texts, examples.labels, FOLDS, seed)[0]
    most = TRIAL_ROWS_PER_LABEL * len(examples.paths)
    return np.random.default_rng(seed).permutation(seen)[
        : max(most, int(TRIAL_SHARE * len(seen)))
    ], held_out
