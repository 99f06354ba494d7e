"""The whole second stage, from files to a model file and its scores."""

import logging
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

from keyboost import files
from keyboost.base.checks import check_choice, check_whole
from keyboost.base.errors import KeyboostError
from keyboost.base.signatures import signature_of
from keyboost.categories.labels import split_labels
from keyboost.files import ReadOptions, Result, StrPath
from keyboost.files.columns import obvious_gold_index
from keyboost.files.corpus import labels_in
from keyboost.insight.evaluation import EMPTY_GOLD, MANY_EMPTY
from keyboost.insight.scores import Scores, score
from keyboost.models.classifier import Classifier
from keyboost.refine.options import RefineSettings
from keyboost.refine.targets import NONE_CELL
from keyboost.refine.training import refine
from keyboost.settings import Options

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """What `refine_files` returns."""

    classifier: Classifier
    test_scores: Scores | None
    cv_scores: Scores | None
    cv_is_against_truth: bool  # if not, the scores only measure agreement with the teacher


@dataclass(frozen=True)
class _RefineFilesArguments(RefineSettings):
    labelled: StrPath
    model: StrPath
    _: KW_ONLY
    reading: ReadOptions | None = None
    from_gold: bool = False
    empty_gold: str | None = None
    teacher: StrPath | None = None
    test: StrPath | None = None
    test_gold_column: str | None = None
    cv: int | None = None
    force: bool = False


@signature_of(_RefineFilesArguments)
def refine_files(
    labelled: StrPath,
    model: StrPath,
    *,
    reading: ReadOptions | None = None,
    from_gold: bool = False,
    empty_gold: str | None = None,
    teacher: StrPath | None = None,
    test: StrPath | None = None,
    test_gold_column: str | None = None,
    cv: int | None = None,
    force: bool = False,
    **settings: Any,
) -> Outcome:
    """Train a supervised classifier on a file, save it, and score it if asked.

    Args:
        labelled: A result of training or, with `from_gold`, any table with true labels.
        model: Where to save the new model.
        reading: The text and gold columns and the encoding, where they are not obvious.
        from_gold: Whether to learn from the gold column instead of the predicted labels.
        empty_gold: What an empty gold cell means: "unknown", which leaves the row out, or "none".
            None means "unknown", with a warning if there are many.
        teacher: The model file behind the result. It supplies the categories, the text settings
            and the confidences of a text result.
        test: A table with true labels, on which to score the new model.
        test_gold_column: The column of `test` that holds them, where it is not obvious.
        cv: The number of folds in which to cross-validate, or None not to.
        force: Whether `model` may replace a file that is not a keyboost model.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     table = Path(folder, "labelled.csv")
    ...     _ = table.write_text("text,label\\na late goal,sport\\nthe bank fell,money")
    ...     refine_files(table, Path(folder, "model.pkl"), from_gold=True).classifier.labels
    ['money', 'sport']
    """
    reading, options = reading or ReadOptions(), RefineSettings(**settings)
    inputs = [labelled, teacher, test, options.stop_words, options.user_dict, options.vectors]
    files.check_paths([*inputs, *Options(labels=options.labels).sheets()], [model])
    files.check_replaceable(model, files.MODEL, force)
    if cv is not None:
        check_whole("--cv", cv, least=2)
    if empty_gold is not None:
        check_choice("empty_gold", empty_gold, EMPTY_GOLD)
    if test_gold_column and test is None:
        raise KeyboostError("--test-gold-column has no use without a file; give --test too")

    first = None if teacher is None else Classifier(teacher, jobs=options.jobs)
    if from_gold:
        source = _read_gold(labelled, reading, empty_gold)
    else:
        source = _read_result(labelled, reading, first)
    test_reading = replace(reading, gold_column=test_gold_column or reading.gold_column)
    held_out = None
    if test is not None:
        held_out = _read_gold(test, test_reading, empty_gold, "--test-gold-column")

    refinement = refine(
        source.corpus.texts,
        source.predicted,
        source.confidence,
        teacher=first.model if first else None,
        **settings,
    )
    classifier = refinement.classifier
    classifier.save(model, force=force)

    paths, other = classifier.model.paths, classifier.model.other
    test_scores = cv_scores = None
    if held_out:
        predicted = classifier.label(held_out.corpus.texts, with_keywords=False).predicted
        test_scores = score(held_out.predicted, predicted, paths=paths, other=other)
    gold = [] if cv is None or from_gold else source.corpus.gold or []
    if cv is not None:
        truth = _fill_empty(gold, labelled, empty_gold) if any(gold) else refinement.targets()
        predicted = refinement.cross_validate(cv)[: len(truth)]
        cv_scores = score(truth, predicted, paths=paths, other=other)
    return Outcome(classifier, test_scores, cv_scores, from_gold or any(gold))


def _read_gold(
    path: StrPath, reading: ReadOptions, empty_gold: str | None, option: str = "--gold-column"
) -> Result:
    """Read a corpus as a result whose labels are the gold ones."""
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
    return Result(corpus, _fill_empty(labels, path, empty_gold))


def _fill_empty(gold: list[str], path: StrPath, empty_gold: str | None) -> list[str]:
    """Mark the empty cells as of no category, if that is what they mean."""
    if empty_gold == "none":
        return [cell or NONE_CELL for cell in gold]
    n_empty, says_none = gold.count(""), not all(map(split_labels, set(gold) - {""}))
    if empty_gold is None and n_empty > MANY_EMPTY * len(gold) and any(gold) and not says_none:
        logger.warning(
            f"{n_empty:,} rows of {path} have no gold label, and are left out; "
            "if they belong to no category, give --empty-gold none"
        )
    return gold


def _read_result(path: StrPath, reading: ReadOptions, teacher: Classifier | None) -> Result:
    """Read a result with its confidences. Those of a text result come from the teacher."""
    try:
        result = files.read_result(path, reading)
    except files.NotAResultError as error:
        raise KeyboostError(f"{error}, or --gold-column to learn from true labels") from error
    if result.confidence is not None:
        return result
    if teacher is None:
        logger.warning(
            f"{path} holds no confidences, so unsure rows count as much as sure ones, and every "
            "row without a label as of no category; give --model the model that labelled it"
        )
        return replace(result, confidence=[1.0] * len(result.predicted))

    return teacher.restore(result)
