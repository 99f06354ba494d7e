"""The model that training makes: text settings, keywords and naive Bayes parameters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.bayes.keywords import vote
from keyboost.bayes.label_sets import label_probabilities, label_weights
from keyboost.bayes.problem import Fold, Parameters
from keyboost.bayes.scoring import TINY, calibrate, damp, length_scale
from keyboost.categories.taxonomy import Keyword, Taxonomy
from keyboost.models.features import Featurizer, Reading
from keyboost.models.languages import are_chinese
from keyboost.models.model import Model, Notice, Reason
from keyboost.models.set_ranking import with_parents
from keyboost.models.tasks import Task
from keyboost.settings import TextSettings
from keyboost.text.counting import normalise_batches
from keyboost.text.fingerprints import fingerprints
from keyboost.text.normalising import normalise_text
from keyboost.text.vocabulary import Vocabulary

# Bounds the copy of the term scores that a block of texts needs.
COMPONENTS_AT_ONCE = 64
# What is left of a placeholder's probabilities. The rest goes to "no category".
PLACEHOLDER_FACTOR = 0.1


class BayesModel(Model):
    """A text with no known term gets its keywords' labels. After 0 rounds, no term is known.

    Args:
        featurizer: Turns texts into arrays.
        vocabulary: The known terms.
        parameters: One set for all texts, or one for those that are not Chinese and one for those
            that are. None stands for a language that only keywords can label.
        task: One label for a text, or several.
        other: A label for the texts of no category.
    """

    kind = "bayes"

    def __init__(
        self,
        featurizer: Featurizer,
        vocabulary: Vocabulary,
        parameters: Sequence[Parameters | None],
        task: Task = Task.SINGLE_LABEL,
        other: str | None = None,
    ) -> None:
        self.featurizer, self.vocabulary, self.parameters = featurizer, vocabulary, parameters
        self.task, self.other = task, other
        self.rules = featurizer.rules
        self.paths = self.rules.paths if other is None else sorted([*self.rules.paths, (other,)])
        # The fingerprints of texts that the corpus repeats, and that say too little for a label.
        self.placeholders: Ints = np.zeros(0, np.uint32)
        table = featurizer.rule_table
        self._rule_scores = [
            table.scores(p.rule_weights) if p else table.ballots for p in parameters
        ]

    def probabilities(self, texts: Sequence[str]) -> Floats:
        probabilities = self.fold_probabilities(self.to_fold(texts))
        if len(self.placeholders):
            probabilities[np.isin(fingerprints(texts), self.placeholders)] *= PLACEHOLDER_FACTOR
        return self.with_other(probabilities)

    def to_fold(self, texts: Sequence[str], reading: Reading | None = None) -> Fold:
        """The texts as arrays. Their `reading`, if it is given, is modified in place."""
        reading = reading or self.featurizer.read(texts, count=bool(self.vocabulary))
        return self.featurizer.to_fold(reading, self.vocabulary)[0]

    def fold_probabilities(self, texts: Fold, scores: Floats | None = None) -> Floats:
        """Shape (texts, categories), without the label `other`.

        For texts of one language, `scores` may replace those of `text_scores`.
        """
        languages = self.languages(texts)
        if (languages == languages[0]).all():
            return self._probabilities(texts, int(languages[0]), scores)
        probabilities = np.empty((texts.size, len(self.rules.paths)))
        for language in range(len(self.parameters)):
            rows = np.flatnonzero(languages == language)
            probabilities[rows] = self._probabilities(texts.take(rows), language)
        return probabilities

    def with_other(self, probabilities: Floats) -> Floats:
        """Add the column of the label `other`, if the model has one."""
        if self.other is None:
            return probabilities
        none = self.task.ranker.none_probability(probabilities)
        return np.insert(probabilities, self.paths.index((self.other,)), none, axis=1)

    def languages(self, texts: Fold) -> Ints:
        """For each text, the position of its language's parameters."""
        if len(self.parameters) == 1:
            return np.zeros(texts.size, np.intp)
        return are_chinese(texts.values, self.vocabulary.is_chinese[texts.terms]).astype(np.intp)

    @staticmethod
    def text_scores(texts: Fold, parameters: Parameters) -> Floats:
        """Shape (texts, components): the scores without the evidence of the keywords."""
        scores = np.empty((texts.size, len(parameters.prior_scores)), order="F")
        for start in range(0, scores.shape[1], COMPONENTS_AT_ONCE):
            some = slice(start, start + COMPONENTS_AT_ONCE)
            # In float64, so that the order of a sum, which varies by batch, decides no label.
            term_scores = parameters.term_scores[texts.terms, some].astype(np.float64)
            scores[:, some] = texts.values @ term_scores
        if texts.vectors is not None and parameters.vector_scores is not None:
            scores += texts.vectors @ np.asarray(parameters.vector_scores, np.float64)
        scores += parameters.prior_scores
        return scores

    def _probabilities(self, texts: Fold, language: int, scores: Floats | None = None) -> Floats:
        parameters, table = self.parameters[language], self.featurizer.rule_table
        if parameters is None:
            return self._by_keywords(texts.hits)
        scores = self.text_scores(texts, parameters) if scores is None else scores
        keyword_scores = texts.hits @ self._rule_scores[language]
        probabilities = calibrate(scores, keyword_scores, parameters.doubt, parameters.none_doubt)
        if parameters.scales is not None:
            own, matches = scores[:, : len(self.rules.paths)], table.matches(texts.hits)
            probabilities = label_probabilities(
                own, parameters.scales, matches, texts.hits @ table.votes, probabilities
            )
            probabilities[keyword_scores == -np.inf] = 0
            with_parents(probabilities, self.rules.paths)

        unknown = np.flatnonzero(np.diff(texts.values.indptr) == 0)
        if texts.vectors is not None and parameters.vector_scores is not None:
            unknown = unknown[~texts.vectors[unknown].any(axis=1)]
        if len(unknown):
            probabilities[unknown] = self._by_keywords(texts.hits[unknown])
        return probabilities

    def _by_keywords(self, hits: Sparse) -> Floats:
        return self.task.keywords_alone(hits, self.featurizer.rule_table, self.rules.paths)

    def probabilities_of(self, text: str) -> Floats:
        if self.task is not Task.SINGLE_LABEL:
            return super().probabilities_of(text)
        terms, values, rules, shares, language = self._evidence(text)
        parameters = self.parameters[language]
        if parameters is None or not terms:
            probabilities = vote(shares @ self.featurizer.rule_table.ballots[rules])
        else:
            scores = values @ parameters.term_scores.take(terms, axis=0) + parameters.prior_scores
            keywords = shares @ self._rule_scores[language].take(rules, axis=0)
            probabilities = calibrate(scores, keywords, parameters.doubt, parameters.none_doubt)
        if len(self.placeholders) and fingerprints([text])[0] in self.placeholders:
            probabilities *= PLACEHOLDER_FACTOR
        return probabilities if self.other is None else self.with_other(probabilities[None])[0]

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        terms, values, rules, shares, language = self._evidence(text)
        parameters = self.parameters[language] if terms else None
        n_labels = len(self.rules.paths)
        term_scores: Floats
        prior_scores: Floats
        if parameters is None:
            terms, values, rule_scores = [], values[:0], self.featurizer.rule_table.ballots
            term_scores, prior_scores = np.zeros((0, n_labels)), np.zeros(n_labels)
        else:
            rule_scores = self._rule_scores[language]
            term_scores, prior_scores = parameters.term_scores[terms], parameters.prior_scores
        totals = values @ term_scores + prior_scores

        def lead(scores: Floats) -> float:
            return self.lead(scores, label, rival, totals)

        if (
            parameters
            and parameters.scales is not None
            and label is not None
            and self.paths[label] != (self.other,)
        ):
            # A label of a set has no rival, so its weights are those of its own log-odds.
            own = self.rules.paths.index(self.paths[label])
            per_score, per_match = label_weights(parameters.scales[:, own], totals[own])
            term_scores = term_scores * (np.arange(len(totals)) == own) * per_score
            rule_scores = np.where(rule_scores > 0, per_match, rule_scores)
            shares = shares / ((shares @ (rule_scores[rules, own] > 0)) + TINY)
            prior_scores = np.zeros_like(prior_scores)

        weights: dict[tuple[str, str], float] = {}
        for rule, share in zip(rules, shares.tolist(), strict=True):
            key = ("keyword", str(self.rules.rules[rule].keyword))
            weights[key] = weights.get(key, 0.0) + share * lead(rule_scores[rule])
        for term, value, scores in zip(terms, values.tolist(), term_scores, strict=True):
            weights["term", self.vocabulary.terms[term]] = value * lead(scores)
        if None not in (label, rival) or len(totals) > n_labels:
            weights["prior", "category size"] = lead(prior_scores)
        return [Reason(*key, weight) for key, weight in weights.items() if weight]

    def lead(self, scores: Floats, label: int | None, rival: int | None, totals: Floats) -> float:
        """By how much `scores` put `label` ahead of `rival`, in a text whose scores are `totals`.

        No category is the text's likeliest background component, or else the corpus as a whole.
        """
        n_labels = len(self.rules.paths)

        def score_of(side: int | None) -> float:
            if side is not None and self.paths[side] != (self.other,):
                return float(scores[self.rules.paths.index(self.paths[side])])
            has_background = len(scores) > n_labels
            return float(scores[n_labels + totals[n_labels:].argmax()]) if has_background else 0.0

        one, other = score_of(label), score_of(rival)
        return 0.0 if one == other else one - other

    def matched_keywords(self, texts: Sequence[str]) -> list[list[str]]:
        batches = normalise_batches(texts, self.featurizer.tokenizer.settings.legacy)
        found = (row for batch in batches for row in self.rules.matcher.find(*batch))
        return [self.rules.names(keywords) if keywords else [] for keywords in found]

    def _evidence(self, text: str) -> tuple[list[int], Floats, list[int], Floats, int]:
        """One row of a Fold and its language, without the cost of building sparse matrices."""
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
        is_mixed = len(self.parameters) > 1
        language = int(is_mixed and are_chinese(values, self.vocabulary.is_chinese.take(terms)))
        return terms, values, list(shares), np.array(list(shares.values())), language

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
            "parameters": [own and own._asdict() for own in self.parameters],
            "task": self.task.value,
            "other": self.other,
            "label_all": self.label_all,
            "placeholders": self.placeholders,
            "notices": self.notices,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "BayesModel":
        if isinstance(data["parameters"], dict):  # Format 1 has one set, and nothing after it.
            later: dict[str, Any] = {
                "task": "single label",
                "other": None,
                "placeholders": [],
                "notices": [],
            }
            data = {**data, **later, "parameters": [data["parameters"]]}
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
        parameters = [own and Parameters(**own) for own in data["parameters"]]
        vocabulary = Vocabulary.from_data(data["vocabulary"])
        model = cls(featurizer, vocabulary, parameters, Task(data["task"]), data["other"])
        model.label_all = data.get("label_all", False)
        model.placeholders = np.array(data["placeholders"], np.uint32)
        model.notices = [Notice(tuple(labels), message) for labels, message in data["notices"]]
        return model
