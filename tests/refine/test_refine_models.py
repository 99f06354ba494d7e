"""The learners, from Python."""

import pickle
import random
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from keyboost import Classifier, KeyboostError
from keyboost.base.threads import map_threads
from keyboost.refine import estimators
from keyboost.refine.examples import Examples
from keyboost.refine.options import BLOCKS, RefineOptions
from keyboost.refine.pairs import count_pairs
from keyboost.refine.splits import split
from keyboost.refine.stack import TFIDF_ESTIMATORS, out_of_fold_scores
from keyboost.refine.tfidf import Tfidf
from keyboost.refine.training import refine

needs_extra = pytest.mark.skipif(
    not all(map(find_spec, ("gensim", "xgboost", "cn2an"))), reason="needs the extra 'stack'"
)
TOPICS = {
    "money/bank": ["银行", "贷款", "利率", "存款", "罚金三千元", "loan"],
    "money/stock": ["股票", "涨停", "大盘", "证券", "市值5亿元", "shares"],
    "sport": ["足球", "比赛", "冠军", "球队", "教练", "goal"],
}
FILLER = ["今天", "我们", "消息", "发布", "最新", "news", "today"]
LEARNERS = [
    pytest.param({}, id="linear"),
    pytest.param({"using": "stack"}, id="stack"),
    pytest.param({"using": "stack", "blocks": tuple(BLOCKS)}, id="blocks", marks=needs_extra),
    pytest.param({"using": "stack", "combiner": "xgboost"}, id="xgboost", marks=needs_extra),
]


def corpus(rows, seed=0):
    rng = random.Random(seed)
    labels = rng.choices(list(TOPICS), k=rows)
    return [" ".join(rng.sample(TOPICS[c], 2) + rng.sample(FILLER, 3)) for c in labels], labels


def labels_of(classifier, texts):
    return classifier.label(texts).predicted


@pytest.mark.parametrize("settings", LEARNERS)
def test_it_learns_and_predicts_the_same_in_a_new_process(settings, tmp_path):
    classifier = refine(*corpus(120), **settings).classifier
    texts, gold = corpus(30, seed=1)
    assert labels_of(classifier, texts) == gold
    assert classifier.predict_texts(["", "！？", "zzzz"]) == [[], [], []]
    expected = classifier.predict_proba(texts)
    assert expected.sum(axis=1) == pytest.approx(1)
    assert classifier.predict_proba(texts[7:8])[0] == pytest.approx(expected[7], abs=1e-9)

    classifier.save(tmp_path / "one")
    refine(*corpus(120), **settings).classifier.save(tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()

    script = (
        "import pickle, sys, keyboost\n"
        "p = keyboost.Classifier(sys.argv[1]).predict_proba(pickle.load(sys.stdin.buffer))\n"
        "pickle.dump((p, 'sklearn' in sys.modules), sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", script, tmp_path / "one"]
    run = subprocess.run(command, input=pickle.dumps(texts), capture_output=True, check=True)
    loaded, imports_sklearn = pickle.loads(run.stdout)
    np.testing.assert_allclose(loaded, expected, rtol=0, atol=1e-12)
    assert not imports_sklearn or "combiner" in settings  # XGBoost imports it.


@pytest.mark.parametrize("settings", LEARNERS)
def test_categories_with_fewer_rows_than_folds(settings):
    texts, labels = corpus(60)
    classifier = refine([*texts, "火箭 卫星 发射"], [*labels, "space"], **settings).classifier
    assert labels_of(classifier, ["火箭 卫星 发射", "足球 冠军"]) == ["space", "sport"]

    tiny = refine(["red red apple", "blue blue sky"], ["a", "b"], **settings)
    assert labels_of(tiny.classifier, ["red apple", "blue sky"]) == ["a", "b"]
    assert tiny.cross_validate(5) == ["b", "a"]


@pytest.mark.parametrize("settings", LEARNERS[1:])
def test_the_stack_stays_at_chance_on_random_labels(settings):
    """Each text has words of its own and a copy, so any leak would make the stack sure of them."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(1500)]
    texts = [" ".join(rng.sample(words, 8)) for _ in range(400)]
    labels = rng.choices("ab", k=len(texts))
    classifier = refine(texts[:200] * 2, labels[:200] * 2, **settings).classifier
    unseen = classifier.label(texts[200:])
    assert np.mean(np.array(unseen.predicted) == labels[200:]) == pytest.approx(0.5, abs=0.1)
    assert np.mean(unseen.confidence) < 0.67


@pytest.mark.parametrize("estimator", TFIDF_ESTIMATORS, ids=lambda estimator: estimator.name)
def test_no_fold_sees_its_own_rows_or_their_copies(estimator):
    texts = [f"{number} {number + 5000}" for number in range(400)] * 2
    labels = np.tile(np.random.default_rng(0).integers(2, size=400), 2)
    examples = Examples(texts, labels, np.ones(800), [("a",), ("b",)])
    rows = Tfidf.learn(texts, RefineOptions())[1]
    seen = estimators.train(estimator, rows, examples, 0).scores(rows)
    held_out = out_of_fold_scores(estimator, rows, examples, 0)
    assert np.mean(seen.argmax(axis=1) == labels) == 1
    assert np.mean(held_out.argmax(axis=1) == labels) == pytest.approx(0.5, abs=0.08)


def test_folds_spread_each_category():
    labels = np.array([0] * 10 + [1] * 5)
    folds = split(list("abcdefghijklmno"), labels, 5, seed=3)
    assert [sorted(labels[own]) for _, own in folds] == [[0, 0, 1]] * 5
    assert all(sorted([*seen, *own]) == list(range(15)) for seen, own in folds)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize("estimator", [*TFIDF_ESTIMATORS, estimators.NETWORK], ids=lambda e: e.name)
def test_stored_arrays_score_as_scikit_learn_does(estimator, n_labels):
    rng = np.random.default_rng(0)
    features, labels = rng.random((60, 8)) * (rng.random((60, 8)) < 0.5), np.arange(60) % n_labels
    examples = Examples([""] * 60, labels, np.ones(60), [(name,) for name in "abc"[:n_labels]])
    ours = estimators.train(estimator, features, examples, 0).scores(features) / estimator.scale

    library = pytest.importorskip(f"sklearn.{estimator.module}")
    model = getattr(library, estimator.name)(**estimator.parameters)
    model.random_state = 0
    if estimator is estimators.LOGISTIC:
        model.alpha = 0.05 / 60
    model.fit(features, labels, sample_weight=examples.weights)
    theirs = getattr(model, "decision_function", None) or model.predict_log_proba
    scores = theirs(features)
    leads = scores[:, np.newaxis] if scores.ndim == 1 else scores[:, 1:] - scores[:, :1]
    np.testing.assert_allclose(ours[:, 1:] - ours[:, :1], leads, atol=1e-4)


def test_tfidf_is_scikit_learns():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts, options = ["red red apple", "blue sky", "red sky at night"], {"features": "words"}
    tfidf = refine(texts, list("aba"), **options).classifier.model.tfidf
    peer = TfidfVectorizer(sublinear_tf=True, vocabulary=tfidf.terms.terms).fit(texts)
    probe = ["sky red red new", "night"]
    expected = peer.transform(probe).toarray()
    np.testing.assert_allclose(tfidf.transform(probe).toarray(), expected, atol=1e-6)


def test_pairs_stay_within_a_chinese_text_and_skip_stop_words():
    part = count_pairs(["好好 Ａ", "english", "的人"], stop_words=["的"])
    rows = [
        {term: n for term, n in zip(part.terms, row, strict=True) if n}
        for row in part.counts.toarray()
    ]
    assert rows == [{"␣": 1, "a": 1, "好好": 1, "好␣": 1, "␣a": 1}, {}, {}]


def test_reasons_add_up_to_the_log_odds():
    classifier = refine(*corpus(90)).classifier
    (_, best), (_, second) = classifier.predict_text("今天 足球 贷款", top_n=2)
    total = sum(reason.weight for reason in classifier.explain("今天 足球 贷款").reasons)
    assert total == pytest.approx(np.log(best / second), abs=1e-4)


def test_unsure_rows_are_left_out_and_own_labels_go_on_top():
    texts, labels = corpus(90)
    texts, labels = [*texts, "火箭 卫星", "篮球 扣篮"], [*labels, "sport", "money/bank"]
    own = {"篮球 扣篮": "sport", "基金 净值": "stock"}
    refinement = refine(texts, labels, [0.9] * 90 + [0.2, 0.2], labels=own)
    assert refinement.rows.weights[-4:].tolist() == pytest.approx([0.81, 0, 3, 3])
    predicted = labels_of(refinement.classifier, ["火箭", *own])
    assert predicted == ["", "sport", "money/stock"]


def test_voting_averages_and_a_model_without_evidence_abstains():
    first = refine(["red apple", "blue sky"], ["a", "b"]).classifier
    second = refine(["red wine", "green apple"], ["b", "a"], using="stack").classifier
    both = pickle.loads(pickle.dumps(Classifier(first.model, second.model)))
    mean = (first.predict_proba(["red"]) + second.predict_proba(["red"])) / 2
    assert both.predict_proba(["red"]) == pytest.approx(mean)
    assert both.predict_proba(["sky", "zzz"]) == pytest.approx(first.predict_proba(["sky", "zzz"]))
    with pytest.raises(KeyboostError, match="same categories"):
        Classifier(first.model, refine(["x", "y"], ["a", "c"]).classifier.model)


@needs_extra
@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("罚款一千万元，退还贰佰元", [1e7, 200]),
        ("共计１,２３４.５元和3000余元", [1234.5, 3000]),
        ("30余万元、两万五千块钱、1.2万亿美元、一点五亿元", [3e5, 25000, 1.2e12, 1.5e8]),
        ("百万元 萬元 $2.5 million, £40", [1e6, 1e4, 2.5e6, 40]),
        ("2017年3月，三个人，" + "9" * 400 + "元", []),
    ],
)
def test_amounts_are_read(text, amounts):
    from keyboost.refine.blocks.amounts import find_amounts

    assert find_amounts(text) == pytest.approx(amounts)


@needs_extra
def test_amount_statistics():
    from keyboost.refine.blocks.amounts import Amounts

    rows = np.expm1(Amounts({}).transform(["一百元和300元", "没有"]))
    assert rows == pytest.approx(np.array([[2, 400, 100, 300, 200, 200, 100], [0] * 7]))


@needs_extra
@pytest.mark.parametrize("combiner", ["logistic", "xgboost"])
def test_amounts_decide_what_words_cannot(combiner):
    amounts = (10 ** np.random.default_rng(0).uniform(3, 4, 400)).astype(int)
    texts = [f"盗窃{amount}元" for amount in amounts]
    labels = np.where(amounts > 3500, "large", "small")
    settings = {"using": "stack", "features": "words", "combiner": combiner}

    def accuracy(*blocks):
        classifier = refine(texts[:300], labels[:300], blocks=blocks, **settings).classifier
        return np.mean(labels_of(classifier, texts[300:]) == labels[300:])

    assert accuracy() < 0.7 < 0.85 < accuracy("amounts")


@needs_extra
@pytest.mark.parametrize("name", ["DistributedBagOfWords", "DistributedMemory", "Word2Vec"])
def test_vectors_bring_a_topic_together(name):
    from keyboost.refine.blocks import vectors

    rng, topics = random.Random(0), np.arange(200) % 2
    texts = [" ".join(str(topic * 500 + rng.randrange(150)) for _ in range(40)) for topic in topics]
    block_type = getattr(vectors, name)
    rows = block_type(block_type.learn(texts[:160], RefineOptions())).transform(texts)
    centres = np.array([rows[:160][topics[:160] == topic].mean(axis=0) for topic in (0, 1)])
    nearest = np.linalg.norm(rows[160:, np.newaxis] - centres, axis=2).argmin(axis=1)
    assert np.mean(nearest == topics[160:]) > 0.9


@needs_extra
def test_document_vectors_too_few_for_their_terms_are_refused(tmp_path, refusal):
    classifier = refine(*corpus(60), using="stack", blocks=("dbow",)).classifier
    data = classifier.model.blocks["dbow"].data
    data["output"] = data["output"][:2]
    classifier.save(tmp_path / "model.pkl")
    assert "damaged" in refusal(Classifier, tmp_path / "model.pkl")


@needs_extra
@pytest.mark.parametrize("name", ["dbow", "dm"])
def test_threads_may_share_document_vectors(name):
    texts, labels = corpus(200)
    block = refine(texts, labels, using="stack", blocks=(name,)).classifier.model.blocks[name]
    alone = block.transform(texts)
    for shared in map_threads(block.transform, [texts] * 4, jobs=4):
        np.testing.assert_array_equal(shared, alone)
