"""What every learner is trained on."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.categories.tree import CategoryPath


@dataclass(frozen=True)
class Examples:
    """A learner gets rows of at least two categories, but a category may have one row, or none."""

    texts: list[str]
    labels: Ints  # positions in `paths`
    weights: Floats  # a label that is simply true has 1; a learner gets no row that has 0
    paths: list[CategoryPath]  # sorted

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows, with all of the categories."""
        texts = [self.texts[row] for row in rows.tolist()]
        return Examples(texts, self.labels[rows], self.weights[rows], self.paths)

    def by_content(self) -> "Examples":
        """The rows in an order that looks random and owes nothing to the order they came in."""
        hashes = [crc32(text.encode(errors="surrogatepass")) for text in self.texts]
        return self.take(np.lexsort((self.weights, self.labels, np.array(hashes))))

    def vetoes(self) -> Floats:
        """Added to scores, these rule out the categories that have no rows."""
        return np.where(np.bincount(self.labels, minlength=len(self.paths)), 0, -np.inf)
