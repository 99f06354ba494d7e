"""CSV, TSV and JSON Lines as people save them, and the choice of columns."""

import json

import pandas as pd
import pytest

from keyboost.files import ReadOptions, read_corpus

TEXTS = ["Goal, at last", "Stocks fall; banks lead", "央行降息"]
ROWS = '1,"Goal, at last"\n2,Stocks fall; banks lead\n3,央行降息\n'


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n" + ROWS,
        "id,story\n" + ROWS,
        " ID , Text \n" + ROWS,
        ",text\n" + ROWS,
        "id,text\r\r\n" + ROWS.replace("\n", "\r\r\n"),
        "id,text,\n" + ROWS.replace("\n", ",\n"),
        "id,text,note\n" + ROWS,
        "id,text,\n" + ROWS.replace("\n", ",ok\n").replace(",ok", ",", 1),
        "id,story,\n" + ROWS.replace("\n", ",ok\n").replace(",ok", ",", 1),
        'id,text\nRow id,What is new?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n' + ROWS,
        "ResponseId,Q1\nResponse ID,What is new?\n" + ROWS,
        "\n\nid,story\n" + ROWS,
        "News of May\nid,story\n" + ROWS,
        "News of May,\n,\nid,story\n" + ROWS,
        "News, May\n\nid,text\n" + ROWS,
        "Feedback\nid,text\n" + ROWS,
        "Details,,Other\nid,story,note\n" + ROWS,
        "Exported:,May\nid,story,note\n" + ROWS,
        "sep=,\nid,text\n" + ROWS,
        'id;text\n1;Goal, at last\n2;"Stocks fall; banks lead"\n3;央行降息\n',
        "id\ttext\n1\tGoal, at last\n2\tStocks fall; banks lead\n3\t央行降息\n",
        "text\n" + "\n".join(TEXTS),
        "News of May\ntext\n" + "\n".join(TEXTS),
    ],
)
def test_csv_layouts(save, content):
    assert read_corpus(save("a.csv", content)).texts == TEXTS


def test_csv_under_the_name_of_tsv(save):
    assert read_corpus(save("a.tsv", "id,text\n" + ROWS)).texts == TEXTS


def test_one_column_with_a_comma_in_every_row(save):
    assert read_corpus(save("a.csv", "text\na, b\nc, d\n")).texts == ["a, b", "c, d"]


def test_a_familiar_name_in_a_cell_is_no_header(save):
    content = "kind,story,note\npost,a late goal,\ncomment,stocks fall,x\n"
    assert read_corpus(save("a.csv", content)).texts == ["a late goal", "stocks fall"]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_odd_cells_and_empty_rows_keep_their_place(save, name, delimiter):
    content = 'id|text\n1|"two\r\nlines"\n\n|\n2|a\rb\0\u2028c\n3|"say ""hi"""\n4|5" disk\n'
    texts = read_corpus(save(name, content.replace("|", delimiter))).texts
    assert texts == ["two\r\nlines", "", "", "a\rb\0\u2028c", 'say "hi"', '5" disk']


def test_stray_quotes_in_tsv_swallow_no_rows(save):
    texts = ['"Open', "plain", 'closed"', '"Hi" he said', '"never closed', "last"]
    content = "".join(f"x\t{text}\n" for text in texts)
    assert read_corpus(save("a.tsv", content), ReadOptions(("2",), header=False)).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3"),
        ("a.csv", "id,text\n1,a\n2,b, c\n3,d\n", "row 3"),
        ("a.csv", "\n\n", "is empty"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.json", '[\n{"text": "a"},\n{"text"}\n]\n', "line 3"),
        ("a.json", '[["a", 1], ["b", 2]]', "is an array"),
        ("a.json", '{"data": [{"text": "a"}, {"text": "b"}]}', "whole table"),
        ("a.csv", "id,正文,日期\n1,国足获胜,5月,x\n2,股市大涨,6月,y\n", "has 4 cells"),
        ("a.csv", "id,story,day\n1,goal,May,x\n2,stocks,June,y\n", "has 4 cells"),
        ("a.tsv", 'text\n"war begins\nstocks fall\nfootball on a 27"\nnew\n', "lines 2 to 4"),
        ("a.tsv", 'id\ttext\n1\t"war\n2\n3\tstocks\n4\ta 27"\n', "lines 2 to 5"),
        ("a.csv", "1,国足获胜\n2,股市大涨\n", "--no-header"),
        ("a.jsonl", '{"a":' * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_files_name_the_cause(save, refusal, name, content, cause):
    assert cause in refusal(read_corpus, save(name, content))


def test_json_values(save):
    lines = ['{"text": null}', '{"text": NaN}', '{"text": 42}', "", '{"id": 1}', '"bare"']
    path = save("a.jsonl", "\n".join([*lines, r'{"text": "\ud83d\u0000"}']))
    assert read_corpus(path).texts == ["", "", "42", "", "", "bare", "\ud83d\0"]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("id,正文,作者\n1,国足获胜,张三\n", "正文"),
        (
            "url,story,day\nhttps://example.org/a/long/address,a late goal,2024-05-01 10:00\n",
            "story",
        ),
        ("title,text\nA long and winding title,short\n", "text"),
        ("label,words\nworld news,goal\n", "words"),
    ],
)
def test_the_obvious_column_is_taken_and_named(save, notes, content, column):
    corpus = read_corpus(save("a.csv", content))
    assert corpus.texts == corpus.table.column(column)
    assert repr(column) in notes.text


@pytest.mark.parametrize("header", ["title,content", "left,right", "title,story"])
def test_otherwise_the_columns_are_listed(save, refusal, header):
    second = "stocks fall" * (9 if "story" in header else 1)
    message = refusal(read_corpus, save("a.csv", f"{header}\na late goal,{second}\n"))
    assert "--text-column" in message
    assert "1 {!r}, 2 {!r}".format(*header.split(",")) in message


def test_columns_by_name_and_number(save):
    path = save("a.csv", "Title,body,topic\ngoal,late, sport \n,stocks,finance\n")
    corpus = read_corpus(path, ReadOptions(("title", "2"), "topic"))
    assert (corpus.texts, corpus.gold) == (["goal late", "stocks"], ["sport", "finance"])


@pytest.mark.parametrize("column", ["body", "0", "4", "a"])
def test_unknown_or_repeated_column(save, refusal, column):
    path = save("a.csv", "a,a,text\n1,2,3\n")
    assert "1 'a', 2 'a', 3 'text'" in refusal(read_corpus, path, ReadOptions((column,)))


def test_a_string_where_columns_belong(refusal):
    assert "tuple" in refusal(ReadOptions, "text")


def test_gold_is_never_text(save, refusal):
    path = save("a.csv", "text,words\na long gold label,goal\n")
    assert read_corpus(path, ReadOptions(gold_column="text")).texts == ["goal"]
    assert "gold" in refusal(read_corpus, path, ReadOptions(("1",), "text"))


@pytest.mark.parametrize(
    "content", ["体育\t国足获胜\n体育\t男篮失利\n", "sport\tA late goal wins\nmoney\tStocks fall\n"]
)
def test_a_missing_header_loses_no_row(save, refusal, content):
    path = save("a.tsv", content)
    assert "--no-header" in refusal(read_corpus, path, ReadOptions(("2",), "1"))
    assert len(read_corpus(path, ReadOptions(("2",), "1", header=False))) == 2


def test_a_long_header_can_be_named(save):
    path = save("a.csv", "id,What did you think?\n1,Fine food\n")
    assert read_corpus(path, ReadOptions(("What did you think?",))).texts == ["Fine food"]


QUESTION = "1、请问您平时最喜欢看哪一类新闻？"


@pytest.mark.parametrize("columns", [(), ("2",)])
def test_a_surveys_question_is_a_header(save, columns):
    path = save("a.csv", f"序号,{QUESTION}\n1,我喜欢体育新闻\n2,财经新闻\n")
    assert read_corpus(path, ReadOptions(columns)).texts == ["我喜欢体育新闻", "财经新闻"]


def test_a_repeated_header_is_a_row_like_any_other(save):
    path = save("a.csv", "who,story\nAl,a late goal\nwho,story\nBo,stocks fall\n")
    assert read_corpus(path, ReadOptions(("2",))).texts == ["a late goal", "story", "stocks fall"]


def test_a_wide_tables_text_columns_are_listed_by_names_that_work(save, refusal):
    names = [f"q{number}" for number in range(60)] + ["What did you\nlike " * 9, "Why " * 30]
    table = pd.DataFrame([[1] * 60 + ["the fine food", "it was tasty"]], columns=names)
    path = save("a.csv", table.to_csv(index=False))
    message = refusal(read_corpus, path)
    assert "32 with less text" in message
    for number, text in ((61, "the fine food"), (62, "it was tasty")):
        name = message.split(f"{number} '")[1].split("'")[0]
        assert name.endswith("…")
        assert read_corpus(path, ReadOptions((name,))).texts == [text]


def test_a_quoted_line_break_in_one_column_is_read_as_csv(save):
    assert read_corpus(save("a.csv", 'text\n"a\nb"\nc\n')).texts == ["a\nb", "c"]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array(save, indent):
    frame = pd.DataFrame({"id": [1, 2, 3], "text": TEXTS})
    path = save("a.json", frame.to_json(orient="records", indent=indent))
    assert read_corpus(path).texts == TEXTS
    assert read_corpus(save("b.json", json.dumps(TEXTS, indent=indent))).texts == TEXTS


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "values"])
def test_pandas_other_json_forms_are_refused_with_the_remedy(save, refusal, orient, indent):
    content = pd.DataFrame({"id": [1, 2, 3], "text": TEXTS}).to_json(orient=orient, indent=indent)
    assert 'orient="records"' in refusal(read_corpus, save("a.json", content))


def test_a_result_is_valid_json_whatever_numbers_came_in(save, label, tmp_path):
    path = save("a.jsonl", '{"text": "a", "x": NaN, "y": [1e400, {"z": -Infinity}, 1.5]}')
    line = label(read_corpus(path), tmp_path / "out.jsonl").read_text()
    record = json.loads(line, parse_constant=pytest.fail)
    assert (record["x"], record["y"]) == (None, ["Infinity", {"z": "-Infinity"}, 1.5])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "".join(f'{{"text": "a", "key{n}": 1}}\n' for n in range(10_000))),
        ("a.csv", "text" + ",x" * 10_000 + "\n" + "a,1\n" * 10_000),
    ],
    ids=["keys", "header"],
)
def test_a_vast_and_nearly_empty_table_is_refused(save, refusal, name, content):
    assert "200 cells for each value" in refusal(read_corpus, save(name, content))
