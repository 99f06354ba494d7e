"""The confidence in a result's labels: from the file if it has it, or else from the model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from keyboost.base.errors import KeyboostError
from keyboost.files import Result
from keyboost.files.result import CONFIDENCE_DECIMALS
from keyboost.models.classifier import Classifier


def rows_by_label(labels: Sequence[str], rows: Iterable[int]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        groups[labels[row]].append(row)
    return dict(groups)


def confidence_in(
    result: Result, rows: Iterable[int], classifier: Classifier | None
) -> dict[int, float]:
    """For each of `rows` that has a label. Empty for a text result without its model."""
    if result.confidence is not None:
        return {row: result.confidence[row] for row in rows if result.predicted[row]}
    confidence: dict[int, float] = {}
    for label, group in rows_by_label(result.predicted, rows).items():
        if classifier and label:
            probabilities = classifier.predict_proba([result.corpus.texts[row] for row in group])
            chances = probabilities[:, _columns_of(label, classifier.labels)].sum(axis=1)
            confidence.update(zip(group, chances.round(CONFIDENCE_DECIMALS).tolist(), strict=True))
    return confidence


def _columns_of(label: str, labels: list[str]) -> list[int]:
    """The label's own column or, where the result backed off to a parent, those under it."""
    if label in labels:
        return [labels.index(label)]
    if below := [column for column, own in enumerate(labels) if own.startswith(f"{label}/")]:
        return below
    raise KeyboostError(
        f"the result has the label {label!r}, which the model lacks; "
        "give --model the model that made this result"
    )
