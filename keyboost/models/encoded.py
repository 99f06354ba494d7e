"""Training and predicting with sentence embeddings beside the terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.bayes.problem import Fold, Problem
from keyboost.bayes.scoring import normalise
from keyboost.bayes.seeds import seed_nearest
from keyboost.categories.rules import Rules
from keyboost.models.bayes_model import BayesModel
from keyboost.models.features import Reading
from keyboost.models.model import Reason
from keyboost.settings import Options
from keyboost.vectors.encoder import Encoder

# Two embeddings of one text by one encoder are at least this alike, on any two devices.
SAME_ENCODER = 0.999


def add_vectors(
    problem: Problem, texts: list[str], rules: Rules, options: Options
) -> tuple[Encoder, Problem]:
    """Embed the texts of each fold, and the keywords."""
    encoder = Encoder(str(options.encoder), options.device)
    keywords = [rule.keyword.text for rule in rules.rules]
    everything = [*texts, *keywords]
    vectors = _without_blanks(encoder.embed_cached(everything, options.progress), everything)
    by_fold, keyword_vectors = problem.split(vectors[: len(texts)]), vectors[len(texts) :]
    folds = [fold._replace(vectors=own) for fold, own in zip(problem.folds, by_fold, strict=True)]
    shares = normalise(problem.rules.votes.T)  # (labels, rules)
    centre = keyword_vectors.sum(axis=0) / max(len(keywords), 1)
    offsets = (shares @ (keyword_vectors - centre)).T
    return encoder, seed_nearest(replace(problem, folds=folds, keyword_offsets=offsets))


class EncodedModel(BayesModel):
    kind = "encoded"
    gains_from_threads = False
    encoder: Encoder

    def to_fold(self, texts: Sequence[str], reading: Reading | None = None) -> Fold:
        vectors = _without_blanks(self.encoder.embed(texts), texts)
        return super().to_fold(texts, reading)._replace(vectors=vectors)

    def probabilities_of(self, text: str) -> Floats:
        row: Floats = self.probabilities([text])[0]
        return row

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        """The embedding's reason includes the prior, which is folded into its bias."""
        reasons = [own for own in super().reasons(text, label, rival) if own.kind != "prior"]
        [parameters], fold = self.parameters, self.to_fold([text])
        assert parameters and fold.vectors is not None
        scores = self.text_scores(fold, parameters)[0]
        rest = fold.vectors[0] @ np.asarray(parameters.vector_scores) + parameters.prior_scores
        return [
            *reasons,
            Reason("encoder", "the whole text", self.lead(rest, label, rival, scores)),
        ]

    def to_data(self) -> dict[str, Any]:
        return {**super().to_data(), "encoder": self.encoder.name, "probe": self.encoder.probe}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "EncodedModel":
        encoder, probe = Encoder(data["encoder"]), data["probe"]
        if probe.shape != encoder.probe.shape or probe @ encoder.probe < SAME_ENCODER:
            raise KeyboostError(
                f"the encoder {encoder.name!r} has changed since the model was trained; "
                "restore it, or train again"
            )
        model = super().from_data(data)
        assert isinstance(model, EncodedModel)
        model.encoder = encoder
        return model


def _without_blanks(vectors: Floats, texts: Sequence[str]) -> Floats:
    """An encoder embeds anything, but a text without a letter or digit is no evidence."""
    vectors[[not any(map(str.isalnum, text)) for text in texts]] = 0
    return vectors
