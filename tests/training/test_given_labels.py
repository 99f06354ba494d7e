import numpy as np
import pytest

import keyboost
from keyboost import files
from keyboost.insight.review import SheetRow


def labels_of(sample, **settings):
    return keyboost.train(sample.keywords, sample.texts, **settings).predictions().predicted


def sheet_row(sample, row, purpose, label):
    return SheetRow(row + 1, purpose, sample.texts[row], "", 0, "", label)


@pytest.mark.parametrize("settings", [{}, {"iters": 0}, {"method": "classic"}])
def test_a_given_label_stands_against_all_evidence(sample, settings):
    row = sample.gold.index("体育/足球")
    labels = {sample.texts[row]: "美食"}
    given = keyboost.train(sample.keywords, sample.texts, labels=labels, **settings).predictions()
    assert (given.predicted[row], given.confidence[row]) == ("生活/美食", 1)


def test_a_few_labels_move_the_rows_like_them(sample, sample_training):
    about_satellites = [text for text in sample.texts if "卫星" in text]
    labels, rest = dict.fromkeys(about_satellites[::2], "手机"), about_satellites[1::2]
    before = sample_training.classifier
    after = keyboost.train(sample.keywords, sample.texts, labels=labels).classifier
    column = before.labels.index("科技/手机")
    old, new = (classifier.predict_proba(rest)[:, column] for classifier in (before, after))
    assert np.count_nonzero(old < 0.5) >= 4
    assert (new > 2 * old)[old < 0.5].all()


def test_audit_labels_are_never_trained_on(sample, tmp_path):
    def train_with(audit_label):
        rows = [sheet_row(sample, 0, "review", "足球")]
        rows += [sheet_row(sample, row, "audit", audit_label) for row in range(1, 60)]
        files.write_table(tmp_path / "sheet.csv", SheetRow._fields, rows)
        keyboost.train_files(
            sample.keywords,
            sample.corpus,
            tmp_path / "o.csv",
            tmp_path / "m",
            labels=tmp_path / "sheet.csv",
        )
        return (tmp_path / "m").read_bytes(), (tmp_path / "o.csv").read_bytes()

    assert train_with("美食") == train_with("航天") == train_with("")


def test_any_table_teaches_a_category_without_keywords(save):
    texts = [f"{topic} number {n}" for topic in ("cat purrs", "oak leaves") for n in range(9)]
    table = save("rules.csv", "label;text\nplant;oak leaves fall\nplant;green oak\n")
    training = keyboost.train({"animal": ["cat"], "plant": []}, texts, labels=table)
    assert training.predictions().predicted == ["animal"] * 9 + ["plant"] * 9


def test_labels_alone_are_enough():
    texts = ["cat purrs", "cat naps", "oak leaves", "oak bark"]
    labels = {"cat purrs": "a", "oak bark": "b"}
    training = keyboost.train({"a": [], "b": []}, texts, labels=labels)
    assert training.predictions().predicted == ["a", "a", "b", "b"]


def test_the_later_sheet_stands(sample, command, save, labels_in):
    for name, label in (("one.tsv", "足球"), ("two.tsv", "航天")):
        save(name, f"text\tlabel\n{sample.texts[0]}\t{label}\n")
    command(
        "train",
        sample.keywords,
        sample.corpus,
        "o.txt",
        "--labels",
        "one.tsv",
        "--labels",
        "two.tsv",
    )
    assert labels_in("o.txt")[0] == "科技/航天"


def test_a_given_label_beats_a_veto():
    texts = ["cat toy", "cat naps", "dog toy", "dog naps"]
    training = keyboost.train({"a": ["cat", "!toy"], "b": ["dog"]}, texts, labels={"cat toy": "a"})
    assert training.predictions().predicted == ["a", "a", "b", "b"]
    assert np.isfinite(training.classifier.predict_proba(texts)).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\n进球了,足求\n", "'足求' is no category"),
        ("text,label\n进球了,\n", "nothing to train on"),
        ("text,verdict\n进球了,足球\n", "label"),
    ],
)
def test_a_bad_sheet_is_named(sample, command, save, content, cause):
    arguments = [sample.keywords, sample.corpus, "out.txt", "--labels", save("s.csv", content)]
    assert cause in command("train", *arguments).error()


def test_the_result_cannot_replace_the_sheet(sample, command, save):
    sheet = save("sheet.csv", "text,label\n进球了,足球\n")
    outcome = command("train", sample.keywords, sample.corpus, sheet, "--labels", sheet)
    assert "would change the input" in outcome.error()


def test_a_text_audited_in_one_sheet_is_not_trained_on_from_another(sample, tmp_path):
    sheets = {"one.csv": [(0, "audit")], "two.csv": [(0, "review"), (1, "review")]}
    for name, rows in sheets.items():
        files.write_table(
            tmp_path / name, SheetRow._fields, [sheet_row(sample, *row, "航天") for row in rows]
        )
    training = keyboost.train(
        sample.keywords, sample.texts, labels=[tmp_path / name for name in sheets]
    )
    assert training.predictions().predicted[:2] == [sample.gold[0], "科技/航天"]


def test_a_sheet_from_other_text_columns_is_named(sample, tmp_path, caplog):
    row = sheet_row(sample, 0, "review", "航天")._replace(text="only the title")
    files.write_table(tmp_path / "sheet.csv", SheetRow._fields, [row])
    labels_of(sample, labels=tmp_path / "sheet.csv")
    assert "not in the corpus" in caplog.text
