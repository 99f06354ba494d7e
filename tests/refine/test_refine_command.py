"""keyboost refine, as a user runs it."""

import sys
from itertools import combinations
from pathlib import Path

import pytest

from keyboost import Classifier, train
from keyboost.cli import run

WORDS = {
    "food/fruit": ["apple", "pear", "plum", "grape", "melon", "cherry"],
    "sport": ["goal", "match", "coach", "team", "league", "referee"],
}
ROWS = [(" ".join(words), label) for label in WORDS for words in combinations(WORDS[label], 3)]


def write(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def keyboost(command):
    return run([*command.split(), "-q"])


def label(model, text):
    return Classifier(model).predict_text(text)[0][0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("keywords.txt", "food/fruit###apple|pear", "sport###goal|match")
    write("corpus.txt", *(text for text, _ in ROWS))
    write("gold.csv", "text,kind", *map(",".join, ROWS))
    write("test.csv", "text,label", "plum melon,fruit", "coach team,sport", "grape,sport")


def test_a_table_of_true_labels_is_tested_and_cross_validated(capsys):
    command = "refine gold.csv m --gold-column kind --cv 3 --test test.csv --test-gold-column 2"
    assert keyboost(command) == 0
    printed = capsys.readouterr().out
    assert "against the true labels" in printed
    accuracies = [line.split()[1:] for line in printed.splitlines() if "accuracy" in line]
    assert accuracies == [["1.0000", "40"], ["0.6667", "3"]]


@pytest.mark.parametrize("result", ["out.txt", "out.csv"])
def test_a_result_teaches_a_model_that_votes_with_its_teacher(result, capsys):
    write("stop.txt", "cherry")
    write("keywords.txt", "food/fruit###apple|pear", "sport###goal|match", "space###rocket")
    assert keyboost(f"train keywords.txt corpus.txt {result} first --stop-words stop.txt") == 0
    assert keyboost(f"refine {result} second --cv 2 --test test.csv") == 0
    printed = capsys.readouterr()
    assert "bootstrapped labels" in printed.out
    assert "no confidences" not in printed.err
    first, second = Classifier("first"), Classifier("second")
    assert second.labels == first.labels
    assert second.predict_text("cherry") == []

    assert keyboost("predict first melon --with second") == 0
    _, name, probability = capsys.readouterr().out.split()
    mean = (first.predict_text("melon")[0][1] + second.predict_text("melon")[0][1]) / 2
    assert (name, float(probability)) == ("food/fruit", pytest.approx(mean, abs=1e-4))


@pytest.mark.parametrize("result", ["out.txt", "out.csv"])
def test_the_latest_model_is_no_teacher_once_it_has_been_replaced(result, capsys):
    assert keyboost(f"train keywords.txt corpus.txt {result} first") == 0
    stranger = train({"red": ["apple"], "green": ["goal"]}, [text for text, _ in ROWS])
    stranger.classifier.save("first")
    assert keyboost(f"refine {result} second") == 0
    assert "is not used" in capsys.readouterr().err
    assert Classifier("second").labels == list(WORDS)


def test_the_gold_column_of_the_latest_run_is_scored_against_but_not_learnt(capsys):
    write("keywords.txt", "sport###apple|pear", "food/fruit###goal|match")
    assert keyboost("train keywords.txt gold.csv out.csv --gold-column kind") == 0
    assert keyboost("refine out.csv m --cv 2") == 0
    assert label("m", "plum melon") == "sport"
    assert "against the true labels" in capsys.readouterr().out


def test_a_sheet_is_learnt_but_not_its_audit_rows():
    rows = ["1,review,kiwi,fruit", "2,audit,tennis,sport"]
    write("sheet.csv", "row,purpose,text,label", *rows)
    assert keyboost("train keywords.txt corpus.txt out.csv") == 0
    assert keyboost("refine out.csv m --labels sheet.csv") == 0
    assert label("m", "kiwi") == "food/fruit"
    assert Classifier("m").predict_text("tennis") == []


def test_a_text_result_without_its_model_gets_a_warning(capsys):
    write("out.txt", *map("\t".join, ROWS))
    assert keyboost("refine out.txt m") == 0
    assert "give --model" in capsys.readouterr().err
    assert label("m", "referee") == "sport"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gold.csv m", "or --gold-column"),
        ("corpus.txt m", "or --gold-column"),
        ("gold.csv gold.csv --gold-column kind", "would change the input"),
        ("gold.csv m --gold-column kind --blocks dm", "linear has no use for --blocks"),
        ("gold.csv m --gold-column kind --using stack --epochs 2", "no use for --epochs"),
        ("gold.csv m --gold-column kind --using bert --segmenter jieba", "no use for --segmenter"),
        ("gold.csv m --gold-column kind --using stack --blocks dm,x", "expected one of dbow"),
        ("gold.csv m --gold-column kind --cv 1", "2 or more"),
        ("gold.csv m --gold-column kind --seed -1", "0 or more"),
        ("gold.csv m --gold-column kind --min-df 99", "no word to learn from"),
        ("gold.csv m --gold-column kind --using stack --blocks dm", 'pip install ".[stack]"'),
        ("one.csv m --gold-column kind", "at least two categories"),
        ("none.csv m --gold-column kind", "no text has a label"),
        ("ids.csv m --gold-column kind", "300 different labels"),
        ("out.txt m --test corpus.txt --model m0", "give --test-gold-column"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    write("one.csv", "text,kind", "apple,a", "pear,a", ",b")
    write("none.csv", "text,kind")
    write("ids.csv", "text,kind", *(f"apple,{number}" for number in range(300)))
    if "m0" in arguments:
        keyboost("train keywords.txt corpus.txt out.txt m0")
        capsys.readouterr()
    assert keyboost(f"refine {arguments}") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not Path("m").exists()
