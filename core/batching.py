"""Putting many posts' windows through a network."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

from moodgraph.analysis import Opinion
from moodgraph.arrays import Array, Batch
from moodgraph.graph import Graph
from moodgraph.windows import LONGEST_WINDOW, Window

Given = Sequence[Sequence[Opinion]]  # Opinions that were found elsewhere, for each post or window.
Result = TypeVar("Result")

# A window is padded to the first of these that holds it, so its numbers don't depend on its neighbours.
# They are few, since each batch has a fixed cost, of about one post's.
_WIDTHS = (12, 20, 32, 48, 72, 104, LONGEST_WINDOW)


class Engine(Protocol):
    """What runs the network's stages. `states` is the engine's own."""

    batch_tokens: int

    def encode(self, batch: Batch) -> tuple[Any, Array]: ...
    def point(self, states: Any, expressions: Array) -> Sequence[Array]: ...
    def classify(self, states: Any, graph: Graph) -> Sequence[Array]: ...


class Encoded(NamedTuple):
    """A batch that has been through the encoder."""

    windows: list[Window]
    batch: Batch
    states: Any
    tags: Array
    given: Given | None  # Of each window's post.


def read_posts(
    posts: Sequence[list[Window]],
    given: Given | None,
    engine: Engine,
    read: Callable[[Encoded], Sequence[Result]],
    threads: int,
) -> list[list[Result]]:
    """What `read` makes of each window of each post."""
    windows = [window for post in posts for window in post]
    of_windows = given and [of_post for post, of_post in zip(posts, given, strict=True) for _ in post]
    batches = list(_batches_of_one_width(windows, engine.batch_tokens))

    def read_batch(indices: list[int]) -> Sequence[Result]:
        own = [windows[index] for index in indices]
        batch = Batch.of(own, _width_of(own[0]))
        own_given = of_windows and [of_windows[index] for index in indices]
        return read(Encoded(own, batch, *engine.encode(batch), own_given))

    if threads > 1 and len(batches) > 1:
        with ThreadPoolExecutor(threads) as pool:
            results = list(pool.map(read_batch, batches))
    else:
        results = [read_batch(indices) for indices in batches]
    readings: dict[int, Result] = {}
    for indices, result in zip(batches, results, strict=True):
        readings.update(zip(indices, result, strict=True))
    in_order = (readings[index] for index in range(len(windows)))
    return [list(islice(in_order, len(post))) for post in posts]


def _batches_of_one_width(windows: Sequence[Window], batch_tokens: int) -> Iterator[list[int]]:
    """Longest first, so that windows of one length lie side by side."""
    by_width = defaultdict(list)
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index].ids)):
        by_width[_width_of(windows[index])].append(index)
    for width, indices in by_width.items():
        rows = max(batch_tokens // width, 1)
        for start in range(0, len(indices), rows):
            yield indices[start : start + rows]


def _width_of(window: Window) -> int:
    return _WIDTHS[bisect_left(_WIDTHS, len(window.ids))]
