"""What training tells its user about the keywords and the categories."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.errors import KeyboostError
from keyboost.bayes.keywords import vote
from keyboost.bayes.problem import Problem
from keyboost.categories.tree import CategoryPath, label_of
from keyboost.models.ranking import NO_LABEL, Decisions, Ranker
from keyboost.settings import Options

logger = logging.getLogger(__name__)

MOST_NAMED = 20
# EM multiplies every category's size by about 1 / coverage. These are multiples of that.
SWELLING, SHRINKING = 3.0, 0.4
# Of two categories' texts, the share where the other comes second, with this little confidence.
CONFUSED_SHARE, UNSURE = 0.06, 0.7
# Fewer texts than this show nothing.
FEWEST_TEXTS, FEWEST_CONFUSED = 15, 25


class Size(NamedTuple):
    label: str  # empty for the texts without one
    before: int  # a text whose keywords disagree counts in part for each of their labels
    after: int


class Suspicion(NamedTuple):
    kind: str  # "swelled", "shrank" or "confused"
    labels: tuple[str, ...]
    measure: float  # growth as a multiple of the usual, or the share of texts that are confused


def check_inputs(paths: list[CategoryPath], texts: Sequence[str]) -> None:
    if len(paths) < 2:
        only = f"only the category {label_of(paths[0])!r}" if paths else "no category"
        raise KeyboostError(
            f"the keywords name {only}; add a line such as name###keyword|keyword "
            "until there are at least two"
        )
    if not texts:
        raise KeyboostError("the corpus has no rows; expected at least one text")


def check_matches(
    paths: list[CategoryPath], problem: Problem, positions: Ints, options: Options
) -> Floats:
    """Report how far the keywords reach. Returns the rows that they give each label."""
    copies = np.bincount(positions, minlength=problem.size)
    by_fold = np.split(copies, np.cumsum([fold.size for fold in problem.folds[:-1]], dtype=np.intp))
    votes: Floats = np.zeros(len(paths))
    for fold, weights in zip(problem.folds, by_fold, strict=True):
        votes += weights @ vote(np.asfortranarray(fold.hits @ problem.rules.ballots))
    reached = votes > 0
    for fold in problem.folds:
        reached[fold.given.labels] = True
    if not reached.any() and (options.encoder is None or not options.iters):
        raise KeyboostError(
            "no keyword occurs in any text; choose words that the texts contain, part them "
            "with |, and check the text column and the encoding"
        )
    matched, rows = round(votes.sum()), len(positions)
    logger.info(f"Keyword coverage: {matched:,} of {rows:,} texts ({matched / rows:.1%})")

    unreached = (paths[label] for label in np.flatnonzero(~reached))
    if missed := [label_of(path) for path in unreached if path != (options.other,)]:
        more = f" and {len(missed) - MOST_NAMED} more" if len(missed) > MOST_NAMED else ""
        logger.warning(
            f"no keyword matched for {', '.join(missed[:MOST_NAMED])}{more}; "
            "add words that the texts contain, parted with |"
        )
    if options.iters and not problem.n_terms and options.encoder is None:
        logger.warning(
            "no word is in enough texts, and few enough, to learn from (see --min-df and "
            "--max-df); the labels come from the keywords alone"
        )
    return votes


def sizes(ranker: Ranker, votes: Floats, labels: Ints) -> list[Size]:
    """Every label, then any ancestor that texts backed off to, then the texts without a label."""
    names = ranker.names.tolist()
    before = np.zeros(len(names), int)
    before[: len(votes)], before[NO_LABEL] = votes.round(), len(labels) - round(votes.sum())
    after = np.bincount(labels % len(names), minlength=len(names))
    rows = map(Size, names, before.tolist(), after.tolist())
    return [size for i, size in enumerate(rows) if i < len(votes) or size.before or size.after]


def suspicions(ranker: Ranker, votes: Floats, decisions: Decisions) -> list[Suspicion]:
    # A label that --min-confidence gave up stands as the runner-up.
    is_kept = (decisions.labels >= 0) & (decisions.labels < len(votes))
    labels = np.where(is_kept, decisions.labels, decisions.runners_up)
    by_label = sizes(ranker, votes, labels)[: len(votes)]
    is_unsure = is_kept & (decisions.confidence < UNSURE) & (decisions.runners_up != NO_LABEL)
    pairs = np.sort([labels[is_unsure], decisions.runners_up[is_unsure]], axis=0)
    return _odd_sizes([size for size in by_label if size.before]) + _confused(by_label, pairs)


def _odd_sizes(seeded: list[Size]) -> list[Suspicion]:
    usual = sum(size.after for size in seeded) / max(sum(size.before for size in seeded), 1)
    found = []
    for label, before, after in seeded:
        if max(before, after) >= FEWEST_TEXTS and usual:
            growth = after / before / usual
            if not SHRINKING < growth < SWELLING:
                found.append(Suspicion("swelled" if growth > 1 else "shrank", (label,), growth))
    return found


def _confused(by_label: list[Size], pairs: Ints) -> list[Suspicion]:
    """Pairs where each is the other's main rival; a bland text is unsure among all labels."""
    codes, counts = np.unique(pairs[0] * len(by_label) + pairs[1], return_counts=True)
    found, has_rival = [], set[str]()
    for count, code in sorted(zip(counts.tolist(), codes.tolist(), strict=True), reverse=True):
        one, other = (by_label[label] for label in divmod(code, len(by_label)))
        labels, share = (one.label, other.label), count / (one.after + other.after)
        if count >= FEWEST_CONFUSED and share >= CONFUSED_SHARE and has_rival.isdisjoint(labels):
            found.append(Suspicion("confused", labels, share))
        has_rival.update(labels)
    return found
