"""keyboost as a scikit-learn estimator on raw texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from keyboost.base.arrays import Floats
from keyboost.base.checks import as_texts
from keyboost.base.signatures import init_signature_of
from keyboost.categories.labels import LABEL_SEPARATOR
from keyboost.categories.taxonomy import KeywordSource
from keyboost.files import StrPath
from keyboost.settings import Options
from keyboost.training.pipeline import train
from keyboost.training.targets import NO_CLASS, ClassMap, class_map, indicator_labels


@dataclass(frozen=True)
class _Parameters(Options):
    keywords: KeywordSource


class KeywordClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that learns from keywords and unlabelled texts.

    Attributes:
        classes_: The meaning of each column of `predict_proba`: the sorted labels, or the classes
            of `y` if `fit` was given one.
        labels_: What training gave each of its texts, in the form that `predict` returns.
        classifier_: The trained `keyboost.Classifier`.

    >>> keywords = {"sport": ["goal"], "money": ["bank"]}
    >>> texts = ["a late goal", "the bank fell", "the bank's goal"]
    >>> KeywordClassifier(keywords, iters=0).fit(texts).predict(["own goal", "rain"]).tolist()
    ['sport', '']
    >>> model = KeywordClassifier(keywords, iters=0, multi_label=True).fit(texts)
    >>> model.classes_.tolist(), model.labels_.tolist()
    (['money', 'sport'], [[0, 1], [1, 0], [1, 1]])
    """

    min_confidence: float
    multi_label: bool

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
        """Train on the texts `X`.

        Args:
            X: A list of strings, or one column of a table.
            y: True labels, or with `multi_label` an indicator matrix. The model never learns from
                them, so that scores against them stay honest. They only choose the classes in
                which it answers. To learn from labels, give the parameter `labels`.
        """
        texts = as_texts(X)
        training = train(texts=texts, **self.get_params(deep=False))
        predicted = training.predictions().predicted
        self.classifier_ = classifier = training.classifier

        self._map: ClassMap | None = None
        if classifier.multi_label:
            self.classes_ = np.array(indicator_labels(classifier.model, y), dtype=object)
        else:
            self._map = None if y is None else class_map(classifier.model, y, predicted)
            own = np.array(sorted(classifier.labels), dtype=object)
            self.classes_ = self._map.classes if self._map else own
        self.labels_ = self._as_answers(predicted, texts)
        return self

    def fit_predict(self, X: Iterable[object], y: object = None) -> NDArray[Any]:  # noqa: N803
        """Train, and return `labels_`."""
        return self.fit(X, y).labels_

    def predict(self, X: Iterable[object]) -> NDArray[Any]:  # noqa: N803
        """One label for each text, or with `multi_label` a matrix of 0 and 1 (texts, classes).

        A text without a label gets "", or the class of `y` that means no category. If `y` held
        numbers and has no such class, the text gets its likeliest class.
        """
        check_is_fitted(self)
        texts = as_texts(X)
        predictions = self.classifier_.label(texts, self.min_confidence, with_keywords=False)
        return self._as_answers(predictions.predicted, texts)

    def predict_proba(self, X: Iterable[object]) -> Floats:  # noqa: N803
        """An array of shape (texts, classes).

        If `fit` was given `y`, each row sums to 1. Otherwise it sums to 1 less the probability of
        no category. With `multi_label`, each class has a probability of its own.
        """
        check_is_fitted(self)
        probabilities = self.classifier_.predict_proba(X)
        if self._map:
            return self._map.probabilities(probabilities)
        return probabilities[:, list(map(self.classifier_.labels.index, self.classes_))]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model file that `Classifier` and `keyboost predict` open."""
        check_is_fitted(self)
        self.classifier_.save(path, force=force)

    def _as_answers(self, predicted: Sequence[str], texts: list[str]) -> NDArray[Any]:
        """Convert the column `predicted` of a result to what `predict` returns."""
        answers = np.array(predicted, dtype=object)
        if self.classifier_.multi_label:
            cells, rows = np.unique(answers, return_inverse=True)
            sets = [set(cell.split(LABEL_SEPARATOR)) for cell in cells]
            matrix = np.array([[label in own for label in self.classes_] for own in sets], int)
            return matrix.reshape(-1, len(self.classes_))[rows]
        if self._map is None:
            return answers
        positions = self._map.positions(predicted)
        if self.classes_.dtype == object:
            return np.where(positions == NO_CLASS, answers, self.classes_[positions])
        # Among numbers there is no way to say "none of these".
        rest = np.flatnonzero(positions == NO_CLASS)
        positions[rest] = self.predict_proba([texts[row] for row in rest]).argmax(axis=1)
        return self.classes_[positions]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = bool(self.multi_label)
        return tags
