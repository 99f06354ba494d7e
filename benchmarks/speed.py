"""The table of docs/speed.md: each command and Python call, in turns with peer.py where it has one.

python benchmarks/speed.py DATA_FOLDER [--runs N] [--rows N]

Run it on an idle machine. Commands are timed as whole processes, start-up included.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import corpora
import peer

import keyboost

FULL_SIZE = 382_688  # rows of the whole Toutiao corpus
KEYBOOST, PEER = [sys.executable, "-m", "keyboost"], [sys.executable, peer.__file__]
SINGLE_CALLS = 1_000


def spliced(texts, gold, rows):
    """So many distinct rows, each the start of one text and the end of another of its category."""
    by_label, rng = defaultdict(list), random.Random(1)
    for text, label in zip(texts, gold, strict=True):
        by_label[label].append(text)
    for label in rng.choices(gold, k=rows):
        head, tail = rng.choices(by_label[label], k=2)
        cut = rng.uniform(0.2, 0.8)
        yield head[: int(len(head) * cut)] + tail[int(len(tail) * cut) :]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(runs, ours, theirs=None):
    """The median seconds, and the median of the ratios of runs made back to back."""
    pairs = [(seconds(ours), theirs and seconds(theirs)) for _ in range(runs)]
    own = median(own for own, _ in pairs)
    ratio = f" ({median(other / own for own, other in pairs):.1f}×)" if theirs else ""
    return f"{own:.2f} s{ratio}"


def time_commands(folder, keywords, text, runs):
    def command(program, arguments):
        words = [{"KEYWORDS": keywords, "TEXT": text}.get(word, word) for word in arguments.split()]
        return partial(
            subprocess.run, [*program, *words], cwd=folder, check=True, capture_output=True
        )

    for title, ours, theirs in [
        ("`train`", "train KEYWORDS in.txt out.txt model.pkl", "train KEYWORDS in.txt o.txt p.pkl"),
        ("`predict MODEL TEXT`", "predict model.pkl TEXT", "predict p.pkl TEXT"),
        (
            "`predict --input`",
            "predict model.pkl --input in.txt --output o.txt",
            "label p.pkl in.txt o.txt",
        ),
        ("`train` to CSV", "train KEYWORDS in.txt out.csv model.pkl", None),
        ("`report`", "report out.csv", None),
        ("`report --html`", "report out.csv --html page.html", None),
        ("`keywords`", "keywords KEYWORDS in.txt", None),
        ("`review`", "review out.csv sheet.xlsx", None),
        ("`refine`", "refine out.csv refined.pkl", None),
        ("`--help`", "train --help", None),
    ]:
        yield title, compare(runs, command(KEYBOOST, ours), theirs and command(PEER, theirs))


def time_calls(folder, keywords, texts, runs):
    ours, theirs = keyboost.Classifier(folder / "model.pkl"), peer.load(folder / "p.pkl")
    some = texts[:SINGLE_CALLS]
    cases = {
        "`keyboost.train`": (
            lambda: keyboost.train(keywords, texts),
            lambda: peer.fit(keywords, texts),
        ),
        "`predict_texts`": (
            lambda: ours.predict_texts(texts, 3),
            lambda: peer.rank(theirs, texts, 3),
        ),
        f"`predict_text`, {SINGLE_CALLS:,} calls": (
            lambda: [ours.predict_text(text, 3) for text in some],
            lambda: [peer.rank(theirs, [text], 3) for text in some],
        ),
        f"`explain`, {SINGLE_CALLS:,} calls": (lambda: [ours.explain(text) for text in some],),
    }
    for title, works in cases.items():
        yield title, compare(runs, *works)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--rows", type=int, default=FULL_SIZE, help="of the large corpus")
    args = parser.parse_args()

    large = list(spliced(*corpora.read(args.folder, "toutiao_25k"), args.rows))
    inputs = {
        "small Chinese": ("toutiao_1k", corpora.read(args.folder, "toutiao_1k")[0]),
        "English": ("newsgroups", corpora.read(args.folder, "newsgroups")[0]),
        "large Chinese": ("toutiao_25k", large),
    }
    table = defaultdict(list)
    for name, texts in inputs.values():
        keywords = (args.folder / name / "keywords.txt").resolve()
        with tempfile.TemporaryDirectory() as path:
            Path(path, "in.txt").write_text("".join(f"{text}\n" for text in texts), "utf-8")
            for title, cell in time_commands(Path(path), keywords, texts[0], args.runs):
                table[title].append(cell)
            for title, cell in time_calls(Path(path), keywords, texts, args.runs):
                table[title].append(cell)
    print(f"| | {' | '.join(inputs)} |\n|{'---|' * (len(inputs) + 1)}")
    for title, cells in table.items():
        print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
