"""What `import keyboost`, `help()` and a type checker show."""

import inspect
import pydoc
import re
from dataclasses import fields

import pytest

import keyboost
from keyboost.settings import Options

CALLS = [
    (keyboost.train, ("keywords.txt", ["text"])),
    (keyboost.train_files, ("keywords.txt", "corpus.txt", "result.csv")),
    (keyboost.KeywordClassifier, ("keywords.txt",)),
]


def test_a_bare_import_shows_the_api_and_loads_nothing_heavy(python):
    outcome = python(
        "-c",
        "import keyboost, sys;"
        "print(*(name for name in dir(keyboost) if not name.startswith('_')));"
        "print('numpy' in sys.modules, keyboost.__version__, keyboost.files.ReadOptions().header)",
    )
    names, rest = outcome.out.splitlines()
    assert set(names.split()) == {*keyboost.__all__, "files", "settings"}
    assert re.fullmatch(r"False \d+\.\d+\.\d+ True", rest)
    assert all(hasattr(keyboost, name) for name in dir(keyboost))
    assert not hasattr(keyboost, "trian")


@pytest.mark.parametrize("function", [function for function, _ in CALLS])
def test_help_shows_every_option_with_its_type_default_and_meaning(function):
    parameters = inspect.signature(function).parameters
    shown = pydoc.plain(pydoc.render_doc(function))
    for field in fields(Options):
        own = parameters[field.name]
        assert (own.annotation, own.default) == (field.type, field.default)
    for name, parameter in parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert re.search(rf"    {name}: [A-Z\"]", shown), name


@pytest.mark.parametrize(("function", "arguments"), CALLS)
def test_an_unknown_option_is_named(refusal, function, arguments):
    message = refusal(function, *arguments, min_dff=3)
    assert message == f"{function.__name__} has no option 'min_dff'; did you mean 'min_df'?"
    with pytest.raises(TypeError, match=r"no option 'zzz'; help\("):
        function(*arguments, zzz=3)


def test_a_type_checker_knows_the_options(repository, python, save):
    pytest.importorskip("mypy", reason="needs the extra 'lint'")
    right, wrong = [], []
    for function, arguments in CALLS:
        parameters = inspect.signature(function).parameters.values()
        required = dict(zip((own.name for own in parameters), arguments, strict=False))
        every = {own.name: own.default for own in parameters} | required
        for lines, settings in ((right, every), (wrong, {"iters": "3"}), (wrong, {"itres": 3})):
            given = ", ".join(f"{k}={v!r}" for k, v in (required | settings).items())
            lines.append(f"keyboost.{function.__name__}({given})")
    save("use.py", "\n".join(["import keyboost", *right, *wrong]))
    options = ("--follow-imports=silent", "--no-site-packages", "--ignore-missing-imports")
    outcome = python("-m", "mypy", *options, "use.py", MYPYPATH=str(repository))
    reported = set(map(int, re.findall(r"use\.py:(\d+): error", outcome.out)))
    assert reported == set(range(len(right) + 2, len(right) + len(wrong) + 2)), outcome.out
