"""Progress bars on standard error."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

BAR_FORMAT = "{desc:<10} {percentage:3.0f}%|{bar:30}| {elapsed}"


def track(items: Iterable[Item], name: str, total: int, shown: bool) -> Iterable[Item]:
    if not shown:
        return items
    from tqdm import tqdm

    return tqdm(items, name, total, bar_format=BAR_FORMAT)
