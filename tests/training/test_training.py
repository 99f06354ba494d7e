import logging
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyboost
from keyboost.categories.taxonomy import parse_taxonomy
from keyboost.settings import METHODS

KEYWORDS = {"sport/ball": ["goal", "足球"], "sport": ["match", "!loan"], "money": ["bank"]}


def labels_from(keywords, texts, **options):
    return keyboost.train(keywords, texts, **options).predictions().predicted


def test_the_sample_is_labelled_far_beyond_its_keywords(sample, sample_labels):
    by_keywords = labels_from(sample.keywords, sample.texts, iters=0)
    assert np.mean(np.equal(by_keywords, sample.gold)) < 0.55
    assert np.mean(np.equal(sample_labels, sample.gold)) > 0.9


@pytest.mark.parametrize("rounds", [0, 1, 7])
def test_there_are_exactly_so_many_rounds(sample, caplog, rounds):
    caplog.set_level(logging.INFO, "keyboost")
    keyboost.train(sample.keywords, sample.texts, iters=rounds)
    assert caplog.text.count("of labels changed") == rounds


def test_no_rounds_give_the_keyword_vote_alone():
    training = keyboost.train(KEYWORDS, ["goal team", "team", "bank goal 足球"], iters=0, min_df=1)
    predictions = training.predictions()
    assert predictions.predicted == ["sport/ball", "", "sport/ball"]
    assert predictions.confidence == pytest.approx([1, 0, 2 / 3])
    assert predictions.runner_up == ["", "", "money"]
    assert predictions.matched_keywords == ["goal", "", "bank|goal|足球"]
    assert training.classifier.predict_text("team") == []


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_changes_nothing(sample, method):
    order = random.Random(0).sample(range(len(sample.texts)), len(sample.texts))
    labels = labels_from(sample.keywords, sample.texts, method=method)
    shuffled = labels_from(sample.keywords, [sample.texts[row] for row in order], method=method)
    assert shuffled == [labels[row] for row in order]


def test_the_order_of_the_keyword_file_changes_nothing(sample, sample_training):
    lines = [line.split("###") for line in sample.keywords.read_text("utf-8").splitlines()]
    backwards = {name: words.split("|")[::-1] for name, words in reversed(lines)}
    assert keyboost.train(backwards, sample.texts).predictions() == sample_training.predictions()


def test_copies_of_one_row_leave_the_others_alone(sample, sample_labels):
    labels = labels_from(sample.keywords, sample.texts + sample.texts[:1] * 5_000)
    assert labels == sample_labels + sample_labels[:1] * 5_000


@pytest.mark.parametrize("leaves_only", [False, True])
def test_a_parent_with_keywords_is_a_label_unless_leaves_only(sample, leaves_only):
    lines = sample.keywords.read_text("utf-8").replace("体育/篮球", "体育")
    taxonomy = parse_taxonomy(lines, leaves_only=leaves_only)
    assert ("体育" in labels_from(taxonomy, sample.texts)) != leaves_only


@pytest.mark.parametrize("keywords", ["", "鹦鹉"], ids=["none", "never matching"])
def test_a_category_without_matches_is_named_and_training_goes_on(sample, caplog, keywords):
    lines = f"{sample.keywords.read_text('utf-8')}生活/宠物###{keywords}"
    labels = labels_from(parse_taxonomy(lines), sample.texts)
    assert "no keyword matched for 生活/宠物;" in caplog.text
    assert np.mean(np.equal(labels, sample.gold)) > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("copies", [1, 50])
def test_one_document_or_only_its_copies_get_keyword_labels(method, copies):
    assert labels_from(KEYWORDS, ["a late goal"] * copies, method=method) == ["sport/ball"] * copies


def test_odd_cells_get_no_label_and_shift_no_row(sample, sample_labels):
    odd = ["", None, np.nan, pd.NA, 0.123456, "😀", "\t", "\r", "\u2028", "\0", "\1", "\ud83d"]
    labels = labels_from(sample.keywords, pd.Series(odd + sample.texts, dtype=object))
    assert labels[0:4] + labels[5 : len(odd)] == [""] * (len(odd) - 1)
    assert np.mean(np.equal(labels[len(odd) :], sample_labels)) > 0.95


@pytest.mark.parametrize(
    ("keywords", "texts", "options", "cause"),
    [
        (KEYWORDS, ["nothing here"], {}, "no keyword occurs"),
        (KEYWORDS, ["loan"], {}, "no keyword occurs"),
        (KEYWORDS, [], {}, "no rows"),
        ({"sport": ["goal"]}, ["goal"], {"label_all": True}, "at least two"),
        ({}, ["goal"], {}, "no category"),
        ({"sport": "goal", "money": "bank"}, ["goal"], {}, "expected a list"),
        (KEYWORDS, "goal", {}, "expected a list"),
        (KEYWORDS, pd.DataFrame({"text": ["goal"]}), {}, "one column"),
        (KEYWORDS, [["goal"]], {}, "expected a string"),
        (["goal"], KEYWORDS, {}, "texts is of type dict"),
        (KEYWORDS, ["goal"], {"iters": -1}, "ITERS is -1"),
        (KEYWORDS, ["goal"], {"iters": 2.5}, "ITERS is 2.5"),
        (KEYWORDS, ["goal"], {"method": "best"}, "default, classic"),
        (KEYWORDS, ["goal"], {"min_confidence": 80}, "from 0 to 1"),
        (KEYWORDS, ["goal"], {"min_df": -1}, "min_df is -1"),
        (KEYWORDS, ["goal"], {"jobs": 0}, "jobs is 0"),
    ],
)
def test_a_mistake_is_named(refusal, keywords, texts, options, cause):
    assert cause in refusal(keyboost.train, keywords, texts, **options)


texts = st.lists(
    st.sampled_from(["goal", "足球", "match", "loan", "bank", "the", "😀"]), max_size=4
)


@given(
    st.lists(texts.map(" ".join), max_size=8),
    st.fixed_dictionaries(
        {"method": st.sampled_from(list(METHODS)), "iters": st.integers(0, 3)},
        optional={
            "min_df": st.just(1),
            "max_df": st.just(1.0),
            "shrinkage": st.booleans(),
            "leaves_only": st.booleans(),
            "label_all": st.booleans(),
        },
    ),
)
@pytest.mark.filterwarnings("error")
def test_a_tiny_corpus_gives_probabilities_that_sum_to_at_most_one(texts, options):
    texts = [*texts, "bank"]
    training = keyboost.train(KEYWORDS, texts, **options)
    predictions, totals = training.predictions(), training.classifier.predict_proba(texts).sum(1)
    has_label = np.array(predictions.predicted) != ""
    assert (totals <= 1 + 1e-5).all()
    assert (totals[has_label] > 0).all()
    if options.get("label_all") or options["method"] == "classic":
        assert totals == pytest.approx(has_label.astype(float), 1e-5)
    assert all(0 <= confidence <= 1 for confidence in predictions.confidence)
    assert training.classifier.label(texts).predicted == predictions.predicted
