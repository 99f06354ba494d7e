"""What the stack needs from a block of features."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from keyboost.base.arrays import Floats
from keyboost.refine.estimators import Estimator
from keyboost.refine.options import RefineOptions


class Block(ABC):
    """A group of features. It is always built from plain data, so saving cannot change it."""

    libraries: ClassVar[tuple[str, ...]] = ()  # those that it needs from the extra "stack"
    # The second layer gets their out-of-fold scores, or the features if there is no estimator.
    estimators: ClassVar[tuple[Estimator, ...]] = ()

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    @classmethod
    def learn(cls, texts: Sequence[str], options: RefineOptions) -> dict[str, Any]:
        """Return the data that the constructor takes. It sees no labels, so none can leak."""
        return {}

    @abstractmethod
    def transform(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, features). A row depends on its own text alone."""
