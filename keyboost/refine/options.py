"""What a user can choose for the second stage. It imports nothing heavy, so `--help` is quick."""

from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

from keyboost.checks import check_choice, check_whole
from keyboost.errors import KeyboostError
from keyboost.settings import TextSettings


class Learner(NamedTuple):
    module: str  # its `fit(examples, options)` returns a Model
    options: tuple[str, ...] = ()  # those of LEARNER_OPTIONS that it uses


NETWORKS = ("fasttext", "textcnn", "textrnn", "rcnn", "rnn-attention", "han", "transformer")
LEARNERS = {
    "linear": Learner("keyboost.refine.linear"),
    "stack": Learner("keyboost.refine.stack", ("blocks", "combiner")),
    **dict.fromkeys(
        NETWORKS,
        Learner("keyboost.refine.neural.scratch", ("tokens", "vectors", "device", "epochs")),
    ),
    "bert": Learner("keyboost.refine.neural.bert", ("encoder", "device", "epochs")),
}
LEARNER_OPTIONS = sorted({name for learner in LEARNERS.values() for name in learner.options})
BLOCKS = ("dbow", "dm", "word2vec", "amounts")
COMBINERS = ("logistic", "xgboost")
TOKENS = ("characters", "words")


@dataclass(frozen=True, kw_only=True)
class RefineOptions:
    """The options of `keyboost refine`. None: the learner decides."""

    using: str = "linear"
    text: TextSettings = field(default_factory=TextSettings)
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
        for name, least in (("seed", 0), ("epochs", 1), ("jobs", 1)):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), least)
        for name in LEARNER_OPTIONS:
            users = [using for using, learner in LEARNERS.items() if name in learner.options]
            if getattr(self, name) not in (None, ()) and self.using not in users:
                raise KeyboostError(
                    f"{self.using} has no use for --{name}; "
                    f"leave it out, or give --using one of: {', '.join(users)}"
                )
