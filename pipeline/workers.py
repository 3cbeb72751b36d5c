"""The job's use of Ray, which is imported and started only when a step needs it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers(ExitStack):
    """Maps stages over actors. Leaving the context stops them, and the Ray that was started for them."""

    def __init__(self, requested: int | None) -> None:
        super().__init__()
        self.requested = requested

    def count(self, memory_each: int) -> int:
        from moodgraph.cluster.capacity import local_workers

        return self.requested or local_workers(memory_each)

    def map(
        self, stage: Callable[[Item], Result], items: Sequence[Item], memory_each: int
    ) -> Iterator[Result]:
        """The stage's result for each item, in any order."""
        from moodgraph.cluster.local import local_ray
        from moodgraph.cluster.pool import map_on_actors

        # One Ray serves every step, so it is sized for the least demanding.
        self.enter_context(local_ray(self.count(memory_each=1), quiet=True))
        return self.enter_context(closing(map_on_actors(stage, items, self.count(memory_each))))
