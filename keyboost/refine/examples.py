"""What every learner is trained on."""

from dataclasses import dataclass

from keyboost.arrays import Floats, Ints
from keyboost.tree import CategoryPath


@dataclass(frozen=True)
class Examples:
    """At least two categories have rows, but a category may have one row, or none."""

    texts: list[str]
    labels: Ints  # positions in `paths`
    weights: Floats  # above 0; a label that is simply true has 1
    paths: list[CategoryPath]  # sorted

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows, with all of the categories."""
        texts = [self.texts[row] for row in rows.tolist()]
        return Examples(texts, self.labels[rows], self.weights[rows], self.paths)
