"""How a job tells its caller where it stands."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Progress(NamedTuple):
    """Records read, or posts enriched, so far. The total is None while it is unknown.

    `waiting` repeats while a cluster has no room for the job, and counts nothing.
    """

    step: Literal["reading", "sorting", "waiting", "enriching"]
    done: int
    total: int | None = None


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: object) -> None:
    """The default listener."""
