"""From pandas and NumPy, and back."""

import os
import sys

import numpy as np
import pandas as pd
import pytest

import keyboost
from keyboost import Classifier

KEYWORDS = {"sport": ["goal"], "money": ["bank"]}
COLUMNS = ["predicted", "confidence", "runner_up", "matched_keywords"]


@pytest.mark.parametrize(
    "index", [[9, 4, 7], ["a", "a", "b"], pd.MultiIndex.from_tuples([(1, 2), (1, 1), (0, 5)])]
)
def test_frames_are_on_the_index_of_the_texts(index):
    table = pd.DataFrame({"text": ["a late goal", None, "the bank fell"]}, index=index)
    training = keyboost.train(KEYWORDS, table["text"], iters=0)
    for frame in (training.to_frame(), training.classifier.label(table["text"]).to_frame()):
        labelled = pd.concat([table, frame], axis=1)
        assert labelled.index.equals(table.index)
        assert labelled[COLUMNS].to_numpy().tolist() == [
            ["sport", 1, "", "goal"],
            ["", 0, "", ""],
            ["money", 1, "", "bank"],
        ]


def test_a_frame_has_what_a_result_file_has(sample, sample_model, save, tmp_path):
    classifier, texts = Classifier(sample_model), sample.texts[:20]
    classifier.label_file(save("in.txt", "\n".join(texts)), tmp_path / "out.csv", top_n=2)
    written = pd.read_csv(tmp_path / "out.csv").iloc[:, 1:]
    frame = classifier.label(texts, top_n=np.int64(2)).to_frame().replace("", np.nan)
    pd.testing.assert_frame_equal(frame, written, atol=1e-4, check_dtype=False)


@pytest.mark.parametrize("texts", [[], [None], pd.Series([], dtype=object)])
def test_probabilities_are_numbers_even_where_there_are_none(sample_model, texts):
    frame = Classifier(sample_model).label(texts, top_n=1).to_frame()
    assert list(frame.select_dtypes(float)) == ["confidence", "probability_1"]
    assert len(frame) == len(texts)


def test_sizes_are_a_list_and_a_frame():
    sizes = keyboost.train(KEYWORDS, ["goal", "own goal", "bank", "rain"], iters=0).sizes()
    assert sizes == [("money", 1, 1), ("sport", 2, 2), ("", 1, 1)]
    assert sizes.to_frame()["after"].to_dict() == {"money": 1, "sport": 2, "": 1}


def test_only_frames_need_pandas(monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "pandas", None)
    training = keyboost.train(KEYWORDS, ["goal", "bank"], iters=0)
    assert training.predictions().predicted == ["sport", "money"]
    assert "pip install pandas" in refusal(training.to_frame)


@pytest.mark.parametrize(("jobs", "threads"), [(-1, 6), (-2, 5), (-9, 1), (np.int64(3), 3)])
def test_negative_jobs_count_back_from_the_cores(monkeypatch, sample_model, jobs, threads):
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    assert Classifier(sample_model, jobs=jobs).jobs == threads
    assert keyboost.train(KEYWORDS, ["goal", "bank"], jobs=jobs).classifier.jobs == threads


@pytest.mark.parametrize("jobs", [0, 1.5, True, "2"])
def test_other_jobs_are_refused(refusal, jobs):
    assert "-1 for every core" in refusal(keyboost.train, KEYWORDS, ["goal"], jobs=jobs)
