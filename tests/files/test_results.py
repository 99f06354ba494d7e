import csv
import json
import time
import tracemalloc

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from keyboost.files import (
    Predictions,
    ReadOptions,
    limits,
    read_corpus,
    read_result,
    read_table,
    stream_corpus,
    write_result,
    write_table,
)

TABLES = ["csv", "tsv", "jsonl", "xlsx", "parquet"]
ADDED = ["predicted", "confidence", "runner_up", "matched_keywords"]
AWKWARD = st.sampled_from(
    [*"\n\r\t\0\x1a\x1f\u2028\ufeff\ud83d\"',;=-@ \\", "_!_", "_x000D_", "text"]
)
DOCUMENTS = st.lists(st.lists(AWKWARD | st.characters()).map("".join), min_size=1, max_size=6)


def label_stream(source, out, options):
    batches = stream_corpus(source, options)
    write_result(
        out, ((b, Predictions(*([x] * len(b) for x in ("a", 1, "", "")))) for b in batches)
    )


@pytest.mark.parametrize("extension", ["txt", "txt.gz", *TABLES])
@given(texts=DOCUMENTS)
@example(texts=["", ""])
def test_one_output_row_for_each_input_row(tmp_path_factory, label, extension, texts):
    folder = tmp_path_factory.mktemp("rows")
    source = folder / "in.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    labels = [f"label{number}" if text else "" for number, text in enumerate(texts)]
    result = read_result(label(read_corpus(source), folder / f"out.{extension}", labels))
    assert result.predicted == labels
    if extension in TABLES:
        spelt = [text.encode("utf-8", "backslashreplace").decode() for text in texts]
        assert result.corpus.texts == (spelt if extension in ("csv", "tsv", "parquet") else texts)


@given(texts=DOCUMENTS)
def test_a_text_result_repeats_each_input_line(tmp_path_factory, label, texts):
    folder = tmp_path_factory.mktemp("lines")
    lines = [b"<%b>" % text.replace("\n", "").encode("utf-8", "ignore") for text in texts]
    (folder / "in.txt").write_bytes(b"".join(line + b"\n" for line in [b"first", *lines]))
    out = label(read_corpus(folder / "in.txt"), folder / "out.txt")
    assert out.read_bytes().split(b"\ta\n")[1:] == [*lines, b""]


@pytest.mark.parametrize("source", TABLES)
@pytest.mark.parametrize("target", TABLES)
def test_any_format_goes_to_any_other(tmp_path, source, target):
    rows = [["007", "国足\n获胜", "x, y"], ["6553579468705759758", "", "-1.5"]]
    write_table(tmp_path / f"in.{source}", ["id", "text", "note"], rows)
    predictions = Predictions(["体育", ""], [0.98765, 0.5], ["财经", ""], ["国足|获胜", ""])
    out = tmp_path / f"out.{target}"
    write_result(out, [(read_corpus(tmp_path / f"in.{source}"), predictions)])
    assert read_table(out).header == ["id", "text", "note", *ADDED]
    result = read_result(out)
    assert [result.corpus.table.column(n) for n in (1, 2, 3)] == [
        *map(list, zip(*rows, strict=True))
    ]
    assert (result.predicted, result.confidence) == (["体育", ""], [0.9877, 0.5])
    assert (result.runner_up, result.matched_keywords) == (["财经", ""], ["国足|获胜", ""])


def test_csv_is_as_excel_needs_it(save, label, tmp_path):
    out = label(read_corpus(save("a.txt", "足球;=1\n\n")), tmp_path / "out.csv", ["体育", ""])
    header = ",".join(["\ufefftext", *ADDED])
    assert out.read_text("utf-8") == f'{header}\n"足球;=1",体育,0.9000,,\n,,,,\n'


def test_a_table_row_is_one_line_of_a_text_result(save, label, tmp_path):
    corpus = read_corpus(save("a.csv", 'id,text\n007,"a\r\nb\tc\u2028d"\n'))
    out = label(corpus, tmp_path / "out.txt")
    assert out.read_text() == "007\ta b c d\ta\n"
    assert read_result(out).confidence is None


def test_json_keeps_its_values(save, label, tmp_path):
    record = {"id": 6553579468705759758, "text": "a\u2028b", "meta": {"x": [1, None]}, "ok": True}
    out = label(read_corpus(save("a.jsonl", json.dumps(record))), tmp_path / "out.jsonl")
    (line,) = out.read_text("utf-8").splitlines()
    assert json.loads(line) == record | dict(zip(ADDED, ["a", 0.9, "", ""], strict=True))


def test_json_keeps_columns_with_no_name_or_the_same(save, label, tmp_path):
    out = label(read_corpus(save("a.csv", ",x,x,text\n1,2,3,a\n")), tmp_path / "out.jsonl")
    assert list(json.loads(out.read_text()).values())[:4] == ["1", "2", "3", "a"]


@pytest.mark.parametrize(("extension", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_get_an_apostrophe_that_reading_undoes(
    save, label, tmp_path, extension, delimiter
):
    guarded = ["=1+1", "+A1", "-2+3", "@name", "'=1"]
    untouched = ["-5", "+1.5e3", "-3%", "'quoted'", "a=b"]
    texts = guarded + untouched
    out = label(read_corpus(save("a.txt", "\n".join(texts))), tmp_path / f"out.{extension}")
    rows = csv.reader(out.read_text("utf-8").splitlines()[1:], delimiter=delimiter)
    assert [row[0] for row in rows] == [f"'{text}" for text in guarded] + untouched
    assert read_result(out).corpus.texts == read_corpus(out).texts == texts
    assert read_table(out).column("text") == texts
    write_table(out, ["text"], [[text] for text in texts])
    assert read_table(out).column("text") == texts


def test_an_apostrophe_in_a_corpus_is_the_users_own(save):
    assert read_corpus(save("a.csv", "text\n'=1\n")).texts == ["'=1"]


@pytest.mark.parametrize("extension", TABLES)
def test_training_again_on_a_result(save, label, tmp_path, extension):
    corpus = read_corpus(save("a.csv", "id,story\n1,a goal\n"))
    corpus = read_corpus(label(corpus, tmp_path / f"1.{extension}", ["a very long label " * 9]))
    assert corpus.texts == ["a goal"]
    again = read_table(label(corpus, tmp_path / f"2.{extension}"))
    assert (again.header, again.column("predicted")) == (["id", "story", *ADDED], ["a"])


def test_the_users_own_column_with_one_of_our_names_is_kept(save, label, tmp_path):
    corpus = read_corpus(save("a.csv", "story,predicted\ngoal,by my rules\n"))
    table = read_table(label(corpus, tmp_path / "out.csv"))
    assert corpus.texts == ["goal"]
    assert (table.column("input_predicted"), table.column("predicted")) == (["by my rules"], ["a"])


def test_a_result_needs_no_text_column_until_asked(save, label, tmp_path, refusal):
    options = ReadOptions(("1",), "3", header=False)
    out = label(read_corpus(save("a.csv", "a b,c d,sport\n"), options), tmp_path / "out.csv")
    assert read_result(out, options).corpus.texts == ["a b"]
    result = read_result(out, ReadOptions(gold_column="3"))
    assert (result.predicted, result.corpus.gold) == (["a"], ["sport"])
    assert "--text-column" in refusal(lambda: result.corpus.texts)


def test_results_saved_again(save):
    result = read_result(save("a.csv", "text;predicted;confidence\na;x;0,5\nb;y;25%\n", "gbk"))
    assert (result.confidence, result.runner_up) == ([0.5, 0.25], None)
    assert read_result(save("a.txt", "a\tx\r\ntab trimmed\r\n")).predicted == ["x", ""]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "a\nb\n", "no labels"),
        ("a.csv", "text\na\n", "no column 'predicted'"),
        ("a.csv", "text,predicted,confidence\na,x,high\n", "'high'"),
    ],
)
def test_not_a_result(save, refusal, name, content, cause):
    assert cause in refusal(read_result, save(name, content))


@pytest.mark.parametrize("extension", ["csv.gz", "xlsx"])
def test_equal_results_have_equal_bytes(save, label, tmp_path, monkeypatch, extension):
    corpus = read_corpus(save("a.txt", "a\n"))
    first = label(corpus, tmp_path / f"first.{extension}").read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert label(corpus, tmp_path / f"second.{extension}").read_bytes() == first


@pytest.mark.parametrize("source", ["txt", *TABLES])
@pytest.mark.parametrize("target", ["txt", "csv", "jsonl"])
@pytest.mark.parametrize("size", [0, 25])
def test_streaming_gives_the_same_result(tmp_path, monkeypatch, source, target, size):
    path, options = tmp_path / f"in.{source}", ReadOptions(("text",))
    write_table(path, ["id", "text"], [[number, f"line\n{number}"] for number in range(size)])
    label_stream(path, tmp_path / f"whole.{target}", options)
    monkeypatch.setattr(limits, "BATCH_ROWS", 10)
    assert [len(batch) for batch in stream_corpus(path, options)] == ([10, 10, 5] if size else [0])
    label_stream(path, tmp_path / f"parts.{target}", options)
    whole, parts = ((tmp_path / f"{name}.{target}").read_bytes() for name in ("whole", "parts"))
    assert parts == whole


def test_streaming_keeps_the_form_of_the_start(save, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_SIZE", 60)
    lines = ["plain"] * 10 + ["a_!_b_!_c_!_d_!_e"] * 20
    batches = stream_corpus(save("a.txt", "\n".join(lines)))
    assert [text for batch in batches for text in batch.texts] == lines


def test_a_key_that_comes_late(save, tmp_path, monkeypatch, refusal):
    monkeypatch.setattr(limits, "BATCH_ROWS", 1)
    path = save("a.jsonl", '{"text": "a"}\n' * 2 + '{"id": 3, "text": "b"}\n')
    assert read_corpus(path).table.column("id") == ["", "", "3"]
    label_stream(path, tmp_path / "out.jsonl", ReadOptions())
    assert read_table(tmp_path / "out.jsonl").column("id") == ["", "", "3"]
    assert "'id'" in refusal(label_stream, path, tmp_path / "out.csv", ReadOptions())


@pytest.mark.parametrize("extension", ["txt", "csv"])
def test_streaming_holds_a_fraction_of_the_file(save, tmp_path, monkeypatch, extension):
    monkeypatch.setattr(limits, "BATCH_SIZE", 20_000)
    path = save(f"a.{extension}", "text\n" + ("word " * 50 + "\n") * 20_000)
    tracemalloc.start()
    label_stream(path, tmp_path / f"out.{extension}", ReadOptions(encoding="utf-8"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4
