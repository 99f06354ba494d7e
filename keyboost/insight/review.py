"""Choosing the rows that are most worth labelling by hand, and a random sample to audit."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keyboost import files
from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.base.checks import check_whole
from keyboost.base.errors import KeyboostError
from keyboost.bayes.scoring import TINY, damp
from keyboost.categories.labels import NONE_NAMES, LabelReader, split_labels
from keyboost.categories.sheets import AUDIT, MOST_CHARACTERS, REVIEW, text_key
from keyboost.categories.tree import label_of
from keyboost.files import Result, StrPath
from keyboost.files.result import CONFIDENCE_DECIMALS
from keyboost.insight.sampling import draw_audit, review_order
from keyboost.models.classifier import Classifier
from keyboost.models.summary import ModelSummary
from keyboost.settings import DEFAULT_AUDIT_ROWS, DEFAULT_REVIEW_ROWS, TextSettings
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.tokens import Tokenizer

# The least sure rows are mostly oddities that teach nothing about the rest. So there are this many
# candidates for each row that is wanted, up to a share of the corpus, and the typical ones win.
CANDIDATES_PER_ROW = 10
UNSURE_SHARE = 1 / 8
# The sheet should also show errors, so this share of it comes from the very first candidates.
NARROW_SHARE = 2 / 3
# Candidates are compared with a random sample of the corpus, by the start of each text.
MOST_COMPARISONS = 18_000_000
COMPARED_CHARACTERS = 1_000
WEIGHT_DECIMALS = 2

SHEET = files.table_kind(
    "a blank review sheet", ("row", "purpose", "text"), blank_columns=["label"]
)


class SheetRow(NamedTuple):
    row: int  # in the result, counted from 1
    purpose: str
    text: str
    predicted: str
    confidence: float
    runner_up: str
    label: str = ""  # for the user to fill in
    weight: float | None = None  # how many rows of the corpus an audit row represents


def choose_rows(
    result: Result,
    classifier: Classifier | None = None,
    rows: int = DEFAULT_REVIEW_ROWS,
    audit: int = DEFAULT_AUDIT_ROWS,
    seed: int = 0,
    other: str | None = None,
) -> list[SheetRow]:
    """Choose the rows of a sheet: those to review, least sure first, and then those to audit.

    Args:
        result: What `files.read_result` returns.
        classifier: The model that made the result. Only a text result needs it.
        rows: How many rows to review.
        audit: How many rows to audit.
        seed: The seed of the random choices.
        other: The label of the rows of no category, if they have one.
    """
    for name, value in (("rows", rows), ("audit", audit), ("seed", seed)):
        check_whole(name, value, least=0)
    texts, random = result.corpus.texts, np.random.default_rng(seed)
    confidence, runners_up = _confidence_of(result, classifier)
    strata = np.array(_rarest_labels(result.predicted), object)
    shuffled = random.permutation(len(texts))
    shuffled = shuffled[np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))[shuffled]]
    by_confidence = shuffled[np.argsort(confidence[shuffled], kind="stable")]
    # A small result keeps the proportion between the two parts.
    audit = min(audit, len(shuffled) * audit // max(rows + audit, 1))
    weight_of = draw_audit(by_confidence, strata, audit, random)

    taken = {text_key(texts[row]) for row in weight_of}
    wanted = max(rows, min(CANDIDATES_PER_ROW * rows, round(UNSURE_SHARE * len(shuffled))))
    strata[strata == other] = ""
    candidates: list[int] = []
    for row in review_order(by_confidence, strata, runners_up, confidence).tolist():
        if len(candidates) == wanted:
            break
        if (key := text_key(texts[row])) not in taken:
            taken.add(key)
            candidates.append(row)
    if len(candidates) > rows:
        others = shuffled[: MOST_COMPARISONS // len(candidates)]
        pool, candidates = np.array(candidates), []
        # Rows without a label would win on typicality wherever they are the bulk of the corpus,
        # so they are chosen apart, and each kind keeps its share of the first candidates.
        for is_kind in (strata[pool] != "", strata[pool] == ""):
            if count := int(is_kind[:rows].sum()):
                chosen = _most_typical(texts, pool[is_kind], others, 1 - confidence, count)
                candidates += pool[is_kind][sorted(chosen)].tolist()
    candidates.sort(key=confidence.__getitem__)

    return [
        SheetRow(
            row + 1,
            purpose,
            texts[row][:MOST_CHARACTERS],
            result.predicted[row],
            round(float(confidence[row]), CONFIDENCE_DECIMALS),
            runners_up[row],
            weight=round(weight_of[row], WEIGHT_DECIMALS) if purpose == AUDIT else None,
        )
        for purpose, part in ((REVIEW, candidates), (AUDIT, sorted(weight_of)))
        for row in part
    ]


def label_choices(result: Result, summary: ModelSummary) -> list[str]:
    """The answers that a sheet offers: each category, and a word for "no category"."""
    labels = list(map(label_of, summary.paths))
    if not labels:
        cells = list({*result.predicted, *(result.runner_up or ())})
        labels = sorted(set[str]().union(*LabelReader(cells).read_predicted(cells)))
    return labels + [name for name in NONE_NAMES if not split_labels(name, labels)][:1]


def write_sheet(
    path: StrPath, rows: Sequence[SheetRow], labels: Sequence[str], force: bool = False
) -> None:
    """Write a sheet. In xlsx, `labels` fill a drop-down, and any other answer can be typed."""
    files.check_replaceable(path, SHEET, force)
    files.write_table(path, SheetRow._fields, rows, {"label": labels})


def _rarest_labels(predicted: Sequence[str]) -> list[str]:
    """One label for each row. Of several, the rarest is the one that needs the row most."""
    sets = LabelReader(predicted).read_predicted(predicted)
    sizes = Counter(label for labels in sets for label in labels)
    rarest = {labels: min(labels, key=sizes.__getitem__, default="") for labels in set(sets)}
    return list(map(rarest.__getitem__, sets))


def _confidence_of(result: Result, classifier: Classifier | None) -> tuple[Floats, Sequence[str]]:
    if result.confidence is not None:
        return np.array(result.confidence), result.runner_up or [""] * len(result.predicted)
    if classifier is None:
        raise KeyboostError("a text result has no confidence; give --model, or a table as RESULT")
    restored = classifier.restore(result)
    return np.array(restored.confidence), restored.runner_up or []


def _most_typical(
    texts: Sequence[str], candidates: Ints, others: Ints, uncertainty: Floats, count: int
) -> list[int]:
    """Choose `count` positions in `candidates` by greedy facility location.

    Each choice is the candidate most similar to those uncertain `others` that no earlier choice
    is similar to.
    """
    vectors = _unit_vectors([texts[row][:COMPARED_CHARACTERS] for row in (*candidates, *others)])
    similarity = (vectors[: len(candidates)] @ vectors[len(candidates) :].T).toarray()
    similarity[candidates[:, np.newaxis] == others] = 0
    similarity *= uncertainty[others].astype(np.float32)

    chosen: list[int] = []
    covered = np.zeros(len(others), np.float32)
    gains = similarity.sum(axis=1) * uncertainty[candidates]
    while len(chosen) < count:
        # Gains only fall, so a candidate that still leads after its gain is updated is the best.
        open_gains = gains[:count] if len(chosen) < int(NARROW_SHARE * count) else gains
        best = int(open_gains.argmax())
        gains[best] = (
            np.maximum(similarity[best] - covered, 0).sum() * uncertainty[candidates[best]]
        )
        if gains[best] == open_gains.max():
            chosen.append(best)
            covered, gains[best] = np.maximum(covered, similarity[best]), -np.inf
    return chosen


def _unit_vectors(texts: list[str]) -> Sparse:
    counted = count_terms(normalise_batches(texts), Tokenizer(TextSettings()))
    values, frequencies = counted.counts, counted.frequencies
    values.data = damp(values.data) * np.log(len(texts) / frequencies).astype("f4")[values.indices]
    lengths = np.sqrt(values.power(2).sum(axis=1)) + TINY
    values.data /= np.repeat(lengths, np.diff(values.indptr))
    return values
