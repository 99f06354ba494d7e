"""`keyboost report` as a user runs it."""

import json
import shutil
from pathlib import Path

import pytest

from keyboost import Classifier, files
from keyboost.cli import run
from keyboost.insight.review import SheetRow

RESOURCES = Path(__file__).parents[2] / "resources"
RESULT = """id,text,truth,predicted,confidence,runner_up,matched_keywords
1,late goal,football,sport/football,0.9,,
2,=match point,tennis,sport/football,0.6,,
3,an ace,tennis,sport/tennis,0.8,,
4,hello,money,,,,
5,rates rise,,money,0.7,,
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("result.csv").write_text(RESULT)


@pytest.fixture
def report(capsys):
    def output_of(arguments="", status=0):
        capsys.readouterr()
        assert run(["report", *arguments.split()]) == status
        return capsys.readouterr()

    return output_of


def train(*arguments):
    inputs = [shutil.copy(RESOURCES / f"sample_{name}.txt", ".") for name in ("keywords", "corpus")]
    assert run(["train", *inputs, *arguments]) == 0


def test_a_bare_report_scores_the_latest_run(report):
    train("out.txt")
    lines = Path("out.txt").read_text("utf-8").splitlines()
    right = sum(line.split("_!_")[2] == line.split("\t")[-1] for line in lines)
    out, err = report()
    assert f"accuracy {right / len(lines):.4f} {len(lines)}" in " ".join(out.split())
    assert "out.txt" in err


def test_without_gold_it_prints_the_distribution(report):
    out, err = report("result.csv --level 1")
    assert " ".join(out.split()).startswith(
        "category rows share sport 3 60.0% (no label) 1 20.0% money 1 20.0% total 5 These"
    )
    assert "--gold" in err


@pytest.mark.parametrize(
    "gold", ["--gold-column truth", "--gold gold.txt", "--gold gold.csv --gold-column answer"]
)
def test_each_source_of_gold(report, gold):
    Path("gold.txt").write_text("football\ntennis\ntennis\nmoney\n\n\n")
    Path("gold.csv").write_text("n,answer\n1,football\n2,tennis\n3,tennis\n4,money\n5,\n")
    scores = json.loads(report(f"result.csv --json {gold}").out)["scores"]
    assert (scores["accuracy"], scores["unlabelled"], scores["without_gold"]) == (0.5, 1, 1)
    expected = {"precision": 1, "recall": 0.5, "f1": 2 / 3, "support": 2}
    assert scores["categories"]["sport/tennis"] == expected


def test_many_empty_gold_cells_are_read_both_ways_unless_that_is_settled(report):
    def headline(arguments):
        out = report(f"result.csv {arguments}").out
        return [line.split() for line in out.splitlines() if "the result" in line]

    assert headline("--gold-column truth") == [
        ["unknown", "the", "result", "50.0%", "66.7%", "50.0%", "0.4444"],
        ["none", "the", "result", "40.0%", "50.0%", "50.0%", "0.4444"],
    ]
    both = json.loads(report("result.csv --gold-column truth --json").out)
    chosen = json.loads(report("result.csv --gold-column truth --json --empty-gold none").out)
    assert both["if_empty_gold_is_none"]["scores"] == chosen["scores"] != both["scores"]
    assert headline("--gold-column truth --empty-gold unknown") == []
    Path("gold.txt").write_text("football\ntennis\n\nnone\nmoney\n")
    assert headline("--gold gold.txt") == []


def test_gold_lists_from_an_annotation_tool(report):
    lists = [["football"], ["tennis", "football"], ["tennis"], [], ["money"]]
    Path("gold.jsonl").write_text("".join(json.dumps({"label": each}) + "\n" for each in lists))
    out = report("result.csv --gold gold.jsonl --errors errors.csv").out
    assert "exact match 0.8000 5 micro avg 1.0000 0.8000" in " ".join(out.split())
    assert files.read_table("errors.csv").column("gold") == ["sport/football|sport/tennis"]


@pytest.mark.parametrize("name", ["errors.csv", "errors.xlsx"])
def test_the_errors_file(report, name):
    report(f"result.csv --gold-column truth --errors {name}")
    table = files.read_table(name)
    assert {column: table.column(column) for column in table.header} == {
        "row": ["2", "4"],
        "text": ["=match point", "hello"],
        "gold": ["sport/tennis", "money"],
        "predicted": ["sport/football", ""],
        "confidence": ["0.6", ""],
    }


@pytest.mark.parametrize("least", [0.0, 0.9])
def test_a_text_results_confidence_comes_from_the_latest_model(report, least):
    train("out.txt", "model.pkl", "--min-confidence", str(least))
    report("--errors errors.jsonl")
    classifier = Classifier("model.pkl")
    errors = list(map(json.loads, Path("errors.jsonl").read_text("utf-8").splitlines()))
    assert any(error["predicted"] for error in errors)
    for error in filter(lambda error: error["predicted"], errors):
        ranking = classifier.predict_text(error["text"], top_n=100)
        chance = sum(p for label, p in ranking if label.startswith(error["predicted"]))
        assert error["confidence"] == pytest.approx(chance, abs=1e-4)

    Path("model.pkl").unlink()
    assert "confidence is left out" in report("--errors errors.jsonl").err


def test_another_results_model_is_refused(report):
    train("out.txt", "model.pkl")
    Path("foreign.txt").write_text("text\tfinance\n")
    err = report("foreign.txt --model model.pkl --html page.html", status=2).err
    assert "'finance', which the model lacks" in err


def test_a_toutiao_file_in_other_categories_still_gets_a_report(report):
    Path("own.txt").write_text("1_!_101_!_news_car_!_title_!_tags\tquestion\n")
    out, err = report("own.txt")
    assert out.splitlines()[1].split() == ["question", "1", "100.0%"]
    assert "no gold label ('news_car')" in err


def test_against_an_earlier_result(report):
    Path("earlier.csv").write_text(RESULT.replace("sport/tennis", "money"))
    out = report("result.csv --gold-column truth --against earlier.csv").out
    assert "Labels changed: 1 of 5 (20.0%)" in out
    assert "25.0% before, 50.0% after (1 fixed, 0 broken)" in out
    assert out.splitlines()[-1].split() == ["money", "sport/tennis", "1", "an", "ace"]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_an_audit_counts_the_filled_in_random_rows(report, name):
    rows = [
        (1, "audit", "late goal", "football"),
        (2, "audit", "=match point", "tennis"),
        (3, "audit", "an ace", ""),
        (4, "review", "hello", "money"),
    ]
    files.write_table(
        name, SheetRow._fields, [SheetRow(*row[:3], "", "", "", row[3]) for row in rows]
    )
    out, err = report(f"result.csv --audit {name}")
    assert "Accuracy: 50.0% (95% interval: 9.5% to 90.5%)" in out
    assert "1 of the 3 audit rows" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no training run"),
        ("missing.txt", "does not exist"),
        ("empty.txt", "has no rows"),
        ("result.csv --errors errors.csv", "no gold labels"),
        ("result.csv --gold-column id", "no gold label ('1', '2'"),
        ("result.csv --html result.csv", "would change the input"),
        ("result.csv --html page.html --model missing.pkl", "does not exist"),
        ("result.csv --by region", "no column 'region'"),
        ("result.csv --by truth --period day", "'football', which is not a date"),
        ("result.csv --period day", "give --by"),
        ("result.csv --shares other.csv", "--force"),
        ("result.csv --against empty.txt", "0 and 5 rows"),
        ("result.csv --against other.csv", "different texts in row 3"),
    ],
)
def test_a_mistake_gets_one_line(report, arguments, message):
    Path("empty.txt").touch()
    Path("other.csv").write_text(RESULT.replace("an ace", "another text"))
    out, err = report(f"{arguments} -q", status=2)
    assert message in err
    assert (out, err.count("\n")) == ("", 1)
