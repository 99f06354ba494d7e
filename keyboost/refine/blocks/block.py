"""What the stack needs from a block of features."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from keyboost.base.arrays import Floats
from keyboost.refine.estimators import Estimator
from keyboost.refine.options import RefineOptions


class Block(ABC):
    """It is always built from its plain data, so a new model and a loaded one cannot differ."""

    libraries: ClassVar[tuple[str, ...]] = ()  # those it needs from the extra
    # The second layer gets their out-of-fold scores, or with none the features themselves.
    estimators: ClassVar[tuple[Estimator, ...]] = ()

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    @classmethod
    def learn(cls, texts: Sequence[str], options: RefineOptions) -> dict[str, Any]:
        """The plain data to build it from. It sees no label, so it can leak none into a fold."""
        return {}

    @abstractmethod
    def transform(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, features). A row depends on its own text alone."""
