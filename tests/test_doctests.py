"""Runs the example in every docstring of the package."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

from keyboost import KeyboostError

ROOT = Path(__file__).parent.parent
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("keyboost/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]
FROM_EXTRAS = {"cn2an", "gensim", "sentence_transformers", "torch", "transformers", "xgboost"}


def skip_if_an_extra_is_absent(error):
    cause = error.__cause__ if isinstance(error, KeyboostError) else error
    if isinstance(cause, ModuleNotFoundError) and cause.name in FROM_EXTRAS:
        pytest.skip(f"needs {cause.name}, from an extra")


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        module = import_module(name)
    except (ImportError, KeyboostError) as error:
        skip_if_an_extra_is_absent(error)
        raise

    class Runner(doctest.DocTestRunner):
        def report_unexpected_exception(self, out, test, example, exc_info):
            skip_if_an_extra_is_absent(exc_info[1])
            super().report_unexpected_exception(out, test, example, exc_info)

    runner = Runner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    outcomes = [runner.run(test) for test in doctest.DocTestFinder().find(module)]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0
