"""Measure the second stage. See corpora.py for the data folder.

python benchmarks/refine.py DATA supervised [ROW ...]    accuracy and time on true labels
python benchmarks/refine.py DATA articles [ROW ...]    the same on long documents
python benchmarks/refine.py DATA bootstrapped [CORPUS ...]    linear against its teacher

The networks and bert run only when named as rows.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import corpora
import rjieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import keyboost
from keyboost.insight.scores import score
from keyboost.refine.options import BLOCKS, NETWORKS
from keyboost.refine.training import refine

CORPUS, TRAINING_ROWS = "thucnews_titles", 10_000
LONG_CORPUS, LONG_TRAINING_ROWS = "thucnews_articles", 700
# A quick run is repeated, and its best time kept, so that no row pays for imports and dictionaries.
QUICK_SECONDS, REPEATS = 1, 7

Predict = Callable[[list[str]], list[str]]


def train_peer(texts: list[str], labels: list[str]) -> Predict:
    words = TfidfVectorizer(tokenizer=rjieba.cut, token_pattern=None, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char", sublinear_tf=True)
    pipeline = make_pipeline(make_union(words, characters), LinearSVC()).fit(texts, labels)
    return lambda rows: list(pipeline.predict(rows))


def train_ours(texts: list[str], labels: list[str], **settings: Any) -> Predict:
    classifier = refine(texts, labels, **settings).classifier
    return lambda rows: list(classifier.label(rows, with_keywords=False).predicted)


train_stack = partial(train_ours, using="stack")
ROWS = {
    "scikit-learn": train_peer,
    "linear": train_ours,
    "stack": train_stack,
    "xgboost": partial(train_stack, combiner="xgboost"),
    **{block: partial(train_stack, blocks=(block,)) for block in BLOCKS},
    "all-blocks": partial(train_stack, blocks=tuple(BLOCKS)),
}
QUICK_ROWS = list(ROWS)
ROWS |= {name: partial(train_ours, using=name) for name in (*NETWORKS, "bert")}


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """In processor seconds, which other work on the machine disturbs less than the clock."""
    times: list[float] = []
    while len(times) < REPEATS and min(times, default=0) < QUICK_SECONDS:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def supervised(folder: Path, rows: list[str]) -> None:
    compare(*corpora.read(folder, CORPUS), TRAINING_ROWS, rows)


def articles(folder: Path, rows: list[str]) -> None:
    distinct = list(dict(zip(*corpora.read(folder, LONG_CORPUS), strict=True)).items())
    random.Random(0).shuffle(distinct)
    texts, gold = map(list, zip(*distinct, strict=True))
    compare(texts, gold, LONG_TRAINING_ROWS, rows)


def compare(texts: list[str], gold: list[str], cut: int, rows: list[str]) -> None:
    print("| model | accuracy | training, s | prediction, s |")
    for row in rows or QUICK_ROWS:
        predict, training = timed(partial(ROWS[row], texts[:cut], gold[:cut]))
        predicted, prediction = timed(partial(predict, texts[cut:]))
        accuracy = score(gold[cut:], predicted).accuracy
        print(f"| {row} | {accuracy:.4f} | {training:.2f} | {prediction:.2f} |", flush=True)


def bootstrapped(folder: Path, names: list[str]) -> None:
    print("| corpus | keyword search | teacher | linear |")
    rows = []
    for name in names or corpora.names(folder):
        texts, gold = corpora.read(folder, name)
        keywords = folder / name / "keywords.txt"
        search = keyboost.train(keywords, texts, iters=0).predictions()
        first = keyboost.train(keywords, texts).predictions()
        second = refine(texts, first.predicted, first.confidence).classifier.label(texts, 0, False)
        rows.append([score(gold, each.predicted).accuracy for each in (search, first, second)])
        print("| {} | {:.4f} | {:.4f} | {:.4f} |".format(name, *rows[-1]), flush=True)
    print("| mean | {:.4f} | {:.4f} | {:.4f} |".format(*map(mean, zip(*rows, strict=True))))


if __name__ == "__main__":
    tasks = {"supervised": supervised, "articles": articles, "bootstrapped": bootstrapped}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    tasks[args.task](args.data, args.names)
