import logging

import pytest

from keyboost.errors import KeyboostError
from keyboost.files import Predictions, write_result


@pytest.fixture
def save(tmp_path):
    """Write text or bytes, untranslated, to a new file."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def label():
    """Write a result in which the rows have the given labels, or else all the label `a`."""

    def label(corpus, path, labels=None):
        size = len(corpus)
        predictions = Predictions(labels or ["a"] * size, [0.9] * size, [""] * size, [""] * size)
        write_result(path, [(corpus, predictions)])
        return path

    return label


@pytest.fixture
def refusal():
    """The message with which a call is refused, which must be one line."""

    def refusal(function, *arguments):
        with pytest.raises(KeyboostError) as caught:
            function(*arguments)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "keyboost")
    return caplog
