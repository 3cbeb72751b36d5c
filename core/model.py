"""A loaded model: strings in, `Analysis` objects out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap

from moodgraph.analysis import Analysis, Opinion
from moodgraph.arrays import OpinionArrays
from moodgraph.batching import Encoded, Engine, Given, read_posts
from moodgraph.decoding import Decoding, decode_opinions
from moodgraph.folder import Description
from moodgraph.graph import build_graph
from moodgraph.labeller import Labeller
from moodgraph.readings import Reading, combine, read_scores
from moodgraph.windows import Splitter

_READ_AHEAD_CHARACTERS = 1_000_000


class Model:
    """Call it on a post, or `pipe` many through it. On a CPU, a post's result is the same either way."""

    def __init__(
        self,
        engine: Engine,
        splitter: Splitter,
        decoding: Decoding,
        *,
        threads: int = 1,
        description: Description | None = None,
        labeller: Labeller | None = None,
    ) -> None:
        self.fingerprint, self.labels, self.training_dates = description or Description("")
        self._labeller = labeller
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
        posts = self.readings(texts, opinions)
        return self._labelled(
            [
                combine(text, readings, list(of_post), extractor)
                for text, of_post, readings in zip(texts, opinions, posts, strict=True)
            ]
        )

    def _analyze(self, texts: Sequence[str]) -> list[Analysis]:
        return self._labelled(
            [
                combine(text, readings, [found for each in readings for found in each.opinions], "bundled")
                for text, readings in zip(texts, self.readings(texts), strict=True)
            ]
        )

    def _labelled(self, analyses: list[Analysis]) -> list[Analysis]:
        return self._labeller.label(analyses) if self._labeller else analyses

    def readings(self, texts: Sequence[str], given: Given | None = None) -> list[list[Reading]]:
        """What the network made of each window of each post, with every probability."""
        posts = [self._split(text) for text in texts]
        return read_posts(posts, given, self._engine, self._read, self._threads)

    def _read(self, encoded: Encoded) -> list[Reading]:
        windows, batch, states, tags, given = encoded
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
