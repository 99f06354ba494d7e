import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keyboost
from keyboost.cli.latest import POINTER

KEYWORDS = "sport###goal\nmoney###bank"


def test_a_text_result_is_each_line_with_a_tab_and_its_label(command, sample, sample_labels):
    assert command("train", sample.keywords, sample.corpus, "new/folder/out.txt").status == 0
    expected = map("{}\t{}".format, sample.lines, sample_labels)
    assert Path("new/folder/out.txt").read_text("utf-8").splitlines() == list(expected)


def test_progress_and_sizes_go_to_standard_error(command, sample, sample_labels):
    arguments = ("train", sample.keywords, sample.corpus, "out.txt", "model.pkl")
    _, out, err = command(*arguments)
    assert out == ""
    for note in ("100%|", "coverage: 241 of 480", "Round 5", "Result: out.txt", "Model: model.pkl"):
        assert note in err
    assert re.search(rf"体育/足球 +27 +{sample_labels.count('体育/足球')}\n", err)
    assert command(*arguments, "--quiet") == (0, "", "")


def test_scrambled_ids_codes_and_labels_change_nothing(command, save, sample, sample_model):
    columns = list(zip(*(line.split("_!_") for line in sample.lines), strict=True))
    columns[:3] = [random.Random(n).sample(columns[n], len(sample.lines)) for n in range(3)]
    corpus = save("scrambled.txt", "\n".join(map("_!_".join, zip(*columns, strict=True))))
    command("train", sample.keywords, corpus, "out.txt", "model.pkl")
    assert Path("model.pkl").read_bytes() == sample_model.read_bytes()


def test_every_number_of_jobs_writes_the_same_bytes(command, sample, monkeypatch):
    monkeypatch.setattr("keyboost.bayes.em.FEWEST_CELLS_FOR_THREADS", 0)

    def written(jobs):
        command("train", sample.keywords, sample.corpus, "out.csv", "model.pkl", "--jobs", jobs)
        return Path("out.csv").read_bytes(), Path("model.pkl").read_bytes()

    assert written(1) == written(2) == written(7)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("2 --method classic", {"iters": 2, "method": "classic"}),
        ("--no-shrinkage 1", {"iters": 1, "shrinkage": False}),
        ("--leaves-only", {"leaves_only": True}),
    ],
)
def test_flags_are_pythons_options(command, save, sample, flags, options):
    keywords = save("keywords.txt", sample.keywords.read_text("utf-8") + "体育###比赛")
    command("train", keywords, sample.corpus, "out.txt", "command.pkl", *flags.split())
    keyboost.train(keywords, sample.texts, **options).classifier.save("python.pkl")
    assert Path("command.pkl").read_bytes() == Path("python.pkl").read_bytes()


def test_training_works_in_a_pipe(command, save):
    lines = "goal _!_ late\n\nplain _!_ bank\n"
    outcome = command("train", save("keywords.txt", KEYWORDS), "-", "-", stdin=lines)
    assert outcome.out == "goal _!_ late\tsport\n\t\nplain _!_ bank\tmoney\n"


@settings(max_examples=30)
@given(st.lists(st.text(st.characters() | st.sampled_from("\0\1\t\r\v\x85\u2028\ufeff"))))
def test_arbitrary_unicode_gives_one_row_for_each_row(tmp_path_factory, labels_in, texts):
    """Each text stands between two rows whose labels show a shift."""
    folder = tmp_path_factory.mktemp("rows")
    keywords, corpus, result = (folder / f"{name}.txt" for name in ("keywords", "corpus", "result"))
    rows = ["bank"] + [row for text in texts for row in (text.replace("\n", ""), "goal")]
    keywords.write_text(KEYWORDS)
    corpus.write_bytes("".join(f"{row}\n" for row in rows).encode("utf-8", "surrogatepass"))
    keyboost.train_files(keywords, corpus, result, min_df=1)
    labels = labels_in(result)
    assert len(labels) == len(rows)
    assert labels[::2] == ["money"] + ["sport"] * len(texts)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "required"),
        ("corpus.txt keywords.txt out.txt", "keyword file comes first"),
        ("keywords.txt corpus.txt model.pkl out.txt", "order of arguments"),
        ("keywords.txt corpus.txt out.txt model.pkl -1", "ITERS is -1"),
        ("keywords.txt corpus.txt out.txt 5 model.pkl", "ITERS"),
        ("keywords.txt missing.txt out.txt", "missing.txt does not exist"),
        ("keywords.txt corpus.txt out.txt --stop-words missing.txt", "missing.txt does not exist"),
        ("keywords.txt corpus.txt out.txt --encoding klingon", "not an encoding"),
        ("keywords.txt corpus.txt out.txt --jobs 0", "jobs is 0"),
        ("keywords.txt corpus.txt out.txt --unheard-of", "--unheard-of"),
        ("keywords.txt empty.txt out.txt", "no rows"),
        ("empty.txt corpus.txt out.txt", "no category"),
        ("keywords.txt corpus.txt corpus.txt", "would change the input"),
        ("keywords.txt corpus.txt out.txt keywords.txt", "would change the input"),
        ("keywords.txt corpus.txt link.txt", "would change the input"),
        ("keywords.txt corpus.txt empty.txt --user-dict empty.txt", "would change the input"),
        ("keywords.txt corpus.txt out.txt ./out.txt", "overwrite each other"),
        ("keywords.txt corpus.txt out.txt corpus.txt/model.pkl", "corpus.txt"),
        ("keywords.txt long.txt out.xlsx", "32,767"),
    ],
)
def test_a_mistake_is_one_line_before_any_work(command, save, arguments, cause):
    save("keywords.txt", KEYWORDS)
    save("empty.txt", "")
    save("long.txt", "goal " * 7_000)
    Path("link.txt").symlink_to(save("corpus.txt", "goal\nbank\n"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = command("train", *arguments.split())
    assert cause in outcome.error()
    assert len(outcome.err.splitlines()) == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bare_report_takes_the_latest_run_that_finished(command, save):
    assert "name the result file" in command("report").error()
    inputs = save("keywords.txt", KEYWORDS), save("corpus.txt", "sport\tgoal\nsport\tbank\n")
    command("train", *inputs, "first.txt")
    command("train", *inputs, "second.txt", "--gold-column", 1, "--text-column", 2)
    command("train", *reversed(inputs), "failed.txt").error()
    _, out, err = command("report")
    assert "second.txt" in err
    assert re.search(r"accuracy +0\.5", out)


def test_a_pointer_that_cannot_be_written_fails_no_run(command, sample):
    POINTER.mkdir()
    assert command("train", sample.keywords, sample.corpus, "out.txt").status == 0
    assert "name the result file" in command("report").error()
