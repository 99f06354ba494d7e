"""A model that scores a text's sentence embedding as well as its terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.bayes.problem import Fold
from keyboost.models.bayes_model import BayesModel
from keyboost.models.features import Reading
from keyboost.models.model import Reason
from keyboost.vectors.choice import open_encoder
from keyboost.vectors.protocol import Encoder, EncoderSettings

# Two embeddings of one text by one encoder are at least this alike, on any two devices.
SAME_ENCODER = 0.999


class EncodedModel(BayesModel):
    """A `BayesModel` that needs its encoder to predict. The model file only names the encoder."""

    kind = "encoded"
    gains_from_threads = False
    encoder: Encoder

    @classmethod
    def with_encoder(cls, encoder: Encoder, *arguments: Any) -> "EncodedModel":
        """Build a model from an encoder and the arguments of `BayesModel`."""
        model = cls(*arguments)
        model.encoder = encoder
        return model

    def to_fold(self, texts: Sequence[str], reading: Reading | None = None) -> Fold:
        vectors = without_blanks(self.encoder.embed(texts), texts)
        return super().to_fold(texts, reading)._replace(vectors=vectors)

    def probabilities_of(self, text: str) -> Floats:
        row: Floats = self.probabilities([text])[0]
        return row

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        """The embedding's reason includes the prior, which is folded into its bias."""
        reasons = [own for own in super().reasons(text, label, rival) if own.kind != "prior"]
        fold = self.to_fold([text])
        parameters = self.parameters[self.languages(fold)[0]]
        assert parameters and fold.vectors is not None
        scores = self.text_scores(fold, parameters)[0]
        rest = fold.vectors[0] @ np.asarray(parameters.vector_scores) + parameters.prior_scores
        return [
            *reasons,
            Reason("encoder", "the whole text", self.lead(rest, label, rival, scores)),
        ]

    def to_data(self) -> dict[str, Any]:
        settings = self.encoder.settings._asdict()
        return {**super().to_data(), "encoder": settings, "probe": self.encoder.probe}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "EncodedModel":
        stored = data["encoder"]  # Format 1 has only the name.
        settings = EncoderSettings(stored) if isinstance(stored, str) else EncoderSettings(**stored)
        encoder = open_encoder(settings)
        # In format 1, the probe of an encoder stored in bfloat16 is only roughly of length 1.
        probe = data["probe"] / np.linalg.norm(data["probe"])
        if probe.shape != encoder.probe.shape or probe @ encoder.probe < SAME_ENCODER:
            raise KeyboostError(
                f"the encoder {settings.name!r} has changed since the model was trained; "
                "restore it, or train again"
            )
        model = super().from_data(data)
        assert isinstance(model, EncodedModel)
        model.encoder = encoder
        return model


def without_blanks(vectors: Floats, texts: Sequence[str]) -> Floats:
    """An encoder embeds anything, but a text without a letter or digit is no evidence."""
    vectors[[not any(map(str.isalnum, text)) for text in texts]] = 0
    return vectors
