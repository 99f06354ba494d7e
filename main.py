"""Train: python main.py KEYWORDS CORPUS OUT [MODEL [ITERS]]. No arguments runs the sample."""

import sys
from pathlib import Path
from typing import Any

import keyboost
from keyboost.cli import run

RESOURCES = Path(__file__).parent / "resources"
SAMPLE = [f"{RESOURCES}/sample_keywords.txt", f"{RESOURCES}/sample_corpus.txt"]


def main(*arguments: Any, **settings: Any) -> None:
    """Call `keyboost.train_files(keywords, corpus, result, model, max_iters)` with progress."""
    keyboost.train_files(*arguments, **{"progress": True, **settings})


if __name__ == "__main__":
    sys.exit(run(["train", *(sys.argv[1:] or [*SAMPLE, "output/result.csv", "output/model.pkl"])]))
