"""What goes into a network, and where it runs."""

import gzip
import logging

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the extra 'neural'")

from keyboost import KeyboostError
from keyboost.refine.neural.batches import MOST_BATCH_TOKENS, group_by_length
from keyboost.refine.neural.tokens import MOST_TOKENS, sequence_settings, tokens_of
from keyboost.refine.neural.vectors import read_vectors
from keyboost.settings import TextSettings
from keyboost.text.tokens import Tokenizer
from keyboost.vectors.runtime import choose_device, loading

NUMBER_OF = {"足球": 2, "nba": 3, "inves*": 4}


def tokens(text, kind, **settings):
    return tokens_of(text, Tokenizer(sequence_settings(TextSettings(**settings), kind)))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("characters", "华 为 5g* 手 机 . inves* like* c++* . 好"),
        ("words", "华为 5g 手机 . investors like c++ . 好"),
    ],
)
def test_mixed_text_keeps_its_order(kind, expected):
    assert tokens("。華為５G手机！！Investors like C++. 好。", kind) == expected.split()


def test_text_settings_apply():
    found = tokens("北京 的 大学生", "words", segmenter="whitespace", stop_words=("的",))
    assert found == ["北京", "大学生"]


def test_a_long_text_is_cut():
    assert len(tokens("足球。" * 1000, "characters")) == MOST_TOKENS


def test_batches_hold_like_lengths_and_bounded_tokens():
    lengths = np.array([2, MOST_BATCH_TOKENS, 9, 1, 8, 3], float)
    assert [rows.tolist() for rows in group_by_length(lengths, 2)] == [[1], [2, 4], [5, 0], [3]]


@pytest.mark.parametrize("header", ["", "5 2\n", "\ufeff5 2\r\n"])
@pytest.mark.parametrize("name", ["vectors.txt", "vectors.txt.gz"])
def test_reads_the_first_vector_of_each_token(tmp_path, header, name):
    content = f"{header}足球 1 2 \r\nNBA 3 4\n\nnba 0 0\ninvestor 5 6\n".encode() + b"\xe8\xb6 7 8"
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    vectors = read_vectors(tmp_path / name, NUMBER_OF)
    assert {n: vector.tolist() for n, vector in vectors.items()} == {
        2: [1, 2],
        3: [3, 4],
        4: [5, 6],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b"", "a vector for no token"),
        (b"other 1 2\n", "a vector for no token"),
        (b"nba 0 0\n", "a vector for no token"),
        (b"nba\n", "line 1 of"),
        (b"some plain text\n", "line 1 of"),
        (b"2 2\nother 1 2\nnba 1\n", "line 3 of"),
        (b"nba 1 nan\n", "line 1 of"),
        (b"1 2\nnba " + np.float32([0.1, -3]).tobytes(), "line 2 of"),
    ],
)
def test_a_bad_vector_file_gets_one_line(tmp_path, content, message):
    if content is not None:
        (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(KeyboostError, match=message) as caught:
        read_vectors(tmp_path / "vectors", NUMBER_OF)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("name", ["gpu", "cuda:99", "meta", ""])
def test_an_unusable_device_gets_one_line(name):
    with pytest.raises(KeyboostError, match=r"^the device .* or mps$"):
        choose_device(name)


def test_without_a_connection_it_fails_at_once(monkeypatch, capfd):
    transformers = pytest.importorskip("transformers", reason="needs the extra 'neural'")

    def unreachable(url):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", unreachable)
    level = logging.getLogger("transformers").level
    with pytest.raises(KeyboostError, match="cannot be reached"), loading("no/model") as offline:
        assert offline
        transformers.AutoModel.from_pretrained("no/model", local_files_only=offline)
    assert capfd.readouterr() == ("", "")
    assert logging.getLogger("transformers").level == level
