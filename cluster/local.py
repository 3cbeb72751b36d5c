"""A private Ray on this machine that binds loopback and contacts nothing else."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Ray reads these when it is imported.
_QUIET_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback only, and no route look-up.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
}


@contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """Start Ray with this many logical CPUs, and stop it on the way out."""
    if "ray" not in sys.modules:
        os.environ.update(_QUIET_SETTINGS)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    import ray

    real_home = str(Path.home())
    with tempfile.TemporaryDirectory(prefix="moodgraph-") as home:
        # Ray asks the clouds' metadata addresses where it runs, unless this file is in its home.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ["HOME"] = home
        try:
            ray.init(
                address="local",
                num_cpus=cpus,
                include_dashboard=False,
                logging_level=logging.ERROR,
                runtime_env={"env_vars": {"HOME": real_home}},
            )
        finally:
            os.environ["HOME"] = real_home
        try:
            yield
        finally:
            ray.shutdown()
