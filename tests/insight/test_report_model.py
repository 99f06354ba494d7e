"""What a report takes from the model or the latest run, and how it notices a wrong model."""

import json
from pathlib import Path

import pytest

import keyboost
from keyboost import files
from keyboost.cli.latest import POINTER, Run, remember
from keyboost.insight.report import build_report
from keyboost.models.model import Notice
from keyboost.models.summary import ModelSummary


@pytest.fixture
def swapped(sample, save):
    """The same categories, each with the keywords of the next."""
    lines = sample.keywords.read_text("utf-8").splitlines()
    names, keywords = zip(*(line.split("###") for line in lines), strict=True)
    pairs = zip(names, keywords[1:] + keywords[:1], strict=True)
    return save("swapped.txt", "\n".join(map("###".join, pairs)))


@pytest.mark.parametrize("model", [[], ["model.pkl"]])
def test_the_keywords_alone_are_scored_as_zero_rounds_are(command, sample, model):
    command("train", sample.keywords, sample.corpus, "zero.txt", "zero.pkl", 0)
    zero_rounds = json.loads(command("report", "--json").out)["scores"]
    command("train", sample.keywords, sample.corpus, "out.txt", *model)
    data = json.loads(command("report", "--json").out)
    assert data["keyword_scores"] == zero_rounds != data["scores"]
    assert f"480 {zero_rounds['accuracy']:.4f}" in " ".join(command("report").out.split())


def test_a_multi_label_search_gives_every_category_with_a_keyword():
    keywords = {"a": ["cat"], "b": ["dog", "!hot dog"], "c": ["fish"]}
    texts = ["cat dog dog", "cat hot dog", "nothing"]
    summary = ModelSummary.of(keyboost.train(keywords, texts, iters=0).classifier)
    reader = summary.reader([])
    assert summary.search(texts, reader) == [("b",), ("a",), ()]
    several = ModelSummary.from_data({**summary.to_data(), "multi_label": True})
    assert several.search(texts, reader) == [("a", "b"), ("a",), ()]

    result = files.Result(files.Corpus(files.Table("r", ["text"], [[t] for t in texts])), ["a"] * 3)
    (evaluation,) = build_report(result, ["a|b", "a", "none"], model=summary).evaluations
    assert evaluation.keyword_scores.accuracy == 1


@pytest.mark.parametrize("saved", [False, True])
def test_a_slash_in_a_name_is_not_a_level(command, save, saved):
    save("keywords.txt", "TCP\\/IP###packet\nweb/html###tag")
    save("corpus.txt", "a packet\nthe tag\n")
    command("train", "keywords.txt", "corpus.txt", "out.csv", *["model.pkl"] * saved)
    if saved:
        POINTER.unlink()
    options = ["--level", 1, "--json", "--html", "page.html", *["--model", "model.pkl"] * saved]
    assert json.loads(command("report", "out.csv", *options).out)["sizes"] == {
        "TCP/IP": 1,
        "web": 1,
    }
    assert "<bdi>TCP/IP</bdi>" in Path("page.html").read_text("utf-8")


def test_the_warnings_of_training_reach_the_report_without_a_saved_model(command, sample):
    training = keyboost.train_files(sample.keywords, sample.corpus, "out.csv")
    training.classifier.model.notices = [Notice(("体育/足球",), "football swelled")]
    remember(Run("out.csv", None, training.result_reading), training.classifier)
    _, out, err = command("report", "--json", "--html", "page.html")
    assert json.loads(out)["warnings"] == [{"labels": ["体育/足球"], "message": "football swelled"}]
    assert "football swelled" in err
    assert Path("page.html").read_text("utf-8").count("football swelled") == 2


@pytest.mark.parametrize("result", ["out.txt", "out.csv"])
def test_a_model_from_another_job_is_refused(command, sample, swapped, refusal, result):
    command("train", swapped, sample.corpus, "other.csv", "other.pkl")
    command("train", sample.keywords, sample.corpus, result, "own.pkl")
    POINTER.unlink()
    for arguments in (["report", result, "--html", "page.html"], ["review", result, "sheet.csv"]):
        assert "from another job" in command(*arguments, "--model", "other.pkl").error()
        status, _, err = command(*arguments, "--model", "own.pkl")
        assert (status, "another label" in err) == (0, False)
    other = keyboost.Classifier("other.pkl")
    assert "from another job" in refusal(build_report, files.read_result(result), model=other)


def test_a_model_that_was_replaced_since_is_not_used(command, sample):
    command("train", sample.keywords, sample.corpus, "out.txt", "model.pkl")
    # The same keywords and fewer rounds change only a few labels.
    keyboost.train(sample.keywords, sample.texts, iters=1).classifier.save("model.pkl")
    status, _, err = command("review", "out.txt", "sheet.csv")
    assert (status, "trained again" in err, Path("sheet.csv").exists()) == (2, True, False)
    status, out, err = command("report", "--html", "page.html")
    assert (status, "is not used" in err, "keywords alone" in out) == (0, True, True)


def test_a_result_that_was_replaced_since_is_not_described_by_the_old_run(command, sample, save):
    command("train", sample.keywords, sample.corpus, "out.csv")
    save("out.csv", "text,predicted\nhello,greeting\n")
    assert command("report", "--html", "page.html").status == 0
    assert "足球" not in Path("page.html").read_text("utf-8")


def test_a_pointer_from_the_released_version_still_works(command, sample):
    command("train", sample.keywords, sample.corpus, "out.txt", "model.pkl")
    data = json.loads(POINTER.read_bytes())
    POINTER.write_text(json.dumps({key: data[key] for key in ("result", "model", "reading")}))
    assert "keywords alone" in command("report").out
