"""A loaded model: strings in, `Analysis` objects out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, starmap
from typing import Any, Protocol

from moodgraph.analysis import Analysis, Opinion
from moodgraph.arrays import Array, Batch, OpinionArrays
from moodgraph.decoding import Decoding, decode_opinions
from moodgraph.graph import Graph, build_graph
from moodgraph.readings import Reading, combine, read_scores
from moodgraph.windows import Splitter, Window

_BATCH_TOKENS = 1024  # Larger batches fall out of the CPU's cache.
_READ_AHEAD_CHARACTERS = 1_000_000


class Engine(Protocol):
    """What runs the network's three stages. `states` is the engine's own."""

    def encode(self, ids: Array, shapes: Array) -> tuple[Any, Array]: ...
    def point(self, states: Any, expressions: Array) -> Sequence[Array]: ...
    def classify(self, states: Any, graph: Graph) -> Sequence[Array]: ...


class Model:
    """Call it on a post, or `pipe` many through it. A post's result is the same either way."""

    def __init__(
        self,
        engine: Engine,
        splitter: Splitter,
        decoding: Decoding,
        *,
        threads: int = 1,
        fingerprint: str = "",
    ) -> None:
        self.fingerprint = fingerprint
        self._engine = engine
        self._split = splitter
        self._decoding = decoding
        self._threads = threads

    def __call__(self, text: str) -> Analysis:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str], *, batch_size: int = 2048) -> Iterator[Analysis]:
        """Analyse posts lazily and in order, reading at most `batch_size` ahead."""
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        chunks = _chunks(_checked(texts), batch_size)
        return (analysis for chunk in chunks for analysis in self._analyze(chunk))

    def classify(
        self, texts: Iterable[str], opinions: Iterable[Sequence[Opinion]], *, extractor: str
    ) -> list[Analysis]:
        """Analyse posts whose opinions were found elsewhere, by `extractor`."""
        texts, opinions = list(_checked(texts)), list(opinions)
        if len(texts) != len(opinions):
            raise ValueError(f"There are {len(texts)} texts, but {len(opinions)} lists of opinions")
        for text, of_post in zip(texts, opinions, strict=True):
            for opinion in of_post:
                opinion.check(text)
        posts = [self._split(text) for text in texts]
        given = [of_post for post, of_post in zip(posts, opinions, strict=True) for _ in post]
        return [
            combine(text, readings, list(of_post), extractor)
            for text, of_post, readings in zip(texts, opinions, self._read_posts(posts, given), strict=True)
        ]

    def _analyze(self, texts: Sequence[str]) -> list[Analysis]:
        posts = self._read_posts([self._split(text) for text in texts])
        return [
            combine(text, readings, [found for reading in readings for found in reading.opinions], "bundled")
            for text, readings in zip(texts, posts, strict=True)
        ]

    def _read_posts(
        self, posts: Sequence[list[Window]], given: Sequence[Sequence[Opinion]] | None = None
    ) -> list[list[Reading]]:
        windows = [window for post in posts for window in post]
        batches = list(_batches_of_one_length(windows))

        def read(batch: list[int]) -> list[Reading]:
            return self._read(
                [windows[index] for index in batch], given and [given[index] for index in batch]
            )

        if self._threads > 1 and len(batches) > 1:
            with ThreadPoolExecutor(self._threads) as pool:
                results = list(pool.map(read, batches))
        else:
            results = [read(batch) for batch in batches]
        readings: dict[int, Reading] = {}
        for batch, result in zip(batches, results, strict=True):
            readings.update(zip(batch, result, strict=True))
        in_order = (readings[index] for index in range(len(windows)))
        return [list(islice(in_order, len(post))) for post in posts]

    def _read(self, windows: list[Window], given: Sequence[Sequence[Opinion]] | None) -> list[Reading]:
        batch = Batch.of(windows)
        states, tags = self._engine.encode(batch.ids, batch.shapes)
        if given is None:
            point = partial(self._engine.point, states)
            opinions = decode_opinions(batch, tags, point, self._decoding)
        else:
            opinions = OpinionArrays.of(windows, given)
        logits = self._engine.classify(states, build_graph(batch, opinions))
        return read_scores(windows, opinions, logits, self._decoding)


def _checked(texts: Iterable[str]) -> Iterator[str]:
    if isinstance(texts, str):
        raise TypeError("Give many posts here. For one, call the model: model(text)")
    if hasattr(texts, "columns"):  # Iterating over a table would give its columns.
        raise TypeError("Give a table's column of texts, not the whole table")

    def check(index: int, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError(f"Post {index} must be a str, not {type(text).__name__}: {text!r:.40}")
        return text

    return starmap(check, enumerate(texts))


def _chunks(texts: Iterator[str], size: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text)
        if len(chunk) == size or characters > _READ_AHEAD_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _batches_of_one_length(windows: Sequence[Window]) -> Iterator[list[int]]:
    """With no padding, no work is wasted and no window's numbers depend on its neighbours."""
    by_length = defaultdict(list)
    for index, window in enumerate(windows):
        by_length[len(window.ids)].append(index)
    for length, indices in sorted(by_length.items(), reverse=True):
        rows = max(_BATCH_TOKENS // length, 1)
        for start in range(0, len(indices), rows):
            yield indices[start : start + rows]
