"""Labelled corpora for the benchmarks.

A data folder has one folder for each corpus, with `keywords.txt` and `corpus.tsv.gz`
(`label<TAB>text`, UTF-8, no header). docs/accuracy.md says where the public ones come from.
"""

import gzip
from pathlib import Path


def names(folder: str | Path) -> list[str]:
    return sorted(path.parent.name for path in Path(folder).glob("*/corpus.tsv.gz"))


def read(folder: str | Path, name: str) -> tuple[list[str], list[str]]:
    """The texts, and their gold labels."""
    content = gzip.decompress(Path(folder, name, "corpus.tsv.gz").read_bytes()).decode()
    rows = [line.partition("\t") for line in content.rstrip("\n").split("\n")]
    return [text for _, _, text in rows], [label for label, _, _ in rows]
