"""What `Classifier` and the model file need from every kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.categories.tree import CategoryPath
from keyboost.models.tasks import Task

KEYWORD_SEPARATOR = "|"  # between the matched keywords of a result's row


class Reason(NamedTuple):
    kind: str  # "keyword", "term" or "prior"
    text: str
    weight: float  # log-odds for the label against its rival


class Notice(NamedTuple):
    """A warning that training gave about some categories."""

    labels: tuple[str, ...]
    message: str


class Model(ABC):
    kind: ClassVar[str]  # its key in storage.KINDS
    # False for a model that already uses every core, so that more threads would not help.
    gains_from_threads = True

    paths: list[CategoryPath]  # one for each label, sorted
    task = Task.SINGLE_LABEL
    other: str | None = None  # the label, if any, of the texts of no category
    label_all = False  # whether every text with evidence gets a label, however unlikely
    notices: Sequence[Notice] = ()

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, labels). A text with no evidence gets a row of zeros. `task` says what
        the other rows sum to.

        It is given one or more texts, a bounded block at a time, maybe from several threads.
        """

    def probabilities_of(self, text: str) -> Floats:
        """`probabilities` for one text. A subclass may override it with something faster."""
        row: Floats = self.probabilities([text])[0]
        return row

    def matched_keywords(self, texts: Sequence[str]) -> list[list[str]]:
        return [[] for _ in texts]

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        """What puts `label` ahead of `rival`. None stands for no category."""
        raise KeyboostError(
            f"a {self.kind} model cannot explain its labels; "
            "use a single model from keyboost train, or from refine --using linear"
        )

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """Dicts, lists, strings, bytes, numbers and numeric arrays. Tuples come back as lists."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: dict[str, Any]) -> "Model":
        """The inverse of `to_data`. Arrays may be read-only."""
