"""The one training loop: AdamW with weight averaging, stopped early by a validation split."""

import logging
import math
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from keyboost.base.arrays import Ints
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.refine.examples import Examples
from keyboost.refine.neural.batches import TokenIds, group_by_length, lengths_of, logits_of, predict
from keyboost.refine.neural.model import NeuralModel
from keyboost.refine.options import RefineOptions
from keyboost.vectors.runtime import choose_device, is_quick_in_bfloat16

logger = logging.getLogger(__name__)

VALIDATION_SHARE = 0.1
# Fewer rows are too noisy for early stopping, and more would only take time.
LEAST_VALIDATION_ROWS, MOST_VALIDATION_ROWS = 50, 5000
PATIENCE = 3  # epochs without a better validation error
# A small corpus gets smaller batches, so that an epoch still has this many steps to learn in.
LEAST_STEPS = 25
# Lengths get this much random noise, so that each epoch has different batches.
LENGTH_BLUR = 0.05
# The share of the steps over which the learning rate rises, before it falls to zero.
WARM_UP = 0.05
# The model is the average of the weights over about this last share of the steps so far.
AVERAGED_SHARE = 0.15
LONGEST_GRADIENT = 1.0


class Recipe(NamedTuple):
    learning_rate: float
    epochs: int  # at most, unless the user says otherwise
    batch_rows: int
    mixed_precision: bool = False  # It pays only for large matrices.


def train(model: NeuralModel, examples: Examples, recipe: Recipe, options: RefineOptions) -> None:
    """Leave the model with the weights of its best epoch."""
    random = np.random.default_rng(options.seed)
    texts = [model.read(text) for text in examples.texts]
    training, validation = split(examples.labels, _readable_rows(texts, examples), random)
    validation_texts = [texts[row] for row in validation.tolist()]
    lengths = lengths_of(texts)[training]
    batch_rows = min(recipe.batch_rows, math.ceil(len(training) / LEAST_STEPS))
    epochs = options.epochs or recipe.epochs
    learner = _Learner(model.network, texts, examples, recipe, choose_device(options.device))

    best_error, best_epoch = math.inf, 0
    for epoch in range(1, epochs + 1):
        blur = random.uniform(1 - LENGTH_BLUR, 1 + LENGTH_BLUR, len(lengths))
        batches = group_by_length(lengths * blur, batch_rows)
        random.shuffle(batches)
        for step in track(range(len(batches)), f"Epoch {epoch}", len(batches), options.progress):
            done = (epoch - 1 + (step + 0.5) / len(batches)) / epochs
            learner.step(training[batches[step]], done)
        if len(validation):
            error = _validate(learner.average, validation_texts, examples.take(validation))
            if error < best_error:
                best_error, best_epoch = error, epoch
            elif epoch - best_epoch == PATIENCE:
                break
        if epoch == best_epoch or not len(validation):
            model.network.load_state_dict(learner.average.state_dict())
    model.network.get_parameter("head.bias").detach().add_(torch.tensor(examples.vetoes()))
    model.network.to(learner.device).eval()


def split(labels: Ints, rows: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Training and validation rows. Shares round down, so a rare category keeps all its rows."""
    share = min(VALIDATION_SHARE, MOST_VALIDATION_ROWS / len(rows))
    rows = random.permutation(rows)
    categories = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
    validation = np.concatenate([own[: int(share * len(own))] for own in categories])
    if len(validation) < LEAST_VALIDATION_ROWS:
        validation = validation[:0]
    return np.setdiff1d(rows, validation), validation


class _Learner:
    """A working copy of a network, its optimiser, and the running average of its weights."""

    def __init__(
        self,
        network: nn.Module,
        texts: list[TokenIds],
        examples: Examples,
        recipe: Recipe,
        device: torch.device,
    ) -> None:
        self.device = device
        self.network = deepcopy(network).to(device).train()
        self.average = deepcopy(network).to(device).eval()
        self.texts = texts
        self.labels = torch.tensor(examples.labels, dtype=torch.long)
        self.weights = torch.tensor(examples.weights / examples.weights.mean(), dtype=torch.float)
        self.learning_rate = recipe.learning_rate
        self.in_bfloat16 = recipe.mixed_precision and is_quick_in_bfloat16(device)
        self.optimiser = torch.optim.AdamW(self.network.parameters(), fused=True)
        self.steps = 0

    def step(self, rows: Ints, done: float) -> None:
        """Learn from one batch, when the share `done` of the training is over."""
        rate = self.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.zero_grad()
        torch.autograd.backward(self._loss(rows))
        nn.utils.clip_grad_norm_(self.network.parameters(), LONGEST_GRADIENT)
        self.optimiser.step()
        for mean, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.detach().lerp_(latest.detach(), 1 / (1 + AVERAGED_SHARE * self.steps))
        self.steps += 1

    def _loss(self, rows: Ints) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            logits = logits_of(self.network, self.texts, rows)
        losses = nn.functional.cross_entropy(logits, self.labels[rows], reduction="none")
        return (losses * self.weights[rows]).mean()


def _readable_rows(texts: list[TokenIds], examples: Examples) -> Ints:
    rows = np.flatnonzero(lengths_of(texts))
    if len(np.unique(examples.labels[rows])) < 2:
        raise KeyboostError(
            f"{len(rows)} of {len(texts)} texts have a word that the network can read; expected "
            "some in at least two categories, so check the text column and any --encoder"
        )
    return rows


def _validate(network: nn.Module, texts: list[TokenIds], examples: Examples) -> float:
    """The Brier score. Accuracy is noisier, and log loss would stop training too early."""
    probabilities = predict(network, texts, len(examples.paths))
    accuracy = np.mean(probabilities.argmax(axis=1) == examples.labels)
    logger.info("Accuracy on %d validation rows: %.3f", len(examples), accuracy)
    probabilities[np.arange(len(examples)), examples.labels] -= 1
    return float(np.average(np.square(probabilities).sum(axis=1), weights=examples.weights))
