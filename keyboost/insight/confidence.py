"""How sure each label is. A table result holds this, and for a text result the model gives it."""

from collections.abc import Sequence

from keyboost.categories.tree import CategoryTree, is_under
from keyboost.files import Predictions, Result
from keyboost.files.result import CONFIDENCE_DECIMALS
from keyboost.models.classifier import Classifier


def predictions_for(
    result: Result, rows: Sequence[int], classifier: Classifier | None
) -> Predictions | None:
    """The four columns of a table result for `rows`, or None for a text result without a model."""

    def pick(column: Sequence[str] | None) -> list[str]:
        return [column[row] for row in rows] if column else [""] * len(rows)

    labels = pick(result.predicted)
    if result.confidence is not None:
        confidence = [result.confidence[row] for row in rows]
        return Predictions(
            labels, confidence, pick(result.runner_up), pick(result.matched_keywords)
        )
    if classifier is None:
        return None

    texts = pick(result.corpus.texts)
    own = classifier.label(texts)
    confidence, runners_up = list(own.confidence), list(own.runner_up)
    # Where the result has a parent or the user's own label, give the probability of that label.
    changed = [n for n, label in enumerate(labels) if label != own.predicted[n]]
    paths = classifier.model.paths
    tree = CategoryTree(paths)
    for n, chances in zip(
        changed, classifier.predict_proba(texts[n] for n in changed), strict=True
    ):
        branch = [is_under(path, tree.path_of(labels[n])) for path in paths]
        is_judged = labels[n] and not classifier.multi_label
        confidence[n] = min(float(chances[branch].sum()), 1.0) if is_judged else 0.0
        runners_up[n] = own.predicted[n]
    rounded = [round(chance, CONFIDENCE_DECIMALS) for chance in confidence]
    return Predictions(labels, rounded, runners_up, own.matched_keywords)
