"""Parts that several networks share. States are (texts, length, size), masks (texts, length).

Padding comes after a text's tokens, and nothing here lets it reach the result.
"""

import torch
from torch import Tensor, nn


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[..., None], -torch.inf).max(1).values


class Head(nn.Linear):
    """From a text's summary to the logits of the labels."""

    def __init__(self, size: int, n_labels: int, dropout: float) -> None:
        super().__init__(size, n_labels)
        self.dropout = nn.Dropout(dropout)

    def forward(self, summary: Tensor) -> Tensor:
        return super().forward(self.dropout(summary))


class AttentionPool(nn.Module):
    """A mean in which each state counts by how well it matches a learnt query."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 1, bias=False))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scores: Tensor = self.score(states).masked_fill(~mask[..., None], -torch.inf)
        return (scores.softmax(1) * states).sum(1)


class BiLSTM(nn.Module):
    """Two LSTMs, one of which reads each text backwards, with the padding still last.

    Packed sequences would do the same, but they miss the CPU's fused kernel.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.onwards = nn.LSTM(input_size, size // 2, batch_first=True)
        self.backwards = nn.LSTM(input_size, size // 2, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)

        def reverse(states: Tensor) -> Tensor:
            return states.gather(1, mirrored[..., None].expand_as(states))

        onwards, _ = self.onwards(states)
        backwards, _ = self.backwards(reverse(states))
        return torch.cat([onwards, reverse(backwards)], dim=2)
