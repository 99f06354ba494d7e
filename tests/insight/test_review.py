import numpy as np
import pytest
from openpyxl import load_workbook

import keyboost
from keyboost import files
from keyboost.categories.sheets import MOST_CHARACTERS
from keyboost.insight.review import _most_typical, choose_rows, write_sheet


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
    assert review[-1] < np.quantile(result.confidence, 0.2)
    for row in rows:
        assert row.text == result.corpus.texts[row.row - 1]
        assert row.predicted == result.predicted[row.row - 1]


def test_the_audit_ignores_confidence_and_follows_the_seed(result):
    def audit(seed):
        return [row.row for row in of_purpose(choose_rows(result, None, 5, 30, seed), "audit")]

    first = audit(0)
    result.confidence.reverse()
    assert audit(0) == first != audit(1)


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
    assert {row[0].value for row in book.worksheets[1].iter_rows()} >= set(sample.gold)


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
