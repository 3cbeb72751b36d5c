"""Calls to the replicas. One costs Ray more than a post costs the model, so under load they are shared."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from moodgraph.serving.batches import Outcome

# Work is counted in characters. A core reads about 100,000 a second.
_WORK_OF_A_POST = 32
_WORK_OF_A_CALL = 32_000

Call = Callable[[list[list[str]]], Coroutine[Any, Any, list[Outcome]]]
Pieces = dict[asyncio.Future[Outcome], list[str]]


class CallCancelledError(Exception):
    """By Ray, while a request still waited for it."""


def work_of(texts: Sequence[str]) -> int:
    return _WORK_OF_A_POST * len(texts) + sum(map(len, texts))


class SharedCalls:
    """A piece leaves at once if fewer than `most_open` calls are open, and otherwise with the next."""

    def __init__(self, call: Call, most_open: int) -> None:
        self._call, self._most_open = call, most_open
        self._waiting: Pieces = {}
        self._open: dict[asyncio.Task[list[Outcome]], Pieces] = {}

    async def ask(self, texts: list[str]) -> Outcome:
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting[outcome] = texts
        self._send()
        try:
            return await outcome
        finally:
            self._waiting.pop(outcome, None)

    def _send(self) -> None:
        while self._waiting and len(self._open) < self._most_open:
            pieces: Pieces = {}
            work = 0
            while self._waiting and work < _WORK_OF_A_CALL:
                oldest = next(iter(self._waiting))
                pieces[oldest] = self._waiting.pop(oldest)
                work += work_of(pieces[oldest])
            self._begin(pieces)

    def _begin(self, pieces: Pieces) -> None:
        call = asyncio.create_task(self._call(list(pieces.values())))
        self._open[call] = pieces
        call.add_done_callback(self._end)
        # It is dropped once nobody waits for it.
        asyncio.gather(*pieces, return_exceptions=True).add_done_callback(lambda _: call.cancel())

    def _end(self, call: asyncio.Task[list[Outcome]]) -> None:
        error = CallCancelledError() if call.cancelled() else call.exception()
        for index, future in enumerate(self._open.pop(call)):
            if future.done():
                continue
            if error:
                future.set_exception(error)
            else:
                future.set_result(call.result()[index])
        self._send()
