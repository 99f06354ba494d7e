"""What training tells its user about the keywords and the categories."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keyboost.arrays import Ints
from keyboost.bayes.em import Problem
from keyboost.bayes.keywords import vote
from keyboost.errors import KeyboostError
from keyboost.ranking import NO_LABEL
from keyboost.text.rules import Rules
from keyboost.tree import label_of

logger = logging.getLogger(__name__)

MOST_NAMED = 20


class Size(NamedTuple):
    label: str  # empty for the texts without one
    before: int
    after: int


def check_inputs(rules: Rules, texts: Sequence[str]) -> None:
    if len(rules.paths) < 2:
        only = f"only the category {label_of(rules.paths[0])!r}" if rules.paths else "no category"
        raise KeyboostError(
            f"the keywords name {only}; add a line such as name###keyword|keyword "
            "until there are at least two"
        )
    if not texts:
        raise KeyboostError("the corpus has no rows; expected at least one text")


def check_matches(rules: Rules, problem: Problem, positions: Ints) -> Ints:
    """Report how far the keywords reach. Returns the label that they give each row."""
    labels, reached = [], np.zeros(len(rules.paths), bool)
    for fold in problem.folds:
        votes = np.asfortranarray(vote(fold.hits @ problem.rules.ballots))
        labels.append(np.where(votes.any(axis=1), votes.argmax(axis=1), NO_LABEL))
        reached |= votes.any(axis=0)
    if not reached.any():
        raise KeyboostError(
            "no keyword occurs in any text; choose words that the texts contain, part them "
            "with |, and check the text column and the encoding"
        )
    keyword_labels: Ints = np.concatenate(labels)[positions]
    matched = int(np.count_nonzero(keyword_labels != NO_LABEL))
    rows = len(positions)
    logger.info(f"Keyword coverage: {matched:,} of {rows:,} texts ({matched / rows:.1%})")
    if missed := [label_of(rules.paths[label]) for label in np.flatnonzero(~reached)]:
        more = f" and {len(missed) - MOST_NAMED} more" if len(missed) > MOST_NAMED else ""
        logger.warning(
            f"no keyword matched for {', '.join(missed[:MOST_NAMED])}{more}; "
            "add words that the texts contain, parted with |"
        )
    return keyword_labels


def sizes(names: list[str], n_labels: int, before: Ints, after: Ints) -> list[Size]:
    """Every label, then any other of `names` that is in use."""
    counts = (np.bincount(labels % len(names), minlength=len(names)) for labels in (before, after))
    rows = map(Size, names, *(count.tolist() for count in counts))
    return [size for i, size in enumerate(rows) if i < n_labels or size.before or size.after]
