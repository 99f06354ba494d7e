"""An encoder from the library Sentence Transformers. It needs the extra `neural`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch

from keyboost.base.arrays import Floats
from keyboost.base.extras import require
from keyboost.vectors.protocol import EncoderSettings
from keyboost.vectors.runtime import choose_device, is_quick_in_bfloat16, loading

PROBE = "Keywords, 关键词, and the texts that they label."
PROBE_DECIMALS = 2  # coarse enough to be the same on any device
# Encoders read a few hundred tokens at most, so tokenizing the rest would be wasted.
MOST_CHARACTERS = 4_000
# A CPU is fastest while a batch fits its cache. A GPU needs large batches.
BATCH_TOKENS_ON_CPU, BATCH_TOKENS_ON_GPU = 1_024, 16_384


class SentenceTransformerEncoder:
    """Implements `protocol.Encoder`. Code that comes with an encoder is never run.

    Args:
        settings: Which encoder to open, and how it reads a text.
        device: A PyTorch device. The default is a GPU if there is one, or else the CPU.
    """

    def __init__(self, settings: EncoderSettings, device: str | None = None) -> None:
        library, name = require("sentence_transformers", "neural"), settings.name
        if Path(name).is_dir():
            settings = settings._replace(name=str(Path(name).resolve()))
        self.settings, self._device, self._in_bfloat16 = settings, choose_device(device), False
        self._lock = Lock()  # Hugging Face tokenizers must not be shared by running threads.
        with loading(name) as offline:
            self._model = library.SentenceTransformer(
                name,
                device=str(self._device),
                local_files_only=offline,
                trust_remote_code=False,
                # Left open, the configuration could name attention code on the hub.
                model_kwargs={"attn_implementation": "eager"},
            ).float()  # Weights stored in half precision would make the probe vary by device.
            # An encoder of static word vectors has no limit, and is quick at any length.
            self._limit = self._model.max_seq_length or np.inf
            if settings.most_tokens and settings.most_tokens < self._limit < np.inf:
                self._model.max_seq_length = self._limit = settings.most_tokens
            self.probe = self.embed([PROBE])[0]
        if settings.low_precision and is_quick_in_bfloat16(self._device):
            self._use_bfloat16()
        reading = repr((settings.prompt, self._limit, self._in_bfloat16)).encode()
        self.identity = np.rint(self.probe * 10**PROBE_DECIMALS).astype("<i4").tobytes() + reading

    def embed(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, dimensions), each row of length 1.

        Each batch has texts of one length. Padding would cost time, and would make a text's
        rounding errors, and so now and then its label, depend on the other texts in its batch.
        """
        rows_by_length = defaultdict(list)
        for row, length in enumerate(self.count_tokens(texts)):
            rows_by_length[length].append(row)
        batch_tokens = BATCH_TOKENS_ON_CPU if self._device.type == "cpu" else BATCH_TOKENS_ON_GPU
        vectors = np.empty((len(texts), self._model.get_embedding_dimension()), np.float32)
        for length, rows in rows_by_length.items():
            with self._lock, torch.autocast(self._device.type, torch.bfloat16, self._in_bfloat16):
                vectors[rows] = self._model.encode(
                    [_readable(texts[row]) for row in rows],
                    prompt=self.settings.prompt,
                    batch_size=batch_tokens // (length + 1) + 1,
                    show_progress_bar=False,
                )
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """How many tokens of each text the encoder reads."""
        prompt = self.settings.prompt
        with self._lock:
            return [
                len(self._model.preprocess([_readable(text)], prompt)["input_ids"].flatten())
                for text in texts
            ]

    def _use_bfloat16(self) -> None:
        """Only the matrix products use it, so the embeddings hardly change."""
        for layer in self._model.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.bfloat16()
        self._in_bfloat16 = True


def _readable(text: str) -> str:
    """Tokenizers refuse lone surrogates."""
    return text.strip()[:MOST_CHARACTERS].encode(errors="replace").decode()
