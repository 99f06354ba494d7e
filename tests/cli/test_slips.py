"""Slips of the hand and of the machine get one line, and change no label."""

from pathlib import Path

import pytest

import keyboost
from keyboost.base.extras import require
from keyboost.files import check_paths


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["足球"], ["--top", "2"], []])
def test_a_full_disk_behind_standard_output_is_one_line(python, sample_model, arguments):
    script = (
        "import os, sys; from keyboost.cli import run;"
        "os.dup2(os.open('/dev/full', os.O_WRONLY), 1); sys.exit(run())"
    )
    arguments = ["predict", sample_model, *arguments]
    assert "space" in python("-c", script, *arguments, stdin="足球", PYTHONUNBUFFERED="").error()


def test_a_swapped_text_with_a_line_break_is_one_line(command, sample_model):
    assert "cannot read the model" in command("predict", "two\nlines", sample_model).error()


def test_iters_in_the_place_of_the_model_is_refused(command, sample):
    assert "ITERS" in command("train", sample.keywords, sample.corpus, "out.txt", 3).error()


@pytest.mark.parametrize("option", ["stop_words", "user_dict"])
def test_a_list_where_a_path_belongs_is_named(refusal, sample, option):
    assert option in refusal(keyboost.train, sample.keywords, sample.texts, **{option: ["的"]})


def test_a_number_where_the_model_belongs_is_named(refusal, sample, tmp_path):
    message = refusal(keyboost.train_files, sample.keywords, sample.corpus, tmp_path / "out.txt", 5)
    assert message == "a path is 5; check the order of the arguments"


def test_a_trailing_space_changes_no_label(sample, sample_labels):
    padded = keyboost.train(sample.keywords, [f"{text} " for text in sample.texts])
    assert padded.predictions().predicted == sample_labels


def test_an_encoder_without_the_extra_names_the_install_command(python, sample):
    script = (
        "import sys; sys.modules['torch'] = None; from keyboost.cli import run; sys.exit(run())"
    )
    outcome = python(
        "-c", script, "train", sample.keywords, sample.corpus, "o.txt", "--encoder", "x"
    )
    assert 'pip install ".[neural]"' in outcome.error()


@pytest.mark.parametrize(
    ("form", "remedy"), [("{1}\t{0}", "1 --text-column 2"), ("{0}\t{1}", "2 --text-column 1")]
)
def test_labels_in_a_text_file_never_pass_for_text(command, sample, save, form, remedy):
    corpus = save("corpus.txt", "\n".join(map(form.format, sample.texts, sample.gold)))
    assert f"--gold-column {remedy}" in command("train", sample.keywords, corpus, "o.txt").error()
    assert (
        command("train", sample.keywords, corpus, "o.txt", "--gold-column", *remedy.split()).status
        == 0
    )
    command("train", sample.keywords, sample.corpus, "later.txt")
    assert "looks like labels" in command("refine", "o.txt", "second.pkl").error()


@pytest.mark.parametrize("arguments", [["足球"], []])
def test_a_closed_pipe_as_windows_reports_it_ends_quietly(python, sample_model, arguments):
    script = """
import errno, io, sys
from keyboost.cli import run
class Pipe(io.FileIO):
    failures = 1
    def write(self, data):
        self.failures -= 1
        if self.failures == 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        return super().write(data)
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", closefd=False)))
sys.exit(run())
"""
    assert python("-c", script, "predict", sample_model, *arguments, stdin="足球") == (141, "", "")


def test_an_output_on_a_missing_drive_is_named(refusal, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "exists", lambda _: False)  # Not even the root exists.
        message = refusal(check_paths, [], ["out.csv"])
    assert "drive or share" in message


def test_a_library_that_does_not_load_is_named(refusal, save, tmp_path, monkeypatch):
    save("broken_booster.py", "raise ValueError('libomp.dylib\\nis missing')")
    monkeypatch.syspath_prepend(tmp_path)
    assert "libomp.dylib is missing" in refusal(require, "broken_booster", "stack")
