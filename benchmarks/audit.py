"""How well an audit estimates each category's true share. Gold labels fill in the sheets.

python benchmarks/audit.py DATA_FOLDER NAME ... [--audits N] [--rows N] [--multi-label]

Each NAME is a folder with `keywords.txt` and `corpus.tsv.gz`, whose header names the columns
`label` and `text`. An empty label means that the row is of no category.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import keyboost
from keyboost import files
from keyboost.categories.sheets import Entry
from keyboost.insight.audit import locate_audit, score_audit
from keyboost.insight.intervals import wilson_interval
from keyboost.insight.review import choose_rows
from keyboost.insight.shares import count_shares
from keyboost.models.summary import ModelSummary

READING = files.ReadOptions(("text",), "label")


def train(pile, **settings):
    with tempfile.TemporaryDirectory() as folder:
        paths = pile / "keywords.txt", pile / "corpus.tsv.gz", Path(folder, "result.csv")
        training = keyboost.train_files(*paths, reading=READING, **settings)
        return files.read_result(paths[2], READING), ModelSummary.of(training.classifier)


def describe(name, estimates, truth):
    """`estimates` has the shape (audits, quantities, 3): a value and the ends of its interval."""
    value, low, high = np.moveaxis(np.array(estimates), -1, 0)
    held = ((low <= truth) & (truth <= high)).mean(axis=0)
    print(
        f"  {name}: held the truth in {held.mean():.1%} (at worst {held.min():.1%}); in points, "
        f"mean width {100 * (high - low).mean():.2f}, "
        f"mean error {100 * abs(value - truth).mean():.2f}"
    )


def simulate(result, summary, audits, rows):
    texts, cells = result.corpus.texts, result.corpus.gold
    reader = summary.reader(result.predicted)
    predicted, gold = reader.read_predicted(result.predicted), reader.read_gold(cells, True)
    labels = sorted(set().union(*gold) & set().union(*predicted))
    has_label = np.array([[label in truth for label in labels] for truth in gold])
    true_shares = has_label.mean(axis=0)
    is_right = np.array([a == b for a, b in zip(gold, predicted, strict=True)])

    corrected, alone, accuracy = [], [], []
    for seed in range(audits):
        sheet = [
            Entry(row.text, cells[row.row - 1] or "none", True, row.row, row.weight)
            for row in choose_rows(result, rows=0, audit=rows, seed=seed)
        ]
        audited = locate_audit(sheet, texts, predicted, reader)
        (whole,) = count_shares(predicted, texts, audited).groups
        corrected.append([whole.corrected[label] for label in labels])
        accuracy.append([score_audit(audited, [predicted[each.row] for each in audited])[2:5]])
        # Without a model, one would label a simple random sample of the same size.
        sample = np.random.default_rng(seed).choice(len(texts), rows, replace=False)
        alone.append([(n / rows, *wilson_interval(n, rows)) for n in has_label[sample].sum(axis=0)])

    bias = np.mean(abs(np.array(list(map(whole.share, labels))) - true_shares))
    print(f"  counts of predictions: mean error {100 * bias:.2f} points")
    describe("corrected shares", corrected, true_shares)
    describe("audit alone", alone, true_shares)
    describe("accuracy", accuracy, is_right[[bool(text.strip()) for text in texts]].mean())
    review = [row.row - 1 for row in choose_rows(result, audit=0)]
    print(
        f"  rows to review: {has_label[review].any(axis=1).mean():.1%} are of some category "
        f"({has_label.any(axis=1).mean():.1%} of the corpus), {1 - is_right[review].mean():.1%} "
        "are wrong",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--audits", type=int, default=400)
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--multi-label", action="store_true")
    args = parser.parse_args()
    settings = {"multi_label": True} if args.multi_label else {}
    for name in args.names:
        print(name)
        simulate(*train(args.folder / name, **settings), args.audits, args.rows)


if __name__ == "__main__":
    main()
