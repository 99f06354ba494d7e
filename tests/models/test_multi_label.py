"""A multi-label model through `Classifier` and `keyboost predict`."""

import csv
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import keyboost
from keyboost import Classifier
from keyboost.models.set_ranking import THRESHOLD

TWO = "味道很好吃，就是排队等位太久"
TREE = {
    "菜品": ["上菜"],
    "菜品/口味": ["味道", "好吃", "难吃", "!洗手间"],
    "菜品/价格": ["价格", "人均", "贵", "!贵州"],
    "服务": ["服务", "态度", "店员"],
    "环境": ["环境", "装修", "洗手间"],
}


@pytest.fixture(scope="module")
def reviews(repository):
    return pd.read_csv(repository / "resources/review_corpus.csv")


@pytest.fixture(scope="module")
def texts(reviews):
    return [*reviews["text"], "", "zzz"]


@pytest.fixture(scope="module")
def train(repository, texts):
    def train(keywords=repository / "resources/review_keywords.txt", **settings):
        return keyboost.train(keywords, texts, multi_label=True, **settings)

    return train


@pytest.fixture(scope="module")
def training(train):
    return train()


@pytest.fixture(scope="module")
def model(training, tmp_path_factory):
    path = tmp_path_factory.mktemp("reviews") / "model.pkl"
    training.classifier.save(path)
    return path


def as_sets(cells):
    return [set(filter(None, cell.split("|"))) for cell in cells]


def ranked(classifier, probabilities, least):
    pairs = zip(classifier.labels, probabilities.tolist(), strict=True)
    return sorted((pair for pair in pairs if pair[1] >= least), key=lambda pair: -pair[1])


def test_the_stored_model_gives_the_labels_of_training(training, model, texts):
    predicted = training.predictions().predicted
    assert {0, 1, 2} <= set(map(len, as_sets(predicted)))
    for classifier in (Classifier(model), pickle.loads(pickle.dumps(training.classifier))):
        assert classifier.multi_label
        assert classifier.label(texts).predicted == predicted


@pytest.mark.parametrize("min_confidence", [0, 0.85])
def test_a_text_gets_every_label_that_is_likely_enough(model, texts, min_confidence):
    classifier = Classifier(model)
    probabilities = classifier.predict_proba(texts)
    assert probabilities.sum(axis=1).max() > 1 >= probabilities.max()
    rankings = classifier.predict_texts(texts, min_confidence=min_confidence)
    cells = classifier.label(texts, min_confidence).predicted
    for text, row, ranking, cell in zip(texts, probabilities, rankings, cells, strict=True):
        expected = ranked(classifier, row, max(THRESHOLD, min_confidence))
        assert ranking == expected
        assert cell == "|".join(label for label, _ in expected)
        alone = classifier.predict_text(text, min_confidence=min_confidence)
        assert dict(alone) == pytest.approx(dict(expected))


def test_confidence_is_the_probability_of_the_whole_set(model, reviews):
    classifier = Classifier(model)
    frame = classifier.label(reviews["text"]).to_frame()
    rows = zip(frame.itertuples(), classifier.predict_proba(reviews["text"]), strict=True)
    for row, probabilities in rows:
        chances = dict(zip(classifier.labels, probabilities, strict=True))
        left_out = [label for label in chances if label not in row.predicted.split("|")]
        factors = [1 - p if label in left_out else p for label, p in chances.items()]
        assert row.confidence == pytest.approx(np.prod(factors))
        assert row.runner_up == max(left_out, key=chances.get)


def test_a_text_without_evidence_has_no_label(model):
    classifier = Classifier(model)
    assert classifier.predict_texts(["", None, "zzz"], top_n=3) == [[], [], []]
    assert classifier.label(["zzz"]).to_frame().iloc[0].tolist() == ["", 0, "", ""]
    assert classifier.label([]).predicted == classifier.predict_texts([]) == []


def test_predict_prints_the_labels_that_apply_or_the_top_ones(command, model):
    every = ranked(Classifier(model), Classifier(model).predict_proba([TWO])[0], 0)
    assert {label for label, _ in every[:2]} == {"口味", "排队"}
    for options, count in [((), 2), (("--top", 1), 1), (("--top", 4), 4), (("--top", 9), 6)]:
        pairs = [f"{label}\t{probability:.4f}" for label, probability in every[:count]]
        assert command("predict", model, TWO, *options).out == "\t".join([TWO, *pairs]) + "\n"


def test_explain_gives_each_label_its_own_keywords(command, model):
    blocks = command("predict", model, TWO, "--explain").out.split("  for ")[1:]
    keywords = {
        block.split()[0]: {line.split()[-1] for line in block.splitlines() if " keyword " in line}
        for block in blocks
    }
    assert keywords == {"口味": {"味道", "好吃"}, "排队": {"排队", "等位"}}
    explanation = Classifier(model).explain(TWO, "排队")
    assert explanation.probability == dict(Classifier(model).predict_text(TWO))["排队"]
    assert explanation.rival == ""


def test_streaming_gives_the_labels_of_training(command, training, model, texts, save):
    predicted, lines = training.predictions().predicted, "".join(f"{text}\n" for text in texts)
    out = command("predict", model, stdin=lines).out
    assert [line.split("\t")[1] for line in out.split("\n")[:-1]] == predicted

    command("predict", model, "--input", save("in.txt", lines), "--output", "out.csv", "--top", 2)
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["predicted"] for row in rows] == predicted
    pairs = [row for row in rows if "|" in row["predicted"]]
    assert all(row["predicted"].startswith(f"{row['label_1']}|{row['label_2']}") for row in pairs)


def test_models_vote_by_their_mean(command, train, model, reviews, sample_model, tmp_path):
    second = train(features="characters").classifier
    second.save("second.pkl")
    Classifier(model, "second.pkl").save("vote.pkl")
    vote, texts = Classifier("vote.pkl"), reviews["text"]
    mean = (Classifier(model).predict_proba(texts) + second.predict_proba(texts)) / 2
    assert vote.predict_texts(texts) == [ranked(vote, row, THRESHOLD) for row in mean]
    printed = command("predict", model, TWO, "--with", "second.pkl").out
    assert set(printed.split("\t")[1::2]) == {"口味", "排队"}
    assert "multi-label" in command("predict", model, TWO, "--with", sample_model).error()


def test_other_names_the_texts_without_a_label(train, training, texts):
    named = train(other="其他")
    expected = [cell or "其他" for cell in training.predictions().predicted]
    assert named.predictions().predicted == named.classifier.label(texts).predicted == expected
    rankings = named.classifier.predict_texts(texts)
    assert ["|".join(label for label, _ in ranking) for ranking in rankings] == expected
    # There is no evidence for "other" as such, so it is explained against the nearest category.
    explanation = named.classifier.explain("排队", "其他")
    assert explanation.rival == "排队"
    assert explanation.reasons[0].weight < 0


def test_given_label_sets_stand_in_the_result(train, reviews, save):
    given = reviews[::3]
    assert "无" in set(given["aspects"])
    sheet = save(
        "sheet.csv", given[["text", "aspects"]].to_csv(index=False, header=["text", "label"])
    )
    expected = [own - {"无"} for own in as_sets(given["aspects"])]
    by_text = (dict(zip(given["text"], own, strict=True)) for own in (given["aspects"], expected))
    for labels in (sheet, *by_text):
        frame = train(labels=labels).to_frame().loc[given.index]
        assert as_sets(frame["predicted"]) == expected
        assert frame["confidence"].to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("iters", [0, 5])
def test_a_child_implies_its_parent_and_vetoes_hold(train, texts, iters):
    training = train(TREE, iters=iters, labels={texts[0]: "菜品/口味"})
    vetoed = ["洗手间的味道很重，菜也难吃", "贵州菜人均五十"]
    sets = as_sets([*training.predictions().predicted, *training.classifier.label(texts).predicted])
    assert sum("菜品/口味" in own for own in sets) > 20
    assert all("菜品" in own for own in sets if own & {"菜品/口味", "菜品/价格"})
    taste, price = map(dict, training.classifier.predict_texts(vetoed, top_n=9))
    assert "菜品/口味" not in taste
    assert "菜品/价格" not in price
    assert "环境" in taste


def test_zero_rounds_give_the_keyword_search(train, texts, repository):
    lines = (repository / "resources/review_keywords.txt").read_text("utf-8").split()
    words = {name: own.split("|") for name, own in (line.split("###") for line in lines)}
    search = [{name for name in words if any(w in text for w in words[name])} for text in texts]
    training = train(iters=0)
    assert as_sets(training.predictions().predicted) == search
    assert as_sets(training.classifier.label(texts).predicted) == search
    assert {size.label: size.after for size in training.sizes() if size.label} == {
        name: sum(name in own for own in search) for name in words
    }
