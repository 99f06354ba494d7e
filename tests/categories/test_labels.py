"""Cells of labels, and labels whose names hold a separator."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost import files
from keyboost.categories.labels import LabelReader, split_labels
from keyboost.categories.sheets import read_sheet, resolve_label
from keyboost.categories.tree import CategoryTree

PATHS = [("net", "TCP/IP"), ("A/B testing",), ("either|or",)]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("a", ("a",)),
        (" b | a |b|", ("b", "a")),
        ("价格｜配置", ("价格", "配置")),
        ('["a\\/b", 3, null]', ("a/b", "3")),
        ("['a', \"it's\"]", ("a", "it's")),
        ("[draft]", ("[draft]",)),
        ("[[[" * 500 + "]", ("[[[" * 500 + "]",)),
        ("a|none", ("a",)),
        *[(cell, ()) for cell in ("", " ", "none", "None", "ｎｏｎｅ", "无", "[]", '["none"]')],
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_cell_is_read_as_its_labels(cell, labels):
    assert split_labels(cell) == labels


@given(st.lists(st.text("ab|/\"'[], 体", min_size=1).map(str.strip).filter(bool), unique=True))
def test_a_list_keeps_any_name_whole(names):
    assert split_labels(json.dumps(names)) == split_labels(repr(names)) == tuple(names)


def test_a_categorys_own_name_comes_first():
    assert split_labels("None", ["answer/none"]) == ("None",)
    assert split_labels("a|b", ["a|b"]) == ("a|b",)


def test_a_slash_in_a_known_name_is_not_a_level():
    tree = CategoryTree(PATHS)
    assert tree.at_level("A/B testing", 1) == "A/B testing"
    assert tree.lineage("net/TCP/IP") == ["net", "net/TCP/IP"]
    assert tree.lineage("x/y") == ["x", "x/y"]


def test_gold_labels_are_matched_to_known_paths():
    reader = LabelReader(["net/TCP/IP", "either|or"], PATHS)
    assert reader.read_predicted(["either|or"]) == [("either|or",)]
    gold = reader.read_gold(["tcp/ip", "TCP\\/IP", "IP"])
    assert gold == [("net/TCP/IP",), ("net/TCP/IP",), ("IP",)]
    assert resolve_label("tcp/ip", ["net/TCP/IP", "web"]) == "net/TCP/IP"


def test_none_counts_as_the_name_given_to_other():
    reader = LabelReader(["a", "misc"], other="misc")
    assert reader.read_gold(["none", "", "a"], empty_is_none=True) == [("misc",), ("misc",), ("a",)]


@pytest.mark.parametrize(
    ("cell", "weight"),
    [
        *[(cell, 1234.5) for cell in ("1234.5", "1,234.50", "1234,5", "1.234,50", "1 234,5")],
        ("1,234", 1234),
        *[(cell, None) for cell in ("", "heavy", "0", "nan")],
    ],
)
def test_a_weight_is_read_as_spreadsheets_save_it(tmp_path, cell, weight):
    header = ["row", "purpose", "text", "label", "weight"]
    files.write_table(tmp_path / "sheet.csv", header, [[1, "audit", "text", "a|b", cell]])
    assert read_sheet(tmp_path / "sheet.csv") == [("text", "a|b", True, 1, weight)]


def test_a_gold_child_implies_a_parent_that_the_result_lists():
    reader = LabelReader(["pet|pet/cat", "food/pie"])
    assert reader.read_gold(["cat", "pie"]) == [("pet", "pet/cat"), ("food/pie",)]
