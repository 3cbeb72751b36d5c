"""What the benchmarks share."""

import random
import time
from collections.abc import Callable

from moodgraph.pipeline.readers import ReadOptions, find_inputs, read


def archive_texts(archive: str) -> list[str]:
    """Shuffled, so that any slice is like the whole."""
    batches = (batch for path in find_inputs([archive]) for batch in read(path, ReadOptions()))
    texts = [text for batch in batches for text in batch.posts["text"].drop_null().to_pylist()]
    random.Random(0).shuffle(texts)
    return texts


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started
