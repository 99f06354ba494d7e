"""Rows of no category, label sets, and large results."""

import csv
import inspect
import random
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from keyboost import Classifier, train
from keyboost.refine import selection
from keyboost.refine.blending import fit_sigmoids
from keyboost.refine.runs import refine_files
from keyboost.refine.training import refine

KEYWORDS = {"gold": ["gold"], "sugar": ["sugar"]}
NEEDS_TORCH = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra 'neural'")


def words_of(subject):
    return [f"{first}{second}{subject}" for first in "klmno" for second in "pqrs"]


def pile(seed=0):
    """Two small categories among six subjects that have none."""
    rng, texts, gold = random.Random(seed), [], []
    for subject in ["gold", "sugar", *"abcdef"]:
        for _ in range(40 if subject in KEYWORDS else 100):
            keyword = [subject] * (subject in KEYWORDS and rng.random() < 0.8)
            texts.append(" ".join(keyword + rng.sample(words_of(subject), 6)))
            gold.append(subject if subject in KEYWORDS else "")
    return texts, gold


def reviews(rows, seed=0, noise=0.0):
    """Each text has each of three aspects with probability 0.4. `noise` flips labels."""
    rng, texts, sets = random.Random(seed), [], []
    for _ in range(rows):
        aspects = [name for name in ("food", "price", "staff") if rng.random() < 0.4]
        words = [word for name in [*aspects, "x"] for word in rng.sample(words_of(name), 4)]
        texts.append(" ".join(words))
        flipped = {name for name in ("food", "price", "staff") if rng.random() < noise}
        sets.append(sorted(set(aspects) ^ flipped))
    return texts, sets


def sets_of(classifier, texts):
    return [sorted(filter(None, cell.split("|"))) for cell in classifier.label(texts).predicted]


def write_table(path, texts, labels):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])


@pytest.mark.parametrize("using", ["linear", "stack", pytest.param("fasttext", marks=NEEDS_TORCH)])
def test_one_category_and_none(using, tmp_path):
    texts, gold = pile()
    cells = [label if label == "gold" else "无" for label in gold]
    refine(texts, cells, using=using).classifier.save(tmp_path / "model.pkl")
    classifier, (new, truth) = Classifier(tmp_path / "model.pkl"), pile(seed=1)
    assert classifier.labels == ["gold"]
    labelled = classifier.label(new)
    assert labelled.predicted == [label if label == "gold" else "" for label in truth]
    assert labelled.runner_up[-1] == "gold"
    assert labelled.confidence[-1] == pytest.approx(1 - classifier.predict_proba(new[-1:]).sum())
    assert classifier.predict_text(new[-1]) == []
    assert classifier.label(["unknown"]).confidence == [0]


def test_an_empty_label_is_none_only_with_a_confidence():
    texts, labels = ["goal", "bank", "rain", "snow"], ["sport", "money", "", ""]
    classifier = refine(texts, labels, [0.9, 0.9, 0.9, 0.0]).classifier
    answers = classifier.label(["rain", "snow"])
    assert answers.predicted == ["", ""]
    assert answers.confidence[0] > answers.confidence[1] == 0
    assert refine(texts, labels).classifier.label(["rain"]).confidence == [0]


def test_a_sheet_teaches_none():
    classifier = refine(["goal", "bank"], ["sport", "money"], labels={"rain": "None"}).classifier
    assert classifier.label(["rain", "goal"]).predicted == ["", "sport"]
    assert classifier.label(["rain"]).confidence[0] > 1 / 3


def test_a_category_of_the_teacher_may_be_called_none():
    texts = ["no smell", "a sweet smell"]
    teacher = train({"none": ["no"], "sweet": ["sweet"]}, texts, iters=0).classifier.model
    classifier = refine(texts, ["none", "sweet"], teacher=teacher).classifier
    assert classifier.label(texts).predicted == ["none", "sweet"]


@pytest.mark.parametrize("other", [None, "misc"])
def test_reasons_add_up_to_the_log_odds_against_none(other):
    texts, _ = pile()
    training = train(KEYWORDS, texts, other=other)
    first = training.predictions()
    second = refine(texts, first.predicted, first.confidence, teacher=training.classifier.model)
    text = "kpgold kpa kqa kra ksa"
    explanation = second.classifier.explain(text)
    assert (explanation.label, explanation.rival) == (other or "", "gold")
    odds = explanation.probability / second.classifier.predict_proba([text])[0, 0]
    assert sum(r.weight for r in explanation.reasons) == pytest.approx(np.log(odds), abs=1e-3)


@pytest.mark.parametrize("result", ["out.txt", "out.csv"])
@pytest.mark.parametrize("other", ["", "misc"])
def test_a_result_teaches_none_and_the_two_models_vote(command, save, result, other):
    texts, _ = pile()
    save("keywords.txt", "gold###gold\nsugar###sugar\n")
    save("corpus.txt", "\n".join(texts))
    new, truth = pile(seed=1)
    write_table("test.csv", new, [label or "none" for label in truth])
    naming = ["--other", other] if other else []
    assert command("train", "keywords.txt", "corpus.txt", result, "first", *naming).status == 0
    outcome = refine_files(result, "second", teacher="first", test="test.csv", cv=2)
    assert outcome.test_scores.of_no_category == outcome.cv_scores.of_no_category == 600
    assert outcome.test_scores.accuracy == outcome.cv_scores.accuracy == 1
    for classifier in (Classifier("second"), Classifier("first", "second")):
        assert classifier.label(new).predicted == [label or other for label in truth]


def test_a_label_that_was_given_up_in_a_text_result_is_not_none(save, tmp_path):
    texts, gold = pile()
    train(KEYWORDS, texts[:80]).classifier.save(tmp_path / "first")
    rows = zip(texts[:80], [""] * 20 + gold[20:], strict=False)
    result = save("out.txt", "".join(f"{text}\t{label}\n" for text, label in rows))
    second = refine_files(result, tmp_path / "second", teacher=tmp_path / "first").classifier
    assert second.predict_proba(texts[:20]).sum(axis=1) == pytest.approx(1)


def test_empty_gold_cells_are_unknown_unless_the_user_says_none(command):
    texts, gold = pile()
    write_table("gold.csv", texts, gold)
    arguments = ["refine", "gold.csv", "m", "--gold-column", "label"]
    assert "600 rows of gold.csv have no gold label" in command(*arguments).err
    assert "no gold label" not in command(*arguments, "--empty-gold", "none").err
    assert Classifier("m").label(texts).predicted == gold


@pytest.mark.parametrize("spell", [list, str, lambda labels: "|".join(labels) or "none"])
def test_label_sets_are_learnt(spell, tmp_path):
    texts, sets = reviews(300)
    refine(texts, list(map(spell, sets))).classifier.save(tmp_path / "model.pkl")
    classifier, (new, truth) = Classifier(tmp_path / "model.pkl"), reviews(50, seed=1)
    assert (classifier.multi_label, classifier.labels) == (True, ["food", "price", "staff"])
    assert sets_of(classifier, new) == truth
    assert not classifier.predict_proba(["unknown"]).any()

    explanation = classifier.explain("kpfood kpx kqx", "food")
    log_odds = np.log(explanation.probability / (1 - explanation.probability))
    assert sum(r.weight for r in explanation.reasons) == pytest.approx(log_odds, abs=1e-3)


def test_the_probabilities_of_label_sets_are_calibrated():
    classifier = refine(*reviews(1500, noise=0.2)).classifier
    new, truth = reviews(500, seed=1)
    has_label = np.array([[label in own for label in classifier.labels] for own in truth])
    probabilities = classifier.predict_proba(new)
    assert probabilities[has_label].mean() == pytest.approx(0.8, abs=0.06)
    assert probabilities[~has_label].mean() == pytest.approx(0.2, abs=0.06)


def test_sigmoids_recover_the_slope_and_offset_of_each_label():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2))
    truth = rng.logistic(size=scores.shape) < scores * [0.5, 2] + [1, -1]
    fitted = fit_sigmoids(scores, truth, np.ones(len(scores)))
    np.testing.assert_allclose(fitted, [[0.5, 2], [1, -1]], atol=0.08)


def test_a_child_implies_its_parent_and_a_label_may_be_in_every_row():
    texts, cells = ["goal goal", "match match", "bank bank"], ["a/b|all", "a|all", "all"]
    refinement = refine(texts, cells)
    assert sets_of(refinement.classifier, texts[:1]) == [["a", "a/b", "all"]]
    assert refinement.targets() == ["a|a/b|all", "a|all", "all"]
    assert len(refinement.cross_validate(3)) == 3


def test_a_sheet_with_several_labels_makes_the_model_multi_label():
    own = {"goal bank": "sport|money"}
    assert refine(["goal", "bank"], ["sport", "money"], labels=own).classifier.multi_label


def test_a_multi_label_result_teaches_only_linear(command, save):
    texts, sets = reviews(300)
    names = ("food", "price", "staff")
    save("keywords.txt", "".join(f"{name}###*{name}\n" for name in names))
    save("corpus.txt", "\n".join(texts))
    options = ["--multi-label", "--other", "misc"]
    assert command("train", "keywords.txt", "corpus.txt", "out.csv", "first", *options).status == 0
    assert "--using linear" in command("refine", "out.csv", "second", "--using", "stack").error()
    assert command("refine", "out.csv", "second", "--cv", 2).status == 0
    for classifier in (Classifier("second"), Classifier("first", "second")):
        pairs = zip(sets_of(classifier, texts), sets, strict=True)
        assert np.mean([found == (own or ["misc"]) for found, own in pairs]) > 0.9


def test_a_large_result_is_sampled_but_keeps_small_categories_and_their_shares(monkeypatch):
    monkeypatch.setattr(selection, "MOST_ROWS", 200)
    texts, gold = pile()
    rows = refine(texts, gold, [1.0] * len(texts), labels={texts[-1]: "none"}).rows
    assert np.bincount(rows.labels[rows.weights > 0]).tolist() == [121, 40, 40]
    totals = np.bincount(rows.labels[:-1], rows.weights[:-1])
    assert totals == pytest.approx(np.array([599, 40, 40]) * 200 / 679)
    backwards = refine(texts[::-1], gold[::-1], [1.0] * len(texts), labels={texts[-1]: "none"})
    assert backwards.rows.weights[::-1].tolist() == rows.weights.tolist()
    assert refine(texts, [label or "none" for label in gold]).rows.weights.all()


@pytest.mark.parametrize("using", ["linear", "stack", pytest.param("fasttext", marks=NEEDS_TORCH)])
def test_a_teacher_of_format_1_passes_on_no_long_numbers(using, tmp_path):
    texts, labels = ["请打13812345678 call 13812345678", "足球比赛 goal"] * 5, ["a", "b"] * 5
    teacher = train({"a": ["call"], "b": ["goal"]}, texts).classifier.model
    tokenizer = teacher.featurizer.tokenizer
    tokenizer.settings = replace(tokenizer.settings, legacy=True)
    assert teacher.to_data()["text"]["legacy"]
    refine(texts, labels, teacher=teacher, using=using).classifier.save(tmp_path / "m")
    assert b"call" in (tmp_path / "m").read_bytes()
    assert b"13812" not in (tmp_path / "m").read_bytes()


def test_xgboost_without_libomp_is_not_called_a_damaged_model(command, save, monkeypatch, tmp_path):
    pytest.importorskip("xgboost", reason="needs the extra 'stack'")
    write_table("gold.csv", ["goal", "bank"], ["sport", "money"])
    training = ["refine", "gold.csv", "m", "--gold-column", "label", "--using", "stack"]
    training += ["--combiner", "xgboost"]
    assert command(*training).status == 0
    save("broken/xgboost.py", "raise ValueError('libxgboost.dylib could not be loaded')")
    monkeypatch.delitem(sys.modules, "xgboost")
    monkeypatch.syspath_prepend(tmp_path / "broken")
    for arguments in (training, ["predict", "m", "goal"]):
        message = command(*arguments).error()
        assert "brew install libomp" in message
        assert "damaged" not in message


def test_the_options_are_in_the_signature(refusal):
    for function in (refine, refine_files):
        for name in inspect.signature(function).parameters:
            assert f"    {name}: " in function.__doc__
        assert inspect.signature(function).parameters["using"].default == "linear"
    assert "did you mean 'epochs'" in refusal(refine, ["a"], ["b"], epoch=2)
