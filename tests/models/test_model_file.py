import pickle
import pickletools
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyboost
from keyboost import Classifier
from keyboost.settings import METHODS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rounds", [0, 1, 5])
def test_the_saved_model_gives_every_row_its_label(sample, tmp_path, labels_in, method, rounds):
    result, model = tmp_path / "out.txt", tmp_path / "model.pkl"
    keyboost.train_files(sample.keywords, sample.corpus, result, model, rounds, method=method)
    classifier = Classifier(model)
    one_by_one = list(map(classifier.predict_text, sample.texts))
    for rankings in (one_by_one, classifier.predict_texts(sample.texts)):
        assert [ranking[0][0] if ranking else "" for ranking in rankings] == labels_in(result)


def test_the_file_names_no_code(sample_model):
    opcodes = {opcode.name for opcode, _, _ in pickletools.genops(sample_model.read_bytes())}
    assert not opcodes & {"GLOBAL", "STACK_GLOBAL", "REDUCE"}


def test_a_model_is_saved_again_as_it_was(sample_model, tmp_path):
    Classifier(sample_model).save(tmp_path / "again.pkl")
    assert (tmp_path / "again.pkl").read_bytes() == sample_model.read_bytes()


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_a_pickle_that_names_a_global_is_refused_and_nothing_runs(save, refusal, protocol):
    witness = save("witness.txt", "")

    class Remover:
        def __reduce__(self):
            return witness.unlink, ()

    content = pickle.dumps({"format": "keyboost model", "model": Remover()}, protocol)
    assert "names the code" in refusal(Classifier, save("model.pkl", content))
    assert witness.exists()
    pickle.loads(content)
    assert not witness.exists()


@pytest.mark.parametrize("share", [0, 0.0001, 0.5, 0.99999])
def test_a_truncated_model_is_refused(sample_model, save, refusal, share):
    content = sample_model.read_bytes()
    assert "damaged" in refusal(Classifier, save("cut.pkl", content[: int(share * len(content))]))


@pytest.mark.parametrize(
    "content", [b"sport###goal\n", pickle.dumps([1]), pickle.dumps({"format": "other"})]
)
def test_a_foreign_file_is_refused(save, refusal, content):
    assert "not a keyboost model" in refusal(Classifier, save("model.pkl", content))


@pytest.mark.parametrize("change", [{"version": 99}, {"kind": "not yet invented"}])
def test_a_newer_model_asks_for_an_upgrade(sample_model, save, refusal, change):
    newer = pickle.dumps(pickle.loads(sample_model.read_bytes()) | change)
    assert "upgrade" in refusal(Classifier, save("model.pkl", newer))


def test_what_is_no_file_is_refused(tmp_path, refusal):
    assert "cannot read the model" in refusal(Classifier, tmp_path / "missing.pkl")
    assert "train it again" in refusal(Classifier, tmp_path)
    assert "expected a file's path" in refusal(Classifier, None)


@given(st.data())
def test_a_changed_byte_is_refused(sample_model, tmp_path_factory, data):
    content = bytearray(sample_model.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.mktemp("changed") / "model.pkl"
    path.write_bytes(content)
    with pytest.raises(keyboost.KeyboostError):
        Classifier(path)


def test_zeroed_parameters_fail_the_checksum(sample_model, save, refusal):
    content = sample_model.read_bytes()
    assert pickle.loads(content)["checksum"] == zlib.crc32(content[:-6]).to_bytes(4, "big")
    largest = max((one for _, one, _ in pickletools.genops(content) if type(one) is bytes), key=len)
    path = save("model.pkl", content.replace(largest, bytes(len(largest))))
    assert "checksum" in refusal(Classifier, path)


def nest_of_lists():
    nest = []
    for _ in range(40):
        nest = [nest, nest]
    return pickle.dumps({"format": "keyboost model", "version": 1, "kind": "bayes", "model": nest})


@pytest.mark.parametrize(
    "content",
    [
        b"\x80\x04Nr\xff\xff\xff\x0f.",
        nest_of_lists(),
        b"\x80\x05\x96" + (2**32).to_bytes(8, "little") + b".",
        b"\x80\x04\x8e" + (2**32).to_bytes(8, "little") + b".",
        b"\x80\x04})" + b"\x85" * 100_000 + b"Ns.",
    ],
    ids=["memo", "nest", "bytearray", "bytes", "tuples"],
)
def test_a_small_file_cannot_ask_for_much_memory(save, refusal, content):
    path = save("model.pkl", content)
    tracemalloc.start()
    message = refusal(Classifier, path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "not a keyboost model" in message
    assert peak < 5_000_000
