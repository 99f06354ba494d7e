"""Sentence embeddings from a pretrained encoder, kept between runs. Needs the extra `neural`."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Lock

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.base.extras import require
from keyboost.base.progress import track
from keyboost.vectors.runtime import choose_device, loading

# Its embedding tells one encoder from another, whatever they are called.
PROBE = "Keywords, 关键词, and the texts that they label."
PROBE_DECIMALS = 2  # coarse enough to be the same on any device
# Embedded and stored together, so that an interrupted run loses little.
TEXTS_PER_STEP = 256
# Encoders read a few hundred tokens at most; tokenizing the rest would be wasted.
MOST_CHARACTERS = 4_000


class Encoder:
    def __init__(self, name: str, device: str | None = None) -> None:
        library = require("sentence_transformers", "neural")
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._lock = Lock()  # Hugging Face tokenizers must not be shared by running threads.
        chosen = str(choose_device(device))
        with loading(name) as offline:
            self._model = library.SentenceTransformer(
                name,
                device=chosen,
                local_files_only=offline,
                trust_remote_code=False,
                # Left open, the configuration could name attention code on the hub.
                model_kwargs={"attn_implementation": "eager"},
            )
            self.probe = self.embed([PROBE])[0]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, dimensions), each row of length 1."""
        readable = [text[:MOST_CHARACTERS].encode(errors="replace").decode() for text in texts]
        with self._lock:
            vectors = self._model.encode(
                readable, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, np.float32)

    def embed_cached(self, texts: Sequence[str], progress: bool = False) -> Floats:
        """`embed`, computing only what no earlier run has. The cache holds no text."""
        identity = np.rint(self.probe * 10**PROBE_DECIMALS).astype("<i4").tobytes()
        keys = [sha256(identity + text.encode(errors="surrogatepass")).digest() for text in texts]
        vectors = np.empty((len(texts), len(self.probe)), np.float32)
        with _open_cache() as cache:
            missing = []
            for row, key in enumerate(keys):
                found = cache.execute("SELECT vector FROM embeddings WHERE key = ?", [key])
                if stored := found.fetchone():
                    vectors[row] = np.frombuffer(stored[0], "<f4")
                else:
                    missing.append(row)
            missing.sort(key=lambda row: len(texts[row]))  # Like lengths need little padding.
            starts = range(0, len(missing), TEXTS_PER_STEP)
            for start in track(starts, "Embedding", len(starts), progress and bool(missing)):
                rows = missing[start : start + TEXTS_PER_STEP]
                vectors[rows] = self.embed([texts[row] for row in rows])
                with cache:
                    new = ((keys[row], vectors[row].astype("<f4").tobytes()) for row in rows)
                    cache.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", new)
        return vectors


@contextmanager
def _open_cache() -> Iterator[sqlite3.Connection]:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = Path(home, "keyboost", "embeddings.sqlite")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)  # Embeddings give texts away.
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise KeyboostError(
            f"cannot use the embedding cache {path} ({error}); delete it, "
            "or set XDG_CACHE_HOME to a folder with free space"
        ) from error
