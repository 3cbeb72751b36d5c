"""The training loop's workers as Ray Train runs them, and how they reach each other."""

import os
import secrets
import tempfile
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import psutil
import ray
import ray.train
import ray.train.torch
import torch
import torch.distributed as dist
from ray.train.backend import Backend
from ray.train.torch import TorchConfig
from ray.train.torch.config import _set_torch_distributed_env_vars, _TorchBackend
from ray.util.queue import Queue
from torch import nn

from moodgraph.training.progress import Progress
from moodgraph.training.team import Item, Team

CHECKPOINT_VERSION = 2  # Part of a run's name: raise it when the loop or its state changes.
_STATE_FILE = "state.pt"
_SECONDS_BETWEEN_NEWS = 0.5


class RayTeam(Team):
    def __init__(self, news: Queue) -> None:
        context = ray.train.get_context()
        super().__init__(self._send, rank=context.get_world_rank(), size=context.get_world_size())
        self._news, self._last_sent = news, 0.0

    def share(self, objective: nn.Module) -> nn.Module:
        # A batch with no opinions leaves the pointer unused.
        return ray.train.torch.prepare_model(
            objective, parallel_strategy_kwargs={"find_unused_parameters": True}
        )

    def gather(self, items: list[Item]) -> list[Item]:
        shares: list[Any] = [None] * self.size
        dist.all_gather_object(shares, items)
        return [item for share in shares for item in share]

    def save(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            if self.rank == 0:
                torch.save(state, Path(folder, _STATE_FILE))
            ray.train.report({}, ray.train.Checkpoint.from_directory(folder) if self.rank == 0 else None)

    def restore(self) -> dict[str, Any] | None:
        checkpoint = ray.train.get_checkpoint()
        return None if checkpoint is None else read_state(checkpoint)

    def _send(self, progress: Progress) -> None:
        due = (
            progress.scores or progress.resumed or time.monotonic() > self._last_sent + _SECONDS_BETWEEN_NEWS
        )
        if due and self.rank == 0:
            self._last_sent = time.monotonic()
            self._news.put(progress)


def read_state(checkpoint: ray.train.Checkpoint) -> dict[str, Any]:
    with checkpoint.as_directory() as folder:
        return torch.load(Path(folder, _STATE_FILE), map_location="cpu", weights_only=True)


@dataclass
class ProcessGroup(TorchConfig):
    """gloo or NCCL, on the interface that Ray itself uses.

    On one machine the workers meet in a file in `meeting_folder`, since torch's TCP store listens on
    every interface and asks DNS for its peers' names.
    """

    meeting_folder: str | None = None

    @property
    def backend_cls(self) -> type[Backend]:
        return _Backend


class _Backend(_TorchBackend):
    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        worker_group.execute(_use_rays_interface)
        if backend_config.meeting_folder is None:
            super().on_start(worker_group, backend_config)
            return
        worker_group.execute(_set_torch_distributed_env_vars)
        file = Path(backend_config.meeting_folder, secrets.token_hex(8))  # New after each failure.
        worker_group.execute(_meet, file, backend_config.backend, backend_config.timeout_s)


def _use_rays_interface() -> None:
    """Left alone, gloo takes whatever the host's name resolves to."""
    own = ray.util.get_node_ip_address()
    for name, addresses in psutil.net_if_addrs().items():
        if any(each.address == own for each in addresses):
            os.environ.setdefault("GLOO_SOCKET_IFNAME", name)
            os.environ.setdefault("NCCL_SOCKET_IFNAME", name)


def _meet(file: Path, backend: str, seconds: int) -> None:
    dist.init_process_group(
        backend,
        store=dist.FileStore(str(file), int(os.environ["WORLD_SIZE"])),
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
        timeout=timedelta(seconds=seconds),
    )
