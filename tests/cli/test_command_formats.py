"""Every format through train and predict, written and read back by pandas."""

from functools import partial

import pandas as pd
import pytest

POSTS = pd.DataFrame(
    {
        "id": ["007", "6552032924261440663", "3", "4"],
        "text": ['今晚足球, "决赛"', "银行\n利率;下调", "", "足球"],
    }
)
LABELS = ["体育", "财经", "", "体育"]
WRITERS = {
    "posts.csv": partial(POSTS.to_csv, index=False),
    "semicolons.csv": partial(POSTS.to_csv, index=False, sep=";", encoding="utf-8-sig"),
    "posts.tsv.gz": partial(POSTS.to_csv, index=False, sep="\t"),
    "posts.jsonl": partial(POSTS.to_json, orient="records", lines=True),
    "posts.xlsx": partial(POSTS.to_excel, index=False, startrow=2),
}
AS_TEXT = {"dtype": str, "keep_default_na": False}
READERS = {
    "out.csv": partial(pd.read_csv, **AS_TEXT),
    "out.tsv": partial(pd.read_csv, sep="\t", **AS_TEXT),
    "out.jsonl.gz": partial(pd.read_json, lines=True, dtype=False),
    "out.xlsx": partial(pd.read_excel, **AS_TEXT),
}


@pytest.fixture(params=["train", "predict"])
def label(request, command, save):
    """Label a corpus with one command or the other."""
    keywords = save("keywords.txt", "体育###足球\n财经###银行")
    if request.param == "train":
        return lambda corpus, out, *flags: command("train", keywords, corpus, out, "m", 0, *flags)
    command("train", keywords, "-", "-", "m", 0, stdin="足球\n银行")
    return lambda corpus, out, *flags: command(
        "predict", "m", "--input", corpus, "--output", out, *flags
    )


@pytest.mark.parametrize("corpus", WRITERS)
@pytest.mark.parametrize("result", READERS)
def test_any_table_goes_to_any_table_with_its_columns(label, corpus, result):
    WRITERS[corpus](corpus)
    assert "'text'" in label(corpus, result).err
    table = READERS[result](result)
    assert list(table)[2:] == ["predicted", "confidence", "runner_up", "matched_keywords"]
    assert table[["id", "text"]].fillna("").to_dict() == POSTS.to_dict()
    assert table["predicted"].tolist() == LABELS


@pytest.mark.parametrize("corpus", WRITERS)
def test_any_table_goes_to_lines(label, labels_in, corpus):
    WRITERS[corpus](corpus)
    label(corpus, "out.txt")
    assert labels_in("out.txt") == LABELS


def test_a_folder_has_a_row_for_each_file(label, save, labels_in):
    for number, text in enumerate(POSTS["text"]):
        save(f"posts/{number}.txt", text)
    label("posts", "out.txt")
    assert labels_in("out.txt") == LABELS


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "GBK"), ("utf-16", "UTF-16")])
def test_another_encoding_is_read_and_named(label, save, labels_in, encoding, name):
    corpus = save("posts.txt", "今晚足球\r\n银行利率\r\n", encoding)
    assert name in label(corpus, "out.txt", "-q").err
    assert labels_in("out.txt") == ["体育", "财经"]


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.txt", "银行\t足球\n足球\t银行\n", "--gold-column 1 --text-column 2"),
        ("a.tsv", "足球\t银行\n银行\t足球\n", "--text-column 1 --gold-column 2 --no-header"),
        ("a.csv", "a,b,c\n足球,今晚,银行\n利率,银行,足球\n", "--text-column a --text-column b"),
        ("a.csv", "tag,post\n银行银行银行银行,足球\n足球足球足球足球,银行\n", "--gold-column tag"),
    ],
)
def test_only_the_chosen_columns_are_text(label, save, labels_in, name, content, flags):
    label(save(name, content), "out.txt", *flags.split())
    assert labels_in("out.txt") == ["体育", "财经"]


def test_columns_are_listed_when_none_is_obvious(label, save):
    corpus = save("a.csv", "home,away\n今晚有足球吗,今晚没有足球\n")
    message = label(corpus, "out.txt").error()
    assert all(word in message for word in ("home", "away", "--text-column"))


@pytest.mark.parametrize(("result", "cell"), [("out.csv", "'=1+1"), ("out.xlsx", "=1+1")])
def test_a_formula_stays_text(label, save, result, cell):
    label(save("posts.txt", "=1+1\n足球\n"), result)
    assert READERS[result](result)["text"].tolist() == [cell, "足球"]
