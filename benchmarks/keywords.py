"""Measure `keyboost keywords` against gold labels, which are used only for scoring.

python benchmarks/keywords.py DATA_FOLDER [CORPUS ...] [--each]
"""

import argparse
import logging
from collections import Counter
from pathlib import Path

import corpora
import numpy as np

from keyboost import train
from keyboost.categories.taxonomy import Keyword, Taxonomy, load_taxonomy, parse_taxonomy
from keyboost.categories.tree import label_of
from keyboost.insight.corpus_sample import columns_in
from keyboost.insight.keyword_advice import advise, extended_file
from keyboost.models.features import Featurizer
from keyboost.settings import TextSettings

DEFAULT_CORPORA = ["toutiao_25k", "thucnews_titles", "newsgroups"]
MOST_DOUBTFUL = 10


def gold_of_hits(taxonomy, texts, gold):
    """For each (category, keyword), the gold labels of the texts that it matches."""
    featurizer = Featurizer(taxonomy, TextSettings(), False, False)
    hits = featurizer.read(texts, count=False).hits.T.tocsr()
    return {
        (label_of(rule.path), rule.keyword.typed()): gold[columns_in(hits, number)]
        for number, rule in enumerate(featurizer.rules.rules)
    }


def coverage_and_accuracy(taxonomy, texts, gold, **settings):
    predictions = train(taxonomy, texts, **settings).predictions()
    coverage = np.mean(list(map(bool, predictions.matched_keywords)))
    return coverage, np.mean(np.array(predictions.predicted) == gold)


def measure_checks(advice, taxonomy, texts, gold):
    labels = gold_of_hits(taxonomy, texts, gold)
    judged = [check for check in advice.checks if check.judged]
    right = {c: np.mean(labels[c.category, c.keyword] == c.category) for c in judged}
    for name, doubtful in (("doubtful", True), ("other", False)):
        if shares := [right[check] for check in judged if check.doubtful == doubtful]:
            print(f"  {len(shares)} {name} keywords, right {np.mean(shares):.1%} of the time")
    worst = [f"{c.keyword} {right[c]:.0%}" for c in judged if c.doubtful][:MOST_DOUBTFUL]
    print("  most doubtful, and how often right:", ", ".join(worst))


def measure_suggestions(advice, original, texts, gold):
    suggested = Taxonomy(
        {
            path: tuple(Keyword(one.word) for one in found)
            for path, found in advice.suggestions.items()
        }
    )
    right = [labels == key[0] for key, labels in gold_of_hits(suggested, texts, gold).items()]
    by_keyword = np.mean([hits.mean() for hits in right if len(hits)])
    by_hit = np.concatenate(right).mean()
    print(f"  {len(right)} suggestions, right: {by_hit:.1%} by hit, {by_keyword:.1%} by keyword")
    before = coverage_and_accuracy(parse_taxonomy(original), texts, gold)
    after = coverage_and_accuracy(parse_taxonomy(extended_file(original, advice)), texts, gold)
    for name, old, new in zip(("coverage", "accuracy"), before, after, strict=True):
        print(f"  {name} {old:.1%} -> {new:.1%}")
    _, search = coverage_and_accuracy(parse_taxonomy(original), texts, gold, iters=0)
    print(f"  accuracy of a keyword search {search:.1%}")


def subjects(advice, texts, gold):
    """For each missed topic, the gold label of most texts with its first three words, or None."""
    found = []
    for missed in advice.missed_topics:
        taxonomy = load_taxonomy({"topic": missed.topic.words[:3]})
        labels = np.concatenate(list(gold_of_hits(taxonomy, texts, gold).values())).tolist()
        label, count = Counter(labels).most_common(1)[0]
        found.append(label if count > len(labels) / 2 else None)
    return found


def measure_topics(taxonomy, texts, gold):
    """Take out each category in turn, and see whether it comes up as a topic."""
    lost = []
    for path in taxonomy.label_paths():
        rest = Taxonomy({p: keywords for p, keywords in taxonomy.keywords.items() if p != path})
        if label_of(path) not in subjects(advise(rest, texts), texts, gold):
            lost.append(label_of(path))
    total = len(taxonomy.label_paths())
    print(f"  taken out, {total - len(lost)} of {total} come up as topics; not:", *lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=DEFAULT_CORPORA)
    parser.add_argument("--each", action="store_true", help="also take out each category in turn")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in args.names:
        texts, labels = corpora.read(args.folder, name)
        gold, original = np.array(labels), (args.folder / name / "keywords.txt").read_text("utf-8")
        taxonomy = parse_taxonomy(original)
        advice = advise(taxonomy, texts)
        print(name)
        measure_checks(advice, taxonomy, texts, gold)
        measure_suggestions(advice, original, texts, gold)
        print(f"  {len(advice.missed_topics)} topics with the complete file")
        for missed, subject in zip(
            advice.missed_topics, subjects(advice, texts, gold), strict=True
        ):
            print(f"    {' '.join(missed.topic.words)}: got {missed.label!r}, gold {subject}")
        if args.each:
            measure_topics(taxonomy, texts, gold)


if __name__ == "__main__":
    main()
