"""What a report needs to know about the model behind a result, without its parameters."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from keyboost.categories.labels import LabelReader, LabelSet
from keyboost.categories.taxonomy import Keyword, Taxonomy
from keyboost.categories.tree import CategoryPath, label_of
from keyboost.models.bayes_model import BayesModel
from keyboost.models.classifier import Classifier
from keyboost.models.features import Featurizer
from keyboost.models.model import Notice
from keyboost.settings import TextSettings

# Bounds the (texts, labels) array of keyword votes.
VOTES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class ModelSummary:
    """It is small enough to keep when the model is not saved. The default knows nothing."""

    paths: Sequence[CategoryPath] = ()
    multi_label: bool = False
    other: str | None = None  # the label of rows of no category
    notices: Sequence[Notice] = ()
    taxonomy: Taxonomy | None = None  # None for a model that uses no keywords
    text: TextSettings = field(default_factory=TextSettings)

    @classmethod
    def of(cls, classifier: Classifier) -> "ModelSummary":
        model = classifier.model
        summary = cls(model.paths, classifier.multi_label, model.other, model.notices)
        if not isinstance(model, BayesModel):
            return summary
        text = model.featurizer.tokenizer.settings
        return replace(summary, taxonomy=model.rules.taxonomy, text=text)

    def reader(self, predicted: Sequence[str], level: int | None = None) -> LabelReader:
        """A reader for the labels of a result that this model made."""
        return LabelReader(predicted, self.paths, level, self.other)

    def keywords(self) -> dict[str, tuple[Keyword, ...]]:
        """Each category's own keywords, by its label."""
        by_path = self.taxonomy.keywords if self.taxonomy else {}
        return {label_of(path): keywords for path, keywords in by_path.items()}

    def search(
        self, texts: Sequence[str], reader: LabelReader, several: bool = False
    ) -> list[LabelSet] | None:
        """Label texts by their keywords alone, or return None if the keywords are not known.

        A text gets the category with the most keyword votes, as after zero rounds of EM. With
        `several`, or for a multi-label model, it gets every category that has a vote.
        """
        if self.taxonomy is None:
            return None
        featurizer = Featurizer(self.taxonomy, self.text, False, False)
        labels = list(map(label_of, featurizer.rules.paths))
        found: list[LabelSet] = []
        step = VOTES_AT_ONCE // len(labels)
        for start in range(0, len(texts), step):
            hits = featurizer.read(texts[start : start + step], count=False).hits
            votes = hits @ featurizer.rule_table.ballots
            chosen = votes > 0
            if not (several or self.multi_label):
                chosen &= np.arange(len(labels)) == votes.argmax(axis=1)[:, np.newaxis]
            # Few combinations occur, so each is turned into labels only once.
            keys = list(map(bytes, np.packbits(chosen, axis=1)))
            set_of = {
                key: reader.as_set([labels[n] for n in np.flatnonzero(chosen[row])] or reader.none)
                for key, row in dict(zip(keys, range(len(keys)), strict=True)).items()
            }
            found += map(set_of.__getitem__, keys)
        return found

    def to_data(self) -> dict[str, Any]:
        """Plain data for JSON. A user's dictionary is left out, since it can be very large."""
        return {
            "paths": self.paths,
            "multi_label": self.multi_label,
            "other": self.other,
            "notices": self.notices,
            "keywords": self.taxonomy and list(self.taxonomy.keywords.items()),
            "leaves_only": bool(self.taxonomy and self.taxonomy.leaves_only),
            "text": asdict(replace(self.text, user_words=())),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "ModelSummary":
        keywords = {
            tuple(path): tuple(map(Keyword._make, own)) for path, own in data["keywords"] or ()
        }
        return cls(
            list(map(tuple, data["paths"])),
            data["multi_label"],
            data["other"],
            [Notice(tuple(labels), message) for labels, message in data["notices"]],
            Taxonomy(keywords, data["leaves_only"]) if keywords else None,
            TextSettings.from_data(data["text"]),
        )
