import sys
import tracemalloc
from pathlib import Path

import pytest

from keyboost import files
from keyboost.cli import run
from keyboost.files import limits
from keyboost.models import classifier


@pytest.fixture
def predict(command, sample_model):
    return lambda *arguments, **stdin: command("predict", sample_model, *arguments, **stdin)


def test_each_text_gets_one_line(predict):
    lines = [line.split("\t") for line in predict("世界杯\n决赛", "😀", "房价").out.splitlines()]
    assert [line[:2] for line in lines] == [
        ["世界杯 决赛", "体育/足球"],
        ["😀", ""],
        ["房价", "财经/楼市"],
    ]


def test_standard_input_gives_a_text_result(predict):
    assert predict(stdin="世界杯\r\n\n房价") == (0, "世界杯\t体育/足球\n\t\n房价\t财经/楼市\n", "")
    assert predict(stdin="") == (0, "", "")


def test_top_gives_piped_lines_what_it_gives_arguments(predict):
    piped = predict("--top", 3, stdin="世界杯\n房价\n")
    assert piped == predict("世界杯", "房价", "--top", 3)
    assert piped.out.count("\t") == 2 * 2 * 3


def test_explain_names_the_keyword_behind_a_label(predict):
    out = predict("世界杯决赛", "😀", "--explain").out
    assert "for 体育/足球 (+)" in out
    assert ["keyword", "世界杯"] in [line.split()[1:] for line in out.splitlines()]
    assert "no keyword and no known word" in out


@pytest.mark.parametrize("task", [[], ["--multi-label"]])
def test_explain_says_when_other_stands_for_a_lack_of_evidence(command, sample, task):
    command("train", sample.keywords, sample.corpus, "out.txt", "m.pkl", "--other", "rest", *task)
    assert (
        "rest: no keyword and no known word" in command("predict", "m.pkl", "😀", "--explain").out
    )


def test_a_file_given_as_a_text_gets_a_warning(predict, sample):
    assert "give --input" in predict(sample.corpus).err


def test_every_number_of_jobs_writes_the_same_bytes(predict, sample, monkeypatch):
    monkeypatch.setattr(classifier, "BLOCK_CHARACTERS", 1_000)

    def written(jobs):
        predict("--input", sample.corpus, "--output", "out.csv", "--jobs", jobs)
        return Path("out.csv").read_bytes()

    assert written(1) == written(2) == written(7)


@pytest.mark.parametrize("result", ["out.txt", "out.csv"])
def test_memory_does_not_grow_with_the_input(predict, save, sample, monkeypatch, result):
    monkeypatch.setattr(limits, "BATCH_SIZE", 20_000)

    def peak_memory(copies):
        corpus = save("corpus.txt", sample.corpus.read_bytes() * copies)
        tracemalloc.start()
        assert predict("--input", corpus, "--output", result).status == 0
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    peak_memory(1)  # Imports and caches.
    assert peak_memory(12) - peak_memory(2) < 2 * sample.corpus.stat().st_size


def test_a_pipe_answers_before_its_input_ends_and_closes_quietly(start_python, sample_model):
    line = "世界杯".ljust(1_000)
    with start_python("-m", "keyboost", "predict", sample_model) as process:
        process.stdin.write(f"{line}\n" * (limits.BATCH_SIZE // len(line.encode()) + 1))
        process.stdin.flush()
        assert process.stdout.readline() == f"{line}\t体育/足球\n"
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["text", "--top", 0], "is 0"),
        (["--top", 0], "is 0"),
        (["text", "--min-confidence", 80], "from 0 to 1"),
        (["text", "--input", "corpus.txt"], "give one of them"),
        (["text", "--output", "out.txt"], "redirect"),
        (["--input", "missing.txt"], "does not exist"),
        (["--input", ""], "path is empty"),
        (["--input", "corpus.txt", "--output", "corpus.txt"], "would change the input"),
    ],
)
def test_a_mistake_is_one_line(predict, save, arguments, cause):
    save("corpus.txt", "世界杯\n")
    assert cause in predict(*arguments).error()


def test_the_model_is_never_the_output(command, save, sample_model):
    model = save("model", sample_model.read_bytes())
    assert "would change the input" in command("predict", model, "--output", model).error()


def test_a_terminal_is_not_waited_for(sample_model, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert run(["predict", str(sample_model)]) == 2
    assert "there is no text" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx", "out.parquet"])
def test_top_labels_become_columns(predict, sample_model, name):
    texts = ["世界杯", "😀", "房价"]
    for _ in range(2):  # The second run replaces the first one's result.
        assert predict("--top", 3, "--output", name, stdin="\n".join(texts)).status == 0
    table = files.read_table(name)
    rankings = classifier.Classifier(sample_model).predict_texts(texts, 3)
    for rank in (1, 2, 3):
        pairs = [ranking[rank - 1] if ranking else ("", 0) for ranking in rankings]
        labels, probabilities = zip(*pairs, strict=True)
        assert table.column(f"label_{rank}") == list(labels)
        written = [float(cell or 0) for cell in table.column(f"probability_{rank}")]
        assert written == pytest.approx(probabilities, abs=1e-4)
    assert files.read_result(name).corpus.table.header == ["text"]


def test_top_labels_in_lines_are_those_that_are_printed(predict, command):
    predict("--top", 2, "--output", "out.txt", stdin="世界杯\n房价\n")
    assert Path("out.txt").read_text("utf-8") == predict("世界杯", "房价", "--top", 2).out
    assert "--top" in command("report", "out.txt").error()
