"""What a review sheet and --other are worth. Gold labels only score, and fill in the sheet.

python benchmarks/feedback.py DATA_FOLDER [NAME ...] [--without LABEL ...]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import corpora
import numpy as np

import keyboost
from keyboost import files
from keyboost.categories.taxonomy import load_taxonomy
from keyboost.categories.tree import label_of
from keyboost.insight.review import choose_rows

FIRST_ROWS = 200
OTHER = "(other)"


def labels_of(keywords, texts, **options):
    return np.array(keyboost.train(keywords, texts, **options).predictions().predicted)


def measure_review(keywords, texts, gold, suffix):
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = Path(folder, "corpus.txt"), Path(folder, f"result{suffix}")
        corpus.write_text("".join(f"{text}\n" for text in texts), "utf-8")
        classifier = keyboost.train_files(keywords, corpus, out).classifier
        result = files.read_result(out)
        sheet = [row.row - 1 for row in choose_rows(result, classifier, audit=0)]
    given = {texts[row]: gold[row] for row in sheet}
    rest = np.array([text not in given for text in texts])
    wrong_before = np.array(result.predicted) != gold
    wrong_after = labels_of(keywords, texts, labels=given) != gold
    fall = 1 - wrong_after[rest].sum() / wrong_before[rest].sum()
    return wrong_before[sheet[:FIRST_ROWS]].mean(), fall


def measure_other(keywords, texts, gold, without):
    taxonomy = load_taxonomy(keywords)
    kept = {path: own for path, own in taxonomy.keywords.items() if label_of(path) not in without}
    is_other = labels_of(replace(taxonomy, keywords=kept), texts, other=OTHER) == OTHER
    for label in without:
        print(f"  --other collects {is_other[gold == label].mean():.1%} of {label}")
    print(f"  --other collects {is_other[~np.isin(gold, without)].mean():.1%} of the other rows")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--without", nargs="*", help="measure --other without these categories")
    args = parser.parse_args()
    for name in args.names or corpora.names(args.folder):
        texts, gold = corpora.read(args.folder, name)
        task = (args.folder / name / "keywords.txt", texts, np.array(gold))
        print(name)
        if args.without is not None:
            measure_other(*task, args.without)
            continue
        for suffix in (".csv", ".txt"):
            wrong, fall = measure_review(*task, suffix)
            print(
                f"  from a {suffix} result: {wrong:.1%} of the first {FIRST_ROWS} rows are wrong; "
                f"errors on the other rows fall by {fall:.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
