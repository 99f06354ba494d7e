import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import keyboost
from keyboost.categories.taxonomy import (
    MOST_CATEGORIES,
    MOST_LEVELS,
    Keyword,
    Taxonomy,
    load_taxonomy,
    parse_taxonomy,
)

CLEAN = "体育/足球###世界杯|premier league\ncafé###C#|1,000\n"
UNTIDY = {
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\u3000\n"),
    "comment lines": f"# sport\n## money\n＃ 注释\n#old###word\n########\n{CLEAN}",
    "comments after keywords": CLEAN.replace("\n", " # one|two\n"),
    "comments with no space": CLEAN.replace("\n", " #注释\n"),
    "a Markdown fence": f"```text\n{CLEAN}```",
    "lines quoted by a spreadsheet": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": " 体育 / 足球 ### 世界杯 | premier  league \ncafé\u3000###\tC# | 1,000\n",
    "full width": CLEAN.replace("###", "＃＃＃").replace("|", "｜").replace("/", "／"),
    "spare bars": CLEAN.replace("\n", "|\n").replace("###", "###||"),
    "repeated keywords": CLEAN.replace("世界杯", "世界杯|世界杯"),
    "a category on two lines": "体育/足球###世界杯\ncafé###C#|1,000\n体育/足球###premier league",
    "joined files with marks": CLEAN.replace("\n", "\n\ufeff"),
    "pasted invisible spaces": CLEAN.replace("/", "\u200b/"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    **{f"{mark} for bars": CLEAN.replace("|", mark) for mark in "，、,;；丨"},
}


def test_a_line_is_a_path_and_its_keywords():
    assert parse_taxonomy(CLEAN).keywords == {
        ("体育", "足球"): (Keyword("世界杯"), Keyword("premier league")),
        ("café",): (Keyword("C#"), Keyword("1,000")),
    }


@pytest.mark.parametrize("habit", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(save, habit):
    assert load_taxonomy(save("keywords.txt", UNTIDY[habit])) == parse_taxonomy(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_windows_encodings_read_as_utf8_does(save, encoding):
    assert load_taxonomy(save("keywords.txt", CLEAN, encoding)) == parse_taxonomy(CLEAN)


@pytest.mark.parametrize(
    ("typed", "keyword"),
    [
        ("invest*", Keyword("invest", prefix=True)),
        ("!word", Keyword("word", veto=True)),
        ("！invest＊", Keyword("invest", prefix=True, veto=True)),
        (r"A\*", Keyword("A*")),
        (r"\!important", Keyword("!important")),
        (r"a\|b", Keyword("a|b")),
        (r"TCP\/IP", Keyword("TCP/IP")),
        ("TCP/IP", Keyword("TCP/IP")),
        ("Yahoo!", Keyword("Yahoo!")),
        (r"C:\Windows", Keyword(r"C:\Windows")),
        (" #hashtag", Keyword("#hashtag")),
        ("world #1", Keyword("world #1")),
        ('"world cup"', Keyword("world cup")),
        ("!“world cup”", Keyword("world cup", veto=True)),
        ("'guns, germs'*", Keyword("guns, germs", prefix=True)),
        ("「世界杯」", Keyword("世界杯")),
        ('27"', Keyword('27"')),
        (r'\"quoted"', Keyword('"quoted"')),
        ("rock 'n' roll", Keyword("rock 'n' roll")),
        ("R&amp;D", Keyword("R&amp;D")),
        ("*flation", Keyword("*flation", wildcards=True)),
        ("econom* polic*", Keyword("econom* polic", prefix=True, wildcards=True)),
        (r"\*flation", Keyword("*flation")),
        ("*ST", Keyword("*ST")),
    ],
)
def test_keyword_syntax(typed, keyword):
    assert parse_taxonomy(f"a###{typed}").keywords == {("a",): (keyword,)}
    assert Keyword.parse(keyword.typed()) == keyword


@pytest.mark.parametrize(
    ("name", "path"), [("ROOT", ("ROOT",)), ("C#", ("C#",)), (r"net/TCP\/IP", ("net", "TCP/IP"))]
)
def test_any_name_can_be_a_label(name, path):
    taxonomy = parse_taxonomy(f"{name}###alpha\nzoo###beta")
    assert taxonomy.label_paths()[0] == path
    assert keyboost.train(taxonomy, ["alpha"]).predictions().predicted == ["/".join(path)]


@pytest.mark.parametrize(
    ("parent_line", "leaves_only", "is_label"),
    [
        ("", False, False),
        ("news###", False, False),
        ("news###!advert", False, False),
        ("news###report", False, True),
        ("news###report", True, False),
    ],
)
def test_a_parent_is_a_label_only_by_its_own_keywords(parent_line, leaves_only, is_label):
    taxonomy = parse_taxonomy(f"{parent_line}\nnews/stock###share", leaves_only=leaves_only)
    assert taxonomy.label_paths() == [("news",)] * is_label + [("news", "stock")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sport|goal", "no ###"),
        ("sport##goal", "no ###"),
        ("a###b###c", "### twice"),
        ("###goal", "empty category name"),
        ("sport//ball###goal", "empty category name"),
        ("/".join("a" * (MOST_LEVELS + 1)) + "###goal", f"limit is {MOST_LEVELS}"),
    ],
)
def test_a_bad_line_is_named_by_its_number(refusal, line, cause):
    message = refusal(parse_taxonomy, f"# comment\r\n\r\n{line}")
    assert "line 3" in message
    assert cause in message


@pytest.mark.parametrize("levels", [1, MOST_LEVELS])
def test_five_texts_train_at_any_depth(levels):
    deepest = "/".join("a" * levels)
    texts = ["goal match", "goal team", "bank loan", "bank rate", "team match"]
    training = keyboost.train({deepest: ["goal"], "money": ["bank"]}, texts, min_df=1)
    assert training.predictions().predicted[-1] == deepest


def test_categories_are_refused_only_past_the_limit(refusal):
    keywords = {f"c{number}": ["word"] for number in range(MOST_CATEGORIES)}
    assert len(load_taxonomy(keywords).label_paths()) == MOST_CATEGORIES
    assert f"{MOST_CATEGORIES:,}" in refusal(load_taxonomy, {**keywords, "one more": ["word"]})


def test_two_categories_may_not_share_a_label(refusal):
    assert "'a/b'" in refusal(parse_taxonomy, "a/b###one\na\\/b###two")


def test_missing_cells_are_no_keywords_in_a_dict():
    taxonomy = load_taxonomy({"phone": [None, float("nan"), 5, "invest*"]})
    assert taxonomy.keywords == {("phone",): (Keyword("5"), Keyword("invest", prefix=True))}


spellings = (
    st.text("a1 中\"'“”&\\*!|/,;#＊！｜丨／，、；＃", min_size=1, max_size=5)
    .map(lambda text: " ".join(text.split()))
    .filter(bool)
)
keyword_lists = st.lists(
    st.builds(Keyword, spellings, st.booleans(), st.booleans(), st.just(False), st.just(False)),
    unique=True,
)
paths = st.lists(spellings, min_size=1, max_size=3).map(tuple)


@settings(max_examples=150)
@given(st.dictionaries(paths, keyword_lists.map(tuple), min_size=1, max_size=2))
def test_a_taxonomy_reads_back_from_its_lines(keywords):
    assume(len(set(map("/".join, keywords))) == len(keywords))
    taxonomy = Taxonomy(keywords)
    assert parse_taxonomy("\n".join(taxonomy.lines())) == taxonomy
