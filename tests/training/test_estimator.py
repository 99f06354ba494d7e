import inspect
import pickle
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from keyboost import Classifier, KeywordClassifier
from keyboost.settings import Options


def test_it_has_every_option_with_its_default():
    parameters = inspect.signature(KeywordClassifier).parameters
    ours = {name: own.default for name, own in parameters.items() if name != "keywords"}
    assert ours == {own.name: own.default for own in fields(Options)}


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
