import gzip
import io
import subprocess
import sys

import pytest

from keyboost.files import ReadOptions, limits, read_corpus, read_result, read_text

KEYWORDS = "体育###足球\n财经###股票\n"


@pytest.mark.parametrize(
    ("encoding", "mark", "named"),
    [
        ("utf-8", "", None),
        ("utf-8", "\ufeff", None),
        ("gbk", "", "GBK"),
        ("utf-16-le", "\ufeff", "UTF-16"),
        ("utf-16-be", "\ufeff", "UTF-16"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_two_lines_read_alike_however_saved(save, notes, encoding, mark, named, line_end):
    path = save("a.txt", mark + KEYWORDS.replace("\n", line_end), encoding)
    assert read_text(path) == KEYWORDS
    assert read_corpus(path).texts == KEYWORDS.split()
    assert f"as {named}" in notes.text if named else not notes.text


@pytest.mark.parametrize("text", ["😀😀", "★☆★☆", "é", "。。。！！", "a\x1b[0m\x01\x02", "\0"])
def test_untidy_utf_8_is_still_utf_8(save, text):
    assert read_text(save("a.txt", text)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize("size", range(40, 46))
def test_characters_and_line_ends_survive_the_edge_of_a_block(save, monkeypatch, encoding, size):
    monkeypatch.setattr(limits, "BATCH_SIZE", size)
    lines = [f"上海足球队获胜😊{number}" for number in range(50)]
    assert read_corpus(save("a.txt", "\r\n".join(lines), encoding)).texts == lines


ENGLISH = "please help me with my order\n"


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("I can’t log in\n", "cp1252", "Windows-1252"),
        ("I can’t log in\n" * 500, "cp1252", "Windows-1252"),
        (ENGLISH * 80_000 + "café, “tea” and £5\n", "cp1252", "Windows-1252"),
        ("今晚的足球比賽很精彩\n銀行調降利率\n", "big5", "Big5"),
        ("I can’t log in\n" * 500, "gbk", "GBK"),
        (ENGLISH * 100 + "今晚有足球比赛\n", "gbk", "GBK"),
    ],
    ids=lambda value: value[-9:],
)
def test_a_local_encoding_is_read_and_named_in_a_warning(save, caplog, text, encoding, name):
    assert read_corpus(save("a.txt", text, encoding)).texts == text.splitlines()
    assert f"as {name}" in caplog.text


@pytest.mark.parametrize("line", ["今晚有足球比赛\n", "it’s fine\n"])
def test_a_damaged_line_does_not_garble_a_utf_8_file(save, refusal, line):
    path = save("a.txt", (line * 5).encode() + b"caf\xe9 au lait\n")
    assert "line 6" in refusal(read_corpus, path)
    assert read_corpus(path, ReadOptions(encoding="latin-1")).texts[-1] == "café au lait"


def test_a_euro_sign_of_windows_in_gbk_is_named_with_its_line(save, refusal, sample):
    content = sample.corpus.read_text("utf-8").encode("gb18030") + b"5 \x80 each\n"
    message = refusal(read_corpus, save("a.txt", content))
    assert all(part in message for part in ("line 481", "GBK", "€"))


def test_utf_16_without_a_mark_is_named_as_the_cause(save, refusal):
    assert "utf-16-le" in refusal(read_text, save("a.txt", "premier league\n", "utf-16-le"))


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_unknown_encoding(save, refusal, name):
    assert "not an encoding" in refusal(read_text, save("a.txt", "a"), name)


def test_lone_surrogate_in_a_file(save, label, tmp_path):
    corpus = read_corpus(save("a.txt", "足球 \ud83d\nb\n".encode("utf-8", "surrogatepass")))
    assert corpus.texts == ["足球 \ud83d", "b"]
    assert label(corpus, tmp_path / "out.txt").read_text("utf-8") == "足球 \\ud83d\ta\nb\ta\n"


def test_standard_input(monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO("足球\n\n股票".encode()), "ascii")
    )
    assert read_corpus("-").texts == ["足球", "", "股票"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt.gz", "足球\n"), ("a.CSV.GZ", "text\n足球\n"), ("a.jsonl.gz", '{"text": "足球"}')],
)
def test_gzip(save, name, content):
    assert read_corpus(save(name, gzip.compress(content.encode("gbk")))).texts == ["足球"]


@pytest.mark.parametrize("content", [b"plain text\n", gzip.compress(b"text\n" * 99, mtime=0)[:-10]])
def test_broken_gzip(save, refusal, content):
    assert "not a whole gzip file" in refusal(read_corpus, save("a.txt.gz", content))


def test_missing_file(tmp_path, refusal):
    assert "No such file" in refusal(read_corpus, tmp_path / "missing.csv")


@pytest.mark.parametrize("name", ["a.xls", "a.parquet.gz", "model.pkl", "a.xlsx.gz"])
def test_other_formats_are_named(save, refusal, name):
    assert ".csv" in refusal(read_corpus, save(name, gzip.compress(b"a")))


@pytest.mark.parametrize(("name", "start"), [("a.txt", ""), ("a.csv", "text\n")])
def test_a_document_of_millions_of_characters(save, name, start):
    assert read_corpus(save(name, start + "字" * 2_000_000)).texts == ["字" * 2_000_000]


@pytest.mark.parametrize("read", [read_corpus, read_text])
def test_document_limit(save, refusal, read):
    path = save("a.txt.gz", gzip.compress(b"a" * (limits.MAX_DOCUMENT_CHARACTERS + 1), 1))
    assert "20,000,000 characters" in refusal(read, path)


@pytest.mark.parametrize("read", [read_corpus, read_result])
def test_unpacked_size_limit(save, refusal, monkeypatch, read):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 100_000)
    assert len(read_corpus(save("small.txt.gz", gzip.compress(b"\n" * 100_000)))) == 100_000
    assert "unpacks to more" in refusal(read, save("a.txt.gz", gzip.compress(b"\n" * 100_001)))


@pytest.mark.parametrize("line", [b"\n", b"\r", b"a\n"])
def test_millions_of_rows_in_a_tiny_file_are_refused(save, refusal, line):
    assert "2,000,000 rows" in refusal(
        read_corpus, save("a.txt.gz", gzip.compress(line * 2_000_001))
    )


def test_import_is_light():
    code = "import sys, keyboost.files; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "openpyxl", "chardet", "pyarrow"} & set(modules)
