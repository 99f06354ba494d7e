"""The second stage's pipeline: labelled texts in, a classifier out."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from keyboost.base.checks import as_texts, check_probability, check_whole
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.categories.tree import label_of
from keyboost.models.classifier import Classifier
from keyboost.models.model import Model
from keyboost.refine.examples import Examples
from keyboost.refine.options import LEARNERS, TEXT_OPTIONS, RefineOptions, check_used
from keyboost.refine.selection import candidates, categories, usable
from keyboost.refine.splits import split
from keyboost.settings import LabelSource, Options, TextSettings
from keyboost.training.given import GivenLabels
from keyboost.training.preparing import text_settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Refinement:
    classifier: Classifier
    rows: Examples  # the input's, then the user's other texts; one that went unused weighs 0
    options: RefineOptions

    def cross_validate(self, n_folds: int) -> list[str]:
        """For each of `rows`, the label from a model that saw neither it nor a copy of it."""
        check_whole("the number of folds", n_folds, least=2)
        predicted = np.full(len(self.rows), "", object)
        folds = split(self.rows.texts, self.rows.labels, n_folds, self.options.seed)
        for seen, held_out in track(folds, "Validating", len(folds), self.options.progress):
            examples, texts = usable(self.rows.take(seen)), self.rows.take(held_out).texts
            if len(np.unique(examples.labels)) > 1:
                classifier = _fit(examples, replace(self.options, progress=False))
                predicted[held_out] = classifier.label(texts, with_keywords=False).predicted
            elif examples:  # The only rows of the other category are in this fold.
                predicted[held_out] = label_of(examples.paths[examples.labels[0]])
        return list(predicted)


def refine(
    texts: Iterable[object],
    predicted: Iterable[object],
    confidence: Sequence[float] | None = None,
    *,
    teacher: Model | None = None,
    labels: LabelSource | None = None,
    **settings: Any,
) -> Refinement:
    """Learn the label that `predicted` has for each text. With no `confidence`, all are true.

    `teacher` lends its categories and text settings; `labels` are the user's own, as in `train`.
    `settings` are the fields of `RefineOptions`, and the options of `train` in TEXT_OPTIONS.
    """
    options = refine_options(settings, teacher)
    rows, names = as_texts(texts), [label.strip() for label in as_texts(predicted)]
    _check_columns(rows, names, confidence)
    paths = categories(names, teacher.paths if teacher else ())
    given = GivenLabels(Options(labels=labels), [label_of(path) for path in paths])
    everything = candidates(rows, names, confidence, paths, given)

    examples = usable(everything)
    present = [label_of(paths[label]) for label in np.unique(examples.labels)]
    if len(present) < 2:
        found = f"every labelled text is {present[0]!r}" if present else "no text has a label"
        raise KeyboostError(f"{found}; expected texts of at least two categories to learn from")
    if absent := sorted(set(map(label_of, paths)) - set(present)):
        logger.warning("no text will get a category that has no rows: %s", ", ".join(absent))
    logger.info(f"Training {options.using} on {len(examples):,} of {len(everything):,} rows")
    return Refinement(_fit(examples, options), everything, options)


def refine_options(settings: dict[str, Any], teacher: Model | None = None) -> RefineOptions:
    """The text settings are the teacher's, except where `settings` say otherwise."""
    changes = {name: value for name, value in settings.items() if name in TEXT_OPTIONS}
    options = RefineOptions(**{name: settings[name] for name in settings.keys() - changes.keys()})
    check_used(changes, options.using)
    inherited = teacher.to_data().get("text") if teacher and "text" not in settings else None
    text = TextSettings.from_data({**inherited, "legacy": False}) if inherited else options.text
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


def _fit(examples: Examples, options: RefineOptions) -> Classifier:
    model = import_module(LEARNERS[options.using].module).fit(examples.by_content(), options)
    return Classifier(model, jobs=options.jobs)
