"""Several requests' posts, analysed together and answered apart."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import orjson

from moodgraph.analysis import Analysis
from moodgraph.pipeline.llm import LlmUnavailableError

Pipe = Callable[[Iterable[str]], Iterator[Analysis]]


class Answer(NamedTuple):
    results: bytes  # JSON objects with commas between, for the gateway to join without parsing.
    batch_posts: int  # Only the first answer of a batch counts it.


class Failure(NamedTuple):
    """The error's kind and place. Its message stays behind, since it may quote a post."""

    description: str


Outcome = Answer | Failure


def answer_batch(pipe: Pipe, batch: list[list[str]]) -> list[Outcome]:
    try:
        results = [analysis.to_dict() for analysis in pipe(chain.from_iterable(batch))]
        in_order = iter(results)
        return [
            Answer(orjson.dumps(list(islice(in_order, len(texts))))[1:-1], 0 if index else len(results))
            for index, texts in enumerate(batch)
        ]
    except Exception as error:
        # An LLM that is down has been retried already, and would be again for each request.
        if len(batch) > 1 and not isinstance(error, LlmUnavailableError):
            return [answer_batch(pipe, [texts])[0] for texts in batch]
        failure = Failure(f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}")
        return [failure] * len(batch)
