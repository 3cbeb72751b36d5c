"""A private Ray on this machine that binds loopback and contacts nothing else."""

import logging
import os
import secrets
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import psutil
import ray
from ray._private import ray_constants
from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

from moodgraph.errors import MoodgraphError

_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too: loopback only, and no route look-up.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",  # Other users of the machine can reach loopback.
    "RAY_enable_worker_prestart": "0",  # Early workers would lack the real home, and go unused.
}
# A socket's path holds about 100 bytes, of which Ray and the scratch folder's name take 80.
_LONGEST_TEMP_PATH = 20


@contextmanager
def local_ray(cpus: int, *, quiet: bool = False) -> Iterator[None]:
    """Start Ray with this many logical CPUs, and leave nothing of it behind.

    If the program has a Ray already, that one is used and left running. `quiet` hides Ray's
    own complaints and what workers print.
    """
    if ray.is_initialized():
        yield
        return

    temp = tempfile.gettempdir()
    with ExitStack() as stack:
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(
                prefix="ray-",
                dir=temp if len(os.fsencode(temp)) <= _LONGEST_TEMP_PATH else "/tmp",
                ignore_cleanup_errors=True,
            )
        )
        stack.enter_context(_private_settings())
        if quiet:
            stack.enter_context(_environment(RAY_BACKEND_LOG_LEVEL="fatal"))
        stack.enter_context(signal_restored(signal.SIGTERM))
        stack.callback(_stop_ray, scratch)

        # Ray asks the clouds' metadata addresses where it runs, unless this file is in its home.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        real_home, variables = str(Path.home()), set(os.environ)
        silence = _without_standard_error() if quiet else nullcontext()
        with _ctrl_c_put_off(), _environment(HOME=scratch), silence:
            try:
                ray.init(
                    address="local",
                    num_cpus=cpus,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                    log_to_driver=not quiet,
                    runtime_env={"env_vars": {"HOME": real_home}},
                    _temp_dir=scratch,
                )
            except Exception as error:  # Ray raises nothing narrower.
                raise MoodgraphError(f"Ray didn't start: {' '.join(str(error).split())}") from error
        for added_by_ray in os.environ.keys() - variables:
            stack.callback(os.environ.pop, added_by_ray, None)
        yield


@contextmanager
def signal_restored(number: signal.Signals) -> Iterator[None]:
    """Ray sets handlers, and leaves them set."""
    usual = signal.getsignal(number)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(number, usual)


def _stop_ray(scratch: str) -> None:
    """Ray's own shutdown misses a start that was cut short, and workers that are slow to notice."""
    started = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(scratch in argument for argument in child.cmdline()):
                started += [child, *child.children(recursive=True)]
    try:
        ray.shutdown(wait_for_processes=True)
    finally:
        for process in started:
            with suppress(psutil.Error):
                process.kill()


@contextmanager
def _private_settings() -> Iterator[None]:
    """Ray reads its settings once, on import, so this process's copies are changed as well."""
    was_routable = ray_constants.ENABLE_RAY_CLUSTER
    try:
        with _environment(**_SETTINGS, RAY_AUTH_TOKEN=secrets.token_hex(32)):
            ray_constants.ENABLE_RAY_CLUSTER = False
            Config.initialize("")
            AuthenticationTokenLoader.instance().reset_cache()
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = was_routable
        Config.initialize("")


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A half-connected Ray crashes its process at exit. A second Ctrl-C doesn't wait."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(signal.signal(signal.SIGINT, usual)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """Ray's C++ core announces there that it was told to be quiet."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
