"""A trained model of any kind, ready to label texts."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.checks import (
    as_text,
    as_texts,
    check_choice,
    check_probability,
    check_whole,
    thread_count,
)
from keyboost.base.frames import index_of
from keyboost.base.threads import map_threads
from keyboost.categories.tree import CategoryTree
from keyboost.models.model import KEYWORD_SEPARATOR, Model, Reason
from keyboost.models.ranking import ROUNDING, Decisions, Ranking
from keyboost.models.storage import load_model, pack, unpack, write_model
from keyboost.models.tasks import Task
from keyboost.models.voting import VotingModel
from keyboost.text.counting import split_by_size

if TYPE_CHECKING:
    # Imported where used, so that labelling one text does not wait for the file formats.
    from keyboost.files import Predictions, ReadOptions, Result, StrPath

Outcome = TypeVar("Outcome")

# The work of one thread at a time. A text also counts one character for each label,
# which bounds the block's array of probabilities.
BLOCK_CHARACTERS = 400_000


class Explanation(NamedTuple):
    label: str  # empty for no category, and for a text with no evidence
    probability: float
    rival: str  # the answer that the label is compared with
    reasons: list[Reason]  # the strongest first, whether for the label or against it


class Classifier:
    """Labels texts with a saved model. Threads may share one, and it can be pickled.

    Args:
        models: The path of a model file. Given several, it averages their probabilities.
        jobs: The number of threads. None means the number of cores up to 4, and -1 all of them.

    >>> from keyboost import train
    >>> keywords = {"sport": ["goal"], "money": ["bank"]}
    >>> train(keywords, ["a late goal", "the bank fell"], iters=0).classifier.save("model.pkl")
    >>> classifier = Classifier("model.pkl")
    >>> classifier.predict_text("an own goal")
    [('sport', 1.0)]
    >>> classifier.label(["bank rates", "fine weather"]).predicted
    ['money', '']
    """

    def __init__(self, *models: StrPath | Model, jobs: int | None = None) -> None:
        check_whole("the number of models", len(models), least=1)
        self.jobs = thread_count(jobs)
        loaded = [model if isinstance(model, Model) else load_model(model) for model in models]
        self.model = loaded[0] if len(loaded) == 1 else VotingModel(loaded)
        self.ranker = self.model.task.ranker(
            self.model.paths, self.model.other, self.model.label_all
        )

    @property
    def labels(self) -> list[str]:
        """The model's labels, in the order of the columns of `predict_proba`."""
        return list(self.ranker.labels)

    @property
    def multi_label(self) -> bool:
        """Whether the model gives a text several labels."""
        return self.model.task is Task.MULTI_LABEL

    def predict_text(
        self, text: object, top_n: int | None = None, min_confidence: float = 0.0
    ) -> Ranking:
        """The likeliest labels as (label, probability), or [] for a text that gets no label.

        Args:
            text: A string. None and NaN count as empty texts.
            top_n: The most labels to return. None means one, or with a multi-label model, every
                label that applies.
            min_confidence: A label under this probability is replaced by its nearest ancestor
                that reaches it, or else left out.
        """
        _check_ranking(top_n, min_confidence)
        return self.ranker.top_of(self.model.probabilities_of(as_text(text)), top_n, min_confidence)

    def predict_texts(
        self, texts: Iterable[object], top_n: int | None = None, min_confidence: float = 0.0
    ) -> list[Ranking]:
        """What `predict_text` gives for each text, many times faster."""
        _check_ranking(top_n, min_confidence)
        blocks = self._map(as_texts(texts), lambda p: self.ranker.top(p, top_n, min_confidence))
        with _collector_paused():
            return [ranking for block in blocks for ranking in block]

    def predict_proba(self, texts: Iterable[object]) -> Floats:
        """An array of shape (texts, labels). A text with no evidence gets a row of zeros.

        The other rows sum to 1 less the probability of no category. A multi-label model gives
        each label a probability of its own, so its rows have no fixed sum.
        """
        blocks = self._map(as_texts(texts), lambda probabilities: probabilities)
        return np.concatenate([np.zeros((0, len(self.model.paths))), *blocks])

    def label(
        self,
        texts: Iterable[object],
        min_confidence: float = 0.0,
        with_keywords: bool = True,
        *,
        top_n: int | None = None,
    ) -> Predictions:
        """The columns that a result file adds, as lists. Their `to_frame()` is a DataFrame.

        Args:
            texts: A list of strings, or one column of a table.
            min_confidence: As for `predict_text`.
            with_keywords: False leaves `matched_keywords` empty, which is faster.
            top_n: Add this many of each text's likeliest labels, with their probabilities.
        """
        _check_ranking(top_n, min_confidence)
        rows = as_texts(texts)

        def finish(probabilities: Floats) -> tuple[Decisions, list[Ranking]]:
            top = self.ranker.top(probabilities, top_n, min_confidence) if top_n else []
            return self.ranker.decide(probabilities, min_confidence), top

        outcomes = list(self._map(rows, finish))
        blocks = [decided for decided, _ in outcomes]
        blocks = blocks or [self.ranker.decide(np.zeros((0, len(self.model.paths))), 0)]
        decisions = Decisions.join(blocks)
        keywords: Sequence[Sequence[str]]
        keywords = self.model.matched_keywords(rows) if with_keywords and rows else [()] * len(rows)
        predictions = self.predictions(decisions, list(map(KEYWORD_SEPARATOR.join, keywords)))
        predictions.index = index_of(texts)
        if top_n:
            predictions.top = [ranking for _, top in outcomes for ranking in top]
            predictions.top_n = min(top_n, len(self.labels))
        return predictions

    def label_file(
        self,
        corpus: StrPath,
        result: StrPath,
        min_confidence: float = 0.0,
        reading: ReadOptions | None = None,
        *,
        top_n: int | None = None,
        force: bool = False,
    ) -> None:
        """Label a corpus file of any length in constant memory.

        Args:
            corpus: A file in any supported format, a folder, or "-" for standard input.
            result: Where to write, or "-" for standard output. Its extension chooses the format.
            min_confidence: As for `predict_text`.
            reading: The corpus's text column and encoding, where they are not obvious.
            top_n: Add columns for this many of each row's likeliest labels.
            force: Whether the result may replace a file that is not an earlier, unedited result.
        """
        from keyboost import files

        files.check_paths([corpus], [result])
        files.check_replaceable(result, files.result_kind(self.labels, corpus), force)
        is_table = files.table_format(result) is not None
        batches = files.stream_corpus(corpus, reading or files.ReadOptions())
        labelled = (
            (batch, self.label(batch.texts, min_confidence, is_table, top_n=top_n))
            for batch in batches
        )
        files.write_result(result, labelled)

    def restore(self, result: Result) -> Result:
        """Add the confidences and runners-up that a plain-text result of this model lacks."""
        own = self.label(result.corpus.texts, with_keywords=False)
        # A label that is neither the model's nor an ancestor it backed off to came from the user.
        tree = CategoryTree(self.model.paths)
        pairs = list(zip(result.predicted, own.predicted, strict=True))
        # One that --min-confidence removed is unknown, which is not the same as of no category.
        fixed = {
            (label, best): float(bool(label))
            for label, best in set(pairs)
            if label != best and label not in tree.lineage(best)
        }
        confidence = list(map(fixed.get, pairs, own.confidence))
        return replace(result, confidence=confidence, runner_up=list(own.runner_up))

    def predictions(self, decisions: Decisions, matched_keywords: list[str]) -> Predictions:
        """Convert label indices to strings."""
        from keyboost.files import Predictions

        return Predictions(
            decisions.predicted.tolist(),
            decisions.confidence.tolist(),
            self.ranker.names[decisions.runners_up].tolist(),
            matched_keywords,
        )

    def explain(self, text: object, label: str | None = None) -> Explanation:
        """The keywords and terms that put the best answer ahead of the second best.

        Either may be "no category", which is the empty label. A multi-label model weighs each
        label against "no category". Give `label` to explain that one instead of the likeliest.
        """
        probabilities = self.model.probabilities_of(as_text(text))
        if not probabilities.any():
            return Explanation("", 0.0, "", [])
        names = [*self.ranker.labels, ""]
        chances = np.append(probabilities, self.ranker.none_probability(probabilities[None]))
        none, order = len(names) - 1, np.argsort(-chances, kind="stable").tolist()
        if label is None and self.multi_label:
            label = names[int(probabilities.argmax())]
        if label is not None:
            check_choice("label", label, names)
        best = order[0] if label is None else names.index(label)
        rivals = [own for own in order if own != best]
        categories = [own for own in rivals if names[own] not in ("", self.model.other)]
        if self.multi_label:
            rival = categories[0] if names[best] in ("", self.model.other) else none
        elif rivals[0] == none and len(rivals) > 1 and chances[none] < ROUNDING:
            rival = rivals[1]  # What is left for "no category" is only a rounding error.
        else:
            rival = rivals[0]
        sides = (None if side == none else side for side in (best, rival))
        reasons = sorted(self.model.reasons(as_text(text), *sides), key=lambda r: -abs(r.weight))
        return Explanation(names[best], float(chances[best]), names[rival], reasons)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model file. `force` lets it replace a file that is not a keyboost model."""
        from keyboost import files

        files.check_replaceable(path, files.MODEL, force)
        with files.atomic_write(path) as file:
            write_model(self.model, file)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (pack(self.model), self.jobs)

    def _map(self, texts: list[str], finish: Callable[[Floats], Outcome]) -> Iterator[Outcome]:
        blocks = split_by_size(texts, BLOCK_CHARACTERS, len(self.model.paths)) if texts else []
        jobs = self.jobs if self.model.gains_from_threads else 1
        return map_threads(lambda block: finish(self.model.probabilities(block)), blocks, jobs)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection, which creating so many small lists would trigger to no purpose."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _check_ranking(top_n: int | None, min_confidence: float) -> None:
    if top_n is not None:
        check_whole("top_n", top_n, least=1)
    check_probability("min_confidence", min_confidence)


def _restore(data: dict[str, Any], jobs: int | None) -> Classifier:
    return Classifier(unpack(data), jobs=jobs)
