"""The whole second stage, from files to a model file and its scores."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

from keyboost import files
from keyboost.base.checks import check_whole
from keyboost.base.errors import KeyboostError
from keyboost.files import ReadOptions, Result, StrPath
from keyboost.files.columns import obvious_gold_index
from keyboost.files.corpus import labels_in
from keyboost.insight.scores import Scores, score
from keyboost.models.classifier import Classifier
from keyboost.refine.training import Refinement, refine, refine_options
from keyboost.settings import Options

logger = logging.getLogger(__name__)

FILE_SETTINGS = ("stop_words", "user_dict", "vectors")


class Outcome(NamedTuple):
    classifier: Classifier
    test_scores: Scores | None
    cv_scores: Scores | None
    cv_is_against_truth: bool  # else the scores only measure agreement with the teacher


def refine_files(
    labelled: StrPath,
    model: StrPath,
    *,
    reading: ReadOptions | None = None,
    from_gold: bool = False,
    teacher: StrPath | None = None,
    test: StrPath | None = None,
    test_gold_column: str | None = None,
    cv: int | None = None,
    force: bool = False,
    **settings: Any,
) -> Outcome:
    """Learn from a training result, or `from_gold` from any table's gold column.

    `teacher` is the model behind the result; `settings` are the keyword arguments of `refine`.
    """
    reading = reading or ReadOptions()
    labels = settings.pop("labels", None)
    inputs = [labelled, teacher, test, *map(settings.get, FILE_SETTINGS)]
    files.check_paths([*inputs, *Options(labels=labels).sheets()], [model])
    files.check_replaceable(model, files.MODEL, force)
    refine_options(settings)  # A mistake in them is reported before any work.
    if cv is not None:
        check_whole("--cv", cv, least=2)
    if test_gold_column and test is None:
        raise KeyboostError("--test-gold-column has no use without a file; give --test too")

    first = None if teacher is None else Classifier(teacher, jobs=settings.get("jobs"))
    source = _read_gold(labelled, reading) if from_gold else _read_result(labelled, reading, first)
    test_reading = replace(reading, gold_column=test_gold_column or reading.gold_column)
    held_out = None if test is None else _read_gold(test, test_reading, "--test-gold-column")

    refinement = refine(
        source.corpus.texts,
        source.predicted,
        source.confidence,
        teacher=first.model if first else None,
        labels=labels,
        **settings,
    )
    classifier = refinement.classifier
    classifier.save(model, force=force)

    test_scores = None
    if held_out:
        predicted = classifier.label(held_out.corpus.texts, with_keywords=False).predicted
        test_scores = score(held_out.predicted, predicted)
    gold = None if cv is None or from_gold else source.corpus.gold
    cv_scores = None if cv is None else _cross_validate(refinement, cv, gold)
    return Outcome(classifier, test_scores, cv_scores, from_gold or any(gold or ()))


def _read_gold(path: StrPath, reading: ReadOptions, option: str = "--gold-column") -> Result:
    """A corpus whose labels are its gold ones."""
    corpus = files.read_corpus(path, reading)
    labels, table = corpus.gold, corpus.table
    if labels is None:
        try:
            index = obvious_gold_index(table)
        except KeyboostError:
            index = None
        if index is None or index in corpus.text_indices:
            raise KeyboostError(
                f"it is not obvious which column of {table.source} holds the true labels; "
                f"give {option} one of: {table.list_columns()}"
            )
        labels = labels_in(table, index)
    return Result(corpus, labels)


def _read_result(path: StrPath, reading: ReadOptions, teacher: Classifier | None) -> Result:
    """With confidences, which for a text result are the teacher's."""
    try:
        result = files.read_result(path, reading)
    except files.NotAResultError as error:
        raise KeyboostError(f"{error}, or --gold-column to learn from true labels") from error
    if result.confidence is not None:
        return result
    if teacher is None:
        logger.warning(
            f"{path} holds no confidences, so unsure rows count as much as sure ones; "
            "give --model the model that labelled it"
        )
        return result
    return teacher.restore(result)


def _cross_validate(refinement: Refinement, n_folds: int, gold: list[str] | None) -> Scores:
    """Against `gold` if it has any label, else against the labels that were learnt from."""
    predicted = refinement.cross_validate(n_folds)
    if not gold or not any(gold):
        gold = refinement.classifier.ranker.names[refinement.rows.labels].tolist()
    return score(gold, predicted[: len(gold)])
