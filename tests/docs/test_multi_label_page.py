import re
import shlex
import shutil

import pytest


@pytest.fixture
def blocks(repository, tmp_path, monkeypatch):
    shutil.copytree(repository / "resources", tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    page = (repository / "docs/multi-label.md").read_text("utf-8")
    return dict(re.findall(r"```(\w*)\n(.*?)```", page, re.DOTALL))


def test_the_commands_do_what_the_page_says(blocks, command, tmp_path):
    keywords = (tmp_path / "resources/review_keywords.txt").read_text("utf-8")
    assert set(blocks[""].split()) < set(keywords.split())
    outcomes = [command(*shlex.split(line)[1:]) for line in blocks["sh"].splitlines()]
    assert [outcome.status for outcome in outcomes] == [0, 0, 0]
    _, report, predicted = outcomes
    assert "keywords alone" in report.out
    assert "exact match" in report.out
    assert set(re.findall(r"for (\S+) \(\+\)", predicted.out)) == {"口味", "排队"}


def test_the_python_lines_agree_with_each_other(blocks):
    names = {}
    exec(blocks["python"], names)
    assert set(dict(names["pairs"])) == {"口味", "排队"}
    expected = names["training"].to_frame()["predicted"].str.get_dummies("|")
    assert names["matrix"].to_dict() == expected.drop(columns="", errors="ignore").to_dict()
