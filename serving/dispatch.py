"""Handing requests to the replicas: no more than they can bear, and again if one is lost."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from fastapi import HTTPException
from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle
from ray.serve.schema import ReplicaState

from moodgraph.serving import metrics
from moodgraph.serving.batches import Failure, Outcome
from moodgraph.serving.calls import CallCancelledError, SharedCalls, work_of

MAX_PENDING_REQUESTS = 256  # With the limit on a body, this bounds memory.

_WORK_OF_A_PIECE = 8_000
_BACKLOG_OF_A_REPLICA = 400_000
_CALLS_OF_A_REPLICA = 3  # More than the autoscaler aims for, so that a queue here still adds replicas.

_ATTEMPTS = 4
_DEADLINE_SECONDS = 300

_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, analyzers: DeploymentHandle, max_replicas: int, *, share_calls: bool) -> None:
        """Sharing calls pays with a fast model. With an LLM it would only add to the wait."""
        self._analyzers = analyzers
        self._shared = SharedCalls(self._call, _CALLS_OF_A_REPLICA * max_replicas) if share_calls else None
        self._max_backlog = _BACKLOG_OF_A_REPLICA * max_replicas
        self._backlog = 0
        self._pending = 0
        metrics.PENDING.set_function(lambda: self._pending)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold one of these before reading a body."""
        self._refuse_if(self._pending >= MAX_PENDING_REQUESTS or self._backlog >= self._max_backlog)
        self._pending += 1
        try:
            yield
        finally:
            self._pending -= 1

    async def analyze(self, texts: list[str]) -> bytes:
        """The results, as a JSON list. A large request goes in pieces, so that every replica helps."""
        self._refuse_if(self._backlog >= self._max_backlog)
        work = work_of(texts)
        self._backlog += work
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS), asyncio.TaskGroup() as group:
                answers = [group.create_task(self._ask(piece)) for piece in _pieces(texts)]
        except ExceptionGroup as refusals:
            raise refusals.exceptions[0] from None
        except TimeoutError:
            raise unavailable(f"No replica answered within {_DEADLINE_SECONDS} seconds.") from None
        finally:
            self._backlog -= work
        metrics.POSTS.inc(len(texts))
        return b"[%b]" % b",".join(answer.result() for answer in answers)

    def running_replicas(self) -> int:
        """This blocks."""
        try:
            application = serve.status().applications[self._analyzers.app_name]
            states = application.deployments[self._analyzers.deployment_name].replica_states
            return states[ReplicaState.RUNNING]
        except (RayError, RayServeException, KeyError):
            return 0

    async def _ask(self, texts: list[str]) -> bytes:
        """Serve itself resends nothing that it had begun."""
        for attempt in range(_ATTEMPTS):
            try:
                if self._shared and not attempt:
                    answer = await self._shared.ask(texts)
                else:  # Another piece of a shared call may be what killed the replica.
                    (answer,) = await self._call([texts])
            except (RayError, RayServeException, CallCancelledError) as error:
                _log.warning("A replica didn't answer: %s", type(error).__name__)
                metrics.RETRIES.inc()
                continue
            if isinstance(answer, Failure):
                _log.error("A request failed with %s", answer.description)
                raise unavailable("The extractor failed on this request. The server's log says where.")
            if answer.batch_posts:
                metrics.BATCH_POSTS.observe(answer.batch_posts)
            return answer.results
        raise unavailable("No replica could answer.")

    async def _call(self, pieces: list[list[str]]) -> list[Outcome]:
        return await self._analyzers.remote(pieces)

    @staticmethod
    def _refuse_if(full: bool) -> None:
        if full:
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS, "The server is busy. Try again shortly.", {"Retry-After": "2"}
            )


def unavailable(cause: str) -> HTTPException:
    return HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, cause, {"Retry-After": "10"})


def _pieces(texts: list[str]) -> Iterator[list[str]]:
    start = work = 0
    for end, text in enumerate(texts, 1):
        work += work_of([text])
        if work >= _WORK_OF_A_PIECE or end == len(texts):
            yield texts[start:end]
            start, work = end, 0
