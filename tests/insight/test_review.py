from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import keyboost
from keyboost import files
from keyboost.categories.sheets import MOST_CHARACTERS
from keyboost.insight.review import _most_typical, choose_rows, write_sheet
from keyboost.insight.sampling import draw_audit


@pytest.fixture
def result(command, sample):
    command("train", sample.keywords, sample.corpus, "out.csv", "model.pkl")
    return files.read_result("out.csv")


def of_purpose(rows, purpose):
    return [row for row in rows if row.purpose == purpose]


def test_rows_to_review_are_unsure_and_apart_from_the_audit(result):
    rows = choose_rows(result, rows=20, audit=30)
    review = [row.confidence for row in of_purpose(rows, "review")]
    assert (len(review), len({row.row for row in rows})) == (20, 50)
    assert review == sorted(review)
    assert review[-1] < np.quantile(result.confidence, 0.3)
    for row in rows:
        assert row.text == result.corpus.texts[row.row - 1]
        assert row.predicted == result.predicted[row.row - 1]


def rare_result():
    """Two small categories among many rows of none, which are all less sure than they are."""
    predicted = ["a"] * 60 + ["b|a"] * 15 + [""] * 2925
    table = files.Table("result.csv", ["text"], [[f"text {row}"] for row in range(3000)])
    confidence = [0.9 if label else 0.6 for label in predicted]
    return files.Result(files.Corpus(table), predicted, confidence, ["a"] * 2950 + ["b"] * 50)


def test_rows_to_review_are_spread_over_the_categories_and_their_borders():
    rows = choose_rows(rare_result(), rows=60, audit=0)
    strata = Counter(row.predicted or f"border of {row.runner_up}" for row in rows)
    assert set(strata) == {"a", "b|a", "border of a", "border of b"}
    assert min(strata.values()) >= 5
    assert strata["a"] + strata["b|a"] == pytest.approx(60 / 1.4, abs=2)


def test_the_audit_favours_small_categories_and_its_weights_undo_that():
    rows = choose_rows(rare_result(), rows=0, audit=130)
    # The square roots of the sizes are 7.7, 3.9 and 54.1.
    for label, size, drawn in (("a", 60, 15.3), ("b|a", 15, 7.7), ("", 2925, 107)):
        weights = [row.weight for row in rows if row.predicted == label]
        assert len(weights) == pytest.approx(drawn, abs=1)
        assert weights == pytest.approx([size / drawn] * len(weights), rel=0.01)
    assert rows == choose_rows(rare_result(), rows=0, audit=130)
    assert rows != choose_rows(rare_result(), rows=0, audit=130, seed=1)


@given(st.lists(st.sampled_from("aaaaaabbc"), min_size=1), st.floats(0, 1), st.integers(0, 9))
def test_an_audit_has_as_many_distinct_rows_as_were_asked_for(labels, share, seed):
    count, random = round(share * len(labels)), np.random.default_rng(seed)
    weight_of = draw_audit(np.arange(len(labels)), np.array(labels, object), count, random)
    assert len(weight_of) == count
    assert all(weight >= 1 for weight in weight_of.values())


def test_a_small_result_gives_each_text_once(command, save):
    save("keywords.txt", "a###cat\nb###dog")
    save("corpus.txt", "cat one\ncat one\n\ndog two\nthree\n")
    command("train", "keywords.txt", "corpus.txt", "out.csv")
    texts = [row.text for row in choose_rows(files.read_result("out.csv"))]
    assert sorted(texts) == ["cat one", "dog two", "three"]


def test_the_choice_covers_each_large_group_once_and_passes_over_oddities():
    candidates = ["red apple pie", "red apple tart", "zebra quilt", "fast blue car"]
    texts = candidates + ["red apple"] * 6 + ["blue car"] * 4
    chosen = _most_typical(texts, np.arange(4), np.arange(4, 14), np.ones(14), count=2)
    assert chosen[0] in (0, 1)
    assert chosen[1] == 3


def test_xlsx_has_a_drop_down_of_the_categories(result, command, sample):
    assert command("review", "out.csv", "sheet.xlsx").status == 0
    book = load_workbook("sheet.xlsx")
    [validation] = book.worksheets[0].data_validations.dataValidation
    assert "G2" in validation.sqref
    assert {row[0].value for row in book.worksheets[1].iter_rows()} == {*sample.gold, "none"}
    assert not validation.showErrorMessage  # so that a|b can be typed


def test_a_text_result_takes_the_latest_model_and_needs_one(command, sample):
    command("train", sample.keywords, sample.corpus, "out.txt", "model.pkl")
    assert command("review", "out.txt", "sheet.csv").status == 0
    command("train", sample.keywords, sample.corpus, "out.txt")
    assert "--model" in command("review", "out.txt", "sheet.csv").error()


def test_a_table_needs_no_model_if_the_latest_one_is_gone(result, command, tmp_path):
    (tmp_path / "model.pkl").unlink()
    assert command("review", "out.csv", "sheet.csv").status == 0


def test_a_label_that_backed_off_to_a_parent_is_not_taken_for_the_users(command, save):
    save("keywords.txt", "pet/a###cat\npet/b###dog")
    save("corpus.txt", "cat one\ncat dog\ndog two\n")
    command("train", "keywords.txt", "corpus.txt", "out.txt", "m", 0, "--min-confidence", 0.9)
    row = choose_rows(files.read_result("out.txt"), keyboost.Classifier("m"), rows=3, audit=0)[0]
    assert (row.text, row.predicted, row.confidence) == ("cat dog", "pet", 0.5)


def test_only_a_blank_sheet_is_replaced(result, command, save):
    assert command("review", "out.csv", "sheet.csv").status == 0
    assert command("review", "out.csv", "sheet.csv").status == 0
    filled = [row._replace(label="足球") for row in choose_rows(result, rows=1, audit=0)]
    write_sheet("sheet.csv", filled, [])
    for path in (
        "sheet.csv",
        save("notes.csv", "a,b\n1,2\n"),
        save("corpus.csv", "text,label\nhello,\n"),
    ):
        before = files.read_text(path)
        assert "--force" in command("review", "out.csv", path).error()
        assert files.read_text(path) == before


def test_a_text_too_long_for_a_cell_still_finds_its_row(save, tmp_path):
    keywords = save("keywords.txt", "a###cat\nb###dog")
    texts = ["cat " + "long words " * 4000, "dog two"]
    out, sheet = tmp_path / "out.csv", tmp_path / "sheet.xlsx"
    keyboost.train_files(keywords, save("corpus.txt", "\n".join(texts)), out)
    rows = choose_rows(files.read_result(out), audit=0)
    assert max(len(row.text) for row in rows) == MOST_CHARACTERS
    write_sheet(sheet, [row._replace(label="b") for row in rows], [])
    assert keyboost.train(keywords, texts, labels=sheet).predictions().predicted == ["b", "b"]
