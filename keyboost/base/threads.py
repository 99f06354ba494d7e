"""Threads for work that releases the GIL: segmenting, NumPy and sparse products."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
        # Unlike `pool.map`, this runs only a little ahead, so results do not pile up in memory.
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
