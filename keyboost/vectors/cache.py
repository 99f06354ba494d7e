"""Embeddings that are kept between runs. The cache holds hashes and vectors, but no text."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.vectors.protocol import Encoder

# Embedded and stored together, so that an interrupted run loses little.
TEXTS_PER_STEP = 256


def embed_cached(encoder: Encoder, texts: Sequence[str], progress: bool = False) -> Floats:
    """The same as `encoder.embed(texts)`, but it computes only what no earlier run has."""
    identity = encoder.identity
    keys = [sha256(identity + text.encode(errors="surrogatepass")).digest() for text in texts]
    vectors = np.empty((len(texts), len(encoder.probe)), np.float32)
    with _open_cache() as cache:
        missing = []
        for row, key in enumerate(keys):
            found = cache.execute("SELECT vector FROM embeddings WHERE key = ?", [key])
            if stored := found.fetchone():
                vectors[row] = np.frombuffer(stored[0], "<f4")
            else:
                missing.append(row)
        # Only texts of one length can share a batch, so each step should have few lengths.
        lengths = encoder.count_tokens([texts[row] for row in missing])
        missing = [row for _, row in sorted(zip(lengths, missing, strict=True), reverse=True)]
        starts = range(0, len(missing), TEXTS_PER_STEP)
        for start in track(starts, "Embedding", len(starts), progress and bool(missing)):
            rows = missing[start : start + TEXTS_PER_STEP]
            vectors[rows] = encoder.embed([texts[row] for row in rows])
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
