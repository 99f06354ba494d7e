"""The model that training makes: text settings, keywords and naive Bayes parameters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.keywords import vote
from keyboost.bayes.problem import Fold, Parameters
from keyboost.bayes.scoring import TINY, calibrate, damp, length_scale
from keyboost.categories.taxonomy import Keyword, Taxonomy
from keyboost.models.features import Featurizer
from keyboost.models.model import Model, Reason
from keyboost.settings import TextSettings
from keyboost.text.counting import normalise_batches
from keyboost.text.normalising import normalise_text
from keyboost.text.vocabulary import Vocabulary

# Bounds the copy of the term scores that a block of texts needs.
LABELS_AT_ONCE = 64


class BayesModel(Model):
    """A text with no known term gets the keyword vote. After 0 rounds, no term is known."""

    kind = "bayes"

    def __init__(
        self, featurizer: Featurizer, vocabulary: Vocabulary, parameters: Parameters
    ) -> None:
        self.featurizer = featurizer
        self.vocabulary = vocabulary
        self.parameters = parameters
        self.rules = featurizer.rules
        self.paths = self.rules.paths
        self._rule_scores = featurizer.rule_table.scores(parameters.rule_weights)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        return self.fold_probabilities(self.to_fold(texts))

    def to_fold(self, texts: Sequence[str]) -> Fold:
        reading = self.featurizer.read(texts, count=bool(self.vocabulary))
        return self.featurizer.to_fold(reading, self.vocabulary)[0]

    def fold_probabilities(self, texts: Fold, scores: Floats | None = None) -> Floats:
        """Shape (texts, labels), from the model's own scores unless others are given."""
        probabilities = calibrate(self.scores(texts) if scores is None else scores, self.doubt)
        unknown = np.flatnonzero(np.diff(texts.values.indptr) == 0)
        if texts.vectors is not None:
            unknown = unknown[~texts.vectors[unknown].any(axis=1)]
        probabilities[unknown] = vote(texts.hits[unknown] @ self.featurizer.rule_table.ballots)
        return probabilities

    def scores(self, texts: Fold) -> Floats:
        scores = np.empty((texts.size, len(self.paths)), order="F")
        for start in range(0, len(self.paths), LABELS_AT_ONCE):
            labels = slice(start, start + LABELS_AT_ONCE)
            # In float64, so that the order of a sum, which varies by batch, decides no label.
            term_scores = self.parameters.term_scores[texts.terms, labels].astype(np.float64)
            scores[:, labels] = texts.values @ term_scores
        scores += texts.hits @ self._rule_scores
        if texts.vectors is not None:
            scores += texts.vectors @ np.asarray(self.parameters.vector_scores, np.float64)
        scores += self.parameters.prior_scores
        return scores

    @property
    def doubt(self) -> float | None:
        return self.parameters.doubt

    def probabilities_of(self, text: str) -> Floats:
        terms, values, rules, shares = self._evidence(text)
        if not terms:
            return vote(shares @ self.featurizer.rule_table.ballots[rules])
        scores = values @ self.parameters.term_scores.take(terms, axis=0)
        if rules:
            scores += shares @ self._rule_scores.take(rules, axis=0)
        return calibrate(scores + self.parameters.prior_scores, self.doubt)

    def reasons(self, text: str, label: int, rival: int) -> list[Reason]:
        def lead(scores: Floats) -> float:
            return 0.0 if scores[label] == scores[rival] else float(scores[label] - scores[rival])

        terms, values, rules, shares = self._evidence(text)
        rule_scores = self._rule_scores if terms else self.featurizer.rule_table.ballots
        weights: dict[tuple[str, str], float] = {}
        for rule, share in zip(rules, shares.tolist(), strict=True):
            key = ("keyword", str(self.rules.rules[rule].keyword))
            weights[key] = weights.get(key, 0.0) + share * lead(rule_scores[rule])
        for term, value in zip(terms, values.tolist(), strict=True):
            key = ("term", self.vocabulary.terms[term])
            weights[key] = value * lead(self.parameters.term_scores[term])
        if terms:
            weights["prior", "category size"] = lead(self.parameters.prior_scores)
        return [Reason(*key, weight) for key, weight in weights.items() if weight]

    def matched_keywords(self, texts: Sequence[str]) -> list[list[str]]:
        batches = normalise_batches(texts, self.featurizer.tokenizer.settings.legacy)
        found = (row for batch in batches for row in self.rules.matcher.find(*batch))
        return [self.rules.names(keywords) if keywords else [] for keywords in found]

    def _evidence(self, text: str) -> tuple[list[int], Floats, list[int], Floats]:
        """One row of a Fold, without the cost of building sparse matrices."""
        normalised = normalise_text(text, self.featurizer.tokenizer.settings.legacy)
        counts = Counter(
            map(self.vocabulary.column_of.get, self.featurizer.tokenizer.terms(normalised))
        )
        counts.pop(None, None)
        values: Floats = np.fromiter(counts.values(), np.float64, len(counts))
        if self.featurizer.damp_counts:
            values = damp(values)
            values *= length_scale(np.add.reduce(values, initial=TINY))
        shares = self.rules.shares(self.rules.matcher.find(normalised, 1, text)[0])
        terms: list[int] = list(counts)  # type: ignore[arg-type]  # None is gone.
        return terms, values, list(shares), np.array(list(shares.values()))

    def to_data(self) -> dict[str, Any]:
        taxonomy = self.rules.taxonomy
        return {
            "categories": [
                {"path": path, "keywords": [keyword._asdict() for keyword in keywords]}
                for path, keywords in taxonomy.keywords.items()
            ],
            "leaves_only": taxonomy.leaves_only,
            "first_match_decides": self.rules.first_match_decides,
            "text": asdict(self.featurizer.tokenizer.settings),
            "damp_counts": self.featurizer.damp_counts,
            "vocabulary": self.vocabulary.to_data(),
            "parameters": self.parameters._asdict(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "BayesModel":
        keywords = {
            tuple(category["path"]): tuple(Keyword(**keyword) for keyword in category["keywords"])
            for category in data["categories"]
        }
        featurizer = Featurizer(
            Taxonomy(keywords, data["leaves_only"]),
            TextSettings.from_data(data["text"]),
            data["first_match_decides"],
            data["damp_counts"],
        )
        vocabulary = Vocabulary.from_data(data["vocabulary"])
        return cls(featurizer, vocabulary, Parameters(**data["parameters"]))
