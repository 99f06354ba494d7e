"""What all networks share as models: texts to token numbers to probabilities, and weights."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from keyboost.base.arrays import Floats
from keyboost.models.model import Model
from keyboost.refine.neural.batches import TokenIds, predict
from keyboost.vectors.runtime import choose_device


class NeuralModel(Model):
    gains_from_threads = False

    # From tokens and their mask, both (texts, length), to logits, by way of its `head`.
    network: nn.Module

    @abstractmethod
    def read(self, text: str) -> TokenIds:
        """The numbers of the text's tokens, or none at all if no token is known."""

    def probabilities(self, texts: Sequence[str]) -> Floats:
        return predict(self.network, [self.read(text) for text in texts], len(self.paths))

    def to_data(self) -> dict[str, Any]:
        weights = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return {"paths": self.paths, "weights": weights}

    def load_weights(self, data: dict[str, Any]) -> None:
        weights = {name: torch.tensor(array) for name, array in data["weights"].items()}
        self.network.load_state_dict(weights)
        self.network.to(choose_device(None)).eval()
