"""Networks that learn everything from the user's rows, or start from their word vectors."""

import logging
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from keyboost.base.arrays import Floats
from keyboost.categories.tree import CategoryPath
from keyboost.refine.examples import Examples
from keyboost.refine.neural.batches import TokenIds
from keyboost.refine.neural.layers import Head
from keyboost.refine.neural.model import NeuralModel
from keyboost.refine.neural.networks import NETWORKS, SIZE
from keyboost.refine.neural.tokens import (
    SENTENCE_END,
    UNKNOWN,
    commonest_tokens,
    sequence_settings,
    tokens_of,
)
from keyboost.refine.neural.trainer import Recipe, train
from keyboost.refine.neural.vectors import read_vectors
from keyboost.refine.options import RefineOptions
from keyboost.settings import TextSettings
from keyboost.text.tokens import Tokenizer
from keyboost.vectors.runtime import seeded

logger = logging.getLogger(__name__)

RECIPE = Recipe(learning_rate=3e-3, epochs=12, batch_rows=64)
VECTOR_SIZE = 128
# Far below PyTorch's 1, so that what a rare token learns soon outweighs its random start.
VECTOR_SPREAD = 0.1
# The share of tokens hidden in training, so that no text is learnt by one token alone.
TOKEN_DROPOUT = 0.25
DROPOUT = 0.5


class TextNetwork(nn.Module):
    """Token vectors, one of the networks, and a head."""

    def __init__(self, name: str, n_tokens: int, vector_size: int, n_labels: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_tokens, vector_size, padding_idx=UNKNOWN)
        self.embed.weight.detach().mul_(VECTOR_SPREAD)
        self.summarise = NETWORKS[name](vector_size)
        self.head = Head(SIZE, n_labels, DROPOUT)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        kept = nn.functional.dropout(mask.float(), TOKEN_DROPOUT, self.training)
        vectors = self.embed(tokens) * kept[..., None]
        logits: Tensor = self.head(self.summarise(vectors, tokens, mask))
        return logits

    def start_from(self, vectors: dict[int, Floats]) -> None:
        """Take pretrained vectors, scaled to match the random ones of the other tokens."""
        rows = torch.tensor(np.stack(list(vectors.values())))
        scale = VECTOR_SPREAD / rows.square().mean().sqrt()
        self.embed.weight.detach()[list(vectors)] = (rows * scale).float()


class ScratchModel(NeuralModel):
    kind = "network"
    network: TextNetwork

    def __init__(
        self,
        name: str,
        paths: list[CategoryPath],
        tokenizer: Tokenizer,
        vocabulary: list[str],
        vector_size: int,
    ) -> None:
        self.name = name
        self.paths = paths
        self.tokenizer = tokenizer
        self.number_of = {token: number for number, token in enumerate(vocabulary)}
        self.network = TextNetwork(name, len(vocabulary), vector_size, len(paths))

    def read(self, text: str) -> TokenIds:
        numbers = [self.number_of.get(token, UNKNOWN) for token in tokens_of(text, self.tokenizer)]
        return [] if set(numbers) <= {UNKNOWN, SENTENCE_END} else numbers

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {
            "name": self.name,
            "text": asdict(self.tokenizer.settings),
            "vocabulary": list(self.number_of),
            "vector size": self.network.embed.embedding_dim,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "ScratchModel":
        model = cls(
            data["name"],
            list(map(tuple, data["paths"])),
            Tokenizer(TextSettings.from_data(data["text"])),
            data["vocabulary"],
            data["vector size"],
        )
        model.load_weights(data)
        return model


def fit(examples: Examples, options: RefineOptions) -> ScratchModel:
    # Few characters are new to a trained network, but vector files hold words.
    tokens = options.tokens or ("words" if options.vectors else "characters")
    tokenizer = Tokenizer(sequence_settings(options.text, tokens))
    vocabulary = commonest_tokens(examples.texts, tokenizer)
    vectors = {}
    if options.vectors:
        wanted = {token: number for number, token in enumerate(vocabulary) if number > SENTENCE_END}
        vectors = read_vectors(options.vectors, wanted)
        logger.info(
            "%s has vectors for %d of %d tokens", options.vectors, len(vectors), len(wanted)
        )
    vector_size = max(map(len, vectors.values()), default=VECTOR_SIZE)
    with seeded(options.seed, options.jobs):
        model = ScratchModel(options.using, examples.paths, tokenizer, vocabulary, vector_size)
        if vectors:
            model.network.start_from(vectors)
        train(model, examples, RECIPE, options)
    return model
