"""The torch network behind the runtime's interface."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from moodgraph.arrays import Array, Batch
from moodgraph.errors import MoodgraphError
from moodgraph.graph import Graph
from moodgraph.network import Network
from moodgraph.network.int8 import rebuild_network


class TorchEngine:
    def __init__(self, network: Network, *, half: bool = False) -> None:
        """`half` runs the encoder in 16 bits. The other stages are small, and keep 32."""
        self._network, self._half = network, half
        self.batch_tokens = 1024 if network.device.type == "cpu" else 32_768

    def encode(self, batch: Batch) -> tuple[Any, Array]:
        inputs = self._tensors(batch.ids, batch.shapes, batch.unpadded())
        with torch.no_grad():
            if self._half:
                with torch.autocast(self._network.device.type, torch.float16):
                    states, tags = self._network.encoder(*inputs)
            if not self._half or not tags.isfinite().all():  # Some encoders overflow 16 bits.
                states, tags = self._network.encoder(*inputs)
        return states.float(), to_array(tags)

    def point(self, states: Any, expressions: Array) -> Sequence[Array]:
        return self._run(self._network.pointer, states, expressions)

    def classify(self, states: Any, graph: Graph) -> Sequence[Array]:
        return self._run(self._network.classifier, states, *graph)

    def _run(self, stage: torch.nn.Module, states: torch.Tensor, *inputs: Array) -> list[Array]:
        with torch.no_grad():
            return [to_array(logits) for logits in stage(states, *self._tensors(*inputs))]

    def _tensors(self, *arrays: Array) -> list[torch.Tensor]:
        return [torch.as_tensor(array, device=self._network.device) for array in arrays]


def engine_on(device: str) -> Callable[[Path, dict[str, Any]], TorchEngine]:
    if not device.startswith("cuda"):
        raise ValueError(f"device is 'cpu' or 'cuda', not {device!r}")
    if not torch.cuda.is_available():
        raise MoodgraphError("torch sees no CUDA GPU here.")
    return lambda folder, settings: TorchEngine(rebuild_network(folder, settings).to(device), half=True)


def to_array(logits: torch.Tensor) -> Array:
    return logits.detach().float().cpu().numpy()
