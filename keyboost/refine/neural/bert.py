"""Fine-tuning a pretrained encoder. The model file holds all of it, so it opens offline."""

import json
import logging
from typing import Any

import torch
from torch import Tensor, nn

from keyboost.base.errors import KeyboostError
from keyboost.base.extras import require
from keyboost.categories.tree import CategoryPath
from keyboost.refine.examples import Examples
from keyboost.refine.neural.batches import TokenIds
from keyboost.refine.neural.layers import Head, mean_pool
from keyboost.refine.neural.model import NeuralModel
from keyboost.refine.neural.trainer import Recipe, train
from keyboost.refine.options import RefineOptions
from keyboost.text.normalising import is_unspaced, normalise_text
from keyboost.vectors.runtime import loading, seeded

logger = logging.getLogger(__name__)
transformers = require("transformers", "neural")
tokenizers = require("tokenizers", "neural")

CHINESE_ENCODER = "google-bert/bert-base-chinese"
ENGLISH_ENCODER = "distilbert/distilbert-base-uncased"
# The Chinese encoder reads some English, but the English one reads no Chinese, so this is low.
LEAST_CHINESE_SHARE = 0.1
# Within the ranges that Devlin et al. (2019) advise.
RECIPE = Recipe(learning_rate=5e-5, epochs=2, batch_rows=32, mixed_precision=True)
DROPOUT = 0.1
# The start of a text usually shows its topic, and attention costs the square of the length.
MOST_TOKENS = 256
# Kinds of encoder that fetch compiled code from the hub when they are built.
FETCHING_CODE = ("mra", "yoso")
# Unless these are fixed, a configuration could name code on the hub for a model or its attention.
LOCAL_CODE_ONLY = {"trust_remote_code": False, "attn_implementation": "eager"}


class Bert(nn.Module):
    """The mean of an encoder's last states, which suits encoders with no trained [CLS] too."""

    def __init__(self, encoder: Any, n_labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = Head(encoder.config.hidden_size, n_labels, DROPOUT)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=tokens, attention_mask=mask.long())[0]
        logits: Tensor = self.head(mean_pool(states, mask))
        return logits


class BertModel(NeuralModel):
    kind = "bert"

    def __init__(
        self, paths: list[CategoryPath], encoder: Any, tokenizer: Any, unknown: int | None
    ) -> None:
        """`unknown` is the tokenizer's number for what it cannot read."""
        self.paths = paths
        self.network = Bert(encoder, len(paths))
        self.config = encoder.config
        self.tokenizer = tokenizer
        self.unknown = unknown

    def read(self, text: str) -> TokenIds:
        text = text.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.
        tokens = self.tokenizer.encode(text)
        if self.unknown in tokens.ids:  # bert-base-chinese knows "nba", but not "NBA".
            text = normalise_text(text, legacy=True)  # Character references stay, as above.
            tokens = self.tokenizer.encode(text)
        spans = zip(tokens.ids, tokens.offsets, strict=True)
        known = "".join(text[start:end] for token, (start, end) in spans if token != self.unknown)
        return tokens.ids if any(map(str.isalnum, known)) else []

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {
            "config": self.config.to_json_string(use_diff=False),
            "tokenizer": self.tokenizer.to_str(),
            "unknown": self.unknown,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "BertModel":
        config = _encoder_config(json.loads(data["config"]))
        encoder = transformers.AutoModel.from_config(config, **LOCAL_CODE_ONLY).float()
        tokenizer = tokenizers.Tokenizer.from_str(data["tokenizer"])
        model = cls(list(map(tuple, data["paths"])), encoder, tokenizer, data["unknown"])
        model.load_weights(data)
        return model


def fit(examples: Examples, options: RefineOptions) -> BertModel:
    name = options.encoder or default_encoder(examples.texts)
    logger.info("Fine-tuning %s (see --encoder)", name)
    with seeded(options.seed, options.jobs):
        model = _open_pretrained(name, examples.paths)
        train(model, examples, RECIPE, options)
    return model


def default_encoder(texts: list[str]) -> str:
    chinese = sum(any(map(is_unspaced, text[:MOST_TOKENS])) for text in texts)
    return CHINESE_ENCODER if chinese >= LEAST_CHINESE_SHARE * len(texts) else ENGLISH_ENCODER


def _open_pretrained(name: str, paths: list[CategoryPath]) -> BertModel:
    with loading(name) as offline:
        source = {"local_files_only": offline, "trust_remote_code": False}
        config = _encoder_config(transformers.AutoConfig.from_pretrained(name, **source).to_dict())
        encoder, report = transformers.AutoModel.from_pretrained(
            name, config=config, output_loading_info=True, **(source | LOCAL_CODE_ONLY)
        )
        # The library would go on with random weights. The pooler is the one part we do not use.
        if lacking := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"it has no weights for {min(lacking)}")
        encoder.config.name_or_path = ""  # A model file that is passed on should name no folder.
        wrapper = transformers.AutoTokenizer.from_pretrained(name, **source)
        tokenizer = wrapper.backend_tokenizer
        tokenizer.no_padding()
        # RoBERTa's first two positions hold no token.
        positions = getattr(config, "max_position_embeddings", torch.inf) - 2
        tokenizer.enable_truncation(min(MOST_TOKENS, positions))
        return BertModel(paths, encoder.float(), tokenizer, wrapper.unk_token_id)


def _encoder_config(settings: dict[str, Any]) -> Any:
    """Turn untrusted settings into the configuration of an encoder built into transformers."""
    kind = settings["model_type"]
    config_class = transformers.CONFIG_MAPPING[kind]
    if (
        config_class not in transformers.MODEL_FOR_MASKED_LM_MAPPING
        or config_class.sub_configs
        or settings.get("is_encoder_decoder")
        or kind in FETCHING_CODE
    ):
        raise KeyboostError(
            f"the encoder is of type {kind!r}; expected a text encoder like BERT, RoBERTa or "
            f"DistilBERT, such as --encoder {CHINESE_ENCODER}"
        )
    # Private settings and quantisation can name code too.
    public = {key: value for key, value in settings.items() if not key.startswith("_")}
    public.pop("quantization_config", None)
    return config_class(**public)
