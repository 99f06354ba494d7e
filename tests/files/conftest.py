import logging

import pytest

from keyboost.files import Predictions, write_result


@pytest.fixture(scope="session")
def label():
    """Write a result in which the rows have the given labels, or else all the label `a`."""

    def label(corpus, path, labels=None):
        size = len(corpus)
        labels = labels or ["a"] * size
        confidence = [0.9 if label else 0 for label in labels]
        predictions = Predictions(labels, confidence, [""] * size, [""] * size)
        write_result(path, [(corpus, predictions)])
        return path

    return label


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "keyboost")
    return caplog
