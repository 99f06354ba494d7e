"""What a review sheet of 300 rows is worth. Gold labels only fill in the sheet, and score.

python benchmarks/feedback.py DATA_FOLDER [NAME ...] [--with-header]

With --with-header, `corpus.tsv.gz` has a header that names the columns `label` and `text`, and an
empty label means that the row is of no category.
"""

import argparse
import tempfile
from pathlib import Path

import corpora
import numpy as np

import keyboost
from keyboost import files
from keyboost.insight.review import choose_rows


def read(folder, name, has_header):
    if not has_header:
        return corpora.read(folder, name)
    corpus = files.read_corpus(
        folder / name / "corpus.tsv.gz", files.ReadOptions(("text",), "label")
    )
    return corpus.texts, corpus.gold


def labels_of(keywords, texts, **options):
    return np.array(keyboost.train(keywords, texts, **options).predictions().predicted)


def measure(keywords, texts, gold):
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = Path(folder, "corpus.csv"), Path(folder, "result.csv")
        files.write_table(corpus, ["text"], [[text] for text in texts])
        classifier = keyboost.train_files(keywords, corpus, out).classifier
        result = files.read_result(out)
        sheet = [row.row - 1 for row in choose_rows(result, classifier, audit=0)]
    # A row with several gold labels is left blank, since only one could be given.
    given = {texts[row]: gold[row] or "none" for row in sheet if "|" not in gold[row]}
    is_rest = np.array([text not in given for text in texts])
    search, before, after = (
        (labels == gold)[is_rest].mean()
        for labels in (
            labels_of(keywords, texts, iters=0),
            np.array(result.predicted),
            labels_of(keywords, texts, labels=given),
        )
    )
    return (
        f"{np.mean((result.predicted != gold)[sheet]):.0%} of the sheet was wrong; accuracy on the "
        f"other rows: keyword search {search:.3f}, before {before:.3f}, after {after:.3f}; "
        f"{(after - before) / (1 - before):.0%} fewer errors"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--with-header", action="store_true")
    args = parser.parse_args()
    for name in args.names or corpora.names(args.folder):
        texts, gold = read(args.folder, name, args.with_header)
        outcome = measure(args.folder / name / "keywords.txt", texts, np.array(gold))
        print(f"{name}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
