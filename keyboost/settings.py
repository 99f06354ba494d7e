"""What a user can choose, and the two methods as two sets of settings for one engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any, TypeAlias

from keyboost.base.checks import (
    check_choice,
    check_probability,
    check_whole,
    from_numpy,
    thread_count,
)
from keyboost.base.errors import KeyboostError

FEATURES = ("words", "characters", "both")
SEGMENTATIONS = ("fine", "coarse")
SEGMENTERS = ("rjieba", "jieba", "whitespace")
DEFAULT_ITERS = 5
DEFAULT_REVIEW_ROWS, DEFAULT_AUDIT_ROWS = 300, 100
# An embedding already holds what a keyword means, so the keyword itself weighs less.
KEYWORDS_BESIDE_ENCODER = 0.5
# With several labels, a text's other topics do not speak against its keywords, and a label's scores
# are compared across texts, which needs the true corpus-wide distribution as their baseline.
FOR_LABEL_SETS: dict[str, Any] = {
    "keyword_hold": 0.5,
    "root_power": 1.0,
    "size_power": 0.3,
    "keyword_count": 80.0,
}

# A sheet, several sheets, or the label of each text.
LabelSource: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | Mapping[str, Any]


@dataclass(frozen=True)
class TextSettings:
    """How a text becomes terms. They are saved with the model."""

    features: str = "both"
    segmentation: str = "fine"
    overlapping_words: bool = True
    segmenter: str = "rjieba"
    min_token_length: int = 1
    stop_words: tuple[str, ...] = ()
    user_words: tuple[tuple[str, int | None], ...] = ()  # each with its frequency, if given
    # Set only in models of format 1, which must answer as they did. They keep long numbers and
    # references such as &amp;, and match keywords by the older, more literal rules.
    legacy: bool = False

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "TextSettings":
        """The inverse of `dataclasses.asdict`, after the model file has turned tuples to lists."""
        data = {"legacy": True, **data}  # Format 1 has no such field.
        user_words = tuple(map(tuple, data["user_words"]))
        return cls(**{**data, "stop_words": tuple(data["stop_words"]), "user_words": user_words})


@dataclass(frozen=True)
class Method:
    """The engine's settings. docs/method.md has the equations, docs/accuracy.md their worth."""

    features: str = "both"
    overlapping_words: bool = True
    min_df: float = 2
    max_df: float = 0.8
    # Learn from at most about this many texts, and only label the rest.
    most_texts: int | None = 100_000
    # Look for texts of no category, and leave them without a label.
    background: bool = True
    # Learn Chinese texts apart from the others.
    by_language: bool = True
    # Let the words of a keyword that never occurs stand in for it.
    stand_ins: bool = True
    # Count a repeated text once.
    distinct_texts: bool = True
    # Take the logarithm of counts, and divide by the root of the text's length.
    damp_counts: bool = True
    # Let the first keyword pre-label a text, instead of a vote.
    first_match_decides: bool = False
    # How much keywords weigh as evidence in every round; 0 leaves them only the pre-labels.
    keyword_evidence: float = 1.0
    # The share of a matched text that always counts as its keywords vote, whatever EM makes of it.
    keyword_hold: float = 0.0
    # What a category's keywords add to the counts of their own terms, split among them.
    keyword_count: float = 40.0
    # What is added to every count.
    smoothing: float = 0.0
    # Under 1 it flattens the corpus-wide distribution, so that rare terms say less.
    root_power: float = 0.4
    # The shrinkage weights: leaf, each ancestor, root, uniform.
    start_weights: tuple[float, float, float, float] = (2.3, 0.75, 1.0, 0.0)
    # Learn those weights by EM.
    learn_weights: bool = False
    # The leaf's weight grows as this power of its category's size.
    size_power: float = 0.7
    # Score each text with counts that leave its fold out.
    hold_out: bool = True
    # Weigh each term by how well it tells categories apart.
    weigh_terms: bool = True
    # Sharpen the posteriors as the corpus grows, and soften them for reporting.
    temper: bool = True
    # A text counts by its best posterior to this power.
    confidence_power: float = 3.0
    # Take smaller steps after the first rounds.
    slow_down: bool = True
    # Let the user's own labels weigh more, and correct the scores of similar texts.
    learn_from_given: bool = True

    def without_shrinkage(self) -> "Method":
        """Each leaf stands alone, so it needs add-one smoothing for the terms it has not seen."""
        return replace(self, start_weights=(1, 0, 0, 0), smoothing=1.0, size_power=0.0)


METHODS = {
    "default": Method(),
    "classic": Method(
        features="words",
        overlapping_words=False,
        min_df=0.00001,
        most_texts=None,
        background=False,
        by_language=False,
        stand_ins=False,
        distinct_texts=False,
        damp_counts=False,
        first_match_decides=True,
        keyword_evidence=0.0,
        keyword_count=0.0,
        smoothing=1.0,
        root_power=1.0,
        start_weights=(1, 1, 1, 1),
        learn_weights=True,
        size_power=0.0,
        hold_out=False,
        weigh_terms=False,
        temper=False,
        confidence_power=0.0,
        slow_down=False,
        learn_from_given=False,
    ),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments that `train`, `train_files` and `KeywordClassifier` share.

    Options:
        iters: The number of rounds of EM. With 0, only texts with a keyword get a label.
        method: "default", or "classic" for the textbook form of the algorithm.
        features: "words", "characters" or "both". None means "both", or "words" for "classic".
        segmentation: How Chinese is cut into words: "fine" or "coarse".
        segmenter: "rjieba", "jieba", or "whitespace" for Chinese that is already cut into words.
        user_dict: A file of extra Chinese words for the segmenter, in jieba's format.
        stop_words: A file of words to ignore, one on each line.
        min_df: Ignore terms that occur in fewer texts than this, or under 1, in a smaller share of
            them. None means 2, or 0.00001 for "classic".
        max_df: Ignore terms that occur in more texts than this, or up to 1, in a larger share of
            them. None means 0.8.
        min_token_length: Ignore words with fewer characters than this.
        shrinkage: Whether a category borrows word statistics from its ancestors in the tree.
        leaves_only: Whether only the leaves of the tree are labels. A parent's keywords then mean
            "some leaf under it".
        multi_label: Whether a text gets every label that applies, instead of at most one.
        label_all: Whether texts of no category get their nearest category, instead of no label.
        other: A label for the texts of no category. None leaves their label empty.
        labels: Your own labels to learn from: the path of a review sheet, a list of such paths, or
            a dict from each text to its label, or with `multi_label` to a list of labels.
        encoder: A sentence encoder to add: its name, its folder, or "auto" for a default that suits
            the corpus's language. It needs the extra "neural".
        device: Where the encoder runs, such as "cpu" or "cuda". None means a GPU if there is one.
        min_confidence: Replace a label under this probability by its nearest ancestor that reaches
            it, or else by no label. It is not stored in the model.
        jobs: The number of threads, which does not affect the result. None means the number of
            cores up to 4, and -1 all of them.
        progress: Whether to show progress bars on standard error.
    """

    iters: int = DEFAULT_ITERS
    method: str | Method = "default"
    features: str | None = None
    segmentation: str = "fine"
    segmenter: str = "rjieba"
    user_dict: str | PathLike[str] | None = None
    stop_words: str | PathLike[str] | None = None
    min_df: float | None = None
    max_df: float | None = None
    min_token_length: int = 1
    shrinkage: bool = True
    leaves_only: bool = False
    multi_label: bool = False
    label_all: bool = False
    other: str | None = None
    labels: LabelSource | None = None
    encoder: str | PathLike[str] | None = None
    device: str | None = None
    min_confidence: float = 0.0
    jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, from_numpy(getattr(self, field.name)))
        object.__setattr__(self, "jobs", thread_count(self.jobs))
        check_whole("ITERS", self.iters, least=0)
        check_whole("min_token_length", self.min_token_length, least=1)
        check_probability("min_confidence", self.min_confidence)
        check_choice("segmentation", self.segmentation, SEGMENTATIONS)
        check_choice("segmenter", self.segmenter, SEGMENTERS)
        if not isinstance(self.method, Method):
            check_choice("method", self.method, METHODS)
        if self.features is not None:
            check_choice("features", self.features, FEATURES)
        if self.other is not None and not (isinstance(self.other, str) and self.other.strip()):
            raise KeyboostError(f"other is {self.other!r}; expected a name for the new category")
        for name in ("user_dict", "stop_words", "encoder"):
            if not isinstance(value := getattr(self, name), str | PathLike | None):
                raise KeyboostError(f"{name} is of type {type(value).__name__}; expected a path")
        if not isinstance(self.labels, str | PathLike | Mapping | list | tuple | None):
            raise KeyboostError(
                f"labels is of type {type(self.labels).__name__}; expected the path of a sheet, "
                "a list of paths, or a dict such as dict(zip(texts, labels))"
            )
        if self.other is not None and self.other != self.other.strip():
            object.__setattr__(self, "other", self.other.strip())
        if self.label_all and self.other is not None:
            raise KeyboostError(
                "--label-all leaves no rows of no category for --other to name; give one of them"
            )
        if self.multi_label and self.method == "classic":
            raise KeyboostError(
                "--method classic gives one label for a text; leave it out for --multi-label"
            )
        if self.device is not None and self.encoder is None:
            raise KeyboostError("a device is only for an encoder; give --encoder too")
        for name, limit in (("min_df", self.min_df), ("max_df", self.max_df)):
            if limit is not None and not (isinstance(limit, int | float) and limit >= 0):
                raise KeyboostError(
                    f"{name} is {limit!r}; expected a share of the texts, or a number of texts"
                )

    def sheets(self) -> list[str | PathLike[str]]:
        """The files among `labels`."""
        if self.labels is None or isinstance(self.labels, Mapping):
            return []
        return [self.labels] if isinstance(self.labels, str | PathLike) else list(self.labels)

    def chosen_method(self) -> Method:
        """The settings of the chosen method, after the other options have been applied."""
        method = self.method if isinstance(self.method, Method) else METHODS[self.method]
        given = {name: getattr(self, name) for name in ("features", "min_df", "max_df")}
        method = replace(method, **{name: v for name, v in given.items() if v is not None})
        if self.encoder is not None:
            evidence = method.keyword_evidence * KEYWORDS_BESIDE_ENCODER
            method = replace(method, keyword_evidence=evidence)
        if self.multi_label:
            method = replace(method, **FOR_LABEL_SETS)
        if self.label_all or self.other is not None:
            method = replace(method, background=not self.label_all)
        return method if self.shrinkage else method.without_shrinkage()
