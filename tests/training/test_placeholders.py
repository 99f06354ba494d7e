"""Texts that a corpus repeats many times."""

import pytest

import keyboost

pytestmark = pytest.mark.filterwarnings("error")

LETTER = "感谢您的来信，我们已经收到您的反馈，{}将在三个工作日内给您回复"


@pytest.fixture(scope="module")
def titles(sample):
    return [line.split("_!_")[3] for line in sample.lines]


@pytest.mark.parametrize(
    "filler", ["(空)", "暂无内容", "N/A", "[No abstract available]", LETTER.format("")]
)
def test_a_placeholder_gets_no_label(sample, titles, tmp_path, filler):
    training = keyboost.train(sample.keywords, titles + [filler] * 200)
    labels = training.predictions().predicted
    assert set(labels[len(titles) :]) == {""}
    assert labels[: len(titles)].count("") < 5

    training.classifier.save(tmp_path / "model.pkl")
    classifier = keyboost.Classifier(tmp_path / "model.pkl")
    assert classifier.predict_text(filler) == []
    assert classifier.predict_texts([filler]) == [[]]


def test_form_letters_that_differ_in_a_number_get_no_label(sample, titles):
    letters = [LETTER.format(f"编号{number}，") for number in range(200)]
    labels = keyboost.train(sample.keywords, titles + letters).predictions().predicted
    assert set(labels[len(titles) :]) == {""}


def test_a_placeholder_that_shares_a_word_with_a_category_gets_no_label(make_corpus):
    corpus, filler = make_corpus({"a": 200, "b": 200}), "[No abstract available]"
    for row in (corpus.gold == "a").nonzero()[0][:30]:
        corpus.texts[row] += " abstract"
    corpus.texts.extend([filler] * 200)
    assert corpus.labels()[-1] == ""
    assert corpus.labels(other="rest")[-1] == "rest"
    assert corpus.labels(label_all=True)[-1] == "a"
    assert corpus.labels(labels={filler: "b"})[-1] == "b"


@pytest.mark.parametrize("has_keyword", [False, True])
def test_copies_of_a_real_text_keep_its_label(make_corpus, has_keyword):
    corpus = make_corpus({"a": 200, "b": 200, "c": 200}, own=0.7)
    before = corpus.train().predictions()
    rows = [n for n, found in enumerate(before.matched_keywords) if bool(found) == has_keyword][:5]
    corpus.texts.extend(corpus.texts[row] for row in rows * 300)
    assert corpus.labels().tolist() == before.predicted + corpus.gold[rows].tolist() * 300
