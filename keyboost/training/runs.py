"""Training that reads its corpus from a file and writes its result and model to files."""

from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from keyboost import files
from keyboost.base.signatures import signature_of
from keyboost.categories.taxonomy import load_taxonomy
from keyboost.categories.tree import label_of
from keyboost.files import ReadOptions, StrPath
from keyboost.models.storage import write_model
from keyboost.settings import DEFAULT_ITERS, Options
from keyboost.training.pipeline import Training, train_with


@dataclass(frozen=True)
class _TrainFilesArguments(Options):
    keywords: StrPath
    corpus: StrPath
    result: StrPath
    model: StrPath | None = None
    max_iters: int = DEFAULT_ITERS
    _: KW_ONLY
    reading: ReadOptions | None = None
    force: bool = False


@signature_of(_TrainFilesArguments)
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
    """Train on a corpus file, and write its labels and the model.

    The other keyword arguments are the fields of `keyboost.settings.Options`.

    Args:
        keywords: The keyword file.
        corpus: A file in any supported format, a folder of .txt files, or "-" for standard input.
        result: Where to write the labelled corpus. Its extension chooses the format.
        model: Where to save the model, or None not to save it.
        max_iters: The number of rounds of EM, unless `iters` is given.
        reading: The corpus's text and gold columns and its encoding, where they are not obvious.
        force: Whether an output may replace a file that keyboost did not write or that was edited.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     keywords, corpus, result = (Path(folder, name) for name in ("kw.txt", "in.txt", "out"))
    ...     _ = keywords.write_text("sport###goal\\nmoney###bank")
    ...     _ = corpus.write_text("a late goal\\nthe bank fell")
    ...     _ = train_files(keywords, corpus, result, max_iters=0)
    ...     result.read_text().splitlines()
    ['a late goal\\tsport', 'the bank fell\\tmoney']
    """
    options = Options(**{"iters": max_iters, **settings})
    inputs = [keywords, corpus, options.stop_words, options.user_dict, *options.sheets()]
    files.check_paths(inputs, [result, model])
    taxonomy = load_taxonomy(keywords, options.leaves_only)
    names = set(map(label_of, taxonomy.keywords))
    files.check_replaceable(result, files.result_kind(names, corpus), force)
    files.check_replaceable(model, files.MODEL, force)
    documents = files.read_corpus(corpus, reading or ReadOptions())
    files.check_fits(result, documents)

    training = train_with(taxonomy, documents.table.compact_texts(documents.text_indices), options)

    # The model is renamed into place last, so a failure in either write keeps both earlier files.
    with nullcontext() if model is None else files.atomic_write(model) as file:
        if file:
            write_model(training.classifier.model, file)
        files.write_result(result, [(documents, _columns(training))])
    return replace(training, result_reading=files.reading_of_result(result, documents))


def _columns(training: Training) -> files.Predictions:
    """`training.predictions()` with arrays for lists, which would take four times the memory."""
    decisions, names = training.decisions, training.classifier.ranker.names
    columns: list[Any] = [
        decisions.predicted,
        decisions.confidence,
        names[decisions.runners_up],
        training.matched_keywords,
    ]
    return files.Predictions(*columns)
