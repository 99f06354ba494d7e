"""Stacking: a second layer learns from the out-of-fold scores of a first."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats, Sparse
from keyboost.base.extras import require
from keyboost.base.progress import track
from keyboost.bayes.scoring import softmax
from keyboost.categories.tree import CategoryPath
from keyboost.models.model import Model
from keyboost.refine.blending import fit_blend
from keyboost.refine.blocks.block import Block
from keyboost.refine.combiners import Combiner
from keyboost.refine.estimators import BERNOULLI, LOGISTIC, MULTINOMIAL, SVM, Estimator, train
from keyboost.refine.examples import Examples
from keyboost.refine.options import BLOCKS, COMBINERS, RefineOptions
from keyboost.refine.scorer import Scorer
from keyboost.refine.splits import FOLDS, split
from keyboost.refine.tfidf import Tfidf

TFIDF_ESTIMATORS = (LOGISTIC, BERNOULLI, MULTINOMIAL, SVM)
DEFAULT_COMBINER = "logistic"


@dataclass
class StackModel(Model):
    kind = "stack"

    paths: list[CategoryPath]
    tfidf: Tfidf
    blocks: dict[str, Block]
    scorers: list[list[Scorer]]  # those of the TF-IDF, then those of each block
    shares: Floats  # the weight of each scorer in the blend
    combiner_name: str
    combiner: Combiner
    vetoes: Floats  # -inf for each category that had no rows

    def probabilities(self, texts: Sequence[str]) -> Floats:
        rows = self.tfidf.transform(texts)
        views = [rows, *(block.transform(texts) for block in self.blocks.values())]
        by_view = zip(views, self.scorers, strict=True)
        first = [scorer.scores(view) for view, scorers in by_view for scorer in scorers]
        blend = np.stack(first, axis=-1) @ self.shares
        scores = self.combiner.scores(_second_features(first, views, self.scorers), blend)
        return softmax(scores + self.vetoes) * self.tfidf.has_evidence(rows)[:, np.newaxis]

    def to_data(self) -> dict[str, Any]:
        return {
            "paths": self.paths,
            **self.tfidf.to_data(),
            "blocks": {name: block.data for name, block in self.blocks.items()},
            "scorers": [[scorer._asdict() for scorer in scorers] for scorers in self.scorers],
            "shares": self.shares,
            "combiner_name": self.combiner_name,
            "combiner": self.combiner.data,
            "vetoes": self.vetoes,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "StackModel":
        return cls(
            list(map(tuple, data["paths"])),
            Tfidf.from_data(data),
            {name: _find(BLOCKS[name])(block) for name, block in data["blocks"].items()},
            [[Scorer(**scorer) for scorer in scorers] for scorers in data["scorers"]],
            data["shares"],
            data["combiner_name"],
            _find(COMBINERS[data["combiner_name"]])(data["combiner"]),
            data["vetoes"],
        )


def fit(examples: Examples, options: RefineOptions) -> StackModel:
    combiner_name = options.combiner or DEFAULT_COMBINER
    combiner_type: type[Combiner] = _find(COMBINERS[combiner_name])
    block_types = {name: _find(BLOCKS[name]) for name in BLOCKS if name in options.blocks}

    tfidf, rows = Tfidf.learn(examples.texts, options)
    blocks: dict[str, Block] = {}
    views = [rows]
    for name in track(
        block_types, "Blocks", len(block_types), options.progress and any(block_types)
    ):
        blocks[name] = block_types[name](block_types[name].learn(examples.texts, options))
        views.append(blocks[name].transform(examples.texts))
    estimators = [TFIDF_ESTIMATORS, *(block.estimators for block in blocks.values())]

    tasks = [(view, each) for view, own in zip(views, estimators, strict=True) for each in own]
    first = [
        out_of_fold_scores(estimator, view, examples, options.seed)
        for view, estimator in track(tasks, "Folds", len(tasks), options.progress)
    ]
    scorers = [
        [train(estimator, view, examples, options.seed) for estimator in own]
        for view, own in zip(views, estimators, strict=True)
    ]

    stacked = np.stack(first, axis=-1)
    shares = fit_blend(stacked, examples)
    features = _second_features(first, views, scorers)
    combiner = combiner_type(combiner_type.learn(features, stacked @ shares, examples, options))
    return StackModel(
        examples.paths, tfidf, blocks, scorers, shares, combiner_name, combiner, examples.vetoes()
    )


def out_of_fold_scores(
    estimator: Estimator, features: Floats | Sparse, examples: Examples, seed: int
) -> Floats:
    """Each row's scores from an estimator that saw neither it nor a copy of it."""
    scores = np.zeros((len(examples), len(examples.paths)))
    for seen, held_out in split(examples.texts, examples.labels, FOLDS, seed):
        scorer = train(estimator, features[seen], examples.take(seen), seed)
        scores[held_out] = scorer.scores(features[held_out])
    return scores


def _second_features(first: list[Floats], views: list[Any], scorers: list[list[Scorer]]) -> Floats:
    """The first layer's scores, and the features of the blocks that have no estimator."""
    unscored = (view for view, own in zip(views, scorers, strict=True) if not own)
    return np.hstack([*first, *unscored])


def _find(name: str) -> Any:
    """The class of a block or a combiner. A missing library is reported now, before any work."""
    found = resolve_name(f"keyboost.refine.{name}")
    for library in found.libraries:
        require(library, "stack")
    return found
