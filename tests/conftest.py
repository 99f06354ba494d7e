import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import keyboost
from keyboost.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parent.parent


class Sample(NamedTuple):
    keywords: Path
    corpus: Path
    lines: list[str]
    texts: list[str]
    gold: list[str]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def error(self):
        """The message of a user's mistake: exit status 2, and one line, which comes last."""
        *notes, message = self.err.splitlines()
        assert self.status == 2
        assert message.startswith("keyboost: error: ")
        assert not any("error" in note or "Traceback" in note for note in notes)
        return message


@pytest.fixture(scope="session", autouse=True)
def _checksums_outside_the_home_folder(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def sample():
    corpus = REPOSITORY / "resources/sample_corpus.txt"
    lines = corpus.read_text("utf-8").splitlines()
    rows = [line.split("_!_") for line in lines]
    texts, gold = [" ".join(row[3:]).strip() for row in rows], [row[2] for row in rows]
    return Sample(corpus.with_name("sample_keywords.txt"), corpus, lines, texts, gold)


@pytest.fixture(scope="session")
def sample_training(sample):
    return keyboost.train(sample.keywords, sample.texts)


@pytest.fixture(scope="session")
def sample_labels(sample_training):
    return sample_training.predictions().predicted


@pytest.fixture(scope="session")
def sample_model(sample_training, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "model.pkl"
    sample_training.classifier.save(path)
    return path


@pytest.fixture(scope="session")
def public_encoder():
    """The name of a small sentence encoder. Only a failed download skips the test."""
    pytest.importorskip("sentence_transformers", reason="needs the extra 'neural'")
    from huggingface_hub import hf_hub_download

    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        hf_hub_download(name, "model.safetensors")
    except OSError as error:
        pytest.skip(f"cannot download {name}: {error}")
    return name


@pytest.fixture
def save(tmp_path):
    """Write text or bytes, untranslated, to a new file."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def refusal():
    """The message with which a call is refused, which must be one line."""

    def refusal(function, *arguments, **settings):
        with pytest.raises(keyboost.KeyboostError) as caught:
            function(*arguments, **settings)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a keyboost command in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Outcome(run(list(map(str, arguments))), *capsys.readouterr())

    return command


@pytest.fixture
def start_python(tmp_path):
    """Start Python with pipes, from an empty folder. Keyword arguments join its environment."""

    def start_python(*arguments, **environment):
        return subprocess.Popen(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(REPOSITORY), "PYTHONUTF8": "1", **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    return start_python


@pytest.fixture
def python(start_python):
    """Run Python to its end."""

    def python(*arguments, stdin="", **environment):
        process = start_python(*arguments, **environment)
        out, err = process.communicate(stdin)
        return Outcome(process.returncode, out, err)

    return python


@pytest.fixture(scope="session")
def labels_in():
    """The labels of a text result."""

    def labels_in(path):
        lines = Path(path).read_bytes().decode().split("\n")[:-1]
        return [line.rpartition("\t")[2] for line in lines]

    return labels_in
