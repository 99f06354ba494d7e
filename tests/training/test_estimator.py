import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

from keyboost import Classifier, KeywordClassifier

ALONE = {"pet": ["pet"], "pet/cat": ["cat"], "pet/dog": ["dog"], "car": ["car"]}


@pytest.fixture(scope="module")
def tree(sample):
    """The sample's keywords, with a parent that is a label too and that no gold row has."""
    return [*sample.keywords.read_text("utf-8").splitlines(), "体育###冠军|比赛"]


def test_it_gives_the_labels_of_training_whatever_y_says(sample, sample_labels):
    texts = pd.Series(sample.texts, index=range(1000, 1000 - len(sample.texts), -1))
    fitted = KeywordClassifier(sample.keywords).fit(texts, sample.gold[::-1])
    assert fitted.predict(texts).tolist() == fitted.labels_.tolist() == sample_labels


def test_probabilities_follow_classes():
    keywords = {"pet/dog": ["dog"], "pet food": ["kibble"], "car": ["car"]}
    texts = ["dog runs", "dog naps", "kibble bag", "kibble tin", "car wash", "car park"]
    fitted = KeywordClassifier(keywords).fit(texts)
    probabilities = fitted.predict_proba([*texts, None])
    assert fitted.classes_.tolist() == sorted(keywords)
    assert (fitted.classes_[probabilities[:-1].argmax(axis=1)] == fitted.predict(texts)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), [1] * 6 + [0])
    assert fitted.predict([None]).tolist() == [""]


def test_it_clones_and_works_in_a_pipeline(sample):
    column = FunctionTransformer(lambda table: table["text"])
    pipeline = clone(make_pipeline(column, KeywordClassifier(sample.keywords, iters=3)))
    table = pd.DataFrame({"text": sample.texts})
    assert pipeline.get_params()["keywordclassifier__iters"] == 3
    assert cross_val_score(pipeline, table, sample.gold, cv=3).min() > 0.7


def test_it_saves_and_pickles(sample, sample_labels, tmp_path):
    fitted = KeywordClassifier(sample.keywords).fit(sample.texts)
    fitted.save(tmp_path / "model.pkl")
    assert Classifier(tmp_path / "model.pkl").label(sample.texts).predicted == sample_labels
    assert pickle.loads(pickle.dumps(fitted)).predict(sample.texts).tolist() == sample_labels


def test_it_must_be_fitted_and_takes_one_column(sample, refusal):
    estimator = KeywordClassifier(sample.keywords)
    with pytest.raises(NotFittedError):
        estimator.predict(["足球"])
    assert "one column" in refusal(estimator.fit, pd.DataFrame({"text": sample.texts}))


@pytest.mark.parametrize(
    ("y", "labels", "probabilities"),
    [
        (  # The parent's share goes to its children, and no evidence gives the shares in training.
            ["pet/cat", "pet/dog", "car", "car"],
            ["pet/cat", "pet", "car", ""],
            [[0, 1, 0], [0, 1 / 2, 1 / 2], [1, 0, 0], [1 / 3, 1 / 3, 1 / 3]],
        ),
        (  # Children count as their parent.
            ["pet", "pet", "car", "none"],
            ["pet", "pet", "car", "none"],
            [[0, 0, 1], [0, 0, 1], [1, 0, 0], [0, 1, 0]],
        ),
        (  # Names are read as in a gold column.
            ["Cat", "Dog", "Car", float("nan")],
            ["Cat", "pet", "Car", ""],
            [[0, 0, 1, 0], [0, 0, 1 / 2, 1 / 2], [0, 1, 0, 0], [1, 0, 0, 0]],
        ),
    ],
)
def test_it_answers_in_the_classes_of_y(y, labels, probabilities):
    fitted = KeywordClassifier(ALONE, iters=0).fit(["a cat", "a dog", "a car", "rain"], y)
    texts = ["my cat", "my pet", "my car", "snow"]
    assert fitted.classes_.tolist() == sorted(set(pd.Series(y).fillna("")))
    assert fitted.predict(texts).tolist() == labels
    np.testing.assert_allclose(fitted.predict_proba(texts), probabilities, atol=1e-12)


def test_numbers_are_paired_with_categories_by_their_texts():
    texts, y = ["a cat", "a dog", "a car", "rain"] * 3, [5, 9, 7, 2] * 3
    fitted = KeywordClassifier(ALONE, iters=0).fit(texts, y)
    assert fitted.labels_.tolist() == y
    assert fitted.predict(["my car", "snow", "my dog"]).tolist() == [7, 2, 9]


def test_y_never_changes_the_model(sample, sample_model, tmp_path):
    y = np.random.default_rng(0).permutation(np.unique(sample.gold, return_inverse=True)[1])
    KeywordClassifier(sample.keywords).fit(sample.texts, y).save(tmp_path / "model.pkl")
    assert (tmp_path / "model.pkl").read_bytes() == sample_model.read_bytes()


@pytest.mark.parametrize("y", [[0, 0], ["x", "y"]])
def test_a_y_that_says_nothing_is_ignored(y):
    fitted = KeywordClassifier(ALONE, iters=0)
    assert fitted.fit_predict(["a cat", "a car"], y).tolist() == ["pet/cat", "car"]
    assert fitted.classes_.tolist() == sorted(ALONE)


def test_a_y_of_the_wrong_shape_is_refused(refusal):
    texts = ["a cat", "a car"]
    assert "each of the 2 texts" in refusal(KeywordClassifier(ALONE).fit, texts, ["car"])
    assert "multi_label=True" in refusal(KeywordClassifier(ALONE).fit, texts, np.eye(2))
    several = KeywordClassifier(ALONE, multi_label=True)
    assert "y has 2 columns" in refusal(several.fit, texts, np.eye(2))
    assert "'bus'" in refusal(several.fit, texts, pd.DataFrame(np.eye(2), columns=["car", "bus"]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("none", ["", "none", "无"])
def test_cross_validated_probabilities_with_a_parent_and_no_category(sample, tree, none):
    # Leaf names sort differently from whole paths, and each word for none sorts differently too.
    texts = [*sample.texts, *["?", "zzz"] * 10]
    y = np.array([*(label.split("/")[1] for label in sample.gold), *[none] * 20])
    estimator, folds = KeywordClassifier(tree), KFold(2, shuffle=True, random_state=0)
    probabilities = cross_val_predict(estimator, texts, y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (np.unique(y)[probabilities.argmax(axis=1)] == y).mean() > 0.6

    # cross_val_predict gives `fit` numbers, and cross_val_score gives it the names.
    of_gold = probabilities[y[:, np.newaxis] == np.unique(y)].clip(np.finfo(float).eps)
    scores = cross_val_score(estimator, texts, y, cv=folds, scoring="neg_log_loss")
    assert scores.mean() == pytest.approx(np.log(of_gold).mean())


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_it_votes_even_on_texts_that_it_cannot_label(sample, tree, voting):
    voters = [
        ("plain", KeywordClassifier(sample.keywords)),
        ("tree", KeywordClassifier(tree, min_confidence=0.9)),
        ("words", KeywordClassifier(sample.keywords, features="words")),
    ]
    ensemble = VotingClassifier(voters, voting=voting).fit(sample.texts, sample.gold)
    assert ensemble.score(sample.texts, sample.gold) > 0.8
    assert set(ensemble.predict(["", "zzz"])) <= set(sample.gold)


def test_it_is_a_base_for_stacking(sample, tree):
    stack = StackingClassifier([("keywords", KeywordClassifier(tree))], cv=2)
    assert stack.fit(sample.texts, sample.gold).score(sample.texts, sample.gold) > 0.8


def test_a_grid_search_over_numpy_values_saves_a_model_that_opens(sample, tmp_path):
    grid = {
        "iters": np.arange(0, 4, 3),
        "min_df": np.arange(2, 3),
        "max_df": np.float32([0.8]),
        "min_token_length": np.arange(1, 2),
        "features": np.array(["both"]),
        "leaves_only": np.array([True]),
    }
    estimator = KeywordClassifier(sample.keywords, jobs=-1)
    search = GridSearchCV(estimator, grid, cv=2, error_score="raise").fit(sample.texts, sample.gold)
    assert search.best_params_["iters"] == 3
    search.best_estimator_.save(tmp_path / "model.pkl")
    saved = Classifier(tmp_path / "model.pkl").label(sample.texts).predicted
    assert saved == search.predict(sample.texts).tolist()


def test_several_labels_give_an_indicator_matrix():
    texts = ["cat in a car", "a dog", "rain", "a pet"]
    sets = [{"car", "pet", "pet/cat"}, {"pet", "pet/dog"}, set(), {"pet"}]
    binarizer = MultiLabelBinarizer()
    y = binarizer.fit_transform(sets)
    fitted = KeywordClassifier(ALONE, iters=0, multi_label=True).fit(texts)
    assert fitted.classes_.tolist() == binarizer.classes_.tolist()
    assert fitted.predict(texts).tolist() == fitted.labels_.tolist() == y.tolist()
    assert fitted.predict([]).shape == (0, 4)
    assert fitted.score(texts, y) == 1

    leaves = y[:, [0, 2, 3]]
    assert fitted.fit(texts, leaves).predict(texts).tolist() == leaves.tolist()
    named = pd.DataFrame({"dog": y[:, 3], "car": y[:, 0]})
    assert fitted.fit(texts, named).predict_proba(texts).tolist() == named.to_numpy().tolist()


def test_several_labels_cross_validate(sample):
    texts = [f"{one} {other}" for one, other in zip(sample.texts, sample.texts[::-1], strict=True)]
    y = MultiLabelBinarizer().fit_transform(zip(sample.gold, sample.gold[::-1], strict=True))
    estimator = KeywordClassifier(sample.keywords, multi_label=True)
    folds = KFold(2, shuffle=True, random_state=0)
    assert cross_val_predict(estimator, texts, y, cv=folds, method="predict_proba").shape == y.shape
    assert cross_val_score(estimator, texts, y, cv=folds, scoring="roc_auc").min() > 0.7
