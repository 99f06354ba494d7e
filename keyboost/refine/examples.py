"""What every learner is trained on."""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from keyboost.base.arrays import Bools, Floats, Ints
from keyboost.categories.tree import CategoryPath

# Learners see "no category" as one more category, with this path. It sorts before all others.
NONE_PATH: CategoryPath = ()


@dataclass(frozen=True)
class Examples:
    """Labelled, weighted texts.

    A learner gets rows of at least two different `labels`, but a category may have no row.
    """

    texts: list[str]
    labels: Ints  # positions in `paths`, or in `sets` if there are any
    weights: Floats  # a true label has 1; a learner gets no row that has 0
    paths: list[CategoryPath]  # sorted
    sets: Bools | None = None  # (distinct label sets, paths), if a text may have several labels
    are_bootstrapped: bool = False  # whether the labels come from a teacher

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows, with all of the categories."""
        texts = [self.texts[row] for row in rows.tolist()]
        return replace(self, texts=texts, labels=self.labels[rows], weights=self.weights[rows])

    def content_order(self) -> Ints:
        """An order of the rows that looks random and does not depend on their present order."""
        hashes = [crc32(text.encode(errors="surrogatepass")) for text in self.texts]
        return np.lexsort((self.weights, self.labels, np.array(hashes)))

    def paths_of(self, label: int) -> list[CategoryPath]:
        """The categories that one of the `labels` stands for."""
        columns = [label] if self.sets is None else np.flatnonzero(self.sets[label]).tolist()
        return [self.paths[column] for column in columns if self.paths[column] != NONE_PATH]

    def vetoes(self) -> Floats:
        """Added to single-label scores, these rule out the categories that have no rows."""
        return np.where(np.bincount(self.labels, minlength=len(self.paths)), 0, -np.inf)
