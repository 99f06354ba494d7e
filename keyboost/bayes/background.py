"""Finding the topics of a corpus that belong to no category.

The corpus is clustered, and the clusters compete with the categories for texts in one trial round,
with the keywords' own terms hidden. A cluster that is really part of a category still holds that
category's keywords at nearly the usual rate. One in which they are scarce becomes a background
component. docs/method.md has the details.
"""

import math
from dataclasses import replace

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats, widen
from keyboost.bayes.clusters import cluster, embed
from keyboost.bayes.em import EM
from keyboost.bayes.keyword_rates import (
    Groups,
    is_mostly_off_topic,
    off_topic_unless_common,
    on_topic_unless_scarce,
)
from keyboost.bayes.problem import NONE, Given, Problem
from keyboost.bayes.scoring import softmax
from keyboost.bayes.similarity import resembles_a_label, with_embeddings
from keyboost.settings import Method

# The search runs on a sample with at most so many nonzero values, and so many texts × labels.
SAMPLE_VALUES, SAMPLE_CELLS = 1_000_000, 10_000_000
# Terms in a larger share of the texts say nothing of topics, and would fill that sample.
COMMON_SHARE = 0.15
MOST_CLUSTERS, FEWEST_CLUSTERS, TEXTS_PER_CLUSTER = 32, 3, 40
# A text seeds its likeliest component if its posterior is at least this.
SEED_POSTERIOR = 0.5
# A missing keyword counts this many times against a category there, so that it starts small.
ABSENCE_IN_SEEDS = 4.0
# A category's keywords are rarer in the whole of it than in its most typical texts. Its recall is
# taken to be their rate there, to this power.
RECALL_POWER = 1.5


def with_background(problem: Problem, method: Method, jobs: int | None) -> Problem:
    """The problem with the background components that its texts call for, and their seeds."""
    sample = _masked_sample(problem)
    matches = np.concatenate(list(map(sample.evidence, sample.folds)))
    sample = _with_clusters(sample, matches)
    trial = EM(sample, replace(method, keyword_count=0, learn_from_given=False), jobs)
    trial.run_round()

    n_labels = problem.n_labels
    scores = np.concatenate(list(trial.scores.values())) * trial.sharpness
    posteriors, nearest = softmax(scores), softmax(scores[:, :n_labels])
    shares = np.column_stack([posteriors[:, n_labels:], posteriors[:, :n_labels].sum(axis=1)])
    groups = Groups(shares.T @ nearest, shares.T @ (nearest * matches), shares.T @ matches)
    occurs = np.sum([fold.hits.sum(axis=0) for fold in problem.folds], axis=0) > 0
    if is_mostly_off_topic(groups, keywords_per_label=(occurs @ problem.rules.votes).mean()):
        is_background, recall = off_topic_unless_common(groups), _keyword_recall(scores, matches)
    else:
        is_background, recall = on_topic_unless_scarce(groups), None
    is_background &= ~resembles_a_label(problem, sample, shares[:, :-1])
    is_background = _as_labelled(is_background, sample, shares[:, :-1])
    if not is_background.any():
        return problem

    kept = np.append(np.ones(n_labels, bool), is_background)
    seeds = _seeds(trial, kept, softmax(scores[:, kept])[:, :n_labels], matches)
    return replace(problem.seeded(seeds, int(is_background.sum())), keyword_recall=recall)


def _masked_sample(problem: Problem) -> Problem:
    """The first texts of each fold, without the terms that give a keyword away."""
    frequencies = problem.document_frequencies()
    # In a small corpus, a frequent term may be all that a topic has.
    is_common = frequencies > max(
        COMMON_SHARE * problem.size, MOST_CLUSTERS * TEXTS_PER_CLUSTER / 4
    )
    hidden = problem.revealing_terms | is_common
    share = min(
        SAMPLE_VALUES / (frequencies[~hidden].sum() + 1),
        SAMPLE_CELLS / (problem.size * problem.n_labels),
        1,
    )
    sizes = (math.ceil(share * fold.size) for fold in problem.folds)
    folds = [fold.take(np.arange(n), hidden) for fold, n in zip(problem.folds, sizes, strict=True)]
    return replace(problem, folds=folds, keyword_offsets=None)


def _with_clusters(sample: Problem, matches: Floats) -> Problem:
    """Seed one background component from the unmatched texts of each cluster."""
    blocks = [widen(fold.terms, fold.values, sample.n_terms) for fold in sample.folds]
    wanted = max(sample.size // TEXTS_PER_CLUSTER, FEWEST_CLUSTERS)
    n_clusters = min(wanted, MOST_CLUSTERS, sample.size)
    topics = embed(scipy.sparse.vstack(blocks, format="csr"), n_clusters)
    clusters = cluster(with_embeddings(topics, sample), n_clusters)
    components = sample.split(np.where(matches.any(axis=1), NONE, sample.n_labels + clusters))
    seeds = [Given(np.flatnonzero(own != NONE), own[own != NONE]) for own in components]
    return sample.seeded(seeds, n_clusters)


def _keyword_recall(scores: Floats, matches: Floats) -> Floats:
    """Shape (labels,): the share of each category's texts that hold one of its keywords."""
    n_labels = matches.shape[1]
    margins = scores[:, :n_labels] - scores[:, n_labels:].max(axis=1, keepdims=True)
    # A category's most typical texts are its best-scored, half as many as it has matches.
    typical = (matches.sum(axis=0) // 2 + 1).astype(np.intp)
    matched = np.array(
        [
            matches[np.argpartition(-margins[:, label], size - 1)[:size], label].sum()
            for label, size in enumerate(typical.tolist())
        ]
    )
    overall = (matched.sum() + 1) / (typical.sum() + 2)
    recall: Floats = ((matched + 2 * overall) / (typical + 2)) ** RECALL_POWER
    return recall


def _as_labelled(is_background: Bools, sample: Problem, shares: Floats) -> Bools:
    """Let the user's labels outvote the keywords. `shares` has the shape (texts, clusters)."""
    votes = np.where(is_background, 1.0, -1.0)
    said_none = np.zeros(len(votes))
    for fold, own in zip(sample.folds, sample.split(shares), strict=True):
        rows, labels = fold.given
        votes += np.where(labels == NONE, 1, -1) @ own[rows]
        said_none += (labels == NONE) @ own[rows]
    is_background = votes > 0
    if said_none.any() and not is_background.any():
        is_background[said_none.argmax()] = True  # Such texts need a component to teach.
    return is_background


def _seeds(trial: EM, kept: Bools, posteriors: Floats, matches: Floats) -> list[Given]:
    """Pre-label the sample among the `kept` components, leaning to the background."""
    rates = (posteriors * matches).sum(axis=0) / (posteriors.sum(axis=0) + 2)
    seeds = []
    for k, own in enumerate(trial.problem.split(matches)):
        scores = trial.total_scores(k)[:, kept] * trial.sharpness
        scores[:, : len(rates)] += ABSENCE_IN_SEEDS * np.log(1 - rates) * (1 - own)
        shares = softmax(scores)
        rows = np.flatnonzero(shares.max(axis=1) >= SEED_POSTERIOR)
        seeds.append(Given(rows, shares.argmax(axis=1)[rows]))
    return seeds
