"""Running a plain callable on a Ray Data pool of actors."""

import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar, cast

import ray
import ray.data
from ray.data._internal.execution.streaming_executor import StreamingExecutor
from ray.exceptions import RayError, RayTaskError

from moodgraph.errors import MoodgraphError

Item = TypeVar("Item")
Result = TypeVar("Result")

_RETRIES = 10  # Of an item whose actor died. Ray would try for ever.
_SECONDS_TO_STOP = 60


def map_on_actors(
    stage: Callable[[Item], Result], items: Sequence[Item], actors: int
) -> Generator[Result, None, None]:
    """Give each actor a copy of `stage`, and yield its result for each item as they finish.

    An item whose actor dies is tried again, so a stage must be safe to repeat. A `MoodgraphError`
    or an `OSError` in a stage is raised here as it is.
    """
    size = max(1, min(actors, len(items), int(ray.cluster_resources().get("CPU", 0))))
    with _without_ray_logs(), _executor_awaited():
        rows = [{"item": pickle.dumps(item)} for item in items]
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        dataset.context.enable_progress_bars = False
        outcomes = dataset.map_batches(
            _Actor,
            fn_constructor_args=(stage,),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
            max_task_retries=_RETRIES,
        )
        try:
            batches = cast(Generator, iter(outcomes.iter_batches(batch_size=None, prefetch_batches=0)))
            with closing(batches):
                for outcome in (pickle.loads(row) for batch in batches for row in batch["outcome"]):
                    if isinstance(outcome, Exception):
                        raise outcome
                    yield outcome
        except RayTaskError:
            raise
        except RayError as error:
            raise MoodgraphError(
                f"Ray lost its workers ({type(error).__name__}), perhaps for lack of memory. "
                "Run the command again, with fewer --workers if this repeats."
            ) from error


class _Actor:
    def __init__(self, stage: Callable[[Any], Any]) -> None:
        self._stage = stage

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[bytes]]:
        return {"outcome": [pickle.dumps(self._outcome(pickle.loads(item))) for item in batch["item"]]}

    def _outcome(self, item: Any) -> Any:
        try:
            return self._stage(item)
        except (MoodgraphError, OSError) as error:
            return error  # If raised, Ray would bury the message in a traceback.


@contextmanager
def _executor_awaited() -> Iterator[None]:
    """Ray Data gives its thread two seconds to stop. One that outlived Ray would crash, or start another."""
    others = set(threading.enumerate())
    try:
        yield
    finally:
        for thread in set(threading.enumerate()) - others:
            if isinstance(thread, StreamingExecutor):
                thread.join(_SECONDS_TO_STOP)


@contextmanager
def _without_ray_logs() -> Iterator[None]:
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*ray_remote_args")
            yield
    finally:
        logger.setLevel(level)
