"""Training as a Ray Train job."""

import hashlib
from pathlib import Path

import torch
from ray.train import CheckpointConfig, FailureConfig, RunConfig, ScalingConfig
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer
from tokenizers import Tokenizer

from moodgraph.cluster.local import local_ray
from moodgraph.network import Network
from moodgraph.training.corpus import read_split
from moodgraph.training.loop import STATE_FILE, Settings, new_network, train_worker


class _LoneWorker(TorchConfig):
    """No process group: one worker needs none, and its store would listen on every network interface."""

    @property
    def backend_cls(self) -> type[Backend]:
        return Backend


def train(corpus: Path, settings: Settings, checkpoints: Path, cpus: int) -> tuple[Network, Tokenizer]:
    """Train on the corpus's `train` split. The same call again carries on from its last epoch."""
    # Bad data or a failed download shows here, before any worker starts.
    read_split(corpus, "val")
    network, tokenizer = new_network(settings, read_split(corpus, "train"))

    # Ray resumes by name, so other data or settings must give another name.
    identity = hashlib.sha256(repr(settings).encode() + (corpus / "train.jsonl").read_bytes())
    with local_ray(cpus):
        result = TorchTrainer(
            train_worker,
            train_loop_config={"settings": settings, "corpus": corpus.resolve(), "threads": cpus},
            torch_config=_LoneWorker(),
            scaling_config=ScalingConfig(num_workers=1, resources_per_worker={"CPU": cpus}),
            run_config=RunConfig(
                name=identity.hexdigest()[:12],
                storage_path=str(checkpoints.resolve()),
                checkpoint_config=CheckpointConfig(num_to_keep=1),
                failure_config=FailureConfig(max_failures=1),
            ),
        ).fit()
    assert result.checkpoint is not None
    with result.checkpoint.as_directory() as folder:
        network.load_state_dict(torch.load(Path(folder, STATE_FILE), weights_only=True)["network"])
    return network.eval(), tokenizer
