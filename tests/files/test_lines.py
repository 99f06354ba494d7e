import os

import pytest

from keyboost.files import ReadOptions, check_paths, limits, read_corpus, read_labels, read_result

TOUTIAO = "007_!_102_!_news_sports_!_国足获胜_!_足球,国足\n8_!_104_!_news_finance_!_股市大涨_!_\n"
TOUTIAO_TEXTS, TOUTIAO_GOLD = ["国足获胜 足球,国足", "股市大涨"], ["news_sports", "news_finance"]


def test_only_a_line_feed_starts_a_row(save, label, tmp_path):
    lines = ["", "a\tb", "c\rd", "e\u2028f\x85g\x0ch", "\0", "😀", "42", " ", '"open', ""]
    corpus = read_corpus(save("a.txt", "\n".join(lines) + "\n"))
    assert corpus.texts == lines
    assert corpus.gold is None
    written = label(corpus, tmp_path / "out.txt").read_bytes().decode()
    assert written == "".join(f"{line}\ta\n" for line in lines)


def test_empty_file(save):
    assert len(read_corpus(save("a.txt", ""))) == 0


def test_the_separator_in_ordinary_text_discards_nothing(save):
    lines = ["wow_!_great", "a_!_b_!_c_!_d_!_e", "plain"]
    assert read_corpus(save("a.txt", "\n".join(lines))).texts == lines


@pytest.mark.parametrize("start", ["1_!_2_!_sport", "x y_!_足球_!_股票", "_!__!_", "\t_!_\t_!_\t"])
def test_id_code_and_label_are_never_text(save, start):
    corpus = read_corpus(save("a.txt", f"{start}_!_title_!_tags\n" * 3))
    assert corpus.texts == ["title tags"] * 3


def test_toutiao_is_decided_once_for_the_file(save, notes):
    odd = "\n1_!_2_!_sport_!_no tags\n1_!_2_!_sport\nstray words\n"
    corpus = read_corpus(save("a.txt", TOUTIAO * 2 + odd))
    assert corpus.texts == [*TOUTIAO_TEXTS * 2, "", "no tags", "", "stray words"]
    assert corpus.gold == [*TOUTIAO_GOLD * 2, "", "sport", "sport", ""]
    assert "no title field" in notes.text


def test_toutiao_fields_are_columns(save, refusal):
    path = save("a.txt", TOUTIAO)
    assert read_corpus(path, ReadOptions(("title",))).texts == ["国足获胜", "股市大涨"]
    assert "gold" in refusal(read_corpus, path, ReadOptions(("label",)))


@pytest.mark.parametrize("first", ["txt", "csv", "tsv.gz", "jsonl", "xlsx"])
@pytest.mark.parametrize("second", ["txt", "csv"])
def test_toutiao_stays_toutiao_through_results(save, label, tmp_path, first, second):
    path = save("a.txt", TOUTIAO)
    for name, predicted in (f"first.{first}", "old"), (f"second.{second}", "new"):
        path = label(read_corpus(path), tmp_path / name, [predicted] * 2)
        result = read_result(path)
        assert (result.corpus.texts, result.corpus.gold) == (TOUTIAO_TEXTS, TOUTIAO_GOLD)
        assert result.predicted == [predicted] * 2


def test_toutiao_result_after_editing(save):
    content = "ID,Code,Label,Title,Tags,note,predicted\n1,2,sport,goal,ball,seen,sport\n"
    corpus = read_result(save("a.csv", content)).corpus
    assert (corpus.texts, corpus.gold) == (["goal ball"], ["sport"])


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("{1}\t{0}\n", ReadOptions(("2",), "1")),
        ("{0}\t{1}\n", ReadOptions(("1",), "2", header=False)),
        ("{0}\t{1}\n", ReadOptions(gold_column="2")),
    ],
)
def test_label_and_text_parted_by_a_tab(save, label, tmp_path, line, options):
    texts, gold = ['"国足获胜', "股市大涨", "央行\t降息"], ["体育", "财经", "财经"]
    content = "".join(map(line.format, texts, gold))
    corpus = read_corpus(save("a.txt", content), options)
    assert (corpus.texts, corpus.gold) == (texts, gold)
    out = label(corpus, tmp_path / "out.txt")
    assert out.read_text("utf-8") == content.replace("\n", "\ta\n")
    assert read_result(out, options).corpus.gold == gold


def test_columns_that_nobody_chose_get_a_warning(save, notes):
    assert read_corpus(save("a.txt", "体育\t国足获胜\n")).texts == ["体育\t国足获胜"]
    assert "--text-column" in notes.text


def test_excel_unicode_text(save):
    path = save("a.txt", 'id\t正文\r\n1\t"两\n行"\r\n', "utf-16")
    assert read_corpus(path, ReadOptions(("正文",))).texts == ["两\n行"]


def test_folder(save, tmp_path, notes):
    save("docs/b.txt", "股票\r\n上涨\r\n", "gbk")
    save("docs/c/d.TXT", "基金", "gbk")
    save("docs/a.txt", "")
    save("docs/._a.txt", b"\xff\0")
    save("docs/picture.png", b"\xff\0")
    corpus = read_corpus(tmp_path / "docs")
    assert corpus.texts == ["", "股票\n上涨", "基金"]
    assert corpus.table.column("file") == ["a.txt", "b.txt", "c/d.TXT"]
    assert notes.text.count("GBK") == 1


def test_folder_without_documents(tmp_path, refusal):
    assert "no .txt files" in refusal(read_corpus, tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "news_sports \r\nnews_finance\r\n", ReadOptions(("body",))),
        ("a.txt", TOUTIAO, ReadOptions()),
        ("a.txt", "news_sports\tx\nnews_finance\ty\n", ReadOptions(gold_column="1")),
        ("a.csv", "id,label\n1,news_sports\n2,news_finance\n", ReadOptions()),
        ("a.csv", "id,truth\n1,news_sports\n2,news_finance\n", ReadOptions(gold_column="truth")),
    ],
)
def test_labels(save, name, content, options):
    assert read_labels(save(name, content), options) == TOUTIAO_GOLD


@pytest.mark.parametrize(("name", "content"), [("a.csv", "a,b\n1,2\n"), ("a.txt", "a\tb\n")])
def test_labels_in_an_unknown_column(save, refusal, name, content):
    assert "--gold-column" in refusal(read_labels, save(name, content))


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ("\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\n", "Web of Science"),
        ("Provider: A publisher\n\nTY  - JOUR\n", "RIS"),
        ("PMID- 123456\n", "PubMed"),
        ("%0 Journal Article\n", "EndNote"),
    ],
)
def test_a_tagged_export_is_refused_by_name(save, refusal, start, name):
    path = save("a.txt", start + "TI A title\nER\n")
    assert name in refusal(read_corpus, path)
    assert read_corpus(path, ReadOptions(("1",))).texts[-1] == "ER"


@pytest.mark.parametrize("rows", [2, 30])
@pytest.mark.parametrize("header", ["PT\tAU\tTI", "kind\tauthor\ttitle"])
def test_a_text_file_with_a_header_gets_its_columns_listed(save, refusal, header, rows):
    path = save("a.txt", header + "".join(f"\nJ\tLi, {n}\tOn cats {n}" for n in range(rows)))
    names = header.split()
    assert "1 {!r}, 2 {!r}, 3 {!r}".format(*names) in refusal(read_corpus, path)
    assert read_corpus(path, ReadOptions((names[2],))).texts[0] == "On cats 0"


@pytest.mark.parametrize(
    ("line", "column"), [("{1}\t{0}", 1), ("{0}\t{1}", 2), ("{0}\t{1}\t{0}", 2)]
)
def test_a_line_without_a_tab_lets_no_labels_pass(save, refusal, line, column):
    lines = [line.format(f"story {n}", ["sport", "review"][n % 2]) for n in range(1, 30)]
    path = save("a.txt", "\n".join([*lines[:9], "no tab here", *lines[9:]]))
    assert f"column {column} looks like labels" in refusal(read_corpus, path)


def test_a_line_without_a_tab_is_text_without_a_label(save):
    path = save("a.txt", "x\ta late goal\nno tab here\ny\tstocks fall\n")
    corpus = read_corpus(path, ReadOptions(("2",), "1"))
    assert (corpus.texts[1], corpus.gold) == ("no tab here", ["x", "", "y"])


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_linked_subfolder_is_read_once_and_protected(save, tmp_path, refusal):
    folder, linked = save("docs/a.txt", "one").parent, save("elsewhere/b.txt", "two").parent
    (folder / "more").symlink_to(linked)
    (linked / "loop").symlink_to(folder)
    assert read_corpus(folder).texts == ["one", "two"]
    assert "would change" in refusal(check_paths, [folder], [linked / "out.txt"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_toutiao_lines_come_back_from_every_block(save, label, tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(limits, "BATCH_SIZE", 200)
    titles = [f"国足{number}" for number in range(50)] + ["half an emoji \ud83d"]
    lines = [f"1_!_2_!_sport_!_{title}_!_" for title in titles]
    corpus = read_corpus(save("a.txt", line_end.join(lines).encode("utf-8", "surrogatepass")))
    assert (len(corpus), corpus.texts) == (51, titles)
    expected = "".join(f"{line}\ta\n" for line in lines).encode("utf-8", "backslashreplace")
    assert label(corpus, tmp_path / "out.txt").read_bytes() == expected


def test_the_compact_texts_of_a_large_toutiao_file_are_its_texts(save, monkeypatch):
    monkeypatch.setattr("keyboost.files.toutiao.FEWEST_COMPACT_LINES", 0)
    lines = [f"{n}_!_1_!_sport_!_第{n}场_!_{'足球' * (n % 3)}" for n in range(60_000)]
    lines[7] = "7_!_1_!_sport_!_only a title"
    corpus = read_corpus(save("big.txt", "\n".join(lines)))
    compact = corpus.table.compact_texts(corpus.text_indices)
    assert len(corpus.table.records) > 1
    assert not isinstance(compact, list)
    assert list(compact) == [compact[row] for row in range(len(compact))] == corpus.texts
