"""The three scripts, and what a fresh process does."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import keyboost
import main
import predict

HEAVY = {"dask", "jieba", "jinja2", "openpyxl", "pandas", "sklearn", "torch", "keyboost.refine"}


def test_the_bare_scripts_train_on_the_sample_and_report_on_it(python, repository, tmp_path):
    trained = python(repository / "main.py")
    assert (trained.status, trained.out) == (0, "")
    assert {path.name for path in (tmp_path / "output").iterdir()} == {"result.csv", "model.pkl"}

    report = python(repository / "report.py")
    assert str(tmp_path / "output/result.csv") in report.err
    assert re.search(r"accuracy +0\.9", report.out)

    predicted = python(repository / "predict.py", "output/model.pkl", "世界杯", "--top", "2")
    assert re.fullmatch(r"世界杯\t体育/足球\t[01]\.\d{4}\t\S+\t0\.\d{4}\n", predicted.out)


def test_the_originals_calls_work_and_keep_no_pointer(command, sample, sample_labels, labels_in):
    main.main(str(sample.keywords), str(sample.corpus), "out.txt", "model.pkl", max_iters=5)
    main.main(sample.keywords, sample.corpus, "keywords_only.txt", None, 0)
    assert labels_in("out.txt") == sample_labels
    assert "" in labels_in("keywords_only.txt")
    assert predict.Classifier is keyboost.Classifier
    assert {path.name for path in Path().iterdir()} == {"out.txt", "model.pkl", "keywords_only.txt"}


def test_two_processes_write_the_same_bytes(python, sample, tmp_path):
    for seed in "12":
        paths = (sample.keywords, sample.corpus, f"{seed}.csv", f"{seed}.pkl")
        python("-m", "keyboost", "train", *paths, PYTHONHASHSEED=seed)
    for suffix in ("csv", "pkl"):
        assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"2.{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        ("--help", {"numpy", "tqdm"}),
        ("train --help", {"numpy", "tqdm"}),
        ("predict --help", {"numpy", "tqdm"}),
        ("report --help", {"numpy", "tqdm"}),
        (
            "predict {model} 世界杯",
            {"scipy.sparse", "tqdm", "keyboost.files", "keyboost.training"},
        ),
        ("train keywords.txt corpus.txt out.csv", {"rjieba", "opencc", "keyboost.insight"}),
    ],
)
def test_a_command_imports_only_what_it_uses(python, save, sample_model, arguments, unused):
    save("keywords.txt", "sport###goal\nmoney###bank")
    save("corpus.txt", "late goal\nearly goal\nbig bank\nsmall bank\n")
    arguments = [argument.format(model=sample_model) for argument in arguments.split()]
    outcome = python("-v", "-m", "keyboost", *arguments)
    imported = set(re.findall(r"import '([\w.]+)'", outcome.err))
    assert outcome.status == 0
    assert "keyboost.cli.app" in imported
    assert not imported & (HEAVY | unused)
    # A module that has moved would never be imported, and so would pass unnoticed.
    assert all(find_spec(name) for name in HEAVY | unused if name.startswith("keyboost"))


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_redirected_output_is_utf_8(python, repository, sample_model, code_page):
    outcome = python(repository / "predict.py", sample_model, "NBA", PYTHONIOENCODING=code_page)
    assert outcome.out.startswith("NBA\t体育/篮球")


def test_a_mistake_ends_the_process_with_one_line(python, repository):
    outcome = python(repository / "predict.py", "missing.pkl", "text")
    assert outcome.err == outcome.error() + "\n"
