"""--encoder, with the smallest public encoder that can tell topics apart."""

import json
import shutil
import sqlite3

import numpy as np
import pytest

import keyboost

pytest.importorskip("sentence_transformers", reason="needs the extra 'neural'")

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding

from keyboost.vectors.cache import embed_cached
from keyboost.vectors.choice import choose_encoder, open_encoder
from keyboost.vectors.transformer import SentenceTransformerEncoder as Encoder

KEYWORDS = {"food": ["recipe"], "sport": ["football"], "space": ["astronomy"]}
TOPICS = {
    "food": "a recipe for apple pie|easy soup recipe|roast the chicken with garlic|"
    "how long to boil pasta|bake bread at home|fried rice and eggs",
    "sport": "football season opens|women's football final|the striker scored twice|"
    "tennis champion retires|coach praises his goalkeeper|basketball playoffs tonight",
    "space": "a telescope sees distant galaxies|the moons of Jupiter|black holes collide|"
    "a comet passes the sun|new planet orbits a star|how the nebula formed",
}
TEXTS = [text for texts in TOPICS.values() for text in texts.split("|")]
GOLD = [label for label in TOPICS for _ in range(6)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/keyboost/embeddings.sqlite"


@pytest.fixture(scope="module")
def folder(public_encoder, tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder")
    SentenceTransformer(public_encoder).save(str(path))
    return path


def opened(folder):
    return open_encoder(choose_encoder(str(folder), []))


def test_meaning_labels_texts_that_share_no_word_even_where_no_keyword_occurs(folder):
    predicted = keyboost.train(KEYWORDS, [*TEXTS, "", "?!"], encoder=folder).predictions().predicted
    assert predicted[-2:] == ["", ""]
    assert np.mean(np.array(predicted[:-2]) == GOLD) > 0.75
    assert predicted[12:18].count("space") >= 4
    assert np.mean(np.array(keyboost.train(KEYWORDS, TEXTS).predictions().predicted) == GOLD) < 0.6


def test_the_saved_model_predicts_the_same_in_a_new_process(folder, python, tmp_path):
    classifier = keyboost.train(KEYWORDS, TEXTS, encoder=folder).classifier
    classifier.save(tmp_path / "model.pkl")
    texts = ["Saturn's rings", "grilled salmon"]
    model = "__import__('keyboost').Classifier('model.pkl')"
    script = f"print({model}.predict_proba({texts}).tolist())"
    reloaded = json.loads(python("-c", script).out)
    np.testing.assert_allclose(reloaded, classifier.predict_proba(texts), atol=1e-5)
    assert [classifier.predict_text(text)[0][0] for text in texts] == ["space", "food"]
    assert classifier.explain(texts[0]).reasons[0].kind == "encoder"


def test_a_second_run_embeds_only_what_is_new(folder, cache, monkeypatch):
    keyboost.train(KEYWORDS, TEXTS, encoder=folder)
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(
        Encoder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts)
    )
    keyboost.train({**KEYWORDS, "food": ["recipe", "soup"]}, TEXTS, encoder=folder)
    assert embedded[1:] == ["soup", "This is about soup."]  # after the probe
    assert b"apple pie" not in cache.read_bytes()


def test_a_changed_encoder_is_noticed(folder, cache, tmp_path, refusal):
    own = shutil.copytree(folder, tmp_path / "own")
    keyboost.train(KEYWORDS, TEXTS, encoder=own).classifier.save(tmp_path / "model.pkl")
    model = SentenceTransformer(str(own))
    next(model.parameters()).data.neg_()
    model.save(str(tmp_path / "other"))
    shutil.rmtree(own)
    shutil.move(tmp_path / "other", own)

    assert "has changed" in refusal(keyboost.Classifier, tmp_path / "model.pkl")
    keyboost.train(KEYWORDS, TEXTS, encoder=own)
    [(stored,)] = sqlite3.connect(cache).execute("SELECT count(*) FROM embeddings")
    assert stored == 2 * (len(TEXTS) + 2 * len(KEYWORDS))


def test_an_encoder_that_brings_code_is_refused_and_none_runs(folder, tmp_path, refusal):
    own = shutil.copytree(folder, tmp_path / "own")
    (own / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: ...")
    modules = json.loads((own / "modules.json").read_text())
    modules[0]["type"] = "custom.Module"
    (own / "modules.json").write_text(json.dumps(modules))
    assert "cannot load" in refusal(keyboost.train, KEYWORDS, TEXTS, encoder=own)
    assert not (tmp_path / "ran").exists()


def test_embeddings_are_the_librarys_whatever_else_is_in_the_batch(folder):
    encoder, texts = opened(folder), [*TEXTS, "", "word " * 60]
    together = encoder.embed(texts)
    expected = SentenceTransformer(str(folder)).encode(texts, normalize_embeddings=True)
    assert (together * expected).sum(axis=1).min() > 0.999
    alone = np.concatenate([encoder.embed([text]) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert encoder.embed([]).shape == (0, 384)
    assert encoder.count_tokens(["apple pie", "word " * 500, "a\ud800"]) == [4, 128, 4]


def test_a_model_whose_encoder_is_stored_in_bfloat16_opens_again(folder, tmp_path):
    SentenceTransformer(str(folder)).to(torch.bfloat16).save(str(tmp_path / "half"))
    training = keyboost.train(KEYWORDS, TEXTS, encoder=tmp_path / "half")
    training.classifier.save(tmp_path / "model.pkl")
    reloaded = keyboost.Classifier(tmp_path / "model.pkl")
    assert reloaded.label(TEXTS).predicted == training.predictions().predicted


def test_a_new_length_limit_gets_new_embeddings(folder, tmp_path):
    text = ["football " * 40 + "a recipe for apple pie " * 12]
    model = SentenceTransformer(str(folder))
    model.max_seq_length = 40  # The probe is shorter, so it does not show the change.
    model.save(str(tmp_path / "short"))
    whole, short = opened(folder), opened(tmp_path / "short")
    np.testing.assert_allclose(whole.probe, short.probe, atol=1e-6)

    first, second = embed_cached(whole, text), embed_cached(short, text)
    np.testing.assert_array_equal(second, short.embed(text))
    assert first[0] @ second[0] < 0.9


def test_an_encoder_of_static_word_vectors_works_too(folder, tmp_path):
    model = SentenceTransformer(str(folder))
    words = model[0].auto_model.get_input_embeddings().weight.detach()
    static = SentenceTransformer(modules=[StaticEmbedding(model.tokenizer, words)])
    static.save(str(tmp_path / "static"))
    expected = static.encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(opened(tmp_path / "static").embed(TEXTS), expected, atol=1e-5)
