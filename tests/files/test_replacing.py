"""An output replaces only an empty file, or an unedited output of the same kind."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import keyboost

RESULTS = ["out.txt", "out.csv", "out.tsv.gz", "out.jsonl", "out.xlsx"]
# Each kind of output: a usual name, and the command that writes it to the path that follows.
WRITERS = {
    "result": ("a.csv", ["train", "kw.txt", "corpus.txt"]),
    "prediction": ("b.csv", ["predict", "model.pkl", "--input", "corpus.txt", "--output"]),
    "model": ("c.pkl", ["train", "kw.txt", "corpus.txt", "other.csv"]),
    "refined": ("d.pkl", ["refine", "result.csv"]),
    "sheet": ("e.csv", ["review", "result.csv"]),
    "errors": ("f.csv", ["report", "result.csv", "--errors"]),
    "page": ("g.html", ["report", "result.csv", "--html"]),
    "keywords": ("h.txt", ["keywords", "kw.txt", "corpus.txt", "--output"]),
}
SAME_KIND = [{"result", "prediction"}, {"model", "refined"}]


@pytest.fixture(autouse=True)
def job(command, sample, save):
    shutil.copy(sample.keywords, "kw.txt")
    save("corpus.txt", "\n".join(sample.lines[::4]))
    assert command("train", "kw.txt", "corpus.txt", "result.csv", "model.pkl").status == 0


@pytest.fixture
def is_kept(command):
    """Whether the command is refused, names --force, and leaves the file as it was."""

    def is_kept(path, *arguments):
        before = Path(path).read_bytes()
        return "--force" in command(*arguments).error() and Path(path).read_bytes() == before

    return is_kept


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_of_the_users_needs_force(command, is_kept, save, kind):
    name, arguments = WRITERS[kind]
    path = save(name, "text,label\n体育###足球,a\n")
    assert is_kept(path, *arguments, path)
    assert command(*arguments, path, "--force").status == 0
    assert command(*arguments, path).status == 0  # It is ours now.
    path.write_bytes(b"")
    assert command(*arguments, path).status == 0
    assert path.stat().st_size


def test_one_kind_of_output_never_replaces_another(command, is_kept):
    for name, arguments in WRITERS.values():
        assert command(*arguments, name).status == 0
    for kind, (_, arguments) in WRITERS.items():
        for other, (name, _) in WRITERS.items():
            if kind != other and {kind, other} not in SAME_KIND:
                assert is_kept(name, *arguments, name), (kind, other)


@pytest.mark.parametrize("name", RESULTS)
def test_a_run_replaces_its_result_with_other_keywords_and_texts(command, save, name):
    assert command("train", "kw.txt", "corpus.txt", name, "model.pkl").status == 0
    before = Path(name).read_bytes()
    save("kw2.txt", "pets###cat\nfood###rice\n")
    save("corpus2.txt", "a cat sat\nrice is hot\nthe cat ran\nrice and beans\n")
    assert command("train", "kw2.txt", "corpus2.txt", name, "model.pkl").status == 0
    assert Path(name).read_bytes() != before
    keyboost.train_files("kw.txt", "corpus.txt", name, "model.pkl")
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_recognised_without_its_checksum(command, monkeypatch, name):
    monkeypatch.setenv("XDG_STATE_HOME", "kw.txt")  # No folder can be made there.
    for _ in range(2):
        assert command("train", "kw.txt", "corpus.txt", name, "model.pkl").status == 0


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "xlsx"])
def test_released_results_and_models_are_recognised(command, repository, suffix):
    released = repository / "tests/released/format1"
    result = shutil.copy(released / f"result.{suffix}", f"old.{suffix}")
    model = shutil.copy(released / "bayes.pkl", "old.pkl")
    outcome = command("train", released / "keywords.txt", released / "result.csv", result, model)
    assert outcome.status == 0


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *[("result", name) for name in ("out.csv", "out.jsonl")],
        *[("sheet", "sheet.csv"), ("errors", "errors.csv"), ("keywords", "more.txt")],
    ],
)
def test_an_edited_output_is_kept(command, is_kept, kind, name):
    arguments = [*WRITERS[kind][1], name]
    assert command(*arguments).status == 0
    start, _, end = Path(name).read_bytes().rpartition(b"e")
    Path(name).write_bytes(start + b"x" + end)
    assert is_kept(name, *arguments)


def test_a_text_result_that_was_changed_is_copied_before_it_is_replaced(command):
    arguments, result = ["train", "kw.txt", "corpus.txt", "out.txt"], Path("out.txt")
    for _ in range(2):
        assert command(*arguments).status == 0
    written = result.read_bytes()
    assert not list(Path().glob("*.bak"))
    edits = [written.replace(b"\n", b"?\n", 1), b"another program's text\tlabel\n"]
    for edit in edits:
        result.write_bytes(edit)
        assert command(*arguments).status == 0
        assert result.read_bytes() == written
    assert [path.read_bytes() for path in sorted(Path().glob("out.txt.*.bak"))] == edits


def test_a_text_result_that_became_something_else_is_kept(command, is_kept):
    arguments = ["train", "kw.txt", "corpus.txt", "out.txt"]
    assert command(*arguments).status == 0
    Path("out.txt").write_text("my notes")
    assert is_kept("out.txt", *arguments)


@pytest.mark.parametrize("kind", ["result", "sheet"])
def test_a_copied_workbook_is_kept_once_it_was_saved_again(command, is_kept, kind):
    arguments = WRITERS[kind][1]
    assert command(*arguments, "first.xlsx").status == 0
    assert command(*arguments, shutil.copy("first.xlsx", "copy.xlsx")).status == 0
    book = openpyxl.load_workbook("first.xlsx")
    book.create_sheet("notes").append(["ask about row 3"])
    book.save("edited.xlsx")
    assert is_kept("edited.xlsx", *arguments, "edited.xlsx")


def test_a_copied_result_is_kept_with_a_new_column_or_saved_by_excel(is_kept, save):
    content = Path("result.csv").read_bytes()
    for ending in (b",note\n", b"\r\n"):
        path = save("mine.csv", content.replace(b"\n", ending))
        assert is_kept(path, "train", "kw.txt", "corpus.txt", path)


def test_labelled_files_that_a_wildcard_matches_are_kept(is_kept, sample, save, sample_labels):
    lines = list(map("{}\t{}\n".format, sample.texts, sample_labels))
    first, second = save("1.txt", "".join(lines[:200])), save("2.txt", "".join(lines[200:]))
    assert is_kept(second, "train", "kw.txt", first, second, "--text-column", 1)
    other = save("other.txt", "a fine film\tgood\na dull film\tbad\n")
    assert is_kept(other, "train", "kw.txt", "corpus.txt", other)


def test_python_follows_the_same_rule(refusal, save):
    classifier = keyboost.Classifier("model.pkl")
    for call in (
        classifier.save,
        lambda path, **force: classifier.label_file("corpus.txt", path, **force),
        lambda path, **force: keyboost.train_files("kw.txt", "corpus.txt", path, **force),
    ):
        path = save("mine.txt", "my notes")
        assert "force=True" in refusal(call, path)
        assert path.read_bytes() == b"my notes"
        call(path, force=True)
        assert path.read_bytes() != b"my notes"


@pytest.mark.parametrize(
    ("stream", "mode", "arguments"),
    [
        ("stdin", "rb", ["keywords", "-", "--output", "corpus.txt", "--force"]),
        ("stdout", "ab", ["predict", "model.pkl", "--input", "corpus.txt"]),
        ("stdout", "ab", ["predict", "model.pkl", "--input", "corpus.txt", "--top", "2"]),
    ],
)
def test_a_redirection_cannot_change_an_input(repository, stream, mode, arguments):
    before = Path("corpus.txt").read_bytes()
    with Path("corpus.txt").open(mode) as file:
        process = subprocess.run(
            [sys.executable, "-m", "keyboost", *arguments],
            env={**os.environ, "PYTHONPATH": str(repository)},
            stderr=subprocess.PIPE,
            **{stream: file},
        )
    assert process.returncode == 2
    assert b"is being read" in process.stderr
    assert Path("corpus.txt").read_bytes() == before


def test_an_empty_compressed_result_is_replaced(command):
    for text in ("", "足球"):
        assert command("predict", "model.pkl", "--output", "out.txt.gz", stdin=text).status == 0
