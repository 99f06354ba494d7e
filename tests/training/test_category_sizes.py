"""The size of a category follows its texts, and not its keywords' luck or the number of rounds."""

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("rounds", [1, 2, 5, 30])
@pytest.mark.parametrize("n_other", [0, 8], ids=["all on topic", "mostly off topic"])
def test_a_small_category_neither_swells_nor_dies(make_corpus, n_other, rounds):
    large = {"a": 400} if n_other else {"a": 1500, "b": 600}
    off_topic = {f"topic {n}": 200 for n in range(n_other)}
    corpus = make_corpus({**large, "small": 40}, off_topic, own=0.4)
    is_small = corpus.labels(iters=rounds) == "small"
    assert 28 <= is_small.sum() <= 55
    assert (corpus.gold[is_small] == "small").mean() > 0.7


def test_uneven_keyword_hits_do_not_decide_the_sizes_of_two_tones(make_corpus):
    # As with tone, few of a text's words say anything of its category.
    corpus = make_corpus({"good": 800, "bad": 800}, own=0.15, length=25)
    del corpus.keywords["bad"][:2]
    by_keywords, labels = corpus.labels(iters=0), corpus.labels()
    assert np.sum(by_keywords == "good") > 4 * np.sum(by_keywords == "bad")
    assert 0.4 < np.mean(labels == "good") < 0.6
    assert (labels == corpus.gold).mean() > 0.8
