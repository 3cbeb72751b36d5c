"""The application for a Serve config or a RayService: `import_path: moodgraph.serving.app:build`."""

from fastapi import FastAPI
from ray import serve
from ray.serve.handle import DeploymentHandle

from moodgraph.serving.api import create_api
from moodgraph.serving.contract import Identity
from moodgraph.serving.dispatch import MAX_PENDING_REQUESTS, Dispatcher
from moodgraph.serving.guard import read_token
from moodgraph.serving.identity import identify
from moodgraph.serving.replica import analyzers
from moodgraph.serving.settings import Settings


class Gateway:
    """The routes, behind Serve's proxies."""

    def __init__(self, replicas: DeploymentHandle, identity: Identity, max_replicas: int) -> None:
        # The token is read here, so that it is never stored with the application's arguments.
        token = read_token(needed_because="Under a Serve config the application may listen on any address")
        dispatcher = Dispatcher(replicas, max_replicas, share_calls=not identity.llm)
        self._api = create_api(dispatcher, identity, token)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api


def build(settings: Settings) -> serve.Application:
    identity = identify(settings)
    gateway = serve.deployment(
        # With room to spare, the gateway refuses at once, and bodies don't pile up in a proxy.
        max_ongoing_requests=4 * MAX_PENDING_REQUESTS,
        max_queued_requests=MAX_PENDING_REQUESTS,
        backpressure_config={"status_code": 429, "retry_after_s": 2},
        max_constructor_retry_count=3,
        logging_config={"enable_access_log": False},
        # On the head, so that losing a worker node loses only work that can be resent.
        ray_actor_options={"num_cpus": 0, "resources": {"node:__internal_head__": 0.001}},
    )(serve.ingress()(Gateway))
    return gateway.bind(analyzers(settings, identity.fingerprint), identity, settings.max_replicas)
