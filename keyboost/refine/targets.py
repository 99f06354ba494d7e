"""Reading a column of labels, and the user's own labels, as the targets to learn."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.base.checks import as_texts
from keyboost.base.errors import KeyboostError
from keyboost.bayes.problem import NONE
from keyboost.categories.labels import LABEL_SEPARATOR, split_labels
from keyboost.categories.taxonomy import MOST_CATEGORIES
from keyboost.categories.tree import CategoryPath, CategoryTree, label_of
from keyboost.models.model import Model
from keyboost.models.ranking import NO_LABEL
from keyboost.models.set_ranking import with_parents
from keyboost.models.tasks import Task
from keyboost.refine.examples import NONE_PATH, Examples
from keyboost.settings import LabelSource, Options
from keyboost.training.given import GivenLabels

# Positions in the list of categories, sorted. Empty means no category, and None not known.
Target: TypeAlias = tuple[int, ...] | None

# This cell means "of no category" even if a category is called none.
NONE_CELL = "[]"
# With more labels than this, and fewer than two rows for each, the column holds no categories.
MANY_LABELS = 100


class Labelled(NamedTuple):
    # The input's rows, then the user's other texts. Each weighs 1, or 0 if it cannot be used.
    rows: Examples
    given: Ints  # the rows that have the user's own label


def as_cells(values: Iterable[object]) -> list[str]:
    """Convert a column of labels to strings. A list of labels becomes a JSON list."""
    is_column = isinstance(values, Iterable) and not isinstance(values, str | bytes | dict)
    if is_column and getattr(values, "ndim", 1) == 1:
        values = [
            json.dumps(as_texts(own)) if isinstance(own, list | tuple | set | np.ndarray) else own
            for own in values
        ]
    return [cell.strip() for cell in as_texts(values)]


def read_targets(
    texts: list[str], cells: Sequence[str], teacher: Model | None, labels: LabelSource | None
) -> Labelled:
    """Number the labels. The task is multi-label if the teacher's is, or if any row has several.

    Args:
        texts: The texts.
        cells: For each text: a label, several, `none`, or "" if it is not known.
        teacher: The model whose categories to keep, if any.
        labels: The user's own labels, which replace the `cells` of the same texts.
    """
    other = teacher.other if teacher else None
    paths, target_of = _read_cells(cells, teacher)
    targets = list(map(target_of.__getitem__, cells))

    options = Options(labels=labels, other=other, multi_label=True)
    given = GivenLabels(options, list(map(label_of, paths)))
    texts = [*texts, *given.missing_from(texts)]
    targets += [None] * (len(texts) - len(targets))
    own: dict[int, tuple[int, ...]] = {}
    for row, label in np.column_stack(given.among(texts)).tolist():
        targets[row] = own[row] = () if label == NONE else (*own.get(row, ()), label)

    is_multi_label = bool(teacher and teacher.task is Task.MULTI_LABEL)
    return Labelled(_examples(texts, targets, paths, is_multi_label), np.array(list(own), np.intp))


def _read_cells(
    cells: Sequence[str], teacher: Model | None
) -> tuple[list[CategoryPath], dict[str, Target]]:
    """The teacher's categories and any others, and the target of each distinct cell."""
    other = teacher.other if teacher else None
    known = [path for path in teacher.paths if path != (other,)] if teacher else []
    tree = CategoryTree(known)
    taken = set(tree)
    names_of = {cell: set(split_labels(cell, taken)) - {other} for cell in set(cells) - {"", other}}
    new = set[str]().union(*names_of.values()) - taken
    if len(new) > min(MOST_CATEGORIES, max(MANY_LABELS, len(cells) // 2)):
        raise KeyboostError(
            f"there are {len(new):,} different labels in {len(cells):,} rows; "
            "expected a few categories, so check --gold-column"
        )
    paths = sorted([*known, *map(tree.path_of, new)])
    number_of = {label_of(path): number for number, path in enumerate(paths)}

    target_of: dict[str, Target] = {"": None} if other is None else {"": None, other: ()}
    for cell, names in names_of.items():
        # A row that the teacher backed off to a parent, which is not a label, teaches nothing.
        is_usable = names <= number_of.keys()
        target_of[cell] = tuple(sorted(number_of[name] for name in names)) if is_usable else None
    return paths, target_of


def _examples(
    texts: list[str], targets: list[Target], paths: list[CategoryPath], is_multi_label: bool
) -> Examples:
    distinct = sorted(target for target in set(targets) if target is not None)
    sets = None
    if is_multi_label or any(len(target) > 1 for target in distinct):
        _check_names(paths)
        numbers = list(range(len(distinct)))
        indicator = np.zeros((len(distinct), len(paths)), np.float32)
        for number, target in enumerate(distinct):
            indicator[number, list(target)] = 1
        sets = with_parents(indicator, paths) > 0
    elif () in distinct:
        paths, numbers = [NONE_PATH, *paths], [own[0] + 1 if own else 0 for own in distinct]
    else:
        numbers = [target[0] for target in distinct]
    number_of = dict(zip([None, *distinct], [NO_LABEL, *numbers], strict=True))
    labels = np.fromiter(map(number_of.__getitem__, targets), np.intp, len(targets))
    has_text = np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))
    return Examples(texts, labels, (has_text & (labels != NO_LABEL)).astype(float), paths, sets)


def _check_names(paths: list[CategoryPath]) -> None:
    if unfit := [label for label in map(label_of, paths) if LABEL_SEPARATOR in label]:
        raise KeyboostError(
            f"the category {unfit[0]!r} holds {LABEL_SEPARATOR}, which separates the labels of "
            "a row that has several; rename it"
        )
