"""The default: one linear model on TF-IDF, a blend of an SVM and multinomial naive Bayes.

The two make different mistakes, so the blend beats both. Its shares are fitted on held-out rows,
which also turns the scores into probabilities. For label sets, see `label_sets`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Ints
from keyboost.base.progress import track
from keyboost.bayes.scoring import softmax
from keyboost.categories.tree import CategoryPath
from keyboost.models.model import Model, Reason
from keyboost.models.set_ranking import with_parents
from keyboost.models.tasks import Task
from keyboost.refine.blending import fit_blend
from keyboost.refine.estimators import MULTINOMIAL, SVM, train
from keyboost.refine.examples import Examples
from keyboost.refine.label_sets import fit_label_sets
from keyboost.refine.options import RefineOptions
from keyboost.refine.scorer import Scorer
from keyboost.refine.splits import FOLDS, split
from keyboost.refine.tfidf import Tfidf

ESTIMATORS = (SVM, MULTINOMIAL)
# The blend is fitted with a trial model. It gets this share of the rows up to a limit, or else this
# many for each label. Further rows would cost time and hardly change the blend.
TRIAL_SHARE, MOST_TRIAL_ROWS, TRIAL_ROWS_PER_LABEL = 0.25, 10_000, 100
# Scores grow about as this power of the rows seen, so the full model needs smaller shares.
SCORE_GROWTH = 0.3


@dataclass
class LinearModel(Model):
    kind = "linear"

    paths: list[CategoryPath]
    tfidf: Tfidf
    weights: Floats  # (features, labels)
    bias: Floats
    task: Task = Task.SINGLE_LABEL

    def probabilities(self, texts: Sequence[str]) -> Floats:
        rows = self.tfidf.transform(texts)
        scores = Scorer([self.weights], [self.bias]).scores(rows)
        if self.task is Task.MULTI_LABEL:
            probabilities = with_parents(scipy.special.expit(scores), self.paths)
        else:
            probabilities = softmax(scores)
        return probabilities * self.tfidf.has_evidence(rows)[:, np.newaxis]

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        def lead_in(scores: Floats) -> Any:
            one, other = (0 if side is None else scores[..., side] for side in (label, rival))
            return one - other

        row = self.tfidf.transform([text])
        leads = row.data * lead_in(self.weights[row.indices])
        names = self.tfidf.terms.terms + self.tfidf.pairs.terms
        lead_of: dict[str, float] = {}  # A word of two characters is also a pair.
        for column, lead in zip(row.indices.tolist(), leads.tolist(), strict=True):
            lead_of[names[column]] = lead_of.get(names[column], 0.0) + lead
        prior = Reason("prior", "category size", float(lead_in(self.bias)))
        return [*(Reason("term", name, lead) for name, lead in lead_of.items()), prior]

    def to_data(self) -> dict[str, Any]:
        arrays = {"weights": self.weights, "bias": self.bias}
        return {"paths": self.paths, "task": self.task.value, **self.tfidf.to_data(), **arrays}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "LinearModel":
        paths = list(map(tuple, data["paths"]))
        task = Task(data.get("task", Task.SINGLE_LABEL))  # Format 1 has no such key.
        return cls(paths, Tfidf.from_data(data), data["weights"], data["bias"], task)


def fit(examples: Examples, options: RefineOptions) -> LinearModel:
    tfidf, rows = Tfidf.learn(examples.texts, options)
    if examples.sets is not None:
        weights, bias = fit_label_sets(rows, examples, options)
        return LinearModel(examples.paths, tfidf, weights, bias, Task.MULTI_LABEL)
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
    """The rows to train the trial model on, and the rows to hold out."""
    seen, held_out = split(examples.texts, examples.labels, FOLDS, seed)[0]
    most = min(int(TRIAL_SHARE * len(seen)), MOST_TRIAL_ROWS)
    most = max(most, TRIAL_ROWS_PER_LABEL * len(examples.paths))
    return np.random.default_rng(seed).permutation(seen)[:most], held_out
