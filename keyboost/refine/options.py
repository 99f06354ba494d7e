"""What a user can choose for the second stage. Nothing heavy is imported, so `--help` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

from keyboost.base.checks import check_choice, check_whole
from keyboost.base.errors import KeyboostError
from keyboost.settings import LabelSource, Options, TextSettings

# Training's options for turning text into terms, each with the field of TextSettings that it sets.
TEXT_OPTIONS = {
    "features": "features",
    "segmentation": "segmentation",
    "segmenter": "segmenter",
    "min_token_length": "min_token_length",
    "stop_words": "stop_words",
    "user_dict": "user_words",
}


class Learner(NamedTuple):
    module: str  # its `fit(examples, options)` returns a Model
    options: tuple[str, ...]  # the options that it uses, apart from those that all learners use


NETWORKS = ("fasttext", "textcnn", "textrnn", "rcnn", "rnn-attention", "han", "transformer")
_SEGMENTING = tuple(name for name in TEXT_OPTIONS if name != "features")
_TFIDF = (*TEXT_OPTIONS, "min_df", "max_df")
_NETWORK = (*_SEGMENTING, "tokens", "vectors", "device", "epochs")
LEARNERS = {
    "linear": Learner("keyboost.refine.linear", _TFIDF),
    "stack": Learner("keyboost.refine.stack", (*_TFIDF, "blocks", "combiner")),
    **dict.fromkeys(NETWORKS, Learner("keyboost.refine.neural.scratch", _NETWORK)),
    "bert": Learner("keyboost.refine.neural.bert", ("encoder", "device", "epochs")),
}
LEARNER_OPTIONS = sorted({name for learner in LEARNERS.values() for name in learner.options})
# The stack's parts, each with its class under keyboost.refine.
BLOCKS = {
    "dbow": "blocks.vectors:DistributedBagOfWords",
    "dm": "blocks.vectors:DistributedMemory",
    "word2vec": "blocks.vectors:Word2Vec",
    "amounts": "blocks.amounts:Amounts",
}
COMBINERS = {"logistic": "combiners:Logistic", "xgboost": "combiners:Trees"}
TOKENS = ("characters", "words")
MOST_SEED = 2**32 - 1  # scikit-learn takes no larger one.


@dataclass(frozen=True, kw_only=True)
class RefineSettings:
    """The keyword arguments that `refine` and `refine_files` share.

    Options:
        using: The kind of model: "linear", "stack", "bert", or a network such as "textcnn".
        labels: Your own labels, which replace or add to the others: the path of a review sheet, a
            list of such paths, or a dict from text to label.
        features: As for `train`. For this and the next five, None means the teacher's setting.
        segmentation: As for `train`.
        segmenter: As for `train`.
        min_token_length: As for `train`.
        stop_words: As for `train`.
        user_dict: As for `train`.
        min_df: For "linear" and "stack", ignore terms in fewer texts than this number or share.
            None means 0.00003.
        max_df: For "linear" and "stack", ignore terms in more texts. None means no limit.
        blocks: Further features for "stack": any of "dbow", "dm", "word2vec" and "amounts".
        combiner: The second layer of "stack": "logistic", which None means, or "xgboost".
        tokens: What a network reads: "characters" or "words". None means "characters", or "words"
            if there are `vectors`.
        vectors: A file in word2vec's text format, for a network to start from.
        encoder: The name or folder of the model that "bert" fine-tunes. None chooses by language.
        device: Where a network trains, such as "cpu" or "cuda". None means a GPU if there is one.
        epochs: The most passes over the rows. None means 12 for a network, and 2 for "bert".
        seed: The seed of every random choice.
        jobs: The number of threads. None means the number of cores up to 4, and -1 all of them.
        progress: Whether to show progress bars on standard error.
    """

    using: str = "linear"
    labels: LabelSource | None = None
    features: str | None = None
    segmentation: str | None = None
    segmenter: str | None = None
    min_token_length: int | None = None
    stop_words: str | PathLike[str] | None = None
    user_dict: str | PathLike[str] | None = None
    min_df: float | None = None
    max_df: float | None = None
    blocks: Sequence[str] = ()
    combiner: str | None = None
    tokens: str | None = None
    vectors: str | PathLike[str] | None = None
    encoder: str | None = None
    device: str | None = None
    epochs: int | None = None
    seed: int = 0
    jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        check_choice("using", self.using, LEARNERS)
        for block in self.blocks:
            check_choice("a block", block, BLOCKS)
        for name, choices in (("combiner", COMBINERS), ("tokens", TOKENS)):
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        check_whole("seed", self.seed, least=0)
        if self.seed > MOST_SEED:
            raise KeyboostError(f"seed is {self.seed}; expected at most {MOST_SEED}")
        if self.epochs is not None:
            check_whole("epochs", self.epochs, least=1)
        # The options that training has too are checked as they are there.
        shared = {name: getattr(self, name) for name in (*_TFIDF, "labels", "jobs")}
        checked = Options(**{name: value for name, value in shared.items() if value is not None})
        object.__setattr__(self, "jobs", checked.jobs)
        for name in LEARNER_OPTIONS:
            if getattr(self, name) not in (None, (), []):
                _check_used(name, self.using)


@dataclass(frozen=True, kw_only=True)
class RefineOptions(RefineSettings):
    """What a learner gets: the user's settings, and the text settings that follow from them."""

    text: TextSettings = field(default_factory=TextSettings)


def _check_used(option: str, using: str) -> None:
    """Refuse an option that the learner would ignore."""
    users = [name for name, learner in LEARNERS.items() if option in learner.options]
    if using not in users:
        raise KeyboostError(
            f"{using} has no use for --{option.replace('_', '-')}; "
            f"leave it out, or give --using one of: {', '.join(users)}"
        )
