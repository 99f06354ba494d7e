"""A list of names as the keyword file, and the words that a name falls back on."""

import numpy as np
import pandas as pd
import pytest

import keyboost
from keyboost.categories.keyword import Keyword
from keyboost.categories.keyword_file import MOST_BARE_NAMES, check_not_keyword_file
from keyboost.categories.keyword_words import keyword_words
from keyboost.categories.taxonomy import keyword_file_text, load_taxonomy, parse_taxonomy

NAMES = ["体育/足球", "Arts, Crafts & Sewing", "real_estate", "C#"]
SPELLED_OUT = parse_taxonomy(
    "体育/足球###足球\nArts, Crafts & Sewing###Arts\\, Crafts & Sewing\n"
    "real_estate###real estate\nC####C#"
)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(NAMES),
        "# My list\r\n\r\n" + " \r\n".join(NAMES),
        "Category\n" + "\n".join(NAMES),
        "".join(f"- {name}\n" for name in NAMES),
        "".join(f"{number}. {name}\n" for number, name in enumerate(NAMES, 1)),
    ],
)
def test_each_name_is_its_own_keyword(save, text):
    assert load_taxonomy(save("names.txt", text)) == SPELLED_OUT


def test_lines_can_be_added_to_the_text_of_a_list(save):
    path = save("names.csv", "sport\nC#")
    assert parse_taxonomy(keyword_file_text(path) + "C####dotnet").keywords["C#",] == (
        Keyword("C#"),
        Keyword("dotnet"),
    )


@pytest.mark.parametrize("collection", [list, tuple, np.array, pd.Series])
def test_python_takes_a_list_of_names(collection):
    assert load_taxonomy(collection(NAMES)) == SPELLED_OUT


def test_names_alone_train():
    texts = ["sport goal", "sport team goal", "money bank", "money loan bank", "goal", "bank"]
    training = keyboost.train(["sport", "money"], texts, min_df=1)
    assert training.predictions().predicted[-2:] == ["sport", "money"]


def test_a_name_may_stand_among_lines_with_keywords(caplog):
    assert parse_taxonomy("sport\nmoney###bank") == parse_taxonomy("sport###sport\nmoney###bank")
    assert "'sport'" in caplog.text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("sport###goal|\nmatch\nmoney###bank", 2),
        ("sport###\ngoal\nmoney###bank", 2),
        ("sport###goal\nmatch, team\nmoney###bank", 2),
        ("My keywords\nsport###goal\nmoney###bank", 1),
        ("sport\nsport/ball###goal\nmoney###bank", 1),
        ("sport###goal\n-----\nmoney###bank", 2),
        ("sport: goal\nmoney: bank", 1),
        ("体育，足球，篮球\n财经，股票", 1),
        ("sport#goal\nmoney#bank", 1),
    ],
)
def test_a_line_that_may_be_something_else_is_refused(refusal, text, line):
    assert f"line {line} has no ###" in refusal(parse_taxonomy, text)


def test_a_keyword_file_is_no_corpus(refusal):
    check_not_keyword_file(["### Heading", "one###text", "another", "and a third"])
    swapped = ["# Mine", "sport###goal", "", "money###bank"]
    assert "keyword file comes first" in refusal(check_not_keyword_file, swapped)


def test_a_corpus_is_no_list_of_names(refusal, sample):
    english = ["stocks fall as the war begins", "a new computer for every school"]
    queries = [f"cheap flight{number}" for number in range(MOST_BARE_NAMES + 1)]
    for texts in (sample.texts, sample.texts[:3], english, queries):
        assert "keyword file comes first" in refusal(parse_taxonomy, "\n".join(texts))
        assert "keyword file comes first" in refusal(load_taxonomy, texts)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("公共交通", "公共 交通"),
        ("免費WIFI", "免费 WIFI"),
        ("动作类", "动作"),
        ("猫和狗", "猫 狗"),
        ("Science & Mathematics", "science mathematics"),
        ("History of Art and Design", "history art design"),
        ("EducationalInstitution", "educational institution"),
        ("USPolitics", "US politics"),
        ("news_car", "news car"),
        ("Children's books (2020)", "children books"),
        ("C++ on iPhone", "C++ iphone"),
        ("econom* polic*", "econom* polic*"),
        ("goal", "goal"),
        ("Other", ""),
        ("!american football", ""),
    ],
)
def test_a_keyword_splits_into_its_words(typed, words):
    assert keyword_words(Keyword.parse(typed)) == tuple(map(Keyword.parse, words.split()))
