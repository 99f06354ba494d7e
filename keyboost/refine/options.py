"""What a user can choose for the second stage. Nothing heavy is imported, so `--help` is quick."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

from keyboost.base.checks import check_choice, check_whole, thread_count
from keyboost.base.errors import KeyboostError
from keyboost.settings import Options, TextSettings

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
    options: tuple[str, ...]  # those it uses, beyond the ones that every learner does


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
class RefineOptions:
    """The options of `keyboost refine`. None: the learner decides."""

    using: str = "linear"
    text: TextSettings = field(default_factory=TextSettings)
    min_df: float | None = None
    max_df: float | None = None
    blocks: tuple[str, ...] = ()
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
        Options(min_df=self.min_df, max_df=self.max_df)  # Checked as in training.
        object.__setattr__(self, "jobs", thread_count(self.jobs))
        given = (name for name in LEARNER_OPTIONS if getattr(self, name, None) not in (None, ()))
        check_used(given, self.using)


def check_used(options: Iterable[str], using: str) -> None:
    """An option that the learner would ignore is a mistake."""
    for name in options:
        users = [user for user, learner in LEARNERS.items() if name in learner.options]
        if using not in users:
            raise KeyboostError(
                f"{using} has no use for --{name.replace('_', '-')}; "
                f"leave it out, or give --using one of: {', '.join(users)}"
            )
