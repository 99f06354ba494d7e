"""Choosing the rows that are most worth labelling by hand, and a random sample to audit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keyboost import files
from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.base.checks import check_whole
from keyboost.base.errors import KeyboostError
from keyboost.bayes.scoring import TINY, damp
from keyboost.categories.sheets import AUDIT, MOST_CHARACTERS, REVIEW, text_key
from keyboost.files import Result, StrPath
from keyboost.files.result import CONFIDENCE_DECIMALS
from keyboost.models.classifier import Classifier
from keyboost.settings import DEFAULT_AUDIT_ROWS, DEFAULT_REVIEW_ROWS, TextSettings
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.tokens import Tokenizer

# The least sure rows are mostly oddities that teach nothing about the rest. So the choice is among
# this many unsure rows for each that is wanted, but not beyond the unsure part of the corpus.
CANDIDATES_PER_ROW = 10
UNSURE_SHARE = 1 / 8
# The sheet should also show errors. This share of it comes from the very least sure rows,
# as many of them as the sheet has rows.
NARROW_SHARE = 2 / 3
# Candidates are compared with a random sample of the corpus, by the start of each text.
MOST_COMPARISONS = 18_000_000
COMPARED_CHARACTERS = 1_000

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


def choose_rows(
    result: Result,
    classifier: Classifier | None = None,
    rows: int = DEFAULT_REVIEW_ROWS,
    audit: int = DEFAULT_AUDIT_ROWS,
    seed: int = 0,
) -> list[SheetRow]:
    """The rows to review, least sure first, then the audit. A text result needs its classifier."""
    for name, value in (("rows", rows), ("audit", audit), ("seed", seed)):
        check_whole(name, value, least=0)
    texts = result.corpus.texts
    confidence, runners_up = _confidence_of(result, classifier)
    shuffled = np.random.default_rng(seed).permutation(len(texts))
    shuffled = shuffled[np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))[shuffled]]
    # A small result keeps the proportion between the two parts.
    audited = np.sort(shuffled[: min(audit, len(shuffled) * audit // max(rows + audit, 1))])

    taken = {text_key(texts[row]) for row in audited}
    wanted = max(rows, min(CANDIDATES_PER_ROW * rows, round(UNSURE_SHARE * len(shuffled))))
    candidates: list[int] = []
    for row in shuffled[np.argsort(confidence[shuffled], kind="stable")].tolist():
        if len(candidates) == wanted:
            break
        if (key := text_key(texts[row])) not in taken:
            taken.add(key)
            candidates.append(row)
    if len(candidates) > rows:
        others = shuffled[: MOST_COMPARISONS // len(candidates)]
        chosen = _most_typical(texts, np.array(candidates), others, 1 - confidence, rows)
        candidates = [candidates[position] for position in sorted(chosen)]

    return [
        SheetRow(
            row + 1,
            purpose,
            texts[row][:MOST_CHARACTERS],
            result.predicted[row],
            round(float(confidence[row]), CONFIDENCE_DECIMALS),
            runners_up[row],
        )
        for purpose, part in ((REVIEW, candidates), (AUDIT, audited.tolist()))
        for row in part
    ]


def write_sheet(
    path: StrPath, rows: Sequence[SheetRow], labels: Sequence[str], force: bool = False
) -> None:
    """In xlsx, `labels` fill a drop-down."""
    files.check_replaceable(path, SHEET, force)
    files.write_table(path, SheetRow._fields, rows, {"label": labels})


def _confidence_of(result: Result, classifier: Classifier | None) -> tuple[Floats, Sequence[str]]:
    if result.confidence is not None:
        return np.array(result.confidence), result.runner_up or [""] * len(result.predicted)
    if classifier is None:
        raise KeyboostError("a text result has no confidence; give --model, or a table as RESULT")
    restored = classifier.restore(result)
    return np.array(restored.confidence), restored.runner_up or []


def _most_typical(
    texts: Sequence[str], candidates: Ints, others: Ints, doubt: Floats, count: int
) -> list[int]:
    """Positions in `candidates`: each next one is most like doubtful rows that no other is like."""
    vectors = _unit_vectors([texts[row][:COMPARED_CHARACTERS] for row in (*candidates, *others)])
    likeness = (vectors[: len(candidates)] @ vectors[len(candidates) :].T).toarray()
    likeness[candidates[:, np.newaxis] == others] = 0
    likeness *= doubt[others].astype(np.float32)

    chosen: list[int] = []
    covered = np.zeros(len(others), np.float32)
    gains = likeness.sum(axis=1) * doubt[candidates]
    while len(chosen) < count:
        # Gains only fall, so one that still leads once it is brought up to date is the best.
        open_gains = gains[:count] if len(chosen) < int(NARROW_SHARE * count) else gains
        best = int(open_gains.argmax())
        gains[best] = np.maximum(likeness[best] - covered, 0).sum() * doubt[candidates[best]]
        if gains[best] == open_gains.max():
            chosen.append(best)
            covered, gains[best] = np.maximum(covered, likeness[best]), -np.inf
    return chosen


def _unit_vectors(texts: list[str]) -> Sparse:
    _, values, frequencies = count_terms(normalise_batches(texts), Tokenizer(TextSettings()))
    values.data = damp(values.data) * np.log(len(texts) / frequencies).astype("f4")[values.indices]
    lengths = np.sqrt(values.power(2).sum(axis=1)) + TINY
    values.data /= np.repeat(lengths, np.diff(values.indptr))
    return values
