"""The tables of docs/accuracy.md on real piles. Gold labels only score.

python benchmarks/piles.py real PILES_FOLDER
python benchmarks/piles.py reshaped DATA_FOLDER [--seed N]

A pile's folder has `keywords.txt` and `corpus.tsv.gz` with the columns `label` and `text`. Several
labels are joined by |, and an empty one means no category.
"""

import argparse
import logging
import random
from pathlib import Path

import corpora
import numpy as np
from accuracy import calibration_error, print_table
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import keyboost
from keyboost import files
from keyboost.categories.taxonomy import Taxonomy, load_taxonomy
from keyboost.categories.tree import label_of

HEADER = ["keyboost", "keyword search", "of no category", "left unlabelled", "calibration error"]
# A pile with more labels a row than this is trained with --multi-label.
MOST_SINGLE = 1.1
LEAST_ROWS, MOST_ROWS = 7_000, 20_000
# The share of categories that keep their keywords, and of those categories' rows that stay.
SHAPES = {"some": (3 / 4, 1), "most": (1 / 3, 1), "nearly all": (1 / 4, 0.15)}
LARGEST_RATIO = 50


def label_sets(cells, known):
    return [set(cell.split("|")) & known for cell in cells]


def measure(taxonomy, texts, cells):
    """The figures of HEADER. The search gives a text every category whose keyword it holds."""
    known = set(map(label_of, taxonomy.label_paths()))
    gold = label_sets(cells, known)
    is_multi = np.mean([len(labels) for labels in gold if labels]) > MOST_SINGLE
    ours = keyboost.train(taxonomy, texts, multi_label=bool(is_multi)).predictions()
    search = keyboost.train(taxonomy, texts, multi_label=True, iters=0).predictions()
    predicted, found = (label_sets(own.predicted, known) for own in (ours, search))

    binarizer = MultiLabelBinarizer().fit(gold)
    truth, present = binarizer.transform(gold), set(binarizer.classes_)
    matrices = (binarizer.transform([own & present for own in sets]) for sets in (predicted, found))
    f1s = [f1_score(truth, matrix, average="macro") for matrix in matrices]
    unlabelled = [np.mean([not labels for labels in sets]) for sets in (gold, predicted)]
    right = [
        own == true if is_multi or not own else own <= true
        for own, true in zip(predicted, gold, strict=True)
    ]
    return [*f1s, *unlabelled, calibration_error(np.array(ours.confidence), np.array(right))]


def real(folder, _seed):
    def row(name):
        table = files.read_table(folder / name / "corpus.tsv.gz")
        taxonomy = load_taxonomy(folder / name / "keywords.txt")
        return [name, *measure(taxonomy, table.column("text"), table.column("label"))]

    print_table(["pile", *HEADER], map(row, corpora.names(folder)), with_mean=False)


def reshape(taxonomy, rows, shape, rng):
    """Thin the categories to very unequal sizes, or take the keywords of most of them away."""
    labels = sorted({label for _, label in rows})
    rng.shuffle(labels)
    if shape in SHAPES:
        share, chance = SHAPES[shape]
        chance_of = dict.fromkeys(labels[: max(round(share * len(labels)), 2)], chance)
    else:
        chance_of = dict(zip(labels, np.geomspace(1, 1 / LARGEST_RATIO, len(labels)), strict=True))
    kept = {path: own for path, own in taxonomy.keywords.items() if label_of(path) in chance_of}
    rows = [row for row in rows if rng.random() < chance_of.get(row[1], 1)]
    return Taxonomy(kept), *zip(*rows, strict=True)


def reshaped(folder, seed):
    sources = []
    for name in corpora.names(folder):
        rows = list(dict(zip(*corpora.read(folder, name), strict=True)).items())
        if len(rows) >= LEAST_ROWS:
            rows = random.Random(seed).sample(rows, min(len(rows), MOST_ROWS))
            sources.append((load_taxonomy(folder / name / "keywords.txt"), rows))

    def row(shape):
        rng = random.Random(seed)
        figures = np.array([measure(*reshape(*source, shape, rng)) for source in sources])
        return [shape, *figures.mean(axis=0), (figures[:, 0] - figures[:, 1]).min()]

    header = ["shape", *HEADER, "least lead"]
    print_table(header, map(row, ["unequal", *SHAPES]), with_mean=False)


def main():
    tables = {table.__name__: table for table in (real, reshaped)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="the draw of categories and rows")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    tables[args.table](args.folder, args.seed)


if __name__ == "__main__":
    main()
