import csv

import pandas as pd
import pytest
from openpyxl import Workbook

from keyboost.categories.taxonomy import keyword_file_text, load_taxonomy, parse_taxonomy

TEXT = "体育/足球###世界杯|premier league|!rugby\nmoney###bank|401\n"
CLEAN = parse_taxonomy(TEXT)
BY_KEYWORD = [
    *(["体育/足球", keyword] for keyword in ("世界杯", "premier league", "!rugby")),
    ["money", "bank"],
    ["money", 401],
]
BY_CATEGORY = [["体育/足球", "世界杯|premier league|!rugby"], ["money", "bank|401"]]
SPREAD = [["体育/足球", "世界杯", "premier league", "!rugby"], ["money", "bank", 401]]
LAYOUTS = {
    "a row a category": BY_CATEGORY,
    "a row a keyword": BY_KEYWORD,
    "a cell a keyword": SPREAD,
    "header": [["Category", "Keywords"], *BY_CATEGORY],
    "Chinese header": [["类别", "关键词（用|分隔）"], *BY_KEYWORD],
    "half-familiar header": [["Department", "Keywords"], *BY_KEYWORD],
    "short header": [["label", "words"], *SPREAD],
    "numbered header": [["class", "keyword 1", "keyword 2", "keyword 3"], *SPREAD],
    "title": [["Our scheme"], [], ["topic", "terms"], *BY_CATEGORY],
    "keywords first": [["keyword", "category"], *(row[::-1] for row in BY_KEYWORD)],
    "more columns": [
        ["id", "category", "keywords", "notes", "owner"],
        *([1, *row, "ask, then add", "sales"] for row in BY_CATEGORY),
    ],
    "commas and line breaks": [
        ["体育/足球", "世界杯，premier league\n!rugby"],
        ["money", "bank, 401"],
    ],
    "merged cells and levels": [
        ["一级分类", "二级分类", "关键词", "排除词"],
        ["体育", "足球", "世界杯"],
        [None, None, "premier league", "rugby"],
        ["money", None, "bank"],
        [None, None, 401],
    ],
    "lines of a keyword file": [[line] for line in TEXT.splitlines()],
}


def save_table(path, rows, delimiter):
    if path.suffix == ".xlsx":
        workbook = Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("suffix", "delimiter"),
    [("xlsx", ""), ("csv", ","), ("csv", ";"), ("tsv", "\t"), ("txt", "\t")],
)
def test_a_table_reads_as_the_keyword_file(tmp_path, layout, suffix, delimiter):
    path = save_table(tmp_path / f"keywords.{suffix}", LAYOUTS[layout], delimiter)
    assert load_taxonomy(path) == CLEAN
    assert keyword_file_text(path) == TEXT


def test_a_data_frame_reads_as_the_keyword_file_and_so_do_its_exports(tmp_path):
    lists = [[name, keywords.split("|")] for name, keywords in BY_CATEGORY]
    frame = pd.DataFrame(lists, columns=["category", "keywords"])
    frame.to_csv(tmp_path / "keywords.csv")
    frame.to_json(tmp_path / "keywords.jsonl", orient="records", lines=True)
    sources = [
        frame,
        pd.DataFrame(BY_KEYWORD),
        tmp_path / "keywords.csv",
        tmp_path / "keywords.jsonl",
    ]
    assert list(map(load_taxonomy, sources)) == [CLEAN] * len(sources)


@pytest.mark.parametrize(
    "text", ["category\nsport\nmoney", "name,notes\nsport,x\nmoney,", "sport,\nmoney,money"]
)
def test_a_category_without_keywords_is_its_own(save, text):
    assert load_taxonomy(save("names.csv", text)) == load_taxonomy(["sport", "money"])


def test_a_tab_in_one_cell_is_not_the_delimiter(save):
    text = "```csv\ncategory,keywords\n体育/足球,世界杯\tpremier league|!rugby\nmoney,bank,401\n```"
    assert load_taxonomy(save("keywords.csv", text)) == CLEAN


def test_a_first_row_of_keywords_is_no_header(save):
    taxonomy = load_taxonomy(save("keywords.csv", "school,class,term\nmoney,bank,loan"))
    assert taxonomy.lines() == ["school###class|term", "money###bank|loan"]


def test_a_keyword_file_keeps_its_comments(save):
    text = f"# Mine\n{TEXT}"
    assert keyword_file_text(save("keywords.txt", text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,text\nsport,goal\nmoney,bank", "keyword file comes first"),
        ("sport,a late goal wins the cup\nmoney,the bank raises its rates", "keyword file comes"),
        ("goal,sport\nteam,sport\nbank,money\nloan,money", "no header"),
        ("sport,money,food\ngoal,bank,soup\nteam,,rice", "no header"),
        ("1,sport,goal\n2,money,bank", "no header"),
        ("category,keywords\n,goal\nmoney,bank", "row 2 has keywords but no category"),
    ],
)
def test_another_kind_of_table_is_refused(save, refusal, text, cause):
    assert cause in refusal(load_taxonomy, save("keywords.csv", text))
