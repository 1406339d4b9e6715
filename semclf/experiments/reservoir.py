"""Keeps a few items of a stream of any length."""

import heapq
from typing import Any


class Reservoir:
    """Keeps the items that have the lowest keys."""

    def __init__(self, most: int) -> None:
        self._most, self.offered = most, 0
        self._heap: list[tuple[float, int, Any]] = []

    def offer(self, key: float, item: Any) -> None:
        self.offered += 1
        push: Any = heapq.heappush if len(self._heap) < self._most else heapq.heappushpop
        push(self._heap, (-key, self.offered, item))

    def lowest(self, count: int) -> list[Any]:
        return [item for _, _, item in heapq.nlargest(count, self._heap)]
