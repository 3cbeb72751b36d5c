"""The deployment that holds the model, and grows and shrinks with the load."""

import asyncio
from itertools import islice

import ray
from ray import serve
from ray._common.network_utils import build_address
from ray._common.tls_utils import add_port_to_grpc_server
from ray.serve._private import replica as serve_replica

import moodgraph
from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.llm import with_llm
from moodgraph.serving.batches import Outcome, answer_batch
from moodgraph.serving.settings import Settings

_BATCH_CALLS = 32


class Analyzer:
    def __init__(self, settings: Settings, fingerprint: str) -> None:
        _listen_on_this_node_only()
        model = moodgraph.load(settings.model, threads=1, symbols=settings.symbols)
        if model.fingerprint != fingerprint:
            raise MoodgraphError("The model or its symbols changed after the server started. Restart it.")
        self._pipe = with_llm(model, settings.llm).pipe
        list(self._pipe(["$ACME looks cheap"]))  # vLLM starts on its first post, and only then is this ready.

    # No call waits for company: a batch is whatever arrived while the last one ran.
    @serve.batch(max_batch_size=_BATCH_CALLS, batch_wait_timeout_s=0)
    async def __call__(self, calls: list[list[list[str]]]) -> list[list[Outcome]]:
        pieces = [piece for call in calls for piece in call]
        outcomes = iter(await asyncio.to_thread(answer_batch, self._pipe, pieces))
        return [list(islice(outcomes, len(call))) for call in calls]


def analyzers(settings: Settings, fingerprint: str) -> serve.Application:
    deployment = serve.deployment(
        autoscaling_config={
            "min_replicas": settings.min_replicas,
            "max_replicas": settings.max_replicas,
            "target_ongoing_requests": 2,
            "metrics_interval_s": 1,  # Deprecated, but in Ray 2.61 nothing else sets it.
            "look_back_period_s": 3,
            "upscale_delay_s": 2,
            "downscale_delay_s": settings.shrink_after,
        },
        max_ongoing_requests=2 * _BATCH_CALLS,  # The next batch gathers while one runs.
        max_constructor_retry_count=3,
        health_check_period_s=2,
        logging_config={"enable_access_log": False},
        ray_actor_options={"num_cpus": 1, "num_gpus": settings.gpus},
    )
    return deployment(Analyzer).bind(settings, fingerprint)


def _listen_on_this_node_only() -> None:
    """Serve opens a gRPC port on every interface once a replica is built, and has no setting for it."""
    address = build_address(ray.util.get_node_ip_address(), 0)
    serve_replica.add_port_to_grpc_server = lambda server, _: add_port_to_grpc_server(server, address)
