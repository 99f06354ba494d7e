"""Running a network on texts of different lengths."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from keyboost.base.arrays import Floats, Ints

TokenIds = list[int]

# Bounds the memory that a batch of long texts takes.
MOST_BATCH_TOKENS = 4096


def group_by_length(lengths: Floats, most_rows: int) -> list[Ints]:
    """The rows of each batch. Texts of similar length go together, to reduce padding."""
    order = np.argsort(-lengths, kind="stable")
    batches: list[Ints] = []
    start = 0
    while start < len(order):
        size = int(np.clip(MOST_BATCH_TOKENS / lengths[order[start]], 1, most_rows))
        batches.append(order[start : start + size])
        start += size
    return batches


def lengths_of(texts: Sequence[TokenIds]) -> Floats:
    return np.array([len(text) for text in texts], float)


def pad(joined: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Split concatenated sequences into zero-padded rows, and return their mask too."""
    mask = torch.arange(int(lengths.max()), device=joined.device) < lengths[:, None]
    padded = joined.new_zeros(*mask.shape, *joined.shape[1:])
    padded[mask] = joined
    return padded, mask


def logits_of(network: nn.Module, texts: Sequence[TokenIds], rows: Ints) -> Tensor:
    """Shape (rows, labels), on the CPU wherever the network is."""
    device = next(network.parameters()).device
    batch = [texts[row] for row in rows.tolist()]
    tokens = torch.tensor([token for text in batch for token in text], device=device)
    logits: Tensor = network(*pad(tokens, torch.tensor(list(map(len, batch)), device=device)))
    return logits.float().cpu()


def predict(network: nn.Module, texts: Sequence[TokenIds], n_labels: int) -> Floats:
    """Probabilities, of shape (texts, labels). A text without tokens gets a row of zeros."""
    probabilities = np.zeros((len(texts), n_labels))
    lengths = lengths_of(texts)
    readable = np.flatnonzero(lengths)
    with torch.inference_mode():
        for batch in group_by_length(lengths[readable], len(texts)):
            rows = readable[batch]
            probabilities[rows] = logits_of(network, texts, rows).double().softmax(1).numpy()
    return probabilities
