"""The second stage's pipeline: labelled texts in, a classifier out."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np

from keyboost.base.checks import as_texts, check_probability, check_whole
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.base.signatures import signature_of
from keyboost.categories.labels import join_labels, list_labels
from keyboost.categories.tree import label_of
from keyboost.models.classifier import Classifier
from keyboost.models.model import Model
from keyboost.refine.examples import NONE_PATH, Examples
from keyboost.refine.none_class import NoneClassModel
from keyboost.refine.options import LEARNERS, TEXT_OPTIONS, RefineOptions, RefineSettings
from keyboost.refine.selection import usable, weigh
from keyboost.refine.splits import split
from keyboost.refine.targets import NONE_CELL, as_cells, read_targets
from keyboost.settings import Options, TextSettings
from keyboost.training.preparing import text_settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Refinement:
    """What `refine` returns: the `classifier`, and what it was trained on."""

    classifier: Classifier
    # The input's rows, then the user's other texts. A row that was not used has the weight 0.
    rows: Examples = field(repr=False)
    options: RefineOptions = field(repr=False)

    def cross_validate(self, n_folds: int) -> list[str]:
        """For each of `rows`, the label from a model that saw neither it nor a copy of it."""
        check_whole("the number of folds", n_folds, least=2)
        predicted, other = np.full(len(self.rows), "", object), self.classifier.model.other
        folds = split(self.rows.texts, self.rows.labels, n_folds, self.options.seed)
        for seen, held_out in track(folds, "Validating", len(folds), self.options.progress):
            examples, texts = usable(self.rows.take(seen)), self.rows.take(held_out).texts
            if len(np.unique(examples.labels)) > 1:
                classifier = _fit(examples, replace(self.options, progress=False), other)
                predicted[held_out] = classifier.label(texts, with_keywords=False).predicted
            elif examples:  # The only rows of the other category are in this fold.
                predicted[held_out] = _cell(examples, examples.labels[0]) or other or ""
        return list(predicted)

    def targets(self) -> list[str]:
        """The label of each of `rows` as a gold cell. It is empty where the row has none."""
        labels = self.rows.labels.tolist()
        cell_of = {n: _cell(self.rows, n) or NONE_CELL for n in set(labels) if n >= 0}
        return [cell_of.get(label, "") for label in labels]


@dataclass(frozen=True)
class _RefineArguments(RefineSettings):
    texts: Iterable[object]
    predicted: Iterable[object]
    confidence: Sequence[float] | None = None
    teacher: Model | None = field(default=None, kw_only=True)


@signature_of(_RefineArguments)
def refine(
    texts: Iterable[object],
    predicted: Iterable[object],
    confidence: Sequence[float] | None = None,
    *,
    teacher: Model | None = None,
    **settings: Any,
) -> Refinement:
    """Train a supervised classifier on bootstrapped or true labels.

    Args:
        texts: A list of strings, or one column of a table.
        predicted: For each text: its label, several labels as "a|b" or a list, or "none" for a
            text of no category. A text with an empty label is left out, unless it has a confidence
            above 0, which is how a result marks a text of no category.
        confidence: For each text, the confidence in its bootstrapped label. With None, all the
            labels are taken to be true.
        teacher: The model that gave the labels, such as `training.classifier.model`. The new model
            keeps its categories and text settings, so that the two can vote.

    >>> texts = ["a late goal", "the bank fell", "rain all day"]
    >>> classifier = refine(texts, ["sport", "money", "none"]).classifier
    >>> classifier.label(["what a goal", "more rain"]).predicted
    ['sport', '']
    """
    options = _with_text_settings(RefineOptions(**settings), teacher)
    rows, cells = as_texts(texts), as_cells(predicted)
    _check_columns(rows, cells, confidence)
    if confidence is not None:
        pairs = zip(cells, confidence, strict=True)
        cells = [cell or (NONE_CELL if probability else "") for cell, probability in pairs]
    everything, given = read_targets(rows, cells, teacher, options.labels)
    if confidence is not None:
        padded = np.pad(np.array(confidence, float), (0, len(everything) - len(rows)))
        everything = weigh(everything, padded, given)

    examples = usable(everything)
    _check_examples(examples, options.using)
    task = "" if examples.sets is None else "multi-label "
    logger.info(
        f"Training a {task}{options.using} model on {len(examples):,} of {len(everything):,} rows"
    )
    classifier = _fit(examples, options, teacher.other if teacher else None)
    return Refinement(classifier, everything, options)


def _with_text_settings(options: RefineOptions, teacher: Model | None) -> RefineOptions:
    """The text settings are the teacher's, except for those that the user gave."""
    teacher = teacher.learnt if isinstance(teacher, NoneClassModel) else teacher
    inherited = teacher.to_data().get("text") if teacher else None
    # A teacher of format 1 keeps long numbers such as phone numbers, and a new model must not.
    text = TextSettings.from_data({**inherited, "legacy": False}) if inherited else options.text
    changes = {name: own for name in TEXT_OPTIONS if (own := getattr(options, name)) is not None}
    changed = text_settings(Options(**changes))
    fields = {TEXT_OPTIONS[name]: getattr(changed, TEXT_OPTIONS[name]) for name in changes}
    return replace(options, text=replace(text, **fields))


def _check_columns(texts: list[str], labels: list[str], confidence: Sequence[float] | None) -> None:
    for name, column in (("labels", labels), ("confidences", confidence)):
        if column is not None and len(column) != len(texts):
            raise KeyboostError(
                f"there are {len(column):,} {name} for {len(texts):,} texts; expected one for each"
            )
    for value in () if confidence is None else set(confidence):
        check_probability("a confidence", value)


def _check_examples(examples: Examples, using: str) -> None:
    if examples.sets is not None and using != "linear":
        raise KeyboostError(
            f"{using} gives a text one label, but these labels are sets, from a multi-label model "
            "or from cells such as a|b; give --using linear"
        )
    labels = np.unique(examples.labels).tolist()
    if len(labels) < 2:
        found = "no text has a label"
        if labels:
            found = f"every labelled text is {_cell(examples, labels[0]) or 'none'!r}"
        raise KeyboostError(
            f"{found}; expected texts of at least two categories to learn from, "
            "or of one category and of none"
        )
    present = {NONE_PATH, *(path for label in labels for path in examples.paths_of(label))}
    if absent := set(examples.paths) - present:
        names = list_labels(map(label_of, absent))
        logger.warning("no text will get a category that has no rows: %s", names)


def _cell(examples: Examples, label: int) -> str:
    return join_labels(map(label_of, examples.paths_of(label)))


def _fit(examples: Examples, options: RefineOptions, other: str | None) -> Classifier:
    learner = import_module(LEARNERS[options.using].module)
    model: Model = learner.fit(examples.take(examples.content_order()), options)
    if NONE_PATH in model.paths or other is not None:
        model = NoneClassModel(model, other)
    return Classifier(model, jobs=options.jobs)
