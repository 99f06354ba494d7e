"""Dense vectors that gensim learns from the training texts."""

import copy
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar
from zlib import crc32

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.base.extras import require
from keyboost.refine.blocks.block import Block
from keyboost.refine.estimators import NETWORK
from keyboost.refine.options import RefineOptions
from keyboost.settings import TextSettings
from keyboost.text.normalising import normalise_text
from keyboost.text.tokens import Tokenizer

SIZE = 100
EPOCHS = 20
# With more than one worker, gensim's result depends on how its threads happen to run.
PARAMETERS = {"vector_size": SIZE, "epochs": EPOCHS, "min_count": 2, "workers": 1}


class _Vectors(Block):
    libraries = ("gensim",)

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.tokenizer = Tokenizer(TextSettings.from_data(data["text"]))
        self.row_of = {term: row for row, term in enumerate(data["terms"].split(" "))}

    @staticmethod
    def _train(model: Any, documents: list[Any], options: RefineOptions) -> dict[str, Any]:
        model.build_vocab(documents)
        if not len(model.wv):
            raise KeyboostError(
                "no word occurs twice in the labelled texts, so no vectors can be learnt; "
                "give more rows, or leave out --blocks"
            )
        model.train(documents, total_examples=len(documents), epochs=EPOCHS)
        terms = " ".join(model.wv.index_to_key)
        return {"text": asdict(options.text), "terms": terms, "vectors": model.wv.vectors}


class Word2Vec(_Vectors):
    """The mean of the vectors of a text's terms."""

    @classmethod
    def learn(cls, texts: Sequence[str], options: RefineOptions) -> dict[str, Any]:
        model = require("gensim.models", "stack").Word2Vec(seed=options.seed, **PARAMETERS)
        return cls._train(model, _documents(texts, Tokenizer(options.text)), options)

    def transform(self, texts: Sequence[str]) -> Floats:
        means, row_of = np.zeros((len(texts), SIZE)), self.row_of
        for mean, terms in zip(means, _documents(texts, self.tokenizer), strict=True):
            if rows := [row_of[term] for term in terms if term in row_of]:
                mean[:] = self.data["vectors"][rows].mean(axis=0)
        return means


class _Doc2Vec(_Vectors):
    """Training texts get inferred vectors too, so that they look like new texts."""

    estimators = (NETWORK,)
    mode: ClassVar[str]
    scratch_names: ClassVar[tuple[str, ...]]

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self._model = self._untrained(sorted_vocab=False)
        counts = zip(self.row_of, data["counts"], strict=True)
        self._model.build_vocab_from_freq(dict(counts))
        # Copying into gensim's arrays checks the shapes, which its compiled code does not.
        self._model.wv.vectors[:], self._model.syn1neg[:] = data["vectors"], data["output"]

    @classmethod
    def learn(cls, texts: Sequence[str], options: RefineOptions) -> dict[str, Any]:
        tagged = require("gensim.models.doc2vec", "stack").TaggedDocument
        documents = _documents(texts, Tokenizer(options.text))
        model = cls._untrained(seed=options.seed)
        data = cls._train(model, [tagged(terms, [k]) for k, terms in enumerate(documents)], options)
        counts = [int(model.wv.get_vecattr(term, "count")) for term in model.wv.index_to_key]
        return {**data, "counts": counts, "output": model.syn1neg}

    def transform(self, texts: Sequence[str]) -> Floats:
        """gensim's `infer_vector`, made repeatable: the original is seeded by Python's `hash`."""
        step = getattr(require("gensim.models.doc2vec", "stack"), f"train_document_{self.mode}")
        model = copy.copy(self._model)  # Threads share the arrays, but not the generator.
        model.random = np.random.RandomState()
        rates = np.linspace(model.alpha, model.min_alpha, EPOCHS).tolist()
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, "f4")}
        # Left to make its own scratch arrays, gensim frees them before it writes to them.
        scratch = {name: np.zeros(SIZE, np.float32) for name in self.scratch_names}
        vectors = np.zeros((len(texts), 1, SIZE), np.float32)
        for vector, terms in zip(vectors, _documents(texts, self.tokenizer), strict=True):
            model.random.seed(crc32(" ".join(terms).encode()))
            for rate in rates:
                step(model, terms, [0], rate, doctag_vectors=vector, **frozen, **scratch)
        return vectors[:, 0].astype(np.float64)

    @classmethod
    def _untrained(cls, **more: Any) -> Any:
        models = require("gensim.models", "stack")
        return models.Doc2Vec(dm=cls.mode == "dm", **PARAMETERS, **more)


class DistributedBagOfWords(_Doc2Vec):
    mode = "dbow"
    scratch_names = ("work",)


class DistributedMemory(_Doc2Vec):
    mode = "dm"
    scratch_names = ("work", "neu1")


def _documents(texts: Sequence[str], tokenizer: Tokenizer) -> list[list[str]]:
    return [tokenizer.terms(normalise_text(text, tokenizer.settings.legacy)) for text in texts]
