"""What --encoder adds to training: embeddings of the keywords, and of the texts or a sample."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.problem import Problem
from keyboost.bayes.scoring import normalise
from keyboost.models.bayes_model import BayesModel
from keyboost.models.encoded import EncodedModel, without_blanks
from keyboost.settings import Options
from keyboost.text.normalising import is_unspaced
from keyboost.training.preparing import Prepared
from keyboost.vectors.cache import embed_cached
from keyboost.vectors.choice import choose_encoder, open_encoder
from keyboost.vectors.protocol import Encoder

logger = logging.getLogger(__name__)

# A corpus with up to this many tokens is embedded whole. One core takes about two minutes for it.
WHOLE_TOKENS = 600_000
# A larger one has enough words for naive Bayes to learn from a sample with this many tokens.
SAMPLE_TOKENS = 300_000
# With many labels the sample grows, so that each label has this many texts, up to a limit.
TEXTS_PER_LABEL, MOST_TEXTS = 100, 50_000
TEXTS_MEASURED = 500
# Encoders are trained on sentences, so each keyword is also embedded in one.
ENGLISH_SENTENCE, CHINESE_SENTENCE = "This is about {}.", "这是关于{}的。"


def with_encoder(corpus: Prepared, options: Options) -> tuple[Problem, Callable[..., BayesModel]]:
    """The problem with any embeddings that the options ask for, and the kind of model to build.

    The model keeps the encoder only if the whole corpus was embedded.
    """
    problem = corpus.problem
    if options.encoder is None or not options.iters:
        return problem, BayesModel
    by_fold = [texts.tolist() for texts in problem.split(np.array(corpus.texts, object))]
    # The start of each fold is a random sample, whatever the order of the corpus's rows.
    examples = _starts(by_fold, TEXTS_MEASURED / problem.size)
    encoder = open_encoder(choose_encoder(str(options.encoder), _joined(examples)), options.device)
    sample = _starts(by_fold, _share_to_embed(encoder, _joined(examples), problem))
    texts, name = _joined(sample), encoder.settings.name
    if is_whole := len(texts) == problem.size:
        logger.info(f"Encoder: {name}")
    else:
        logger.info(f"Encoder: {name}, on a sample of {len(texts):,}; the model will not need it")

    vectors = without_blanks(embed_cached(encoder, texts, options.progress), texts)
    parts = np.split(vectors, np.cumsum([len(own) for own in sample[:-1]], dtype=np.intp))
    folds = [fold._replace(vectors=own) for fold, own in zip(problem.folds, parts, strict=True)]
    offsets = _keyword_offsets(encoder, corpus, vectors.mean(axis=0))
    problem = replace(problem, folds=folds, keyword_offsets=offsets)
    return problem, partial(EncodedModel.with_encoder, encoder) if is_whole else BayesModel


def _share_to_embed(encoder: Encoder, examples: list[str], problem: Problem) -> float:
    tokens = problem.size * float(np.mean(encoder.count_tokens(examples)))
    if tokens <= WHOLE_TOKENS:
        return 1.0
    fewest = min(TEXTS_PER_LABEL * problem.n_labels, MOST_TEXTS)
    return max(SAMPLE_TOKENS / tokens, fewest / problem.size)


def _keyword_offsets(encoder: Encoder, corpus: Prepared, corpus_centre: Floats) -> Floats:
    """Shape (dimensions, labels): the mean embedding of a label's keywords, less all labels'."""
    keywords = [rule.keyword for rule in corpus.featurizer.rules.rules]
    words = [keyword.text for keyword in keywords]
    sentences = [
        (CHINESE_SENTENCE if any(map(is_unspaced, word)) else ENGLISH_SENTENCE).format(word)
        for word in words
    ]
    vectors = (embed_cached(encoder, words) + embed_cached(encoder, sentences)) / 2
    # The encoder reads a whole phrase, so it has no need of the words that stand in for one.
    shares = normalise(corpus.problem.rules.votes.T * [not own.stands_in for own in keywords])
    means, has_keywords = shares @ vectors, shares.any(axis=1)
    centre = means[has_keywords].mean(axis=0) if has_keywords.sum() > 1 else corpus_centre
    offsets: Floats = ((means - centre).T * has_keywords).astype(np.float32)
    return offsets


def _starts(by_fold: Sequence[Sequence[str]], share: float) -> list[Sequence[str]]:
    return [texts[: int(np.ceil(share * len(texts)))] for texts in by_fold]


def _joined(by_fold: Sequence[Sequence[str]]) -> list[str]:
    return [text for texts in by_fold for text in texts]
