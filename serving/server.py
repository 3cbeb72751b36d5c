"""`moodgraph serve`: Serve runs the replicas, and this process answers HTTP.

Serve's own proxy is left out. It takes in a body of any size before a route can refuse it, and a
gateway behind it would be one more process to start, to pass through and to lose.
"""

import errno
import ipaddress
import logging
import secrets
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import ray
import uvicorn
from ray import serve
from ray._common.network_utils import build_address
from ray._private import auto_init_hook
from ray.serve.handle import DeploymentHandle

import moodgraph
from moodgraph.cluster.capacity import local_workers
from moodgraph.cluster.session import on_cluster, ray_session
from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.enrichment.model import MODEL_MEMORY
from moodgraph.pipeline.llm import LlmOptions, with_llm
from moodgraph.serving.api import create_api
from moodgraph.serving.dispatch import Dispatcher
from moodgraph.serving.guard import read_token
from moodgraph.serving.identity import identify
from moodgraph.serving.replica import analyzers
from moodgraph.serving.settings import Settings

_DRAIN_SECONDS = 10


def replicas_that_fit(llm: LlmOptions | None) -> int:
    return 1 if llm and llm.extractor == "vllm" else local_workers(MODEL_MEMORY)


def run(settings: Settings, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address once the model can answer."""
    family, address = _resolve(host, port)
    exposed = not ipaddress.ip_address(address[0]).is_loopback
    token = read_token(needed_because=f"Other machines can reach a server on {host}" if exposed else None)
    identity = identify(settings)
    if settings.llm and not on_cluster():  # Each replica checks too, but takes far longer to say so.
        with_llm(moodgraph.load(settings.model), settings.llm)
    # Serve's threads outlive our Ray, and their next call would start another, open to the network.
    auto_init_hook.enable_auto_connect = False
    with (
        _listen(family, address) as listener,
        ray_session(settings.max_replicas, quiet=True),
        _deployed(settings, identity.fingerprint) as replicas,
    ):
        dispatcher = Dispatcher(replicas, settings.max_replicas, share_calls=not identity.llm)
        config = uvicorn.Config(
            create_api(dispatcher, identity, token),
            http="h11",  # httptools sets no limit on the size of headers.
            ws="none",
            log_level=logging.ERROR,
            access_log=False,
            timeout_keep_alive=75,  # Longer than clients keep one, so that none is closed as it is reused.
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # In place of Ray's, which exits with 15.
        announce(f"http://{build_address(*listener.getsockname()[:2])}")
        uvicorn.Server(config).run([listener])


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple]:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first.
    except (OSError, UnicodeError) as error:
        raise MoodgraphError(f"{host!r} is not an address to listen on: {error}") from error
    return family, address


def _listen(family: socket.AddressFamily, address: tuple) -> socket.socket:
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise MoodgraphError(f"Port {address[1]} is in use. Choose another with --port.") from error
        raise MoodgraphError(f"Can't listen on {build_address(*address[:2])}: {error.strerror}") from error


@contextmanager
def _deployed(settings: Settings, fingerprint: str) -> Iterator[DeploymentHandle]:
    needed, found = settings.gpus * settings.min_replicas, int(ray.cluster_resources().get("GPU", 0))
    if needed > found and not on_cluster():  # Serve would wait for them for ever.
        raise MoodgraphError(
            f"This machine has {found} GPUs, and vLLM needs {needed}. "
            "Lower --replicas or --llm-gpus, or use --extractor endpoint."
        )
    name = f"moodgraph-{secrets.token_hex(4)}"  # A shared cluster may hold others.
    logging.getLogger("ray.serve").setLevel(logging.ERROR)
    # Ten checks a second, the default, would cost several percent of a core.
    controller = {"runtime_env": {"env_vars": {"RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.3"}}}
    serve.start(proxy_location="Disabled", controller_options=controller)
    with ExitStack() as stack:
        if on_cluster():  # A private Ray takes all with it.
            stack.callback(_remove, name)
        try:
            replicas = serve.run(analyzers(settings, fingerprint), name=name, route_prefix=None)
        except RuntimeError as error:  # It holds the replica's traceback, which ends with the cause.
            raise MoodgraphError(f"The model didn't start: {str(error).strip().splitlines()[-1]}") from error
        stack.callback(replicas.shutdown)
        yield replicas


def _remove(name: str) -> None:
    serve.delete(name)
    if not serve.status().applications:  # Or the next application would find Serve with no proxy.
        serve.shutdown()
