"""Matching the classes of scikit-learn's `y` to a model's categories.

scikit-learn expects a classifier to answer in the classes of `y`, but keyboost's categories come
from the keywords. This module translates the answers. It never changes the model.
"""

import logging
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from keyboost.base.arrays import Floats, Ints
from keyboost.base.checks import as_texts
from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import LabelReader, list_labels
from keyboost.categories.tree import CategoryTree, label_of, parents_of
from keyboost.models.model import Model

logger = logging.getLogger(__name__)

NO_CLASS = -1
TINY = 1e-300  # It lets a parent's probability be shared among children that all have none.


class ClassMap:
    """Translates a single-label model's labels and probabilities into the classes of `y`.

    Args:
        model: The trained model.
        classes: The sorted, distinct values of `y`.
        categories: For each class, the category that it stands for. "" is no category, and None
            means that the model has nothing of the kind.
        predicted: The labels of the training texts.
    """

    def __init__(
        self,
        model: Model,
        classes: NDArray[Any],
        categories: Sequence[str | None],
        predicted: Sequence[str],
    ) -> None:
        self.classes = classes
        tree = CategoryTree(model.paths)
        position_of = {name: k for k, name in enumerate(categories) if name is not None}
        none = position_of.get("", NO_CLASS)
        # A label counts as the class of its own name, or else as that of its nearest ancestor.
        self._class_of = {"": none}
        for label in tree:
            found = [position_of[name] for name in tree.lineage(label) if name in position_of]
            self._class_of[label] = found[-1] if found else NO_CLASS
        if model.other is not None:
            self._class_of[model.other] = none

        # One row for each column of the model's probabilities, and a last one for no category.
        labels = [*map(label_of, model.paths), ""]
        self._belongs = self.positions(labels)[:, np.newaxis] == np.arange(len(classes))
        self._classes_under = {
            column: under
            for column, label in enumerate(labels)
            if self._class_of[label] == NO_CLASS
            and (under := [k for name, k in position_of.items() if label in tree.lineage(name)])
        }
        sizes = np.bincount(self.positions(predicted) + 1, minlength=len(classes) + 1)[1:]
        self._prior = (sizes + 1) / (sizes + 1).sum()

    def positions(self, labels: Sequence[str]) -> Ints:
        """The position in `classes` of each label, or NO_CLASS."""
        return np.array([self._class_of[label] for label in labels], np.intp)

    def probabilities(self, by_label: Floats) -> Floats:
        """Shape (texts, classes), given that each text is of one of the classes."""
        none = np.maximum(1 - by_label.sum(axis=1, dtype=np.float64), 0)
        by_class: Floats = np.column_stack([by_label, none]) @ self._belongs
        for parent, under in self._classes_under.items():
            shares = by_class[:, under] + TINY
            by_class[:, under] += shares / shares.sum(axis=1, keepdims=True) * by_label[:, [parent]]
        by_class[~by_class.any(axis=1)] = self._prior
        by_class /= by_class.sum(axis=1, keepdims=True)
        return by_class


def class_map(model: Model, y: Any, predicted: Sequence[str]) -> ClassMap | None:
    """Match the classes of `y` to categories. None means that `y` has nothing to match."""
    values = np.asarray(y, dtype=object)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.shape != (len(predicted),):
        raise KeyboostError(
            f"y has the shape {values.shape}; expected one label for each of the "
            f"{len(predicted):,} texts, or multi_label=True for an indicator matrix"
        )
    items = values.tolist()
    is_numeric = all(isinstance(item, Real | np.bool_) for item in items)
    values = np.array(items) if is_numeric else np.array(as_texts(items), dtype=object)
    classes, positions = np.unique(values, return_inverse=True)
    if len(classes) < 2:
        return None
    if is_numeric:
        return ClassMap(model, classes, _by_overlap(model, positions, predicted), predicted)
    categories = _by_name(model, classes.tolist())
    if not any(categories):
        logger.warning(f"y is ignored, since it names no category: {list_labels(classes)}")
        return None
    return ClassMap(model, classes, categories, predicted)


def indicator_labels(model: Model, y: Any) -> list[str]:
    """For a multi-label model, the label of each column of the indicator matrix `y`."""
    labels = sorted(map(label_of, model.paths))
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) != 2:
        return labels
    if hasattr(y, "columns"):
        columns = as_texts(y.columns)
        named = [model.other if name == "" else name for name in _by_name(model, columns)]
        unknown = [own for own, name in zip(columns, named, strict=True) if name not in labels]
        if not unknown:
            return list(filter(None, named))
        if len(unknown) < len(columns):
            raise KeyboostError(
                f"some columns of y name no label: {list_labels(unknown)}; rename or drop them"
            )
    for some in (labels, _leaves(model)):
        for candidate in (some, [label for label in some if label != model.other]):
            if len(candidate) == shape[1]:
                return candidate
    raise KeyboostError(
        f"y has {shape[1]} columns; expected one for each of the {len(labels)} categories in "
        "sorted order, or a DataFrame whose columns are named after categories"
    )


def _leaves(model: Model) -> list[str]:
    return sorted(map(label_of, set(model.paths) - parents_of(model.paths)))


def _by_name(model: Model, names: list[str]) -> list[str | None]:
    """Read each name as `keyboost report` reads a gold label."""
    reader = LabelReader([], model.paths, other=model.other)
    sets = reader.read_gold(names, empty_is_none=True)
    category_of: dict[object, str] = {(name,): name for name in reader.tree} | {reader.none: ""}
    return list(map(category_of.get, sets))


def _by_overlap(model: Model, positions: Ints, predicted: Sequence[str]) -> list[str | None]:
    """Pair numbered classes with the categories that hold most nearly the same training texts.

    VotingClassifier and cross_val_predict replace the names in `y` by numbers before they call
    `fit`, so the names cannot be compared.
    """
    tree = CategoryTree(model.paths)
    # Children come before their parents, so that they win a tie.
    names = [*(name for name in sorted(tree, reverse=True) if name != model.other), ""]
    labels, label_positions = np.unique(np.array(predicted, dtype=object), return_inverse=True)
    lineages = [tree.lineage(label) if label not in ("", model.other) else [""] for label in labels]
    counts = np.zeros((positions.max() + 1, len(labels)))
    np.add.at(counts, (positions, label_positions), 1)
    shared = counts @ np.array([[name in own for name in names] for own in lineages])
    sizes = counts.sum(axis=1)
    overlap = 2 * shared / (sizes[:, np.newaxis] + shared.sum(axis=0))  # Dice's coefficient

    # The numbers usually follow the sorted names, so that order wins unless the texts clearly
    # contradict it.
    for in_order in (sorted(map(label_of, model.paths)), _leaves(model)):
        if len(in_order) == len(sizes):
            columns = [names.index("" if name == model.other else name) for name in in_order]
            overlap[np.arange(len(sizes)), columns] += 0.5 / np.sqrt(sizes)
            break
    paired = dict(zip(*linear_sum_assignment(overlap, maximize=True), strict=True))
    return [names[paired[k]] if k in paired else None for k in range(len(sizes))]
