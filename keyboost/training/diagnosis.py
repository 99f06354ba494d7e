"""What training tells its user about the keywords and the categories."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Ints
from keyboost.base.errors import KeyboostError
from keyboost.categories.keyword_file import check_not_keyword_file
from keyboost.categories.labels import LABEL_SEPARATOR
from keyboost.categories.tree import CategoryPath, label_of
from keyboost.models.model import Model, Notice
from keyboost.models.ranking import NO_LABEL, Decisions, Ranker
from keyboost.models.set_ranking import SetRanker
from keyboost.models.tasks import Task
from keyboost.settings import Options
from keyboost.training.preparing import Prepared

logger = logging.getLogger(__name__)

MOST_NAMED, MOST_DEAD_NAMED = 20, 5
# EM multiplies every category's size by about 1 / coverage. These are multiples of that.
SWELLING, SHRINKING = 3.0, 0.4
# Of two categories' texts, the share where the other comes second, with this little confidence.
CONFUSED_SHARE, UNSURE = 0.06, 0.7
# Fewer texts than this show nothing.
FEWEST_TEXTS, FEWEST_CONFUSED = 15, 25
# Among the matched texts, this share with keywords of unrelated categories suggests several labels.
MANY_MIXED = 0.2

ADVICE = {
    "swelled": "{0} swelled to {measure:.1f} times its share of the keyword labels; "
    "it may lack keywords, or hold a topic that has no category",
    "shrank": "{0} shrank to {measure:.1f} times its share of the keyword labels; "
    "its keywords may be vague (see keyboost keywords)",
    "confused": "{0} and {1} are hard to tell apart in {measure:.0%} of their rows; "
    "merge them, or let --min-confidence back off to a parent of both",
}


class Size(NamedTuple):
    label: str  # empty for the texts without one
    before: int  # a text whose keywords disagree counts in part for each of their labels
    after: int


class Suspicion(NamedTuple):
    kind: str  # "swelled", "shrank" or "confused"
    labels: tuple[str, ...]
    measure: float  # growth as a multiple of the usual, or the share of texts that are confused


def check_inputs(paths: list[CategoryPath], texts: Sequence[str], options: Options) -> None:
    """Refuse categories or texts that nothing could be learnt from."""
    check_not_keyword_file(texts)
    if not paths:
        raise KeyboostError("the keywords name no category; add a line such as name###word|word")
    if len(paths) == 1 and not options.chosen_method().background:
        raise KeyboostError(
            f"the keywords name only the category {label_of(paths[0])!r}, which every text would "
            "get; add lines until there are at least two, or leave out --label-all and --method"
        )
    if not texts:
        raise KeyboostError("the corpus has no rows; expected at least one text")


def check_matches(corpus: Prepared, options: Options) -> Floats:
    """Report how far the keywords reach. Returns the rows that they give each label, and none."""
    problem, rules = corpus.problem, corpus.featurizer.rules
    task = Task.MULTI_LABEL if options.multi_label else Task.SINGLE_LABEL
    rows, copies = len(corpus.positions), corpus.copies().astype(np.float64)
    # The texts with one copy stand for those that were left out of training, too.
    copies[copies == 1] += (rows - copies.sum()) / max(np.count_nonzero(copies == 1), 1)
    votes: Floats = np.zeros(len(rules.paths) + 1)
    for fold, weights in zip(problem.folds, problem.split(copies), strict=True):
        matched = np.flatnonzero(np.diff(fold.hits.indptr))
        shares = task.keywords_alone(fold.hits[matched], problem.rules, rules.paths)
        votes += np.append(weights[matched] @ shares, -weights[matched] @ shares.any(axis=1))
    n_matched = round(-votes[NO_LABEL])
    votes[NO_LABEL] += rows

    has_labels = any(np.any(fold.given.labels >= 0) for fold in problem.folds)
    if not n_matched and not has_labels and (options.encoder is None or not options.iters):
        raise KeyboostError(
            "no keyword occurs in any text; choose words that the texts contain, separate them "
            "with |, and check the text column and the encoding"
        )
    logger.info(f"Keyword coverage: {n_matched:,} of {rows:,} texts ({n_matched / rows:.1%})")
    _tell_dead_keywords(corpus)
    if task is Task.SINGLE_LABEL and options.chosen_method().hold_out:
        _tell_mixed_texts(corpus)
    if options.iters and not problem.n_terms and options.encoder is None:
        logger.warning(
            "no word is in enough texts, and few enough, to learn from (see --min-df and "
            "--max-df); the labels come from the keywords alone"
        )
    return votes


def unreached(corpus: Prepared, votes: Floats, options: Options) -> list[Notice]:
    """Warn of the categories that neither a keyword nor one of the user's labels reaches."""
    is_reached = votes > 0
    for fold in corpus.problem.folds:
        is_reached[fold.given.labels] = True
    paths = corpus.featurizer.rules.paths
    missed = [label_of(paths[label]) for label in np.flatnonzero(~is_reached[:NO_LABEL])]
    if not missed:
        return []
    message = (
        f"no keyword matched for {_some(missed, MOST_NAMED)}; add words that the texts contain"
    )
    if options.encoder is None:
        message += ", or let --encoder auto find texts by their meaning"
    logger.warning(message)
    return [Notice(tuple(missed), message)]


def tell_share_of_none(decisions: Decisions, model: Model, options: Options) -> None:
    """Say how much of the corpus belongs to no category."""
    if not options.iters or not options.chosen_method().background:
        return
    # A text without evidence, or one that --min-confidence gave up, has no confidence.
    is_none = (decisions.predicted == (model.other or "")) & (decisions.confidence > 0)
    if share := np.mean(is_none):
        outcome = "get no label" if model.other is None else f"get the label {model.other}"
        about = f"About {share:.0%}" if 0.01 <= share <= 0.99 else f"About {share:.2%}"
        logger.info(
            f"{about} of the rows belong to no category, and {outcome}; "
            "--label-all gives each its nearest category"
        )
    else:
        logger.info("No off-topic rows were found, so labels are given as with --label-all")


def sizes(ranker: Ranker, votes: Floats, decisions: Decisions) -> list[Size]:
    """Every label, then any ancestor that texts backed off to, then the texts without a label."""
    categories = [label for label in ranker.labels if label != ranker.other]
    before = dict(zip([*categories, ""], votes.round().astype(int).tolist(), strict=True))
    names = ranker.names.tolist()
    if isinstance(ranker, SetRanker):
        after: Counter[str] = Counter()
        for cell, rows in Counter(decisions.predicted.tolist()).items():
            after.update(dict.fromkeys(cell.split(LABEL_SEPARATOR), rows))
    else:
        counts = np.bincount(decisions.labels % len(names), minlength=len(names))
        after = Counter(dict(zip(names, counts.tolist(), strict=True)))
    every = (Size(name, before.get(name, 0), after[name]) for name in names)
    return [
        size for n, size in enumerate(every) if n < len(ranker.labels) or size.before or size.after
    ]


def suspicions(ranker: Ranker, votes: Floats, decisions: Decisions) -> list[Suspicion]:
    """Categories that grew much more or less than the others, and pairs that are confused."""
    n_labels = len(ranker.labels)
    if isinstance(ranker, SetRanker):
        return _odd_sizes(sizes(ranker, votes, decisions)[:n_labels])
    # A label that --min-confidence gave up stands as the runner-up.
    is_kept = (decisions.labels >= 0) & (decisions.labels < n_labels)
    is_none = (decisions.labels == NO_LABEL) & (decisions.confidence > 0)
    labels = np.where(is_kept | is_none, decisions.labels, decisions.runners_up)
    by_label = sizes(ranker, votes, decisions._replace(labels=labels))[:n_labels]
    is_unsure = is_kept & (decisions.confidence < UNSURE) & (decisions.runners_up != NO_LABEL)
    pairs = np.sort([labels[is_unsure], decisions.runners_up[is_unsure]], axis=0)
    # Of two categories, such as good and bad, each is bound to be the other's rival.
    return _odd_sizes(by_label) + (_confused(by_label, pairs) if len(votes) > 3 else [])


def notice(suspicion: Suspicion) -> Notice:
    """A suspicion in words, with its remedy."""
    kind, labels, measure = suspicion
    return Notice(labels, ADVICE[kind].format(*labels, measure=measure))


def _tell_dead_keywords(corpus: Prepared) -> None:
    rules = corpus.featurizer.rules.rules
    found = {name for cell in set(corpus.matched_keywords.tolist()) for name in cell.split("|")}
    has_hits = np.sum([fold.hits.sum(axis=0) for fold in corpus.problem.folds], axis=0) > 0
    typed = [n for n, rule in enumerate(rules) if not rule.keyword.stands_in]
    dead = [str(rules[n].keyword) for n in typed if not has_hits[n]]
    if dead := [name for name in dead if name not in found]:
        where = "the texts learnt from" if len(corpus.rest) else "any text"
        logger.info(
            f"{len(dead):,} of {len(typed):,} keywords do not occur in {where}: "
            f"{_some(dead, MOST_DEAD_NAMED)}"
        )
    if words := [str(rule.keyword) for rule in rules if rule.keyword.stands_in]:
        logger.info(f"Their words stand in, with less trust: {_some(words, MOST_DEAD_NAMED)}")


def _tell_mixed_texts(corpus: Prepared) -> None:
    rules = corpus.featurizer.rules.rules
    _, branches = np.unique([rule.path[0] for rule in rules], return_inverse=True)
    cells = (~corpus.problem.rules.is_veto, (np.arange(len(rules)), branches))
    by_branch = scipy.sparse.csr_array(cells, (len(rules), len(rules)), np.float32)
    n_branches = np.concatenate(
        [(f.hits @ by_branch > 0).sum(axis=1) for f in corpus.problem.folds]
    )
    mixed, matched = np.count_nonzero(n_branches > 1), np.count_nonzero(n_branches)
    if mixed >= max(MANY_MIXED * matched, FEWEST_TEXTS):
        logger.warning(
            f"{mixed / matched:.0%} of the matched texts hold keywords of unrelated categories; "
            "if a text can belong to several, give --multi-label"
        )


def _some(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _odd_sizes(by_label: list[Size]) -> list[Suspicion]:
    seeded = [size for size in by_label if size.before]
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
