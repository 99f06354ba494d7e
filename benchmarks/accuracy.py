"""The tables of docs/accuracy.md. Gold labels only score, and an unlabelled row is wrong.

python benchmarks/accuracy.py DATA_FOLDER [TABLE ...] [--corpora NAME ...] [--encoder NAME]
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

import corpora
import numpy as np

import keyboost
from keyboost.categories.taxonomy import load_taxonomy
from keyboost.insight.scores import score
from keyboost.settings import METHODS

EXPERIMENT_CORPUS = "toutiao_25k"
EXPERIMENTS = {
    "as it comes": {},
    "fewer keywords": {"keyword_file": "keywords_few.txt"},
    "`--features words`": {"features": "words"},
    "`--features characters`": {"features": "characters"},
    "`--features both`": {"features": "both"},
    "`--segmentation coarse`": {"segmentation": "coarse"},
    "`--min-token-length 2`": {"min_token_length": 2},
    "`--min-df 10`": {"min_df": 10},
    "`--max-df 0.05`": {"max_df": 0.05},
    "`--no-shrinkage`": {"shrinkage": False},
    **{f"ITERS {iters}": {"iters": iters} for iters in (0, 1, 3, 5, 7, 10)},
}
# Each takes one ingredient out of the default.
INGREDIENTS = {
    "nothing": {},
    "shrinkage in place of add-one": vars(METHODS["default"].without_shrinkage()),
    "damped counts and lengths": {"damp_counts": False},
    "tempering": {"temper": False},
    "characters and stems": {"features": "words"},
    "holding a fold out": {"hold_out": False},
    "weighing terms": {"weigh_terms": False},
    "the flattened root": {"root_power": 1.0},
    "less weight on a small leaf": {"size_power": 0.0},
    "keywords as evidence": {"keyword_evidence": 0.0},
    "the keywords' own counts": {"keyword_count": 0.0},
    "the vote of all matches": {"first_match_decides": True},
    "sure texts counting more": {"confidence_power": 0.0},
}
BINS = 10

read = cache(corpora.read)


def scores_of(folder, name, keyword_file="keywords.txt", **options):
    texts, gold = read(folder, name)
    training = keyboost.train(folder / name / keyword_file, texts, **options)
    return score(gold, training.predictions().predicted)


def print_table(header, rows, with_mean=True):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    figures = []
    for name, *row in rows:
        figures.append(row)
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in row)} |", flush=True)
    if with_mean:
        print(f"| mean | {' | '.join(f'{mean:.3f}' for mean in np.mean(figures, axis=0))} |")
    print()


def calibration_error(confidence, is_right):
    """The expected calibration error of the rows that have a confidence."""
    errors, bins = confidence - is_right, np.minimum(confidence * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, errors * (confidence > 0))).sum() / np.count_nonzero(confidence)


def methods(folder, names, encoder):
    runs = {"keywords alone": {"iters": 0}, "classic": {"method": "classic"}, "default": {}}
    runs["30 rounds"] = {"iters": 30}
    if encoder:
        runs = {"default": {}, "with the encoder": {"encoder": encoder}}
    rows = (
        [name, *(scores_of(folder, name, **run).accuracy for run in runs.values())]
        for name in names
    )
    print_table(["corpus", *runs], rows)


def experiments(folder, _names, _encoder):
    rows = (
        [title, *(scores_of(folder, EXPERIMENT_CORPUS, method=m, **run).accuracy for m in METHODS)]
        for title, run in EXPERIMENTS.items()
    )
    print_table([EXPERIMENT_CORPUS, *METHODS], rows, with_mean=False)


def ingredients(folder, names, _encoder):
    def accuracies(changes):
        method = replace(METHODS["default"], **changes)
        return np.array([scores_of(folder, name, method=method).accuracy for name in names])

    whole = accuracies({})
    without = ((title, accuracies(changes)) for title, changes in INGREDIENTS.items())
    rows = ([title, own.mean(), max(whole - own), max(own - whole)] for title, own in without)
    print_table(["without", "mean", "largest loss", "largest gain"], rows, with_mean=False)


def tree(folder, names, _encoder):
    def row(name, taxonomy):
        # One name with a slash in it keeps the label, and drops the tree.
        flat = {("/".join(path),): keywords for path, keywords in taxonomy.keywords.items()}
        texts, gold = read(folder, name)
        runs = (keyboost.train(own, texts) for own in (taxonomy, replace(taxonomy, keywords=flat)))
        return [name, *(score(gold, run.predictions().predicted).accuracy for run in runs)]

    taxonomies = {name: load_taxonomy(folder / name / "keywords.txt") for name in names}
    rows = (row(name, taxonomy) for name, taxonomy in taxonomies.items() if taxonomy.parents())
    print_table(["corpus", "tree", "flat"], rows)


def calibration(folder, names, _encoder):
    def errors(predictions, gold):
        """The expected calibration error, and the Brier skill against the best constant."""
        answered = np.array(predictions.predicted) != ""
        right = (np.array(predictions.predicted) == gold)[answered]
        confidence = np.array(predictions.confidence)[answered]
        return calibration_error(confidence, right), 1 - np.mean(
            (confidence - right) ** 2
        ) / right.var()

    def row(name):
        rows = np.array(list(dict.fromkeys(zip(*read(folder, name), strict=True))), dtype=object)
        unseen, seen = np.split(np.random.default_rng(0).permutation(rows), [len(rows) // 5])
        training = keyboost.train(folder / name / "keywords.txt", seen[:, 0])
        on_unseen = errors(training.classifier.label(unseen[:, 0]), unseen[:, 1])
        return [name, *on_unseen, *errors(training.predictions(), seen[:, 1])]

    header = ["corpus", "error, unseen", "skill, unseen", "error, result", "skill, result"]
    print_table(header, map(row, names))


def main():
    tables = {f.__name__: f for f in (methods, experiments, ingredients, tree, calibration)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; default: all")
    parser.add_argument("--corpora", nargs="+", help="default: all in the folder")
    parser.add_argument("--encoder", help="make the table of methods with and without it")
    args = parser.parse_args()
    for name in args.tables or tables:
        tables[name](args.folder, args.corpora or corpora.names(args.folder), args.encoder)


if __name__ == "__main__":
    main()
