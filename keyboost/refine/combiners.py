"""The stack's second layer. It corrects a plain blend of the first layer's scores.

Starting from the blend, rather than from zero, keeps it reliable for categories with few rows.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.extras import require
from keyboost.refine.blending import fit_correction
from keyboost.refine.examples import Examples
from keyboost.refine.options import RefineOptions

# A score that hardly varies differs mostly by fold, and scaling it up would magnify that.
LEAST_DEVIATION = 0.5
# Few, shallow and slow-learning trees: the blend leaves little but noise to fit.
TREE_ROUNDS = 60
TREE_PARAMETERS = {"max_depth": 3, "eta": 0.05, "colsample_bytree": 0.5, "min_child_weight": 3}


class Combiner(ABC):
    libraries: ClassVar[tuple[str, ...]] = ()  # those that it needs from the extra "stack"

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    @staticmethod
    @abstractmethod
    def learn(
        features: Floats, blend: Floats, examples: Examples, options: RefineOptions
    ) -> dict[str, Any]:
        """Train, and return the plain data that the constructor takes."""

    @abstractmethod
    def scores(self, features: Floats, blend: Floats) -> Floats:
        """Shape (texts, labels), like `blend`."""


class Logistic(Combiner):
    @staticmethod
    def learn(
        features: Floats, blend: Floats, examples: Examples, options: RefineOptions
    ) -> dict[str, Any]:
        mean, deviation = features.mean(axis=0), np.maximum(features.std(axis=0), LEAST_DEVIATION)
        standard = np.column_stack([(features - mean) / deviation, np.ones(len(features))])
        fitted = fit_correction(standard, blend, examples)
        weights = fitted[:-1] / deviation[:, np.newaxis]
        return {"weights": weights, "bias": fitted[-1] - mean @ weights}

    def scores(self, features: Floats, blend: Floats) -> Floats:
        scores: Floats = blend + features @ self.data["weights"] + self.data["bias"]
        return scores


class Trees(Combiner):
    libraries = ("xgboost",)

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self._booster = require("xgboost", "stack").Booster()
        self._booster.load_model(bytearray(data["booster"]))

    @staticmethod
    def learn(
        features: Floats, blend: Floats, examples: Examples, options: RefineOptions
    ) -> dict[str, Any]:
        xgboost = require("xgboost", "stack")
        rows = xgboost.DMatrix(
            features, examples.labels, weight=examples.weights, base_margin=blend
        )
        task = {"objective": "multi:softprob", "num_class": len(examples.paths)}
        running = {"seed": options.seed, "nthread": options.jobs or 0}
        booster = xgboost.train({**TREE_PARAMETERS, **task, **running}, rows, TREE_ROUNDS)
        return {"booster": bytes(booster.save_raw())}

    def scores(self, features: Floats, blend: Floats) -> Floats:
        margins = self._booster.inplace_predict(features, predict_type="margin", base_margin=blend)
        return np.asarray(margins, np.float64)
