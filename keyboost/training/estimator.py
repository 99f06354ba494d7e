"""keyboost as a scikit-learn estimator on raw texts."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from keyboost.base.arrays import Floats
from keyboost.base.signatures import init_signature_of
from keyboost.categories.taxonomy import KeywordSource
from keyboost.files import StrPath
from keyboost.settings import Options
from keyboost.training.pipeline import train


@dataclass(frozen=True)
class _Parameters(Options):
    keywords: KeywordSource


class KeywordClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from keywords alone: a keyword file, or a dict from each category to a list.

    The other parameters are those of `keyboost.train`. After `fit`, `classes_` holds the sorted
    labels, `labels_` the label of each training text, and `classifier_` the `Classifier`.
    """

    @init_signature_of(_Parameters)
    def __init__(self, keywords: KeywordSource, **settings: Any) -> None:
        """The other keyword arguments are the fields of `keyboost.settings.Options`.

        Args:
            keywords: The path of a keyword file, or a dict from each category to its keywords.
        """
        # scikit-learn wants each parameter stored as it came, and checked only by `fit`.
        defaults = {field.name: field.default for field in fields(Options)}
        self.__dict__.update(defaults, keywords=keywords, **settings)

    def fit(self, X: Iterable[object], y: object = None) -> "KeywordClassifier":  # noqa: N803
        """`y` is ignored, so that scoring against it stays honest; `labels` is for training."""
        training = train(texts=X, **self.get_params())
        self.classifier_ = training.classifier
        self.classes_, self._columns = np.unique(
            np.array(self.classifier_.labels, dtype=object), return_index=True
        )
        self.labels_ = np.array(training.predictions().predicted, dtype=object)
        return self

    def fit_predict(self, X: Iterable[object], y: object = None) -> NDArray[Any]:  # noqa: N803
        return self.fit(X).labels_

    def predict(self, X: Iterable[object]) -> NDArray[Any]:  # noqa: N803
        """One label for each text, and "" for a text with no evidence."""
        check_is_fitted(self)
        predictions = self.classifier_.label(
            X, self.get_params()["min_confidence"], with_keywords=False
        )
        return np.array(predictions.predicted, dtype=object)

    def predict_proba(self, X: Iterable[object]) -> Floats:  # noqa: N803
        """Shape (texts, classes). A text with no evidence gets a row of zeros."""
        check_is_fitted(self)
        return self.classifier_.predict_proba(X)[:, self._columns]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model file that `Classifier` and `keyboost predict` open."""
        check_is_fitted(self)
        self.classifier_.save(path, force=force)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        return tags
