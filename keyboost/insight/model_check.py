"""Checking that a model is the one that made a result, so that they are never mixed up."""

import logging

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import list_labels
from keyboost.categories.tree import CategoryTree
from keyboost.files import Result
from keyboost.models.classifier import Classifier
from keyboost.models.summary import ModelSummary

logger = logging.getLogger(__name__)

ROWS_CHECKED = 400
# The share of rows that the right model may label differently. In a table these are cells that
# the user edited, or ties in a neural model. A text result also holds labels given with --labels.
TABLE_TOLERANCE, TEXT_TOLERANCE = 0.02, 0.1


class WrongModelError(KeyboostError):
    """The model did not make the result."""


def unknown_labels(result: Result, summary: ModelSummary) -> set[str]:
    """The result's labels that are not categories of the model."""
    return set(summary.reader(result.predicted).tree) - set(CategoryTree(summary.paths))


def check_model(result: Result, classifier: Classifier, strict: bool = False) -> None:
    """Raise WrongModelError unless the model gives a sample of the result's rows their labels.

    Args:
        result: The result, as `files.read_result` gives it.
        classifier: The model that is said to have made it.
        strict: Allow no difference at all. Use it when the model's file is known to have changed.
    """
    summary, source = ModelSummary.of(classifier), result.corpus.table.source
    if unknown := unknown_labels(result, summary):
        raise WrongModelError(
            f"{source} has the label {list_labels(unknown)}, which the model lacks; "
            "give --model the model that made this result"
        )
    # A row with confidence 1 may be the user's, and one without a label may have been too unsure.
    confidence = result.confidence
    rows = [row for row, label in enumerate(result.predicted) if label]
    if confidence is not None:
        rows = [row for row in rows if confidence[row] < 1] or rows
    rows = rows[:: len(rows) // ROWS_CHECKED + 1]

    reader = summary.reader(result.predicted)
    texts = [result.corpus.texts[row] for row in rows]
    own = reader.read_predicted(classifier.label(texts, with_keywords=False).predicted)
    written = reader.read_predicted([result.predicted[row] for row in rows])
    # --min-confidence may have replaced a label with one of its ancestors.
    different = sum(
        not set(labels) <= {node for label in answer for node in reader.tree.lineage(label)}
        for labels, answer in zip(written, own, strict=True)
    )
    problem = (
        f"the model gives another label to {different} of {len(rows)} rows checked in {source}"
    )
    tolerance = 0 if strict else TEXT_TOLERANCE if confidence is None else TABLE_TOLERANCE
    if different > tolerance * len(rows):
        raise WrongModelError(
            f"{problem}, so it is from another job or was trained again; "
            "give --model the model that made this result, and the same text columns"
        )
    if different:
        logger.warning(f"{problem}; unless those labels are your own, it is the wrong model")
