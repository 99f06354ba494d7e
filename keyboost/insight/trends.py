"""The coordinates of the charts that show each category's share over time."""

from statistics import median
from typing import NamedTuple

from keyboost.insight.shares import Group, Shares

# A share of very few rows is noise, and would set the scale of the chart. A period is drawn if it
# has this many rows, or this part of the rows of the median period.
ENOUGH_ROWS, ENOUGH_OF_MEDIAN = 20, 0.2
HEADROOM = 1.1


class Point(NamedTuple):
    group: Group
    x: float  # from 0 to 100, rightwards
    y: float  # from 0 to 100, downwards as in SVG


class Trend(NamedTuple):
    label: str | None  # None for the number of rows in each period
    peak: float
    points: list[Point]


def trends(shares: Shares, most: int) -> list[Trend]:
    """The number of rows, then the shares of the `most` largest labels, each on its own scale."""
    dated = [group for group in shares.groups if group.name] if shares.period else []
    if len(dated) < 2:
        return []
    enough = min(ENOUGH_ROWS, ENOUGH_OF_MEDIAN * median(group.rows for group in dated))
    drawn = [group for group in dated if group.rows >= enough]
    start, span = dated[0].position, dated[-1].position - dated[0].position

    def trend(label: str | None) -> Trend:
        groups = dated if label is None else drawn
        values = [group.rows if label is None else group.share(label) for group in groups]
        top = HEADROOM * max(values) or 1
        points = [
            Point(
                group,
                round(100 * (group.position - start) / span, 2),
                round(100 - 100 * value / top, 1),
            )
            for group, value in zip(groups, values, strict=True)
        ]
        return Trend(label, max(values), points)

    return list(map(trend, [None, *shares.labels[:most]]))
