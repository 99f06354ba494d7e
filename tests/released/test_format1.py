"""Models, results and review sheets written by a released version still open, and mean the same."""

import json
from pathlib import Path

import numpy as np
import pytest

from keyboost import Classifier, files
from keyboost.categories.sheets import read_sheet
from keyboost.models.storage import KINDS

FOLDER = Path(__file__).parent / "format1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
TEXTS, MODELS = EXPECTED["texts"], EXPECTED["models"]


@pytest.fixture(params=MODELS)
def stored(request):
    """A stored model, and what it answered when it was written."""
    expected = MODELS[request.param]
    if expected["kind"] in ("network", "bert"):
        pytest.importorskip("transformers", reason="needs the extra 'neural'")
    if expected["kind"] == "encoded":
        request.getfixturevalue("public_encoder")
    return Classifier(FOLDER / f"{request.param}.pkl"), expected


def assert_answers(classifier, expected):
    # Neural layers may run in a lower precision on another processor.
    tolerance = 0.02 if expected["kind"] in ("network", "bert", "encoded") else 1e-4
    assert classifier.labels == expected["labels"]
    probabilities = classifier.predict_proba(TEXTS)
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=tolerance)
    predictions = classifier.label(TEXTS)
    assert predictions.predicted == expected["predicted"]
    assert predictions.matched_keywords == expected["matched_keywords"]
    one_by_one = map(classifier.predict_text, TEXTS)
    assert [top[0][0] if top else "" for top in one_by_one] == expected["predicted"]


def test_a_stored_model_answers_as_it_did(stored):
    assert_answers(*stored)


def test_a_stored_model_answers_the_same_after_it_is_saved_again(stored, tmp_path):
    classifier, expected = stored
    classifier.save(tmp_path / "again.pkl")
    assert_answers(Classifier(tmp_path / "again.pkl"), expected)


def test_every_stored_kind_is_still_known():
    kinds = {model["kind"] for model in MODELS.values()}
    assert len(kinds) == 7
    assert kinds <= set(KINDS)


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "xlsx"])
def test_a_stored_result_opens(suffix):
    reading = files.ReadOptions(text_columns=("1",), gold_column="2")
    result = files.read_result(FOLDER / f"result.{suffix}", reading)
    assert result.predicted == EXPECTED["result"]["predicted"]
    assert result.corpus.texts[-1] == "inflation and economic policy"
    if suffix != "txt":
        assert result.confidence == EXPECTED["result"]["confidence"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_filled_sheet_opens_and_is_used(command, suffix):
    sheet, result = FOLDER / f"sheet.{suffix}", FOLDER / "result.csv"
    entries = [[e.row, "audit" if e.is_audit else "review", e.label] for e in read_sheet(sheet)]
    assert entries == EXPECTED["sheet"]
    assert command("report", result, "--audit", sheet).status == 0

    assert command("train", FOLDER / "keywords.txt", result, "o.csv", "--labels", sheet).status == 0
    predicted = files.read_result("o.csv").predicted
    reviewed = [(row, label) for row, purpose, label in entries if purpose == "review"]
    assert [(row, predicted[row - 1]) for row, _ in reviewed] == reviewed
