"""Finding the topics of a corpus that belong to no category.

The corpus is clustered, and the clusters compete with the categories for texts in one trial round,
with the keywords' own terms hidden. A cluster that is really part of a category still holds that
category's keywords at nearly the usual rate. One in which they are scarce becomes a background
component. docs/method.md has the details.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats, widen
from keyboost.bayes.clusters import cluster, embed
from keyboost.bayes.em import EM
from keyboost.bayes.problem import NONE, Given, Problem
from keyboost.bayes.scoring import TINY, softmax
from keyboost.settings import Method

# The search runs on a sample that has about this many nonzero values, or this many texts a label.
SAMPLE_VALUES, SAMPLE_TEXTS_PER_LABEL = 1_000_000, 20
MOST_CLUSTERS, FEWEST_CLUSTERS, TEXTS_PER_CLUSTER = 32, 3, 40

# The limits on a background cluster's keyword rate, as multiples of the on-topic rate.
# In a corpus that is mostly on topic, the first cluster must be clearly under the lower limit,
# and further ones under the higher.
SCARCE_FIRST, SCARCE_FURTHER = 0.29, 0.39
STANDARD_ERRORS = 1.8
# In one that is mostly off topic, the limit rises as the on-topic share falls, since the rare
# categories' false matches then give their neighbours a fair rate.
SCARCE, SCARCE_WHEN_RARE = 0.28, 0.012
REESTIMATIONS = 6
# The weights that tell which of the two a corpus is; see `_is_mostly_off_topic`.
CONCENTRATION_WEIGHT, MATCHES_WEIGHT, KEYWORDS_WEIGHT, OFFSET = 14.0, -0.7, 1.9, -1.8
MOST_KEYWORDS_COUNTED = 10

# A text seeds its likeliest component if its posterior is at least this.
SEED_POSTERIOR = 0.5
# A missing keyword counts this many times against a category there, so that it starts small.
ABSENCE_IN_SEEDS = 4.0


class Groups(NamedTuple):
    """Soft counts for each cluster, and last for the texts that the categories themselves won.

    Each array has the shape (groups, labels).
    """

    texts: Floats  # by their nearest label
    agreeing: Floats  # those of them that hold a keyword of that label
    matches: Floats  # all the texts that hold a keyword of the label

    def expected(self, observed: Floats, reference: Bools) -> Floats:
        """How much of `observed` each group would have, at the rates of the `reference` groups."""
        found, texts = observed[reference].sum(axis=0), self.texts[reference].sum(axis=0)
        # One match more, at the overall rate, steadies the rate of a small category.
        rates = (found + 1) / (texts + (texts.sum() + 1) / (found.sum() + 1e-6))
        expected: Floats = self.texts @ rates
        return expected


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
    if _is_mostly_off_topic(groups, problem):
        is_background = _off_topic_unless_common(groups)
    else:
        is_background = _on_topic_unless_scarce(groups)
    is_background = _as_labelled(is_background, sample, shares[:, :-1])
    if not is_background.any():
        return problem

    kept = np.append(np.ones(n_labels, bool), is_background)
    seeds = _seeds(trial, kept, softmax(scores[:, kept])[:, :n_labels], matches)
    return problem.seeded(seeds, int(is_background.sum()))


def _masked_sample(problem: Problem) -> Problem:
    """The first texts of each fold, without the terms that give a keyword away."""
    values = sum(fold.values.nnz for fold in problem.folds)
    share = max(
        SAMPLE_VALUES / (values + 1), SAMPLE_TEXTS_PER_LABEL * problem.n_labels / problem.size
    )
    folds = [
        fold.take(
            np.arange(np.ceil(min(share, 1) * fold.size), dtype=np.intp), problem.revealing_terms
        )
        for fold in problem.folds
    ]
    return replace(problem, folds=folds, keyword_offsets=None)


def _with_clusters(sample: Problem, matches: Floats) -> Problem:
    """Seed one background component from the unmatched texts of each cluster."""
    blocks = [widen(fold.terms, fold.values, sample.n_terms) for fold in sample.folds]
    wanted = max(sample.size // TEXTS_PER_CLUSTER, FEWEST_CLUSTERS)
    n_clusters = min(wanted, MOST_CLUSTERS, sample.size)
    clusters = cluster(embed(scipy.sparse.vstack(blocks, format="csr"), n_clusters), n_clusters)
    components = sample.split(np.where(matches.any(axis=1), NONE, sample.n_labels + clusters))
    seeds = [Given(np.flatnonzero(own != NONE), own[own != NONE]) for own in components]
    return sample.seeded(seeds, n_clusters)


def _is_mostly_off_topic(groups: Groups, problem: Problem) -> bool:
    """Whether the matches crowd into few groups, as they do when most texts have no category.

    Their concentration is a Kullback-Leibler divergence from an even spread. More matches show more
    of it in any corpus, and so do short keyword lists, which cover a corner of their category.
    """
    if np.count_nonzero(groups.matches.any(axis=0)) < 2:
        return True  # There is no second category for the other texts to belong to.
    observed = groups.agreeing.sum(axis=1)
    expected = groups.expected(groups.agreeing, np.ones(len(observed), bool))
    concentration = observed @ np.log((observed + 0.3) / (expected + 0.3)) / (observed.sum() + TINY)
    occurs = np.sum([fold.hits.sum(axis=0) for fold in problem.folds], axis=0) > 0
    keywords = (occurs @ problem.rules.votes).mean()
    log_odds = (
        CONCENTRATION_WEIGHT * concentration
        + MATCHES_WEIGHT * np.log1p(observed.sum())
        + KEYWORDS_WEIGHT * np.log(np.clip(keywords, 1, MOST_KEYWORDS_COUNTED))
        + OFFSET
    )
    return bool(log_odds > 0)


def _on_topic_unless_scarce(groups: Groups) -> Bools:
    """Start with no background, and move clusters there as the on-topic rate becomes clearer."""
    # A cluster of bland texts has no clear nearest label, so any keyword counts half for it.
    counts = (groups.agreeing + groups.matches) / 2
    observed = counts.sum(axis=1)
    at_most = observed + STANDARD_ERRORS * np.sqrt(observed + 1)
    is_off = np.zeros(len(observed), bool)
    for _ in range(REESTIMATIONS):
        limit = SCARCE_FURTHER if is_off.any() else SCARCE_FIRST
        is_off[:-1] = (at_most < limit * groups.expected(counts, ~is_off))[:-1]
    return is_off[:-1]


def _off_topic_unless_common(groups: Groups) -> Bools:
    """Start with every cluster as background, and give back those with enough keywords."""
    observed, sizes = groups.agreeing.sum(axis=1), groups.texts.sum(axis=1)
    is_off = np.arange(len(observed)) < len(observed) - 1
    for _ in range(REESTIMATIONS):
        limit = SCARCE + SCARCE_WHEN_RARE / (sizes[~is_off].sum() / (sizes.sum() + TINY) + 0.02)
        is_off[:-1] = (observed < limit * groups.expected(groups.agreeing, ~is_off))[:-1]
    return is_off[:-1]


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
