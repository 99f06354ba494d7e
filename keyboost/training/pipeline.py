"""The training pipeline: keywords and texts in, a classifier and a label for each text out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Floats
from keyboost.base.checks import as_texts
from keyboost.base.frames import index_of, make_frame
from keyboost.base.signatures import signature_of
from keyboost.categories.taxonomy import KeywordSource
from keyboost.files import Predictions, ReadOptions
from keyboost.files.options import DEFAULT_OPTIONS
from keyboost.models.classifier import Classifier
from keyboost.models.ranking import Decisions
from keyboost.models.tasks import Task
from keyboost.settings import Options
from keyboost.training import diagnosis
from keyboost.training.fitting import fit
from keyboost.training.labelling import label_corpus
from keyboost.training.preparing import Prepared, build_featurizer, prepare
from keyboost.training.teaching import with_encoder

if TYPE_CHECKING:
    from pandas import DataFrame

# In characters. On less text, threads cost more time than they save.
FEWEST_FOR_THREADS = 100_000


class Sizes(list[diagnosis.Size]):
    """A list of (label, before, after): the number of texts by the keywords alone, and after EM."""

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with the columns `before` and `after`, indexed by label."""
        return make_frame(self, diagnosis.Size._fields).set_index("label")


@dataclass(frozen=True, repr=False)
class Training:
    """What `train` returns: the trained `classifier`, and the labels of the training texts.

    >>> import pandas as pd
    >>> texts = pd.Series(["a late goal", "the bank fell"], index=[7, 3])
    >>> training = train({"sport": ["goal"], "money": ["bank"]}, texts, iters=0)
    >>> training.to_frame()[["predicted", "matched_keywords"]]
      predicted matched_keywords
    7     sport             goal
    3     money             bank
    >>> training.sizes()
    [Size(label='money', before=1, after=1), Size(label='sport', before=1, after=1)]
    """

    classifier: Classifier
    decisions: Decisions
    matched_keywords: NDArray[np.object_]  # for each text
    keyword_votes: Floats  # how many texts the keywords alone gave each label, and then no label
    corpus: Prepared
    result_reading: ReadOptions = DEFAULT_OPTIONS  # for `files.read_result`, if a file was written
    index: Any = None  # the pandas index of the texts, if they had one

    def predictions(self) -> Predictions:
        """For each text: its label, confidence, runner-up and matched keywords."""
        own = self.classifier.predictions(self.decisions, self.matched_keywords.tolist())
        return replace(own, index=self.index)

    def to_frame(self) -> "DataFrame":
        """`predictions` as a pandas DataFrame, on the index of the texts if they had one."""
        return self.predictions().to_frame()

    def sizes(self) -> Sizes:
        """How many texts each label had before and after EM. The label "" counts those without."""
        return Sizes(diagnosis.sizes(self.classifier.ranker, self.keyword_votes, self.decisions))

    def suspicions(self) -> list[diagnosis.Suspicion]:
        """Categories that grew or shrank unusually during EM, and pairs that are confused."""
        return diagnosis.suspicions(self.classifier.ranker, self.keyword_votes, self.decisions)

    def __repr__(self) -> str:
        texts, labelled = len(self.matched_keywords), np.count_nonzero(self.decisions.labels >= 0)
        labels = len(self.classifier.labels)
        return f"<Training: {labelled:,} of {texts:,} texts labelled, {labels:,} categories>"


@dataclass(frozen=True)
class _TrainArguments(Options):
    keywords: KeywordSource
    texts: Iterable[object]


@signature_of(_TrainArguments)
def train(keywords: KeywordSource, texts: Iterable[object], **settings: Any) -> Training:
    """Learn the categories from their keywords, and label every text.

    The other keyword arguments are the fields of `keyboost.settings.Options`.

    Args:
        keywords: The path of a keyword file, or a dict from each category to its keywords.
        texts: A list of strings, or one column of a table. None and NaN count as empty texts.

    >>> keywords = {"sport": ["goal"], "money": ["bank"]}
    >>> texts = ["a late goal", "the bank fell", None]
    >>> train(keywords, texts, iters=0).predictions().predicted
    ['sport', 'money', '']
    """
    training = train_with(keywords, as_texts(texts), Options(**settings))
    return replace(training, index=index_of(texts))


def train_with(keywords: KeywordSource, texts: Sequence[str], options: Options) -> Training:
    """`train` for texts that are known to be strings."""
    featurizer, jobs = build_featurizer(keywords, options), options.jobs
    diagnosis.check_inputs(featurizer.rules.paths, texts, options)
    if len(texts) < FEWEST_FOR_THREADS and sum(map(len, texts)) < FEWEST_FOR_THREADS:
        options = replace(options, jobs=1)
    corpus = prepare(featurizer, texts, options)
    votes = diagnosis.check_matches(corpus, options)

    problem, model_class = with_encoder(corpus, options)
    parameters, parts = fit(problem, corpus.vocabulary, options)
    task = Task.MULTI_LABEL if options.multi_label else Task.SINGLE_LABEL
    model = model_class(corpus.featurizer, corpus.vocabulary, parameters, task, options.other)
    model.label_all = options.label_all
    classifier = Classifier(model, jobs=jobs)

    decisions, matched = label_corpus(model, classifier.ranker, texts, corpus, parts, options)
    training = Training(classifier, decisions, matched, votes, corpus)
    model.notices = [
        *diagnosis.unreached(corpus, votes, options),
        *map(diagnosis.notice, training.suspicions()),
    ]
    diagnosis.tell_share_of_none(decisions, model, options)
    return training
