"""Estimates with 95% intervals, from a random sample whose rows may have unequal weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import scipy

Z_95 = 1.959964  # 95% of a normal distribution lies within this many standard deviations.


class Estimate(NamedTuple):
    value: float
    low: float  # the ends of the 95% interval
    high: float


class Tally(NamedTuple):
    """The sampled rows of one stratum, reduced to an equivalent simple random sample."""

    successes: float
    rows: float  # the effective sample size, which equal weights leave unchanged

    @classmethod
    def of(cls, outcomes: Sequence[tuple[bool, float]]) -> "Tally":
        """Count `outcomes`, each a success or a failure with its weight."""
        total = sum(weight for _, weight in outcomes)
        if not total:
            return cls(0.0, 0.0)
        rate = sum(weight for success, weight in outcomes if success) / total
        rows = total**2 / sum(weight**2 for _, weight in outcomes)
        # Kish's size is too large when the rarer outcome falls on heavy rows. The observed
        # variance then gives a smaller one (Korn and Graubard).
        if variance := sum(
            (weight / total * (success - rate)) ** 2 for success, weight in outcomes
        ):
            rows = min(rows, rate * (1 - rate) / variance)
        return cls(rows * rate, rows)


def wilson_interval(successes: float, rows: float) -> tuple[float, float]:
    """Wilson's score interval, which is reliable for few rows and for a rate near 0 or 1."""
    centre = successes + Z_95**2 / 2
    margin = Z_95 * math.sqrt(successes * (rows - successes) / rows + Z_95**2 / 4)
    scale = rows + Z_95**2
    return max((centre - margin) / scale, 0.0), min((centre + margin) / scale, 1.0)


def estimate_rate(tally: Tally) -> Estimate:
    """The rate of success with Wilson's interval. The tally must hold at least one row."""
    return Estimate(tally.successes / tally.rows, *wilson_interval(*tally))


def estimate_share(predicted: float, inside: Tally, others: float, outside: Tally) -> Estimate:
    """Estimate a category's true share from its predicted share and an audit.

    The true share is the predicted share times its precision, plus the share of the other rows
    times the rate at which they belong to the category after all. This is prediction-powered
    inference in its post-stratified form. Each rate gets a Jeffreys interval, and the two margins
    are added in squares on each side (the method of variance estimates recovery).

    Args:
        predicted: The share of all rows that were given the category.
        inside: The audit of those rows. A success is a row that truly has the category.
        others: The share of all rows that were not given it, and could have it.
        outside: The audit of those rows.

    >>> round(estimate_share(0.1, Tally(10, 20), 0.9, Tally(1, 90)).value, 4)
    0.06
    """
    parts = [(predicted, _jeffreys(inside, unseen=1.0)), (others, _jeffreys(outside, unseen=0.0))]
    value = sum(share * rate.value for share, rate in parts)
    below = math.hypot(*(share * (rate.value - rate.low) for share, rate in parts))
    above = math.hypot(*(share * (rate.high - rate.value) for share, rate in parts))
    return Estimate(value, max(value - below, 0.0), min(value + above, 1.0))


def _jeffreys(tally: Tally, unseen: float) -> Estimate:
    """Without any audited row the prediction stands, as `unseen`, but any rate is possible."""
    successes, rows = tally
    if not rows:
        return Estimate(unseen, 0.0, 1.0)
    rate = successes / rows
    low, high = scipy.special.betaincinv(successes + 0.5, rows - successes + 0.5, [0.025, 0.975])
    return Estimate(rate, min(float(low), rate), max(float(high), rate))
