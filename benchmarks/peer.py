"""The fastest thing a user could write instead: rjieba, CountVectorizer and MultinomialNB.

A yardstick for speed alone, with no tree and poor labels.

python benchmarks/peer.py train KEYWORDS CORPUS OUT MODEL
python benchmarks/peer.py predict MODEL TEXT
python benchmarks/peer.py label MODEL CORPUS OUT
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import rjieba
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

ROUNDS = 5


def cut(texts):
    return (text if text.isascii() else " ".join(rjieba.cut_for_search(text)) for text in texts)


def fit(keywords, texts):
    names, seeds = zip(*(line.split("###") for line in read_lines(keywords)), strict=True)
    vectorizer = CountVectorizer(min_df=0.00001, max_df=0.8, token_pattern=r"\w+")
    counts = vectorizer.fit_transform(cut(texts))
    votes = (counts @ vectorizer.transform(seeds).T).toarray()
    matched = np.flatnonzero(votes.sum(axis=1))
    bayes = MultinomialNB().fit(counts[matched], votes[matched].argmax(axis=1))
    for _ in range(ROUNDS - 1):
        bayes.fit(counts, bayes.predict(counts))
    names = np.array(names, dtype=object)
    return (names, vectorizer, bayes), names[bayes.predict(counts)]


def rank(model, texts, top_n):
    names, vectorizer, bayes = model
    best = np.argsort(-bayes.predict_proba(vectorizer.transform(cut(texts))))[:, :top_n]
    return names[bayes.classes_[best]].tolist()


def read_lines(path):
    return Path(path).read_text("utf-8").removesuffix("\n").split("\n")


def write_result(path, texts, labels):
    rows = (f"{text}\t{label}\n" for text, label in zip(texts, labels, strict=True))
    Path(path).write_text("".join(rows), "utf-8")


def load(path):
    return pickle.loads(Path(path).read_bytes())


def train(keywords, corpus, out, model):
    texts = read_lines(corpus)
    fitted, labels = fit(keywords, texts)
    write_result(out, texts, labels)
    Path(model).write_bytes(pickle.dumps(fitted))


def predict(model, text):
    print(*rank(load(model), [text], 1)[0])


def label(model, corpus, out):
    texts = read_lines(corpus)
    write_result(out, texts, (best for (best,) in rank(load(model), texts, 1)))


if __name__ == "__main__":
    {"train": train, "predict": predict, "label": label}[sys.argv[1]](*sys.argv[2:])
