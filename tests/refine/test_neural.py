"""Every network, bert included, on the sample corpus."""

# ruff: noqa: E402
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra 'neural'")
transformers = pytest.importorskip("transformers", reason="needs the extra 'neural'")

from keyboost import Classifier, KeyboostError
from keyboost.files import ReadOptions, read_corpus
from keyboost.refine.examples import Examples
from keyboost.refine.neural import bert, networks, scratch, trainer
from keyboost.refine.options import NETWORKS, RefineOptions

ROOT = Path(__file__).parents[2]
ALL = (*NETWORKS, "bert")
UNEVEN_TEXTS = [
    "球",
    "火箭发射成功。卫星进入轨道！航天员即将出舱",
    "iPhone 15 和 5G手机, which is better? 龘",
    "股市大跌" * 300,
    "红烧肉。" * 60,
]
TWO_ROWS = Examples(["足球", "股票"], np.array([0, 2]), np.ones(2), [("a",), ("b",), ("c",)])


@pytest.fixture(scope="module")
def sample():
    """360 rows to train on and 120 to test on, in eight even categories."""
    corpus = read_corpus(ROOT / "resources/sample_corpus.txt", ReadOptions())
    names, labels = np.unique(corpus.gold, return_inverse=True)
    paths = [tuple(name.split("/")) for name in names.tolist()]
    examples = Examples(list(corpus.texts), labels, np.ones(len(labels)), paths)
    return examples.take(np.arange(360)), examples.take(np.arange(360, 480))


@pytest.fixture(scope="module")
def encoder(sample, tmp_path_factory):
    """The folder of a tiny BERT with random weights, which knows the sample's characters."""
    folder = tmp_path_factory.mktemp("encoder")
    characters = sorted(set("".join(sample[0].texts).lower()) - {" "})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "nba", *characters]
    (folder / "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def fit(encoder):
    def fit(name, examples, **choices):
        options = RefineOptions(using=name, jobs=1, **{"epochs": 8} | choices)
        if name != "bert":
            return scratch.fit(examples, options)
        with pytest.MonkeyPatch.context() as patch:  # Random weights need larger steps.
            patch.setattr(bert, "RECIPE", bert.RECIPE._replace(learning_rate=5e-3))
            return bert.fit(examples, replace(options, encoder=options.encoder or str(encoder)))

    return fit


@pytest.fixture(scope="module")
def models(fit, sample):
    return {name: fit(name, sample[0]) for name in ALL}


def accuracy(model, examples):
    return np.mean(model.probabilities(examples.texts).argmax(axis=1) == examples.labels)


def test_the_options_list_every_network():
    assert tuple(networks.NETWORKS) == NETWORKS


@pytest.mark.parametrize("name", ALL)
def test_learns_well_above_the_chance_of_an_eighth(models, sample, name):
    assert accuracy(models[name], sample[1]) > 0.7


@pytest.mark.parametrize("name", ALL)
def test_padding_changes_nothing(models, name):
    together = models[name].probabilities(UNEVEN_TEXTS)
    alone = [models[name].probabilities_of(text) for text in UNEVEN_TEXTS]
    np.testing.assert_allclose(together, alone, atol=1e-5)
    np.testing.assert_allclose(together.sum(axis=1), 1)


@pytest.mark.parametrize("name", ALL)
def test_a_text_with_no_known_token_gets_zeros(models, name):
    unknown = ["", " ", "龘。龘", "，？", "\ud800", "жук"]
    assert not models[name].probabilities(unknown).any()
    assert models[name].probabilities([*unknown, "足球"]).any(axis=1).tolist()[-2:] == [False, True]


def test_predicts_the_same_in_a_new_process(models, encoder, tmp_path):
    for name, model in models.items():
        Classifier(model).save(tmp_path / name)
    assert str(encoder).encode() not in (tmp_path / "bert").read_bytes()
    program = (
        "import json, sys, keyboost; texts = json.load(sys.stdin); print(json.dumps("
        "[keyboost.Classifier(path).predict_proba(texts).tolist() for path in sys.argv[1:]]))"
    )
    command = [sys.executable, "-c", program, *(tmp_path / name for name in models)]
    run = subprocess.run(
        command, input=json.dumps(UNEVEN_TEXTS), capture_output=True, text=True, cwd=ROOT
    )
    assert run.stderr == ""
    expected = [model.probabilities(UNEVEN_TEXTS) for model in models.values()]
    np.testing.assert_allclose(json.loads(run.stdout), expected, atol=1e-5)


@pytest.mark.parametrize("name", ALL)
def test_two_rows_are_enough(fit, name):
    model = fit(name, TWO_ROWS, epochs=30)
    assert accuracy(model, TWO_ROWS) == 1
    assert model.probabilities_of("球")[1] == 0, "a category without rows is never guessed"


@pytest.mark.parametrize("name", ["textcnn", "bert"])
def test_texts_without_words_are_refused(fit, name):
    with pytest.raises(KeyboostError, match="0 of 2 texts have a word"):
        fit(name, replace(TWO_ROWS, texts=["", "！"]))


def test_the_seed_decides_and_leaves_the_callers_alone(fit):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (fit("textcnn", TWO_ROWS, seed=seed) for seed in (1, 1, 2))
    assert (first.probabilities(["球"]) == again.probabilities(["球"])).all()
    assert (first.probabilities(["球"]) != other.probabilities(["球"])).any()
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()


@pytest.mark.parametrize(("weights", "label"), [([1, 0.05], 0), ([0.05, 1], 2)])
def test_the_heavier_of_two_clashing_rows_wins(fit, weights, label):
    clashing = replace(TWO_ROWS, texts=["足球", "足球"], weights=np.array(weights))
    assert fit("fasttext", clashing, epochs=20).probabilities_of("足球").argmax() == label


def test_validation_takes_a_tenth_of_each_category_but_spares_a_rare_one():
    labels = np.repeat([0, 1, 2], [400, 200, 9])
    training, validation = trainer.split(labels, np.arange(609), np.random.default_rng(0))
    assert np.bincount(labels[validation], minlength=3).tolist() == [40, 20, 0]
    assert sorted([*training, *validation]) == list(range(609))


def test_stops_early_and_keeps_the_best_epoch(fit, sample, monkeypatch):
    errors, seen = iter([0.5, 0.3, 0.4, 0.4, 0.4, 0.1]), []

    def validate(network, texts, examples):
        seen.append(network.embed.weight.clone())
        return next(errors)

    monkeypatch.setattr(trainer, "LEAST_VALIDATION_ROWS", 1)
    monkeypatch.setattr(trainer, "_validate", validate)
    model = fit("textcnn", sample[0])
    assert len(seen) == 2 + trainer.PATIENCE
    assert torch.equal(model.network.embed.weight, seen[1])


def test_validates_on_rows_that_it_did_not_train_on(fit, sample, monkeypatch, caplog):
    shuffled = replace(sample[0], labels=np.random.default_rng(0).permutation(sample[0].labels))
    monkeypatch.setattr(trainer, "LEAST_VALIDATION_ROWS", 1)
    with caplog.at_level("INFO", trainer.logger.name):
        fit("fasttext", shuffled)
    assert max(record.args[-1] for record in caplog.records) < 0.4


def test_starts_from_word_vectors(fit, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("足球 1 0 -1\n股票 0 1 0\n", encoding="utf-8")
    model = fit("textcnn", TWO_ROWS, vectors=path, epochs=1)
    football = model.network.embed.weight[model.number_of["足球"]]
    assert torch.cosine_similarity(football, torch.tensor([1.0, 0, -1]), dim=0) > 0.99


def test_the_default_encoder_follows_the_language():
    assert bert.default_encoder(["goal", "shares", "5G手机"]) == bert.CHINESE_ENCODER
    assert bert.default_encoder(["goal"] * 20 + ["5G手机"]) == bert.ENGLISH_ENCODER


def test_bert_normalises_what_its_tokenizer_cannot_read(models):
    assert models["bert"].read("ＮＢＡ籃球") == models["bert"].read("nba篮球")


def changed_copy(encoder, folder, **settings):
    for file in encoder.iterdir():
        (folder / file.name).write_bytes(file.read_bytes())
    config = json.loads((folder / "config.json").read_text()) | settings
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "gpt2"}, "expected a text encoder"),
        ({"num_hidden_layers": 2}, "has no weights for encoder.layer.1"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "cannot load the model"),
    ],
)
def test_an_unfit_encoder_gets_one_line(fit, encoder, tmp_path, capfd, settings, message):
    with pytest.raises(KeyboostError, match=message) as caught:
        fit("bert", TWO_ROWS, encoder=changed_copy(encoder, tmp_path, **settings))
    assert "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_code_named_by_a_folder_or_a_model_file_is_not_run(fit, encoder, tmp_path):
    (tmp_path / "own.py").write_text("raise SystemExit('the code ran')")
    settings = {
        "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"},
        "attn_implementation": "own",
        "_attn_implementation_internal": "own",
        "_name_or_path": str(tmp_path),
    }
    data = fit("bert", TWO_ROWS, encoder=changed_copy(encoder, tmp_path, **settings)).to_data()
    data["config"] = json.dumps(json.loads(data["config"]) | settings)
    model = bert.BertModel.from_data(data)
    assert type(model.network.encoder) is transformers.BertModel
    assert accuracy(model, TWO_ROWS) == 1
