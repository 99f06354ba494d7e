"""Accuracy on public corpora, where they lie beside the repository."""

import gzip

import numpy as np
import pytest

import keyboost


@pytest.mark.parametrize(
    ("name", "floor"), [("toutiao_1k", 0.57), ("wos_abstracts", 0.78), ("ag_news", 0.84)]
)
def test_the_default_method_reaches_its_floor(repository, name, floor):
    folder = repository.parent / "shared/corpora" / name
    if not folder.is_dir():
        pytest.skip(f"the public corpus {name} is not in {folder.parent}")
    lines = gzip.decompress((folder / "corpus.tsv.gz").read_bytes()).decode().split("\n")[:-1]
    gold, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    predicted = keyboost.train(folder / "keywords.txt", texts).predictions().predicted
    assert np.mean(np.equal(predicted, gold)) >= floor
