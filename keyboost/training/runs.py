"""Whole jobs, from files to files."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from keyboost import files
from keyboost.categories.taxonomy import load_taxonomy
from keyboost.categories.tree import label_of
from keyboost.files import ReadOptions, StrPath
from keyboost.models.storage import write_model
from keyboost.settings import DEFAULT_ITERS, Options
from keyboost.training.pipeline import Training, train


def train_files(
    keywords: StrPath,
    corpus: StrPath,
    result: StrPath,
    model: StrPath | None = None,
    max_iters: int = DEFAULT_ITERS,
    *,
    reading: ReadOptions | None = None,
    force: bool = False,
    **settings: Any,
) -> Training:
    """Label `corpus` into `result`, and save the model if it has a path.

    `reading` says how to read the corpus; `settings` are the fields of `Options`.
    """
    settings = {"iters": max_iters, **settings}
    options = Options(**settings)
    inputs = [keywords, corpus, options.stop_words, options.user_dict, *options.sheets()]
    files.check_paths(inputs, [result, model])
    taxonomy = load_taxonomy(keywords, options.leaves_only)
    names = set(map(label_of, taxonomy.keywords))
    files.check_replaceable(result, files.result_kind(names, corpus), force)
    files.check_replaceable(model, files.MODEL, force)
    documents = files.read_corpus(corpus, reading or ReadOptions())
    files.check_fits(result, documents)

    # An iterator lets go of the texts once they are read, and EM needs their memory.
    training = train(taxonomy, iter(documents.table.texts(documents.text_indices)), **settings)

    # The model takes its place last, so a failure in either file leaves the earlier pair.
    with nullcontext() if model is None else files.atomic_write(model) as file:
        if file:
            write_model(training.classifier.model, file)
        files.write_result(result, [(documents, training.predictions())])
    return replace(training, result_reading=files.reading_of_result(result, documents))
