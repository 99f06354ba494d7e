"""Threads for work that releases the GIL: segmenting, NumPy and sparse products."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# About half of the work holds the GIL, so further threads would only cost memory.
MOST_DEFAULT_JOBS = 4


def map_threads(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[Result]:
    """Like `map`. Results come in order, so sums of them do not depend on `jobs`."""
    threads = min(len(items), jobs or min(os.cpu_count() or 1, MOST_DEFAULT_JOBS))
    if threads <= 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)
