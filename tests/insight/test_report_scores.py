"""Scores, comparisons and audits as data."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from keyboost import files
from keyboost.base.errors import KeyboostError
from keyboost.categories.sheets import Entry
from keyboost.cli.score_table import format_scores
from keyboost.cli.tables import display_width
from keyboost.insight.comparison import Gain, Move, compare
from keyboost.insight.report import build_report
from keyboost.insight.scores import score

LABELS = st.sampled_from(["a", "b", "c", "体育", ""])
LABEL_SETS = st.lists(st.sampled_from("abcd"), unique=True)


def estimate_accuracy(sheet, texts, predicted):
    table = files.Table("result.csv", ["text"], [[text] for text in texts])
    return build_report(files.Result(files.Corpus(table), predicted), sheet=sheet).audit


@given(st.lists(st.tuples(LABELS, LABELS)))
def test_scores_equal_scikit_learn(pairs):
    pairs = [("a", "b"), ("b", "b"), *pairs]
    scores = score(*zip(*pairs, strict=True))

    gold, predicted = zip(*(pair for pair in pairs if pair[0]), strict=True)
    labels = sorted({*gold, *predicted} - {""})
    expected = metrics.classification_report(
        gold, predicted, labels=labels, output_dict=True, zero_division=0
    )
    assert list(scores.categories) == labels
    rows = {**scores.categories, "macro avg": scores.macro, "weighted avg": scores.weighted}
    for name, measures in rows.items():
        assert measures == pytest.approx(tuple(expected[name].values()))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert scores.unlabelled == predicted.count("")
    assert scores.without_gold == len(pairs) - len(gold)


@given(st.lists(st.tuples(LABEL_SETS, LABEL_SETS)), st.sampled_from([json.dumps, "|".join]))
def test_label_sets_are_scored_as_scikit_learn_does(pairs, write):
    gold, predicted = zip((["a", "b"], ["b"]), *pairs, strict=True)
    scores = score([write(labels) or "none" for labels in gold], list(map("|".join, predicted)))

    binarizer = MultiLabelBinarizer().fit(gold + predicted)
    matrices = list(map(binarizer.transform, (gold, predicted)))
    expected = metrics.classification_report(
        *matrices, target_names=binarizer.classes_, output_dict=True, zero_division=0
    )
    averages = {f"{name} avg": getattr(scores, name) for name in ("micro", "macro", "weighted")}
    assert list(scores.categories) == list(binarizer.classes_)
    for name, measures in (scores.categories | averages).items():
        assert measures == pytest.approx(tuple(expected[name].values()))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(*matrices))


def test_no_label_can_be_right_but_is_not_a_category():
    scores = score(["a", "none", "无", "NONE", "a"], ["a", "", "", "a", ""])
    assert (scores.accuracy, scores.of_no_category, scores.unlabelled) == (0.6, 3, 1)
    assert scores.categories == {"a": (0.5, 0.5, 0.5, 2)}
    assert scores.confusion == {"": {"": 2, "a": 1}, "a": {"": 1, "a": 1}}
    assert score(["none"], [""]).accuracy == 1


def test_the_label_of_off_topic_rows_does_not_raise_the_micro_average():
    scores = score(["none"] * 9 + ["a"], ["misc"] * 8 + ["a"] * 2, other="misc")
    assert (scores.accuracy, scores.categories["misc"].support) == (0.9, 9)
    assert scores.micro == scores.categories["a"] == (0.5, 1, 2 / 3, 1)


def test_the_table_reads_like_scikit_learns():
    gold, predicted = list("aaabbc"), list("aabbcc")
    expected = metrics.classification_report(gold, predicted, digits=4)
    cells = [line.split() for line in format_scores(score(gold, predicted)).splitlines()]
    assert cells == [line.split() for line in expected.splitlines()]


def test_the_table_lines_up_with_chinese_names():
    labels = ["体育/足球和篮球", "tech", "财经"]
    lines = filter(None, format_scores(score(labels, labels)).splitlines())
    assert len(set(map(display_width, lines))) == 1


@pytest.mark.parametrize(
    ("gold", "predicted", "is_right"),
    [
        ("stock", "finance/stock", True),
        ("Ｓtock", "finance/stock", True),
        ("finance / stock", "finance/stock", True),
        ("alarm/query", "home/alarm/query", True),
        ("query", "home/alarm/query", False),  # or music/query
        ("tock", "finance/stock", False),
        ("finance", "finance/stock", False),
        ("music", "art/music", False),  # a category of its own
    ],
)
def test_a_gold_label_may_be_the_end_of_one_path(gold, predicted, is_right):
    others = ["other", "music/query"]
    assert (score([gold, *others], [predicted, *others]).accuracy == 1) == is_right


def test_a_level_cuts_both_sides_after_gold_is_spelt_out():
    gold, predicted = ["stock", "finance", "sport"], ["finance/bank", "finance/stock", "finance"]
    scores = score(gold, predicted, level=1)
    assert scores.confusion == {"finance": {"finance": 2}, "sport": {"finance": 1}}


@pytest.mark.parametrize(
    ("gold", "level", "message"),
    [
        (["1", "2"], None, r"no gold label \('1', '2'\) is a label of the result \('a/x', 'b/y'\)"),
        (["a", "b"], None, "give --level 1"),
        (["", ""], None, "no row has a gold label"),
        (["x"], None, "1 gold labels for 2 rows"),
        (["x", "y"], 0, "level is 0"),
    ],
)
def test_gold_that_cannot_be_scored(gold, level, message):
    with pytest.raises(KeyboostError, match=message):
        score(gold, ["a/x", "b/y"], level)


def test_a_comparison_counted_on_paper():
    before = ["a", "", "a", "a", "b", "c"]
    after = ["a", "b", "b", "b", "a", "c"]
    gold = [("a",), ("b",), ("b",), ("a",), None, ("a",)]
    comparison = compare(list(map(tuple, before)), list(map(tuple, after)), gold)
    assert comparison.changed == 4
    assert comparison.moves == [Move("a", "b", 2, 3), Move("", "b", 1, 2), Move("b", "a", 1, 5)]
    assert comparison.sizes == {"": (1, 0), "a": (3, 2), "b": (1, 3)}
    assert comparison.gain == Gain(2 / 5, 3 / 5, fixed=2, broken=1)


@pytest.mark.parametrize("accuracy", [0.5, 0.78, 0.95])
def test_the_interval_covers_the_truth_in_95_of_100_audits(accuracy):
    rows, draw = 2_000, random.Random(0).sample
    texts, gold = [f"text {row}" for row in range(rows)], ["a"] * rows
    predicted = ["a" if row < accuracy * rows else "b" for row in range(rows)]
    # The rows to review are all wrong, and would drag the estimate down if they counted.
    to_review = [Entry(texts[-1], "a", False, rows)] * 50

    covered = 0
    for _ in range(200):
        sheet = [Entry(texts[row], gold[row], True, row + 1) for row in draw(range(rows), 100)]
        audit = estimate_accuracy(to_review + sheet, texts, predicted)
        covered += audit.low <= accuracy <= audit.high
    assert 182 <= covered <= 198  # 190, give or take 2.5 standard deviations


def test_audit_rows_are_found_by_number_and_else_by_text():
    texts, predicted = ["same", "same", "two\nlines", "last"], ["x/a", "x/b", "x/a", ""]
    sheet = [
        Entry("same", "a", True, 1),
        Entry("same", "B", True, 2),
        Entry("two lines ", "x/a", True, 99),
        Entry("last", "x/a", True, None),
    ]
    assert estimate_accuracy(sheet, texts, predicted)[:3] == (4, 3, 0.75)


def test_an_audit_label_that_is_no_category_is_wrong_and_named(caplog):
    assert estimate_accuracy([Entry("t", "sprot", True, 1)], ["t"], ["sport"]).right == 0
    assert "'sprot'" in caplog.text


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ([Entry("new", "a", True, 1)], "'new' is not in the result"),
        ([Entry("t", "a")], "no filled-in"),
        ([Entry("t", "a", True, 1, 2.5), Entry("t", "a", True, 1)], "1 of the 2 .* 'weight'"),
    ],
)
def test_a_sheet_that_cannot_be_used(sheet, message):
    with pytest.raises(KeyboostError, match=message):
        estimate_accuracy(sheet, ["t"], ["a"])
