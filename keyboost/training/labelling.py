"""The label of every training text: the saved model's, unless the user gave one."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Bools, Floats, Ints
from keyboost.base.progress import track
from keyboost.base.threads import map_threads
from keyboost.bayes.problem import NONE, Given
from keyboost.models.bayes_model import PLACEHOLDER_FACTOR, BayesModel
from keyboost.models.ranking import Decisions, Ranker
from keyboost.models.set_ranking import with_parents
from keyboost.settings import Options
from keyboost.text.fingerprints import fingerprints
from keyboost.training.fitting import Part
from keyboost.training.folds import MANY_COPIES
from keyboost.training.preparing import Prepared

# A much repeated text without a keyword is a placeholder, unless the other texts make its label
# this likely. A text with fewer known terms than this is one at fewer copies, however likely.
LEAST_PROBABILITY, FEWEST_TERMS, FEW_COPIES = 0.7, 5, 3
# What is left of the probabilities of a text that the user says is of no category.
GIVEN_NONE_FACTOR = 1e-9
# The work of one thread at a time.
BLOCK_TEXTS, BLOCK_CELLS = 40_000, 2_000_000


def label_corpus(
    model: BayesModel,
    ranker: Ranker,
    texts: Sequence[str],
    corpus: Prepared,
    parts: list[Part],
    options: Options,
) -> tuple[Decisions, NDArray[np.object_]]:
    """The decision and the matched keywords of each row. It gives `model` its placeholders."""
    copies = corpus.copies() * options.chosen_method().background

    step = min(BLOCK_TEXTS, BLOCK_CELLS // len(model.paths))
    parts[:] = [block for part in parts for block in part.blocks(step)]

    def label_part(k: int) -> tuple[Decisions, Ints, Ints]:
        fold, numbers, scores = parts[k]
        parts[k] = parts[k]._replace(held_out=None)  # Its memory is needed.
        probabilities = model.fold_probabilities(fold)
        held_out = (
            probabilities.copy() if scores is None else model.fold_probabilities(fold, scores)
        )
        is_placeholder = _are_placeholders(parts[k], held_out, copies[numbers])
        for own in (probabilities, held_out):
            own[is_placeholder] *= PLACEHOLDER_FACTOR
            _impose(fold.given, own)
            if options.multi_label:  # A given label implies its parent too.
                with_parents(own, model.rules.paths)
        probabilities, held_out = map(model.with_other, (probabilities, held_out))
        decisions = ranker.decide(probabilities, options.min_confidence, held_out)
        return decisions, numbers, numbers[is_placeholder]

    outcomes = map_threads(label_part, range(len(parts)), options.jobs)
    by_part, numbers, placeholders = zip(*outcomes, strict=True)
    model.placeholders = np.sort(
        fingerprints([corpus.texts[n] for n in np.concatenate(placeholders)])
    )
    order = np.argsort(np.concatenate(numbers))
    decisions = [Decisions._make(column[order] for column in Decisions.join(list(by_part)))]
    matched = [corpus.matched_keywords]

    def label_block(rows: Ints) -> tuple[Decisions, NDArray[np.object_]]:
        block = list(map(texts.__getitem__, rows.tolist()))
        reading = model.featurizer.read(block)
        probabilities = model.fold_probabilities(model.to_fold(block, reading))
        decided = ranker.decide(model.with_other(probabilities), options.min_confidence)
        return decided, reading.matched_keywords

    # An even number of equal blocks keeps two threads busy to the end.
    n_blocks = 2 * math.ceil(len(corpus.rest) / (2 * step))
    rest = [rows for rows in np.array_split(corpus.rest, n_blocks or 1) if len(rows)]
    blocks = map_threads(label_block, rest, options.jobs if model.gains_from_threads else 1)
    for decided, keywords in track(blocks, "Labelling", len(rest), options.progress and bool(rest)):
        decisions.append(decided)
        matched.append(keywords)
    # One column at a time, since a large corpus has no memory for two copies of them all.
    columns = list(map(list, zip(*decisions, strict=True)))
    decisions.clear()
    by_row = [np.concatenate(columns.pop(0))[corpus.positions] for _ in Decisions._fields]
    return Decisions._make(by_row), np.concatenate(matched)[corpus.positions]


def _are_placeholders(part: Part, probabilities: Floats, copies: Ints) -> Bools:
    """Which repeated texts would get a label, though they hold no real evidence for one."""
    best, n_terms = probabilities.max(axis=1), np.diff(part.fold.values.indptr)
    found: Bools = (copies >= MANY_COPIES) & (best < LEAST_PROBABILITY)
    found |= (copies >= FEW_COPIES) & (n_terms < FEWEST_TERMS)
    found &= (best > 0) & (np.diff(part.fold.hits.indptr) == 0)
    found[part.fold.given.rows] = False
    return found


def _impose(given: Given, probabilities: Floats) -> None:
    """Make the user's labels certain, in place. A text of no category keeps its nearest label."""
    of_none = given.rows[given.labels == NONE]
    nearest = (probabilities[of_none] + GIVEN_NONE_FACTOR) * GIVEN_NONE_FACTOR
    given.impose(probabilities, probabilities.shape[1])
    probabilities[of_none] = nearest
